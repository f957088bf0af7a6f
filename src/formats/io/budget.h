// Bounds the work that one file can ask for, however its parts nest and refer to each other.
#pragma once

#include <algorithm>
#include <cstdint>

#include "formats/io/limits.h"

namespace twistate {

struct Repair;

class Budget {
 public:
  explicit Budget(std::uint64_t file_bytes) : file_bytes_(file_bytes) {}

  // Bytes that are inflated or decoded.
  void spend(std::uint64_t bytes) {
    const std::uint64_t limit = in_proportion(file_bytes_);
    spent_ += std::min(bytes, limit + 1);
    check_limit(spent_, limit, "bytes to inflate or decode from a file of this size");
  }

  // What comes out of all the file's wrappers. It takes time, but little memory.
  void inflate(std::uint64_t bytes) {
    check_limit(inflated_ += bytes, most_inflated(),
                "bytes to decompress from a file of this size");
  }
  void inflate_again(std::uint64_t bytes) {
    check_limit(inflated_again_ += bytes, 8 * most_inflated(),
                "bytes to decompress in all passes through a file of this size");
  }

  // What the values of one of the file's pickles may take.
  [[nodiscard]] std::uint64_t heap_bytes(std::uint64_t pickle_bytes) const {
    return std::min(max_heap_bytes, in_proportion(std::min(file_bytes_, pickle_bytes)));
  }

  // Shared references multiply the paths through a tree, so a search gets steps and names in
  // proportion to the tree. Beyond a point, a stream needs room in the file for its words too.
  void admit_tree(std::uint64_t bytes) { tree_bytes_ += bytes; }
  void step(std::uint64_t count) {
    steps_ += count;
    check_limit(steps_, (1 << 22) + 8 * tree_bytes_ + file_bytes_,
                "steps through shared references in input of this size");
  }
  void count_name(bool is_stream) {
    check_limit(++names_, 10'000 + tree_bytes_ / 24 + file_bytes_ / 2048,
                "streams in input of this size");
    check_limit(streams_ += is_stream ? 1 : 0, 150'000 + file_bytes_ / 2048,
                "streams in input of this size");
  }

  std::size_t depth = 0;           // of serialised values inside each other
  const Repair* repair = nullptr;  // that this reading is to prepare

 private:
  // A list of empty lists, the worst of honest pickles, takes about 64 bytes for each of its own.
  static std::uint64_t in_proportion(std::uint64_t bytes) { return (64 << 20) + 64 * bytes; }
  [[nodiscard]] std::uint64_t most_inflated() const { return (256 << 20) + 64 * file_bytes_; }

  std::uint64_t file_bytes_;
  std::uint64_t inflated_ = 0;
  std::uint64_t inflated_again_ = 0;
  std::uint64_t spent_ = 0;
  std::uint64_t tree_bytes_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t names_ = 0;
  std::uint64_t streams_ = 0;
};

}  // namespace twistate
