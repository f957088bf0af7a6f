// The kernels' logarithm, exponential and normal quantile for one value, with the same bits.
//
// Released values depend on the order of each operation: kernels/math-inl.h and normal-inl.h
// explain them.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>
#include <utility>

#include "kernels/coefficients.h"

namespace twistate::scalar {

template <std::size_t Terms, class Real>
[[gnu::always_inline]] inline Real estrin(Real x, const auto* coefficients) {
  if constexpr (Terms == 1) {
    return coefficients[0] - Real{};
  } else {
    constexpr std::size_t split = std::bit_floor(Terms - 1);
    Real power = x;
    if constexpr (split >= 2) power *= power;
    if constexpr (split >= 4) power *= power;
    if constexpr (split >= 8) power *= power;
    static_assert(split < 16);
    return estrin<split>(x, coefficients) + power * estrin<Terms - split>(x, coefficients + split);
  }
}

template <class Real, class Number, std::size_t Terms>
[[gnu::always_inline]] inline Real polynomial(Real x, const Number (&coefficients)[Terms]) {
  return estrin<Terms>(x, coefficients);
}

// (1 + fraction) * 2^exponent.
template <class Real>
struct LogParts {
  Real fraction;
  Real exponent;
};

template <class Real>
[[gnu::always_inline]] inline LogParts<Real> split_for_log(Real x) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;
  constexpr int mantissa_bits = std::numeric_limits<Real>::digits - 1;
  constexpr auto root_half = std::bit_cast<Bits>(std::numbers::sqrt2_v<Real> / 2);
  const Bits shifted = std::bit_cast<Bits>(x) - root_half;
  return {std::bit_cast<Real>((shifted & ((Bits{1} << mantissa_bits) - 1)) + root_half) - 1,
          static_cast<Real>(shifted >> mantissa_bits)};
}

template <class Real>
[[gnu::always_inline]] inline Real log_from_parts(LogParts<Real> parts) {
  using C = kernel::Coefficients<std::conditional_t<sizeof(Real) == 4, float, double>>;
  const Real f = parts.fraction;
  const Real s = f / (f + 2);
  const Real z = s * s;
  const Real small = s * (f - z * polynomial(z, C::log_series)) - parts.exponent * C::ln2_low;
  return parts.exponent * C::ln2_high + (f - small);
}

// For a positive, normal x.
[[gnu::always_inline]] inline double log_of_normal(double x) {
  return log_from_parts(split_for_log(x));
}

inline double log(double x) {
  using Limits = std::numeric_limits<double>;
  if (x >= Limits::min() && x <= Limits::max()) [[likely]] {
    return log_of_normal(x);
  }
  if (x == 0) return -Limits::infinity();
  if (!(x > 0)) return Limits::quiet_NaN();
  if (x > 1) return x;
  const LogParts<double> scaled = split_for_log(x * 0x1p60);
  return log_from_parts<double>({scaled.fraction, scaled.exponent - 60});
}

// Two logarithms of positive, normal numbers, for the price of one.
[[gnu::always_inline]] inline std::pair<double, double> logs_of_normals(double x, double y) {
  using Two = double __attribute__((vector_size(16)));
  using Bits = std::uint64_t __attribute__((vector_size(16)));
  constexpr auto bits_of = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  constexpr std::uint64_t root_half = bits_of(std::numbers::sqrt2 / 2);
  const Bits shifted = std::bit_cast<Bits>(Two{x, y}) + (bits_of(1) - root_half);
  const Two both =
      log_from_parts<Two>({std::bit_cast<Two>((shifted & (UINT64_MAX >> 12)) + root_half) - 1,
                           std::bit_cast<Two>(shifted >> 52 | bits_of(0x1p52)) - (0x1p52 + 1023)});
  return {both[0], both[1]};
}

