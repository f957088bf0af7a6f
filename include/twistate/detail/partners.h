// Not for use outside twistate: the draws of the Fisher-Yates shuffle run upwards.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/detail/partners.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <algorithm>
#include <cstdint>
#include <span>

#include "twistate/detail/single_draws.h"

namespace twistate::detail {

namespace compiled {
// out[k] = integer(rng, first + k, size), where at least two values are left for each.
TWISTATE_API void draw_partners(Engine& rng, std::span<std::uint32_t> out, std::uint32_t first,
                                std::uint32_t size);
}  // namespace compiled

// Calls `visit(i, integer(rng, i, size))` for i from `first` up to `end`, which is below `size`.
// The engine is brought up to date once a block, so `visit` must neither use it nor throw.
template <class Rng, class Visit>
[[gnu::always_inline]] inline void visit_partners(Rng& rng, std::uint64_t first, std::uint64_t end,
                                                  std::uint64_t size, const Visit& visit) {
  using Word = typename Rng::result_type;
  __extension__ using Product =
      std::conditional_t<sizeof(Word) == 4, std::uint64_t, unsigned __int128>;
  std::uint64_t i = first;
  for (; i < end && size - i > Rng::max(); ++i) {
    visit(i, detail::integer<High::excluded>(rng, i, size));
  }
  if constexpr (sizeof(Word) == 4) {
    // A kernel finds them where there are many, and few words come near being rejected.
    while (end - i >= 64 && size < (1U << 24)) {
      std::uint32_t partners[1024];
      const std::size_t count = std::min<std::uint64_t>(std::size(partners), end - i);
      compiled::draw_partners(rng, {partners, count}, static_cast<Word>(i),
                              static_cast<Word>(size));
      for (std::size_t k = 0; k < count; ++k) visit(i + k, std::uint64_t{partners[k]});
      i += count;
    }
  }
  while (i < end) {
    const Word* const words = EngineAccess::peek(rng);
    const std::size_t count = std::min<std::uint64_t>(EngineAccess::buffered_words(rng), end - i);
    EngineAccess::consume(rng, count);
    // Lemire's threshold, 2^w mod range, gains at most the quotient each time the range falls.
    const auto widest = static_cast<Word>(size - i);
    const Word excess = Word{0} - widest;
    const Word doubtful =
        widest < (1U << 24) ? widest
                            : static_cast<Word>(std::min<Product>(
                                  widest, excess % widest + Product{excess / widest + 1} * count));
    for (const Word word : std::span(words, count)) {
      const auto range = static_cast<Word>(size - i);
      const Product product = Product{word} * range;
      const auto low = static_cast<Word>(product);
      if (__builtin_expect(low < doubtful, 0) && low < (Word{0} - range) % range) continue;
      visit(i, i + static_cast<std::uint64_t>(product >> Rng::word_size));
      ++i;
    }
  }
}

}  // namespace twistate::detail

#endif
