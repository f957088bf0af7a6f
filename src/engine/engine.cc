#include "twistate/engine.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/fail.h"
#include "base/natural.h"
#include "jump/substream.h"
#include "kernels/block.h"
#include "kernels/dispatch.h"
#include "mt/seed_sequence.h"
#include "mt/seeding.h"
#include "mt/window.h"

namespace twistate {
namespace detail::engines {
namespace {

template <class Word>
StateOf<Word> keyed_state(std::uint64_t seed, std::span<const std::uint64_t> ids) {
  std::vector<std::uint32_t> entropy;
  append_limbs(entropy, seed);
  std::vector<std::uint32_t> spawn_key;
  for (const std::uint64_t id : ids) append_limbs(spawn_key, id);
  const EntropyPool pool = mix_entropy(entropy, spawn_key);
  if constexpr (sizeof(Word) == 4) {
    return state_from_pool(pool, seed);
  } else {
    Block generated;
    expand_pool(pool, generated);
    return state_from_sequence<Word>(generated, seed);
  }
}

}  // namespace

template <class Self, class AnyState>
Self BasicEngine<Self, AnyState>::from_key(const Word* key, std::size_t count) {
  return Self(state_from_key<Word>({key, count}));
}

template <class Self, class AnyState>
Self BasicEngine<Self, AnyState>::from_os() {
  return Self(seed_from_os());
}

template <class Self, class AnyState>
Self BasicEngine<Self, AnyState>::keyed(std::uint64_t seed, const std::uint64_t* ids,
                                        std::size_t count) {
  Self rng(keyed_state<Word>(seed, {ids, count}));
  if (count == 1) rng.begin_tally(ids[0], 0);
  return rng;
}

template <class Self, class AnyState>
void BasicEngine<Self, AnyState>::go_to(const Bookmark& bookmark) {
  restore(twistate::advance(keyed_state<Word>(bookmark.seed, {&bookmark.id, 1}), bookmark.words));
  begin_tally(bookmark.id, bookmark.words);
}

template <class Self, class AnyState>
void BasicEngine<Self, AnyState>::begin_tally(std::uint64_t id, std::uint64_t words) noexcept {
  tally_ = {.is_kept = 1, .id = id, .words = words, .block_start = std::uint64_t{0} - position_};
}

template <class Self, class AnyState>
bool BasicEngine<Self, AnyState>::has_bookmark() const noexcept {
  return tally_.is_kept != 0 && tally_.block_start + position_ <= ~tally_.words;
}

template <class Self, class AnyState>
Bookmark BasicEngine<Self, AnyState>::bookmark() const {
  if (!has_bookmark()) {
    fail(ErrorCode::would_lose_data,
         "the engine has no bookmark: it was not made from one or keyed with one id, or has since "
         "been seeded, restored or moved outside words 0 to 2^64 - 1; save its snapshot instead");
  }
  return {.seed = seed_, .id = tally_.id, .words = tally_.words + tally_.block_start + position_};
}

template <class Self, class AnyState>
void BasicEngine<Self, AnyState>::seed(std::uint64_t value) {
  restore(state_from_seed<Word>(value));
}

template <class Self, class AnyState>
void BasicEngine<Self, AnyState>::seed_with(const Block& generated) {
  restore(state_from_sequence<Word>(generated));
}

template <class Self, class AnyState>
[[gnu::noinline]] void BasicEngine<Self, AnyState>::refill() noexcept {
  static_assert(sizeof block_ == kernel::padded_block_words<Word> * sizeof(Word));
  kernel::generate_lone_block(block_, words_);
  position_ = Position{};
  tally_.block_start += state_size;
  ahead_.starts[ahead_.next] = 0;
  next_when_spent_ = state_size;
}

// Aligned so that a short fill runs within one cache line, wherever the linker puts it.
template <class Self, class AnyState>
[[gnu::aligned(64)]] void BasicEngine<Self, AnyState>::fill(Word* words,
                                                            std::size_t count) noexcept {
  const std::size_t buffered = state_size - position_;
  if (count <= buffered) {
    const Word* source = words_ + position_;
    position_ = static_cast<Position>(position_ + count);
    std::copy_n(source, count, words);
    return;
  }
  words = std::copy_n(words_ + position_, buffered, words);
  const std::size_t blocks = (count - buffered) / state_size;
  const std::size_t rest = (count - buffered) % state_size;
  if (blocks > 0) {
    kernel::generate_blocks(block_, words, blocks);
    tally_.block_start += blocks * state_size;
    next_when_spent_ = state_size;
  }
  position_ = static_cast<Position>(state_size);
  if (rest > 0) {
    refill();
    position_ = static_cast<Position>(rest);
    std::copy_n(words_, rest, words + blocks * state_size);
  }
}

template <class Self, class AnyState>
AnyState BasicEngine<Self, AnyState>::snapshot() const noexcept {
  AnyState state;
  // Zero the padding too, so that callers can write or compare the struct as bytes.
  std::fill_n(reinterpret_cast<unsigned char*>(&state), sizeof state, 0);
  state.seed = seed_;
  state.left = static_cast<std::int32_t>(state_size + 1 - position_);
  state.seeded = true;
  state.next = static_cast<std::uint32_t>(position_ == state_size ? next_when_spent_ : +position_);
  std::copy_n(block_, state_size, state.state.begin());
  return state;
}

template <class Self, class AnyState>
void BasicEngine<Self, AnyState>::restore(const AnyState& state) {
  validate(state);
  kernel::active_slot();  // A wrong TWISTATE_KERNEL must throw here: draws are noexcept.
  // Programs write an engine's bytes to files, so none is left uninitialised.
  std::fill(std::copy(state.state.begin(), state.state.end(), block_), std::end(block_), 0);
  position_ = static_cast<Position>(position_of(state));
  seed_ = state.seed;
  tally_ = {};
  ahead_ = {};
  next_when_spent_ = state.left == 1 ? state.next : state_size;
  if (position_ < state_size) {
    kernel::temper_block(block_, words_);
  } else {
    std::fill_n(words_, state_size, 0);
  }
}

template <class Self, class AnyState>
void BasicEngine<Self, AnyState>::discard(unsigned long long words) {
  if (words <= state_size - position_) {
    position_ = static_cast<Position>(position_ + words);
  } else {
    advance(words);
  }
}

template <class Self, class AnyState>
void BasicEngine<Self, AnyState>::rewind(unsigned long long words) {
  advance(-Distance(words));
}

template <class Self, class AnyState>
void BasicEngine<Self, AnyState>::advance(const Distance& distance) {
  move_by(distance, twistate::advance(snapshot(), distance));
}

template <class Self, class AnyState>
void BasicEngine<Self, AnyState>::advance(const Jump& jump) {
  move_by(jump.distance(), twistate::advance(snapshot(), jump));
}

template <class Self, class AnyState>
void BasicEngine<Self, AnyState>::move_by(const Distance& distance, const AnyState& moved) {
  const std::uint64_t id = tally_.id;
  const std::optional<std::uint64_t> words =
      has_bookmark() ? (distance + bookmark().words).to_uint64() : std::nullopt;
  restore(moved);
  if (words) begin_tally(id, *words);
}

template <class Self, class AnyState>
Self BasicEngine<Self, AnyState>::substream(std::uint64_t index) const {
  if (index == 0) return static_cast<const Self&>(*this);
  return Self(substream_of(snapshot(), index));
}

template class BasicEngine<Engine, State>;
template class BasicEngine<Engine64, State64>;

}  // namespace detail::engines

bool operator==(const Engine& a, const Engine& b) noexcept { return a.snapshot() == b.snapshot(); }
bool operator==(const Engine64& a, const Engine64& b) noexcept {
  return a.snapshot() == b.snapshot();
}

}  // namespace twistate
