#include "kernels/box_muller.h"

#include <algorithm>
#include <limits>
#include <numbers>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/box_muller.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/fused-inl.h"
#include "kernels/lanes-inl.h"
#include "kernels/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

constexpr double uncertain = std::numeric_limits<double>::quiet_NaN();

#if HWY_NATIVE_FMA

// The coefficient of x^Power in the Taylor series of the sine or the cosine.
template <int Power>
constexpr double taylor = [] {
  double factorial = 1;
  for (int i = 2; i <= Power; ++i) factorial *= i;
  return (Power % 4 < 2 ? 1 : -1) / factorial;
}();

// What rounding took from -1/6, 1/24 and pi/2.
constexpr double taylor_3_low = -0x1.5555555555555p-57;
constexpr double taylor_4_low = 0x1.5555555555555p-59;
constexpr double half_pi_low = 0x1.1a62633145c07p-54;

constexpr double ln2_high = 0x1.62e42fefa38p-1;
constexpr double ln2_low = 0x1.ef35793c7673p-45;

// Ziv's rounding test: high + low, rounded, if that moved it by less than 0.44 ulp.
template <class D>
HWY_INLINE hn::Vec<D> round_if_certain(D d, hn::Vec<D> high, hn::Vec<D> low) {
  const auto value = hn::Add(high, low);
  const auto residue = hn::Add(hn::Sub(high, value), low);
  const auto pushed = hn::MulAdd(residue, hn::Set(d, 0.5 / 0.44), value);
  return hn::IfThenElse(hn::Eq(pushed, value), value, hn::Set(d, uncertain));
}

// Taylor series on |r| <= pi/4. The terms up to r^4 are carried in two doubles, and the rest weigh
// so little that the sums are within 0.01 ulp.
template <class D>
HWY_INLINE void sincos_step(D d, const double* angles, double* sines, double* cosines) {
  const auto rounder = hn::Set(d, 0x1.8p52);
  const auto angle = hn::LoadU(d, angles);
  const auto quadrant_bits = hn::MulAdd(angle, hn::Set(d, 2 / std::numbers::pi), rounder);
  const auto quadrant = hn::Sub(quadrant_bits, rounder);
  auto r = hn::NegMulAdd(quadrant, hn::Set(d, std::numbers::pi / 2), angle);  // exact
  const auto r_low = hn::Mul(quadrant, hn::Set(d, -half_pi_low));
  // r_low is treated as a first-order correction, which it is not for a tiny r.
  r = hn::IfThenElse(hn::Lt(hn::Abs(r), hn::Set(d, 0x1p-20)), hn::Set(d, uncertain), r);

  const auto r2 = hn::Mul(r, r);
  const auto r2_low = hn::MulSub(r, r, r2);
  const auto r3 = hn::Mul(r2, r);
  const auto r3_low = hn::MulAdd(r2_low, r, hn::MulSub(r2, r, r3));
  const auto r4 = hn::Mul(r2, r2);
  const auto r4_low = hn::MulAdd(r2_low, hn::Add(r2, r2), hn::MulSub(r2, r2, r4));

  const auto third = hn::Set(d, taylor<3>);
  const auto odd_tail = fused_horner(d, r2, taylor<19>, taylor<17>, taylor<15>, taylor<13>,
                                     taylor<11>, taylor<9>, taylor<7>, taylor<5>, taylor_3_low);
  const auto sine_high = hn::MulAdd(r3, third, r);
  auto sine_low = hn::MulAdd(r3, third, hn::Sub(r, sine_high));
  sine_low = hn::MulAdd(r3_low, hn::Add(third, odd_tail), sine_low);

  const auto one = hn::Set(d, 1.0);
  const auto second = hn::Set(d, taylor<2>);
  const auto fourth = hn::Set(d, taylor<4>);
  const auto even_tail = fused_horner(d, r2, taylor<18>, taylor<16>, taylor<14>, taylor<12>,
                                      taylor<10>, taylor<8>, taylor<6>, taylor_4_low);
  const auto parabola = hn::MulAdd(r2, second, one);
  const auto cosine_high = hn::MulAdd(r4, fourth, parabola);
  auto cosine_low = hn::Add(hn::MulAdd(r2, second, hn::Sub(one, parabola)),
                            hn::MulAdd(r4, fourth, hn::Sub(parabola, cosine_high)));
  cosine_low = hn::MulAdd(r2_low, second, cosine_low);
  cosine_low = hn::MulAdd(r4_low, hn::Add(fourth, even_tail), cosine_low);

  sine_low = hn::MulAdd(r_low, hn::MulAdd(r4, even_tail, cosine_high), sine_low);
  cosine_low = hn::NegMulAdd(r_low, hn::MulAdd(r3, odd_tail, sine_high), cosine_low);
  auto sine = round_if_certain(d, sine_high, hn::MulAdd(r3, odd_tail, sine_low));
  auto cosine = round_if_certain(d, cosine_high, hn::MulAdd(r4, even_tail, cosine_low));
  rotate_quadrants(d, hn::BitCast(hn::RebindToUnsigned<D>(), quadrant_bits), sine, cosine);
  hn::StoreU(sine, d, sines);
  hn::StoreU(cosine, d, cosines);
}

