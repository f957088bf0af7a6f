#include "formats/numbers/number_list.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "base/names.h"
#include "formats/io/limits.h"
#include "formats/io/text.h"
#include "formats/tree/forms.h"

namespace twistate {
namespace {

using Line = std::span<const std::string_view>;

// A title may hold a few numbers, such as a rank and a step.
constexpr std::ptrdiff_t max_numbers_in_title = 8;
constexpr std::string_view grouping_advice =
    "digits seem to be grouped by a locale, as in 1,234,567; write them ungrouped "
    "(in C++, imbue std::locale::classic())";

std::size_t separator_length(std::string_view text) {
  return is_one_of(text[0], ",;|\"'()[]{}") ? 1 : space_length(text);
}

// Far beyond 32 bits, in any spelling.
bool is_wide_number(std::string_view token) {
  return token.size() > 6 &&
         (parse_real(token).value_or(0) >= 1e15 || parse_unsigned(token).value_or(0) >> 50 != 0 ||
          (token.size() > 14 && parse_unsigned(concat("0x", token))));
}

bool is_grouped(std::string_view token) {
  return token.find_first_not_of("-0123456789._") == token.npos && token.size() > 4 &&
         is_one_of(token[token.size() - 4], "._");
}

bool is_octave_heading(std::string_view line) {
  constexpr std::string_view starts[] = {
      "# Created by Octave", "# name:", "# type:", "# ndims:", "# rows:", "# columns:"};
  return std::any_of(std::begin(starts), std::end(starts),
                     [&](auto start) { return line.starts_with(start); });
}

class ListReader {
 public:
  explicit ListReader(std::string_view text) : text_(text) {}

  NumberList read() {
    split();
    is_wide_ = has_wide_words();
    keep_column_of_words();
    is_hexadecimal_ = std::count_if(tokens_.begin(), tokens_.end(), [&](std::string_view token) {
                        return is_bare_hexadecimal(token) && !parse_real(token);
                      }) > static_cast<std::ptrdiff_t>(length() / 2);
    std::size_t start = 0;
    for (const std::size_t end : line_ends_) {
      read_line(Line(tokens_).subspan(start, end - start));
      start = end;
    }
    if (numbers_.empty()) return {};
    if (open_brackets_ > 0)
      fail_at(MemorySource(text_), text_.size(), "the text is cut short: a bracket is not closed");
    rounding_.refuse_if_rounded();
    drop_row_numbers();
    refuse_grouped_digits();
    const std::size_t end = offset_of(tokens_.back()) + tokens_.back().size();
    const std::size_t first = offset_of(tokens_[tokens_.size() - numbers_.size()]);
    const std::size_t plain_end = text_.find_first_not_of("0123456789 ", first);
    const std::string_view last_word =
        tokens_[tokens_.size() - std::min<std::size_t>(2, numbers_.size())];
    NumberList list{
        .may_be_cut = end == text_.size(),
        .is_one_plain_line = plain_end >= end && text_.find(']', end) == text_.npos,
        .ends_apart = plain_end >= offset_of(last_word) + last_word.size() && plain_end < end,
        .holds_more = has_other_columns_ || skipped_.holds_data(),
        .skipped = skipped_};
    is_wide_ ? list.wide.assign(numbers_.begin(), numbers_.end()) : list.numbers.swap(numbers_);
    return list;
  }

 private:
  [[nodiscard]] std::size_t offset_of(std::string_view token) const {
    return static_cast<std::size_t>(token.data() - text_.data());
  }

  // Of a block.
  [[nodiscard]] std::size_t length() const { return is_wide_ ? block_words64 : block_words; }

  // Such as 9908b0df, with no 0x before it.
  [[nodiscard]] bool is_bare_hexadecimal(std::string_view token) const {
    return token.size() <= (is_wide_ ? 16 : 8) &&
           token.find_first_not_of("0123456789abcdefABCDEF") == token.npos;
  }

