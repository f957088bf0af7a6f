// For calls that pass over their values more than once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>

#include "engine/words.h"

namespace twistate {

// Calls `fill(piece)` on each piece of `out`, which stays in the first-level cache. A watcher can
// stop it.
template <std::size_t Length, class Value, class Fill>
void in_pieces(Engine& rng, std::span<Value> out, const Fill& fill,
               std::optional<double>* spare = nullptr) {
  const Stoppable stoppable(rng, out.size(), spare);
  for (std::size_t done = 0; done < out.size(); done += Length) {
    stoppable.reached(done);
    fill(out.subspan(done, std::min(Length, out.size() - done)));
  }
}

}  // namespace twistate
