// Gammas in bulk. Where an attempt starts depends on those before it, so the kernels judge every
// place at which one could, and a walk then picks those at which one does.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "sampling/gamma.h"

namespace twistate {

// Values that each take a gamma of every one of `Shapes` shapes in turn.
template <std::size_t Shapes>
class GammaWalk {
 public:
  static constexpr std::size_t capacity = kernel::most_gamma_attempts;

  explicit GammaWalk(const std::array<StandardGamma, Shapes>& gammas) : gammas_(gammas) {
    for (std::size_t s = 0; s < Shapes; ++s) {
      shapes_[s] = {gammas[s].d, gammas[s].c};
      cost_ += gammas[s].cost();
      is_paired_ = is_paired_ && !gammas[s].is_lowered && gammas[s].d > 1.15;
    }
  }

  // `finish(out, count)` makes values of the parts, of which the first shape's `main` is in `out`.
  // `draw(source)` makes one value from nothing.
  template <class Rng>
  void fill(Rng& rng, std::span<double> out, const auto& finish, const auto& draw) {
    constexpr std::size_t least_for_kernels = 32;
    const Stoppable stoppable(rng, out.size());
    DrawnAhead source(rng);
    for (std::size_t done = 0; done < out.size();) {
      const std::size_t needed = (out.size() - done) * cost_;
      if (source.left() == 0 && needed >= least_for_kernels) {
        stoppable.reached(done);
        source.draw(needed);
      }
      if (source.left() >= least_for_kernels) {
        const Steps steps = is_paired_ ? walk<true>(source.words(), source.left(), &out[done])
                                       : walk<false>(source.words(), source.left(), &out[done]);
        finish(&out[done], steps.values);
        source.skip(steps.places);
        done += steps.values;
        if (source.left() == 0) continue;
      }
      out[done++] = draw(source);
    }
  }

  alignas(64) double second_mains[Shapes > 1 ? capacity / 4 : 1];
  alignas(64) double uniforms[Shapes][capacity / 2];

 private:
  struct Steps {
    std::size_t values;
    std::size_t places;
  };

  // Stops before a value that it cannot finish. If `Paired`, it judges every second place only, and
  // so stops at an attempt that needs no uniform as well.
  template <bool Paired>
  [[gnu::noinline]] Steps walk(const std::uint32_t* words, std::size_t places, double* out) {
    const std::size_t attempts = Paired ? places / 2 : places - 2;
    alignas(64) double judged[Shapes][capacity + 8];
    judge<Paired>(words, attempts, judged);

    double* const mains[] = {out, second_mains};
    const bool is_lowered[] = {gammas_[0].is_lowered, gammas_[Shapes - 1].is_lowered};
    for (std::size_t made = 0, at = 0;; ++made) {
      if (Paired && at + 8 * Shapes <= attempts) {
        const std::size_t run = kernel::copy_accepted(
            &judged[0][at], Shapes > 1 ? &judged[Shapes - 1][at + 1] : nullptr,
            (attempts - at) / Shapes, out + made, Shapes > 1 ? second_mains + made : nullptr);
        made += run;
        at += run * Shapes;
      }
      const std::size_t start = at;
#pragma GCC unroll 2
      for (std::size_t s = 0; s < Shapes; ++s) {
        // GCC lays out a bare loop as if it were entered.
        if (__builtin_expect(std::bit_cast<std::int64_t>(judged[s][at]) <= 0, 0)) {
          do {
            if (judged[s][at] < 0 && (Paired || at >= attempts))
              return {made, Paired ? 2 * start : start};
            at += !Paired && judged[s][at] == 0 ? 2 : 1;
          } while (judged[s][at] <= 0);
        }
        mains[s][made] = judged[s][at];
        at += Paired ? 1 : 2;
        if constexpr (!Paired) {
          uniforms[s][made] = is_lowered[s] ? scalar::open_unit(pair_at(words, at++)) : 1;
        }
      }
    }
  }

  template <bool Paired>
  void judge(const std::uint32_t* words, std::size_t attempts,
             double (&judged)[Shapes][capacity + 8]) const {
    const std::size_t whole = (attempts + 7) / 8 * 8;
    alignas(64) std::uint32_t dealt[2][Paired ? capacity + 16 : 1];
    alignas(64) double normals[capacity];
    if constexpr (Paired) kernel::deal_pairs(words, dealt[0], dealt[1], whole);
    kernel::normal(Paired ? dealt[0] : words, normals, whole, 0, 1);
    double* const rows[] = {judged[0], judged[Shapes - 1]};
    kernel::judge_gammas(normals, Paired ? dealt[1] : words + 2, whole, shapes_, rows);
    for (double* const row : rows) std::fill_n(row + attempts, 4, -1);
  }

  std::array<StandardGamma, Shapes> gammas_;
  std::array<kernel::GammaShape, Shapes> shapes_;
  std::size_t cost_ = 0;
  bool is_paired_ = true;  // if attempts that need no uniform are rare
};

}  // namespace twistate
