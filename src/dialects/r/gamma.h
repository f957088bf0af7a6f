// R's gamma variates, by two algorithms of Ahrens and Dieter.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "dialects/r/variates.h"
#include "kernels/screening.h"
#include "variates/libm_batches.h"

namespace twistate::r {

// GS (Computing 12, 1974), for a shape below 1: the hat is a power up to 1, then an exponential.
class SmallShape {
 public:
  explicit SmallShape(double shape) : shape_(shape), hat_area_(1 + 0.36787944117144233 * shape) {}

  template <class Words>
  double draw(Words& rng) const {
    for (;;) {
      const double point = hat_area_ * draw_uniform(rng);
      const auto [value, excess] = candidate_at(point);
      if (draw_exponential(rng) >= excess) return value;
    }
  }

  // Holds the excess, or the value, of every word that begins with the same bits.
  struct Range {
    double low;
    double high;
  };
  static constexpr int range_bits = 7;

  [[nodiscard]] std::vector<Range> excess_ranges() const {
    return ranges_of(&Candidate::excess, 1e-9);
  }
  [[nodiscard]] std::vector<Range> value_ranges() const {
    return ranges_of(&Candidate::value, 1e-300);
  }

  // The word whose value_of() is the same draw. Its verdicts seldom wait for the C library.
  template <class Words>
  [[gnu::always_inline]] std::uint32_t draw_word(Words& rng, const Range* excess_ranges) const {
    for (;;) {
      const std::uint32_t word = rng();
      const Range range = excess_ranges[word >> (32 - range_bits)];
      const double limit = draw_exponential(rng);
      if (limit < range.low) continue;
      if (limit >= range.high || limit >= candidate_at(point_of(word)).excess) return word;
    }
  }

  [[nodiscard]] double value_of(std::uint32_t word) const {
    const double point = point_of(word);
    return point >= 1 ? tail_value(point) : in_body(std::log(point)).value;
  }

  // The same for up to `Most` words, with no branch on them.
  template <std::size_t Most>
  void values_of(std::span<const std::uint32_t> words, double* out) const {
    std::size_t body[Most];
    std::size_t found = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const double point = point_of(words[i]);
      const double sides[] = {point, (hat_area_ - point) / shape_};
      out[i] = sides[point >= 1 ? 1 : 0];
      body[found] = i;
      found += point >= 1 ? 0 : 1;
    }
    take_logs(std::span(out, words.size()));
    for (double& value : std::span(out, words.size())) value = -value;
    const auto exp = libm_exp();
    for (const std::size_t i : std::span(body, found)) out[i] = exp(-out[i] / shape_);
  }

  // Makes an attempt for each element, and returns how many values it left at the front. The C
  // library's calls overlap when no branch lies between them.
  std::size_t attempt(Engine& rng, std::span<double> out, double scale) const {
    double points[batch];
    double limits[batch];
    const std::size_t count = std::min(batch, out.size());
    for (std::size_t i = 0; i < count; ++i) {
      points[i] = hat_area_ * draw_uniform(rng);
      limits[i] = draw_exponential(rng);
    }
    std::uint64_t room[batch];
    const auto between = [&](double low, double high) {
      return std::span(room, kernel::indices_between(points, count, low, high, room));
    };
    Candidate candidates[batch];
    for (const std::size_t i : between(1, 2)) candidates[i] = in_tail(points[i]);
    const std::span body = between(0, 1);
    take_logs(std::span(points, count));
    for (const std::size_t i : body) candidates[i] = in_body(points[i]);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      out[kept] = scale * candidates[i].value;
      kept += limits[i] >= candidates[i].excess ? 1 : 0;
    }
    return kept;
  }

 private:
  static constexpr std::size_t batch = 256;

  // Accepted if an exponential reaches the excess.
  struct Candidate {
    double value;
    double excess;
  };

  // Either part rises along the body, and again along the tail.
  [[nodiscard]] std::vector<Range> ranges_of(double Candidate::*part, double margin) const {
    std::vector<Range> ranges(1 << range_bits, {-1, std::numeric_limits<double>::infinity()});
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      const double start = hat_area_ * static_cast<double>(i) / (1 << range_bits);
      const double end = hat_area_ * static_cast<double>(i + 1) / (1 << range_bits);
      if (start < 1 && end >= 1) continue;
      ranges[i] = {candidate_at(start).*part * (1 - 1e-9) - margin,
                   candidate_at(end).*part * (1 + 1e-9) + margin};
    }
    return ranges;
  }

  [[nodiscard]] double point_of(std::uint32_t word) const { return hat_area_ * uniform_of(word); }

  [[nodiscard]] Candidate in_body(double log_point) const {
    const double value = std::exp(log_point / shape_);
    return {value, value};
  }

  [[nodiscard]] double tail_value(double point) const {
    return -std::log((hat_area_ - point) / shape_);
  }

  [[nodiscard]] Candidate in_tail(double point) const {
    const double value = tail_value(point);
    return {value, (1 - shape_) * std::log(value)};
  }

  [[nodiscard]] Candidate candidate_at(double point) const {
    return point >= 1 ? in_tail(point) : in_body(std::log(point));
  }

  double shape_;
  double hat_area_;
};

