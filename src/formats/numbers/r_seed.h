// R's .Random.seed: a code for the kinds of generator, a position and 624 signed words.
#pragma once

#include "formats/numbers/number_list.h"

namespace twistate {

inline constexpr std::size_t r_seed_length = 2 + block_words;

bool looks_like_r_seed(const NumberList& list);

// A state, or another generator's.
Findings read_r_seed(const NumberList& list);

}  // namespace twistate
