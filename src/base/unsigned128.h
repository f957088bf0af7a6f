// The integers of PCG64's state.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace twistate {

__extension__ using Unsigned128 = unsigned __int128;

inline std::string decimal_text(Unsigned128 value) {
  return (value < 10 ? "" : decimal_text(value / 10)) + static_cast<char>('0' + value % 10);
}

inline std::optional<Unsigned128> parse_unsigned128(std::string_view digits) {
  Unsigned128 value = 0;
  for (const char digit : digits) value = value * 10 + static_cast<unsigned char>(digit - '0');
  return decimal_text(value) == digits ? std::optional(value) : std::nullopt;
}

}  // namespace twistate
