// What both libraries' Poisson and binomial distributions need.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace twistate::detail::standard {

inline constexpr std::size_t tabled_factorials = 2048;

// The C library's lgamma(k + 1) for a whole k. Unlike lgamma, lgamma_r writes to no global.
inline double log_factorial(double k) {
  constexpr auto compute = [](double whole) {
    int sign = 0;
    return ::lgamma_r(whole + 1, &sign);
  };
  static const auto small = [compute] {
    std::array<double, tabled_factorials> table{};
    for (std::size_t i = 0; i < table.size(); ++i) table[i] = compute(static_cast<double>(i));
    return table;
  }();
  return k >= 0 && k < small.size() ? small[static_cast<int>(k)] : compute(k);
}

// std::floor but for the sign of a zero, with no call on processors that lack the instruction.
inline double round_down(double x) {
  if (!(std::abs(x) < 0x1p52)) return x;
  const auto whole = static_cast<std::int64_t>(x);
  return static_cast<double>(whole - (x < static_cast<double>(whole)));
}

inline double round_up(double x) { return -round_down(-x); }

// Whether the integer type with that largest value is signed.
inline bool is_signed(std::uint64_t type_max) { return std::countr_one(type_max) % 8 != 0; }

}  // namespace twistate::detail::standard
