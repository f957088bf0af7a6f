// torch.topk, with ties in the order that PyTorch leaves them.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace twistate::pytorch {

struct Ranked {
  std::uint64_t rank;
  std::int64_t index;
};

inline bool outranks(const Ranked& a, const Ranked& b) { return a.rank > b.rank; }

// For a score of 0 or more. The higher score ranks higher, and NaN above any number.
inline std::uint64_t rank_of(double score) {
  return std::isnan(score) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(std::abs(score));
}

// Moves the best `k` to the front, in order. `k` must be from 1 to entries.size(), which is below
// 2^32.
void move_top_k_to_front(std::span<Ranked> entries, std::size_t k);

}  // namespace twistate::pytorch
