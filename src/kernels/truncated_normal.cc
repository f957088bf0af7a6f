#include "kernels/truncated_normal.h"

#include <algorithm>

#include "kernels/dispatch.h"
#include "kernels/logarithm.h"
#include "kernels/normal.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/truncated_normal.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/compress-inl.h"
#include "kernels/elementary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

using Proposal = Truncation::Proposal;

template <class D>
HWY_INLINE std::size_t store_within(D d, const Truncation& law, hn::Vec<D> x, hn::Mask<D> is_likely,
                                    double* out) {
  const auto value = hn::Add(hn::Set(d, law.origin), hn::Mul(hn::Set(d, law.unit), x));
  const auto is_within =
      hn::And(hn::Ge(value, hn::Set(d, law.low)), hn::Le(value, hn::Set(d, law.high)));
  return store_kept(d, value, hn::And(is_likely, is_within), out);
}

HWY_INLINE std::size_t keep_normals(double* out, std::size_t attempts, Truncation law) {
  const double dropped_sign = law.proposal == Proposal::half_normal ? -0.0 : 0.0;
  std::size_t kept = 0;
  for_each_vector<double>(attempts, [&](auto d, std::size_t i) HWY_ATTR {
    const auto x = hn::AndNot(hn::Set(d, dropped_sign), hn::LoadU(d, out + i));
    kept += store_within(d, law, x, hn::FirstN(d, hn::Lanes(d)), out + kept);
  });
  return kept;
}

template <class D>
HWY_INLINE std::size_t store_likely(D d, const Truncation& law, hn::Vec<D> x,
                                    hn::Vec<D> exponential, double* out) {
  const auto y = hn::Add(hn::Mul(hn::Set(d, law.slope), x), hn::Set(d, law.shift));
  const auto misfit = hn::Add(hn::Mul(y, y), hn::Mul(hn::Set(d, law.tilt), x));
  return store_within(d, law, x, hn::Gt(hn::Add(exponential, exponential), misfit), out);
}

HWY_INLINE std::size_t keep_uniforms(const std::uint32_t* words, double* out, std::size_t attempts,
                                     Truncation law) {
  for_each_vector<double>(attempts, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(exponential_of(d, load_probability_of_two<1>(d, words + 4 * i)), d, out + i);
  });
  std::size_t kept = 0;
  for_each_vector<double>(attempts, [&](auto d, std::size_t i) HWY_ATTR {
    const auto x = load_probability_of_two<0>(d, words + 4 * i);
    kept += store_likely(d, law, x, hn::LoadU(d, out + i), out + kept);
  });
  return kept;
}

HWY_INLINE std::size_t keep_exponentials(const std::uint32_t* words, double* out,
                                         std::size_t attempts, Truncation law) {
  constexpr std::size_t batch = 320;
  HWY_ALIGN_MAX double pairs[2 * batch];
  std::size_t kept = 0;
  for (std::size_t first = 0; first < attempts; first += batch) {
    const std::size_t count = std::min(batch, attempts - first);
    kernel::exponential(words + 4 * first, pairs, 2 * count, 1);
    for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
      const auto load = [&](std::size_t offset)
                            HWY_ATTR { return hn::LoadU(d, pairs + 2 * i + offset); };
      kept += store_likely(d, law, one_of_each_pair<0>(d, load), one_of_each_pair<1>(d, load),
                           out + kept);
    });
  }
  return kept;
}

std::size_t keep_truncated(const std::uint32_t* words, double* out, std::size_t attempts,
                           const Truncation& law) {
  if (law.proposal == Proposal::uniform) return keep_uniforms(words, out, attempts, law);
  if (law.proposal == Proposal::exponential) return keep_exponentials(words, out, attempts, law);
  kernel::normal(words, out, attempts, 0, 1);
  return keep_normals(out, attempts, law);
}

std::size_t keep_pairs(const std::uint32_t* words, std::uint32_t* out, std::size_t pairs,
                       std::uint64_t least, std::uint64_t most) {
  std::size_t kept = 0;
  for_each_vector<std::uint64_t>(pairs, [&](auto d, std::size_t i) HWY_ATTR {
    const auto offset = hn::Sub(load_64_bits(d, words + 2 * i), hn::Set(d, least));
    kept += store_kept(d, hn::LoadU(d, reinterpret_cast<const std::uint64_t*>(words) + i),
                       hn::Not(hn::Gt(offset, hn::Set(d, most - least))),
                       reinterpret_cast<std::uint64_t*>(out) + kept);
  });
  return kept;
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(keep_truncated);
HWY_EXPORT(keep_pairs);

std::size_t keep_truncated(const std::uint32_t* words, double* out, std::size_t attempts,
                           const Truncation& law) {
  return TWISTATE_DISPATCH(keep_truncated)(words, out, attempts, law);
}

std::size_t keep_pairs(const std::uint32_t* words, std::uint32_t* out, std::size_t pairs,
                       std::uint64_t least, std::uint64_t most) {
  return TWISTATE_DISPATCH(keep_pairs)(words, out, pairs, least, most);
}

}  // namespace twistate::kernel
#endif
