// Gamma variates. RandomState and Generator share the methods, but feed them different normals and
// exponentials. A Source has:
//   rng, spare_normal, uniform(), normal(), fill_exponentials(out, scale)
//   exponential_seed()    draws an exponential, but leaves out any logarithm
//   exponential_of(seed)  finishes it, and rises with the seed
//   finish_exponentials(seeds)  does so to each
//   seed_for(value)       roughly undoes that
//
// It also draws attempts in bulk, up to the size of the span, and returns how many. It may stop at
// any that needs more care, even the first, so a single draw must follow.
//   normal_attempts(lowest, normals, uniforms)  a normal above `lowest`, then a uniform
//   exponential_attempts(uniforms, seeds)       a uniform, then the seed of an exponential
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "dialects/numpy/checks.h"
#include "dialects/numpy/reals.h"
#include "engine/words.h"
#include "kernels/screening.h"
#include "variates/libm_batches.h"
#include "variates/pieces.h"

namespace twistate::numpy {

// Long fills work on this many values at a time.
inline constexpr std::size_t gamma_batch = 1024;

// Shorter fills do not repay drawing attempts in bulk, and making a table.
inline constexpr std::size_t least_bulk_gammas = 32;
inline constexpr std::size_t least_tabled_gammas = 256;

// Tables cut the uniforms into equal bins, a power of two of them.
inline constexpr std::size_t most_bins = 256;
inline int bins_for(std::size_t values) {
  return static_cast<int>(std::min(most_bins, std::bit_floor(values / 8)));
}

template <class Real>
class Gamma {
 public:
  explicit Gamma(Real shape) : shape_(shape) {}

  [[nodiscard]] Real shape() const { return shape_; }

  template <class Source>
  [[gnu::always_inline]] Real operator()(Source& source) const {
    if (shape_ == 0) return 0;
    if (shape_ == 1) return Source::exponential_of(source.exponential_seed());
    return shape_ < 1 ? draw_below_one(source) : draw_above_one(source);
  }

  // One attempt for a shape above 1. `value` is set even if it is rejected.
  [[gnu::always_inline]] bool attempt(Real z, Real u, Real& value) const {
    const Real root = root_at(z);
    value = center_ * (root * root * root);
    return root > 0 && accepts(z, u);
  }

  // The variate of an accepted normal, for a shape above 1.
  [[nodiscard]] Real value_at(Real z) const { return center_ * cube_at(z); }

  // Draws attempts for a shape above 1 until one is accepted, and gives its normal's ticket. Most
  // are decided by the outer bound on the normal.
  template <class Normals>
  [[gnu::always_inline]] auto accepted_ticket(Engine& rng, Normals& normals) const {
    for (;;) {
      const auto ticket = normals.draw();
      const Real outer = normals.bounds(ticket).outer;
      if (!(root_at(outer) > 0) && root_at(normals.now(ticket)) <= 0) continue;
      const Real u = draw_real<Real>(rng);
      if (is_squeezed(outer, u) || accepts(normals.now(ticket), u)) return ticket;
    }
  }

  // For a fill in which shapes above 1 take turns: values[i] is of `gammas[i % gammas.size()]`.
  template <class Source, class Gammas>
  static void fill_above_one(Source& source, const Gammas& gammas, std::span<Real> values) {
    // Every root is positive above this, so every normal is followed by a uniform.
    const Real lowest =
        static_cast<Real>(-0.999) / std::ranges::max(gammas, {}, &Gamma::spread_).spread_;
    alignas(64) Real normals[gamma_batch];
    alignas(64) Real uniforms[gamma_batch];
    std::size_t done = 0;
    std::size_t turn = 0;
    const auto advance = [&] {
      ++done;
      turn = turn + 1 == gammas.size() ? 0 : turn + 1;
    };
    for (; done < values.size(); advance()) {
      const std::span room(normals, std::min(gamma_batch, values.size() - done - 1));
      const std::size_t attempts = source.normal_attempts(lowest, room, uniforms);
      for (std::size_t i = 0; i < attempts; ++i) {
        if (gammas[turn].attempt(normals[i], uniforms[i], values[done])) advance();
      }
      values[done] = gammas[turn].draw_above_one(source);
    }
  }

