#include "formats/io/text.h"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <new>

#if __has_include(<xlocale.h>)
#include <xlocale.h>
#endif

namespace twistate {
namespace {

using namespace std::string_view_literals;

constexpr char end_of_file_mark = '\x1a';

char32_t unit_at(std::string_view bytes, std::size_t offset, Encoding encoding) {
  char32_t unit = 0;
  for (std::size_t i = 0; i < encoding.unit_bytes; ++i) {
    const std::size_t index = encoding.big_endian ? i : encoding.unit_bytes - 1 - i;
    unit = unit << 8 | static_cast<unsigned char>(bytes[offset + index]);
  }
  return unit;
}

bool is_text_unit(char32_t unit) {
  return unit >= 0x20 || is_space(static_cast<char>(unit)) || unit == end_of_file_mark;
}

// Without a mark, wide text shows in the zero bytes of its ASCII characters.
bool is_wide_text(std::string_view head, Encoding encoding) {
  const std::size_t units = head.size() / encoding.unit_bytes;
  std::size_t ascii = 0;
  for (std::size_t i = 0; i < units; ++i) {
    const char32_t unit = unit_at(head, i * encoding.unit_bytes, encoding);
    if (!is_text_unit(unit)) return false;
    ascii += unit < 0x80 ? 1 : 0;
  }
  return units > 0 &&
         (unit_at(head, 0, encoding) == 0xfeff || ascii > std::max<std::size_t>(16, units / 2));
}

// Whether `digits` is made of digits with a point, an exponent or both.
bool is_decimal(std::string_view digits) {
  const auto skip = [&](std::string_view set, std::size_t most) {
    const std::size_t count = std::min({digits.find_first_not_of(set), digits.size(), most});
    digits.remove_prefix(count);
    return count > 0;
  };
  constexpr std::string_view decimal = "0123456789";
  skip("+-", 1);
  const bool has_whole_part = skip(decimal, digits.size());
  const bool has_fraction = skip(".", 1) && skip(decimal, digits.size());
  if (!has_whole_part && !has_fraction) return false;
  if (skip("eE", 1)) {
    skip("+-", 1);
    if (!skip(decimal, digits.size())) return false;
  }
  return digits.empty();
}

}  // namespace

std::optional<Encoding> detect_encoding(std::string_view head) {
  for (const Encoding wide : {Encoding{4, false}, {4, true}, {2, false}, {2, true}}) {
    if (is_wide_text(head, wide)) return wide;
  }
  const bool is_text =
      std::all_of(head.begin(), head.end(), [](unsigned char byte) { return is_text_unit(byte); });
  return is_text ? std::optional(Encoding{1, false}) : std::nullopt;
}

void append_utf8(std::string& text, char32_t code) {
  const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr char32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(leads[tail] | code >> (6 * tail));
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

std::string to_utf8(std::string_view bytes, Encoding encoding) {
  const std::size_t step = encoding.unit_bytes;
  if (bytes.size() % step != 0) {
    fail(ErrorCode::invalid_format, "the UTF-", 8 * step, " text is cut short inside a character");
  }
  std::string text;
  text.reserve(bytes.size() / step);
  for (std::size_t at = 0; at < bytes.size(); at += step) {
    char32_t code = unit_at(bytes, at, encoding);
    const char32_t next = at + step < bytes.size() ? unit_at(bytes, at + step, encoding) : 0;
    if (code >> 10 == 0x36 && next >> 10 == 0x37) {  // a surrogate pair
      code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
      at += step;
    }
    append_utf8(text, code <= 0x10ffff ? code : 0xfffd);
  }
  return text;
}

std::string_view strip_marks(std::string_view text) {
  while (text.starts_with(utf8_mark)) text.remove_prefix(utf8_mark.size());
  if (text.ends_with(end_of_file_mark)) text.remove_suffix(1);
  const std::string_view trimmed = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  if (trimmed.ends_with("```")) return trimmed.substr(0, trimmed.size() - 3);
  for (const std::string_view prompt : {"\n>>>"sv, "\n>"sv}) {
    if (trimmed.ends_with(prompt)) return trimmed.substr(0, trimmed.size() - prompt.size() + 1);
  }
  return text;
}

std::size_t space_length(std::string_view text) {
  if (text.empty()) return 0;
  if (static_cast<unsigned char>(text[0]) < 0x80) return is_space(text[0]) ? 1 : 0;
  for (const std::string_view space :
       {"\u00a0"sv, "\u202f"sv, "\u2009"sv, "\u200b"sv, "\u3000"sv, utf8_mark}) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

void fail_at(std::string_view text, std::size_t offset, const std::string& cause) {
  const std::string_view before = text.substr(0, offset);
  const auto breaks = std::max(std::count(before.begin(), before.end(), '\n'),
                               std::count(before.begin(), before.end(), '\r'));
  fail(ErrorCode::invalid_format, "line ", breaks + 1, ": ", cause);
}

std::optional<std::int64_t> parse_integer(std::string_view token) {
  const bool is_negative = token.starts_with('-');
  if (is_negative || token.starts_with('+')) token.remove_prefix(1);
  const bool is_hexadecimal = token.starts_with("0x") || token.starts_with("0X");
  if (is_hexadecimal) token.remove_prefix(2);
  // The suffixes of R, Python 2 and C.
  while (!token.empty() && is_one_of(token.back(), "LlUu")) token.remove_suffix(1);
  if (token.empty() || token[0] == '-') return std::nullopt;
  std::int64_t value = 0;
  const char* const end = token.data() + token.size();
  const auto [stop, error] = std::from_chars(&token.front(), end, value, is_hexadecimal ? 16 : 10);
  if (error != std::errc() || stop != end) return std::nullopt;
  return is_negative ? -value : value;
}

std::optional<double> parse_real(std::string_view token) {
  if (!is_decimal(token)) return std::nullopt;
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  if (c_locale == nullptr) throw std::bad_alloc();
  return strtod_l(std::string(token).c_str(), nullptr, c_locale);
}

std::optional<std::int64_t> exact_integer(double real) {
  if (!(std::abs(real) < 0x1p53) || real != std::trunc(real)) return std::nullopt;
  return static_cast<std::int64_t>(real);
}

void RoundingCheck::note_real(double real) {
  const double size = std::abs(real);
  if (size >= 1e6 && size < 0x1p33 && std::fmod(size, 10) == 0) ++round_words_;
}

void RoundingCheck::refuse_if_rounded() const {
  // By chance 62 words of a block end in 0, give or take 8.
  if (round_words_ > 160) {
    fail(ErrorCode::invalid_format, round_words_,
         " words are in floating-point notation and end in 0: they were rounded, as a spreadsheet "
         "or %g does, and their last digits are lost");
  }
}

void append_words(std::string& text, std::span<const std::uint32_t> words,
                  std::string_view separator) {
  constexpr std::size_t word_digits = 10;
  const std::size_t start = text.size();
  text.resize(start + words.size() * (word_digits + separator.size()));
  char* end = text.data() + start;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i > 0) end = std::copy(separator.begin(), separator.end(), end);
    end = std::to_chars(end, end + word_digits, words[i]).ptr;
  }
  text.resize(static_cast<std::size_t>(end - text.data()));
}

std::string real_text(double value) {
  const std::string text = concat(value);
  return text.find_first_of(".e") == text.npos ? text + ".0" : text;
}

}  // namespace twistate
