// Poisson and binomial counts.
#include "kernels/counts.h"

#include <algorithm>
#include <cmath>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/counts.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/compress-inl.h"
#include "kernels/counts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

template <class Word>
void top_words(const Word* HWY_RESTRICT words, std::size_t draws,
               std::uint32_t* HWY_RESTRICT tops) {
  for_each_vector<std::uint32_t>(draws, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(load_tops(d, words + 8 / sizeof(Word) * i), d, tops + i);
  });
  // An ordinary uniform, which keeps no search going.
  for (std::size_t i = 0; i < count_padding; ++i) tops[draws + i] = 1U << 28;
}

template <class Lanes, class D, class... Parameters>
HWY_INLINE std::size_t judge_in(D d, const Attempts& attempts, std::int64_t base,
                                Parameters... parameters) {
  const auto use = [&](const auto& attempt, auto) HWY_ATTR {
    const auto judge = [&](std::size_t, Tops<D> first, Tops<D> second, hn::Mask<D>& unsure)
                           HWY_ATTR { return attempt(first, rough_uniform(d, second), unsure); };
    return judge_all(d, attempts, judge,
                     [&](auto di, std::size_t) HWY_ATTR { return hn::Set(di, base); });
  };
  return Lanes::with_hat(d, use, all(d, parameters)...);
}

// In floats, the share of unsure attempts grows with the deviation.
template <class Lanes, class... Rest>
HWY_INLINE std::size_t judge(const Attempts& attempts, std::int64_t base, double mean,
                             Rest... rest) {
  const double whole = std::floor(mean);
  if (mean < 0x1p22) return judge_in<Lanes>(Floats(), attempts, base, whole, mean - whole, rest...);
  return judge_in<Lanes>(hn::CappedTag<double, 8>(), attempts, base, whole, mean - whole, rest...);
}

HWY_FLATTEN std::size_t judge_poisson(double mean, const Attempts& attempts) {
  return judge<PoissonLanes>(attempts, static_cast<std::int64_t>(mean), mean);
}

HWY_FLATTEN std::size_t judge_binomial(std::int64_t trials, double p, const Attempts& attempts) {
  const double rarer = std::min(p, 1 - p);
  const auto n = static_cast<double>(trials);
  const auto whole = static_cast<std::int64_t>(n * rarer);
  return judge<BinomialLanes>(attempts, p > 0.5 ? trials - whole : whole, n * rarer, n,
                              p > 0.5 ? -rarer : rarer);
}

std::size_t drop_rejected(std::int64_t* counts, std::size_t size) {
  std::size_t kept = 0;
  for_each_vector<std::int64_t>(size, [&](auto d, std::size_t i) HWY_ATTR {
    const auto values = hn::LoadU(d, counts + i);
    kept += store_kept(d, values, hn::Gt(values, hn::Set(d, rejected)), counts + kept);
  });
  return kept;
}

// Returns the base of the rarer outcome's count.
template <class D>
HWY_INLINE auto prepare_mean(D d, hn::Vec<D> mean, CountBatch& batch, std::size_t i) {
  const hn::Rebind<float, D> df;
  const auto whole = hn::Floor(mean);
  hn::StoreU(hn::DemoteTo(df, whole), df, batch.whole + i);
  hn::StoreU(hn::DemoteTo(df, hn::Sub(mean, whole)), df, batch.fraction + i);
  return whole_to_integer(d, hn::IfThenZeroElse(is_searched(d, whole), whole));
}

// With the last value, so that the lanes beyond it call for no other method.
HWY_INLINE void pad(float* end) { hn::StoreU(hn::Set(Floats(), end[-1]), Floats(), end); }

void prepare_poisson(const double* means, std::size_t size, CountBatch& batch) {
  for_each_vector<double>(size, [&](auto d, std::size_t i) HWY_ATTR {
    // A negative binomial's mean can be `rejected`.
    const auto mean = hn::Max(hn::LoadU(d, means + i), hn::Zero(d));
    hn::StoreU(prepare_mean(d, mean, batch, i), hn::RebindToSigned<decltype(d)>(), batch.base + i);
  });
  for (float* values : {batch.whole, batch.fraction}) pad(values + size);
  batch.size = size;
}

