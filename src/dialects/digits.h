// Python's integers, to and from text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "twistate/any_integer.h"

namespace twistate {

// Lets an AnyInteger be a part of fail() and require().
void append_part(std::string& text, AnyInteger number);

// The base-2^32 digits, lowest first, of a number in decimal, or in hexadecimal after "0x". Zero
// has one digit. Empty for any other text, a sign included.
std::optional<std::vector<std::uint32_t>> parse_limbs(std::string_view text);

}  // namespace twistate
