#include "kernels/powers.h"

#include "kernels/dispatch.h"

#ifdef __clang__  // It cannot unroll one loop of student_t, and need not.
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/powers.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/elementary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

using C = Coefficients<double>;

// 2^x is (1/2 + top / bottom) * 2^n, where `whole` has n in its low bits.
template <class D>
HWY_INLINE void begin_exp2(D d, hn::Vec<D> x, hn::Vec<D>& top, hn::Vec<D>& bottom,
                           hn::Vec<D>& whole) {
  const auto rounder = hn::Set(d, 0x1.8p52 + 1);
  whole = hn::Add(x, rounder);
  const auto r = hn::Sub(x, hn::Sub(whole, rounder));
  const auto z = hn::Mul(r, r);
  top = hn::Mul(r, polynomial(d, z, C::exp2_top));
  bottom = hn::Sub(polynomial(d, z, C::exp2_bottom), top);
}

// x * 2^n, if both x and that are normal numbers.
template <class D>
HWY_INLINE hn::Vec<D> shifted(D d, hn::Vec<D> x, hn::Vec<D> whole) {
  const hn::RebindToUnsigned<D> du;
  return hn::BitCast(d, hn::Add(hn::BitCast(du, x), hn::ShiftLeft<52>(hn::BitCast(du, whole))));
}

template <class D>
HWY_INLINE hn::Vec<D> finish_exp2(D d, hn::Vec<D> top, hn::Vec<D> bottom, hn::Vec<D> whole) {
  return shifted(d, hn::Add(hn::Set(d, 0.5), hn::Div(top, bottom)), whole);
}

// scale * 2^x, for any x below 1024.
template <class D>
HWY_INLINE hn::Vec<D> scaled_exp2_of(D d, hn::Vec<D> x, double scale) {
  hn::Vec<D> top, bottom, whole;
  const auto is_tiny = hn::Lt(x, hn::Set(d, -1000));
  if (HWY_LIKELY(hn::AllFalse(d, is_tiny))) {
    begin_exp2(d, x, top, bottom, whole);
    return hn::Mul(finish_exp2(d, top, bottom, whole), hn::Set(d, scale));
  }
  const auto raised = hn::Add(hn::Max(x, hn::Set(d, -2000)), hn::Set(d, 1000));
  begin_exp2(d, hn::IfThenElse(is_tiny, raised, x), top, bottom, whole);
  const auto value = hn::Mul(finish_exp2(d, top, bottom, whole), hn::Set(d, scale));
  return hn::IfThenElse(is_tiny, hn::Mul(value, hn::Set(d, 0x1p-1000)), value);
}

void scaled_exp2(double* values, std::size_t count, double scale, Underflow underflow) {
  if (underflow == Underflow::possible) {
    for_each_vector<double>(count, [=](auto d, std::size_t i) HWY_ATTR {
      hn::StoreU(scaled_exp2_of(d, hn::LoadU(d, values + i), scale), d, values + i);
    });
    return;
  }
  in_two_stages(
      values, count,
      [=](auto d, std::size_t i, auto& top, auto& bottom, auto& whole)
          HWY_ATTR { begin_exp2(d, hn::LoadU(d, values + i), top, bottom, whole); },
      [=](auto d, auto top, auto bottom, auto whole)
          HWY_ATTR { return hn::Mul(finish_exp2(d, top, bottom, whole), hn::Set(d, scale)); });
}

// x is (1 + s) / (1 - s) * 2^exponent, and z is s^2.
template <class D>
HWY_INLINE void begin_log2(D d, hn::Vec<D> x, hn::Vec<D>& s, hn::Vec<D>& z, hn::Vec<D>& exponent) {
  hn::Vec<D> fraction;
  split_for_log(d, x, fraction, exponent);
  s = log_ratio(d, fraction);
  z = hn::Mul(s, s);
}

