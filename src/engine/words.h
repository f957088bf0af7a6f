// The ways that samplers take words from an Engine.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "twistate/engine.h"

namespace twistate {

// Two words as one number, the first drawn being the high half.
inline std::uint64_t draw_64_bits(Engine& rng) noexcept {
  const std::uint64_t high = rng();
  return high << 32 | rng();
}

// Lets a rejection sampler look at words before it knows how many it will use.
struct EngineAccess {
  // The undrawn words of the current block, at least one. Looking may twist, so consume at least
  // one afterwards: otherwise the POD would differ from the one that single draws leave.
  static std::span<const std::uint32_t> peek(Engine& rng) noexcept {
    if (rng.position_ == block_words) rng.refill();
    return {rng.words_ + rng.position_, block_words - rng.position_};
  }

  static void consume(Engine& rng, std::size_t words) noexcept { rng.position_ += words; }

  static std::size_t buffered_words(const Engine& rng) noexcept {
    return block_words - rng.position_;
  }
};

// The most words that draw_in_chunks hands over at once. They stay in the first-level cache.
inline constexpr std::size_t chunk_words = 4 * block_words;

// Draws `WordsPerValue` words for each of `count` values, and calls
// `convert(const std::uint32_t* words, std::size_t first_value, std::size_t values)` on each chunk.
template <std::size_t WordsPerValue, class Convert>
void draw_in_chunks(Engine& rng, std::size_t count, const Convert& convert) {
  alignas(64) std::uint32_t words[chunk_words];
  for (std::size_t done = 0; done < count;) {
    // Ending on a block boundary lets later chunks be generated in place, with no copy.
    const std::size_t buffered = EngineAccess::buffered_words(rng);
    const std::size_t room = buffered == 0 ? chunk_words : chunk_words - block_words + buffered;
    const std::size_t values = std::min(count - done, room / WordsPerValue);
    rng.fill({words, values * WordsPerValue});
    convert(static_cast<const std::uint32_t*>(words), done, values);
    done += values;
  }
}

// For rejection samplers. Every value needs at least one attempt, so drawing as many attempts as
// there are values missing never draws a word too many. `keep(words, attempts, done)` returns how
// many values it added.
template <std::size_t WordsPerAttempt, class Keep>
void draw_until_full(Engine& rng, std::size_t count, const Keep& keep) {
  std::size_t done = 0;
  while (done < count) {
    draw_in_chunks<WordsPerAttempt>(
        rng, count - done, [&](const std::uint32_t* words, std::size_t, std::size_t attempts) {
          done += keep(words, attempts, done);
        });
  }
}

}  // namespace twistate
