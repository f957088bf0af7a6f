// Fills with the counts that a search of the CDF gives, looked up by the top bits of each draw.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/words.h"
#include "kernels/counts.h"

namespace twistate::counts {

class Table {
 public:
  explicit Table(const auto& law) {
    constexpr int size = 1 << index_bits;
    constexpr double margin = 0x1p-20;  // of a cell: far more than any search's rounding
    cells_.fill(unsettled);
    double chance = law.chance_of_zero() * size;
    double cdf = 0;
    int first = 0;
    for (std::uint8_t k = 0; k < unsettled && first < size - 1; ++k) {
      cdf += chance;
      const int end = static_cast<int>(cdf - margin);
      if (first < end) std::fill(cells_.begin() + first, cells_.begin() + end, k);
      first = static_cast<int>(cdf + margin) + 1;
      chance *= law.ratio(k + 1);
    }
  }

  // `outcome(count)` is the value for a count in the table, and `attempt(bits)` that for any other
  // draw, or `rejected`.
  template <class Rng>
  void fill(Rng& rng, std::span<std::int64_t> out, auto outcome, const auto& attempt) const {
    constexpr std::size_t stride = words_for<double, Rng>;
    draw_until_full<stride>(
        rng, out.size(), [&](const auto* words, std::size_t draws, std::size_t done) {
          std::int64_t* next = out.data() + done;
          for (std::size_t i = 0; i < draws; ++i) {
            const std::size_t found = look_up<stride>(words + stride * i, draws - i, next, outcome);
            next += found;
            i += found;
            if (i == draws) break;
            *next = attempt(pair_at(words, i));
            next += *next != kernel::rejected ? 1 : 0;
          }
          return static_cast<std::size_t>(next - (out.data() + done));
        });
  }

 private:
  static constexpr unsigned index_bits = 12;
  static constexpr std::uint8_t unsettled = 255;  // a step of the CDF is in the cell, or near it

  // Up to the first unsettled draw. Apart from the call that follows, the loop stays in registers.
  template <std::size_t Stride, class Word>
  [[gnu::noinline]] std::size_t look_up(const Word* words, std::size_t draws, std::int64_t* out,
                                        auto outcome) const {
    const auto settles = [&](std::size_t i) {
      const std::int64_t count = cells_[words[Stride * i] >> (8 * sizeof(Word) - index_bits)];
      out[i] = outcome(count);
      return count != unsettled;
    };
    std::size_t i = 0;
    while (i + 4 <= draws && settles(i) && settles(i + 1) && settles(i + 2) && settles(i + 3))
      i += 4;
    while (i < draws && settles(i)) ++i;
    return i;
  }

  std::array<std::uint8_t, std::size_t{1} << index_bits> cells_;
};

}  // namespace twistate::counts
