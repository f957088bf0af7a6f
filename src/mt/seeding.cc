#include "mt/seeding.h"

#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/fail.h"
#include "mt/seed_arithmetic.h"
#include "mt/window.h"

namespace twistate {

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

template <class Word>
StateOf<Word> state_from_key(std::span<const std::type_identity_t<Word>> key, std::uint64_t seed) {
  require(!key.empty(), "the seed key is empty; it needs at least one word");
  constexpr auto& multipliers = Mt<Word>::key_multipliers;
  BlockOf<Word> block = state_from_seed<Word>(key_start_seed).state;
  Word i = 1;
  const auto stir = [&](Word multiplier, Word addend) {
    block[i] = (block[i] ^ (fold_top_bits(block[i - 1]) * multiplier)) + addend;
    if (++i == block.size()) {
      block[0] = block.back();
      i = 1;
    }
  };
  for (std::size_t step = 0, j = 0; step < std::max(block.size(), key.size()); ++step) {
    stir(multipliers[0], key[j] + static_cast<Word>(j));
    if (++j == key.size()) j = 0;
  }
  for (std::size_t step = 1; step < block.size(); ++step) stir(multipliers[1], 0U - i);
  block[0] = Mt<Word>::top_bit;
  return fresh_state(block, seed);
}
TWISTATE_FOR_WORDS(state_from_key);

template <class Word>
StateOf<Word> state_from_sequence(const Block& generated, std::uint64_t seed) noexcept {
  constexpr std::size_t parts = Mt<Word>::word_bits / 32;
  BlockOf<Word> block{};
  for (std::size_t i = 0; i < block.size(); ++i) {
    for (std::size_t part = 0; part < parts; ++part)
      block[i] |= Word{generated[parts * i + part]} << 32 * part;
  }
  if (is_all_zero(block)) block[0] = Mt<Word>::top_bit;
  return fresh_state(block, seed);
}
TWISTATE_FOR_WORDS(state_from_sequence);

std::uint64_t seed_from_os() {
  std::uint64_t seed = 0;
  if (getentropy(&seed, sizeof seed) != 0) {
    fail(ErrorCode::io,
         "the operating system gave no seed: ", std::generic_category().message(errno));
  }
  return seed;
}

}  // namespace twistate
