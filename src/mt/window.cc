#include "mt/window.h"

#include <algorithm>

namespace twistate {

template <class Word>
StateOf<Word> state_at(const BlockOf<Word>& block, std::size_t position,
                       std::uint64_t seed) noexcept {
  return {.seed = seed,
          .left = static_cast<std::int32_t>(block.size() + 1 - position),
          .seeded = true,
          .next = static_cast<std::uint32_t>(position),
          .state = block};
}
TWISTATE_FOR_WORDS(state_at);

template <class AnyState>
BlockOf<WordOf<AnyState>> upcoming_words(const AnyState& state) noexcept {
  using Word = WordOf<AnyState>;
  constexpr std::size_t length = Mt<Word>::block_words;
  const std::size_t position = position_of(state);
  Word x[2 * length];
  std::copy(state.state.begin(), state.state.end(), x);
  for (std::size_t i = 0; i < position; ++i) {
    x[i + length] = next_word(x[i], x[i + 1], x[i + Mt<Word>::middle_offset]);
  }
  BlockOf<Word> words;
  std::copy_n(x + position, length, words.begin());
  return words;
}
TWISTATE_FOR_STATES(upcoming_words);

template <class AnyState>
std::optional<BlockOf<WordOf<AnyState>>> preceding_words(const AnyState& state) noexcept {
  using Word = WordOf<AnyState>;
  constexpr std::size_t length = Mt<Word>::block_words;
  constexpr std::size_t middle = Mt<Word>::middle_offset;
  if (position_of(state) == length) return state.state;
  BlockOf<Word> words = upcoming_words(state);
  if (!follows_recurrence(words)) return std::nullopt;

  Word x[2 * length];
  std::copy(words.begin(), words.end(), x + length);
  for (std::size_t i = length; i-- > 0;) {
    x[i] = splice(spliced_ancestors(x[i + length], x[i + middle]),
                  spliced_ancestors(x[i + length - 1], x[i + middle - 1]));
  }
  std::copy_n(x, length, words.begin());
  return words;
}
TWISTATE_FOR_STATES(preceding_words);

template <class Word>
bool is_all_zero(const BlockOf<Word>& block) noexcept {
  return (block[0] & Mt<Word>::upper_mask) == 0 &&
         std::all_of(block.begin() + 1, block.end(), [](Word word) { return word == 0; });
}
TWISTATE_FOR_WORDS(is_all_zero);

}  // namespace twistate
