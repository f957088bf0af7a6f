// rbinom, by Kachitvichyanukul and Schmeiser's BINV and BTPE (Communications of the ACM 31(2),
// 1988), with the departures that R 4.2 makes from them.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <optional>

#include "base/fail.h"
#include "dialects/r/binomial_quantile.h"
#include "dialects/r/counts.h"
#include "dialects/r/variates.h"
#include "twistate/r.h"

namespace twistate::r {
namespace {

// The distribution of whichever is rarer, successes or failures.
struct Trials {
  Trials(double size, double prob)
      : n(size), p(std::min(prob, 1 - prob)), q(1 - p), odds(p / q), counts_failures(prob > 0.5) {}

  // P(count) / P(count - 1).
  [[nodiscard]] double step_ratio(double count) const { return odds * (n + 1) / count - odds; }

  [[nodiscard]] double successes(double count) const { return counts_failures ? n - count : count; }

  double n;
  double p;
  double q;
  double odds;
  bool counts_failures;
};

// By squaring, which rounds differently from std::pow.
double whole_power(double base, std::uint32_t exponent) {
  double power = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) {
    if ((exponent & 1) != 0) power *= base;
  }
  return power;
}

// BINV, for a mean below 30.
class Inversion {
 public:
  explicit Inversion(const Trials& trials)
      : trials_(trials), mass_at_0_(whole_power(trials.q, static_cast<std::uint32_t>(trials.n))) {}

  double draw(Engine& rng) const {
    constexpr int largest_count = 111;
    for (;;) {
      double remaining = draw_uniform(rng);
      double mass = mass_at_0_;
      for (int count = 0; count <= largest_count; ++count) {
        if (remaining < mass) return trials_.successes(count);
        remaining -= mass;
        mass *= trials_.step_ratio(count + 1);
      }
    }
  }

 private:
  Trials trials_;
  double mass_at_0_;
};

// What Stirling's formula lacks of log(gamma(x)).
double stirling_remainder(double x) {
  const double square = x * x;
  return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320;
}

// BTPE. The hat is a triangle on the mode, two parallelograms, and two exponential tails. Heights
// are relative to the mass at the mode.
class Rejection {
 public:
  explicit Rejection(const Trials& trials) : trials_(trials) {
    const double mean = trials.n * trials.p;
    const double peak = mean + trials.p;
    variance_ = mean * trials.q;
    mode_ = std::floor(peak);
    center_ = mode_ + 0.5;
    half_width_ = std::floor(2.195 * std::sqrt(variance_) - 4.6 * trials.q) + 0.5;
    left_ = center_ - half_width_;
    right_ = center_ + half_width_;
    thickness_ = 0.134 + 20.5 / (15.3 + mode_);
    const auto decay = [](double slope) { return slope * (1 + 0.5 * slope); };
    left_decay_ = decay((peak - left_) / (peak - left_ * trials.p));
    right_decay_ = decay((right_ - peak) / (right_ * trials.q));
    body_area_ = half_width_ * (1 + thickness_ + thickness_);
    body_and_left_area_ = body_area_ + thickness_ / left_decay_;
    total_area_ = body_and_left_area_ + thickness_ / right_decay_;
  }

  double draw(Engine& rng) const {
    for (;;) {
      const double area = draw_uniform(rng) * total_area_;
      const double uniform = draw_uniform(rng);
      if (area <= half_width_) {
        return trials_.successes(whole_part(center_ - half_width_ * uniform + area));
      }
      const std::optional<Point> point = outside_triangle(area, uniform);
      if (point && is_under_mass(*point)) return trials_.successes(point->count);
    }
  }

 private:
  struct Point {
    double count;
    double height;
  };

  // Towards zero, so the left tail gives 0 down to -1.
  static double whole_part(double x) { return static_cast<double>(static_cast<std::int64_t>(x)); }

  [[nodiscard]] std::optional<Point> outside_triangle(double area, double uniform) const {
    if (area <= body_area_) {
      const double x = left_ + (area - half_width_) / thickness_;
      const double height = uniform * thickness_ + 1 - std::abs(center_ - x) / half_width_;
      if (height <= 0 || height > 1) return std::nullopt;
      return Point{whole_part(x), height};
    }
    const Point point = area <= body_and_left_area_
                            ? Point{whole_part(left_ + std::log(uniform) / left_decay_),
                                    uniform * (area - body_area_) * left_decay_}
                            : Point{whole_part(right_ - std::log(uniform) / right_decay_),
                                    uniform * (area - body_and_left_area_) * right_decay_};
    if (point.count < 0 || point.count > trials_.n) return std::nullopt;
    return point;
  }

