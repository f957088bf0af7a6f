// The words of samplers that draw normals among other things.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "dialects/r/variates.h"
#include "engine/words.h"
#include "twistate/engine.h"

namespace twistate::r {

// For few values.
struct SingleNormals {
  double normal() { return draw_normal(rng); }
  Engine& words() { return rng; }
  double uniform_if(bool is_wanted) { return is_wanted ? draw_uniform(rng) : 1; }

  Engine& rng;
};

// Whether normals start often enough to work them all out beforehand.
enum class Normals : bool { sparse, dense };

// For many. It reads the engine's block in place, and works out the normal that would start at each
// word, since what lies between two normals is not known beforehand.
class NormalsAhead {
 public:
  NormalsAhead(Engine& rng, Normals normals) : rng_(rng), normals_(normals) {}

  [[gnu::always_inline]] double normal() {
    if (at_ >= known_ && (normals_ == Normals::sparse || !work_ahead())) {
      const std::uint32_t first = (*this)();
      return normal_of(first, (*this)());
    }
    const std::size_t start = at_;
    at_ += 2;
    return may_lie_in_tail(words_[start]) ? normal_of(words_[start], words_[start + 1])
                                          : middles_[start % 2][start / 2];
  }

  NormalsAhead& words() { return *this; }

  [[gnu::always_inline]] std::uint32_t operator()() {
    if (at_ == words_.size()) [[unlikely]] {
      next_block();
    }
    return words_[at_++];
  }

  // Draws a uniform only if it is wanted, with no branch on that. Otherwise gives any up to 1.
  [[gnu::always_inline]] double uniform_if(bool is_wanted) {
    if (at_ == words_.size()) [[unlikely]] {
      return is_wanted ? draw_uniform(*this) : 1;
    }
    const std::uint32_t word = words_[at_];
    at_ += static_cast<std::size_t>(is_wanted);
    return uniform_of(word);
  }

  // The words that are left of the block, which may be none, and a way to pass some by.
  [[nodiscard]] std::span<const std::uint32_t> coming() const { return words_.subspan(at_); }
  void skip(std::size_t count) { at_ += count; }

  // Moves the engine past the words that were used.
  void finish() { EngineAccess::consume(rng_, at_); }

 private:
  // Short, for the samplers that seldom need a normal.
  static constexpr std::size_t stretch = block_words / 3;

  [[gnu::noinline]] void next_block() {
    finish();
    words_ = peek_words(rng_);
    at_ = known_ = 0;
  }

  // Returns whether the next normal is now known.
  [[gnu::noinline]] bool work_ahead() {
    if (at_ == words_.size()) next_block();
    if (at_ + 1 == words_.size()) return false;
    const std::size_t first = at_ / stretch * stretch;
    known_ = std::min(first + stretch, words_.size() - 1);
    for (const std::size_t odd : {0, 1}) {
      kernel::r_middle_normals_ahead(&words_[first + odd], &middles_[odd][first / 2],
                                     (known_ - first + 1 - odd) / 2);
    }
    return true;
  }

  Engine& rng_;
  Normals normals_;
  std::span<const std::uint32_t> words_;
  std::size_t at_ = 0;
  std::size_t known_ = 0;  // where the normals that were worked out end
  alignas(64) double middles_[2][block_words / 2];
};

// Calls `fill(source)` with the quicker of those two for that many values.
template <class Fill>
void with_normals(Engine& rng, std::size_t values, Normals normals, const Fill& fill) {
  if (values < 32) {
    SingleNormals source{rng};
    fill(source);
  } else {
    NormalsAhead source(rng, normals);
    fill(source);
    source.finish();
  }
}

}  // namespace twistate::r
