#include "kernels/certain.h"

#include <algorithm>
#include <limits>
#include <numbers>
#include <numeric>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/certain.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/compress-inl.h"
#include "kernels/fused-inl.h"
#include "kernels/lanes-inl.h"
#include "kernels/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

constexpr double uncertain = std::numeric_limits<double>::quiet_NaN();

#if HWY_NATIVE_FMA

// The coefficient of x^Power in the Taylor series of the exponential.
template <int Power>
constexpr double exp_taylor = [] {
  double factorial = 1;
  for (int i = 2; i <= Power; ++i) factorial *= i;
  return 1 / factorial;
}();

// And in that of the sine or the cosine.
template <int Power>
constexpr double taylor = Power % 4 < 2 ? exp_taylor<Power> : -exp_taylor<Power>;

// What rounding took from -1/6, 1/24 and pi/2.
constexpr double taylor_3_low = -0x1.5555555555555p-57;
constexpr double taylor_4_low = 0x1.5555555555555p-59;
constexpr double half_pi_low = 0x1.1a62633145c07p-54;

constexpr double ln2_high = 0x1.62e42fefa38p-1;
constexpr double ln2_low = 0x1.ef35793c7673p-45;

// Ziv's rounding test: high + low, rounded, if that moved it by less than 0.5 / `push` ulp.
template <class D>
HWY_INLINE hn::Vec<D> round_if_certain(D d, hn::Vec<D> high, hn::Vec<D> low,
                                       double push = 0.5 / 0.44) {
  const auto value = hn::Add(high, low);
  const auto residue = hn::Add(hn::Sub(high, value), low);
  const auto pushed = hn::MulAdd(residue, hn::Set(d, push), value);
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

// ln(1 + f) = 2 (s + s^3/3 + s^5/5 + ...) with s = f / (2 + f), as the sum of the result and `low`.
// That is again within 0.01 ulp, and never off by more than log_error / 2^53.
constexpr double log_error = 5e-4;

template <class D>
HWY_INLINE hn::Vec<D> long_log(D d, hn::Vec<D> x, hn::Vec<D>& low) {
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
  low = hn::MulAdd(s3, third, hn::MulSub(two, s, series));
  low = hn::MulAdd(s3_low, third, hn::MulAdd(s_low, fused_horner(d, s2, 2.0, 2.0, 2.0), low));

  const auto octaves = hn::Mul(exponent, hn::Set(d, ln2_high));  // exact
  const auto high = hn::Add(octaves, series);
  low = hn::Add(low, hn::Add(hn::Sub(octaves, high), series));
  low = hn::MulAdd(exponent, hn::Set(d, ln2_low), low);
  low = hn::MulAdd(s3, tail, low);
  return high;
}

// e^(z + z_low) = 2^k e^r, by the Taylor series on |r| <= ln(2) / 2. The terms up to r^3 are
// carried in two doubles, which is within 0.01 ulp once more.
template <class D>
HWY_INLINE hn::Vec<D> exp_if_certain(D d, hn::Vec<D> z, hn::Vec<D> z_low, double push) {
  const auto rounder = hn::Set(d, 0x1.8p52 + 1023);
  const auto k_bits = hn::MulAdd(z, hn::Set(d, std::numbers::log2e), rounder);
  const auto k = hn::Sub(k_bits, rounder);
  const auto r = hn::NegMulAdd(k, hn::Set(d, ln2_high), z);  // exact
  const auto r_low = hn::NegMulAdd(k, hn::Set(d, ln2_low), z_low);
  const auto r2 = hn::Mul(r, r);
  const auto r2_low = hn::MulSub(r, r, r2);
  const auto r3 = hn::Mul(r2, r);
  const auto r3_low = hn::MulAdd(r2_low, r, hn::MulSub(r2, r, r3));

  auto high = hn::Add(hn::Set(d, 1.0), r);
  auto low = hn::Add(hn::Sub(hn::Set(d, 1.0), high), r);
  const auto add_term = [&](auto power, auto power_low, double coefficient) HWY_ATTR {
    const auto factor = hn::Set(d, coefficient);
    const auto sum = hn::MulAdd(power, factor, high);
    low =
        hn::Add(hn::MulAdd(power_low, factor, low), hn::MulAdd(power, factor, hn::Sub(high, sum)));
    high = sum;
  };
  add_term(r2, r2_low, exp_taylor<2>);
  add_term(r3, r3_low, exp_taylor<3>);
  const auto tail =
      fused_horner(d, r, exp_taylor<15>, exp_taylor<14>, exp_taylor<13>, exp_taylor<12>,
                   exp_taylor<11>, exp_taylor<10>, exp_taylor<9>, exp_taylor<8>, exp_taylor<7>,
                   exp_taylor<6>, exp_taylor<5>, exp_taylor<4>, -taylor_3_low);
  low = hn::MulAdd(r3, tail, low);
  low = hn::MulAdd(r_low, hn::Add(high, low), low);

  const auto two_to_k =
      hn::BitCast(d, hn::ShiftLeft<52>(hn::BitCast(hn::RebindToUnsigned<D>(), k_bits)));
  const auto result = hn::IfThenElse(hn::Lt(hn::Abs(z), hn::Set(d, 700.0)),
                                     hn::Mul(round_if_certain(d, high, low, push), two_to_k),
                                     hn::Set(d, uncertain));
  return hn::IfThenZeroElse(hn::Lt(z, hn::Set(d, -750.0)), result);
}

std::size_t replace_certain(double* values, const double* results, std::size_t count,
                            std::uint64_t* left) {
  std::size_t found = 0;
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    const auto result = hn::LoadU(d, results + i);
    const auto is_left = hn::IsNaN(result);
    hn::StoreU(hn::IfThenElse(is_left, hn::LoadU(d, values + i), result), d, values + i);
    found += store_kept(du, hn::Add(hn::Iota(du, 0), hn::Set(du, i)), hn::RebindMask(du, is_left),
                        left + found);
  });
  return found;
}

