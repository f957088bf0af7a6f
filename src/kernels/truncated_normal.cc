#include "kernels/truncated_normal.h"

#include "kernels/dispatch.h"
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
HWY_INLINE hn::Vec<D> value_of(D d, const Truncation& law, hn::Vec<D> x) {
  const auto value = hn::Add(hn::Set(d, law.origin), hn::Mul(hn::Set(d, law.unit), x));
  // Not Min and Max, since processors disagree on which zero they give.
  const auto low = hn::Set(d, law.low);
  const auto high = hn::Set(d, law.high);
  return hn::IfThenElse(hn::Lt(value, low), low, hn::IfThenElse(hn::Gt(value, high), high, value));
}

HWY_INLINE std::size_t keep_normals(double* out, std::size_t attempts, Truncation law) {
  const double dropped_sign = law.proposal == Proposal::half_normal ? -0.0 : 0.0;
  std::size_t kept = 0;
  for_each_vector<double>(attempts, [&](auto d, std::size_t i) HWY_ATTR {
    const auto x = hn::AndNot(hn::Set(d, dropped_sign), hn::LoadU(d, out + i));
    const auto keep = hn::And(hn::Ge(x, hn::Set(d, law.least)), hn::Le(x, hn::Set(d, law.most)));
    kept += store_kept(d, value_of(d, law, x), keep, out + kept);
  });
  return kept;
}

HWY_INLINE std::size_t keep_likely(const std::uint32_t* words, double* out, std::size_t attempts,
                                   Truncation law) {
  std::size_t kept = 0;
  for_each_vector<double>(attempts, [&](auto d, std::size_t i) HWY_ATTR {
    const auto x = hn::LoadU(d, out + i);
    const auto p = load_probability_of_two<1>(d, words + 4 * i);
    const auto slope = hn::Add(hn::Mul(hn::Set(d, law.square), x), hn::Set(d, law.linear));
    const auto misfit = hn::Add(hn::Mul(slope, x), hn::Set(d, law.constant));
    // The first test spares single draws the second, so it must count here too.
    const auto is_likely = hn::Or(hn::Lt(p, hn::Sub(hn::Set(d, 1), misfit)),
                                  hn::Lt(p, exp_of_moderate(d, hn::Neg(misfit))));
    const auto keep = hn::And(is_likely, hn::Le(x, hn::Set(d, law.most)));
    kept += store_kept(d, value_of(d, law, x), keep, out + kept);
  });
  return kept;
}

std::size_t keep_truncated(const std::uint32_t* words, double* out, std::size_t attempts,
                           const Truncation& law) {
  if (law.proposal == Proposal::normal || law.proposal == Proposal::half_normal) {
    kernel::normal(words, out, attempts, 0, 1);
    return keep_normals(out, attempts, law);
  }
  const bool is_uniform = law.proposal == Proposal::uniform;
  for_each_vector<double>(attempts, [&](auto d, std::size_t i) HWY_ATTR {
    const auto p = load_probability_of_two<0>(d, words + 4 * i);
    hn::StoreU(is_uniform ? p : hn::Neg(log_of_rest(d, p)), d, out + i);
  });
  return keep_likely(words, out, attempts, law);
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(keep_truncated);

std::size_t keep_truncated(const std::uint32_t* words, double* out, std::size_t attempts,
                           const Truncation& law) {
  return TWISTATE_DISPATCH(keep_truncated)(words, out, attempts, law);
}

}  // namespace twistate::kernel
#endif
