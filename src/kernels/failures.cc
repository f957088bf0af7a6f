// Counts of failures: geometric and negative binomial. kernels/counts.h declares them.
#include <cmath>
#include <utility>

#include "kernels/counts.h"
#include "kernels/dispatch.h"
#include "kernels/normal.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/failures.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/counts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

// 1 / ln(1 - p). The quotient cancels the rounding of 1 - p. For p = 1, any scale will do that
// makes every count 0.
HWY_INLINE double geometric_scale(double p) {
  const double rounded = std::max(1 - p, 0x1p-64);
  if (rounded == 1) return -1 / p;
  return (1 - rounded) / (p * hn::GetLane(log_of_normal(OneLane(), hn::Set(OneLane(), rounded))));
}

// Converting it to an integer rounds it down.
template <class D>
HWY_INLINE hn::Vec<D> waiting_time(D d, hn::Vec<D> u, double scale) {
  return hn::Mul(log_of_normal(d, hn::Sub(hn::Set(d, 1), u)), hn::Set(d, scale));
}

std::int64_t geometric_attempt(Geometric law, std::uint64_t first) {
  return only_count(waiting_time(OneLane(), open_unit_of(first), geometric_scale(law.p)));
}

HWY_FLATTEN std::size_t keep_geometric(Geometric law, const std::uint64_t* bits,
                                       std::size_t attempts, std::int64_t* out) {
  const double scale = geometric_scale(law.p);
  return keep_attempts<1>(bits, attempts, out, [&](const std::uint64_t* at) HWY_ATTR {
    return waiting_time(Group(), open_unit_at(Group(), at), scale);
  });
}

template <class D>
HWY_INLINE hn::Vec<D> search_failures(D d, NegativeBinomial law, hn::Vec<D> u) {
  const auto successes = hn::Set(d, law.successes);
  const auto p = hn::Set(d, law.p);
  const double q = 1 - law.p;
  const auto depth = hn::Mul(hn::Neg(successes), log_of_normal(d, p));
  return search_lanes<NegativeBinomial>(d, every_lane(d), u, depth, hn::Set(d, q),
                                        hn::Set(d, q * (law.successes - 1)), successes, p);
}

// A Poisson count whose mean is a gamma variate, both in one attempt of fixed cost. Rejecting the
// two together is fair because a Poisson attempt is thinned to pass with the same chance,
// 1 / thinning, whatever its mean.
class Mixture {
 public:
  explicit Mixture(NegativeBinomial law)
      : shape_(law.successes),
        d_((shape_ < 1 ? shape_ + 1 : shape_) - 1.0 / 3),
        c_(1 / std::sqrt(9 * d_)),
        scale_(d_ * ((1 - law.p) / law.p)) {}

  // Marsaglia and Tsang's attempt, from a normal and a uniform: the mean, or `rejected`.
  template <class D, class V>
  [[nodiscard]] HWY_INLINE V mean(D d, V z, V u) const {
    const auto set = [&](double value) HWY_ATTR { return hn::Set(d, value); };
    const V y = hn::Mul(set(c_), z);
    const auto positive = hn::Gt(y, set(-1));
    const V root = hn::IfThenElse(positive, hn::Add(set(1), y), set(1));
    const V cube = hn::Mul(hn::Mul(root, root), root);
    // z^2 / 2 + d (1 - cube + ln cube). Its terms cancel for a small y, which takes its series.
    const V z2 = hn::Mul(z, z);
    const V direct =
        hn::Add(hn::Mul(set(0.5), z2),
                hn::Mul(set(d_), hn::Add(hn::Sub(set(1), cube), log_of_normal(d, cube))));
    static constexpr double terms[] = {-1.0 / 12, 1.0 / 15, -1.0 / 18, 1.0 / 21};
    const V series = hn::Mul(hn::Mul(z2, hn::Mul(y, y)), polynomial(d, y, terms));
    const V log_chance = hn::IfThenElse(hn::Gt(hn::Abs(y), set(0x1p-10)), direct, series);
    const V slack = hn::Sub(log_of_normal(d, u), log_chance);
    V mean = hn::Mul(set(scale_), cube);
    // In an accepted attempt the slack is the logarithm of a fresh uniform.
    if (shape_ < 1) mean = hn::Mul(mean, exp_of(d, hn::Div(hn::Min(slack, set(0)), set(shape_))));
    return hn::IfThenElse(hn::And(positive, hn::Lt(slack, set(0))), mean, set(rejected));
  }