// These work in several passes, since the processor overlaps the steps only of short loops.
std::size_t certain_log(double* values, std::size_t count, std::uint64_t* left) {
  HWY_ALIGN double logs[most_certain];
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    auto low = hn::Zero(d);
    const auto high = long_log(d, hn::LoadU(d, values + i), low);
    hn::StoreU(round_if_certain(d, high, low), d, logs + i);
  });
  return replace_certain(values, logs, count, left);
}

std::size_t certain_pow(double* values, std::size_t count, double exponent, std::uint64_t* left) {
  HWY_ALIGN double highs[most_certain];
  HWY_ALIGN double lows[most_certain];
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    auto low = hn::Zero(d);
    const auto high = long_log(d, hn::LoadU(d, values + i), low);
    const auto log = hn::Add(high, low);
    const auto y = hn::Set(d, exponent);
    const auto z = hn::Mul(y, log);
    hn::StoreU(z, d, highs + i);
    hn::StoreU(hn::MulAdd(y, hn::Add(hn::Sub(high, log), low), hn::MulSub(y, log, z)), d, lows + i);
  });
  const double reach = 0.44 - exponent * log_error;
  const double push = reach > 0 ? 0.5 / reach : uncertain;
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto power = exp_if_certain(d, hn::LoadU(d, highs + i), hn::LoadU(d, lows + i), push);
    hn::StoreU(power, d, highs + i);
  });
  return replace_certain(values, highs, count, left);
}

void certain_sincos(const double* angles, double* sines, double* cosines, std::size_t count) {
  for_each_vector<double>(count, [=](auto d, std::size_t i) HWY_ATTR {
    sincos_step(d, angles + i, sines + i, cosines + i);
  });
}

#else

std::size_t certain_log(double*, std::size_t count, std::uint64_t* left) {
  std::iota(left, left + count, std::uint64_t{0});
  return count;
}

std::size_t certain_pow(double* values, std::size_t count, double, std::uint64_t* left) {
  return certain_log(values, count, left);
}

void certain_sincos(const double*, double* sines, double* cosines, std::size_t count) {
  std::fill_n(sines, count, uncertain);
  std::fill_n(cosines, count, uncertain);
}

#endif

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(certain_log);
HWY_EXPORT(certain_sincos);
HWY_EXPORT(certain_pow);

std::size_t certain_log(double* values, std::size_t count, std::uint64_t* left) {
  return TWISTATE_DISPATCH(certain_log)(values, count, left);
}

std::size_t certain_log_amid_scalar_code(double* values, std::size_t count, std::uint64_t* left) {
  return TWISTATE_DISPATCH_TO(slot_amid_scalar_code(), certain_log)(values, count, left);
}

std::size_t certain_pow(double* values, std::size_t count, double exponent, std::uint64_t* left) {
  return TWISTATE_DISPATCH(certain_pow)(values, count, exponent, left);
}

void certain_sincos(const double* angles, double* sines, double* cosines, std::size_t count) {
  TWISTATE_DISPATCH(certain_sincos)(angles, sines, cosines, count);
}

}  // namespace twistate::kernel
#endif
