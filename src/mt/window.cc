#include "mt/window.h"

#include <algorithm>

namespace twistate {
namespace {

using TwoBlocks = std::array<std::uint32_t, 2 * block_words>;

}  // namespace

State state_at(const Block& block, std::size_t position, std::uint64_t seed) noexcept {
  return {.seed = seed,
          .left = static_cast<std::int32_t>(block_words + 1 - position),
          .seeded = true,
          .next = static_cast<std::uint32_t>(position),
          .state = block};
}

Block upcoming_words(const State& state) noexcept {
  const std::size_t position = position_of(state);
  TwoBlocks x;
  std::copy(state.state.begin(), state.state.end(), x.begin());
  for (std::size_t i = 0; i < position; ++i) {
    x[i + block_words] = next_word(x[i], x[i + 1], x[i + middle_offset]);
  }
  Block words;
  std::copy_n(x.data() + position, block_words, words.begin());
  return words;
}

std::optional<Block> preceding_words(const State& state) noexcept {
  if (position_of(state) == block_words) return state.state;
  const Block upcoming = upcoming_words(state);
  if (!follows_recurrence(upcoming)) return std::nullopt;

  TwoBlocks x;
  std::copy(upcoming.begin(), upcoming.end(), x.begin() + block_words);
  for (std::size_t i = block_words; i-- > 0;) {
    x[i] = splice(spliced_ancestors(x[i + block_words], x[i + middle_offset]),
                  spliced_ancestors(x[i + block_words - 1], x[i + middle_offset - 1]));
  }
  Block words;
  std::copy_n(x.begin(), block_words, words.begin());
  return words;
}

bool follows_recurrence(const Block& words) noexcept {
  return fitting_first_word(words) == words[0];
}

bool is_all_zero(const Block& block) noexcept {
  return (block[0] & top_bit) == 0 &&
         std::all_of(block.begin() + 1, block.end(), [](std::uint32_t word) { return word == 0; });
}

}  // namespace twistate