  void split() {
    bool is_shape_next = false;
    for (std::size_t at = 0; at < text_.size();) {
      const std::size_t end = std::min(text_.find_first_of("\r\n", at), text_.size());
      std::string_view line = text_.substr(at, end - at);
      const std::size_t comment = std::min({line.find('#'), line.find("//"), line.size()});
      if (!is_octave_heading(line)) skipped_.add(line.substr(comment));
      // Octave's save puts an integer array's shape on the line after this comment.
      if (!std::exchange(is_shape_next,
                         line.starts_with("# ndims:") || (is_shape_next && line.empty())))
        split_line(line.substr(0, comment));
      if (tokens_.size() > (line_ends_.empty() ? 0 : line_ends_.back()))
        line_ends_.push_back(tokens_.size());
      at = end + 1;
    }
  }

  void split_line(std::string_view line) {
    while (!line.empty()) {
      std::size_t length = separator_length(line);
      if (length == 0) {
        while (length < line.size() && separator_length(line.substr(length)) == 0) {
          if (line[length++] == '=') break;
        }
        tokens_.push_back(line.substr(0, length));
      }
      open_brackets_ += is_one_of(line[0], "([{") - is_one_of(line[0], ")]}");
      line.remove_prefix(length);
    }
  }

  [[nodiscard]] bool is_number(std::string_view token) const {
    return token == "NA" || token == "NA_integer_" || parse_integer(token) || parse_real(token) ||
           parse_unsigned(token) || (is_hexadecimal_ && is_bare_hexadecimal(token));
  }

  // What may come before the numbers on their first line: `state:`, `state =`, `x <- c(`.
  [[nodiscard]] bool is_label(std::string_view token) const {
    const std::string_view after = text_.substr(offset_of(token) + token.size());
    return is_one_of(token.back(), ":=") || token.ends_with("<-") ||
           (!after.empty() && is_one_of(after[0], "(["));
  }

  // The `[7]` with which R's print starts a line.
  [[nodiscard]] bool is_r_index(std::string_view token) const {
    const std::size_t offset = offset_of(token);
    return offset > 0 && text_[offset - 1] == '[' &&
           text_.substr(offset + token.size()).starts_with(']') && parse_integer(token);
  }

  // The part of a line above the data, or of its first line, that is data.
  [[nodiscard]] Line without_title(Line line) const {
    const auto is_word = [&](std::string_view token) { return !is_number(token); };
    const auto last_word = std::find_if(line.rbegin(), line.rend(), is_word);
    if (last_word == line.rend()) return line;
    const Line after = line.last(static_cast<std::size_t>(last_word - line.rbegin()));
    const bool is_vector = *last_word == "c" || last_word->ends_with("<-c");
    if (is_label(*last_word) && (is_vector || after.size() > 4)) return after;
    const auto numbers = std::ssize(line) - std::count_if(line.begin(), line.end(), is_word);
    const bool is_data =
        numbers > max_numbers_in_title || std::count_if(line.begin(), line.end(), is_grouped) > 1;
    return is_data ? line : Line();
  }

  void read_line(Line line) {
    if (numbers_.empty()) {
      const Line data = without_title(line);
      for (const std::string_view token : line.first(line.size() - data.size()))
        skipped_.add(token);
      line = data;
    }
    if (line.size() > 1 && is_r_index(line[0])) {
      if (parse_integer(line[0]) != std::ssize(numbers_) + 1) {
        fail_at(MemorySource(text_), offset_of(line[0]),
                concat("R's index ", quote(line[0]), " follows ", numbers_.size(),
                       " numbers: some are missing or repeated"));
      }
      line = line.subspan(1);
    }
    for (const std::string_view token : line) numbers_.push_back(value_of(token));
  }

  // The bits of the word.
  std::int64_t wide_value_of(std::string_view token) {
    const std::optional<std::int64_t> whole = exact_integer(parse_real(token).value_or(-1));
    const std::optional<std::uint64_t> word = parse_unsigned(token);
    if (!word && whole < 0) {
      fail_at(MemorySource(text_), offset_of(token),
              concat(quote(token), " is not a whole number of 64 bits with all its digits",
                     advice_on(token)));
    }
    rounding_.note_wide(word.value_or(0));
    return word ? static_cast<std::int64_t>(*word) : whole.value_or(0);
  }