 protected:
  // Shapes below 1 reject from a power law near zero that is joined to an exponential tail. An
  // attempt is accepted if x is at most `tail` plus an exponential. Both rise with its uniform.
  struct Point {
    Real x;
    Real tail;
  };

  [[nodiscard]] Real base_for(Real tail) const { return 1 - shape_ + shape_ * tail; }

  [[nodiscard, gnu::always_inline]] Point point_at(Real u) const {
    if (u <= 1 - shape_) return {std::pow(u, 1 / shape_), 0};
    const Real tail = -std::log((1 - u) / shape_);
    return {std::pow(base_for(tail), 1 / shape_), tail};
  }

  template <class Source>
  Real draw_below_one(Source& source) const {
    for (;;) {
      const Real u = source.uniform();
      const Real limit = Source::exponential_of(source.exponential_seed());
      if (const auto [x, tail] = point_at(u); x <= limit + tail) return x;
    }
  }

  // Shapes above 1 follow Marsaglia and Tsang, ACM TOMS 26(3), 2000.
  [[nodiscard]] Real root_at(Real z) const { return 1 + spread_ * z; }
  [[nodiscard]] Real cube_at(Real z) const { return root_at(z) * root_at(z) * root_at(z); }

  // With t = spread * z, the bound on ln u is at least -(z t)^2 / (12 min(1, root)).
  [[nodiscard, gnu::always_inline]] bool is_squeezed(Real z, Real u) const {
    const Real t = spread_ * z;
    const Real twice_least = 1 + root_at(z) - std::abs(t);  // std::min would branch
    return (z * t) * (z * t) < (clear_of_rounding_ - u) * 6 * twice_least;
  }

  // Their squeeze fails one time in twelve, so that closer one goes first. A NaN shape passes
  // theirs.
  [[nodiscard, gnu::always_inline]] bool accepts(Real z, Real u) const {
    if (is_squeezed(z, u)) [[likely]] {
      return true;
    }
    return u < 1 - static_cast<Real>(0.0331) * (z * z) * (z * z) ||
           std::log(u) < z / 2 * z + center_ * (1 - cube_at(z) + std::log(cube_at(z)));
  }

  template <class Source>
  [[gnu::always_inline]] Real draw_above_one(Source& source) const {
    for (;;) {
      const Real z = source.normal();
      if (root_at(z) <= 0) continue;
      if (accepts(z, source.uniform())) return value_at(z);
    }
  }

  Real shape_;
  Real center_ = shape_ - Real{1} / 3;
  Real spread_ = 1 / std::sqrt(9 * center_);
  Real clear_of_rounding_ = 1 - 256 * std::numeric_limits<Real>::epsilon() * shape_;
};

// The same variates in two steps. Below shape 1, begin() decides most attempts from a table and
// gives the accepted uniform, and finish() makes the calls to the C library, one after another.
// Spans hold at most gamma_batch values.
template <class Real, class Source>
class GammaRun : public Gamma<Real> {
 public:
  GammaRun(Real shape, std::size_t values) : Gamma<Real>(shape), bins_(bins_for(values)) {
    if (!is_tabled_) return;
    constexpr auto margin = static_cast<Real>(1e-3);
    auto low = this->point_at(0);
    for (int bin = 0; bin < bins_ - 1; ++bin) {
      const auto high = this->point_at(static_cast<Real>(bin + 1) / static_cast<Real>(bins_));
      bounds_[bin] = {Source::seed_for(low.x * (1 - margin) - high.tail - margin),
                      Source::seed_for(high.x * (1 + margin) - low.tail + margin)};
      low = high;
    }
    bounds_[bins_ - 1] = {-1, std::numeric_limits<Real>::infinity()};
  }

  [[gnu::always_inline]] Real begin(Source& source) const {
    return this->shape_ <= 1 ? begin_up_to_one(source) : this->draw_above_one(source);
  }

  template <class Stream>
  [[gnu::always_inline]] Real begin_up_to_one(Stream& source) const {
    if (!is_tabled_) return this->shape_ == 0 ? 0 : source.exponential_seed();
    for (;;) {
      const Real u = source.uniform();
      if (table_accepts(u, source.exponential_seed())) return u;
    }
  }

