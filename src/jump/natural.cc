#include "jump/natural.h"

#include <algorithm>
#include <bit>

#include "kernels/polynomial.h"

namespace twistate::natural {
namespace {

constexpr std::size_t period_digits = kernel::state_bits / 32 + 1;
static_assert(kernel::state_bits % 32 == 1);

void trim(Number& a) noexcept {
  while (!a.empty() && a.back() == 0) a.pop_back();
}

std::uint64_t digit(const Number& a, std::size_t index) { return index < a.size() ? a[index] : 0; }

// Leaves the low 19,937 bits in `a` and returns the rest. `a` must have that many.
Number split_off_high_bits(Number& a) {
  Number high;
  for (std::size_t i = period_digits - 1; i < a.size(); ++i) {
    high.push_back(static_cast<std::uint32_t>((digit(a, i + 1) << 32 | a[i]) >> 1));
  }
  a.resize(period_digits);
  a.back() &= 1;
  trim(a);
  trim(high);
  return high;
}

}  // namespace

std::size_t bit_count(const Number& a) noexcept {
  return a.empty() ? 0 : 32 * a.size() - static_cast<std::size_t>(std::countl_zero(a.back()));
}

bool bit(const Number& a, std::size_t index) noexcept {
  return (digit(a, index / 32) >> index % 32 & 1) != 0;
}

bool less(const Number& a, const Number& b) noexcept {
  if (a.size() != b.size()) return a.size() < b.size();
  return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
}

Number sum(const Number& a, const Number& b) {
  Number result(std::max(a.size(), b.size()) + 1);
  std::uint64_t carry = 0;
  for (std::size_t i = 0; i < result.size(); ++i, carry >>= 32) {
    carry += digit(a, i) + digit(b, i);
    result[i] = static_cast<std::uint32_t>(carry);
  }
  trim(result);
  return result;
}

Number difference(const Number& larger, const Number& smaller) {
  Number result = larger;
  std::uint64_t borrow = 0;
  for (std::size_t i = 0; i < result.size(); ++i) {
    const std::uint64_t wrapped = result[i] - digit(smaller, i) - borrow;
    result[i] = static_cast<std::uint32_t>(wrapped);
    borrow = wrapped >> 63;
  }
  trim(result);
  return result;
}

Number product(const Number& a, const Number& b) {
  Number result(a.size() + b.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::uint64_t carry = 0;
    for (std::size_t j = 0; j < b.size(); ++j, carry >>= 32) {
      carry += std::uint64_t{a[i]} * b[j] + result[i + j];
      result[i + j] = static_cast<std::uint32_t>(carry);
    }
    result[i + b.size()] = static_cast<std::uint32_t>(carry);
  }
  trim(result);
  return result;
}

std::uint32_t divide(Number& a, std::uint32_t divisor) noexcept {
  std::uint64_t rest = 0;
  for (std::size_t i = a.size(); i-- > 0; rest %= divisor) {
    rest = rest << 32 | a[i];
    a[i] = static_cast<std::uint32_t>(rest / divisor);
  }
  trim(a);
  return static_cast<std::uint32_t>(rest);
}

const Number& period() {
  static const Number ones = [] {
    Number digits(period_digits, 0xffffffff);
    digits.back() = 1;
    return digits;
  }();
  return ones;
}

Number divide_by_period(Number& a) {
  // high * 2^19937 + low = high * period + (high + low).
  Number quotient;
  while (less(period(), a)) {
    const Number high = split_off_high_bits(a);
    quotient = sum(quotient, high);
    a = sum(a, high);
  }
  if (a != period()) return quotient;
  a.clear();
  return sum(quotient, {1});
}

}  // namespace twistate::natural
