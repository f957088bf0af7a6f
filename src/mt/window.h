// A state's position, and views of its stream that do not depend on block boundaries.
// Every function that takes a state expects a valid one.
#pragma once

#include <optional>

#include "mt/recurrence.h"

namespace twistate {

// The index of the next word to temper, as NumPy's `pos`. The block's length means "twist first".
template <class AnyState>
constexpr std::size_t position_of(const AnyState& state) {
  return state.state.size() + 1 - static_cast<std::size_t>(state.left);
}

// The state with that block and position, which is at most the block's length. Does not validate.
template <class Word = std::uint32_t>
StateOf<Word> state_at(const BlockOf<Word>& block, std::size_t position,
                       std::uint64_t seed = 0) noexcept;

// The window that begins with the next word.
template <class AnyState>
BlockOf<WordOf<AnyState>> upcoming_words(const AnyState& state) noexcept;

template <class AnyState>
bool same_stream(const AnyState& a, const AnyState& b) noexcept {
  return (a.left == b.left && a.state == b.state) || upcoming_words(a) == upcoming_words(b);
}

// The window that ends before the next word: the standard's text form, and the block of the same
// stream when it is spent. Empty for a state at position 0 that nothing precedes.
template <class AnyState>
std::optional<BlockOf<WordOf<AnyState>>> preceding_words(const AnyState& state) noexcept;

// Whether the bits that decide all later blocks are zero.
template <class Word>
bool is_all_zero(const BlockOf<Word>& block) noexcept;

}  // namespace twistate
