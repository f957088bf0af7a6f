#include "formats/r/scanner.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "base/byte_order.h"
#include "base/names.h"
#include "base/real_text.h"
#include "formats/io/text.h"

namespace twistate::rds {
namespace {

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

bool take_line_end(std::string_view& text) { return take(text, "\n") || take(text, "\r\n"); }

template <class Number>
std::optional<Number> parsed(std::string_view text, int base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace

std::optional<Opening> opening_of(std::string_view head) {
  std::string_view rest = head;
  const bool is_workspace = take(rest, "RD");
  if (is_workspace) {
    if (rest.size() < 2 || !is_one_of(rest[0], "XAB") || !is_one_of(rest[1], "23")) return {};
    rest.remove_prefix(2);
    if (!take_line_end(rest)) return {};
  }
  const bool is_ascii = take(rest, "A");
  const bool is_native = !is_ascii && take(rest, "B");
  if (!(is_ascii || is_native || take(rest, "X")) || !take_line_end(rest)) return {};
  const bool is_little = is_native && !rest.starts_with('\0');
  std::array<std::uint64_t, 3> versions{};  // of the format, its writer and its oldest reader
  for (std::uint64_t& version : versions) {
    const std::string_view field = rest.substr(0, is_ascii ? rest.find_first_of("\r\n") : 4);
    version =
        is_ascii ? parsed<std::uint64_t>(field, 10).value_or(0) : load_unsigned(field, !is_little);
    rest.remove_prefix(field.size());
    if (is_ascii ? !take_line_end(rest) : field.size() < 4) return {};
  }
  // All three count, since a state of PyTorch or GSL starts with any seed.
  const auto [format, writer, reader] = versions;
  const bool is_known =
      format == 3 ? reader == 0x030500 : format == 2 && (reader == 0x020300 || reader == 0x010400);
  if (!is_known || writer < reader) return {};
  const Encoding binary = is_little ? Encoding::little_endian : Encoding::big_endian;
  return Opening{is_workspace, is_ascii ? Encoding::ascii : binary, format == 3,
                 head.size() - rest.size()};
}

Scanner::Scanner(Cursor& cursor, const Opening& opening)
    : cursor_(cursor), encoding_(opening.encoding) {
  cursor_.skip(opening.bytes);
  if (opening.names_character_set) text();
}

std::uint64_t Scanner::bits(std::size_t width) {
  cursor_.require(width);
  const std::uint64_t value =
      load_unsigned(cursor_.ahead(width).substr(0, width), encoding_ == Encoding::big_endian);
  cursor_.drop(width);
  return value;
}

char Scanner::first_mark() {
  for (;;) {
    if (const auto c = static_cast<char>(cursor_.byte()); !is_space(c)) return c;
  }
}

// R ends each with a line break, so one that ends with the file is cut short.
std::string Scanner::token() {
  std::string token;
  for (char c = first_mark(); !is_space(c); c = static_cast<char>(cursor_.byte())) {
    if (token.size() == 64) refuse(quote(token), " is too long for a number");
    token += c;
  }
  return token;
}

std::int32_t Scanner::integer() {
  if (encoding_ != Encoding::ascii) return static_cast<std::int32_t>(bits(4));
  const std::string text = token();
  const auto number = text == "NA" ? not_available : parsed<std::int32_t>(text, 10);
  if (!number) refuse(quote(text), " is no integer");
  return *number;
}

double Scanner::real() {
  if (encoding_ != Encoding::ascii) return std::bit_cast<double>(bits(8));
  const std::string text = token();
  char* end = nullptr;
  const auto number = real_from_text<double>(text.c_str(), &end);
  return *end == '\0' ? number : std::numeric_limits<double>::quiet_NaN();  // as for NA
}

std::uint64_t Scanner::count() {
  const std::int32_t number = integer();
  if (number < 0) refuse("a count is ", number);
  return static_cast<std::uint64_t>(number);
}

std::uint64_t Scanner::length() {
  const std::int32_t number = integer();
  if (number < -1) refuse("a length is ", number);
  auto length = static_cast<std::uint64_t>(number);
  if (number == -1) {
    length = count() << 32;
    length |= static_cast<std::uint32_t>(integer());
  }
  if (length > std::uint64_t{1} << 52) refuse("a length is ", length);
  cursor_.require(length);
  return length;
}

// C's escapes.
char Scanner::unescaped(char first) {
  if (first != '\\') return first;
  const auto is_octal = [](char c) { return c >= '0' && c <= '7'; };
  const auto letter = static_cast<char>(cursor_.byte());
  if (!is_octal(letter)) {
    const std::size_t at = std::string_view("abtnvfr").find(letter);
    return at == std::string_view::npos ? letter : static_cast<char>('\a' + at);
  }
  int code = letter - '0';
  for (int digits = 1; digits < 3 && cursor_.remaining() > 0 && is_octal(cursor_.ahead(1)[0]);
       ++digits) {
    code = 8 * code + cursor_.byte() - '0';
  }
  return static_cast<char>(code);
}

std::string Scanner::text(std::size_t kept) {
  const std::int32_t number = integer();
  if (number < -1) refuse("a string's length is ", number);
  const auto size = static_cast<std::size_t>(std::max(number, 0));  // -1 is NA
  std::string start;
  if (encoding_ != Encoding::ascii) {
    start = cursor_.bytes(std::min(size, kept));
    skip(size - start.size(), 1);
    return start;
  }
  for (std::size_t i = 0; i < size; ++i) {
    const char c = unescaped(i == 0 ? first_mark() : static_cast<char>(cursor_.byte()));
    if (i < kept) start += c;
  }
  return start;
}

void Scanner::raw(std::span<char> bytes) {
  if (encoding_ != Encoding::ascii) {
    std::ranges::copy(cursor_.bytes(bytes.size()), bytes.begin());
    return;
  }
  for (char& byte : bytes) {
    const std::string text = token();
    const auto number = parsed<std::uint8_t>(text, 16);
    if (!number) refuse(quote(text), " is no byte");
    byte = static_cast<char>(*number);
  }
}

void Scanner::skip(std::uint64_t numbers, std::size_t width) {
  const std::uint64_t bytes = numbers * width;
  if (encoding_ == Encoding::ascii) {
    while (numbers-- > 0) token();
  } else if (bytes <= cursor_.ahead(0).size()) {
    cursor_.drop(bytes);
  } else {
    cursor_.skip(bytes);
  }
}

}  // namespace twistate::rds
