// std::mt19937 and std::mt19937_64 as text. libstdc++ writes its block and a position. The
// standard, libc++ and Boost write the words that came last, so the two differ only by one number
// at the end.
#include "formats/io/text.h"
#include "formats/position.h"
#include "formats/repair/repair.h"
#include "formats/table.h"
#include "mt/seeding.h"

namespace twistate {
namespace {

template <std::size_t beyond_block>
Fit detect_count(Input& input) {
  const NumberList& list = input.numbers();
  return fit_if(list.numbers.size() == block_words + beyond_block ||
                    list.wide.size() == block_words64 + beyond_block,
                Fit::by_size);
}

template <class Word>
Findings read_with_position(Input& input) {
  constexpr std::int64_t length = Mt<Word>::block_words;
  const NumberList& list = input.numbers();
  const auto block = block_from<Word>(list, length + 1, "libstdc++");
  const std::int64_t last =
      list.wide.empty()
          ? list.numbers.back()
          : static_cast<std::int64_t>(std::min<std::uint64_t>(list.wide.back(), INT64_MAX));
  Findings found = findings_of(list, SnapshotOf<Word>{checked_state_at(block, last, "position")},
                               Format::libstdcxx);
  if (input.declared) return found;
  // A repair must not write a position over what may be something else.
  const auto warn = [&](const std::string& doubt) {
    found.warn(doubt);
    forbid_repair(found.named[0].second, ErrorCode::invalid_format, doubt);
  };
  const bool is_among_data = list.holds_more && list.is_one_plain_line && last != length;
  if (list.ends_apart || is_among_data) {
    found.holds_more = true;
    const std::string doubt =
        concat("the last number, ", last,
               ", has two readings: it is taken as the position, but may be a program's own"
               " data after the text of libc++ or Boost"
               " (--from libstdc++ or --from std settles it)");
    warn(doubt);
    // Release 1.0 loads MT19937's in every call, and such files must keep opening.
    if (!list.wide.empty() && last != length) found.named[0].second.reason = doubt;
  } else if (list.wide.empty() && !list.is_one_plain_line && last != 0 &&
             follows_recurrence(block)) {
    // Position 0 has no counterpart in Octave, and only position 624 goes with a seeded block.
    warn(concat("the last number, ", last,
                ", has two readings: it is taken as the position,"
                " as in libstdc++ and CPython, but in Octave's state it means position ",
                length + 1 - last, " (--from libstdc++ or --from octave settles it)"));
  }
  return found;
}

// Undeclared, a block's worth of numbers may be a damaged file of the other form.
template <class Word>
Findings read_without_position(Input& input) {
  constexpr std::size_t length = Mt<Word>::block_words;
  const NumberList& list = input.numbers();
  const auto block = block_from<Word>(list, length, "std");
  Findings found =
      findings_of(list, SnapshotOf<Word>{checked_state_at(block, length, "position")}, Format::std);
  if (input.declared || block == state_from_seed<Word>(block[0]).state) return found;
  if (!follows_recurrence(block) && (list.may_be_cut || block.back() <= length)) {
    fail(ErrorCode::invalid_format, "the last of these ", length, " numbers, ", block.back(),
         ", does not fit the others, so the text seems cut short or to lack a word; if it is a "
         "whole engine fresh from a seed_seq, name the format (--from std)");
  }
  // Release 1.0 reads any 624 numbers, but a list of seeds or hashes need not pass for this engine.
  if (!list.wide.empty() && !list.is_one_plain_line && !follows_recurrence(block)) {
    fail(ErrorCode::invalid_format,
         "these 312 numbers do not follow MT19937-64's recurrence; if they are an engine fresh "
         "from a seed_seq, name the format (--from std)");
  }
  found.warn(concat(
      "read ", length, " numbers as the form of libc++ and Boost; libstdc++ text that lost its ",
      length + 1, "th number, the position, would look the same (--from std confirms the form)"));
  return found;
}

Findings read_libstdcxx(Input& input) {
  return input.numbers().wide.empty() ? read_with_position<std::uint32_t>(input)
                                      : read_with_position<std::uint64_t>(input);
}

Findings read_std(Input& input) {
  return input.numbers().wide.empty() ? read_without_position<std::uint32_t>(input)
                                      : read_without_position<std::uint64_t>(input);
}

template <class AnySnapshot>
std::string write_libstdcxx(const AnySnapshot& snapshot) {
  return concat(words_text(snapshot.state.state, " "), " ", position_of(snapshot.state), "\n");
}

template <class AnySnapshot>
std::string write_std(const AnySnapshot& snapshot) {
  return words_text(at_block_end(snapshot.state, "std").state, " ") + "\n";
}

}  // namespace

extern constexpr FormatRow libstdcxx_format{.name = "libstdc++",
                                            .detect = detect_count<1>,
                                            .read = read_libstdcxx,
                                            .write = write_libstdcxx,
                                            .write64 = write_libstdcxx};
extern constexpr FormatRow std_format{.name = "std",
                                      .detect = detect_count<0>,
                                      .read = read_std,
                                      .write = write_std,
                                      .write64 = write_std};

}  // namespace twistate
