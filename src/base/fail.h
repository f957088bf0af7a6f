// Builds and throws an Error from the pieces of its message.
#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <type_traits>

#include "twistate/error.h"

namespace twistate {

template <class Part>
void append_part(std::string& text, const Part& part) {
  if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
    char digits[32];
    text.append(digits, std::to_chars(digits, digits + sizeof digits, part).ptr);
  } else {
    text += part;
  }
}

// Joins strings and numbers. Numbers take their shortest exact form, whatever the locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append_part(text, parts), ...);
  return text;
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorCode code, const Parts&... parts) {
  throw Error(code, concat(parts...));
}

// Refuses an argument. Write `holds` so that NaN makes it false.
template <class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) [[unlikely]] {
    fail(ErrorCode::invalid_argument, parts...);
  }
}

}  // namespace twistate
