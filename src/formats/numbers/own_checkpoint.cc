#include "formats/numbers/own_checkpoint.h"

#include <algorithm>

#include "base/naming.h"
#include "formats/io/cursor.h"
#include "formats/io/skipped.h"
#include "formats/io/text.h"
#include "formats/numbers/word_scan.h"
#include "formats/position.h"

namespace twistate {
namespace {

constexpr std::size_t most_told = 10;
constexpr std::string_view settling = " (--from libstdc++ or --from std settles it)";

// The whole number that `text` starts with, after any of `blanks`.
std::optional<std::int64_t> leading_integer(std::string_view text, std::string_view blanks) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string_view rest = text.substr(digits);
  const bool has_exponent =
      rest.size() > 1 && is_one_of(rest[0], "eExX") && is_one_of(rest[1], "+-0123456789");
  if (rest.starts_with('.') || has_exponent) return std::nullopt;
  return parse_integer(text.substr(0, digits));
}

struct Reading {
  Finding finding;
  std::string account;
};

// `after` is what follows the words, short of the next engine's.
template <class Word>
Reading read_engine(const BlockOf<Word>& block, bool is_fresh, std::string_view after,
                    std::optional<Format> declared) {
  constexpr std::int64_t length = Mt<Word>::block_words;
  // `<<` keeps the position on the line, but a caller who names the form knows that there is one.
  const bool needs_position = declared == Format::libstdcxx;
  const std::int64_t next = leading_integer(after, needs_position ? " \t\r\n" : " \t").value_or(-1);
  if (needs_position && next < 0) {
    fail(ErrorCode::invalid_format,
         "no position follows the engine's words: this is cut short, or in format std");
  }
  // The last position means the same as none, and is that of a block that was never twisted.
  const bool has_two_readings = !declared && !is_fresh && next >= 0 && next < length;
  // libstdc++ never stands at position 0.
  const bool is_position =
      declared ? needs_position : next == length || (has_two_readings && next != 0);
  const auto state = checked_state_at(block, is_position ? next : length, "position");
  Reading reading{
      Finding::of(SnapshotOf<Word>{state}, is_position ? Format::libstdcxx : Format::std),
      concat(engine_title<SnapshotOf<Word>>, " in the form of ",
             is_position ? "libstdc++" : "libc++ and Boost")};
  if (has_two_readings) {
    reading.finding.reason = concat("the ", next,
                                    " after the engine's words has two readings, as its position "
                                    "and as the program's own data",
                                    settling);
  }
  reading.account += next < 0
                         ? ", with no position after its words"
                         : concat("; the ", next, " after its words ",
                                  has_two_readings ? "has two readings, and " : "", "is taken as ",
                                  is_position ? "its position" : "the program's own data",
                                  has_two_readings ? settling : "");
  return reading;
}

Findings read_engines(const std::vector<ProvenWords>& engines, Input& input) {
  constexpr std::uint64_t reach = 256;
  Findings found{.is_one_state = engines.size() == 1, .holds_more = true};
  std::size_t untold_doubts = 0;
  for (std::size_t i = 0; i < engines.size(); ++i) {
    const ProvenWords& words = engines[i];
    // A fresh engine starts with its seed, which is no position of the one before.
    const std::uint64_t room = i + 1 < engines.size() ? engines[i + 1].begin - words.end : reach;
    const std::string after = input.text().bytes(words.end, std::min(room, reach));
    const auto read = [&](const auto& block) {
      return read_engine(block, words.is_fresh, after, input.declared);
    };
    const std::string place = concat("line ", words.line, ": ");
    Reading reading = naming(place, [&] { return std::visit(read, words.block); });
    const std::string name = engines.size() == 1 ? "" : concat(i);
    if (i < most_told) {
      found.warn(concat(place, "found ", name.empty() ? "" : "stream " + quote(name) + ", ",
                        reading.account));
    }
    if (!reading.finding.reason.empty()) {
      reading.finding.reason.insert(0, place);
      untold_doubts += i < most_told ? 0 : 1;
    }
    found.add(name, std::move(reading.finding));
  }
  if (engines.size() > most_told) {
    found.warn(concat("found ", engines.size() - most_told, " more engines; after ", untold_doubts,
                      " of them is a number with two readings", untold_doubts > 0 ? settling : ""));
  }
  found.format = found.named[0].second.form;
  return found;
}

SkippedText text_around(const std::vector<ProvenWords>& engines, const ByteSource& text) {
  SkippedText skipped;
  Cursor cursor(borrowed(text));
  const auto skip_to = [&](std::uint64_t end) {
    while (cursor.position() < end) {
      const std::string_view piece = cursor.ahead(1).substr(0, end - cursor.position());
      skipped.add(piece);
      cursor.drop(piece.size());
    }
    skipped.add(" engine ");  // which ends a run of numbers
  };
  for (const ProvenWords& engine : engines) {
    skip_to(engine.begin);
    cursor.skip(engine.end - engine.begin);
  }
  skip_to(text.size());
  return skipped;
}

}  // namespace

std::optional<Findings> read_own_checkpoint(Input& input) {
  const ByteSource& text = input.text();
  if (text.size() > max_searched_bytes) return std::nullopt;
  input.budget.spend(text.size());
  // `<<` never wraps. Wrapped words may be NumPy's or Octave's, with a position of another meaning.
  const WordScan scan =
      scan_for_words(text, input.declared ? Wrapping::allowed : Wrapping::refused);
  const std::vector<ProvenWords>& engines = scan.engines;
  if (engines.empty()) return std::nullopt;

  Findings found = read_engines(engines, input);
  const SkippedText rest = text_around(engines, text);
  if (rest.may_hold_state() || scan.ends_among_words) {
    found.add_other_text(
        "it may hold a state that the recurrence does not prove: one that is damaged, cut short, "
        "fresh from a seed_seq, or wrapped over lines without --from libstdc++ or --from std",
        rest.checksum());
  }
  return found;
}

}  // namespace twistate