void prepare_binomial(const std::int64_t* trials, const double* p, std::size_t size,
                      CountBatch& batch) {
  for_each_vector<double>(size, [&](auto d, std::size_t i) HWY_ATTR {
    const hn::RebindToSigned<decltype(d)> di;
    const hn::Rebind<float, decltype(d)> df;
    const auto integer = hn::LoadU(di, trials + i);
    const auto unit = hn::Set(d, 0x1p52);
    const auto n = hn::Sub(hn::BitCast(d, hn::Add(integer, hn::BitCast(di, unit))), unit);
    const auto chance = hn::Abs(hn::LoadU(d, p + i));
    const auto rarer = hn::Min(chance, hn::Sub(hn::Set(d, 1), chance));
    const auto flipped = hn::Gt(chance, hn::Set(d, 0.5));
    const auto base = prepare_mean(d, hn::Mul(n, rarer), batch, i);
    hn::StoreU(hn::IfThenElse(hn::RebindMask(di, flipped), hn::Sub(integer, base), base), di,
               batch.base + i);
    hn::StoreU(hn::DemoteTo(df, n), df, batch.trials + i);
    hn::StoreU(hn::DemoteTo(df, hn::IfThenElse(flipped, hn::Neg(rarer), rarer)), df, batch.p + i);
  });
  for (float* values : {batch.whole, batch.fraction, batch.trials, batch.p}) pad(values + size);
  batch.size = size;
}

using Indices = hn::RebindToSigned<Floats>;

// Where each lane's draws start if no attempt is rejected.
HWY_INLINE hn::Vec<Indices> starts_of(hn::Mask<Floats> searched, std::size_t searches) {
  const Indices di;
  const auto iota = hn::Iota(di, 0);
  if (searches == hn::Lanes(di)) return iota;
  auto starts = hn::Add(iota, iota);
  if (searches == 0) return starts;
  const auto own = hn::VecFromMask(di, hn::RebindMask(di, searched));
  auto sums = own;
  for (int step = 1; step < static_cast<int>(hn::Lanes(di)); step *= 2) {
    const auto from = hn::Max(hn::Sub(iota, hn::Set(di, step)), hn::Zero(di));
    const auto earlier = hn::TableLookupLanes(sums, hn::IndicesFromVec(di, from));
    sums = hn::Add(sums, hn::IfThenZeroElse(hn::Lt(iota, hn::Set(di, step)), earlier));
  }
  return hn::Add(starts, hn::Sub(sums, own));
}

// tops[index], for indices below twice the number of lanes.
HWY_INLINE Tops<Floats> pick(const std::uint32_t* tops, hn::Vec<Indices> indices) {
  const Indices di;
  const hn::RebindToUnsigned<Floats> du;
  const auto last = hn::Set(di, static_cast<int>(hn::Lanes(di)) - 1);
  const auto lanes = hn::IndicesFromVec(du, hn::And(indices, last));
  return hn::IfThenElse(hn::RebindMask(du, hn::Gt(indices, last)),
                        hn::TableLookupLanes(hn::LoadU(du, tops + hn::Lanes(du)), lanes),
                        hn::TableLookupLanes(hn::LoadU(du, tops), lanes));
}

// Runs a vector of elements, up to `limit`. A rejection moves the draws of its lane and of all
// later ones on by two, so they are all tried at each such shift in turn. No try needs the result
// of the one before, and they overlap.
template <class Lanes, class V, class... Rest>
HWY_INLINE Advance run_group(const std::uint32_t* tops, Advance limit, std::int32_t* out, V whole,
                             Rest... rest) {
  const Floats d;
  const Indices di;
  const auto searched = is_searched(d, whole);
  const std::size_t searches = hn::CountTrue(d, searched);
  const auto starts = starts_of(searched, searches);
  const auto ends =
      hn::Add(hn::Add(starts, hn::Set(di, 2)), hn::VecFromMask(di, hn::RebindMask(di, searched)));
  const auto is_beyond = [&](std::size_t shift) HWY_ATTR {
    const auto last = hn::Set(di, static_cast<int>(limit.draws) - static_cast<int>(shift));
    return hn::Or(hn::RebindMask(d, hn::Gt(ends, last)), hn::Not(hn::FirstN(d, limit.counts)));
  };
  std::size_t shift = 0;
  auto shifts = hn::Zero(di);  // at which each lane was last tried, if any is searched
  auto firsts = pick(tops, starts);
  auto offsets = hn::Zero(d);
  auto stops = is_beyond(0);
  const auto try_shifts = [&](const auto& attempt, auto) HWY_ATTR {
    const hn::RebindToUnsigned<Floats> du;
    for (auto open = hn::FirstN(d, hn::Lanes(d));; shift += 2) {
      auto first = hn::Zero(du);
      auto second = hn::Zero(du);
      if (searches == 0) {
        hn::LoadInterleaved2(du, tops + shift, first, second);
      } else {
        first = pick(tops + shift, starts);
        second = pick(tops + shift + 1, starts);
        firsts = hn::IfThenElse(hn::RebindMask(du, open), first, firsts);
        shifts =
            hn::IfThenElse(hn::RebindMask(di, open), hn::Set(di, static_cast<int>(shift)), shifts);
      }
      auto unsure = open;
      const V tried = attempt(first, rough_uniform(d, second), unsure);
      offsets = hn::IfThenElse(open, tried, offsets);
      stops = hn::And(hn::AndNot(searched, open), unsure);
      if (HWY_UNLIKELY(shift + 2 * hn::Lanes(d) > limit.draws || limit.counts < hn::Lanes(d))) {
        stops = hn::Or(stops, hn::And(open, is_beyond(shift)));
      }
      const auto failed = hn::And(hn::AndNot(searched, open), hn::Eq(tried, all(d, no_offset)));
      const auto lane = hn::FindFirstTrue(d, hn::Or(stops, failed));
      if (lane < 0 || lane == hn::FindFirstTrue(d, stops)) return;
      open = hn::Not(hn::FirstN(d, static_cast<std::size_t>(lane)));
    }
  };
  if (searches < hn::Lanes(d)) Lanes::with_hat(d, try_shifts, whole, rest...);
  if (searches > 0) {
    auto unsure = searched;
    offsets = hn::IfThenElse(searched, Lanes::search(d, firsts, unsure, whole, rest...), offsets);
    stops = hn::Or(stops, hn::And(searched, unsure));
  }
  store_offsets(d, offsets, out);
  if (hn::AllFalse(d, stops)) return {2 * hn::Lanes(d) - searches + shift, hn::Lanes(d)};
  const auto lane = static_cast<std::size_t>(hn::FindFirstTrue(d, stops));
  if (searches == 0) return {2 * lane + shift, lane};
  return {static_cast<std::size_t>(hn::ExtractLane(hn::Add(starts, shifts), lane)), lane};
}

