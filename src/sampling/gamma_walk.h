// Gammas in bulk. Where an attempt starts depends on those before it, so a kernel judges every
// place at which one could, and a walk then picks those at which one does.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "sampling/gamma.h"

namespace twistate {

// Values that each take a gamma of every one of `Shapes` shapes in turn.
template <std::size_t Shapes>
class GammaWalk {
 public:
  static constexpr std::size_t capacity = kernel::most_gamma_places;

  explicit GammaWalk(const std::array<double, Shapes>& given) {
    for (std::size_t s = 0; s < Shapes; ++s) {
      const StandardGamma gamma(given[s]);
      shapes[s] = {given[s], gamma.d, gamma.c};
      cost_ += costs_[s] = gamma.cost();
      is_paired_ = is_paired_ && !gamma.is_lowered && gamma.d > 1.15;
    }
  }

  // `finish(values)` makes them from `normals` and `lowering`. `draw(source)` makes one value from
  // nothing.
  template <class Rng>
  void fill(Rng& rng, std::span<double> out, const auto& finish, const auto& draw) {
    constexpr std::size_t least_for_kernels = DrawnAhead<Rng>::most_kept;
    const Stoppable stoppable(rng, out.size());
    DrawnAhead source(rng);
    for (std::size_t done = 0; done < out.size();) {
      const std::size_t needed = (out.size() - done) * cost_;
      if (source.left() < least_for_kernels && needed >= least_for_kernels) {
        stoppable.reached(done);
        source.draw(needed);
      }
      if (source.left() >= least_for_kernels) {
        const kernel::KeptGammas kept = is_paired_ ? keep_pairs(source.words(), source.left())
                                                   : keep_screened(source.words(), source.left());
        finish(out.subspan(done, kept.values));
        source.skip(kept.places);
        done += kept.values;
        if (source.left() < least_for_kernels) continue;
      }
      out[done++] = draw(source);
    }
  }

  alignas(64) double normals[capacity / 2];
  alignas(64) std::uint32_t lowering[capacity];
  std::array<kernel::GammaShape, Shapes> shapes;

 private:
  using Verdict = kernel::GammaVerdict;
  using Verdicts = Verdict[Shapes][capacity + 32];

  // Nearly every attempt that starts at an even place is used, so all get their exact normal.
  kernel::KeptGammas keep_pairs(const std::uint32_t* words, std::size_t places) {
    const std::size_t whole = (places / 2 + 7) / 8 * 8;
    std::uint32_t* const uniform_words = lowering;  // which is otherwise idle
    kernel::deal_pairs(words, normal_words_, uniform_words, whole);
    kernel::normal(normal_words_, normals, whole, 0, 1);
    return kernel::keep_gammas(normals, uniform_words, places / 2, shapes);
  }

  // Most places start no attempt, so all are judged roughly, and the kept get their exact normal.
  kernel::KeptGammas keep_screened(const std::uint32_t* words, std::size_t places) {
    const std::size_t attempts = places - 2;
    alignas(64) Verdicts verdicts;
    for (std::size_t s = 0; s < Shapes; ++s) {
      kernel::screen_gammas(words, attempts, shapes[s], verdicts[s]);
      std::fill_n(verdicts[s] + attempts, 4, Verdict::unsure);
    }
    const kernel::KeptGammas kept = walk(words, attempts, verdicts);
    kernel::normal(normal_words_, normals, Shapes * kept.values, 0, 1);
    return kept;
  }

  // Stops before a value that it cannot finish.
  [[gnu::noinline]] kernel::KeptGammas walk(const std::uint32_t* words, std::size_t attempts,
                                            const Verdicts& verdicts) {
    const std::array costs = costs_;
    constexpr std::size_t turn = 4;  // gammas
    for (std::size_t made = 0, at = 0, start = 0;; made += turn) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < turn; ++i) {
        const std::size_t s = i % Shapes;
        if (s == 0) start = at;
        if (__builtin_expect(verdicts[s][at] != Verdict::accepted, 0)) {
          at = next_accepted(words, at, attempts, verdicts[s], shapes[s].shape);
          if (at >= attempts) return {(made + i) / Shapes, start};
        }
        std::memcpy(normal_words_ + 2 * (made + i), words + 2 * at, 8);
        std::memcpy(lowering + 2 * (made + i), words + 2 * at + 4, 8);
        at += costs[s];
      }
    }
  }

  [[gnu::noinline]] static std::size_t next_accepted(const std::uint32_t* words, std::size_t at,
                                                     std::size_t attempts, const Verdict* verdicts,
                                                     double shape) {
    for (;; at += 2) {
      while (verdicts[at] == Verdict::rejected) at += 2;
      if (verdicts[at] == Verdict::accepted || at >= attempts) return at;
      const StandardGamma gamma(shape);
      const double x = scalar::normal(pair_at(words, at));
      if (double main = 0; gamma.attempt(x, scalar::open_unit(pair_at(words, at + 1)), main)) {
        return at;
      }
      if (1 + gamma.c * x <= 0) --at;  // it needed no uniform
    }
  }

  alignas(64) std::uint32_t normal_words_[capacity];
  std::array<std::size_t, Shapes> costs_;
  std::size_t cost_ = 0;
  bool is_paired_ = true;  // if attempts that need no uniform are rare
};

}  // namespace twistate
