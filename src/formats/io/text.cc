#include "formats/io/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "base/number_text.h"
#include "base/real_text.h"
#include "variates/subnormals.h"

namespace twistate {
namespace {

using namespace std::string_view_literals;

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

// Of a token that has lost its sign.
std::optional<std::uint64_t> parse_magnitude(std::string_view token) {
  const int base = take_base(token);
  // The suffixes of R, Python 2 and C.
  while (!token.empty() && is_one_of(token.back(), "LlUu")) token.remove_suffix(1);
  if (token.empty()) return std::nullopt;
  std::uint64_t value = 0;
  const char* const end = token.data() + token.size();
  const auto [stop, error] = std::from_chars(&token.front(), end, value, base);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

}  // namespace

void append_utf8(std::string& text, char32_t code) {
  const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr char32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(leads[tail] | code >> (6 * tail));
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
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

void fail_at(const ByteSource& text, std::uint64_t offset, const std::string& cause) {
  constexpr std::uint64_t piece_bytes = 1 << 16;
  std::ptrdiff_t feeds = 0;
  std::ptrdiff_t returns = 0;
  for (std::uint64_t at = 0; at < offset; at += piece_bytes) {
    const std::string piece = text.bytes(at, std::min(piece_bytes, offset - at));
    feeds += std::count(piece.begin(), piece.end(), '\n');
    returns += std::count(piece.begin(), piece.end(), '\r');
  }
  fail(ErrorCode::invalid_format, "line ", std::max(feeds, returns) + 1, ": ", cause);
}

std::optional<std::int64_t> parse_integer(std::string_view token) {
  const std::int64_t sign = take_minus(token) ? -1 : 1;
  const std::optional<std::uint64_t> magnitude = parse_magnitude(token);
  if (!magnitude || *magnitude >> 63 != 0) return std::nullopt;
  return sign * static_cast<std::int64_t>(*magnitude);
}

std::optional<std::uint64_t> parse_unsigned(std::string_view token) {
  return take_minus(token) ? std::nullopt : parse_magnitude(token);
}

std::optional<double> parse_real(std::string_view token) {
  if (!is_decimal(token)) return std::nullopt;
  return real_from_text<double>(std::string(token).c_str());
}

std::optional<std::int64_t> exact_integer(double real) {
  if (!(std::abs(real) < 0x1p53) || real != std::trunc(real)) return std::nullopt;
  return static_cast<std::int64_t>(real);
}

void RoundingCheck::note_real(double real) {
  const double size = std::abs(real);
  if (size >= 1e6 && size < 0x1p33 && std::fmod(size, 10) == 0) ++round_words_;
}

void RoundingCheck::note_wide(std::uint64_t word) {
  if (word >> 63 != 0 && (word % 10 == 0 || word % 2048 == 0)) ++round_wide_words_;
}

void RoundingCheck::refuse_if_rounded() const {
  // Half of a block's words have their top bit set, and by chance 16 of those count, give or
  // take 4.
  if (round_wide_words_ > 70) {
    fail(ErrorCode::invalid_format,
         "the 64-bit words were rounded, as jq, JavaScript and spreadsheets do to large numbers, "
         "and their last digits are lost");
  }
  // By chance 62 words of a block end in 0, give or take 8.
  if (round_words_ > 160) {
    fail(ErrorCode::invalid_format, round_words_,
         " words are in floating-point notation and end in 0: they were rounded, as a spreadsheet "
         "or %g does, and their last digits are lost");
  }
}

template <class Word>
std::string words_text(const BlockOf<Word>& words, std::string_view separator) {
  constexpr std::size_t word_digits = std::numeric_limits<Word>::digits10 + 1;
  std::string text(words.size() * (word_digits + separator.size()), '\0');
  char* end = text.data();
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i > 0) end = std::copy(separator.begin(), separator.end(), end);
    end = std::to_chars(end, end + word_digits, words[i]).ptr;
  }
  text.resize(static_cast<std::size_t>(end - text.data()));
  return text;
}
TWISTATE_FOR_WORDS(words_text);

std::string real_text(double value) {
  const std::string text = with_subnormals([&] { return concat(value); });
  return text.find_first_of(".e") == text.npos ? text + ".0" : text;
}

}  // namespace twistate
