#include "formats/pickle/spelling.h"

#include <bit>
#include <utility>

#include "base/byte_order.h"
#include "base/hex.h"
#include "formats/io/edits.h"
#include "formats/io/text.h"
#include "formats/pickle/opcodes.h"

namespace twistate::tree {
namespace {

std::string with_number(Opcode opcode, std::uint64_t number = 0, std::size_t bytes = 0) {
  std::string text(1, static_cast<char>(opcode));
  append_unsigned(text, number, bytes, /*big_endian=*/opcode == Opcode::binfloat);
  return text;
}

std::string pickled_word(std::uint64_t word, unsigned protocol) {
  const auto bits = static_cast<std::size_t>(std::bit_width(word));
  if (bits < 32 && protocol == 0) return concat("I", word, "\n");
  if (bits <= 8) return with_number(Opcode::binint1, word, 1);
  if (bits <= 16) return with_number(Opcode::binint2, word, 2);
  if (bits < 32) return with_number(Opcode::binint, word, 4);
  if (protocol < 2) return concat("L", word, "L\n");
  const std::size_t bytes = bits / 8 + 1;  // with room for the sign
  std::string text = with_number(Opcode::long1, bytes, 1);
  append_unsigned(text, word, 8, false);
  text.resize(2 + bytes);
  return text;
}

}  // namespace

std::string pickled_number(const Value& value, unsigned protocol) {
  if (is_none(value)) return with_number(Opcode::none);
  if (const bool* flag = std::get_if<bool>(&value)) {
    if (protocol < 2) return *flag ? "I01\n" : "I00\n";
    return with_number(*flag ? Opcode::newtrue : Opcode::newfalse);
  }
  if (const double* real = std::get_if<double>(&value)) {
    if (protocol == 0) return concat("F", real_text(*real), "\n");
    return with_number(Opcode::binfloat, std::bit_cast<std::uint64_t>(*real), 8);
  }
  if (const auto* integer = std::get_if<std::int64_t>(&value); integer && *integer < 0) {
    if (protocol == 0 || !std::in_range<std::int32_t>(*integer)) return concat("I", *integer, "\n");
    return with_number(Opcode::binint, static_cast<std::uint64_t>(*integer), 4);
  }
  const std::optional<std::uint64_t> word = as<Text>(value) ? std::nullopt : unsigned_of(value);
  if (!word) refuse_edit("a field that must change is not stored as a plain number");
  return pickled_word(*word, protocol);
}

std::string quoted_line(std::string_view bytes) {
  std::string line = "'";
  for (const unsigned char byte : bytes) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '\\' && byte != '\'';
    line += is_plain ? concat(static_cast<char>(byte)) : "\\x" + hex_digits(byte).substr(14);
  }
  return line + "'";
}

std::string unicode_line(std::string_view text) {
  std::string line;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto code = static_cast<unsigned char>(text[i]);
    if (code > 0xc3) refuse_edit("its string is not Latin-1");
    if (code >= 0x80) code = static_cast<unsigned char>(code << 6 | (text.at(++i) & 0x3f));
    const auto byte = static_cast<char>(code);
    const bool is_escaped = code == 0 || is_one_of(byte, "\\\n\r\x1a");
    line += is_escaped ? "\\u" + hex_digits(code).substr(12) : concat(byte);
  }
  return line;
}

}  // namespace twistate::tree
