// The engines' stream operators. Digits go through the stream buffer directly, so no locale or flag
// can group them or change their base.
#include <istream>
#include <optional>
#include <ostream>
#include <string>

#include "base/fail.h"
#include "mt/seeding.h"
#include "mt/window.h"
#include "twistate/engine.h"

namespace twistate {
namespace {

#ifdef __GLIBCXX__
constexpr TextForm native_form = TextForm::libstdcxx;
#else
constexpr TextForm native_form = TextForm::std;
#endif

template <class Char, class AnyState>
std::basic_ostream<Char>& write(std::basic_ostream<Char>& out, const AnyState& state,
                                TextForm form) {
  const bool has_position = form == TextForm::libstdcxx;
  const auto words = has_position ? state.state : preceding_words(state);
  if (!words) {
    out.setstate(std::ios::failbit);
    return out;
  }
  std::string text;
  for (const auto word : *words) text += concat(text.empty() ? "" : " ", word);
  if (has_position) text += concat(" ", position_of(state));
  const std::basic_string<Char> widened(text.begin(), text.end());
  out.width(0);
  return out.write(widened.data(), static_cast<std::streamsize>(widened.size()));
}

template <class Char, class Word>
class TextReader {
  using Block = BlockOf<Word>;
  using State = StateOf<Word>;
  static constexpr std::size_t block_words = Mt<Word>::block_words;

 public:
  explicit TextReader(std::basic_streambuf<Char>& buffer) : buffer_(buffer) {}

  // Without a form, what follows the words decides.
  std::optional<State> read_state(std::optional<TextForm> form) {
    Block block;
    bool is_wrapped = false;
    skip_white_space();
    for (Word& word : block) {
      is_wrapped |= skip_white_space();
      const std::optional<Word> number = read_number();
      if (!number) return std::nullopt;
      word = *number;
    }
    if (is_all_zero(block)) return std::nullopt;
    if (form == TextForm::std) return state_at(block, block_words);
    if (form == TextForm::libstdcxx) return read_position(block);
    return native_form == TextForm::std ? allow_position(block)
                                        : expect_position(block, is_wrapped);
  }

  bool at_end() { return buffer_.sgetc() == std::char_traits<Char>::eof(); }

 private:
  // A line that ends after the words is the other libraries' form, provided that the words are a
  // whole block. That check catches text that was cut off inside its last word. Input that ends
  // after a further blank was cut off before its position. If the words span lines, a line's end
  // tells nothing, and a small enough number after it is the position.
  std::optional<State> expect_position(const Block& block, bool is_wrapped) {
    const bool ends_with_words = at_end();
    while (next_is(' ') || next_is('\t')) buffer_.sbumpc();
    if (!ends_with_words && !next_is_in('\n', '\r')) return read_position(block);
    if (is_wrapped) {
      const auto start = buffer_.pubseekoff(0, std::ios::cur, std::ios::in);
      skip_white_space();
      if (next_is_in('0', '9')) {
        const std::optional<State> state = read_position(block);
        if (state || start == decltype(start)(-1)) return state;
        buffer_.pubseekpos(start, std::ios::in);
      }
    }
    const bool is_whole =
        follows_recurrence(block) || block == state_from_seed<Word>(block[0]).state;
    return is_whole ? std::optional(state_at(block, block_words)) : std::nullopt;
  }

  std::optional<State> read_position(const Block& block) {
    skip_white_space();
    const std::optional<Word> position = read_number();
    if (!position || *position > block_words) return std::nullopt;
    return state_at(block, *position);
  }

  // What follows the words is the caller's own data, unless it is a lone position on the same line
  // that ends the input.
  State allow_position(const Block& block) {
    const auto start = buffer_.pubseekoff(0, std::ios::cur, std::ios::in);
    if (start != decltype(start)(-1) && next_is(' ')) {
      buffer_.sbumpc();
      const std::optional<Word> position = read_number();
      skip_white_space();
      if (position && *position <= block_words && at_end()) return state_at(block, *position);
      buffer_.pubseekpos(start, std::ios::in);
    }
    return state_at(block, block_words);
  }

  std::optional<Word> read_number() {
    if (!next_is_in('0', '9')) return std::nullopt;
    Word value = 0;
    while (next_is_in('0', '9')) {
      if (__builtin_mul_overflow(value, 10, &value) ||
          __builtin_add_overflow(value, buffer_.sbumpc() - '0', &value))
        return std::nullopt;
    }
    return value;
  }

  // True if it passed a line's end.
  bool skip_white_space() {
    bool has_line_end = false;
    while (next_is(' ') || next_is_in('\t', '\r')) has_line_end |= buffer_.sbumpc() == '\n';
    return has_line_end;
  }

  bool next_is(char wanted) { return next_is_in(wanted, wanted); }

  bool next_is_in(char first, char last) {
    const auto next = static_cast<std::int64_t>(buffer_.sgetc());
    return next >= first && next <= last;
  }

  std::basic_streambuf<Char>& buffer_;
};

template <class Char, class AnyEngine>
std::basic_istream<Char>& read(std::basic_istream<Char>& in, AnyEngine& engine,
                               std::optional<TextForm> form) {
  const typename std::basic_istream<Char>::sentry ready(in, /*noskipws=*/true);
  if (!ready) return in;
  TextReader<Char, typename AnyEngine::result_type> reader(*in.rdbuf());
  const auto state = reader.read_state(form);
  if (state) engine.restore(*state);
  in.setstate((state ? std::ios::goodbit : std::ios::failbit) |
              (reader.at_end() ? std::ios::eofbit : std::ios::goodbit));
  return in;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_TEXT(AnyEngine, In, Out)                                             \
  In& read_text(In& in, AnyEngine& engine, TextForm form) { return read(in, engine, form); } \
  In& operator>>(In& in, AnyEngine& engine) { return read(in, engine, {}); }                 \
  Out& write_text(Out& out, const AnyEngine& engine, TextForm form) {                        \
    return write(out, engine.snapshot(), form);                                              \
  }                                                                                          \
  Out& operator<<(Out& out, const AnyEngine& engine) {                                       \
    return write_text(out, engine, native_form);                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_TEXT(Engine, std::istream, std::ostream)
TWISTATE_DEFINE_TEXT(Engine, std::wistream, std::wostream)
TWISTATE_DEFINE_TEXT(Engine64, std::istream, std::ostream)
TWISTATE_DEFINE_TEXT(Engine64, std::wistream, std::wostream)

}  // namespace twistate
