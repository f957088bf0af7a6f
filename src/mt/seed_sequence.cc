#include "mt/seed_sequence.h"

#include "mt/seed_arithmetic.h"
#include "mt/window.h"

namespace twistate {
namespace {

// A hash whose constant changes with every word.
struct RunningHash {
  std::uint32_t constant;
  std::uint32_t multiplier;

  std::uint32_t operator()(std::uint32_t value) {
    value ^= constant;
    constant *= multiplier;
    return fold_halves(value * constant);
  }

  // As it is after that many words.
  [[nodiscard]] RunningHash after(std::size_t words) const {
    RunningHash later = *this;
    while (words-- > 0) later.constant *= multiplier;
    return later;
  }
  // The value for which the next call gives `hashed`.
  [[nodiscard]] std::uint32_t undo(std::uint32_t hashed) const {
    return fold_halves(hashed) * inverse_of(constant * multiplier) ^ constant;
  }
};

constexpr RunningHash mixing_hash{0x43b0d7e5, 0x931e8875};
constexpr RunningHash expanding_hash{0x8b51f9dd, 0x58f38ded};
constexpr std::uint32_t slot_factor = 0xca01f9dd;
constexpr std::uint32_t hashed_factor = 0x4973f715;

void mix_into(std::uint32_t& slot, std::uint32_t hashed) {
  slot = fold_halves(slot_factor * slot - hashed_factor * hashed);
}

}  // namespace

EntropyPool mix_entropy(std::span<const std::uint32_t> entropy,
                        std::span<const std::uint32_t> spawn_key) noexcept {
  RunningHash hash = mixing_hash;
  EntropyPool pool;
  for (std::size_t i = 0; i < pool.size(); ++i) pool[i] = hash(i < entropy.size() ? entropy[i] : 0);
  for (std::size_t source = 0; source < pool.size(); ++source) {
    for (std::size_t target = 0; target < pool.size(); ++target) {
      if (target != source) mix_into(pool[target], hash(pool[source]));
    }
  }
  const auto absorb = [&](std::uint32_t word) {
    for (std::uint32_t& slot : pool) mix_into(slot, hash(word));
  };
  for (std::size_t i = pool.size(); i < entropy.size(); ++i) absorb(entropy[i]);
  for (const std::uint32_t word : spawn_key) absorb(word);
  return pool;
}

void expand_pool(const EntropyPool& pool, std::span<std::uint32_t> words) noexcept {
  constexpr std::uint32_t step = expanding_hash.multiplier;
  // Each round of the pool starts from its own constant, so that rounds overlap in the processor.
  std::uint32_t constant = expanding_hash.constant;
  for (; words.size() >= pool.size(); words = words.subspan(pool.size())) {
    RunningHash hash{constant, step};
#pragma GCC unroll 4
    for (std::size_t i = 0; i < pool.size(); ++i) words[i] = hash(pool[i]);
    constant *= step * step * step * step;
  }
  RunningHash hash{constant, step};
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = hash(pool[i]);
}

EntropyPool entropy_behind(std::span<const std::uint32_t> words) noexcept {
  EntropyPool pool;
  constexpr std::size_t size = pool.size();
  for (std::size_t i = 0; i < size; ++i)
    pool[i] = expanding_hash.after(size + i).undo(words[size + i]);
  std::size_t hashes = size * size;
  for (std::size_t source = size; source-- > 0;) {
    for (std::size_t target = size; target-- > 0;) {
      if (target == source) continue;
      const std::uint32_t hashed = mixing_hash.after(--hashes)(pool[source]);
      pool[target] = (fold_halves(pool[target]) + hashed_factor * hashed) * inverse_of(slot_factor);
    }
  }
  for (std::size_t i = 0; i < size; ++i) pool[i] = mixing_hash.after(i).undo(pool[i]);
  return pool;
}

State state_from_pool(const EntropyPool& pool, std::uint64_t seed) noexcept {
  Block block;
  expand_pool(pool, block);
  block[0] = top_bit;
  return state_at(block, block_words - 1, seed);
}

}  // namespace twistate
