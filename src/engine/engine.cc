#include "twistate/engine.h"

#include <algorithm>
#include <vector>

#include "base/natural.h"
#include "kernels/block.h"
#include "kernels/dispatch.h"
#include "mt/seed_sequence.h"
#include "mt/seeding.h"
#include "mt/window.h"

namespace twistate {

Engine::Engine(const Engine& other) noexcept = default;

Engine Engine::from_key(std::span<const std::uint32_t> key) { return Engine(state_from_key(key)); }

Engine Engine::from_os() { return Engine(seed_from_os()); }

Engine Engine::keyed(std::uint64_t seed, std::span<const std::uint64_t> ids) {
  std::vector<std::uint32_t> entropy;
  append_limbs(entropy, seed);
  std::vector<std::uint32_t> spawn_key;
  for (const std::uint64_t id : ids) append_limbs(spawn_key, id);
  return Engine(state_from_pool(mix_entropy(entropy, spawn_key), seed));
}

void Engine::seed(std::uint64_t value) { restore(state_from_seed(value)); }

void Engine::seed_with_block(const Block& block) {
  State state = fresh_state(block, 0);
  // The standard's repair of a sequence that generates nothing but zeros.
  if (is_all_zero(block)) state.state[0] = top_bit;
  restore(state);
}

void Engine::refill() noexcept {
  static_assert(sizeof block_ == kernel::padded_block_words<std::uint32_t> * sizeof(std::uint32_t));
  kernel::generate_blocks(block_, words_, 1);
  position_ = 0;
  next_when_spent_ = block_words;
}

// Aligned so that a short fill runs within one cache line, wherever the linker puts it.
[[gnu::aligned(64)]] void Engine::fill(std::span<std::uint32_t> words) noexcept {
  const std::size_t buffered = block_words - position_;
  if (words.size() <= buffered) {
    const std::uint32_t* source = words_ + position_;
    position_ += words.size();
    std::copy_n(source, words.size(), words.data());
    return;
  }
  std::copy_n(words_ + position_, buffered, words.data());
  words = words.subspan(buffered);
  if (words.size() >= block_words) {
    kernel::generate_blocks(block_, words.data(), words.size() / block_words);
    next_when_spent_ = block_words;
    words = words.last(words.size() % block_words);
  }
  position_ = block_words;
  if (!words.empty()) {
    refill();
    position_ = words.size();
    std::copy_n(words_, words.size(), words.data());
  }
}

State Engine::snapshot() const noexcept {
  State state;
  // Zero the padding too, so that callers can write or compare the struct as bytes.
  std::fill_n(reinterpret_cast<unsigned char*>(&state), sizeof state, 0);
  state.seed = seed_;
  state.left = static_cast<std::int32_t>(block_words + 1 - position_);
  state.seeded = true;
  state.next = position_ == block_words ? next_when_spent_ : static_cast<std::uint32_t>(position_);
  std::copy_n(block_, block_words, state.state.begin());
  return state;
}

void Engine::restore(const State& state) {
  validate(state);
  kernel::active_slot();  // A wrong TWISTATE_KERNEL must throw here: draws are noexcept.
  std::copy(state.state.begin(), state.state.end(), block_);
  position_ = position_of(state);
  seed_ = state.seed;
  next_when_spent_ = state.left == 1 ? state.next : block_words;
  if (position_ < block_words) kernel::temper_block(block_, words_);
}

bool operator==(const Engine& a, const Engine& b) noexcept { return a.snapshot() == b.snapshot(); }

}  // namespace twistate