  [[nodiscard]] bool is_under_mass(const Point& point) const {
    const double gap = std::abs(point.count - mode_);
    if (gap <= 20 || gap >= variance_ / 2 - 1) return point.height <= mass_by_steps(point.count);

    // R squares the gap in 32 bits. From 46,341 on that wraps around, and fattens the tails.
    const auto whole_gap = static_cast<std::uint32_t>(gap);
    const double estimate = static_cast<std::int32_t>(0U - whole_gap * whole_gap) / (2 * variance_);
    const double margin =
        gap / variance_ * ((gap * (gap / 3 + 0.625) + 0.1666666666666) / variance_ + 0.5);
    const double log_height = std::log(point.height);
    if (log_height < estimate - margin) return true;
    return log_height <= estimate + margin && log_height <= log_mass_by_stirling(point.count);
  }

  [[nodiscard]] double mass_by_steps(double count) const {
    const auto first = static_cast<std::int64_t>(std::min(count, mode_)) + 1;
    const auto last = static_cast<std::int64_t>(std::max(count, mode_));
    double mass = 1;
    for (std::int64_t i = first; i <= last; ++i) {
      const double ratio = trials_.step_ratio(static_cast<double>(i));
      mass = count > mode_ ? mass * ratio : mass / ratio;
    }
    return mass;
  }

  // The last two remainders belong subtracted. The paper adds them, and so does R 4.2.
  [[nodiscard]] double log_mass_by_stirling(double count) const {
    const double mode_hits = mode_ + 1;
    const double mode_misses = trials_.n + 1 - mode_;
    const double hits = count + 1;
    const double misses = trials_.n + 1 - count;
    return center_ * std::log(mode_hits / hits) +
           (trials_.n - mode_ + 0.5) * std::log(mode_misses / misses) +
           (count - mode_) * std::log(misses * trials_.p / (hits * trials_.q)) +
           stirling_remainder(mode_hits) + stirling_remainder(mode_misses) +
           stirling_remainder(hits) + stirling_remainder(misses);
  }

  Trials trials_;
  double variance_;
  double mode_;
  double center_;
  double half_width_;  // of the triangle, and so its area too
  double left_;
  double right_;
  double thickness_;  // of the parallelograms
  double left_decay_;
  double right_decay_;
  double body_area_;
  double body_and_left_area_;
  double total_area_;
};

// One word a value, for sizes beyond R's integers.
struct HugeSize {
  double draw(Engine& rng) const { return upper_binomial_quantile(draw_uniform(rng), size, prob); }

  double size;
  double prob;
};

template <class Count>
void fill_binomial(Engine& rng, std::span<Count> out, double size, double prob) {
  require(std::isfinite(size) && size >= 0 && size == std::floor(size),
          "rbinom: size must be a whole number, at least 0, not ", size);
  require(prob >= 0 && prob <= 1, "rbinom: prob must be from 0 to 1, not ", prob);
  require_room<Count>("rbinom: size", size);
  const Trials trials(size, prob);
  if (size == 0 || prob == 0) {
    std::fill(out.begin(), out.end(), 0);
  } else if (prob == 1) {
    std::fill(out.begin(), out.end(), static_cast<Count>(size));
  } else if (size >= std::numeric_limits<std::int32_t>::max()) {
    fill_counts(rng, out, HugeSize{size, prob});
  } else if (trials.n * trials.p < 30) {
    fill_counts(rng, out, Inversion(trials));
  } else {
    fill_counts(rng, out, Rejection(trials));
  }
}

}  // namespace

void Generator::rbinom(std::span<std::int64_t> out, double size, double prob) {
  fill_binomial(engine_, out, size, prob);
}

void Generator::rbinom(std::span<double> out, double size, double prob) {
  fill_binomial(engine_, out, size, prob);
}

std::int64_t Generator::rbinom(double size, double prob) {
  std::int64_t count = 0;
  rbinom({&count, 1}, size, prob);
  return count;
}

}  // namespace twistate::r
