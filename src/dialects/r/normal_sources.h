// The words of samplers that begin each value with one normal: rgamma's and rpois's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "dialects/r/variates.h"
#include "twistate/engine.h"

namespace twistate::r {

// For few values.
struct SingleNormals {
  double normal() { return draw_normal(rng); }
  Engine& words() { return rng; }

  Engine& rng;
};

// For many. It draws the words that they are sure to need, and works out the normal
// that would start at each, since what lies between two normals is not known beforehand.
class NormalsAhead {
 public:
  NormalsAhead(Engine& rng, std::size_t normals) : rng_(rng), normals_left_(normals) {}

  [[gnu::always_inline]] double normal() {
    if (size_ - at_ < 2) refill();
    --normals_left_;
    const std::size_t start = at_;
    at_ += 2;
    return may_lie_in_tail(words_[start]) ? normal_of(words_[start], words_[start + 1])
                                          : middles_[start % 2][start / 2];
  }

  NormalsAhead& words() { return *this; }
  std::uint32_t operator()() { return at_ < size_ ? words_[at_++] : rng_(); }

 private:
  static constexpr std::size_t capacity = 1024;

  [[gnu::noinline]] void refill() {
    const std::size_t left = size_ - at_;
    if (left != 0) words_[0] = words_[at_];
    at_ = 0;
    size_ = 2 * std::min(capacity / 2, normals_left_);
    rng_.fill(words_ + left, size_ - left);
    // Unlike 0, minus zero changes nothing that it is added to.
    kernel::r_middle_normals(words_, middles_[0], size_ / 2, -0.0, 1);
    kernel::r_middle_normals(words_ + 1, middles_[1], size_ / 2 - 1, -0.0, 1);
  }

  Engine& rng_;
  std::size_t normals_left_;
  std::size_t at_ = 0;
  std::size_t size_ = 0;
  alignas(64) std::uint32_t words_[capacity];
  double middles_[2][capacity / 2];
};

// Calls `fill(source)` with the quicker of those two for that many normals.
template <class Fill>
void with_normals(Engine& rng, std::size_t normals, const Fill& fill) {
  if (normals < 32) {
    SingleNormals source{rng};
    fill(source);
  } else {
    NormalsAhead source(rng, normals);
    fill(source);
  }
}

}  // namespace twistate::r
