#include "kernels/screening.h"

#include <limits>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/screening.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/compress-inl.h"
#include "kernels/lanes-inl.h"
#include "kernels/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

template <class Real>
std::size_t indices_between(const Real* HWY_RESTRICT values, std::size_t count, Real low, Real high,
                            LaneIndex<Real>* HWY_RESTRICT indices) {
  std::size_t found = 0;
  for_each_vector<Real>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    const auto value = hn::LoadU(d, values + i);
    const auto within = hn::And(hn::Ge(value, hn::Set(d, low)), hn::Lt(value, hn::Set(d, high)));
    found += store_kept(du, hn::Add(hn::Iota(du, 0), hn::Set(du, static_cast<LaneIndex<Real>>(i))),
                        hn::RebindMask(du, within), indices + found);
  });
  return found;
}
TWISTATE_NAME_FOR_REALS(indices_between);

bool narrow_logs_of_rest(const double* HWY_RESTRICT units, std::size_t count, double scale,
                         float* HWY_RESTRICT out) {
  bool all_sure = true;
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const hn::Rebind<float, decltype(d)> df;
    const auto log = log_of_normal(d, hn::Sub(hn::Set(d, 1), hn::LoadU(d, units + i)));
    const auto low = hn::DemoteTo(df, hn::Mul(log, hn::Set(d, scale * (1 - 0x1p-45))));
    const auto high = hn::DemoteTo(df, hn::Mul(log, hn::Set(d, scale * (1 + 0x1p-45))));
    // Zero has a sign to get right, and Highway's targets overflow differently.
    const auto sure = hn::And(hn::Eq(low, high), hn::And(hn::Gt(low, hn::Set(df, 1e-30F)),
                                                         hn::Lt(low, hn::Set(df, 1e30F))));
    all_sure &= hn::AllTrue(df, sure);
    hn::StoreU(hn::IfThenElse(sure, low, hn::Set(df, std::numeric_limits<float>::quiet_NaN())), df,
               out + i);
  });
  return !all_sure;
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(narrow_logs_of_rest);
HWY_EXPORT(indices_between_32);
HWY_EXPORT(indices_between_64);

template <class Real>
std::size_t indices_between(const Real* values, std::size_t count, Real low, Real high,
                            LaneIndex<Real>* indices) {
  // Floats go on to the C library, and doubles mostly to the kernels of certain.h.
  if constexpr (sizeof(Real) == 4) {
    const auto function = TWISTATE_DISPATCH_TO(slot_amid_scalar_code(), indices_between_32);
    return function(values, count, low, high, indices);
  } else {
    return TWISTATE_DISPATCH(indices_between_64)(values, count, low, high, indices);
  }
}
TWISTATE_FOR_TYPES(indices_between, float, double);

bool narrow_logs_of_rest(const double* units, std::size_t count, double scale, float* out) {
  return TWISTATE_DISPATCH(narrow_logs_of_rest)(units, count, scale, out);
}

}  // namespace twistate::kernel
#endif
