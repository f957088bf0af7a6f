#include "formats/pickle/literals.h"

#include <charconv>
#include <limits>

#include "base/byte_order.h"
#include "base/unsigned128.h"
#include "formats/io/text.h"

namespace twistate::tree {
namespace {

// Takes exactly `digits` hexadecimal digits from the front of `text`.
std::optional<std::uint32_t> take_hex(std::string_view& text, std::size_t digits) {
  if (text.size() < digits) return std::nullopt;
  std::uint32_t value = 0;
  const char* const end = &text.front() + digits;
  if (std::from_chars(&text.front(), end, value, 16).ptr != end) return std::nullopt;
  text.remove_prefix(digits);
  return value;
}

char take(std::string_view& text) {
  const char first = text.front();
  text.remove_prefix(1);
  return first;
}

}  // namespace

std::optional<Value> parse_integer_line(std::string_view line, Heap& heap) {
  if (line == "00" || line == "01") return line == "01";
  if (line.ends_with('L')) line.remove_suffix(1);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), value);
  if (line.empty() || end != line.data() + line.size()) return std::nullopt;
  return error == std::errc() ? Value(value) : heap.integer(line);
}

std::optional<Value> parse_float_line(std::string_view line) {
  if (line == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (line == "inf") return std::numeric_limits<double>::infinity();
  if (line == "-inf") return -std::numeric_limits<double>::infinity();
  return parse_real(line);
}

std::optional<std::string> parse_quoted_line(std::string_view line) {
  if (line.size() < 2 || line.front() != line.back() || (line[0] != '\'' && line[0] != '"')) {
    return std::nullopt;
  }
  line = line.substr(1, line.size() - 2);
  std::string bytes;
  while (!line.empty()) {
    char c = take(line);
    if (c == '\\') {
      if (line.empty()) return std::nullopt;
      c = take(line);
      if (c == 'x') {
        const std::optional<std::uint32_t> code = take_hex(line, 2);
        if (!code) return std::nullopt;
        c = static_cast<char>(*code);
      } else if (const std::size_t at = std::string_view("nrt").find(c); at != std::string::npos) {
        c = "\n\r\t"[at];
      }
    }
    bytes += c;
  }
  return bytes;
}

std::optional<std::string> parse_unicode_line(std::string_view line) {
  std::string text;
  while (!line.empty()) {
    std::optional<std::uint32_t> code = static_cast<unsigned char>(take(line));
    if (code == '\\' && (line.starts_with('u') || line.starts_with('U'))) {
      const std::size_t digits = take(line) == 'u' ? 4 : 8;
      code = take_hex(line, digits);
    }
    if (!code || *code > 0x10ffff) return std::nullopt;
    append_utf8(text, *code);
  }
  return text;
}

Value integer_from_bytes(std::string_view bytes, Heap& heap) {
  if (bytes.empty()) return std::int64_t{0};
  if (bytes.size() <= 8) return element_at(bytes, {'i', bytes.size()}, 0);
  if (bytes.size() <= (bytes.back() == 0 ? 17 : 16) &&
      static_cast<signed char>(bytes.back()) >= 0) {
    const Unsigned128 high = load_unsigned(bytes.substr(8, 8), false);
    return heap.integer(decimal_text(high << 64 | load_unsigned(bytes.substr(0, 8), false)));
  }
  double value = static_cast<signed char>(bytes.back());
  for (std::size_t i = bytes.size() - 1; i-- > 0;) {
    value = value * 256 + static_cast<unsigned char>(bytes[i]);
  }
  return value;
}

}  // namespace twistate::tree
