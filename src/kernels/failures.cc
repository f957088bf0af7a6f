// Counts of failures: geometric and negative binomial. kernels/counts.h declares them.
#include <algorithm>

#include "kernels/counts.h"
#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/failures.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/counts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

std::size_t count_lanes() { return hn::Lanes(Floats()); }

template <class Word>
HWY_NOINLINE void exact_geometric(const Word* HWY_RESTRICT words, std::int64_t* HWY_RESTRICT out,
                                  std::size_t count, double scale) {
  const bool is_small = scale > -0x1p46;
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    const hn::RebindToSigned<decltype(d)> di;
    auto bits = hn::Zero(du);
    if constexpr (sizeof(Word) == 4) {
      bits = load_64_bits(du, words + 2 * i);
    } else {
      bits = hn::LoadU(du, words + i);
    }
    const auto time = hn::Mul(log_of_normal(d, open_unit(d, hn::Not(bits))), hn::Set(d, scale));
    hn::StoreU(is_small ? whole_to_integer(d, hn::Floor(time)) : hn::ConvertTo(di, time), di,
               out + i);
  });
}

template <class D>
HWY_INLINE void store_widened(D d, hn::Vec<D> values, std::int64_t* out) {
  HWY_ALIGN_MAX std::int32_t narrow[hn::MaxLanes(D())];
  hn::Store(values, d, narrow);
  const hn::CappedTag<std::int64_t, 8> wide;
  const hn::Rebind<std::int32_t, decltype(wide)> half;
  for (std::size_t i = 0; i < hn::Lanes(d); i += hn::Lanes(wide)) {
    hn::StoreU(hn::PromoteTo(wide, hn::Load(half, narrow + i)), wide, out + i);
  }
}

// Estimates from the top words, and leaves a vector with any doubt to the exact form. While 1 - u
// is above 2^-14, its logarithm is off by 8e-6 for want of the lower bits, 9e-6 for the polynomial,
// and 1.2e-5 for rounding.
template <class Word>
HWY_FLATTEN void geometric(const Word* HWY_RESTRICT words, std::int64_t* HWY_RESTRICT out,
                           std::size_t count, double scale) {
  constexpr std::size_t stride = 8 / sizeof(Word);
  constexpr double error = 4e-5;
  constexpr double log_from_1_to_2[] = {-1.94107789, 3.52935299,  -2.46128954,
                                        1.13067283,  -0.28875585, 0.03110616};
  // Only p = 1 has a scale above this, and its counts stay 0.
  const double slope = std::min(scale, -0.02);
  float terms[6];
  for (int k = 0; k < 6; ++k) {
    terms[k] = static_cast<float>(slope * log_from_1_to_2[k] - (k == 0 ? 0.5 : 0));
  }
  const Floats d;
  const hn::RebindToUnsigned<Floats> du;
  const hn::RebindToSigned<Floats> di;
  // The share of doubts grows with the mean.
  const std::size_t rough = scale > -256 ? count - count % hn::Lanes(d) : 0;
  for (std::size_t i = 0; i < rough; i += hn::Lanes(d)) {
    const auto rest =
        signed_value(d, hn::ShiftRight<1>(hn::Not(load_tops(du, words + stride * i))));
    const auto mantissa = hn::Or(hn::And(rest, hn::BitCast(d, hn::Set(du, 0x7fffff))), all(d, 1));
    const auto exponent = hn::Sub(hn::ShiftRight<23>(hn::BitCast(di, rest)), hn::Set(di, 127 + 31));
    // Less 1/2, so that rounding gives its whole part.
    const auto time = hn::MulAdd(hn::ConvertTo(d, exponent), all(d, slope * std::numbers::ln2),
                                 rough_polynomial(d, mantissa, terms));
    const auto rounder = all(d, 0x1.8p23);
    const auto rounded = hn::Add(time, rounder);
    const auto off = hn::Abs(hn::Sub(time, hn::Sub(rounded, rounder)));
    if (HWY_LIKELY(hn::AllTrue(
            d, hn::And(hn::Lt(off, all(d, 0.5 + error * slope)), hn::Gt(rest, all(d, 0x1p17)))))) {
      store_widened(di, hn::Sub(hn::BitCast(di, rounded), hn::BitCast(di, rounder)), out + i);
    } else {
      exact_geometric(words + stride * i, out + i, hn::Lanes(d), scale);
    }
  }
  exact_geometric(words + stride * rough, out + rough, count - rough, scale);
}

