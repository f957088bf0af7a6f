// Fills whose rows each cost the same number of words. A row may be a single value.
#pragma once

#include <cstring>

#include "sampling/fixed_cost.h"

namespace twistate {

// A few 64-bit draws as the 32-bit words that kernels take, without a chunk's buffers.
void draw_halves(auto& rng, std::uint32_t* words, std::size_t draws) {
  for (std::size_t i = 0; i < draws; ++i) {
    const std::uint64_t bits = draw_64_bits(rng);
    const std::uint32_t halves[] = {static_cast<std::uint32_t>(bits >> 32),
                                    static_cast<std::uint32_t>(bits)};
    std::memcpy(words + 2 * i, halves, sizeof halves);
  }
}

// Calls `fill(rng, first_row, rows)` on each thread's share, with the engine at its first word.
template <class Rng, class Fill>
void share_rows(Rng& rng, std::size_t rows, std::size_t words_per_row, Threads threads,
                const Fill& fill) {
  if (threads.count == 1 || rows * words_per_row < 2 * least_words_per_thread ||
      words_per_row > least_words_per_thread) {
    fill(rng, 0, rows);
  } else {
    fill_shares<Rng>(rng, rows, words_per_row, threads, fill);
  }
}

// Draws the bits of `Draws` values of type T for each row, and calls
// `convert(const std::uint32_t* words, first_row, rows)` on each chunk.
template <class T, std::size_t Draws, class Rng, class Convert>
void convert_rows(Rng& rng, std::size_t rows, Threads threads, const Convert& convert) {
  constexpr std::size_t cost = Draws * words_for<T, Rng>;
  share_rows(rng, rows, cost, threads, [&](Rng& own, std::size_t first, std::size_t size) {
    draw_in_chunks<cost>(own, size, [&](auto words, std::size_t done, std::size_t count) {
      with_narrow_words<T>(words, Draws * count, [&](const std::uint32_t* narrow) {
        convert(narrow, first + done, count);
      });
    });
  });
}

}  // namespace twistate
