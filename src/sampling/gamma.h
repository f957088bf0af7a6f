// A standard gamma by Marsaglia and Tsang's method, from an engine or from its words drawn ahead.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/words.h"
#include "kernels/gamma.h"
#include "kernels/normal.h"
#include "kernels/uniform.h"
#include "sampling/look_ahead.h"
#include "sampling/scalar_math.h"

namespace twistate {

// Runs of 64 bits that a fill is sure to need, drawn at once. After them it goes on in the engine.
template <class Rng>
class DrawnAhead {
 public:
  static constexpr std::size_t most_kept = 32;
  static constexpr std::size_t capacity = kernel::most_gamma_places;

  explicit DrawnAhead(Rng& rng) : rng_(rng) {}

  // Draws until `wanted` are left, or as many as fit. At most `most_kept` may be left before.
  void draw(std::size_t wanted) {
    const std::size_t kept = left();
    std::memmove(words_ + 2 * (most_kept - kept), words(), kept * sizeof(std::uint64_t));
    // Ending on a block boundary lets later blocks be generated in place, with no copy.
    constexpr std::size_t block = block_words / 2;
    const std::size_t buffered = EngineAccess::buffered_words(rng_) / words_for<double, Rng>;
    const std::size_t count =
        std::min(wanted - kept, capacity - most_kept - (block - buffered) % block);
    std::uint32_t* const fresh = words_ + 2 * most_kept;
    if constexpr (Rng::word_size == 32) {
      rng_.fill(fresh, 2 * count);
    } else {
      alignas(64) std::uint64_t wide[capacity];
      rng_.fill(wide, count);
      kernel::both_halves(wide, fresh, count);
    }
    std::fill_n(fresh + 2 * count, padding, 0);
    next_ = most_kept - kept;
    end_ = most_kept + count;
  }

  [[nodiscard]] std::size_t left() const { return end_ - next_; }
  [[nodiscard]] const std::uint32_t* words() const { return words_ + 2 * next_; }
  void skip(std::size_t count) { next_ += count; }

  friend std::uint64_t draw_64_bits(DrawnAhead& from) {
    return from.next_ < from.end_ ? pair_at(from.words_, from.next_++) : draw_64_bits(from.rng_);
  }

 private:
  static constexpr std::size_t padding = 64;  // kernels read whole vectors

  alignas(64) std::uint32_t words_[2 * capacity + padding];
  Rng& rng_;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
};

// A value of `main * uniform^(1 / shape)`, kept in parts because the product can underflow.
struct GammaParts {
  double main;
  double uniform;  // 1 for shapes of 1 or more
};

class StandardGamma {
 public:
  explicit StandardGamma(double shape)
      : is_lowered(shape < 1),
        d((is_lowered ? shape + 1 : shape) - 1.0 / 3),
        c(1 / std::sqrt(9 * d)) {}

  [[gnu::always_inline]] GammaParts operator()(auto& source, const auto& normal) const {
    const auto uniform = [&] { return scalar::open_unit(draw_64_bits(source)); };
    for (;;) {
      const double x = normal();
      if (1 + c * x <= 0) continue;
      if (double main = 0; attempt(x, uniform(), main)) return {main, is_lowered ? uniform() : 1};
    }
  }

  // Sets `main` and returns true if it accepts the normal `x`, given the uniform `u`.
  [[gnu::always_inline]] bool attempt(double x, double u, double& main) const {
    const double root = 1 + c * x;
    const double cube = root * root * root;
    const double room = (1 - u) * d;
    const double need = kernel::close_squeeze * (x * x) * (x * x);
    main = d * cube;
    return root > 0 && ((room > need && room * root > need) || accepts(d, u, x, c * x, cube));
  }

  template <class Rng>
  [[gnu::always_inline]] GammaParts operator()(DrawnAhead<Rng>& source) const {
    return (*this)(source, [&] { return scalar::normal(draw_64_bits(source)); });
  }

  [[gnu::always_inline]] GammaParts operator()(auto& rng) const {
    return (*this)(rng, [&] { return standard_normal(rng); });
  }

  // The runs of 64 bits that a value needs at least.
  [[nodiscard]] std::size_t cost() const { return is_lowered ? 3 : 2; }

  const bool is_lowered;  // from shape + 1
  const double d;
  const double c;

 private:
  // The paper's squeeze, or ln u < x^2 / 2 + d (1 - cube + ln cube). The terms cancel for large
  // shapes, which use its series.
  [[gnu::noinline]] static bool accepts(double d, double u, double x, double y, double cube) {
    if (u < 1 - 0.0331 * (x * x) * (x * x)) return true;
    return scalar::log_of_normal(u) <
           (std::abs(y) > 0x1p-10 ? 0.5 * x * x + d * (1 - cube + scalar::log_of_normal(cube))
                                  : -(x * x) * (y * y) / 3 * (1.0 / 4 - y * (1.0 / 5 - y / 6)));
  }
};

}  // namespace twistate
