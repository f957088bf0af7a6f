#include "formats/numbers/cpp_text.h"

#include <limits>

#include "formats/io/text.h"
#include "formats/position.h"
#include "mt/seeding.h"

namespace twistate {
namespace {

Block block_from(const NumberList& list, std::size_t count, std::string_view format) {
  const std::size_t size = list.numbers.size();
  if (size != count) {
    fail(ErrorCode::invalid_format, "format ", format, " has ", count, " numbers, but this has ",
         size, size < count ? ": it is cut short" : "");
  }
  Block block;
  for (std::size_t i = 0; i < block_words; ++i) {
    const std::int64_t word = list.numbers[i];
    if (word < 0 || word > std::numeric_limits<std::uint32_t>::max()) {
      fail(ErrorCode::invalid_state, "field 'state' has ", word, " at index ", i,
           "; a word is a whole number from 0 to 4294967295");
    }
    block[i] = static_cast<std::uint32_t>(word);
  }
  return block;
}

}  // namespace

Snapshot read_libstdcxx(const NumberList& list) {
  const Block block = block_from(list, block_words + 1, "libstdc++");
  return {checked_state_at(block, list.numbers.back(), "position")};
}

Snapshot read_std(const NumberList& list) {
  return {checked_state_at(block_from(list, block_words, "std"), block_words, "position")};
}

void question_std(const NumberList& list, const State& state, std::vector<std::string>& warnings) {
  const Block& block = state.state;
  if (block == state_from_seed(block[0]).state) return;  // no other position is possible
  if (!follows_recurrence(block) && (list.may_be_cut || block.back() <= block_words)) {
    fail(ErrorCode::invalid_format, "the last of these 624 numbers, ", block.back(),
         ", does not fit the others, so the text seems cut short or to lack a word; if it is a "
         "whole engine fresh from a seed_seq, name the format (--from std)");
  }
  warnings.emplace_back(
      "read 624 numbers as the form of libc++ and Boost; libstdc++ text that lost its 625th "
      "number, "
      "the position, would look the same (--from std confirms the form)");
}

std::string write_libstdcxx(const Snapshot& snapshot) {
  std::string text;
  append_words(text, snapshot.state.state, " ");
  return concat(text, " ", position_of(snapshot.state), "\n");
}

std::string write_std(const Snapshot& snapshot) {
  std::string text;
  append_words(text, at_block_end(snapshot.state, "std").state, " ");
  return text + "\n";
}

}  // namespace twistate
