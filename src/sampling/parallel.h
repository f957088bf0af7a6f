// Splits a fill of fixed cost over threads. Each thread jumps to where its share starts.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "twistate/engine.h"
#include "twistate/threads.h"

namespace twistate {

// Below this many words each, starting a thread and jumping cost more than they save.
inline constexpr std::size_t least_words_per_thread = std::size_t{1} << 20;

template <class Rng>
using FillShare = std::function<void(Rng& rng, std::size_t first, std::size_t count)>;

template <class Rng>
void fill_shares(Rng& rng, std::size_t count, std::size_t words_per_value, Threads threads,
                 const FillShare<Rng>& fill);

// `fill(rng, span)` must draw exactly `words_per_value` words for each value.
template <class Rng, class Value, class Fill>
void fill_in_parallel(Rng& rng, std::span<Value> out, std::size_t words_per_value, Threads threads,
                      const Fill& fill) {
  if (threads.count == 1 || out.size() * words_per_value < 2 * least_words_per_thread) {
    fill(rng, out);
    return;
  }
  fill_shares<Rng>(rng, out.size(), words_per_value, threads,
                   [&](Rng& own, std::size_t first, std::size_t count) {
                     fill(own, out.subspan(first, count));
                   });
}

}  // namespace twistate
