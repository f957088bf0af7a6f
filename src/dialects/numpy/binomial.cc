// Both methods are from Kachitvichyanukul and Schmeiser, Communications of the ACM 31(2), 1988,
// and take p <= 1/2.
#include <algorithm>
#include <cmath>
#include <limits>

#include "dialects/numpy/counts.h"
#include "dialects/numpy/reals.h"

namespace twistate::numpy {
namespace {

double real(std::int64_t count) { return static_cast<double>(count); }

// Two of NumPy's integer expressions overflow for n near 2^63, and its values show it.
double wrapped(std::uint64_t bits) { return real(static_cast<std::int64_t>(bits)); }

// Walks up the distribution function, and starts again ten deviations past the mean.
class Inversion {
 public:
  Inversion(std::int64_t n, double p, BinomialRules rules) : n_(n), p_(p) {
    const double log_q = rules == BinomialRules::frozen ? std::log(q_) : std::log1p(-p);
    mass_at_zero_ = std::exp(real(n) * log_q);
    const double mean = real(n) * p;
    last_ = floor_to_count(std::min(real(n), mean + 10 * std::sqrt(mean * q_ + 1)));
  }

  std::int64_t operator()(Engine& rng) const {
    for (;;) {
      double u = twistate::uniform<double>(rng);
      double mass = mass_at_zero_;
      for (std::int64_t k = 0; k <= last_; ++k) {
        if (u <= mass) return k;
        u -= mass;
        mass = real(n_ - k) * p_ * mass / (real(k + 1) * q_);
      }
    }
  }

 private:
  std::int64_t n_;
  double p_;
  double q_ = 1 - p_;
  double mass_at_zero_;
  std::int64_t last_;
};

// Rejection from a triangle, two parallelograms and two exponential tails around the mode.
class Btpe {
 public:
  Btpe(std::int64_t n, double p, BinomialRules rules) : n_(n), p_(p), rules_(rules) {}

  std::int64_t operator()(Engine& rng) const {
    for (;;) {
      const double u = twistate::uniform<double>(rng) * right_tail_end_;
      const double v = twistate::uniform<double>(rng);
      if (u <= radius_) return floor_to_count(center_ - radius_ * v + u);
      std::int64_t y = 0;
      double level = 0;
      if (u <= parallelograms_end_) {
        const double x = left_ + (u - radius_) / height_;
        y = floor_to_count(x);
        level = v * height_ + 1 - std::abs(real(mode_) - x + 0.5) / radius_;
        if (level > 1) continue;
      } else if (u <= left_tail_end_) {
        y = floor_to_count(left_ + std::log(v) / left_rate_);
        level = v * (u - parallelograms_end_) * left_rate_;
      } else {
        y = floor_to_count(right_ - std::log(v) / right_rate_);
        level = v * (u - left_tail_end_) * right_rate_;
      }
      if (y >= 0 && y <= n_ && !exceeds_mass(level, y)) return y;
    }
  }

 private:
  static double tail_rate(double slope) { return slope * (1 + slope / 2); }

  // Whether `level` is above the mass at y, as a share of that at the mode.
  [[nodiscard]] bool exceeds_mass(double level, std::int64_t y) const {
    const auto steps = static_cast<std::uint64_t>(std::abs(y - mode_));
    const auto k = static_cast<double>(steps);
    if (k <= 20 || k >= variance_ / 2 - 1) return level > mass_ratio(y);
    const double estimate = wrapped(0 - steps * steps) / (2 * variance_);
    const double error = k / variance_ * ((k * (k / 3 + 0.625) + 1.0 / 6) / variance_ + 0.5);
    const double log_level = std::log(level);
    if (log_level < estimate - error) return false;
    return log_level > estimate + error || log_level > log_mass_ratio(y);
  }

  [[nodiscard]] double mass_ratio(std::int64_t y) const {
    const double odds = p_ / q_;
    const double scaled_odds = odds * wrapped(static_cast<std::uint64_t>(n_) + 1);
    double ratio = 1;
    for (std::int64_t i = mode_ + 1; i <= y; ++i) ratio *= scaled_odds / real(i) - odds;
    for (std::int64_t i = y + 1; i <= mode_; ++i) ratio /= scaled_odds / real(i) - odds;
    return ratio;
  }

  // By Stirling's series. RandomState keeps two slips: 13680 for 13860, and adding all four terms.
  [[nodiscard]] double log_mass_ratio(std::int64_t y) const {
    const bool frozen = rules_ == BinomialRules::frozen;
    const auto correction = [lead = frozen ? 13680 : 13860](double x) {
      const double square = x * x;
      return (lead - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320;
    };
    const double sign = frozen ? 1 : -1;
    const double hits = real(y) + 1;
    const double misses = real(n_) - real(y) + 1;
    const double mode_hits = real(mode_) + 1;
    const double mode_misses = real(n_) + 1 - real(mode_);
    return center_ * std::log(mode_hits / hits) +
           (real(n_ - mode_) + 0.5) * std::log(mode_misses / misses) +
           real(y - mode_) * std::log(misses * p_ / (hits * q_)) + correction(mode_hits) +
           correction(mode_misses) + sign * correction(hits) + sign * correction(misses);
  }

  std::int64_t n_;
  double p_;
  BinomialRules rules_;
  double q_ = 1 - p_;
  double variance_ = real(n_) * p_ * q_;
  double peak_ = real(n_) * p_ + p_;
  std::int64_t mode_ = floor_to_count(peak_);

  // The triangle, and the shapes beside it.
  double center_ = real(mode_) + 0.5;
  double radius_ = std::floor(2.195 * std::sqrt(variance_) - 4.6 * q_) + 0.5;
  double left_ = center_ - radius_;
  double right_ = center_ + radius_;
  double height_ = 0.134 + 20.5 / (15.3 + real(mode_));
  double left_rate_ = tail_rate((peak_ - left_) / (peak_ - left_ * p_));
  double right_rate_ = tail_rate((right_ - peak_) / (right_ * q_));

  // Running totals of their areas. The triangle's is its radius.
  double parallelograms_end_ = radius_ * (1 + 2 * height_);
  double left_tail_end_ = parallelograms_end_ + height_ / left_rate_;
  double right_tail_end_ = left_tail_end_ + height_ / right_rate_;
};

}  // namespace

void fill_binomials(Engine& rng, std::span<std::int64_t> out, AnyInteger n, double p,
                    BinomialRules rules) {
  require(n.value >= 0 && n.value <= std::numeric_limits<std::int64_t>::max(),
          "n must be from 0 to 2^63 - 1, but is ", n);
  require(p >= 0 && p <= 1, "p must be from 0 to 1, but is ", p);
  const auto trials = static_cast<std::int64_t>(n.value);
  const bool mirrored = p > 0.5;
  const double rarer = mirrored ? 1 - p : p;
  const auto fill = [&](const auto& draw) {
    for (std::int64_t& value : Watched(rng, out)) value = mirrored ? trials - draw(rng) : draw(rng);
  };
  if (rules == BinomialRules::corrected && (trials == 0 || p == 0)) {
    std::fill(out.begin(), out.end(), 0);  // RandomState draws even for these
  } else if (rarer * real(trials) <= 30) {
    fill(Inversion(trials, rarer, rules));
  } else {
    fill(Btpe(trials, rarer, rules));
  }
}

}  // namespace twistate::numpy
