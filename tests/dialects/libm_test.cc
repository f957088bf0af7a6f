// Results of the C library that kernels predict.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "kernels/certain.h"
#include "support/support.h"
#include "twistate/distributions.h"
#include "twistate/kernels.h"
#include "variates/box_muller.h"
#include "variates/libm_batches.h"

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
  const double neighbour = std::nextafter(value, exact > value ? HUGE_VAL : -HUGE_VAL);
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

// Tiny ones, those beside 1, and those beside sqrt(1/2), where the series converges most slowly.
std::vector<double> test_values() {
  Engine rng(3);
  std::vector<double> values = {1, 0x1p-53, 1 - 0x1p-53, 0.5, 0x1p-104, 37};
  for (int i = 0; i < 10'000; ++i) {
    const double u = 0.5 + uniform(rng) / 2;
    values.insert(values.end(), {u, std::ldexp(u, -i % 53), 1 - std::ldexp(u, -1 - i % 52),
                                 0.692 + u / 50, 1 + u / (i % 99 + 1)});
  }
  return values;
}

template <class Function>
std::vector<long double> each_of(const std::vector<double>& values, const Function& function) {
  std::vector<long double> results(values.size());
  std::ranges::transform(values, results.begin(), function);
  return results;
}

// What `predict(values, count, left)` is certain of must be within 0.45 ulp of `exact`. Returns
// the results, with NaN for the others.
template <class Predict>
std::vector<double> check_predictions(const std::vector<double>& values, const Predict& predict,
                                      const std::vector<long double>& exact) {
  std::vector<double> results = values;
  std::uint64_t left[kernel::most_certain];
  std::size_t changed = 0;
  for (std::size_t first = 0; first < values.size(); first += std::size(left)) {
    const std::size_t count = std::min(std::size(left), values.size() - first);
    for (const std::size_t i : std::span(left, predict(&results[first], count, left))) {
      changed += std::exchange(results[first + i], std::nan("")) != values[first + i];
    }
  }
  CHECK(changed == 0);
  double worst = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(results[i])) worst = std::max(worst, ulps_off(results[i], exact[i]));
  }
  CHECK(worst < 0.45);
  return results;
}

TEST_CASE("the kernel gives a logarithm only if it is within 0.45 ulp" *
          doctest::skip(std::numeric_limits<long double>::digits < 64)) {
  const std::vector<double> values = test_values();
  const std::vector<long double> exact = each_of(values, [](long double x) { return std::log(x); });
  test::on_every_kernel(
      [&] { check_share_given(check_predictions(values, kernel::certain_log, exact)); });
}

TEST_CASE("the kernel gives a power only if it is within 0.45 ulp" *
          doctest::skip(std::numeric_limits<long double>::digits < 64)) {
  for (const double y :
       {1e-300, 1e-9, 0.004, 1 / 1.5, 1.0, 1 / 0.7, 1 / 0.03, 700.3, 1e9, HUGE_VAL}) {
    CAPTURE(y);
    std::vector<double> values = test_values();
    if (y >= 1) values.push_back(0);
    const auto exact = each_of(values, [y](long double x) { return std::pow(x, y); });
    const auto predict = [y](double* first, std::size_t count, std::uint64_t* left) {
      return kernel::certain_pow(first, count, y, left);
    };
    test::on_every_kernel([&] {
      const std::vector<double> powers = check_predictions(values, predict, exact);
      if (y < 100) check_share_given(powers);
    });
  }
}

TEST_CASE("logarithms and powers in bulk equal this platform's libm") {
  const std::vector<double> values = test_values();
  test::on_every_kernel([&] {
    for (const std::size_t size : {0, 15, 16, 23, 512, 527, 20'001}) {
      const std::span given(values.data(), size);
      std::vector<double> results(given.begin(), given.end());
      take_logs(results);
      CHECK(std::ranges::equal(results, given, {}, {}, [](double x) { return std::log(x); }));
      for (const volatile double y : {0.3, 2.0, 1 / 0.11, 1500.0}) {
        results.assign(given.begin(), given.end());
        take_powers(results, y);
        CHECK(std::ranges::equal(results, given, {}, {}, [&](double x) { return std::pow(x, y); }));
      }
    }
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
