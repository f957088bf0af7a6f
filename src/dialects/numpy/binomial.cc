// Both methods are from Kachitvichyanukul and Schmeiser, Communications of the ACM 31(2), 1988,
// and take p <= 1/2.
#include <algorithm>
#include <cmath>
#include <limits>

#include "dialects/numpy/counts.h"
#include "dialects/numpy/reals.h"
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

  template <class Uniform>
  std::int64_t operator()(const Uniform& uniform) const {
    for (;;) {
      double u = uniform();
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
  const auto uniform = [&rng] { return twistate::uniform<double>(rng); };
  const auto fill = [&](const auto& draw) {
    for (std::int64_t& value : Watched(rng, out))
      value = mirrored ? trials - draw(uniform) : draw(uniform);
  };
  if (rules == BinomialRules::corrected && (trials == 0 || p == 0)) {
    std::fill(out.begin(), out.end(), 0);  // RandomState draws even for these
  } else if (rarer * real(trials) <= 30) {
    fill(Inversion(trials, rarer, rules));
  } else if (rules == BinomialRules::frozen) {
    fill(Btpe<BtpeRules<true>>(trials, rarer));
  } else {
    fill(Btpe<BtpeRules<false>>(trials, rarer));
  }
}

}  // namespace twistate::numpy