  template <class D, class V>
  static HWY_INLINE V count(D d, V mean, V u, V v) {
    const V none = hn::Set(d, rejected);
    const V level = hn::Mul(v, hn::Set(d, thinning));
    const auto live = hn::Not(is_rejected(d, mean));
    const auto small = PoissonLanes::is_searched(d, mean);
    V counts = none;
    const auto searched = hn::And(hn::And(live, small), hn::Lt(level, hn::Set(d, 1)));
    if (!hn::AllFalse(d, searched)) {
      counts = hn::IfThenElse(searched, PoissonLanes::search(d, searched, u, mean), none);
    }
    if (hn::AllTrue(d, small)) return counts;
    const auto reject = [&](const auto& attempt, V height) HWY_ATTR {
      const auto wanted = hn::AndNot(small, hn::Lt(level, height));
      return hn::IfThenElse(wanted, attempt(wanted, u, hn::Div(level, height)), counts);
    };
    return PoissonLanes::with_hat(d, reject, mean);
  }

 private:
  static constexpr double thinning = 1.35;  // above the height of every Poisson hat

  double shape_;
  double d_;
  double c_;
  double scale_;
};

HWY_FLATTEN std::int64_t negative_binomial_attempt(NegativeBinomial law, std::uint64_t first,
                                                   std::uint64_t second, std::uint64_t third,
                                                   std::uint64_t fourth) {
  const OneLane d;
  if (law.is_searched()) return only_count(search_failures(d, law, open_unit_of(first)));
  const auto z = hn::Set(d, standard_normal(first));
  const auto mean = Mixture(law).mean(d, z, open_unit_of(second));
  return only_count(Mixture::count(d, mean, open_unit_of(third), open_unit_of(fourth)));
}

// Each stage has its own short loop, in which the processor can overlap several groups.
HWY_INLINE std::size_t keep_mixed(const Mixture& mixture, const std::uint64_t* bits,
                                  std::size_t attempts, std::int64_t* out) {
  constexpr std::size_t batch = 256;
  const Group d;
  std::size_t kept = 0;
  for (std::size_t done = 0; done < attempts; done += batch, bits += 4 * batch) {
    const std::size_t count = std::min(batch, attempts - done);
    const std::size_t padded = hwy::RoundUpTo(count, hn::Lanes(d));
    std::uint32_t normal_words[2 * batch];
    std::uint64_t columns[3][batch];
    for (std::size_t i = 0; i < padded; ++i) {
      const std::uint64_t* row = bits + 4 * std::min(i, count - 1);
      normal_words[2 * i] = static_cast<std::uint32_t>(row[0] >> 32);
      normal_words[2 * i + 1] = static_cast<std::uint32_t>(row[0]);
      columns[0][i] = row[1];
      columns[1][i] = row[2];
      columns[2][i] = row[3];
    }
    double means[batch];
    normal(normal_words, means, padded, 0.0, 1.0);
    for (std::size_t i = 0; i < padded; i += hn::Lanes(d)) {
      hn::StoreU(mixture.mean(d, hn::LoadU(d, means + i), open_unit_at(d, columns[0] + i)), d,
                 means + i);
    }
    std::size_t i = 0;
    kept += keep_attempts<1>(columns[1], count, out + kept, [&](const std::uint64_t* at) HWY_ATTR {
      const std::size_t first = std::exchange(i, i + hn::Lanes(d));
      return Mixture::count(d, hn::LoadU(d, means + first), open_unit_at(d, at),
                            open_unit_at(d, columns[2] + first));
    });
  }
  return kept;
}

HWY_FLATTEN std::size_t keep_negative_binomial(NegativeBinomial law, const std::uint64_t* bits,
                                               std::size_t attempts, std::int64_t* out) {
  if (!law.is_searched()) return keep_mixed(Mixture(law), bits, attempts, out);
  return keep_attempts<1>(bits, attempts, out, [&](const std::uint64_t* at) HWY_ATTR {
    return search_failures(Group(), law, open_unit_at(Group(), at));
  });
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(geometric_attempt);
HWY_EXPORT(negative_binomial_attempt);
HWY_EXPORT(keep_geometric);
HWY_EXPORT(keep_negative_binomial);

std::int64_t attempt(Geometric law, std::uint64_t first) {
  return TWISTATE_DISPATCH(geometric_attempt)(law, first);
}

std::int64_t attempt(NegativeBinomial law, std::uint64_t first, std::uint64_t second,
                     std::uint64_t third, std::uint64_t fourth) {
  return TWISTATE_DISPATCH(negative_binomial_attempt)(law, first, second, third, fourth);
}

std::size_t keep_counts(Geometric law, const std::uint64_t* bits, std::size_t attempts,
                        std::int64_t* out) {
  return TWISTATE_DISPATCH(keep_geometric)(law, bits, attempts, out);
}

std::size_t keep_counts(NegativeBinomial law, const std::uint64_t* bits, std::size_t attempts,
                        std::int64_t* out) {
  return TWISTATE_DISPATCH(keep_negative_binomial)(law, bits, attempts, out);
}

}  // namespace twistate::kernel
#endif
