#include "jump/stepping.h"

#include <algorithm>

#include "kernels/block.h"
#include "mt/window.h"

namespace twistate {

template <class Word>
BlockOf<Word> step_window(BlockOf<Word> window, std::int64_t steps) {
  constexpr std::size_t length = Mt<Word>::block_words;
  if (steps < 0) window[0] = fitting_first_word(window);
  while (steps < 0) {
    const std::size_t back = std::min(length, static_cast<std::size_t>(-steps));
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the first word was made to fit.
    window = *preceding_words(state_at(window, length - back));
    steps += static_cast<std::int64_t>(back);
  }
  const auto forward = static_cast<std::size_t>(steps);
  if (forward >= length) {
    alignas(64) Word block[kernel::padded_block_words<Word>];
    std::copy(window.begin(), window.end(), block);
    kernel::skip_blocks(block, forward / length);
    std::copy_n(block, length, window.begin());
  }
  return upcoming_words(state_at(window, forward % length));
}
TWISTATE_FOR_WORDS(step_window);

}  // namespace twistate
