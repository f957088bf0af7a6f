#include "jump/stepping.h"

#include <algorithm>

#include "kernels/block.h"
#include "mt/window.h"

namespace twistate {

Block step_window(Block window, std::int64_t steps) {
  if (steps < 0) window[0] = fitting_first_word(window);
  while (steps < 0) {
    const std::size_t back = std::min(block_words, static_cast<std::size_t>(-steps));
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the first word was made to fit.
    window = *preceding_words(state_at(window, block_words - back));
    steps += static_cast<std::int64_t>(back);
  }
  const auto forward = static_cast<std::size_t>(steps);
  if (forward >= block_words) {
    alignas(64) std::uint32_t block[kernel::padded_block_words];
    std::copy(window.begin(), window.end(), block);
    kernel::skip_blocks(block, forward / block_words);
    std::copy_n(block, block_words, window.begin());
  }
  return upcoming_words(state_at(window, forward % block_words));
}

}  // namespace twistate
