#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <numbers>

#include "dialects/numpy/counts.h"
#include "dialects/numpy/reals.h"
#include "variates/attempts.h"
#include "variates/btpe.h"

namespace twistate::numpy {
namespace {

// log(k!) by Stirling's series, from 6! downwards for small k. Acceptance depends on its rounding,
// so std::lgamma will not do.
double log_factorial(std::int64_t k) {
  // B(2j) / (2j (2j - 1)), from j = 10 down, to the digits that NumPy has.
  constexpr double series[] = {-1.39243221690590,     1.796443723688307e-1,  -2.955065359477124e-2,
                               6.410256410256410e-3,  -1.917526917526918e-3, 8.417508417508418e-4,
                               -5.952380952380952e-4, 7.936507936507937e-4,  -2.777777777777778e-3,
                               8.333333333333333e-2};
  constexpr double log_two_pi = 1.8378770664093453;
  if (k < 2) return 0;
  const double x = std::max(static_cast<double>(k) + 1, 7.0);
  const double inverse_square = (1 / x) * (1 / x);
  double sum = 0;
  for (const double coefficient : series) sum = sum * inverse_square + coefficient;
  double result = sum / x + log_two_pi / 2 + (x - 0.5) * std::log(x) - x;
  for (int factor = 6; factor > k; --factor) result -= std::log(factor);
  return result;
}

// Counts the uniforms whose product stays above exp(-lam).
void fill_by_products(Engine& rng, std::span<std::int64_t> out, double lam) {
  const double limit = std::exp(-lam);
  for (std::int64_t& value : Watched(rng, out)) {
    std::int64_t count = 0;
    double product = draw_real<double>(rng);
    for (; product > limit; ++count) product *= draw_real<double>(rng);
    value = count;
  }
}

// Transformed rejection with squeeze: Hörmann, Insurance: Mathematics and Economics 12, 1993. This
// is the part that needs no logarithm.
struct PtrsShape {
  // An attempt, in the terms of the paper.
  struct Point {
    double v;
    double margin;
    std::int64_t k;
  };

  [[nodiscard, gnu::always_inline]] Point point_at(const double* uniforms) const {
    const double u = uniforms[0] - 0.5;
    const double margin = 0.5 - std::abs(u);
    return {uniforms[1], margin, floor_to_count(unrounded_at(u, margin))};
  }
  [[nodiscard]] double unrounded_at(double u, double margin) const {
    return (2 * a / margin + b) * u + lam + 0.43;
  }

  [[nodiscard]] bool is_inside(const Point& at) const {
    return at.margin >= 0.07 && at.v <= squeeze;
  }
  static bool is_outside(const Point& at) {
    return at.k < 0 || (at.margin < 0.013 && at.v > at.margin);
  }
  [[nodiscard]] double area() const { return 1.1239 + 1.1328 / (b - 3.4); }

  double lam;
  double b = 0.931 + 2.53 * std::sqrt(lam);
  double a = -0.059 + 0.02483 * b;
  double squeeze = 0.9277 - 3.6224 / (b - 2);
};

class Ptrs : PtrsShape {
 public:
  explicit Ptrs(double mean) : PtrsShape{mean} {}

  static constexpr std::size_t uniforms_per_attempt = 2;

  [[gnu::always_inline]] std::int64_t attempt(const double* uniforms) const {
    const Point at = point_at(uniforms);
    if (is_inside(at)) return at.k;
    if (is_outside(at)) return -1;
    const double level = std::log(at.v) + log_area_ - std::log(a / (at.margin * at.margin) + b);
    return level <= static_cast<double>(at.k) * log_lam_ - lam - log_factorial(at.k) ? at.k : -1;
  }

  void judge(const double* uniforms, std::size_t attempts, double* verdicts) const {
    kernel::judge_ptrs(uniforms, attempts, {lam, log_lam_, b, a, log_area_, squeeze}, verdicts);
  }

 private:
  double log_lam_ = std::log(lam);
  double log_area_ = std::log(area());
};

// Bounds on the v up to which PTRS accepts, by half octaves of the mean and bins of the first
// uniform. They settle most attempts of a mean that is used once, without waiting for its hat.
class PtrsLimits {
 public:
  struct Limits {
    float accepted_below = 0;
    float rejected_above = 1;
  };

  // The limit is so smooth that the corners of a cell bound it, but for a little slack.
  PtrsLimits() {
    Edge low = edge_at(least_rejected_lam);
    for (std::size_t band = 0; band < bands; ++band) {
      const auto end = std::bit_cast<double>(first_bits + (std::uint64_t{band + 1} << band_bits));
      const Edge high = edge_at(band + 1 < bands ? end : largest);
      const auto slack = static_cast<float>(1.005 + 0.2 / end);
      for (std::size_t bin = 0; bin < bins; ++bin) {
        const auto [least, most] =
            std::minmax({low[bin][0], low[bin][1], low[bin + 1][0], low[bin + 1][1], high[bin][0],
                         high[bin][1], high[bin + 1][0], high[bin + 1][1]});
        cells_[band][bin] = {least * 0.995F, std::max(most * slack, least_margin)};
      }
      low = high;
    }
  }

