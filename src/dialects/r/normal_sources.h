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

// For 8 or more. It reads the engine's block in place, and works out the normal that would start at
// each word, since what lies between two normals is not known beforehand.
class NormalsAhead {
 public:
  NormalsAhead(Engine& rng, std::size_t values, Normals normals)
      : rng_(rng), normals_(normals), stretch_(std::min(block_words, values / 8 * 32)) {}

  [[gnu::always_inline]] double normal() {
    if (at_ >= known_ && (normals_ == Normals::sparse || !work_ahead())) {
      const std::uint32_t first = (*this)();
      return normal_of(first, (*this)());
    }
    at_ += 2;
    return ahead_[at_ - 2];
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
  [[gnu::noinline]] void next_block() {
    finish();
    words_ = peek_words(rng_);
    at_ = known_ = 0;
  }

  // Returns whether the next normal is now known.
  [[gnu::noinline]] bool work_ahead() {
    if (at_ == words_.size()) next_block();
    if (at_ + 1 == words_.size()) return false;
    known_ = std::min(at_ + stretch_, words_.size() - 1);
    // Unlike 0, minus zero changes nothing that it is added to.
    convert_normals({&words_[at_], 1, known_ - at_, -0.0, 1}, ahead_ + at_);
    return true;
  }

  Engine& rng_;
  Normals normals_;
  std::size_t stretch_;  // how many to work out at a time: about the words of a short fill
  std::span<const std::uint32_t> words_;
  std::size_t at_ = 0;
  std::size_t known_ = 0;  // where the normals that were worked out end
  alignas(64) double ahead_[block_words];
};

// Calls `fill(source)` with the quicker of those two for that many values.
template <class Fill>
void with_normals(Engine& rng, std::size_t values, Normals normals, const Fill& fill) {
  if (values < 32) {
    SingleNormals source{rng};
    fill(source);
  } else {
    NormalsAhead source(rng, values, normals);
    fill(source);
    source.finish();
  }
}

}  // namespace twistate::r
