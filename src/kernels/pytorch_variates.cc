#include "kernels/pytorch_variates.h"

#include <numbers>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pytorch_variates.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/fused-inl.h"
#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

template <class D>
HWY_INLINE hn::Vec<D> low_24_bits(D d, const std::uint32_t* words) {
  const hn::RebindToUnsigned<D> du;
  const auto bits = hn::And(hn::LoadU(du, words), hn::Set(du, 0xffffffU));
  return hn::ConvertTo(d, hn::BitCast(hn::RebindToSigned<D>(), bits));
}

void uniform_floats(const std::uint32_t* HWY_RESTRICT words, float* HWY_RESTRICT out,
                    std::size_t count) {
  for_each_vector<float>(count, [=](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::Mul(low_24_bits(d, words + i), hn::Set(d, 0x1p-24F)), d, out + i);
  });
}

// 52 bits fill the mantissa of a number in [1/2, 1). The 53rd says whether the half stays.
void uniform_doubles(const std::uint32_t* HWY_RESTRICT words, double* HWY_RESTRICT out,
                     std::size_t count) {
  for_each_vector<double>(count, [=](auto d, std::size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    constexpr std::uint64_t top = std::uint64_t{1} << 52;
    const auto bits = load_64_bits(du, words + 2 * i);
    const auto half = hn::Set(d, 0.5);
    const auto upper = hn::Or(half, hn::BitCast(d, hn::And(bits, hn::Set(du, top - 1))));
    const auto stays = hn::RebindMask(d, hn::TestBit(bits, hn::Set(du, top)));
    hn::StoreU(hn::Sub(upper, hn::IfThenZeroElse(stays, half)), d, out + i);
  });
}

template <class Real>
HWY_INLINE void affine(Real* values, std::size_t count, Real scale, Real offset, bool fuse) {
  for_each_vector<Real>(count, [=](auto d, std::size_t i) HWY_ATTR {
    const auto x = hn::LoadU(d, values + i);
    hn::StoreU(fuse ? fused(d, x, hn::Set(d, scale), hn::Set(d, offset))
                    : hn::Add(hn::Mul(x, hn::Set(d, scale)), hn::Set(d, offset)),
               d, values + i);
  });
}

void affine_floats(float* values, std::size_t count, float scale, float offset, bool fuse) {
  affine(values, count, scale, offset, fuse);
}

void affine_doubles(double* values, std::size_t count, double scale, double offset, bool fuse) {
  affine(values, count, scale, offset, fuse);
}

// Barrett's reduction. The estimated quotient is at most one too small.
template <class Int>
HWY_INLINE void remainders(const std::uint32_t* HWY_RESTRICT words, Int* HWY_RESTRICT out,
                           std::size_t count, std::uint32_t range, Int offset) {
  std::size_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<std::uint32_t> d;
  const hn::ScalableTag<Int> result;
  const auto reciprocal = hn::Set(d, 0xffffffff / range);
  const auto divisor = hn::Set(d, range);
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    const auto word = hn::LoadU(d, words + i);
    const auto even = hn::BitCast(d, hn::ShiftRight<32>(hn::MulEven(word, reciprocal)));
    const auto odd = hn::BitCast(d, hn::MulEven(hn::Reverse2(d, word), reciprocal));
    const auto rest = hn::Sub(word, hn::Mul(hn::OddEven(odd, even), divisor));
    const auto remainder = hn::Min(rest, hn::Sub(rest, divisor));
    const auto store = [&](auto value, Int* to) HWY_ATTR {
      hn::StoreU(hn::Add(hn::BitCast(result, value), hn::Set(result, offset)), result, to);
    };
    if constexpr (sizeof(Int) == 4) {
      store(remainder, out + i);
    } else {
      const hn::Half<decltype(d)> half;
      const hn::RepartitionToWide<decltype(d)> wide;
      store(hn::PromoteTo(wide, hn::LowerHalf(half, remainder)), out + i);
      store(hn::PromoteTo(wide, hn::UpperHalf(half, remainder)), out + i + hn::Lanes(wide));
    }
  }
#endif
  for (; i < count; ++i) out[i] = offset + static_cast<Int>(words[i] % range);
}

void remainders_64(const std::uint32_t* words, std::int64_t* out, std::size_t count,
                   std::uint32_t range, std::int64_t offset) {
  remainders(words, out, count, range, offset);
}

void remainders_32(const std::uint32_t* words, std::int32_t* out, std::size_t count,
                   std::uint32_t range, std::int64_t offset) {
  remainders(words, out, count, range, static_cast<std::int32_t>(offset));
}

