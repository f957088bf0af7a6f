// Stand-ins for BINV and BTPE where the number of trials changes with every draw, so that the real
// set-up would take most of the time. They give the same counts: close calls go to the real ones.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "dialects/r/binomial.h"

namespace twistate::r {

// It needs no division.
struct RoughInversion {
  static constexpr std::size_t uniforms_per_attempt = 1;

  // 1/1, 1/2, 1/3...
  static constexpr auto reciprocals = [] {
    std::array<double, 64> table{};
    for (std::size_t i = 0; i < table.size(); ++i) table[i] = 1 / static_cast<double>(i + 1);
    return table;
  }();

  [[gnu::always_inline]] std::int64_t attempt(const double* uniform) const {
    // The error of a power by squaring grows with its exponent.
    const double margin = 1e-12 + 1e-15 * trials.n;
    if (*uniform < 1 - trials.n * trials.p - margin) return 0;
    double mass = std::exp(trials.n * log_q);
    double beyond = *uniform - mass;
    double left = trials.n;
    std::size_t count = 0;
    for (; beyond > margin && count < reciprocals.size(); ++count) {
      mass *= trials.odds * left-- * reciprocals[count];
      beyond -= mass;
    }
    return beyond < -margin ? static_cast<std::int64_t>(count) : Inversion(trials).attempt(uniform);
  }

  const Trials& trials;
  double log_q;
};

// The next draw waits for this one's count, so what matters is the longest chain of operations.
// The mode, radius and height are Btpe's. The area of its tails comes from a series.
class RoughBtpe {
 public:
  static constexpr std::size_t uniforms_per_attempt = 2;

  // `usual_share` is the triangle_share() of a similar number of trials. A branch on it need not
  // wait for the set-up. It only affects the speed.
  [[gnu::always_inline]] RoughBtpe(const Trials& trials, double usual_share)
      : trials_(trials), usual_share_(usual_share) {}

  [[nodiscard]] double triangle_share() const { return radius_ / plus_area(0, 1); }

  [[gnu::always_inline]] std::int64_t attempt(const double* uniforms) const {
    if (std::abs(unrounded_radius_ + 0.5 - radius_) > 0.499999) {
      return real_attempt(trials_, uniforms);  // the radius itself is a close call
    }
    const double v = uniforms[1];
    if (uniforms[0] < usual_share_) {
      const double start = center_ - radius_ * v;
      const double x = plus_area(start, uniforms[0]);
      if (x - start < radius_ - error_ && is_clear(x, error_)) [[likely]] {
        return static_cast<std::int64_t>(x);
      }
    } else {
      const double stretch = 1 / height_;
      const double offset = plus_area(-radius_ - radius_ * height_, uniforms[0]) * stretch;
      const double x = center_ + offset;
      const double error = error_ * stretch;
      if (std::abs(offset) < std::min(radius_, unwrapped) && is_clear(x, error)) {
        const auto count = static_cast<std::int64_t>(x);
        const double level = v * height_ + 1 - std::abs(offset) * inverse_radius_;
        const Bounds mass = mass_ratio(static_cast<double>(count));
        if (level < mass.low - error * inverse_radius_) return count;
        if (level > mass.high + error * inverse_radius_) return -1;
      }
    }
    return real_attempt(trials_, uniforms);
  }

 private:
  struct Bounds {
    double low;
    double high;
  };

  // Further from the mode, R's test goes wrong: see BtpeRules.
  static constexpr double unwrapped = 46000;

  static double whole(double x) { return static_cast<double>(static_cast<std::int64_t>(x)); }
  static bool is_clear(double x, double error) {
    return static_cast<std::int64_t>(x - error) == static_cast<std::int64_t>(x + error);
  }

  [[gnu::noinline]] static std::int64_t real_attempt(const Trials& trials, const double* uniforms) {
    return Btpe<BtpeRules>(static_cast<std::int64_t>(trials.n), trials.p).attempt(uniforms);
  }

  // Adds that share of the hat's area.
  [[nodiscard, gnu::always_inline]] double plus_area(double start, double share) const {
    return start + radius_ * share + height_ * (radius_ * (share * (2 + 0.5 * scale_))) +
           height_ * (2 * share * spread_) * inverse_radius_;
  }

  // Holds the mass at a count within the radius, as a share of that at the mode. The error covers
  // the rest of both series, and R's slip in Stirling's.
  [[nodiscard, gnu::always_inline]] Bounds mass_ratio(double count) const {
    const double from_peak = count + 0.5 - peak_;
    const double eighth = mass_decay(from_peak, center_ - peak_, trials_.p, scale_) / 8;
    // exp(-8 eighth)
    double ratio = 1 - eighth + eighth * eighth * (0.5 - eighth * (1.0 / 6));
    for (int i = 0; i < 3; ++i) ratio *= ratio;
    const double reach = (std::abs(from_peak) + 1) * (std::abs(from_peak) + 1) * scale_;
    const double error = 1e-4 + scale_ * (0.4 + 0.2 * reach * reach);
    return {ratio * (1 - error), ratio * (1 + error) + 5e-4};
  }

  const Trials& trials_;
  double usual_share_;
  double peak_ = trials_.n * trials_.p + trials_.p;
  double spread_ = peak_ * trials_.q;  // nearly the variance
  double scale_ = 1 / spread_;
  double center_ = whole(peak_) + 0.5;
  double unrounded_radius_ =
      std::sqrt(trials_.n * (2.195 * 2.195 * trials_.p * trials_.q)) - (4.6 * trials_.q + 0.5);
  double radius_ = unrounded_radius_ + 0x1p52 - (0x1p52 - 0.5);  // rounds, then adds a half
  double inverse_radius_ = 1 / radius_;
  double height_ = 0.134 + 20.5 / (15.3 + whole(peak_));
  double error_ = 1e-5 + height_ * scale_ * (4 + 0.03 * radius_);  // of the area
};

}  // namespace twistate::r
