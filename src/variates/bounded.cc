#include "variates/bounded.h"

#include <algorithm>

#include "base/unsigned128.h"
#include "kernels/uniform.h"

namespace twistate {

std::uint64_t draw_up_to_wide(Engine& rng, std::uint64_t largest) noexcept {
  return lemire_up_to(largest, [&rng] { return draw_64_bits(rng); });
}

namespace {

// One attempt for each word. Returns how many values it kept.
template <class Word>
std::size_t scale_words(const Word* words, std::uint32_t* out, std::size_t count,
                        std::uint32_t offset, std::uint32_t largest) {
  if (largest != Engine::max()) return kernel::scale_words(words, out, count, largest + 1, offset);
  if constexpr (sizeof(Word) == 4) {
    std::copy_n(words, count, out);
  } else {
    kernel::high_halves(words, out, count);
  }
  if (offset != 0)
    std::for_each(out, out + count, [offset](std::uint32_t& value) { value += offset; });
  return count;
}

// The same for 64 bits an attempt.
template <class Word>
std::size_t scale_pairs(const Word* words, std::uint64_t* out, std::size_t count,
                        std::uint64_t offset, std::uint64_t largest) {
  const std::uint64_t range = largest + 1;
  if (range == 0) {
    for (std::size_t i = 0; i < count; ++i) out[i] = offset + pair_at(words, i);
    return count;
  }
  const std::uint64_t threshold = (0 - range) % range;
  std::uint64_t* end = out;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    const Unsigned128 product = Unsigned128{pair_at(words, i)} * range;
    *end = offset + static_cast<std::uint64_t>(product >> 64);
    end += static_cast<std::uint64_t>(product) >= threshold ? 1 : 0;
  }
  return static_cast<std::size_t>(end - out);
}

}  // namespace

template <class Rng>
void fill_up_to(Rng& rng, std::span<std::uint32_t> out, std::uint32_t offset,
                std::uint32_t largest) {
  if (largest == 0) return std::fill(out.begin(), out.end(), offset);
  draw_until_full<1>(rng, out.size(), [&](auto words, std::size_t attempts, std::size_t done) {
    return scale_words(words, out.data() + done, attempts, offset, largest);
  });
}

template <class Rng>
void fill_up_to(Rng& rng, std::span<std::uint64_t> out, std::uint64_t offset,
                std::uint64_t largest) {
  if (largest == 0) {
    std::fill(out.begin(), out.end(), offset);
  } else if (largest <= Engine::max()) {
    draw_until_full<1>(rng, out.size(), [&](auto words, std::size_t attempts, std::size_t done) {
      alignas(64) std::uint32_t scaled[chunk_words];
      const std::size_t kept =
          scale_words(words, scaled, attempts, 0, static_cast<std::uint32_t>(largest));
      kernel::widen_words(scaled, out.data() + done, kept, offset);
      return kept;
    });
  } else {
    draw_until_full<words_for<std::uint64_t, Rng>>(
        rng, out.size(), [&](auto words, std::size_t attempts, std::size_t done) {
          return scale_pairs(words, out.data() + done, attempts, offset, largest);
        });
  }
}

template void fill_up_to(Engine&, std::span<std::uint32_t>, std::uint32_t, std::uint32_t);
template void fill_up_to(Engine&, std::span<std::uint64_t>, std::uint64_t, std::uint64_t);
template void fill_up_to(Engine64&, std::span<std::uint32_t>, std::uint32_t, std::uint32_t);
template void fill_up_to(Engine64&, std::span<std::uint64_t>, std::uint64_t, std::uint64_t);

}  // namespace twistate