// A double holds all of these exactly, and its quotient never rounds up to the next whole number.
void falling_remainders(const std::uint32_t* HWY_RESTRICT words, std::int32_t* HWY_RESTRICT out,
                        std::size_t count, std::uint32_t range) {
  for_each_vector<double>(count, [=](auto d, std::size_t i) HWY_ATTR {
    const hn::Rebind<std::int32_t, decltype(d)> di;
    const hn::RebindToUnsigned<decltype(di)> du;
    const auto centered = hn::BitCast(di, hn::Xor(hn::LoadU(du, words + i), hn::Set(du, 1U << 31)));
    const auto word = hn::Add(hn::PromoteTo(d, centered), hn::Set(d, 0x1p31));
    const auto divisor = hn::Sub(hn::Set(d, range - static_cast<std::uint32_t>(i)), hn::Iota(d, 0));
    const auto rest = hn::NegMulAdd(hn::Floor(hn::Div(word, divisor)), divisor, word);
    hn::StoreU(hn::DemoteTo(di, rest), di, out + i);
  });
}

template <class Real>
bool all_up_to(const Real* values, std::size_t count, Real largest) {
  bool all = true;
  for_each_vector<Real>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto x = hn::LoadU(d, values + i);
    all &= hn::AllTrue(d, hn::And(hn::Ge(x, hn::Zero(d)), hn::Le(x, hn::Set(d, largest))));
  });
  return all;
}
TWISTATE_NAME_FOR_REALS(all_up_to);

void scale_by_radius(const double* logs, double* sines, double* cosines, std::size_t count) {
  for_each_vector<double>(count, [=](auto d, std::size_t i) HWY_ATTR {
    const auto radius = hn::Sqrt(hn::Mul(hn::Set(d, -2.0), hn::LoadU(d, logs + i)));
    hn::StoreU(hn::Mul(radius, hn::LoadU(d, sines + i)), d, sines + i);
    hn::StoreU(hn::Mul(radius, hn::LoadU(d, cosines + i)), d, cosines + i);
  });
}

// What follows is Cephes' logf, sinf and cosf, rounded where PyTorch's compiled code rounds them.
// Rearranging or fusing anything differently changes last bits.
using Tag = hn::CappedTag<float, normal_group / 2>;
using Floats = hn::Vec<Tag>;
constexpr std::size_t batch_groups = 64;

HWY_INLINE Floats cephes_log(Floats value) {
  const Tag d;
  const hn::RebindToSigned<Tag> di;
  // Takes the mantissa into [sqrt(1/2), sqrt(2)).
  const auto bits = hn::BitCast(di, value);
  const auto power = hn::ShiftRight<23>(hn::Sub(bits, hn::Set(di, 0x3f3504f3)));
  const auto mantissa = hn::BitCast(d, hn::Sub(bits, hn::ShiftLeft<23>(power)));
  const auto exponent = hn::ConvertTo(d, power);
  const auto x = hn::Sub(mantissa, hn::Set(d, 1.0F));
  const auto square = hn::Mul(x, x);
  const auto series = fused_horner(d, x, 7.0376836292e-2F, -1.1514610310e-1F, 1.1676998740e-1F,
                                   -1.2420140846e-1F, 1.4249322787e-1F, -1.6668057665e-1F,
                                   2.0000714765e-1F, -2.4999993993e-1F, 3.3333331174e-1F);
  auto tail = fused(d, hn::Mul(series, x), square, hn::Mul(exponent, hn::Set(d, -2.12194440e-4F)));
  tail = fused(d, square, hn::Set(d, -0.5F), tail);
  return fused(d, exponent, hn::Set(d, 0.693359375F), hn::Add(x, tail));
}

// x - multiple * pi/4.
HWY_INLINE Floats cephes_reduce(Floats x, Floats multiple) {
  const Tag d;
  x = fused(d, multiple, hn::Set(d, -0.78515625F), x);
  x = fused(d, multiple, hn::Set(d, -2.4187564849853515625e-4F), x);
  return fused(d, multiple, hn::Set(d, -3.77489497744594108e-8F), x);
}

HWY_INLINE void cephes_sincos(Floats x, Floats& sine, Floats& cosine) {
  const Tag d;
  const auto z = hn::Mul(x, x);
  const auto c =
      fused_horner(d, z, 2.443315711809948e-5F, -1.388731625493765e-3F, 4.166664568298827e-2F);
  cosine = hn::Add(fused(d, hn::Mul(c, z), z, hn::Mul(z, hn::Set(d, -0.5F))), hn::Set(d, 1.0F));
  const auto s = fused_horner(d, z, -1.9515295891e-4F, 8.3321608736e-3F, -1.6666654611e-1F);
  sine = fused(d, hn::Mul(s, z), x, x);
}

