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
HWY_INLINE hn::Vec<D> low_24_bits(D d, hn::Vec<hn::RebindToUnsigned<D>> words) {
  const auto bits = hn::And(words, hn::Set(hn::RebindToUnsigned<D>(), 0xffffffU));
  return hn::ConvertTo(d, hn::BitCast(hn::RebindToSigned<D>(), bits));
}

void uniform_floats(const std::uint32_t* HWY_RESTRICT words, float* HWY_RESTRICT out,
                    std::size_t count) {
  for_each_vector<float>(count, [=](auto d, std::size_t i) HWY_ATTR {
    const auto bits = low_24_bits(d, hn::LoadU(hn::RebindToUnsigned<decltype(d)>(), words + i));
    hn::StoreU(hn::Mul(bits, hn::Set(d, 0x1p-24F)), d, out + i);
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
void scale_by_radius(const Real* logs, Real* sines, Real* cosines, std::size_t count) {
  for_each_vector<Real>(count, [=](auto d, std::size_t i) HWY_ATTR {
    const auto radius = hn::Sqrt(hn::Mul(hn::Set(d, -2), hn::LoadU(d, logs + i)));
    hn::StoreU(hn::Mul(radius, hn::LoadU(d, sines + i)), d, sines + i);
    hn::StoreU(hn::Mul(radius, hn::LoadU(d, cosines + i)), d, cosines + i);
  });
}
TWISTATE_NAME_FOR_REALS(scale_by_radius);

// What follows is Cephes' logf, sinf and cosf, rounded where PyTorch's compiled code rounds them.
// Rearranging or fusing anything differently changes last bits.
template <class D>
HWY_INLINE hn::Vec<D> cephes_log(D d, hn::Vec<D> value) {
  const hn::RebindToSigned<D> di;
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
template <class D>
HWY_INLINE hn::Vec<D> cephes_reduce(D d, hn::Vec<D> x, hn::Vec<D> multiple) {
  x = fused(d, multiple, hn::Set(d, -0.78515625F), x);
  x = fused(d, multiple, hn::Set(d, -2.4187564849853515625e-4F), x);
  return fused(d, multiple, hn::Set(d, -3.77489497744594108e-8F), x);
}

template <class D>
HWY_INLINE void cephes_sincos(D d, hn::Vec<D> x, hn::Vec<D>& sine, hn::Vec<D>& cosine) {
  const auto z = hn::Mul(x, x);
  const auto c =
      fused_horner(d, z, 2.443315711809948e-5F, -1.388731625493765e-3F, 4.166664568298827e-2F);
  cosine = hn::Add(fused(d, hn::Mul(c, z), z, hn::Mul(z, hn::Set(d, -0.5F))), hn::Set(d, 1.0F));
  const auto s = fused_horner(d, z, -1.9515295891e-4F, 8.3321608736e-3F, -1.6666654611e-1F);
  sine = fused(d, hn::Mul(s, z), x, x);
}

constexpr std::size_t half_group = normal_group / 2;
constexpr std::size_t batch_pairs = 512;

// A vector as long as a group holds the same half of two groups.
template <class D>
HWY_INLINE hn::Vec<D> load_halves(D d, const hn::TFromD<D>* from) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (hn::MaxLanes(D()) == normal_group) {
    const hn::Half<D> half;
    return hn::Combine(d, hn::LoadU(half, from + normal_group), hn::LoadU(half, from));
  }
#endif
  return hn::LoadU(d, from);
}

template <class D>
HWY_INLINE void store_halves(hn::Vec<D> values, D d, float* to) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (hn::MaxLanes(D()) == normal_group) {
    const hn::Half<D> half;
    hn::StoreU(hn::LowerHalf(half, values), half, to);
    return hn::StoreU(hn::UpperHalf(half, values), half, to + normal_group);
  }
#endif
  hn::StoreU(values, d, to);
}

// Three passes, since one would be a chain of dependent operations too long for the CPU to overlap.
template <class D>
HWY_INLINE void normal_batch(D d, const std::uint32_t* HWY_RESTRICT words, float* HWY_RESTRICT out,
                             std::size_t pairs, float mean, float stddev) {
  const hn::RebindToSigned<D> di;
  const hn::RebindToUnsigned<D> du;
  HWY_ALIGN float radii[batch_pairs];
  HWY_ALIGN float angles[batch_pairs];
  HWY_ALIGN std::uint32_t quadrants[batch_pairs];
  // `at` is the place of the pair's first word and value.
  const auto for_each_pair = [&](const auto& step) HWY_ATTR {
    for (std::size_t first = 0; first < pairs; first += HWY_MAX(half_group, hn::Lanes(d))) {
      for (std::size_t i = 0; i < half_group; i += hn::Lanes(d)) step(first + i, 2 * first + i);
    }
  };
  for_each_pair([&](std::size_t i, std::size_t at) HWY_ATTR {
    const auto bits = low_24_bits(d, load_halves(du, words + at));
    // Exact, whether fused or not.
    const auto u = hn::NegMulAdd(bits, hn::Set(d, 0x1p-24F), hn::Set(d, 1.0F));
    hn::StoreU(hn::Mul(hn::Set(d, -2.0F), cephes_log(d, u)), d, radii + i);
  });
  for_each_pair([&](std::size_t i, std::size_t at) HWY_ATTR {
    const auto step = hn::Set(d, 2 * std::numbers::pi_v<float> * 0x1p-24F);
    const auto angle = hn::Mul(low_24_bits(d, load_halves(du, words + at + half_group)), step);
    const auto octant = hn::ConvertTo(di, hn::Mul(angle, hn::Set(d, 1.27323954473516F)));
    const auto even = hn::And(hn::Add(octant, hn::Set(di, 1)), hn::Set(di, ~1));
    hn::StoreU(cephes_reduce(d, angle, hn::ConvertTo(d, even)), d, angles + i);
    hn::StoreU(hn::BitCast(du, hn::ShiftRight<1>(even)), du, quadrants + i);
    hn::StoreU(hn::Sqrt(hn::LoadU(d, radii + i)), d, radii + i);
  });
  for_each_pair([&](std::size_t i, std::size_t at) HWY_ATTR {
    const auto scaled = [&](hn::Vec<D> ratio) HWY_ATTR {
      const auto z = hn::Mul(hn::LoadU(d, radii + i), ratio);
      return fused(d, z, hn::Set(d, stddev), hn::Set(d, mean));
    };
    hn::Vec<D> sine;
    hn::Vec<D> cosine;
    cephes_sincos(d, hn::LoadU(d, angles + i), sine, cosine);
    rotate_quadrants(d, hn::LoadU(du, quadrants + i), sine, cosine);
    store_halves(scaled(cosine), d, out + at);
    store_halves(scaled(sine), d, out + at + half_group);
  });
}

void float_normal_groups(const std::uint32_t* words, float* out, std::size_t groups, float mean,
                         float stddev) {
  std::size_t done = 0;
  const auto convert_until = [&](auto d, std::size_t pairs) HWY_ATTR {
    for (std::size_t count; done < pairs; done += count) {
      count = HWY_MIN(batch_pairs, pairs - done);
      normal_batch(d, words + 2 * done, out + 2 * done, count, mean, stddev);
    }
  };
#if HWY_TARGET == HWY_AVX3
  if (groups >= 8) convert_until(hn::CappedTag<float, normal_group>(), groups / 2 * normal_group);
#endif
  convert_until(hn::CappedTag<float, half_group>(), groups * half_group);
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
HWY_EXPORT(float_normal_groups);

TWISTATE_EXPORT_FOR_REALS(void, scale_by_radius,
                          (const Real* logs, Real* sines, Real* cosines, std::size_t count), logs,
                          sines, cosines, count);

void falling_remainders(const std::uint32_t* words, std::int32_t* out, std::size_t count,
                        std::uint32_t range) {
  TWISTATE_DISPATCH(falling_remainders)(words, out, count, range);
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
