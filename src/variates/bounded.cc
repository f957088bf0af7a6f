#include "variates/bounded.h"

#include <algorithm>
#include <limits>

#include "kernels/uniform.h"

namespace twistate {

std::uint64_t draw_up_to_wide(Engine& rng, std::uint64_t largest) noexcept {
  if (largest == Engine::max()) return rng();
  if (largest == std::numeric_limits<std::uint64_t>::max()) return draw_64_bits(rng);
  return lemire_below(largest + 1, [&rng] { return draw_64_bits(rng); });
}

void fill_up_to(Engine& rng, std::span<std::uint32_t> out, std::uint32_t offset,
                std::uint32_t largest) {
  if (largest == 0) {
    std::fill(out.begin(), out.end(), offset);
  } else if (largest == Engine::max()) {
    draw_words(rng, out);
    for (std::uint32_t& value : out) value += offset;
  } else {
    draw_until_full<1>(rng, out.size(), [&](auto words, std::size_t attempts, std::size_t done) {
      return kernel::scale_words(words, out.data() + done, attempts, largest + 1, offset);
    });
  }
}

void fill_up_to(Engine& rng, std::span<std::uint64_t> out, std::uint64_t offset,
                std::uint64_t largest) {
  if (largest == 0) {
    std::fill(out.begin(), out.end(), offset);
  } else if (largest <= Engine::max()) {
    const auto range = static_cast<std::uint32_t>(largest + 1);  // 0 for all 32 bits
    draw_until_full<1>(rng, out.size(), [&](auto words, std::size_t attempts, std::size_t done) {
      alignas(64) std::uint32_t scaled[chunk_words];
      const std::size_t kept =
          range == 0 ? attempts : kernel::scale_words(words, scaled, attempts, range, 0);
      kernel::widen_words(range == 0 ? words : scaled, out.data() + done, kept, offset);
      return kept;
    });
  } else {
    const Unsigned128 range = Unsigned128{largest} + 1;
    const auto threshold = static_cast<std::uint64_t>((Unsigned128{1} << 64) % range);
    draw_until_full<2>(rng, out.size(), [&](auto words, std::size_t attempts, std::size_t done) {
      std::size_t kept = 0;
      for (std::size_t i = 0; i < attempts; ++i) {
        const Unsigned128 product = pair_at(words, i) * range;
        out[done + kept] = offset + static_cast<std::uint64_t>(product >> 64);
        kept += static_cast<std::uint64_t>(product) >= threshold ? 1 : 0;
      }
      return kept;
    });
  }
}

}  // namespace twistate