// Three passes, since one would be a chain of dependent operations too long for the CPU to overlap.
HWY_INLINE void normal_batch(const std::uint32_t* HWY_RESTRICT words, float* HWY_RESTRICT out,
                             std::size_t groups, float mean, float stddev) {
  const Tag d;
  const hn::RebindToSigned<Tag> di;
  const hn::RebindToUnsigned<Tag> du;
  HWY_ALIGN std::uint32_t quadrants[batch_groups * normal_group];
  constexpr std::size_t half = normal_group / 2;
  const auto for_each_radius = [&](const auto& step) HWY_ATTR {
    for (std::size_t first = 0; first < groups * normal_group; first += normal_group) {
      for (std::size_t i = 0; i < half; i += hn::Lanes(d)) step(first + i);
    }
  };
  for_each_radius([&](std::size_t i) HWY_ATTR {
    // Exact, whether fused or not.
    const auto u = hn::NegMulAdd(low_24_bits(d, words + i), hn::Set(d, 0x1p-24F), hn::Set(d, 1.0F));
    hn::StoreU(hn::Mul(hn::Set(d, -2.0F), cephes_log(u)), d, out + i);
  });
  for_each_radius([&](std::size_t i) HWY_ATTR {
    const auto step = hn::Set(d, 2 * std::numbers::pi_v<float> * 0x1p-24F);
    const auto angle = hn::Mul(low_24_bits(d, words + i + half), step);
    const auto octant = hn::ConvertTo(di, hn::Mul(angle, hn::Set(d, 1.27323954473516F)));
    const auto even = hn::And(hn::Add(octant, hn::Set(di, 1)), hn::Set(di, ~1));
    hn::StoreU(cephes_reduce(angle, hn::ConvertTo(d, even)), d, out + i + half);
    hn::StoreU(hn::BitCast(du, hn::ShiftRight<1>(even)), du, quadrants + i);
    hn::StoreU(hn::Sqrt(hn::LoadU(d, out + i)), d, out + i);
  });
  for_each_radius([&](std::size_t i) HWY_ATTR {
    const auto radius = hn::LoadU(d, out + i);
    Floats sine;
    Floats cosine;
    cephes_sincos(hn::LoadU(d, out + i + half), sine, cosine);
    rotate_quadrants(d, hn::LoadU(du, quadrants + i), sine, cosine);
    hn::StoreU(fused(d, hn::Mul(radius, cosine), hn::Set(d, stddev), hn::Set(d, mean)), d, out + i);
    hn::StoreU(fused(d, hn::Mul(radius, sine), hn::Set(d, stddev), hn::Set(d, mean)), d,
               out + i + half);
  });
}

void float_normal_groups(const std::uint32_t* words, float* out, std::size_t groups, float mean,
                         float stddev) {
  for (std::size_t done = 0; done < groups; done += batch_groups) {
    normal_batch(words + done * normal_group, out + done * normal_group,
                 HWY_MIN(batch_groups, groups - done), mean, stddev);
  }
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(uniform_floats);
HWY_EXPORT(uniform_doubles);
HWY_EXPORT(affine_floats);
HWY_EXPORT(affine_doubles);
HWY_EXPORT(remainders_64);
HWY_EXPORT(remainders_32);
HWY_EXPORT(falling_remainders);
HWY_EXPORT(scale_by_radius);
HWY_EXPORT(float_normal_groups);

TWISTATE_EXPORT_FOR_REALS(bool, all_up_to, (const Real* values, std::size_t count, Real largest),
                          values, count, largest);

void falling_remainders(const std::uint32_t* words, std::int32_t* out, std::size_t count,
                        std::uint32_t range) {
  TWISTATE_DISPATCH(falling_remainders)(words, out, count, range);
}

void scale_by_radius(const double* logs, double* sines, double* cosines, std::size_t count) {
  TWISTATE_DISPATCH(scale_by_radius)(logs, sines, cosines, count);
}

void low_bits_uniform(const std::uint32_t* words, float* out, std::size_t count) {
  TWISTATE_DISPATCH(uniform_floats)(words, out, count);
}

void low_bits_uniform(const std::uint32_t* words, double* out, std::size_t count) {
  TWISTATE_DISPATCH(uniform_doubles)(words, out, count);
}

void scale_and_shift(float* values, std::size_t count, float scale, float offset, bool fuse) {
  TWISTATE_DISPATCH(affine_floats)(values, count, scale, offset, fuse);
}

void scale_and_shift(double* values, std::size_t count, double scale, double offset, bool fuse) {
  TWISTATE_DISPATCH(affine_doubles)(values, count, scale, offset, fuse);
}

void word_remainders(const std::uint32_t* words, std::int64_t* out, std::size_t count,
                     std::uint32_t range, std::int64_t offset) {
  TWISTATE_DISPATCH(remainders_64)(words, out, count, range, offset);
}

void word_remainders(const std::uint32_t* words, std::int32_t* out, std::size_t count,
                     std::uint32_t range, std::int64_t offset) {
  TWISTATE_DISPATCH(remainders_32)(words, out, count, range, offset);
}

void float_normal_groups(const std::uint32_t* words, float* out, std::size_t groups, float mean,
                         float stddev) {
  TWISTATE_DISPATCH(float_normal_groups)(words, out, groups, mean, stddev);
}

}  // namespace twistate::kernel
#endif