template <class Lanes, class... Parameter>
HWY_INLINE Advance run(const CountBatch& batch, std::size_t first, const std::uint32_t* tops,
                       std::size_t draws, std::int64_t* out, const Parameter*... parameters) {
  const Floats d;
  const std::size_t size = batch.size - first;
  std::int32_t offsets[CountBatch::most + count_padding];
  Advance done{};
  for (bool goes_on = true; goes_on && done.counts < size;) {
    const Advance made =
        run_group<Lanes>(tops + done.draws, {draws - done.draws, size - done.counts},
                         offsets + done.counts, hn::LoadU(d, parameters + first + done.counts)...);
    done.draws += made.draws;
    done.counts += made.counts;
    goes_on = made.counts == hn::Lanes(d);
  }
  add_bases(offsets, done.counts, out,
            [&](auto di, std::size_t i) HWY_ATTR { return hn::LoadU(di, batch.base + first + i); });
  return done;
}

HWY_FLATTEN Advance poisson_run(const CountBatch& batch, std::size_t first,
                                const std::uint32_t* tops, std::size_t draws, std::int64_t* out) {
  return run<PoissonLanes>(batch, first, tops, draws, out, batch.whole, batch.fraction);
}

HWY_FLATTEN Advance binomial_run(const CountBatch& batch, std::size_t first,
                                 const std::uint32_t* tops, std::size_t draws, std::int64_t* out) {
  return run<BinomialLanes>(batch, first, tops, draws, out, batch.whole, batch.fraction,
                            batch.trials, batch.p);
}

TWISTATE_NAME_FOR_WORDS(top_words);

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

TWISTATE_EXPORT_FOR_WORDS(void, top_words,
                          (const Word* words, std::size_t draws, std::uint32_t* tops), words, draws,
                          tops);
HWY_EXPORT(judge_poisson);
HWY_EXPORT(judge_binomial);
HWY_EXPORT(drop_rejected);
HWY_EXPORT(prepare_poisson);
HWY_EXPORT(prepare_binomial);
HWY_EXPORT(poisson_run);
HWY_EXPORT(binomial_run);

std::size_t judge_poisson(double mean, const Attempts& attempts) {
  return TWISTATE_DISPATCH(judge_poisson)(mean, attempts);
}

std::size_t judge_binomial(std::int64_t trials, double p, const Attempts& attempts) {
  return TWISTATE_DISPATCH(judge_binomial)(trials, p, attempts);
}

std::size_t drop_rejected(std::int64_t* counts, std::size_t size) {
  return TWISTATE_DISPATCH(drop_rejected)(counts, size);
}

void prepare_poisson(const double* means, std::size_t size, CountBatch& batch) {
  TWISTATE_DISPATCH(prepare_poisson)(means, size, batch);
}

void prepare_binomial(const std::int64_t* trials, const double* p, std::size_t size,
                      CountBatch& batch) {
  TWISTATE_DISPATCH(prepare_binomial)(trials, p, size, batch);
}

Advance poisson_run(const CountBatch& batch, std::size_t first, const std::uint32_t* tops,
                    std::size_t draws, std::int64_t* out) {
  return TWISTATE_DISPATCH(poisson_run)(batch, first, tops, draws, out);
}

Advance binomial_run(const CountBatch& batch, std::size_t first, const std::uint32_t* tops,
                     std::size_t draws, std::int64_t* out) {
  return TWISTATE_DISPATCH(binomial_run)(batch, first, tops, draws, out);
}

}  // namespace twistate::kernel
#endif
