// Freezes the output of twistate's own samplers. These digests may never change.
//
// The other tests of this folder check that the values are right; this checks that they are the
// same everywhere. It is also built at -O0 and with -ffast-math, which flushes subnormal numbers.
#include <algorithm>
#include <bit>
#include <numeric>

#include "sampling/pin.h"
#include "twistate/distributions.h"
#include "twistate/log_transform.h"
#include "twistate/shuffle.h"

namespace twistate::test {
namespace {

template <class T>
void log_of_random_bits(Engine& rng, std::span<T> out, const LogOptions& options) {
  for (T& x : out) {
    const std::uint64_t high = rng();
    if constexpr (sizeof(T) == 4) {
      x = std::bit_cast<T>(static_cast<std::uint32_t>(high));
    } else {
      x = std::bit_cast<T>(high << 32 | rng());
    }
  }
  log_transform(out, out, options);
}

TEST_CASE("samplers of fixed cost") {
  PIN(float, 0x6019dba54a1f32e4, fill_uniform(rng, out));
  PIN(float, 0x6019dba54a1f32e4, for (float& x : out) x = uniform<float>(rng));
  PIN(double, 0xd396abe3f647252f, fill_uniform(rng, out));
  PIN(double, 0xd396abe3f647252f, for (double& x : out) x = uniform<double>(rng));
  PIN(float, 0x25f9d3e28f22eb2f, fill_uniform(rng, out, -0.3F, 7));
  PIN(double, 0xafbc00a0fca8d8b0, fill_uniform(rng, out, -0.3, 7));
  PIN(float, 0x831c502eac112bf3, fill_normal(rng, out));
  PIN(double, 0xaf8f451c38cf0979, fill_normal(rng, out));
  PIN(float, 0x791fbba53932ed18, fill_normal(rng, out, 0.1F, 3));
  PIN(double, 0xdeef7722ae181a88, fill_normal(rng, out, 0.1, 3));
  PIN(float, 0xa5b3ba171fe41430, fill_exponential(rng, out, 3));
  PIN(double, 0xca74e53adf91df39, fill_exponential(rng, out, 3));
  PIN(float, 0x6af258a94b0fb19a, fill_log_uniform(rng, out, 1e-5F, 3));
  PIN(double, 0x3ec39db9cc58fa92, fill_log_uniform(rng, out, 1e-5, 3));
  PIN(std::uint8_t, 0x0248f3c3080071ce, fill_bernoulli(rng, out, 0.3F));
  PIN(std::uint8_t, 0x1bd90ed9c0bb28bf, fill_bernoulli(rng, out, 0.3));
}

TEST_CASE("samplers of varying cost") {
  PIN(std::int32_t, 0xc9c58fe98a4514bc, fill_integers(rng, out, -5, 1000));
  PIN(std::uint32_t, 0x78c07b8666ffb3d7, fill_integers(rng, out, 0, 3'000'000'000));
  PIN(std::int64_t, 0x010b2756f3463a4b, fill_integers(rng, out, -7, 7'000'000'000'000'000'000));
  PIN(double, 0x0237d0e1b7da0d9a, fill_gamma(rng, out, 0.4, 2));
  PIN(double, 0x2804795f5580b6a1, fill_gamma(rng, out, 7.5));
  PIN(double, 0xd896afbb3de02b56, fill_gamma(rng, out, 1e5));
  PIN(double, 0x5a774e531d1cc63c, fill_beta(rng, out, 0.2, 3));
  PIN(double, 0x0f1d2057ad080858, fill_beta(rng, out, 2, 5));
  PIN(std::int64_t, 0x4ddbd61862119f59, fill_poisson(rng, out, 3.5));
  PIN(std::int64_t, 0x9e3494a321d3834c, fill_poisson(rng, out, 12));
  PIN(std::int64_t, 0xa9c1649cd39c26b7, fill_poisson(rng, out, 1e12));
  PIN(std::int64_t, 0xc0c2185ea244a55a, fill_binomial(rng, out, 30, 0.9));
  PIN(std::int64_t, 0xdabd2e43f2802089, fill_binomial(rng, out, 500, 0.3));
}

TEST_CASE("shuffles and choices") {
  PIN(std::uint32_t, 0x3127d64f2e627076, fill_permutation(rng, out));
  PIN(std::uint32_t, 0x3127d64f2e627076, std::iota(out.begin(), out.end(), 0), shuffle(rng, out));
  PIN(std::uint64_t, 0x6a90418f82540848, fill_without_replacement(rng, out, 50'000));
  const std::vector<double> weights = {0.1, 3, 0, 1, 2.5, 0.7, 9};
  PIN(std::uint64_t, 0x077c60da2877e931, fill_choice(rng, out, WeightTable(weights)));
}

TEST_CASE("the log transform, and results among the subnormal numbers") {
  PIN(float, 0xe03181d93920c0d2, log_of_random_bits(rng, out, {}));
  PIN(double, 0x6f4a74662dddd4d7, log_of_random_bits(rng, out, {}));
  PIN(float, 0x22d2eacb66c03f53,
      log_of_random_bits(rng, out, {.base = 0.3, .scale = -1.7, .shift = 0.1}));
  PIN(double, 0xeeb2763c485357c9,
      log_of_random_bits(rng, out, {.base = 10, .scale = -1.7, .shift = 0.1}));
  PIN(float, 0x983e8a664dc056d1, fill_normal(rng, out, 0, 1e-37F));
  PIN(float, 0x983e8a664dc056d1, for (float& x : out) x = normal(rng, 0.0F, 1e-37F));
  PIN(double, 0xcd485de2add0a84e, fill_log_uniform(rng, out, 1e-320, 1e300));
  PIN(double, 0x17a04e0d0e96f8af, fill_gamma(rng, out, 0.002));
}

TEST_CASE("samplers on MT19937-64") {
  PIN64(float, 0x67a9bcffe5f63c13, fill_uniform(rng, out, -0.3F, 7));
  PIN64(double, 0x928d8aff4152169e, fill_uniform(rng, out));
  PIN64(double, 0x928d8aff4152169e, for (double& x : out) x = uniform(rng));
  PIN64(float, 0xc0f810ac5e480889, fill_normal(rng, out, 0.1F, 3));
  PIN64(double, 0x12030143a46b9778, fill_normal(rng, out, 0.1, 3));
  PIN64(double, 0xb48ab51085f9fe04, fill_exponential(rng, out, 3));
  PIN64(double, 0xc8210b26ab647f1e, fill_log_uniform(rng, out, 1e-5, 3));
  PIN64(std::uint8_t, 0xa6ee079c84ddac1c, fill_bernoulli(rng, out, 0.3));
  PIN64(std::int32_t, 0x53bb9cb9eb04506f, fill_integers(rng, out, -5, 1000));
  PIN64(std::int64_t, 0x458a8f2d2a6874d0, fill_integers(rng, out, -7, 7'000'000'000'000'000'000));
  PIN64(double, 0x9031856063ff2ef2, fill_beta(rng, out, 0.2, 3));
  PIN64(std::int64_t, 0x745b191366d8ecae, fill_poisson(rng, out, 12));
  PIN64(std::int64_t, 0xff3d3565f16d6009, fill_binomial(rng, out, 30, 0.9));
  PIN64(std::uint32_t, 0xcc0ba6d2347f9768, fill_permutation(rng, out));
}

}  // namespace
}  // namespace twistate::test
