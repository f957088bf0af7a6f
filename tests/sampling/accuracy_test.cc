// The kernels against the C library's long double functions, which carry at least 11 more bits.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <random>

#include "kernels/logarithm.h"
#include "kernels/normal.h"
#include "sampling/scalar_math.h"
#include "support/support.h"
#include "twistate/log_transform.h"

namespace twistate::test {
namespace {

using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

template <class T>
double ulps(T value, Exact exact) {
  const int exponent = std::max(std::ilogb(exact), std::numeric_limits<T>::min_exponent - 1);
  const Exact error =
      std::ldexp(std::abs(value - exact), std::numeric_limits<T>::digits - 1 - exponent);
  return std::isfinite(error) ? static_cast<double>(error) : 1e9;
}

// Even draws, draws at every scale around 0, 1/2 and 1, and the extremes themselves.
std::vector<std::uint64_t> probe_bits(std::size_t count) {
  constexpr std::uint64_t half = std::uint64_t{1} << 63;
  std::vector<std::uint64_t> bits = {0, ~std::uint64_t{0}, half, half - 1};
  std::mt19937_64 source(1);
  while (bits.size() < count) {
    const std::uint64_t scale = source() % 64;
    const std::uint64_t small = source() >> scale;
    bits.insert(bits.end(),
                {source(), source(), source() >> 4, small, ~small, half + small, half - small});
  }
  return bits;
}

// The worst error of `convert(words, out, count)`, given `exact(p, value)`.
template <class T, class Convert, class Reference>
double worst_ulps(std::size_t count, const Convert& convert, const Reference& exact) {
  const std::vector<std::uint64_t> probes = probe_bits(count);
  std::vector<std::uint32_t> words;
  for (const std::uint64_t bits : probes) {
    words.push_back(static_cast<std::uint32_t>(bits >> 32));
    if (sizeof(T) == 8) words.push_back(static_cast<std::uint32_t>(bits));
  }
  std::vector<T> values(probes.size());
  convert(words.data(), values.data(), values.size());
  constexpr int used = sizeof(T) == 8 ? 52 : 32;
  double worst = 0;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const Exact p = std::ldexp(static_cast<Exact>(probes[i] >> (64 - used)) + 0.5L, -used);
    worst = std::max(worst, ulps(values[i], exact(p, values[i])));
  }
  return worst;
}

// One Newton step from a close guess doubles its digits.
Exact exact_quantile(Exact p, Exact guess) {
  const Exact x = guess / std::numbers::sqrt2_v<Exact>;
  const Exact excess = p < 0.25   ? std::erfc(-x) / 2 - p
                       : p > 0.75 ? (1 - p) - std::erfc(x) / 2
                                  : std::erf(x) / 2 - (p - 0.5L);
  return guess - excess * std::sqrt(2 * std::numbers::pi_v<Exact>) * std::exp(x * x);
}

template <class T>
double worst_normal(std::size_t count) {
  return worst_ulps<T>(
      count, [](auto words, T* out, std::size_t n) { kernel::normal(words, out, n, 0, 1); },
      exact_quantile);
}

template <class T>
double worst_exponential(std::size_t count) {
  return worst_ulps<T>(
      count, [](auto words, T* out, std::size_t n) { kernel::exponential(words, out, n, 1); },
      [](Exact p, Exact) { return -std::log1p(-p); });
}

template <class T>
double worst_log(std::size_t count, double base) {
  using Limits = std::numeric_limits<T>;
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  std::vector<T> in = {Limits::denorm_min(), Limits::min(), Limits::max()};
  for (const std::uint64_t bits : probe_bits(count)) {
    const auto top = static_cast<Bits>(bits >> (65 - 8 * sizeof(T)));
    for (const T x : {std::bit_cast<T>(top), static_cast<T>(static_cast<double>(bits) * 0x1p-63)}) {
      if (x > 0 && std::isfinite(x) && x != 1) in.push_back(x);
    }
  }
  std::vector<T> out(in.size());
  log_transform(in, out, {.base = base});
  const Exact divisor = base == -1 ? 1 : std::log(Exact{base});
  double worst = 0;
  for (std::size_t i = 0; i < in.size(); ++i) {
    worst = std::max(worst, ulps(out[i], std::log(Exact{in[i]}) / divisor));
  }
  return worst;
}

TEST_CASE_TEMPLATE("normal, exponential and log are within 4 ulp", T, float, double) {
  CHECK(worst_normal<T>(200'000) <= 4);
  CHECK(worst_exponential<T>(100'000) <= 4);
  for (const double base : {-1.0, 2.0, 10.0, 0.3}) CHECK(worst_log<T>(30'000, base) <= 4);
}

TEST_CASE_TEMPLATE("every kernel parts the normal's tails from its centre as single draws do", T,
                   float, double) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  constexpr std::uint32_t edge = 1U << (32 - kernel::Coefficients<T>::tail_bits);
  std::vector<std::uint32_t> words;
  std::vector<T> expected;
  for (std::uint32_t size = edge - 600; size < edge + 600; ++size) {
    for (const std::uint32_t first : {size, 0 - size}) {
      for (const std::uint32_t second : {0U, ~0U}) {
        words.push_back(first);
        if (sizeof(T) == 8) words.push_back(second);
        const std::uint64_t bits = std::uint64_t{first} << 32 | second;
        expected.push_back(scalar::normal(static_cast<Bits>(bits >> (64 - 8 * sizeof(T)))));
      }
    }
  }
  on_every_kernel([&] {
    for (const std::size_t length : {3, 15, 30, 150, 4800}) {
      std::vector<T> values(expected.size());
      for (std::size_t i = 0; i < values.size(); i += length) {
        kernel::normal(&words[i * sizeof(T) / 4], &values[i], length, 0, 1);
      }
      CHECK(values == expected);
    }
  });
}

TEST_CASE("the exponential function is within 2 ulp down to the subnormals") {
  for (int step = -74400; step < 70970; step += 7) {
    const double x = step / 100.0;
    REQUIRE(ulps(scalar::exp(x), std::exp(Exact{x})) <= 2);
  }
  CHECK(scalar::exp(-std::numeric_limits<double>::infinity()) == 0);
}

// Takes minutes: build/tests/sampling_test --no-skip --test-case='worst errors*'
TEST_CASE("worst errors over every word, and over 50 million doubles" * doctest::skip()) {
  constexpr std::size_t run = 1024;
  std::vector<std::uint32_t> words(run);
  std::vector<std::uint32_t> pairs(2 * run, 0x80000000);
  std::vector<float> floats(run);
  std::vector<double> doubles(run);
  // The doubles, checked below, are the reference: their p differs from the floats' by 2^-53.
  const auto worst_in_run = [&] {
    double worst = 0;
    for (std::size_t i = 0; i < run; ++i) {
      const auto power =
          std::bit_cast<double>(std::bit_cast<std::uint64_t>(doubles[i]) & 0x7ffULL << 52);
      worst = std::max(worst, std::abs(floats[i] - doubles[i]) / power * 0x1p23);
    }
    return worst;
  };
  double normal = 0;
  double exponential = 0;
  for (std::uint64_t first = 0; first < std::uint64_t{1} << 32; first += run) {
    std::iota(words.begin(), words.end(), static_cast<std::uint32_t>(first));
    for (std::size_t i = 0; i < run; ++i) pairs[2 * i] = words[i];
    // That difference matters only beside a zero of the function, so those runs get exact values.
    const bool near_zero = first == 0 || first == 0x80000000 || first + run == 0x80000000;
    const auto p = [&](std::size_t i) { return (words[i] + 0.5L) * 0x1p-32L; };
    kernel::normal(words.data(), floats.data(), run, 0, 1);
    kernel::normal(pairs.data(), doubles.data(), run, 0, 1);
    for (std::size_t i = 0; near_zero && i < run; ++i)
      doubles[i] = static_cast<double>(exact_quantile(p(i), floats[i]));
    normal = std::max(normal, worst_in_run());
    kernel::exponential(words.data(), floats.data(), run, 1);
    kernel::exponential(pairs.data(), doubles.data(), run, 1);
    for (std::size_t i = 0; near_zero && i < run; ++i)
      doubles[i] = static_cast<double>(-std::log1p(-p(i)));
    exponential = std::max(exponential, worst_in_run());
  }
  const std::pair<std::string, double> results[] = {
      {"normal float", normal},
      {"exponential float", exponential},
      {"log float", worst_log<float>(10'000'000, -1)},
      {"normal double", worst_normal<double>(50'000'000)},
      {"exponential double", worst_exponential<double>(50'000'000)},
      {"log double", worst_log<double>(25'000'000, -1)}};
  for (const auto& result : results) {
    MESSAGE(result.first, ": ", result.second, " ulp");
    CHECK(result.second <= 4);
  }
}

}  // namespace
}  // namespace twistate::test
