// Values that a pickle spells out: the text lines of protocol 0, and integers of any length.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/tree/value.h"

namespace twistate::tree {

// Each is empty if the line is malformed.
std::optional<Value> parse_integer_line(std::string_view line, Heap& heap);
std::optional<Value> parse_float_line(std::string_view line);
std::optional<std::string> parse_quoted_line(std::string_view line);   // Python 2's repr of a str
std::optional<std::string> parse_unicode_line(std::string_view line);  // raw-unicode-escape

// Two's complement, lowest byte first. Exact from -2^63 to 2^128 - 1, which PCG64 needs.
Value integer_from_bytes(std::string_view bytes, Heap& heap);

}  // namespace twistate::tree
