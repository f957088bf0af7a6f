// The recurrence, one word at a time. With x the untempered sequence:
// x[i + block_words] = next_word(x[i], x[i + 1], x[i + middle_offset]).
//
// A window is a block's length of consecutive words of x, starting anywhere.
#pragma once

#include "mt/parameters.h"

namespace twistate {

template <class Word>
constexpr Word splice(Word upper_from, Word lower_from) {
  return (upper_from & Mt<Word>::upper_mask) | (lower_from & ~Mt<Word>::upper_mask);
}

template <class Word>
constexpr Word next_word(Word oldest, Word second, Word middle) {
  return middle ^ (splice(oldest, second) >> 1) ^ ((0U - (second & 1)) & Mt<Word>::twist_matrix);
}

// Recovers splice(x[i], x[i + 1]) from x[i + block_words] and x[i + middle_offset].
template <class Word>
constexpr Word spliced_ancestors(Word word, Word middle) {
  const Word twisted = word ^ middle;
  return (twisted & Mt<Word>::top_bit) != 0 ? ((twisted ^ Mt<Word>::twist_matrix) << 1) | 1
                                            : twisted << 1;
}

// The window's first word with the lower bits that the recurrence would have given it. They affect
// no later word, so seeding rules leave anything there.
template <class Word>
constexpr Word fitting_first_word(const BlockOf<Word>& window) {
  return splice(window[0], spliced_ancestors(window.back(), window[Mt<Word>::middle_offset - 1]));
}

// Whether the recurrence can have produced this window. Seeded blocks fail this; twisted ones pass.
template <class Word>
constexpr bool follows_recurrence(const BlockOf<Word>& window) {
  return fitting_first_word(window) == window[0];
}

}  // namespace twistate