  // Begins each of `values`, for a shape below 1.
  void begin_all(Source& source, std::span<Real> values) const {
    Real seeds[gamma_batch];
    for (std::size_t done = 0; done < values.size(); ++done) {
      const std::span<Real> rest = values.subspan(done, values.size() - done - 1);
      const std::size_t attempts = source.exponential_attempts(rest, seeds);
      for (std::size_t i = 0; i < attempts; ++i) {
        const Real u = values[done] = rest[i];
        done += static_cast<std::size_t>(table_accepts(u, seeds[i]));
      }
      values[done] = begin(source);
    }
  }

  [[nodiscard]] Real finished_up_to_one(Real begun) const {
    return is_tabled_ ? this->point_at(begun).x : Source::exponential_of(begun);
  }

  void finish(std::span<Real> values) const {
    if (this->shape_ == 1) Source::finish_exponentials(values);
    if (!is_tabled_) return;
    kernel::LaneIndex<Real> room[gamma_batch];
    const Real tail_start = std::nextafter(1 - this->shape_, Real{2});
    const std::span tails(
        room, kernel::indices_between(values.data(), values.size(), tail_start, Real{1}, room));
    Real logs[gamma_batch];
    for (std::size_t i = 0; i < tails.size(); ++i) logs[i] = (1 - values[tails[i]]) / this->shape_;
    take_logs(std::span(logs, tails.size()));
    for (std::size_t i = 0; i < tails.size(); ++i) values[tails[i]] = this->base_for(-logs[i]);
    take_powers(values, 1 / this->shape_);
  }

 private:
  // On the seed of the exponential.
  struct Bounds {
    Real rejected_below;
    Real accepted_above;
  };

  [[nodiscard, gnu::always_inline]] bool table_accepts(Real u, Real seed) const {
    const auto [rejected_below, accepted_above] =
        bounds_[static_cast<int>(u * static_cast<Real>(bins_))];
    // One rare branch, and none on the verdict.
    if ((seed - rejected_below) * (seed - accepted_above) > 0) [[likely]] {
      return seed > accepted_above;
    }
    const auto [x, tail] = this->point_at(u);
    return x <= Source::exponential_of(seed) + tail;
  }

  bool is_tabled_ = this->shape_ > 0 && this->shape_ < 1;
  int bins_;
  Bounds bounds_[most_bins];
};

// Calls `fill(batch)` on each gamma_batch values of `out`.
template <class Value, class Source, class Fill>
void fill_in_batches(Source& source, std::span<Value> out, const Fill& fill) {
  in_pieces<gamma_batch>(source.rng, out, fill, source.spare_normal);
}

template <class Real, class Source>
[[gnu::noinline]] void fill_many_gammas(Source source, std::span<Real> out, Real shape,
                                        Real scale) {
  const auto fill_scaled = [&](const auto& fill) {
    fill_in_batches(source, out, [&](std::span<Real> batch) {
      fill(batch);
      if (scale == 1) return;
      for (Real& value : batch) value = scale * value;
    });
  };
  if (shape > 1) {
    const std::array gammas{Gamma(shape)};
    fill_scaled([&](auto batch) { Gamma<Real>::fill_above_one(source, gammas, batch); });
  } else if (shape == 1) {
    source.fill_exponentials(out, scale);
  } else {
    const GammaRun<Real, Source> gamma(shape, out.size());
    fill_scaled([&](auto batch) {
      gamma.begin_all(source, batch);
      gamma.finish(batch);
    });
  }
}

template <class Real, class Source>
void fill_gammas(Source source, std::span<Real> out, Real shape, Real scale) {
  require_non_negative("shape", shape);
  require_non_negative("scale", scale);
  if (out.size() >= (shape < 1 ? least_tabled_gammas : least_bulk_gammas) && shape > 0) {
    return fill_many_gammas(source, out, shape, scale);
  }
  const Gamma gamma(shape);
  for (Real& value : Watched(source.rng, out, source.spare_normal)) value = scale * gamma(source);
}

template <class Source>
double draw_gamma(Source source, double shape, double scale) {
  require_non_negative("shape", shape);
  require_non_negative("scale", scale);
  return scale * Gamma(shape)(source);
}

}  // namespace twistate::numpy
