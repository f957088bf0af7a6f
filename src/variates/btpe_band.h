// BTPE for any number of trials in a narrow band, with one set-up. Across the band the hat's radius
// stays the same, and its height and area hardly change. Close calls and tails go to Btpe.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "variates/btpe.h"
#include "variates/rough_decay.h"

namespace twistate {

template <class Rules>
class BtpeBand {
 public:
  BtpeBand(std::int64_t first, std::int64_t last, double p) : first_(first, p) {
    const Btpe<Rules> end(last, p);
    const double radius = first_.radius_;
    constexpr auto wraps =
        static_cast<double>(std::numeric_limits<typename Rules::Wrapping>::max());
    if (end.radius_ != radius || radius * radius > wraps) return;
    // With V = (n + 1) p q, a tail that starts d from the peak has an area of
    // height (V / d + 1/2 - 1 / (2 + slope)), and the two d are the radius, give or take a half.
    const auto area = [&](double height, double spans, double d, double v) {
      return radius + height * (2 * radius + spans + 1 - 1 / (2 + d / (v + p * d)) -
                                1 / (2 + d / (v + end.q_ * d)));
    };
    const double low = first_.peak_ * end.q_;
    const double high = end.peak_ * end.q_;
    double least = end.right_tail_end_;
    double most = least;
    if (first < last) {
      least = area(end.height_, 2 * low / radius, radius - 0.5, high);
      most = area(first_.height_, 2 * high / (radius - 0.25 / radius), radius + 0.5, low);
    }
    const double rounding = 1e-9 + radius * 0x1p-44 + end.peak_ * 0x1p-51;
    const double fall = first_.height_ - end.height_;
    radius_ = radius;
    area_ = (least + most) / 2;
    height_ = end.height_;
    stretch_ = 1 / height_;
    area_error_ = (most - least) / 2 + rounding;
    body_error_ = ((most - least) / 2 + 2 * radius * fall) * stretch_ + rounding;
    // The rounding in Stirling's series grows with n, but counts only between Btpe's squeezes.
    const double noise = std::min(static_cast<double>(last) * 0x1p-48, 25 / radius);
    level_error_ = fall + body_error_ / radius + noise + 2e-4;
  }

  // As Btpe(n, p).attempt(uniforms).
  [[gnu::always_inline]] std::int64_t attempt(std::int64_t n, const double* uniforms) const {
    const double u = uniforms[0] * area_;
    const double v = uniforms[1];
    const double peak = static_cast<double>(n) * p_ + p_;
    const auto mode = static_cast<std::int64_t>(peak);
    const std::int64_t left = mode - static_cast<std::int64_t>(radius_);
    if (u < radius_ - area_error_) {
      const double x = radius_ * (1 - v) + u;
      if (is_clear(x, area_error_)) return left + static_cast<std::int64_t>(x);
    } else if (const double x = (u - radius_) * stretch_;
               std::abs(x - radius_) < radius_ - body_error_ && is_clear(x, body_error_)) {
      const std::int64_t y = left + static_cast<std::int64_t>(x);
      const double inverse = 1 / (peak * (1 - p_));
      const double t = static_cast<double>(y) + 0.5 - peak;
      const double t_mode = static_cast<double>(mode) + 0.5 - peak;
      const double mass = rough_decay(mass_decay(t, t_mode, p_, inverse));
      // The error covers the rest of the series, and the slips in Stirling's.
      const double reach = (std::abs(t) + 1) * (std::abs(t) + 1) * inverse;
      const double error = level_error_ + mass * inverse * (0.25 + 0.2 * reach * reach);
      const double excess = v * height_ + 1 - std::abs(x - radius_) / radius_ - mass;
      if (std::abs(excess) > error) return excess < 0 ? y : -1;
    }
    return attempt_exactly(n, uniforms);
  }

 private:
  static bool is_clear(double x, double error) {
    return static_cast<std::int64_t>(x - error) == static_cast<std::int64_t>(x + error);
  }

  [[gnu::noinline]] std::int64_t attempt_exactly(std::int64_t n, const double* uniforms) const {
    return n == first_.n_ ? first_.attempt(uniforms) : Btpe<Rules>(n, p_).attempt(uniforms);
  }

  Btpe<Rules> first_;
  double p_ = first_.p_;
  // These values leave every attempt to Btpe.
  double radius_ = 0;
  double area_ = 0;
  double area_error_ = 0;
  double height_ = 0;
  double stretch_ = 0;
  double body_error_ = 0;  // of a position in the parallelograms
  double level_error_ = 0;
};

}  // namespace twistate
