#include "kernels/r_variates.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/r_variates.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/compress-inl.h"
#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

// The mantissa of 2^20 counts in steps of 2^-32, so this is word / 2^32 exactly.
template <class D>
HWY_INLINE hn::Vec<D> fraction_of(D d, hn::Vec<hn::RebindToUnsigned<D>> word) {
  const auto base = hn::Set(d, 0x1p20);
  return hn::Sub(hn::Or(hn::BitCast(d, word), base), base);
}

template <class D>
HWY_INLINE hn::Vec<D> uniform_of(D d, hn::Vec<hn::RebindToUnsigned<D>> word) {
  return hn::Max(fraction_of(d, word), hn::Set(d, r_smallest_uniform));
}

template <class D>
HWY_INLINE hn::Vec<D> unfused_horner(D d, const std::array<double, 8>& coefficients, hn::Vec<D> x) {
  auto sum = hn::Set(d, coefficients[0]);
#pragma GCC unroll 8
  for (std::size_t i = 1; i < 8; ++i) sum = hn::Add(hn::Mul(sum, x), hn::Set(d, coefficients[i]));
  return sum;
}

template <class D>
HWY_INLINE hn::Vec<hn::RebindToUnsigned<D>> load_widened(D, const std::uint32_t* words) {
  return hn::PromoteTo(hn::RebindToUnsigned<D>(), hn::LoadU(hn::Rebind<std::uint32_t, D>(), words));
}

void r_uniforms(const std::uint32_t* HWY_RESTRICT words, double* HWY_RESTRICT out,
                std::size_t count, double offset, double scale) {
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto unit = uniform_of(d, load_widened(d, words + i));
    hn::StoreU(hn::Add(hn::Set(d, offset), hn::Mul(hn::Set(d, scale), unit)), d, out + i);
  });
}

std::size_t r_middle_normals(RNormals normals, double* HWY_RESTRICT out,
                             std::uint64_t* HWY_RESTRICT places, double* HWY_RESTRICT shares) {
  std::size_t found = 0;
  for_each_vector<double>(normals.count, [&](auto d, std::size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    const std::uint32_t* const words = normals.words + i * normals.step;
    const auto pair = normals.step == 2 ? load_word_pairs(du, words)
                                        : hn::Or(load_widened(d, words),
                                                 hn::ShiftLeft<32>(load_widened(d, words + 1)));
    const auto coarse = fraction_of(d, hn::And(pair, hn::Set(du, 0xffffffe0U)));
    const auto fine = hn::Mul(uniform_of(d, hn::ShiftRight<32>(pair)), hn::Set(d, 0x1p-27));
    const auto p = hn::Add(coarse, fine);
    const auto q = hn::Sub(p, hn::Set(d, 0.5));
    const auto x = hn::Sub(hn::Set(d, as241_reach_squared), hn::Mul(q, q));
    const auto z = hn::Div(hn::Mul(q, unfused_horner(d, as241_middle.numerator, x)),
                           unfused_horner(d, as241_middle.denominator, x));
    hn::StoreU(hn::Add(hn::Set(d, normals.mean), hn::Mul(hn::Set(d, normals.sd), z)), d, out + i);

    const auto beyond = hn::Gt(hn::Abs(q), hn::Set(d, as241_reach));
    const auto share = hn::Min(p, hn::Max(hn::Sub(hn::Set(d, 1), p), hn::Set(d, 0x1p-60)));
    store_kept(du, hn::Add(hn::Iota(du, 0), hn::Set(du, i)), hn::RebindMask(du, beyond),
               places + found);
    found += store_kept(d, share, beyond, shares + found);
  });
  return found;
}

void r_near_tails(double* logs, std::size_t count) {
  for_each_vector<double>(count, [=](auto d, std::size_t i) HWY_ATTR {
    const auto x = hn::Sub(hn::Sqrt(hn::Neg(hn::LoadU(d, logs + i))), hn::Set(d, 1.6));
    hn::StoreU(hn::Div(unfused_horner(d, as241_near_tail.numerator, x),
                       unfused_horner(d, as241_near_tail.denominator, x)),
               d, logs + i);
  });
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(r_uniforms);
HWY_EXPORT(r_middle_normals);
HWY_EXPORT(r_near_tails);

void r_uniforms(const std::uint32_t* words, double* out, std::size_t count, double offset,
                double scale) {
  TWISTATE_DISPATCH(r_uniforms)(words, out, count, offset, scale);
}

std::size_t r_middle_normals(const RNormals& normals, double* out, std::uint64_t* places,
                             double* shares) {
  // A step of 1 serves a scalar walk.
  const std::size_t slot = normals.step == 1 ? slot_amid_scalar_code() : active_slot();
  return TWISTATE_DISPATCH_TO(slot, r_middle_normals)(normals, out, places, shares);
}

void r_near_tails(double* logs, std::size_t count) {
  TWISTATE_DISPATCH_TO(slot_amid_scalar_code(), r_near_tails)(logs, count);
}

}  // namespace twistate::kernel
#endif
