#include "mt/seed_sequence.h"

#include "mt/window.h"

namespace twistate {
namespace {

constexpr std::uint32_t fold_halves(std::uint32_t value) { return value ^ (value >> 16); }

// A hash whose constant changes with every word.
struct RunningHash {
  std::uint32_t constant;
  std::uint32_t multiplier;

  std::uint32_t operator()(std::uint32_t value) {
    value ^= constant;
    constant *= multiplier;
    return fold_halves(value * constant);
  }
};

void mix_into(std::uint32_t& slot, std::uint32_t hashed) {
  slot = fold_halves(0xca01f9ddU * slot - 0x4973f715U * hashed);
}

}  // namespace

EntropyPool mix_entropy(std::span<const std::uint32_t> entropy,
                        std::span<const std::uint32_t> spawn_key) noexcept {
  RunningHash hash{0x43b0d7e5, 0x931e8875};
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
  constexpr std::uint32_t step = 0x58f38ded;
  // Each round of the pool starts from its own constant, so that rounds overlap in the processor.
  std::uint32_t constant = 0x8b51f9dd;
  for (; words.size() >= pool.size(); words = words.subspan(pool.size())) {
    RunningHash hash{constant, step};
#pragma GCC unroll 4
    for (std::size_t i = 0; i < pool.size(); ++i) words[i] = hash(pool[i]);
    constant *= step * step * step * step;
  }
  RunningHash hash{constant, step};
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = hash(pool[i]);
}

State state_from_pool(const EntropyPool& pool, std::uint64_t seed) noexcept {
  Block block;
  expand_pool(pool, block);
  block[0] = top_bit;
  return state_at(block, block_words - 1, seed);
}

}  // namespace twistate
