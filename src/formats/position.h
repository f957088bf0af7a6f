// States for formats whose position runs from 1 to 624, or is always 624.
#pragma once

#include <string_view>

#include "state/fail.h"
#include "state/window.h"

namespace twistate {

// The same stream at position 624. `format` is named in the refusal if there is none.
inline State at_block_end(const State& state, std::string_view format) {
  const std::optional<Block> words = preceding_words(state);
  if (!words) {
    fail(ErrorCode::would_lose_data, "format ", format,
         " has no position 0, and no earlier state leads to this one (NumPy's jumped() makes such "
         "states); draw one word first, or use json, numpy, cpython, libstdc++ or gsl");
  }
  return state_at(*words, block_words, state.seed);
}

inline State without_position_zero(const State& state, std::string_view format) {
  return position_of(state) == 0 ? at_block_end(state, format) : state;
}

}  // namespace twistate
