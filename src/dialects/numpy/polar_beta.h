// RandomState's beta with one shape above 1 and one not. Drawn one by one, each value would wait
// for its normal's logarithm, division and root. So this reads on as if every attempt with a normal
// were accepted, as nearly all are, and checks them afterwards.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "dialects/numpy/gamma.h"
#include "dialects/numpy/reals.h"
#include "kernels/unit_disc.h"

namespace twistate::numpy {

// The uniforms of an engine's buffered words, which are not yet consumed.
class PeekedUniforms {
 public:
  explicit PeekedUniforms(std::span<const std::uint32_t> words) : size_(words.size() / 2) {
    convert_reals(words.data(), uniforms_, size_);
  }

  // Past the end it gives a value that ends every loop of rejections.
  double uniform() { return ++read_ <= size_ ? uniforms_[read_ - 1] : 0.25; }
  double exponential_seed() { return uniform(); }

  [[nodiscard]] std::size_t words_read() const { return 2 * read_; }
  [[nodiscard]] bool overran() const { return read_ > size_; }

 private:
  alignas(64) double uniforms_[block_words / 2];
  std::size_t size_;
  std::size_t read_ = 0;
};

// Begins up to `most` values of each gamma, and returns how many. There must be no spare normal,
// and none is left. A single draw must follow.
template <bool SmallFirst, class Run>
std::size_t begin_polar_betas(Engine& rng, const Run& small, const Run& large, double* smalls,
                              double* larges, std::size_t most) {
  constexpr std::size_t batch = 16;  // pairs of values
  PeekedUniforms stream(peek_words(rng));
  std::size_t done = 0;
  std::size_t words = 0;
  for (bool all_accepted = true; all_accepted && !stream.overran() && most - done >= 2;) {
    alignas(64) double x[batch], y[batch], s[batch], logs[batch];
    alignas(64) double normals[2 * batch], uniforms[2 * batch];
    std::size_t ends[batch];
    std::size_t pairs = 0;
    for (; pairs < std::min(batch, (most - done) / 2); ++pairs) {
      double* const two = smalls + done + 2 * pairs;
      if (SmallFirst) two[0] = small.begin_up_to_one(stream);
      do {
        x[pairs] = 2 * stream.uniform() - 1;
        y[pairs] = 2 * stream.uniform() - 1;
        s[pairs] = x[pairs] * x[pairs] + y[pairs] * y[pairs];
      } while (s[pairs] >= 1 || s[pairs] == 0);
      uniforms[2 * pairs] = stream.uniform();
      two[SmallFirst ? 1 : 0] = small.begin_up_to_one(stream);
      uniforms[2 * pairs + 1] = stream.uniform();
      if (!SmallFirst) two[1] = small.begin_up_to_one(stream);
      if (stream.overran()) break;
      ends[pairs] = stream.words_read();
    }
    take_logs(std::span(logs, std::copy_n(s, pairs, logs)));
    kernel::polar_normals(kernel::DiscPoints<double>{x, y, s}, logs, pairs, normals);
    for (std::size_t i = 0; i < pairs; ++i) {
      all_accepted = large.attempt(normals[2 * i], uniforms[2 * i], larges[done]) &&
                     large.attempt(normals[2 * i + 1], uniforms[2 * i + 1], larges[done + 1]);
      if (!all_accepted) break;
      done += 2;
      words = ends[i];
    }
  }
  EngineAccess::consume(rng, words);
  return done;
}

}  // namespace twistate::numpy
