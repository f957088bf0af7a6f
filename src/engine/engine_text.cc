// Engine's stream operators. Digits go through the stream buffer directly, so no locale or flag can
// group them or change their base.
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

template <class Char>
std::basic_ostream<Char>& write(std::basic_ostream<Char>& out, const State& state, TextForm form) {
  const bool has_position = form == TextForm::libstdcxx;
  const std::optional<Block> words = has_position ? state.state : preceding_words(state);
  if (!words) {
    out.setstate(std::ios::failbit);
    return out;
  }
  std::string text;
  for (const std::uint32_t word : *words) text += concat(text.empty() ? "" : " ", word);
  if (has_position) text += concat(" ", position_of(state));
  const std::basic_string<Char> widened(text.begin(), text.end());
  out.width(0);
  return out.write(widened.data(), static_cast<std::streamsize>(widened.size()));
}

template <class Char>
class TextReader {
 public:
  explicit TextReader(std::basic_streambuf<Char>& buffer) : buffer_(buffer) {}

  // Without a form, what follows the words decides.
  std::optional<State> read_state(std::optional<TextForm> form) {
    Block block;
    for (std::uint32_t& word : block) {
      skip_white_space();
      const std::optional<std::uint32_t> number = read_number();
      if (!number) return std::nullopt;
      word = *number;
    }
    if (is_all_zero(block)) return std::nullopt;
    if (form == TextForm::std) return state_at(block, block_words);
    if (form == TextForm::libstdcxx) return read_position(block);
    return native_form == TextForm::libstdcxx ? expect_position(block) : allow_position(block);
  }

  bool at_end() { return buffer_.sgetc() == std::char_traits<Char>::eof(); }

 private:
  // A line that ends after 624 words is the other libraries' form, provided that the words are a
  // whole block. That check catches text that was cut off inside its last word. Input that ends
  // after a further blank was cut off before its position.
  std::optional<State> expect_position(const Block& block) {
    const bool ends_with_words = at_end();
    while (next_is(' ') || next_is('\t')) buffer_.sbumpc();
    if (!ends_with_words && !next_is_in('\n', '\r')) return read_position(block);
    const bool is_whole = follows_recurrence(block) || block == state_from_seed(block[0]).state;
    return is_whole ? std::optional(state_at(block, block_words)) : std::nullopt;
  }

  std::optional<State> read_position(const Block& block) {
    skip_white_space();
    const std::optional<std::uint32_t> position = read_number();
    if (!position || *position > block_words) return std::nullopt;
    return state_at(block, *position);
  }

  // What follows the words is the caller's own data, unless it is a lone position on the same line
  // that ends the input.
  State allow_position(const Block& block) {
    const auto start = buffer_.pubseekoff(0, std::ios::cur, std::ios::in);
    if (start != decltype(start)(-1) && next_is(' ')) {
      buffer_.sbumpc();
      const std::optional<std::uint32_t> position = read_number();
      skip_white_space();
      if (position && *position <= block_words && at_end()) return state_at(block, *position);
      buffer_.pubseekpos(start, std::ios::in);
    }
    return state_at(block, block_words);
  }

  std::optional<std::uint32_t> read_number() {
    if (!next_is_in('0', '9')) return std::nullopt;
    std::uint64_t value = 0;
    while (next_is_in('0', '9')) {
      value = value * 10 + static_cast<std::uint64_t>(buffer_.sbumpc() - '0');
      if (value > Engine::max()) return std::nullopt;
    }
    return static_cast<std::uint32_t>(value);
  }

  void skip_white_space() {
    while (next_is(' ') || next_is_in('\t', '\r')) buffer_.sbumpc();
  }

  bool next_is(char wanted) { return next_is_in(wanted, wanted); }

  bool next_is_in(char first, char last) {
    const auto next = static_cast<std::int64_t>(buffer_.sgetc());
    return next >= first && next <= last;
  }

  std::basic_streambuf<Char>& buffer_;
};

template <class Char>
std::basic_istream<Char>& read(std::basic_istream<Char>& in, Engine& engine,
                               std::optional<TextForm> form) {
  const typename std::basic_istream<Char>::sentry ready(in, /*noskipws=*/true);
  if (!ready) return in;
  TextReader<Char> reader(*in.rdbuf());
  const std::optional<State> state = reader.read_state(form);
  if (state) engine.restore(*state);
  in.setstate((state ? std::ios::goodbit : std::ios::failbit) |
              (reader.at_end() ? std::ios::eofbit : std::ios::goodbit));
  return in;
}

}  // namespace

std::istream& read_text(std::istream& in, Engine& engine, TextForm form) {
  return read(in, engine, form);
}

std::ostream& write_text(std::ostream& out, const Engine& engine, TextForm form) {
  return write(out, engine.snapshot(), form);
}

std::istream& operator>>(std::istream& in, Engine& engine) { return read(in, engine, {}); }

std::ostream& operator<<(std::ostream& out, const Engine& engine) {
  return write_text(out, engine, native_form);
}

std::wistream& read_text(std::wistream& in, Engine& engine, TextForm form) {
  return read(in, engine, form);
}

std::wostream& write_text(std::wostream& out, const Engine& engine, TextForm form) {
  return write(out, engine.snapshot(), form);
}

std::wistream& operator>>(std::wistream& in, Engine& engine) { return read(in, engine, {}); }

std::wostream& operator<<(std::wostream& out, const Engine& engine) {
  return write_text(out, engine, native_form);
}

}  // namespace twistate
