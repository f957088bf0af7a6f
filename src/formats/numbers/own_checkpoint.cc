#include "formats/numbers/own_checkpoint.h"

#include <algorithm>
#include <functional>

#include "base/hex.h"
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

// An engine's words, and the number after them.
struct EngineText {
  const ProvenWords* words;
  std::int64_t length;
  std::optional<std::int64_t> next;

  // A block that was never twisted is spent.
  [[nodiscard]] bool may_have_position() const {
    return next == length || (next && next < length && !words->is_fresh);
  }
  // The last position means the same as none.
  [[nodiscard]] bool has_two_readings() const { return may_have_position() && next != length; }
};

std::vector<EngineText> engine_texts(const std::vector<ProvenWords>& engines, Input& input) {
  constexpr std::uint64_t reach = 256;
  // `<<` keeps the position on the line, but a caller who names the form knows that there is one.
  const std::string_view blanks = input.declared == Format::libstdcxx ? " \t\r\n" : " \t";
  std::vector<EngineText> texts;
  for (const ProvenWords& words : engines) {
    // A fresh engine starts with its seed, which is no position of the one before.
    const std::uint64_t room = &words == &engines.back() ? reach : (&words + 1)->begin - words.end;
    texts.push_back(
        {&words, std::visit([](const auto& block) { return std::ssize(block); }, words.block),
         leading_integer(input.text().bytes(words.end, std::min(room, reach)), blanks)});
  }
  return texts;
}

Finding read_engine(const EngineText& text, bool has_position) {
  if (has_position && !text.next) {
    fail(ErrorCode::invalid_format,
         "no position follows the engine's words: this is cut short, or in format std");
  }
  const std::int64_t position = has_position ? text.next.value_or(0) : text.length;
  return std::visit(
      [&]<class Word, std::size_t length>(const std::array<Word, length>& block) {
        return Finding::of(SnapshotOf<Word>{checked_state_at(block, position, "position")},
                           has_position ? Format::libstdcxx : Format::std);
      },
      text.words->block);
}

std::string account_of(const EngineText& text, bool has_position, bool is_in_doubt) {
  const std::string form =
      concat(text.length == block_words ? engine_title<Snapshot> : engine_title<Snapshot64>,
             " in the form of ", has_position ? "libstdc++" : "libc++ and Boost");
  if (!text.next) return form + ", with no position after its words";
  return concat(form, "; the ", *text.next, " after its words ",
                is_in_doubt ? "has two readings, and " : "", "is taken as ",
                has_position ? "its position" : "the program's own data",
                is_in_doubt ? settling : "");
}

Findings read_engines(const std::vector<EngineText>& texts, std::optional<Format> declared) {
  // A program has one library, so an engine without a position speaks for those in doubt.
  const bool all_may_have_one =
      std::all_of(texts.begin(), texts.end(), std::mem_fn(&EngineText::may_have_position));
  Findings found{.is_one_state = texts.size() == 1, .holds_more = true};
  std::size_t untold_doubts = 0;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const EngineText& text = texts[i];
    // libstdc++ never stands at position 0.
    const bool has_position =
        declared ? declared == Format::libstdcxx : all_may_have_one && text.next != 0;
    const bool is_in_doubt = !declared && text.has_two_readings();
    const std::string name = texts.size() == 1 ? "" : concat(i);
    const std::string place = concat("line ", text.words->line, ": ");
    found.add(name, naming(place, [&] { return read_engine(text, has_position); }));
    if (i < most_told) {
      found.warn(concat(place, "found ", name.empty() ? "" : "stream " + quote(name) + ", ",
                        account_of(text, has_position, is_in_doubt)));
    } else if (is_in_doubt) {
      ++untold_doubts;
    }
  }
  if (texts.size() > most_told) {
    found.warn(concat("found ", texts.size() - most_told, " more engines; after ", untold_doubts,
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
  const WordScan scan = scan_for_words(text);
  const std::vector<ProvenWords>& engines = scan.engines;
  if (engines.empty()) return std::nullopt;

  Findings found = read_engines(engine_texts(engines, input), input.declared);
  const SkippedText rest = text_around(engines, text);
  if (rest.may_hold_state() || scan.ends_among_words) {
    const Error cause(ErrorCode::invalid_format,
                      "it may hold a state that the recurrence does not prove: one that is "
                      "damaged, cut short, fresh from a seed_seq or not on one line");
    found.add("other text", Finding::of(Finding::Kind::unread, cause, hex_digits(rest.checksum())));
  }
  return found;
}

}  // namespace twistate
