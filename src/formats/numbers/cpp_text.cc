// std::mt19937 as text. libstdc++ writes its block and a position. The standard, libc++ and Boost
// write the 624 words that came last, so the two differ only by one number at the end.
#include "formats/io/text.h"
#include "formats/position.h"
#include "formats/table.h"
#include "mt/seeding.h"

namespace twistate {
namespace {

template <std::size_t count>
Fit detect_count(Input& input) {
  return fit_if(input.numbers().numbers.size() == count, Fit::by_size);
}

Findings read_libstdcxx(Input& input) {
  const NumberList& list = input.numbers();
  const Block block = block_from(list, block_words + 1, "libstdc++");
  const std::int64_t last = list.numbers.back();
  Findings found =
      findings_of(list, {checked_state_at(block, last, "position")}, Format::libstdcxx);
  // Position 0 has no counterpart in Octave, and only position 624 goes with a seeded block.
  if (!input.declared && !list.is_one_plain_line && last != 0 && follows_recurrence(block)) {
    found.warn(concat("the last number, ", last,
                      ", has two readings: it is taken as the position,"
                      " as in libstdc++ and CPython, but in Octave's state it means position ",
                      std::int64_t{block_words} + 1 - last,
                      " (--from libstdc++ or --from octave settles it)"));
  }
  return found;
}

// Undeclared, 624 numbers may be a damaged file of the other form.
Findings read_std(Input& input) {
  const NumberList& list = input.numbers();
  const Block block = block_from(list, block_words, "std");
  Findings found =
      findings_of(list, {checked_state_at(block, block_words, "position")}, Format::std);
  if (input.declared || block == state_from_seed(block[0]).state) return found;
  if (!follows_recurrence(block) && (list.may_be_cut || block.back() <= block_words)) {
    fail(ErrorCode::invalid_format, "the last of these 624 numbers, ", block.back(),
         ", does not fit the others, so the text seems cut short or to lack a word; if it is a "
         "whole engine fresh from a seed_seq, name the format (--from std)");
  }
  found.warn(
      "read 624 numbers as the form of libc++ and Boost; libstdc++ text that lost its 625th "
      "number, the position, would look the same (--from std confirms the form)");
  return found;
}

std::string write_libstdcxx(const Snapshot& snapshot) {
  return concat(words_text(snapshot.state.state, " "), " ", position_of(snapshot.state), "\n");
}

std::string write_std(const Snapshot& snapshot) {
  return words_text(at_block_end(snapshot.state, "std").state, " ") + "\n";
}

}  // namespace

extern constexpr FormatRow libstdcxx_format{.name = "libstdc++",
                                            .detect = detect_count<block_words + 1>,
                                            .read = read_libstdcxx,
                                            .write = write_libstdcxx};
extern constexpr FormatRow std_format{
    .name = "std", .detect = detect_count<block_words>, .read = read_std, .write = write_std};

}  // namespace twistate
