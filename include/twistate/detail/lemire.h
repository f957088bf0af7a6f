// Not for use outside twistate: unbiased integers by Lemire's multiply-and-reject method (ACM
// TOMACS 29(1), 2019).
#pragma once

#include <cstdint>
#include <type_traits>

namespace twistate::detail {

// Uniform below `range`, from any source of 32 or 64 bits.
template <class Word, class Bits>
[[gnu::always_inline]] inline Word lemire_below(Word range, Bits&& bits) {
  __extension__ using Product =
      std::conditional_t<sizeof(Word) == 4, std::uint64_t, unsigned __int128>;
  for (;;) {
    const Product product = Product{static_cast<Word>(bits())} * range;
    const auto low = static_cast<Word>(product);
    if (__builtin_expect(low >= range, 1) || low >= (Word{0} - range) % range) {
      return static_cast<Word>(product >> 8 * sizeof(Word));
    }
  }
}

}  // namespace twistate::detail
