// Numbers and lines of text as Python's pickler writes them.
#pragma once

#include <string>
#include <string_view>

#include "formats/tree/value.h"

namespace twistate::tree {

// The opcode and argument of None, a bool, an integer of up to 64 bits, or a float.
std::string pickled_number(const Value& value, unsigned protocol);

// The inverses of parse_quoted_line and, for Latin-1 text, of parse_unicode_line.
std::string quoted_line(std::string_view bytes);
std::string unicode_line(std::string_view text);

}  // namespace twistate::tree
