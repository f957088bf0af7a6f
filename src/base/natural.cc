#include "base/natural.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/number_text.h"

namespace twistate::natural {
namespace {

void trim(Number& a) noexcept {
  while (!a.empty() && a.back() == 0) a.pop_back();
}

std::uint64_t digit(const Number& a, std::size_t index) { return index < a.size() ? a[index] : 0; }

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

Number shifted_down(const Number& a, std::size_t bits) {
  Number high;
  for (std::size_t i = bits / 32; i < a.size(); ++i) {
    high.push_back(static_cast<std::uint32_t>((digit(a, i + 1) << 32 | a[i]) >> bits % 32));
  }
  trim(high);
  return high;
}

std::uint64_t low_64_bits(std::span<const std::uint32_t> a) noexcept {
  return (a.size() > 1 ? std::uint64_t{a[1]} << 32 : 0) | (a.empty() ? 0 : a[0]);
}

std::optional<Number> parse(std::string_view text) {
  const int base = take_base(text);
  if (text.empty()) return std::nullopt;
  Number number;
  while (!text.empty()) {
    const std::string_view group = text.substr(0, 8);
    text.remove_prefix(group.size());
    std::uint64_t carry = 0;
    const char* end = group.data() + group.size();
    if (std::from_chars(&group.front(), end, carry, base).ptr != end) return std::nullopt;
    std::uint64_t factor = 1;
    for (std::size_t i = 0; i < group.size(); ++i) factor *= static_cast<std::uint64_t>(base);
    for (std::uint32_t& limb : number) {
      carry += limb * factor;
      limb = static_cast<std::uint32_t>(carry);
      carry >>= 32;
    }
    if (carry != 0) number.push_back(static_cast<std::uint32_t>(carry));
  }
  return number;
}

std::string decimal(bool negative, Number magnitude) {
  std::string text;
  do {
    text += static_cast<char>('0' + divide(magnitude, 10));
  } while (!magnitude.empty());
  if (negative) text += '-';
  return {text.rbegin(), text.rend()};
}

}  // namespace twistate::natural