  [[nodiscard]] Limits at(double lam, double uniform) const {
    if (lam >= largest) return {};
    const std::uint64_t band = (std::bit_cast<std::uint64_t>(lam) - first_bits) >> band_bits;
    return cells_[std::min<std::uint64_t>(band, bands - 1)][static_cast<unsigned>(uniform * bins)];
  }

 private:
  static constexpr std::size_t bands = 24;
  static constexpr std::size_t bins = 128;
  static constexpr auto first_bits = std::bit_cast<std::uint64_t>(8.0);
  static constexpr int band_bits = 51;
  static constexpr double largest = 0x1p32;       // beyond it, NumPy's rounding matters
  static constexpr float least_margin = 0.0131F;  // see is_outside

  // At each end of a bin, the least and the greatest limit that rounding k down can give.
  using Edge = std::array<std::array<float, 2>, bins + 1>;

  static Edge edge_at(double lam) {
    const PtrsShape shape{lam};
    const double log_lam = std::log(lam);
    const auto mass = [&](double k) {
      const double x = std::max(k, 0.0) + 1;
      const double series = (1 - 1 / (30 * x * x)) / (12 * x);
      return std::exp((x - 1) * log_lam - lam - (x - 0.5) * std::log(x) + x - series) /
             std::sqrt(2 * std::numbers::pi);
    };
    Edge edge{};
    for (std::size_t i = 0; i <= bins; ++i) {
      const double u = std::clamp(static_cast<double>(i) / bins - 0.5, -0.487, 0.487);
      const double margin = 0.5 - std::abs(u);
      const double k = shape.unrounded_at(u, margin);
      const double slope = (shape.a / (margin * margin) + shape.b) / shape.area();
      const auto [least, most] = std::minmax({mass(k - 1) * slope, mass(k) * slope});
      edge[i] = {static_cast<float>(k < 1 || margin < least_margin ? 0 : least),
                 static_cast<float>(margin > 0.06 ? std::max(most, shape.squeeze) : most)};
    }
    return edge;
  }

  Limits cells_[bands][bins];
};

}  // namespace

// NumPy's last test takes five logarithms. Two decide it, unless it is closer than Stirling's
// series and the rounding can tell.
std::int64_t draw_large_poisson(Engine& rng, double lam) noexcept {
  static const PtrsLimits table;
  const PtrsShape shape{lam};
  for (;;) {
    const double uniforms[] = {draw_real<double>(rng), draw_real<double>(rng)};
    const PtrsLimits::Limits limits = table.at(lam, uniforms[0]);
    if (uniforms[1] > limits.rejected_above) continue;
    const PtrsShape::Point at = shape.point_at(uniforms);
    if (at.v < limits.accepted_below) return at.k;
    if (shape.is_inside(at)) return at.k < 0 ? unfit_count : at.k;
    if (PtrsShape::is_outside(at)) continue;
    const auto k = static_cast<double>(at.k);
    const double inverse = 1 / (k + 1);
    const double square = at.margin * at.margin;
    const double height = at.v * shape.area() * square / (shape.a + shape.b * square);
    const double room = k * std::log(lam * inverse) + (k + 1 - lam) - inverse * (1.0 / 12) -
                        0.5 * std::log(height * height * 2 * std::numbers::pi * (k + 1));
    const double doubt = 0.003 * inverse * inverse * inverse + 1e-9 + (k + lam) * 0x1p-43;
    if (std::abs(room) > doubt ? room > 0 : Ptrs(lam).attempt(uniforms) >= 0) return at.k;
  }
}

void fill_poissons(Engine& rng, std::span<std::int64_t> out, double lam) {
  const double largest = largest_lam();
  require(lam >= 0 && lam <= largest, "lam must be from 0 to ", largest, ", but is ", lam);
  if (lam == 0) {
    std::fill(out.begin(), out.end(), 0);
  } else if (lam < least_rejected_lam) {
    fill_by_products(rng, out, lam);
  } else if (const Ptrs ptrs(lam); out.size() >= many_counts) {
    fill_by_attempts<2>(rng, out, ptrs, convert_reals, std::identity());
  } else {
    const auto uniform = [&rng] { return draw_real<double>(rng); };
    for (std::int64_t& value : out) value = draw_count(ptrs, uniform);
  }
}

}  // namespace twistate::numpy
