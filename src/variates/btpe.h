// BTPE, a binomial for p <= 1/2 and a mean of 30 or more: Kachitvichyanukul and Schmeiser,
// Communications of the ACM 31(2), 1988. It rejects from a triangle, two parallelograms and two
// exponential tails around the mode.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "kernels/verdicts.h"

namespace twistate {

// A candidate count, or -1 for one that is negative or does not fit.
inline std::int64_t floor_to_count(double x) {
  return x >= 0 && x < 0x1p63 ? static_cast<std::int64_t>(x) : -1;
}

// -ln of the mass at a count, as a share of that at the mode. Both are given by their distance from
// the peak, (n + 1) p, after adding a half. With V = (n + 1) p q = 1 / inverse, the logarithm of
// the ratio of neighbours at peak + t is -t / V + (q - p) t^2 / (2 V^2), to within 2/3 |t / V|^3.
[[gnu::always_inline]] inline double mass_decay(double count, double mode, double p,
                                                double inverse) {
  const double skew = (1 - 2 * p) * (1.0 / 3) * inverse;
  const auto integral = [skew](double t) { return t * t * (1 - skew * t); };
  return (integral(count) - integral(mode)) * (0.5 * inverse);
}

template <class Rules>
class BtpeBand;

// A method as in attempts.h. Where the peers round or slip differently, `Rules` has their way:
//   to_count(x)              the whole part, negative if it is to be rejected
//   body_width(height)       1 + 2 height
//   level(top, mode, x, r)   top - |mode + 1/2 - x| / r, or more than 1 to reject
//   Wrapping                 the signed type in which a distance is squared
//   sixth, stirling_lead     1/6 and 13860
//   stirling_sign            of the last two of Stirling's terms: -1 is right, the paper has 1
template <class Rules>
class Btpe {
 public:
  Btpe(std::int64_t n, double p) : n_(n), p_(p) {}

  static constexpr std::size_t uniforms_per_attempt = 2;

  [[gnu::always_inline]] std::int64_t attempt(const double* uniforms) const {
    const double u = uniforms[0] * right_tail_end_;
    const double v = uniforms[1];
    if (u <= radius_) return Rules::to_count(center_ - radius_ * v + u);
    std::int64_t y = 0;
    double level = 0;
    if (u <= parallelograms_end_) {
      const double x = left_ + (u - radius_) / height_;
      y = Rules::to_count(x);
      level = Rules::level(v * height_ + 1, real(mode_), x, radius_);
      if (level > 1) return -1;
    } else if (u <= left_tail_end_) {
      y = Rules::to_count(left_ + std::log(v) / left_rate_);
      level = v * (u - parallelograms_end_) * left_rate_;
    } else {
      y = Rules::to_count(right_ - std::log(v) / right_rate_);
      level = v * (u - left_tail_end_) * right_rate_;
    }
    return y >= 0 && y <= n_ && !exceeds_mass(level, y) ? y : -1;
  }

  // Beyond this the kernel's margins, which grow with n, leave too many doubts.
  [[nodiscard]] bool has_judge() const { return n_ < std::int64_t{1} << 44; }

  void judge(const double* uniforms, std::size_t attempts, double* verdicts) const {
    const double mode = real(mode_);
    const kernel::BtpeHat hat{
        .n = real(n_),
        .mode = mode,
        .variance = variance_,
        .log_step = std::log((real(n_) + 1 - mode) * p_ / ((mode + 1) * q_)),
        .radius = radius_,
        .height = height_,
        .left_rate = left_rate_,
        .right_rate = right_rate_,
        .parallelograms_end = parallelograms_end_,
        .left_tail_end = left_tail_end_,
        .right_tail_end = right_tail_end_,
        .stirling_lead = Rules::stirling_lead / 166320,
        .stirling_sign = Rules::stirling_sign,
        .longest_step = std::sqrt(real(std::numeric_limits<typename Rules::Wrapping>::max()))};
    kernel::judge_btpe(uniforms, attempts, hat, verdicts);
  }

