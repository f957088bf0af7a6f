// Freezes the samplers of continuous.h and vectors.h, as pinned_test.cc does the others.
#include <bit>

#include "sampling/pin.h"
#include "twistate/distributions.h"

namespace twistate::test {
namespace {

// Fills, short fills and single draws have one digest. The second is for Engine64.
#define PIN_LAW(digest, digest64, name, ...)                             \
  PIN(double, digest, fill_##name(rng, out, __VA_ARGS__));               \
  PIN(double, digest,                                                    \
      for (std::size_t i = 0; i < out.size(); i += 5)                    \
          fill_##name(rng, out.subspan(i, 5), __VA_ARGS__));             \
  PIN(double, digest, for (double& x : out) x = name(rng, __VA_ARGS__)); \
  PIN64(double, digest64, fill_##name(rng, out, __VA_ARGS__))

TEST_CASE("lognormal, Weibull and Student's t") {
  PIN_LAW(0xab9c08252bb09b07, 0x8c562daee8e8c9b5, lognormal, 0.3, 1.7);
  PIN_LAW(0xc5af447b6859e802, 0x20fd0e340ae47256, lognormal, -700, 20);
  PIN_LAW(0x1591afc68d42ef5d, 0x5c8ebd78fc592c8e, weibull, 1.5, 3);
  PIN_LAW(0xd66e270bca58eef3, 0x65af127c03d569b1, weibull, 0.006, 1e10);
  PIN_LAW(0xa5e10579ea930b3a, 0x5c057a445aed5a35, weibull, 2, 1e-308);
  PIN_LAW(0x6478d62acf5415ec, 0xd1289e0ad75d07c4, student_t, 5);
  PIN_LAW(0x1034c766bb7d2cc2, 0x353f46b8fe71448f, student_t, 0.052);
  PIN_LAW(0x962a6b271dd7cc85, 0x60406d0d09e96a9f, student_t, 1e300);
}

TEST_CASE("the truncated normal, on both sides of each choice of proposal") {
  const auto infinity = std::bit_cast<double>(std::uint64_t{0x7ff} << 52);
  PIN_LAW(0xda3ece42ec84f9fa, 0xe357186bdad5e93e, truncated_normal, -0.5, 1);
  PIN_LAW(0x649eb4c6f3d5b9df, 0x35a77cbeade58815, truncated_normal, -0.5, 0.999);
  PIN_LAW(0x4119dccb2dcb4dbc, 0xaf3d7f5476a641d0, truncated_normal, 0, 0.75);
  PIN_LAW(0xe0bf22143b481890, 0xb783478e8205db68, truncated_normal, -0.749, 0);
  PIN_LAW(0xc4f92b50ec77696a, 0xb70b6a47594765bf, truncated_normal, -infinity, -0.499);
  PIN_LAW(0x55717e0ddbb6661e, 0x44b924a29f4aa0bb, truncated_normal, 0.5, infinity);
  PIN_LAW(0x01ec4bb6574b1820, 0x1c0edea707a24d86, truncated_normal, -2, -1.5);
  PIN_LAW(0x7e72f50236fcf211, 0x2d8d1e2b4d245ef2, truncated_normal, 1.5, 1.999);
  PIN_LAW(0xe27cb70564914414, 0x813302cd63fffbef, truncated_normal, 40, 41, 0.1, 0.9);
  PIN_LAW(0xef7332896c9d6f02, 0xd7652602cc211392, truncated_normal, -1e-310, 9);
  PIN_LAW(0x495d43d46545b361, 0x5a17a7052eaa8c22, truncated_normal, 0, 1, -1e308);
  PIN_LAW(0x28f54622acd0d248, 0xf9012002b12de00f, truncated_normal, 0, 1e-310, 0, 3e-311);
}

template <class T>
std::vector<T> uniforms(std::size_t count, T low, T high) {
  Engine rng(count);
  std::vector<T> values(count);
  fill_uniform(rng, values, low, high);
  return values;
}

template <class T>
void normals_each(auto& rng, std::span<T> out, T most) {
  fill_normal(rng, out, uniforms<T>(out.size(), -most, most), uniforms<T>(out.size(), 0, most));
}

TEST_CASE("fills with parameters for each element") {
  PIN(float, 0xde863891fe784857, normals_each(rng, out, 3.0F));
  PIN(float, 0x0bb33c7e7fa06bcd, normals_each(rng, out, 1e-37F));
  PIN(double, 0xc5fc6936ad8f00d8, normals_each(rng, out, 1e-307));
  PIN64(double, 0x4fb98eac33ddb581, normals_each(rng, out, 3.0));
  PIN(std::uint8_t, 0x59cc2b0a701e5507, fill_bernoulli(rng, out, uniforms(out.size(), 0.0F, 1.0F)));
  PIN64(std::uint8_t, 0x820e3a102a07b0ff, fill_bernoulli(rng, out, uniforms(out.size(), 0.0, 1.0)));
}

void on_sphere(auto& rng, std::span<double> out, std::size_t dimensions) {
  fill_on_sphere(rng, out.first(out.size() / dimensions * dimensions), dimensions);
}

// Entry (i, j) is a whole number, so that no compiler flag can change it.
void correlated(auto& rng, std::span<double> out, int size, int rank) {
  std::vector<double> covariance;
  for (int i = 0; i < size * size; ++i) {
    int sum = 0;
    for (int k = 1; k <= rank; ++k)
      sum += ((i / size + 2) * k * k % 97 - 48) * ((i % size + 2) * k * k % 97 - 48);
    covariance.push_back(sum);
  }
  fill_multivariate_normal(
      rng, out,
      MultivariateNormal(uniforms(static_cast<std::size_t>(size), -1.0, 1.0), covariance));
}

TEST_CASE("points") {
  PIN(double, 0xa9162f6f53d80052, on_sphere(rng, out, 1));
  PIN(double, 0x8c4325195c321792, on_sphere(rng, out, 2));
  PIN(double, 0xb53ec5592782dd5e, on_sphere(rng, out, 3));
  PIN(double, 0x686f7bfd02a9d26f, on_sphere(rng, out, 4));
  PIN(double, 0x309786a3737e531c, on_sphere(rng, out, 23));
  PIN64(double, 0x48a965f21365b024, on_sphere(rng, out, 3));
  PIN(double, 0x99429365952a1c07, correlated(rng, out, 2, 5));
  PIN(double, 0x880a07321821ac58, correlated(rng, out, 25, 48));
  PIN(double, 0xd415ac2c4a5050d7, correlated(rng, out, 10, 6));
  PIN64(double, 0xebb386108001a76b, correlated(rng, out, 5, 9));
  using Values = std::vector<double>;
  const MultivariateNormal noisy(Values{1e-310, 0}, Values{-2e-16, 3e-16, 1e-16, 1});
  PIN(double, 0xbb0a3337e4492f80, fill_multivariate_normal(rng, out, noisy));
  const MultivariateNormal tiny(Values{1e-310, 0}, Values{0, 0, 0, 1e-320});
  PIN(double, 0x5de2b938790ee85c,
      for (std::size_t i = 0; i < out.size(); i += 2)
          fill_multivariate_normal(rng, out.subspan(i, 2), tiny));
}

}  // namespace
}  // namespace twistate::test
