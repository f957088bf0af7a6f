#include "mt/seeding.h"

#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/fail.h"

namespace twistate {
namespace {

template <class Word>
constexpr Word fold_top_bits(Word word) {
  return word ^ (word >> (Mt<Word>::word_bits - 2));
}

}  // namespace

template <class Word>
StateOf<Word> fresh_state(const BlockOf<Word>& block, std::uint64_t seed) noexcept {
  return {.seed = seed, .left = 1, .seeded = true, .next = 0, .state = block};
}
TWISTATE_FOR_WORDS(fresh_state);

template <class Word>
StateOf<Word> state_from_seed(std::uint64_t seed) noexcept {
  BlockOf<Word> block;
  block[0] = static_cast<Word>(seed);
  for (Word i = 1; i < block.size(); ++i) {
    block[i] = Mt<Word>::seed_multiplier * fold_top_bits(block[i - 1]) + i;
  }
  return fresh_state(block, seed);
}
TWISTATE_FOR_WORDS(state_from_seed);

State state_from_key(std::span<const std::uint32_t> key, std::uint64_t seed) {
  require(!key.empty(), "the seed key is empty; it needs at least one word");
  Block block = state_from_seed(19650218).state;
  std::uint32_t i = 1;
  const auto stir = [&](std::uint32_t multiplier, std::uint32_t addend) {
    block[i] = (block[i] ^ (fold_top_bits(block[i - 1]) * multiplier)) + addend;
    if (++i == block_words) {
      block[0] = block.back();
      i = 1;
    }
  };
  for (std::size_t step = 0, j = 0; step < std::max(block_words, key.size()); ++step) {
    stir(1664525, key[j] + static_cast<std::uint32_t>(j));
    if (++j == key.size()) j = 0;
  }
  for (std::size_t step = 1; step < block_words; ++step) stir(1566083941, 0U - i);
  block[0] = top_bit;
  return fresh_state(block, seed);
}

std::uint64_t seed_from_os() {
  std::uint64_t seed = 0;
  if (getentropy(&seed, sizeof seed) != 0) {
    fail(ErrorCode::io,
         "the operating system gave no seed: ", std::generic_category().message(errno));
  }
  return seed;
}

}  // namespace twistate
