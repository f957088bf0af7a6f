// The few operations on big natural numbers that distances need.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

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

// 2^19937 - 1.
const Number& period();

// Replaces `a` with a mod period(), and returns the quotient.
Number divide_by_period(Number& a);

}  // namespace twistate::natural
