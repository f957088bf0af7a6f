// torch.topk, with ties in the order that PyTorch leaves them.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace twistate::pytorch {

struct Ranked {
  double score;
  std::int64_t index;
};

// The higher score comes first, and NaN before any number.
inline bool outranks(const Ranked& a, const Ranked& b) {
  return a.score > b.score || (std::isnan(a.score) && !std::isnan(b.score));
}

// Moves the best `k` to the front, in order. `k` must be from 1 to entries.size().
void move_top_k_to_front(std::span<Ranked> entries, std::size_t k);

}  // namespace twistate::pytorch
