// Counts by rejection, for methods whose attempts all take the same number of uniforms.
//
// A method has `uniforms_per_attempt`, `attempt(uniforms)`, which gives a count or else a negative
// number, and `judge(uniforms, attempts, verdicts)`, a quicker way that may leave doubts.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "engine/words.h"
#include "kernels/verdicts.h"

namespace twistate {

// From this many values on, judging attempts together is quicker.
inline constexpr std::size_t many_counts = 48;

// Whether a table beats walking up the distribution function, which is quick for a small mean.
inline bool repays_table(std::size_t values, double mean) {
  return values >= (mean < 1 ? 2048 : 256);
}

template <class Method, class Uniform>
[[gnu::always_inline]] inline std::int64_t draw_count(const Method& method,
                                                      const Uniform& uniform) {
  for (;;) {
    double uniforms[Method::uniforms_per_attempt];
#pragma GCC unroll 2
    for (double& u : uniforms) u = uniform();
    if (const std::int64_t count = method.attempt(uniforms); count >= 0) return count;
  }
}

// `convert(words, uniforms, how_many)` makes the uniforms, and `finish(count)` each value.
template <std::size_t WordsPerUniform, class Method, class Value, class Convert, class Finish>
void fill_by_attempts(Engine& rng, std::span<Value> out, const Method& method,
                      const Convert& convert, const Finish& finish) {
  constexpr std::size_t width = Method::uniforms_per_attempt;
  constexpr std::size_t batch = kernel::most_attempts;
  const auto keep = [&](const std::uint32_t* words, std::size_t attempts, std::size_t done) {
    Value* next = out.data() + done;
    for (std::size_t first = 0; first < attempts; first += batch) {
      alignas(64) double uniforms[batch * width];
      alignas(64) double verdicts[batch];
      const std::size_t size = std::min(batch, attempts - first);
      convert(words + first * width * WordsPerUniform, uniforms, size * width);
      if (size >= 12) {
        method.judge(uniforms, size, verdicts);
      } else {
        std::fill_n(verdicts, size, kernel::doubtful);
      }
      for (std::size_t i = 0; i < size; ++i) {
        auto count = static_cast<std::int64_t>(verdicts[i]);
        if (count == static_cast<std::int64_t>(kernel::doubtful)) [[unlikely]] {
          count = method.attempt(uniforms + i * width);
        }
        *next = finish(std::max<std::int64_t>(count, 0));
        next += count >= 0 ? 1 : 0;
      }
    }
    return static_cast<std::size_t>(next - out.data()) - done;
  };
  draw_until_full<width * WordsPerUniform>(rng, out.size(), keep);
}

// Gives a judge to an inversion that subtracts the masses from its uniform one by one. Their sums
// round differently, but by far less than the margin. `Walk` also has `masses()`, fewer than 128.
template <class Walk>
class TabledInversion : public Walk {
 public:
  TabledInversion(const Walk& walk, std::size_t draws)
      : Walk(walk),
        edges_(edges_of(walk.masses())),
        bins_(
            static_cast<int>(std::clamp<std::size_t>(std::bit_floor(draws / 8), 128, most_bins))) {
    const double width = 1.0 / bins_;
    for (int bin = 0, count = 0; bin < bins_; ++bin) {
      count = count_from(count, bin * width);
      const bool is_whole = is_sure(count, bin * width) && is_sure(count, (bin + 1) * width);
      guide_[bin] = static_cast<std::int8_t>(is_whole ? count : ~count);
    }
  }

  void judge(const double* uniforms, std::size_t attempts, double* verdicts) const {
    const double bins = bins_;
    for (std::size_t i = 0; i < attempts; ++i) {
      const double u = uniforms[i];
      const std::int8_t entry = guide_[static_cast<int>(u * bins)];
      verdicts[i] = entry;
      if (entry < 0) [[unlikely]] {
        const int count = count_from(~entry, u);
        verdicts[i] = is_sure(count, u) ? count : kernel::doubtful;
      }
    }
  }

 private:
  static constexpr std::size_t most_bins = 2048;

  // 0, the running sums, and infinity.
  static std::vector<double> edges_of(const std::vector<double>& masses) {
    std::vector<double> edges(masses.size() + 2);
    std::partial_sum(masses.begin(), masses.end(), edges.begin() + 1);
    edges.back() = std::numeric_limits<double>::infinity();
    return edges;
  }

  [[nodiscard]] int count_from(int count, double u) const {
    while (edges_.begin()[count + 1] < u) ++count;
    return count;
  }

  [[nodiscard]] bool is_sure(int count, double u) const {
    constexpr double margin = 1e-12;
    const auto edge = edges_.begin() + count;
    return edge + 2 != edges_.end() && std::min(u - edge[0], edge[1] - u) > margin;
  }

  std::vector<double> edges_;
  int bins_;
  // The count of every uniform in a bin, or else the complement of the least.
  std::int8_t guide_[most_bins];
};

}  // namespace twistate