// ln(1 + f) = 2 (s + s^3/3 + s^5/5 + ...) with s = f / (2 + f), again within 0.01 ulp.
template <class D>
HWY_INLINE hn::Vec<D> log_step(D d, hn::Vec<D> x) {
  hn::Vec<D> f;
  hn::Vec<D> exponent;
  split_for_log(d, x, f, exponent);
  const auto two = hn::Set(d, 2.0);
  const auto divisor = hn::Add(two, f);
  const auto divisor_low = hn::Add(hn::Sub(two, divisor), f);
  const auto inverse = hn::Div(hn::Set(d, 1.0), divisor);
  const auto s = hn::Mul(f, inverse);
  const auto s_low = hn::Mul(hn::NegMulAdd(s, divisor_low, hn::NegMulAdd(s, divisor, f)), inverse);

  const auto s2 = hn::Mul(s, s);
  const auto s3 = hn::Mul(s2, s);
  const auto s3_low = hn::MulAdd(hn::MulSub(s, s, s2), s, hn::MulSub(s2, s, s3));
  const auto third = hn::Set(d, 2.0 / 3);
  const auto tail = fused_horner(d, s2, 2.0 / 23, 2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13,
                                 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, -4 * taylor_3_low);
  const auto series = hn::MulAdd(s3, third, hn::Add(s, s));
  auto low = hn::MulAdd(s3, third, hn::MulSub(two, s, series));
  low = hn::MulAdd(s3_low, third, hn::MulAdd(s_low, hn::MulAdd(s2, two, two), low));

  const auto octaves = hn::Mul(exponent, hn::Set(d, ln2_high));  // exact
  const auto high = hn::Add(octaves, series);
  low = hn::Add(low, hn::Add(hn::Sub(octaves, high), series));
  low = hn::MulAdd(exponent, hn::Set(d, ln2_low), low);
  return round_if_certain(d, high, hn::MulAdd(s3, tail, low));
}

#endif

void certain_log([[maybe_unused]] const double* values, double* logs, std::size_t count) {
#if HWY_NATIVE_FMA
  for_each_vector<double>(count, [=](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(log_step(d, hn::LoadU(d, values + i)), d, logs + i);
  });
#else
  std::fill_n(logs, count, uncertain);
#endif
}

void certain_sincos([[maybe_unused]] const double* angles, double* sines, double* cosines,
                    std::size_t count) {
#if HWY_NATIVE_FMA
  for_each_vector<double>(count, [=](auto d, std::size_t i) HWY_ATTR {
    sincos_step(d, angles + i, sines + i, cosines + i);
  });
#else
  std::fill_n(sines, count, uncertain);
  std::fill_n(cosines, count, uncertain);
#endif
}

void scale_by_radius(const double* logs, double* sines, double* cosines, std::size_t count) {
  for_each_vector<double>(count, [=](auto d, std::size_t i) HWY_ATTR {
    const auto radius = hn::Sqrt(hn::Mul(hn::Set(d, -2.0), hn::LoadU(d, logs + i)));
    hn::StoreU(hn::Mul(radius, hn::LoadU(d, sines + i)), d, sines + i);
    hn::StoreU(hn::Mul(radius, hn::LoadU(d, cosines + i)), d, cosines + i);
  });
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(certain_log);
HWY_EXPORT(certain_sincos);
HWY_EXPORT(scale_by_radius);

void certain_log(const double* values, double* logs, std::size_t count) {
  TWISTATE_DISPATCH(certain_log)(values, logs, count);
}

void certain_sincos(const double* angles, double* sines, double* cosines, std::size_t count) {
  TWISTATE_DISPATCH(certain_sincos)(angles, sines, cosines, count);
}

void scale_by_radius(const double* logs, double* sines, double* cosines, std::size_t count) {
  TWISTATE_DISPATCH(scale_by_radius)(logs, sines, cosines, count);
}

}  // namespace twistate::kernel
#endif
