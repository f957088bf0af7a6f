// The count that a search of the CDF gives, looked up by the top bits of its uniform.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace twistate {

class CountTable {
 public:
  static constexpr unsigned index_bits = 12;
  static constexpr std::uint8_t unsettled = 255;  // a step of the CDF is in the cell, or near it

  explicit CountTable(const auto& law) {
    constexpr int size = 1 << index_bits;
    constexpr double margin = 0x1p-20;  // of a cell: far more than any search's rounding
    cells_.fill(unsettled);
    double chance = law.chance_of_zero() * size;
    double cdf = 0;
    int first = 0;
    for (std::uint8_t k = 0; k < unsettled && first < size; ++k) {
      cdf += chance;
      const int end = static_cast<int>(cdf - margin);
      if (first < end) std::fill(cells_.begin() + first, cells_.begin() + end, k);
      first = static_cast<int>(cdf + margin) + 1;
      chance *= law.ratio(k + 1);
    }
  }

  template <class Word>
  [[nodiscard]] std::uint8_t at(Word first_word) const {
    return cells_[first_word >> (8 * sizeof(Word) - index_bits)];
  }

 private:
  std::array<std::uint8_t, std::size_t{1} << index_bits> cells_;
};

}  // namespace twistate
