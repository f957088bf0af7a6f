// Octave's rand("twister"): 624 words, then 625 minus the position.
#include "formats/io/text.h"
#include "formats/position.h"
#include "formats/table.h"

namespace twistate {
namespace {

// Under any title, and however it is spaced.
bool has_heading(const ByteSource& text) {
  std::string letters = text.head(1024);
  std::erase_if(letters, [](char c) { return !is_letter(c); });
  return letters.find("CreatedbyOctave") != letters.npos;
}

// Only the heading tells these 625 numbers from libstdc++'s, unless they are fresh from seeding: a
// block that was never twisted, which libstdc++ does not have at position 1.
Fit detect(Input& input) {
  const NumberList& list = input.numbers();
  if (list.numbers.size() != block_words + 1) return Fit::none;
  const bool is_fresh = list.numbers.front() == top_bit && list.numbers.back() == 1 &&
                        !follows_recurrence(block_from(list, block_words + 1, "octave"));
  return fit_if(is_fresh || has_heading(input.text()), Fit::by_shape);
}

Findings read(Input& input) {
  const NumberList& list = input.numbers();
  const Block block = block_from(list, block_words + 1, "octave");
  const std::int64_t left = list.numbers.back();
  if (left < 1 || left > std::int64_t{block_words}) {
    fail(ErrorCode::invalid_state, "field 'left' is ", left, "; it must be from 1 to 624");
  }
  const std::int64_t position = std::int64_t{block_words} + 1 - left;
  return findings_of(list, Snapshot{checked_state_at(block, position, "left")}, Format::octave);
}

// Octave's load skips the comment, and it tells twistate what the last number means.
std::string write(const Snapshot& snapshot) {
  const State state = without_position_zero(snapshot.state, "octave");
  return concat("# Created by Octave's rand(\"twister\"), or in its form\n",
                words_text(state.state, "\n"), "\n", state.left, "\n");
}

}  // namespace

extern constexpr FormatRow octave_format{
    .name = "octave", .detect = detect, .read = read, .write = write};

}  // namespace twistate
