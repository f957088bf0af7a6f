// Other libraries' positions: some run from 0 to 624, some from 1, and one is always 624.
#pragma once

#include <string_view>

#include "base/fail.h"
#include "mt/window.h"

namespace twistate {

// The state with a position that came from a file, under the name `field`.
template <class Word = std::uint32_t>
StateOf<Word> checked_state_at(const BlockOf<Word>& block, std::int64_t position,
                               std::string_view field) {
  if (position < 0 || position > std::ssize(block)) {
    fail(ErrorCode::invalid_state, "field '", field, "' is ", position, "; it must be from 0 to ",
         block.size());
  }
  const auto state = state_at(block, static_cast<std::size_t>(position));
  validate(state);
  return state;
}

// The same stream with its block spent. `format` is named in the refusal if there is none.
template <class AnyState>
AnyState at_block_end(const AnyState& state, std::string_view format) {
  const auto words = preceding_words(state);
  if (!words) {
    fail(ErrorCode::would_lose_data, "format ", format,
         " has no position 0, and no earlier state leads to this one (NumPy's jumped() makes such "
         "states); draw one word first, or use json, numpy, cpython, libstdc++ or gsl");
  }
  return state_at(*words, words->size(), state.seed);
}

inline State without_position_zero(const State& state, std::string_view format) {
  return position_of(state) == 0 ? at_block_end(state, format) : state;
}

}  // namespace twistate
