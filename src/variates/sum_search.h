// Finds where a uniform falls among running sums.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace twistate {

// Gives the first index whose sum does not fall short of the uniform, or else the last.
// `FallsShort` is std::less or std::less_equal. The sums must not decrease, though they may end in
// NaNs.
//
// Enough draws pay for a guide table (Chen and Asau, 1974). Fewer bisect.
template <class FallsShort>
class SumSearch {
 public:
  // Keeps a view of `sums`, and overwrites the last.
  SumSearch(std::span<double> sums, std::size_t draws) : sums_(sums) {
    sums.back() = std::numeric_limits<double>::infinity();
    if (draws < 64 || draws < sums.size() / 4 || sums.size() >> 32 != 0) return;
    const std::size_t bins = std::bit_ceil(std::min(draws, 4 * sums.size() + 128));
    bins_ = static_cast<double>(bins);
    starts_.resize(bins + 1);
    for (const double sum : sums) {
      if (sum < 1) ++starts_[bin_of(sum) + 1];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  // For a uniform on [0, 1). Branches would be mispredicted, so only rare steps take one.
  std::size_t operator()(double uniform) const {
    const auto step = [&](std::size_t i) -> std::size_t { return FallsShort()(sums_[i], uniform); };
    std::size_t index = 0;
    if (starts_.empty()) {
      for (std::size_t count = sums_.size(); count > 1; count -= count / 2) {
        index += count / 2 * step(index + count / 2 - 1);
      }
      return index;
    }
    index = starts_[bin_of(uniform)];
    index += step(index);
    while (step(index) != 0) ++index;
    return index;
  }

 private:
  [[nodiscard]] std::size_t bin_of(double share) const {
    return static_cast<std::size_t>(static_cast<std::int64_t>(share * bins_));
  }

  std::span<const double> sums_;
  std::vector<std::uint32_t> starts_;  // how many sums lie below each bin
  double bins_ = 0;
};

}  // namespace twistate
