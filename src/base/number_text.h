// The prefixes of a whole number as people write it.
#pragma once

#include <string_view>

namespace twistate {

// Removes a sign, and tells whether it was a minus.
inline bool take_minus(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

// Removes "0x", and gives the base of the digits.
inline int take_base(std::string_view& text) {
  if (!text.starts_with("0x") && !text.starts_with("0X")) return 10;
  text.remove_prefix(2);
  return 16;
}

}  // namespace twistate
