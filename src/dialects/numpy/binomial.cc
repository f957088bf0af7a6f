// Both methods are from Kachitvichyanukul and Schmeiser, Communications of the ACM 31(2), 1988,
// and take p <= 1/2.
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "dialects/numpy/counts.h"
#include "dialects/numpy/reals.h"
#include "variates/attempts.h"
#include "variates/btpe.h"

namespace twistate::numpy {
namespace {

double real(std::int64_t count) { return static_cast<double>(count); }

// Walks up the distribution function, and starts again ten deviations past the mean.
class Inversion {
 public:
  Inversion(std::int64_t n, double p, BinomialRules rules) : n_(n), p_(p) {
    const double log_q = rules == BinomialRules::frozen ? std::log(q_) : std::log1p(-p);
    mass_at_zero_ = std::exp(real(n) * log_q);
    const double mean = real(n) * p;
    last_ = floor_to_count(std::min(real(n), mean + 10 * std::sqrt(mean * q_ + 1)));
  }

  static constexpr std::size_t uniforms_per_attempt = 1;

  std::int64_t attempt(const double* uniform) const {
    double u = *uniform;
    double mass = mass_at_zero_;
    for (std::int64_t k = 0; k <= last_; ++k) {
      if (u <= mass) return k;
      u -= mass;
      mass = mass_after(k, mass);
    }
    return -1;
  }

  [[nodiscard]] std::vector<double> masses() const {
    std::vector<double> masses(static_cast<std::size_t>(last_) + 1, mass_at_zero_);
    for (std::size_t k = 1; k < masses.size(); ++k) {
      masses[k] = mass_after(static_cast<std::int64_t>(k) - 1, masses[k - 1]);
    }
    return masses;
  }

 private:
  [[nodiscard]] double mass_after(std::int64_t k, double mass) const {
    return real(n_ - k) * p_ * mass / (real(k + 1) * q_);
  }

  std::int64_t n_;
  double p_;
  double q_ = 1 - p_;
  double mass_at_zero_;
  std::int64_t last_;
};

// RandomState keeps two slips in Stirling's series.
template <bool Frozen>
struct BtpeRules {
  static std::int64_t to_count(double x) { return floor_to_count(x); }
  static double body_width(double height) { return 1 + 2 * height; }
  static double level(double top, double mode, double x, double radius) {
    return top - std::abs(mode - x + 0.5) / radius;
  }
  using Wrapping = std::int64_t;
  static constexpr double sixth = 1.0 / 6;
  static constexpr double stirling_lead = Frozen ? 13680 : 13860;
  static constexpr double stirling_sign = Frozen ? 1 : -1;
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
  const auto uniform = [&rng] { return draw_real<double>(rng); };
  const auto finish = [=](std::int64_t count) { return mirrored ? trials - count : count; };
  const auto fill_singly = [&](const auto& method) {
    for (std::int64_t& value : Watched(rng, out)) value = finish(draw_count(method, uniform));
  };
  const auto fill = [&](const auto& btpe) {
    if (out.size() < many_counts || !btpe.has_judge()) return fill_singly(btpe);
    fill_by_attempts<2>(rng, out, btpe, convert_reals, finish);
  };
  if (rules == BinomialRules::corrected && (trials == 0 || p == 0)) {
    std::fill(out.begin(), out.end(), 0);  // RandomState draws even for these
  } else if (rarer * real(trials) <= 30) {
    const Inversion inversion(trials, rarer, rules);
    if (!repays_table(out.size(), rarer * real(trials))) return fill_singly(inversion);
    fill_by_attempts<2>(rng, out, TabledInversion(inversion, out.size()), convert_reals, finish);
  } else if (rules == BinomialRules::frozen) {
    fill(Btpe<BtpeRules<true>>(trials, rarer));
  } else {
    fill(Btpe<BtpeRules<false>>(trials, rarer));
  }
}

}  // namespace twistate::numpy
