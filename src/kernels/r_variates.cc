#include "kernels/r_variates.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/r_variates.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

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

void r_uniforms(const std::uint32_t* HWY_RESTRICT words, double* HWY_RESTRICT out,
                std::size_t count, double offset, double scale) {
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto narrow = hn::LoadU(hn::Rebind<std::uint32_t, decltype(d)>(), words + i);
    const auto unit = uniform_of(d, hn::PromoteTo(hn::RebindToUnsigned<decltype(d)>(), narrow));
    hn::StoreU(hn::Add(hn::Set(d, offset), hn::Mul(hn::Set(d, scale), unit)), d, out + i);
  });
}

void r_middle_normals(const std::uint32_t* HWY_RESTRICT words, double* HWY_RESTRICT out,
                      std::size_t count, double mean, double sd) {
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    const auto pair = load_word_pairs(du, words + 2 * i);
    const auto coarse = fraction_of(d, hn::And(pair, hn::Set(du, 0xffffffe0U)));
    const auto fine = hn::Mul(uniform_of(d, hn::ShiftRight<32>(pair)), hn::Set(d, 0x1p-27));
    const auto q = hn::Sub(hn::Add(coarse, fine), hn::Set(d, 0.5));
    const auto x = hn::Sub(hn::Set(d, as241_reach_squared), hn::Mul(q, q));
    const auto z = hn::Div(hn::Mul(q, unfused_horner(d, as241_middle.numerator, x)),
                           unfused_horner(d, as241_middle.denominator, x));
    hn::StoreU(hn::Add(hn::Set(d, mean), hn::Mul(hn::Set(d, sd), z)), d, out + i);
  });
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(r_uniforms);
HWY_EXPORT(r_middle_normals);

void r_uniforms(const std::uint32_t* words, double* out, std::size_t count, double offset,
                double scale) {
  TWISTATE_DISPATCH(r_uniforms)(words, out, count, offset, scale);
}

void r_middle_normals(const std::uint32_t* words, double* out, std::size_t count, double mean,
                      double sd) {
  TWISTATE_DISPATCH(r_middle_normals)(words, out, count, mean, sd);
}

// Unlike 0, minus zero changes nothing that it is added to.
void r_middle_normals_ahead(const std::uint32_t* words, double* out, std::size_t count) {
  TWISTATE_DISPATCH_TO(slot_amid_scalar_code(), r_middle_normals)(words, out, count, -0.0, 1);
}

}  // namespace twistate::kernel
#endif