// For any x but NaN.
inline double exp(double x) {
  using C = kernel::Coefficients<double>;
  constexpr double rounder = 0x1.8p52 + 1023;
  const auto two_to = [](double rounded) {
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(rounded) << 52);
  };
  const bool is_extreme = std::abs(x) > 700;
  if (is_extreme) [[unlikely]] {
    x = std::clamp(x, -800.0, 800.0);
  }
  const double rounded = x * std::numbers::log2e + rounder;
  const double k = rounded - rounder;
  const double r = x - k * C::ln2_high - k * C::ln2_low;
  const double reduced = 1 + (r + r * r * polynomial(r, C::exp_series));
  if (!is_extreme) [[likely]] {
    return reduced * two_to(rounded);
  }
  const double half = k * 0.5 + rounder;
  return reduced * two_to(half) * two_to(k - (half - rounder) + rounder);
}

// As in kernels/powers.cc: 2^x for x from -1000 to 1024, and the logarithm of a positive, normal x.
[[gnu::always_inline]] inline double exp2(double x) {
  using C = kernel::Coefficients<double>;
  constexpr double rounder = 0x1.8p52 + 1;
  const double whole = x + rounder;
  const double r = x - (whole - rounder);
  const double top = r * polynomial(r * r, C::exp2_top);
  const double half = 0.5 + top / (polynomial(r * r, C::exp2_bottom) - top);
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(half) +
                               (std::bit_cast<std::uint64_t>(whole) << 52));
}

inline double log2(double x) {
  const LogParts<double> parts = split_for_log(x);
  const double s = parts.fraction / (parts.fraction + 2);
  return parts.exponent + s * polynomial(s * s, kernel::Coefficients<double>::log2_series);
}

// (k + 1/2) / 2^52 from the top 52 bits: never 0 or 1.
inline double open_unit(std::uint64_t bits) {
  return std::bit_cast<double>(bits >> 12 | std::bit_cast<std::uint64_t>(1.0)) - (1 - 0x1p-53);
}

// (word + 1/2) / 2^32, exactly.
inline double open_unit(std::uint32_t word) { return (word + 0.5) * 0x1p-32; }

[[gnu::noinline]] inline double tail_quantile(double p) {
  using C = kernel::Coefficients<double>;
  const double s = std::sqrt(log_of_normal(std::min(p, 1 - p)) * -2);
  const double z = s - C::tail_origin;
  const double change = z * polynomial(z, C::tail_top) / polynomial(z, C::tail_bottom);
  return std::copysign(s - C::tail_gap - change, p - 0.5);
}

// Of v = p (1 - p).
template <class Real>
bool is_tail(Real v) {
  constexpr Real edge = Real{1} / (1 << kernel::Coefficients<Real>::tail_bits);
  return v < edge * (1 - edge);
}

template <class Real>
[[gnu::always_inline]] inline Real centre_factor(Real v) {
  using C = kernel::Coefficients<Real>;
  return C::centre_offset +
         (Real{0.25} - v) * polynomial(v, C::centre_top) / polynomial(v, C::centre_bottom);
}

[[gnu::always_inline]] inline double normal_quantile(double p) {
  const double v = p * (1 - p);
  if (is_tail(v)) [[unlikely]] {
    return tail_quantile(p);
  }
  return (p - 0.5) * centre_factor(v);
}

// A standard normal or exponential: a double from 64 bits, a float from 32.
[[gnu::always_inline]] inline double normal(std::uint64_t bits) {
  return normal_quantile(open_unit(bits));
}

inline float normal(std::uint32_t word) {
  const auto as_signed = [](std::uint32_t bits) {
    return static_cast<float>(static_cast<std::int32_t>(bits));
  };
  const float p = std::abs(as_signed(word)) * 0x1p-32F;
  const float v = p * (1 - p);
  if (is_tail(v)) [[unlikely]] {
    return static_cast<float>(tail_quantile(open_unit(word)));
  }
  const float q = (as_signed(word ^ 0x80000000) + 0.5F) * 0x1p-30F;
  return q + q * centre_factor(v);
}

[[gnu::always_inline]] inline double exponential(std::uint64_t bits) {
  return -log_of_normal(open_unit(~bits));
}

inline float exponential(std::uint32_t word) {
  const LogParts<float> parts = split_for_log(static_cast<float>(open_unit(~word)));
  const float fractions[] = {parts.fraction, -static_cast<float>(open_unit(word))};
  return -log_from_parts<float>({fractions[parts.exponent == 0 ? 1 : 0], parts.exponent});
}

}  // namespace twistate::scalar