 private:
  friend class BtpeBand<Rules>;

  static constexpr double sixth = 1.0 / 6;

  static double real(std::int64_t count) { return static_cast<double>(count); }
  static double tail_rate(double slope) { return slope * (1 + slope / 2); }

  // Whether `level` is above the mass at y, as a share of that at the mode.
  [[nodiscard]] bool exceeds_mass(double level, std::int64_t y) const {
    const auto steps = static_cast<std::uint64_t>(std::abs(y - mode_));
    const auto k = static_cast<double>(steps);
    if (k >= variance_ / 2 - 1) return level > mass_ratio(y);
    if (k <= 20) return exceeds_near_mass(level, y, k);
    const double estimate =
        real(static_cast<typename Rules::Wrapping>(0 - steps * steps)) / (2 * variance_);
    const double error = k / variance_ * ((k * (k / 3 + 0.625) + Rules::sixth) / variance_ + 0.5);
    const double log_level = std::log(level);
    if (log_level < estimate - error) return false;
    return log_level > estimate + error || log_level > log_mass_ratio(y);
  }

  // The peers multiply out k ratios. The series settles most cases without that.
  [[nodiscard]] bool exceeds_near_mass(double level, std::int64_t y, double k) const {
    const double inverse = 1 / (peak_ * q_);
    const double estimate = -mass_decay(real(y) + 0.5 - peak_, center_ - peak_, p_, inverse);
    const double cubes = k * (k + 1) * k * (k + 1) * inverse;
    const double error = (cubes + k / 4) * sixth * inverse * inverse + 1e-9;
    const double excess = std::log(level) - estimate;
    return has_judge() && std::abs(excess) > error ? excess > 0 : level > mass_ratio(y);
  }

  [[nodiscard]] double mass_ratio(std::int64_t y) const {
    const double odds = p_ / q_;
    // n + 1 wraps for the largest n, and NumPy's values show it.
    const double scaled_odds =
        odds * real(static_cast<std::int64_t>(static_cast<std::uint64_t>(n_) + 1));
    double ratio = 1;
    for (std::int64_t i = mode_ + 1; i <= y; ++i) ratio *= scaled_odds / real(i) - odds;
    for (std::int64_t i = y + 1; i <= mode_; ++i) ratio /= scaled_odds / real(i) - odds;
    return ratio;
  }

  // By Stirling's series.
  [[nodiscard]] double log_mass_ratio(std::int64_t y) const {
    const auto correction = [](double x) {
      const double square = x * x;
      return (Rules::stirling_lead -
              (462 - (132 - (99 - 140 / square) / square) / square) / square) /
             x / 166320;
    };
    constexpr double sign = Rules::stirling_sign;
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
  double q_ = 1 - p_;
  double variance_ = real(n_) * p_ * q_;
  double peak_ = real(n_) * p_ + p_;
  std::int64_t mode_ = floor_to_count(peak_);

  // The triangle, and the shapes beside it.
  double center_ = real(mode_) + 0.5;
  double radius_ = real(static_cast<std::int64_t>(2.195 * std::sqrt(variance_) - 4.6 * q_)) + 0.5;
  double left_ = center_ - radius_;
  double right_ = center_ + radius_;
  double height_ = 0.134 + 20.5 / (15.3 + real(mode_));
  double left_rate_ = tail_rate((peak_ - left_) / (peak_ - left_ * p_));
  double right_rate_ = tail_rate((right_ - peak_) / (right_ * q_));

  // Running totals of their areas. The triangle's is its radius.
  double parallelograms_end_ = radius_ * Rules::body_width(height_);
  double left_tail_end_ = parallelograms_end_ + height_ / left_rate_;
  double right_tail_end_ = left_tail_end_ + height_ / right_rate_;
};

}  // namespace twistate
