#include <algorithm>
#include <cmath>
#include <functional>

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

// Transformed rejection with squeeze: Hörmann, Insurance: Mathematics and Economics 12, 1993.
class Ptrs {
 public:
  explicit Ptrs(double lam) {
    hat_.mean = lam;
    hat_.log_mean = std::log(lam);
    hat_.b = 0.931 + 2.53 * std::sqrt(lam);
    hat_.a = -0.059 + 0.02483 * hat_.b;
    hat_.log_area = std::log(1.1239 + 1.1328 / (hat_.b - 3.4));
    hat_.squeeze = 0.9277 - 3.6224 / (hat_.b - 2);
  }

  static constexpr std::size_t uniforms_per_attempt = 2;

  [[gnu::always_inline]] std::int64_t attempt(const double* uniforms) const {
    const auto& [lam, log_lam, b, a, log_area, squeeze] = hat_;
    const double u = uniforms[0] - 0.5;
    const double v = uniforms[1];
    const double margin = 0.5 - std::abs(u);
    const std::int64_t k = floor_to_count((2 * a / margin + b) * u + lam + 0.43);
    if (margin >= 0.07 && v <= squeeze) return k;
    if (k < 0 || (margin < 0.013 && v > margin)) return -1;
    const double level = std::log(v) + log_area - std::log(a / (margin * margin) + b);
    return level <= static_cast<double>(k) * log_lam - lam - log_factorial(k) ? k : -1;
  }

  void judge(const double* uniforms, std::size_t attempts, double* verdicts) const {
    kernel::judge_ptrs(uniforms, attempts, hat_, verdicts);
  }

 private:
  kernel::PtrsHat hat_{};
};

}  // namespace

void fill_poissons(Engine& rng, std::span<std::int64_t> out, double lam) {
  const double largest = 0x1p63 - std::sqrt(0x1p63) * 10;
  require(lam >= 0 && lam <= largest, "lam must be from 0 to ", largest, ", but is ", lam);
  if (lam == 0) {
    std::fill(out.begin(), out.end(), 0);
  } else if (lam < 10) {
    fill_by_products(rng, out, lam);
  } else if (const Ptrs ptrs(lam); out.size() >= many_counts) {
    fill_by_attempts<2>(rng, out, ptrs, convert_reals, std::identity());
  } else {
    const auto uniform = [&rng] { return draw_real<double>(rng); };
    for (std::int64_t& value : out) value = draw_count(ptrs, uniform);
  }
}

}  // namespace twistate::numpy