  std::int64_t value_of(std::string_view token) {
    if (is_hexadecimal_ && is_bare_hexadecimal(token)) return hexadecimal_value_of(token);
    if (is_wide_) return wide_value_of(token);
    if (token == "NA" || token == "NA_integer_") return std::numeric_limits<std::int32_t>::min();
    if (const auto integer = parse_integer(token)) return *integer;
    const std::optional<double> real = parse_real(token);
    if (const auto whole = real ? exact_integer(*real) : std::nullopt) {
      rounding_.note_real(*real);
      return *whole;
    }
    if (token == "..." || token == "\u2026") {
      fail_at(MemorySource(text_), offset_of(token),
              "'...' stands for numbers that were left out; print all of them");
    }
    fail_at(MemorySource(text_), offset_of(token),
            concat(quote(token), " is not a whole number of 32 bits", advice_on(token)));
  }

  [[nodiscard]] std::string advice_on(std::string_view token) const {
    if (is_grouped(token)) return concat(": ", grouping_advice);
    return std::string(tokens_.size() > length() + 1 ? other_data_advice : "");
  }

  // Words are large, and unlike counts and times they rise and fall.
  [[nodiscard]] bool is_column_of_words(std::size_t first, std::size_t step) const {
    std::size_t falls = 0;
    double last = 0;
    for (std::size_t i = first; i < tokens_.size(); i += step) {
      const auto integer = parse_integer(tokens_[i]);
      const double word =
          integer ? static_cast<double>(*integer) : parse_real(tokens_[i]).value_or(0);
      if (is_wide_ ? word >= 1e15 : std::abs(word) >= 1e7 && exact_integer(word))
        falls += word < std::exchange(last, word) ? 1 : 0;
    }
    return falls > length() / 4;
  }

  // A table, as R's write.csv and pandas write it, has row numbers and perhaps other columns.
  void keep_column_of_words() {
    const std::size_t lines = line_ends_.size();
    if (lines < length()) return;
    const auto start_of = [&](std::size_t line) { return line == 0 ? 0 : line_ends_[line - 1]; };
    const std::size_t width = tokens_.size() - start_of(lines - 1);
    std::size_t top = lines;
    while (top > 0 && start_of(top) - start_of(top - 1) == width &&
           std::any_of(&tokens_[start_of(top - 1)], &tokens_[start_of(top - 1)] + width,
                       [&](std::string_view token) { return is_number(token); })) {
      --top;
    }
    if (width < 2 || lines - top < length()) return;
    std::vector<std::size_t> firsts;
    for (std::size_t i = start_of(top); i < start_of(top) + width; ++i) {
      if (is_column_of_words(i, width)) firsts.push_back(i);
    }
    if (firsts.size() > 1) {
      fail(ErrorCode::invalid_format, "this table has words in ", firsts.size(), " of its ", width,
           " columns; write the column of one state alone");
    }
    // With row numbers alone, drop_row_numbers also checks that no row is missing.
    if (firsts.empty() || (width == 2 && counts_rows(start_of(top)))) return;
    has_other_columns_ = true;
    const std::size_t kept = start_of(top);
    for (std::size_t row = 0; row < lines - top; ++row) {
      tokens_[kept + row] = tokens_[firsts[0] + row * width];
      line_ends_[top + row] = kept + row + 1;
    }
    tokens_.resize(line_ends_.back());
  }

  [[nodiscard]] bool counts_rows(std::size_t first) const {
    const std::int64_t start = parse_integer(tokens_[first]).value_or(-1);
    return (start == 0 || start == 1) && parse_integer(tokens_[first + 2]) == start + 1;
  }