template <class D>
HWY_INLINE hn::Vec<D> finish_log2(D d, hn::Vec<D> s, hn::Vec<D> z, hn::Vec<D> exponent,
                                  double factor) {
  return hn::Mul(hn::Add(exponent, hn::Mul(s, polynomial(d, z, C::log2_series))),
                 hn::Set(d, factor));
}

void scaled_log2(double* values, std::size_t count, double factor) {
  in_two_stages(
      values, count,
      [=](auto d, std::size_t i, auto& s, auto& z, auto& exponent)
          HWY_ATTR { begin_log2(d, hn::LoadU(d, values + i), s, z, exponent); },
      [=](auto d, auto s, auto z, auto exponent)
          HWY_ATTR { return finish_log2(d, s, z, exponent, factor); });
}

// sqrt(degrees (e^(2 exponential / degrees) - 1)).
template <class D>
HWY_INLINE hn::Vec<D> student_radius(D d, hn::Vec<D> exponential, double degrees) {
  const auto radius = [&](hn::Vec<D> x) HWY_ATTR {
    hn::Vec<D> top, bottom, whole;
    begin_exp2(d, x, top, bottom, whole);
    const auto rest = hn::Sub(shifted(d, hn::Set(d, 0.5), whole), hn::Set(d, 1));
    const auto excess = hn::Mul(hn::Div(top, bottom), shifted(d, hn::Set(d, 1), whole));
    return hn::Sqrt(hn::Mul(hn::Add(excess, rest), hn::Set(d, degrees)));
  };
  const auto y = hn::Mul(exponential, hn::Set(d, 2 * std::numbers::log2e / degrees));
  if (HWY_LIKELY(degrees >= 0.125)) return radius(y);
  // Only here can y pass 900, and the square overflow before the radius does.
  const auto part = hn::Min(y, hn::Set(d, 900));
  return hn::Mul(radius(part), scaled_exp2_of(d, hn::Mul(hn::Sub(y, part), hn::Set(d, 0.5)), 1));
}

template <class D>
HWY_INLINE hn::Vec<D> cosine_of_turn(D d, hn::Vec<D> p) {
  hn::Vec<D> cosine, sine;
  on_circle(d, p, cosine, sine);
  return cosine;
}

// In three passes, since the processor overlaps the turns of a short loop better.
void student_t(const std::uint32_t* HWY_RESTRICT words, double* HWY_RESTRICT out, std::size_t count,
               double degrees) {
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(exponential_of(d, load_probability_of_two<0>(d, words + 4 * i)), d, out + i);
  });
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(student_radius(d, hn::LoadU(d, out + i), degrees), d, out + i);
  });
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto cosine = cosine_of_turn(d, load_probability_of_two<1>(d, words + 4 * i));
    hn::StoreU(hn::Mul(hn::LoadU(d, out + i), cosine), d, out + i);
  });
}

double one_student_t(double exponential, std::uint64_t bits, double degrees) {
  const hn::CappedTag<double, 1> d;
  const auto radius = student_radius(d, hn::Set(d, exponential), degrees);
  const auto p = open_unit(d, hn::Set(hn::RebindToUnsigned<decltype(d)>(), bits));
  return hn::GetLane(hn::Mul(radius, cosine_of_turn(d, p)));
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(scaled_exp2);
HWY_EXPORT(scaled_log2);
HWY_EXPORT(student_t);
HWY_EXPORT(one_student_t);

void scaled_exp2(double* values, std::size_t count, double scale, Underflow underflow) {
  TWISTATE_DISPATCH_TO(slot_for(count), scaled_exp2)(values, count, scale, underflow);
}

void scaled_log2(double* values, std::size_t count, double factor) {
  TWISTATE_DISPATCH_TO(slot_for(count), scaled_log2)(values, count, factor);
}

void student_t(const std::uint32_t* words, double* out, std::size_t count, double degrees) {
  TWISTATE_DISPATCH(student_t)(words, out, count, degrees);
}

double one_student_t(double exponential, std::uint64_t bits, double degrees) {
  return TWISTATE_DISPATCH(one_student_t)(exponential, bits, degrees);
}

}  // namespace twistate::kernel
#endif