// GD (Communications of the ACM 25(1), 1982), for a shape of 1 or more. The result is
// (center + t / 2)^2, where t is nearly normal. A normal t that is rejected is made up for from the
// difference of the two densities, under a Laplace hat.
class LargeShape {
 public:
  explicit LargeShape(double shape)
      : shape_(shape),
        center_squared_(shape - 0.5),
        center_(std::sqrt(center_squared_)),
        squeeze_(5.656854 - center_ * 12),
        log_ratio_at_0_(polynomial(stirling_fit, 1 / shape)) {}

  template <class Source>
  [[gnu::always_inline]] double draw(Source& source, double scale) const {
    const double t = source.normal();
    const double root = center_ + 0.5 * t;
    if (keeps(t, source.uniform_if(t < 0))) return scale * (root * root);
    const double other_root = center_ + 0.5 * draw_difference(source.words());
    return scale * other_root * other_root;
  }

 private:
  struct Hat {
    double location;
    double spread;
    double height;
  };

  static constexpr std::array stirling_fit{2.424e-4,   2.4511e-4,  -7.388e-5,  0.00144121,
                                           0.00801191, 0.02083148, 0.04166669, 0.0};
  static constexpr std::array log_fit{0.1233795, -0.1367177, 0.1423657, -0.1662921,
                                      0.2000062, -0.250003,  0.3333333};

  [[nodiscard]] Hat make_hat() const {
    if (shape_ <= 3.686) {
      return {0.463 + center_ + 0.178 * center_squared_, 1.235,
              0.195 / center_ - 0.079 + 0.16 * center_};
    }
    if (shape_ <= 13.022) {
      return {1.654 + 0.0076 * center_squared_, 1.68 / center_ + 0.275, 0.062 / center_ + 0.024};
    }
    return {1.77, 0.75, 0.1515 / center_};
  }

  // The logarithm of t's true density over the normal one.
  [[nodiscard]] double log_ratio(double t) const {
    const double relative = t / (2 * center_);
    if (std::abs(relative) <= 0.25) {
      return log_ratio_at_0_ + 0.5 * t * t * polynomial(log_fit, relative) * relative;
    }
    return log_ratio_at_0_ - center_ * t + 0.25 * t * t +
           2 * center_squared_ * std::log(1 + relative);
  }

  // The squeeze is negative, so it keeps every t that is not, whatever the uniform.
  [[nodiscard]] bool keeps(double t, double uniform) const {
    if (squeeze_ * uniform <= t * t * t) return true;
    return center_ + 0.5 * t > 0 && std::log(1 - uniform) <= log_ratio(t);
  }

  // Whether level <= expm1(x) * factor, for a positive x. Its series settles most cases.
  static bool is_under(double level, double x, double factor) {
    const double least = x + 0.5 * x * x;
    if (level < least * factor * (1 - 1e-9)) return true;
    if (x < 1 && level > (least + 0.25 * x * x * x) * factor * (1 + 1e-9)) return false;
    return level <= std::expm1(x) * factor;
  }

  template <class Words>
  [[gnu::noinline]] double draw_difference(Words& rng) const {
    constexpr double lowest_crossing = -0.71874483771719;
    const Hat hat = make_hat();
    for (;;) {
      const double distance = draw_exponential(rng);
      const double side = 2 * draw_uniform(rng) - 1;
      const double t = hat.location + std::copysign(hat.spread * distance, side);
      if (t < lowest_crossing) continue;
      const double excess = log_ratio(t);
      if (excess > 0 &&
          is_under(hat.height * std::abs(side), excess, std::exp(distance - 0.5 * t * t))) {
        return t;
      }
    }
  }

  double shape_;
  double center_squared_;
  double center_;
  double squeeze_;
  double log_ratio_at_0_;
};

// The value for parameters that leave nothing to chance.
inline std::optional<double> constant_gamma(double shape, double scale) {
  if (shape == 0 || scale == 0) return 0;
  if (std::isinf(shape) || std::isinf(scale)) return std::numeric_limits<double>::infinity();
  return std::nullopt;
}

// For samplers that draw other things between their gammas. Neither parameter is negative.
class Gamma {
 public:
  Gamma(double shape, double scale, std::size_t draws)
      : constant_(constant_gamma(shape, scale)),
        is_small_(shape < 1),
        scale_(scale),
        small_(shape),
        large_(std::max(shape, 1.0)) {
    if (!constant_ && is_small_ && draws >= 512) ranges_ = small_.excess_ranges();
  }

  template <class Source>
  [[gnu::always_inline]] double draw(Source& source) const {
    if (constant_) return *constant_;
    if (!is_small_) return large_.draw(source, scale_);
    auto& rng = source.words();
    return scale_ * (ranges_.empty() ? small_.draw(rng)
                                     : small_.value_of(small_.draw_word(rng, ranges_.data())));
  }

 private:
  std::optional<double> constant_;
  bool is_small_;
  double scale_;
  SmallShape small_;
  LargeShape large_;
  std::vector<SmallShape::Range> ranges_;
};

}  // namespace twistate::r
