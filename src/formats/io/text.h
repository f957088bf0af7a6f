// What the text formats share: marks, and numbers as people write them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/io/source.h"
#include "mt/parameters.h"

namespace twistate {

inline constexpr std::string_view utf8_mark = "\xef\xbb\xbf";
inline constexpr char end_of_file_mark = '\x1a';

void append_utf8(std::string& text, char32_t code);

// Without a byte-order mark, an end-of-file mark, the fence that closes a Markdown block and the
// prompt that ends a copy of Python's or R's console.
std::string_view strip_marks(std::string_view text);

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_one_of(char c, std::string_view set) { return set.find(c) != set.npos; }

// The bytes of white space that start `text`: one character, such as a no-break space, or none.
std::size_t space_length(std::string_view text);

// Throws Error (invalid_format) that names the line of `text` which holds `offset`.
[[noreturn]] void fail_at(const ByteSource& text, std::uint64_t offset, const std::string& cause);

// "42", "-0x2a" or "42L". Empty if `token` is anything else or does not fit.
std::optional<std::int64_t> parse_integer(std::string_view token);
// The same for a word of 64 bits, which has no minus.
std::optional<std::uint64_t> parse_unsigned(std::string_view token);
// "42.0" or "4.2e1", whatever the locale.
std::optional<double> parse_real(std::string_view token);
// Empty unless `real` is whole, and small enough that no other integer rounds to it.
std::optional<std::int64_t> exact_integer(double real);

// Spreadsheets and "%g" round a word to 4.29497e+09, which is still a whole number. Only the zeros
// that then end most words of a block give it away.
class RoundingCheck {
 public:
  void note_real(double real);
  // A word of 64 bits that has been through a double ends in zeros too, in base 10 or base 2.
  void note_wide(std::uint64_t word);
  void refuse_if_rounded() const;

 private:
  std::size_t round_words_ = 0;
  std::size_t round_wide_words_ = 0;
};

template <class Word>
std::string words_text(const BlockOf<Word>& words, std::string_view separator);

// The shortest text that JSON and Python read back as this floating-point number.
std::string real_text(double value);

}  // namespace twistate