  // More than one block's worth would be a column beside other words, such as times.
  [[nodiscard]] bool has_wide_words() const {
    const auto wide =
        static_cast<std::size_t>(std::count_if(tokens_.begin(), tokens_.end(), is_wide_number));
    return wide > std::min(block_words64, std::max<std::size_t>(tokens_.size(), 16)) / 2 &&
           wide <= block_words64 + max_numbers_in_title;
  }

  [[nodiscard]] std::int64_t hexadecimal_value_of(std::string_view token) const {
    const bool is_last = token.data() == tokens_.back().data();
    if (is_last && numbers_.size() == length() && token.size() > 1 && token[0] != '0' &&
        parse_real(token)) {
      fail_at(MemorySource(text_), offset_of(token),
              concat("the words are hexadecimal, but the position ", quote(token),
                     " may be decimal; write it with 0x"));
    }
    return static_cast<std::int64_t>(parse_unsigned(concat("0x", token)).value_or(0));
  }

  // Row numbers that are not in a column of their own.
  void drop_row_numbers() {
    if (numbers_.size() < 2 * length() || numbers_.size() % 2 != 0) return;
    if (numbers_[0] != 0 && numbers_[0] != 1) return;
    std::vector<std::int64_t> values;
    for (std::size_t i = 0; i < numbers_.size(); i += 2) {
      if (numbers_[i] != numbers_[0] + std::ssize(values)) return;
      values.push_back(numbers_[i + 1]);
    }
    numbers_ = values;
  }

  // A clipped list of groups can have any length, that of a state included.
  void refuse_grouped_digits() const {
    const auto small = std::count_if(numbers_.begin(), numbers_.end(), [](std::int64_t number) {
      return number > -1000 && number < 1000;
    });
    const auto padded = std::count_if(tokens_.begin(), tokens_.end(), [](std::string_view token) {
      return token.size() == 3 && token[0] == '0' && is_digit(token[1]);
    });
    if (small > std::ssize(numbers_) * 9 / 10 && padded > 8)
      fail(ErrorCode::invalid_format, grouping_advice);
  }

  std::string_view text_;
  std::vector<std::string_view> tokens_;
  std::vector<std::size_t> line_ends_;  // indices into tokens_
  std::ptrdiff_t open_brackets_ = 0;
  bool is_wide_ = false;
  bool is_hexadecimal_ = false;
  std::vector<std::int64_t> numbers_;
  RoundingCheck rounding_;
  SkippedText skipped_;
  bool has_other_columns_ = false;
};

}  // namespace

NumberList read_number_list(const ByteSource& text) {
  check_limit(text.size(), max_number_list_bytes, "bytes in a list of numbers");
  return ListReader(strip_marks(text.head(text.size()))).read();
}

template <class Word>
BlockOf<Word> block_from(const NumberList& list, std::size_t count, std::string_view format) {
  constexpr bool wants_wide = is_wide<SnapshotOf<Word>>;
  if (!wants_wide && !list.wide.empty()) {
    fail(ErrorCode::invalid_format, "format ", format, " has words of 32 bits, and these have 64");
  }
  const std::size_t size = wants_wide ? list.wide.size() : list.numbers.size();
  if (size != count) {
    fail(ErrorCode::invalid_format, "format ", format, " has ", count, " numbers, but this has ",
         size, size < count ? ": it is cut short" : "");
  }
  if constexpr (wants_wide) {
    BlockOf<Word> block;
    std::copy_n(list.wide.begin(), block.size(), block.begin());
    return block;
  } else {
    return tree::block_of({list.numbers.begin(), list.numbers.end()}, "state");
  }
}
TWISTATE_FOR_WORDS(block_from);

Findings findings_of(const NumberList& list, const EitherSnapshot& snapshot, Format format) {
  Findings found = Findings::lone(Finding::of(snapshot, format));
  found.holds_more = list.holds_more;
  if (list.skipped.may_hold_state()) {
    found.add_other_text("a comment may hold a state; cut that out of the file",
                         list.skipped.checksum());
  }
  return found;
}

}  // namespace twistate