// attempt_gamma of sampling/count_laws.cc, with the same bits.
template <class D, class V>
HWY_INLINE V attempt_gamma(D d, const GammaMean& gamma, V z, V u) {
  const V one = all(d, 1);
  const V y = hn::Mul(all(d, gamma.c), z);
  const auto positive = hn::Gt(y, all(d, -1));
  const V root = hn::IfThenElse(positive, hn::Add(one, y), one);
  const V cube = hn::Mul(hn::Mul(root, root), root);
  const V z2 = hn::Mul(z, z);
  const V direct =
      hn::Add(hn::Mul(all(d, 0.5), z2),
              hn::Mul(all(d, gamma.d), hn::Add(hn::Sub(one, cube), log_of_normal(d, cube))));
  const V series = hn::Mul(hn::Mul(z2, hn::Mul(y, y)), polynomial(d, y, GammaMean::series));
  const V log_chance =
      hn::IfThenElse(hn::Gt(hn::Abs(y), all(d, GammaMean::series_reach)), direct, series);
  const V slack = hn::Sub(log_of_normal(d, u), log_chance);
  V mean = hn::Mul(all(d, gamma.scale), cube);
  if (gamma.shape < 1) {
    mean = hn::Mul(mean, exp_of(d, hn::Div(hn::Min(slack, hn::Zero(d)), all(d, gamma.shape))));
  }
  return hn::IfThenElse(hn::And(positive, hn::Lt(slack, hn::Zero(d))), mean, all(d, rejected));
}

template <class V>
HWY_INLINE V attempt_thinned(Tops<Floats> first, Tops<Floats> second, hn::Mask<Floats>& unsure,
                             V whole, V fraction) {
  const Floats d;
  const auto searched = is_searched(d, whole);
  V offsets = all(d, no_offset);
  const auto thin = [&](const auto& attempt, V height) HWY_ATTR {
    const V v = hn::Div(rough_uniform(d, second), hn::Mul(all(d, thinned_chance), height));
    return attempt(first, v, unsure);
  };
  if (!hn::AllTrue(d, searched)) offsets = PoissonLanes::with_hat(d, thin, whole, fraction);
  if (hn::AllFalse(d, searched)) return offsets;
  auto unsure_search = searched;
  const V counts = PoissonLanes::search(d, first, unsure_search, whole, fraction);
  unsure = hn::Or(hn::AndNot(searched, unsure), hn::And(searched, unsure_search));
  const auto passes =
      hn::Lt(signed_value(d, hn::ShiftRight<24>(second)), all(d, 256 * thinned_chance));
  return hn::IfThenElse(searched, hn::IfThenElse(passes, counts, all(d, no_offset)), offsets);
}

HWY_FLATTEN std::size_t judge_mixture(const GammaMean& gamma, double* normals,
                                      const std::uint64_t* seconds, const Attempts& attempts) {
  double* const means = normals;
  for_each_vector<double>(attempts.count, [&, gamma](auto d, std::size_t i) HWY_ATTR {
    const auto u = open_unit(d, hn::LoadU(hn::RebindToUnsigned<decltype(d)>(), seconds + i));
    hn::StoreU(attempt_gamma(d, gamma, hn::LoadU(d, normals + i), u), d, means + i);
  });
  CountBatch batch;
  kernel::prepare_poisson(means, attempts.count, batch);
  const Floats d;
  const auto judge = [&](std::size_t i, Tops<Floats> first, Tops<Floats> second,
                         hn::Mask<Floats>& unsure) HWY_ATTR {
    return attempt_thinned(first, second, unsure, hn::LoadU(d, batch.whole + i),
                           hn::LoadU(d, batch.fraction + i));
  };
  const std::size_t unsure = judge_all(d, attempts, judge, [&](auto di, std::size_t i) HWY_ATTR {
    return hn::LoadU(di, batch.base + i);
  });
  for_each_vector<std::int64_t>(attempts.count, [&](auto di, std::size_t i) HWY_ATTR {
    const hn::Rebind<double, decltype(di)> dd;
    const auto failed = hn::RebindMask(di, hn::Lt(hn::LoadU(dd, means + i), hn::Zero(dd)));
    hn::StoreU(hn::IfThenElse(failed, hn::Set(di, rejected), hn::LoadU(di, attempts.out + i)), di,
               attempts.out + i);
  });
  return unsure;
}

TWISTATE_NAME_FOR_WORDS(geometric);

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

TWISTATE_EXPORT_FOR_WORDS(void, geometric,
                          (const Word* words, std::int64_t* out, std::size_t count, double scale),
                          words, out, count, scale);
HWY_EXPORT(count_lanes);
HWY_EXPORT(judge_mixture);

std::size_t count_lanes() { return TWISTATE_DISPATCH(count_lanes)(); }

std::size_t judge_mixture(const GammaMean& gamma, double* normals, const std::uint64_t* seconds,
                          const Attempts& attempts) {
  return TWISTATE_DISPATCH(judge_mixture)(gamma, normals, seconds, attempts);
}

}  // namespace twistate::kernel
#endif
