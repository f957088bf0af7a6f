#include "jump/distance.h"

#include <bit>
#include <utility>

#include "mt/parameters.h"

namespace twistate {

using Access = DistanceAccess;

const natural::Number& natural::period() {
  static const Number ones = [] {
    Number digits(state_bits / 32 + 1, 0xffffffff);
    digits.back() = (1U << state_bits % 32) - 1;
    return digits;
  }();
  return ones;
}

natural::Number natural::divide_by_period(Number& a) {
  // high * 2^19937 + low = high * period + (high + low).
  Number quotient;
  while (less(period(), a)) {
    const Number high = shifted_down(a, state_bits);
    quotient = sum(quotient, high);
    a.resize(period().size());
    a.back() &= period().back();
    a = sum(a, high);
  }
  if (a != period()) return quotient;
  a.clear();
  return sum(quotient, {1});
}

Distance DistanceAccess::make(bool negative, natural::Number magnitude) {
  if (natural::bit_count(magnitude) > state_bits) {
    natural::Number periods = natural::divide_by_period(magnitude);
    // One whole cycle stays, so that a huge distance never turns into no distance at all.
    if (!natural::less(periods, {block_words})) {
      periods = {natural::divide(periods, block_words) + std::uint32_t{block_words}};
    }
    magnitude = natural::sum(magnitude, natural::product(periods, natural::period()));
  }
  Distance distance;
  distance.negative_ = negative && !magnitude.empty();
  distance.magnitude_ = std::move(magnitude);
  return distance;
}

Distance power(const Distance& base, std::uint64_t exponent) {
  Distance result = 1;
  for (int bit = 64 - std::countl_zero(exponent); bit-- > 0;) {
    result = result * result;
    if ((exponent >> bit & 1) != 0) result = result * base;
  }
  return result;
}

Distance Distance::power_of_two(std::uint64_t exponent) { return power(2, exponent); }

std::optional<std::uint64_t> Distance::to_uint64() const noexcept {
  if (negative_ || magnitude_.size() > 2) return std::nullopt;
  return natural::low_64_bits(magnitude_);
}

Distance operator-(const Distance& distance) {
  return Access::make(!Access::is_negative(distance), Access::magnitude(distance));
}

Distance operator+(const Distance& a, const Distance& b) {
  const bool a_is_smaller = natural::less(Access::magnitude(a), Access::magnitude(b));
  const Distance& larger = a_is_smaller ? b : a;
  const Distance& smaller = a_is_smaller ? a : b;
  const auto combine =
      Access::is_negative(a) == Access::is_negative(b) ? natural::sum : natural::difference;
  return Access::make(Access::is_negative(larger),
                      combine(Access::magnitude(larger), Access::magnitude(smaller)));
}

Distance operator-(const Distance& a, const Distance& b) { return a + -b; }

Distance operator*(const Distance& a, const Distance& b) {
  return Access::make(Access::is_negative(a) != Access::is_negative(b),
                      natural::product(Access::magnitude(a), Access::magnitude(b)));
}

std::string to_string(const Distance& distance) {
  return natural::decimal(Access::is_negative(distance), Access::magnitude(distance));
}

}  // namespace twistate
