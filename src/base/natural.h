// The few operations on big natural numbers that distances and seeds need.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/unsigned128.h"
#include "twistate/any_integer.h"

namespace twistate::natural {

// Base-2^32 digits, lowest first, with no leading zero.
using Number = std::vector<std::uint32_t>;

std::size_t bit_count(const Number& a) noexcept;
bool bit(const Number& a, std::size_t index) noexcept;
bool less(const Number& a, const Number& b) noexcept;

Number sum(const Number& a, const Number& b);
Number difference(const Number& larger, const Number& smaller);
Number product(const Number& a, const Number& b);

// Divides in place and returns the remainder.
std::uint32_t divide(Number& a, std::uint32_t divisor) noexcept;

Number shifted_down(const Number& a, std::size_t bits);
std::uint64_t low_64_bits(std::span<const std::uint32_t> a) noexcept;

// Decimal, or hexadecimal after "0x". Empty for any other text, a sign included.
std::optional<Number> parse(std::string_view text);
std::string decimal(bool negative, Number magnitude);

}  // namespace twistate::natural

namespace twistate {

// Appends the base-2^32 digits of the magnitude, lowest first. As in seeds, zero has one digit.
inline void append_limbs(std::vector<std::uint32_t>& limbs, AnyInteger number) {
  auto rest = static_cast<Unsigned128>(number.value);
  if (number.value < 0) rest = 0 - rest;
  do {
    limbs.push_back(static_cast<std::uint32_t>(rest));
  } while ((rest >>= 32) != 0);
}

// Lets an AnyInteger be a part of fail() and require().
inline void append_part(std::string& text, AnyInteger number) {
  natural::Number magnitude;
  append_limbs(magnitude, number);
  text += natural::decimal(number.value < 0, magnitude);
}

}  // namespace twistate
