#include "variates/box_muller.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "kernels/box_muller.h"
#include "support/support.h"
#include "twistate/distributions.h"
#include "twistate/kernels.h"

namespace twistate {
namespace {

// Random angles, and ever closer ones on both sides of each multiple of pi/4.
std::vector<double> test_angles() {
  Engine rng(1);
  std::vector<double> angles(50'000);
  for (double& angle : angles) angle = two_pi * uniform(rng);
  for (int octant = 0; octant <= 8; ++octant) {
    for (int i = 0; i < 1100; ++i) {
      const double offset = std::ldexp(uniform(rng) - 0.5, -i / 20);
      const double angle = two_pi * octant / 8 + offset;
      if (angle >= 0 && angle <= two_pi) angles.push_back(angle);
    }
  }
  return angles;
}

// The distance from `value` to `exact`, in steps to the next double on that side.
double ulps_off(double value, long double exact) {
  const double neighbour = std::nextafter(value, exact > value ? 99.0 : -99.0);
  return static_cast<double>((exact - value) / (neighbour - value));
}

// Giving up is always correct, but only a kernel without fused multiply-add may do so throughout.
void check_share_given(const std::vector<double>& results) {
  const auto given = static_cast<std::size_t>(
      std::count_if(results.begin(), results.end(), [](double x) { return !std::isnan(x); }));
  const std::string_view name = active_kernel().name;
  const bool may_lack_fma = name.starts_with("ss") || name == "scalar" || name == "emu128";
  CHECK((given > results.size() * 3 / 4 || (given == 0 && may_lack_fma)));
}

TEST_CASE("the kernel gives a sine or a cosine only if it is within 0.45 ulp" *
          doctest::skip(std::numeric_limits<long double>::digits < 64)) {
  const std::vector<double> angles = test_angles();
  test::on_every_kernel([&] {
    std::vector<double> sines(angles.size());
    std::vector<double> cosines(angles.size());
    kernel::certain_sincos(angles.data(), sines.data(), cosines.data(), angles.size());
    double worst = 0;
    for (std::size_t i = 0; i < angles.size(); ++i) {
      const long double angle = angles[i];
      if (!std::isnan(sines[i])) worst = std::max(worst, ulps_off(sines[i], std::sin(angle)));
      if (!std::isnan(cosines[i])) worst = std::max(worst, ulps_off(cosines[i], std::cos(angle)));
    }
    CHECK(worst < 0.45);
    check_share_given(sines);
    check_share_given(cosines);
  });
}

TEST_CASE("the kernel gives a logarithm only if it is within 0.45 ulp" *
          doctest::skip(std::numeric_limits<long double>::digits < 64)) {
  Engine rng(3);
  std::vector<double> values = {1, 0x1p-53, 1 - 0x1p-53, 0.5};
  for (int i = 0; i < 20'000; ++i) {
    const double u = 0.5 + uniform(rng) / 2;
    values.insert(values.end(), {u, std::ldexp(u, -i % 53), 1 - std::ldexp(u, -1 - i % 52)});
  }
  test::on_every_kernel([&] {
    std::vector<double> logs(values.size());
    kernel::certain_log(values.data(), logs.data(), values.size());
    double worst = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const long double value = values[i];
      if (!std::isnan(logs[i])) worst = std::max(worst, ulps_off(logs[i], std::log(value)));
    }
    CHECK(worst < 0.45);
    check_share_given(logs);
  });
}

TEST_CASE("a batch equals this platform's libm, called pair by pair") {
  test::on_every_kernel([] {
    Engine rng(2);
    std::size_t mismatches = 0;
    for (std::size_t pairs = 0; pairs <= BoxMullerBatch::capacity; ++pairs) {
      const TrigCalls calls = pairs % 2 == 0 ? TrigCalls::sincos : TrigCalls::sin_and_cos;
      BoxMullerBatch batch;
      for (std::size_t i = 0; i < pairs; ++i) {
        const double radial = uniform(rng);
        batch.set(i, radial, uniform(rng));
      }
      batch.transform(pairs, calls);
      for (std::size_t i = 0; i < pairs; ++i) {
        const double radius = std::sqrt(-2 * std::log(batch.radials[i]));
        const auto [sine, cosine] = libm_sine_cosine(batch.angles[i], calls);
        mismatches += batch.sines[i] != radius * sine || batch.cosines[i] != radius * cosine;
      }
    }
    CHECK(mismatches == 0);
  });
}

}  // namespace
}  // namespace twistate
