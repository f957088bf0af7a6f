// Not for use outside twistate: unbiased integers by Lemire's multiply-and-reject method (ACM
// TOMACS 29(1), 2019).
#pragma once

#include <cstdint>
#include <type_traits>

namespace twistate::detail {

// Uniform on 0..last, from any source of 32 or 64 bits.
template <class Word, class Bits>
[[gnu::always_inline]] inline Word lemire_up_to(Word last, Bits&& bits) {
  __extension__ using Product =
      std::conditional_t<sizeof(Word) == 4, std::uint64_t, unsigned __int128>;
  const std::uint64_t range = std::uint64_t{last} + 1;
  const auto word = static_cast<Word>(bits());
  Product product = Product{word} * range;
  if (__builtin_expect(static_cast<Word>(product) <= last, 0)) {
    if (range == 0) return word;
    const Word threshold = ~last < range ? ~last : ~last % static_cast<Word>(range);
    while (static_cast<Word>(product) < threshold)
      product = Product{static_cast<Word>(bits())} * range;
  }
  return static_cast<Word>(product >> 8 * sizeof(Word));
}

}  // namespace twistate::detail
