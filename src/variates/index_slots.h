// A hash table for sampling a few indices out of many.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace twistate {

// The top bits of this suit a hash table.
inline std::uint64_t scrambled(std::uint64_t index) { return index * 0x9e3779b97f4a7c15; }

// Gives each of at most `capacity` indices a slot of its own. A bit for each slot tells whether it
// is taken, so a new index seldom waits for memory.
class IndexSlots {
 public:
  explicit IndexSlots(std::size_t capacity)
      : size_(std::bit_ceil(std::max<std::size_t>(64, capacity * (capacity >> 20 == 0 ? 4 : 2)))),
        shift_(std::countl_zero(size_ - 1)),
        heap_(size_ > 64 ? new std::uint64_t[size_ + size_ / 64] : nullptr) {
    std::fill_n(taken_, size_ / 64, 0);
  }
  IndexSlots(const IndexSlots&) = delete;
  IndexSlots& operator=(const IndexSlots&) = delete;

  [[nodiscard]] std::size_t size() const { return size_; }

  // The slot, and whether the index is new.
  [[gnu::always_inline]] std::pair<std::size_t, bool> insert(std::uint64_t index) {
    std::size_t slot = scrambled(index) >> shift_;
    for (; (taken_[slot / 64] >> slot % 64 & 1) != 0; slot = (slot + 1) & (size_ - 1)) {
      if (indices_[slot] == index) return {slot, false};
    }
    taken_[slot / 64] |= std::uint64_t{1} << slot % 64;
    indices_[slot] = index;
    return {slot, true};
  }

 private:
  std::size_t size_;
  int shift_;
  std::uint64_t few_[65];
  std::unique_ptr<std::uint64_t[]> heap_;
  std::uint64_t* indices_ = heap_ ? heap_.get() : few_;
  std::uint64_t* taken_ = indices_ + size_;
};

}  // namespace twistate
