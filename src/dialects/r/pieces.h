// For calls that pass over their values more than once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "engine/words.h"

namespace twistate::r {

// Calls `fill(piece)` on each piece of `out`, which stays in the first-level cache. A watcher can
// stop it.
template <std::size_t Length = 2 * block_words, class Value, class Fill>
void in_pieces(Engine& rng, std::span<Value> out, const Fill& fill) {
  const Stoppable stoppable(rng, out.size());
  for (std::size_t done = 0; done < out.size(); done += Length) {
    stoppable.reached(done);
    fill(out.subspan(done, std::min(Length, out.size() - done)));
  }
}

}  // namespace twistate::r
