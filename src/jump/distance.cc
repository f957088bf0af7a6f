#include "jump/distance.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/polynomial.h"

namespace twistate {

using Access = DistanceAccess;

Distance DistanceAccess::make(bool negative, natural::Number magnitude) {
  if (natural::bit_count(magnitude) > kernel::state_bits) {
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
  std::uint64_t words = 0;
  for (std::size_t i = magnitude_.size(); i-- > 0;) words = words << 32 | magnitude_[i];
  return words;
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
  natural::Number rest = Access::magnitude(distance);
  std::string text;
  do {
    text += static_cast<char>('0' + natural::divide(rest, 10));
  } while (!rest.empty());
  if (Access::is_negative(distance)) text += '-';
  std::reverse(text.begin(), text.end());
  return text;
}

}  // namespace twistate
