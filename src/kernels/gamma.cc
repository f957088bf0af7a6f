// The arithmetic is that of sampling/gamma.h and gamma.cc, operation for operation.
#include "kernels/gamma.h"

#include <algorithm>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gamma.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/compress-inl.h"
#include "kernels/elementary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

using D = hn::CappedTag<double, 8>;
using V = hn::Vec<D>;

void deal_pairs(const std::uint32_t* HWY_RESTRICT words, std::uint32_t* HWY_RESTRICT first,
                std::uint32_t* HWY_RESTRICT second, std::size_t count) {
  std::size_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<std::uint64_t> d;
  const hn::Repartition<std::uint32_t, decltype(d)> halves;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    const auto low = load_word_pairs(d, words + 4 * i);
    const auto high = load_word_pairs(d, words + 4 * i + hn::Lanes(halves));
    hn::StoreU(hn::BitCast(halves, hn::ConcatEven(d, high, low)), halves, first + 2 * i);
    hn::StoreU(hn::BitCast(halves, hn::ConcatOdd(d, high, low)), halves, second + 2 * i);
  }
#endif
  for (; i < count; ++i) {
    std::copy_n(words + 4 * i, 2, first + 2 * i);
    std::copy_n(words + 4 * i + 2, 2, second + 2 * i);
  }
}

HWY_INLINE V cube_of(V root) { return hn::Mul(hn::Mul(root, root), root); }

// 1 if the full test accepts, 0 if not, and -1 for a root that is not positive.
HWY_INLINE V verdict(const GammaShape& shape, V x, V log_u) {
  const D d;
  const V one = hn::Set(d, 1);
  const V y = hn::Mul(hn::Set(d, shape.c), x);
  const V root = hn::Add(one, y);
  const V cube = cube_of(root);
  V limit =
      hn::Add(hn::Mul(hn::Mul(hn::Set(d, 0.5), x), x),
              hn::Mul(hn::Set(d, shape.d), hn::Add(hn::Sub(one, cube), log_of_normal(d, cube))));
  const auto is_near = hn::Le(hn::Abs(y), hn::Set(d, 0x1p-10));
  if (!hn::AllFalse(d, is_near)) {
    const V lead = hn::Div(hn::Mul(hn::Neg(hn::Mul(x, x)), hn::Mul(y, y)), hn::Set(d, 3));
    const V rest = hn::Mul(y, hn::Sub(hn::Set(d, 1.0 / 5), hn::Div(y, hn::Set(d, 6))));
    limit = hn::IfThenElse(is_near, hn::Mul(lead, hn::Sub(hn::Set(d, 0.25), rest)), limit);
  }
  return hn::IfThenElse(hn::Gt(root, hn::Zero(d)), hn::IfThenElseZero(hn::Lt(log_u, limit), one),
                        hn::Neg(one));
}

HWY_INLINE V value_of(const GammaShape& shape, V x) {
  const D d;
  return hn::Mul(hn::Set(d, shape.d),
                 cube_of(hn::Add(hn::Set(d, 1), hn::Mul(hn::Set(d, shape.c), x))));
}

// The close squeeze of the least shape holds for the others too. What it leaves is gathered into
// full vectors for the paper's tests.
void judge_gammas(const double* HWY_RESTRICT normals, const std::uint32_t* HWY_RESTRICT words,
                  std::size_t count, std::span<const GammaShape> shapes, double* const* out) {
  const D d;
  const hn::RebindToUnsigned<D> du;
  const std::size_t lanes = hn::Lanes(d);
  // A uniform has no use for its last bits, so they carry its place.
  constexpr std::uint64_t place_bits = 0xfff;
  HWY_ALIGN_MAX std::uint64_t doubts[most_gamma_attempts + 16];
  std::size_t doubtful = 0;
  auto place = hn::Iota(du, 0);
  const GammaShape first_shape = shapes[0];
  const GammaShape least = std::ranges::min(shapes, {}, &GammaShape::d);
  const V one = hn::Set(d, 1);
  const V reach = hn::Set(d, close_squeeze / least.d);
  double* const first_values = out[0];
  for (std::size_t i = 0; i < count; i += lanes) {
    const V x = hn::LoadU(d, normals + i);
    const auto bits = load_64_bits(du, words + 2 * i);
    const V square = hn::Mul(x, x);
    const V root = hn::Min(hn::Add(one, hn::Mul(hn::Set(d, least.c), x)), one);
    const V room = hn::Mul(hn::Sub(one, open_unit(d, bits)), root);
    const auto fails = hn::RebindMask(du, hn::Le(room, hn::Mul(hn::Mul(reach, square), square)));
    const auto doubt = hn::Or(hn::AndNot(hn::Set(du, place_bits), bits), place);
    doubtful += store_kept(du, doubt, fails, doubts + doubtful);
    place = hn::Add(place, hn::Set(du, lanes));
    hn::StoreU(value_of(first_shape, x), d, first_values + i);
  }

  HWY_ALIGN_MAX double xs[most_gamma_attempts + 16];
  HWY_ALIGN_MAX double log_us[most_gamma_attempts + 16];
  for (std::size_t i = 0; i < doubtful; ++i) xs[i] = normals[doubts[i] & place_bits];
  hn::StoreU(one, d, xs + doubtful);
  hn::StoreU(hn::Zero(du), du, doubts + doubtful);
  for (std::size_t i = 0; i < doubtful; i += lanes) {
    const V u = open_unit(d, hn::Load(du, doubts + i));
    const V square = hn::Mul(hn::Load(d, xs + i), hn::Load(d, xs + i));
    const V squeeze = hn::Sub(one, hn::Mul(hn::Mul(hn::Set(d, 0.0331), square), square));
    // What the paper's squeeze accepts is put below every limit.
    hn::Store(hn::IfThenElse(hn::Lt(u, squeeze), hn::Set(d, -1e300), log_of_normal(d, u)), d,
              log_us + i);
  }

  for (std::size_t s = 0; s < shapes.size(); ++s) {
    const GammaShape shape = shapes[s];
    double* const values = out[s];
    HWY_ALIGN_MAX double judged[most_gamma_attempts + 16];
    for (std::size_t i = 0; i < doubtful; i += lanes) {
      const V x = hn::Load(d, xs + i);
      const V sign = verdict(shape, x, hn::Load(d, log_us + i));
      hn::Store(hn::IfThenElse(hn::Gt(sign, hn::Zero(d)), value_of(shape, x), sign), d, judged + i);
    }
    for (std::size_t i = 0; s > 0 && i < count; i += lanes) {
      hn::StoreU(value_of(shape, hn::LoadU(d, normals + i)), d, values + i);
    }
    for (std::size_t i = 0; i < doubtful; ++i) values[doubts[i] & place_bits] = judged[i];
  }
}

std::size_t copy_accepted(const double* a, const double* b, std::size_t most, double* first,
                          double* second) {
  const D d;
  const auto evens = [&](const double* from) HWY_ATTR {
    return one_of_each_pair<0>(d, [&](std::size_t i) HWY_ATTR { return hn::LoadU(d, from + i); });
  };
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= most; i += hn::Lanes(d)) {
    const V x = b != nullptr ? evens(a + 2 * i) : hn::LoadU(d, a + i);
    const V y = b != nullptr ? evens(b + 2 * i) : x;
    hn::StoreU(x, d, first + i);
    if (b != nullptr) hn::StoreU(y, d, second + i);
    const auto failed = hn::FindFirstTrue(d, hn::Le(hn::Min(x, y), hn::Zero(d)));
    if (failed >= 0) return i + static_cast<std::size_t>(failed);
  }
  return i;
}

void scale_gammas(double* values, std::size_t count, double scale) {
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::Set(d, scale), hn::LoadU(d, values + i)), d, values + i);
  });
}

void lower_gammas(double* HWY_RESTRICT values, const double* HWY_RESTRICT uniforms,
                  std::size_t count, double shape, double scale) {
  // Two short loops overlap better than one long one.
  HWY_ALIGN_MAX double exponents[most_gamma_attempts];
  in_two_stages(
      exponents, count,
      [=](auto d, std::size_t i, auto& f, auto& s, auto& exponent) HWY_ATTR {
        split_for_log(d, hn::LoadU(d, uniforms + i), f, exponent);
        s = log_ratio(d, f);
      },
      [=](auto d, auto f, auto s, auto exponent)
          HWY_ATTR { return hn::Div(log_from_parts(d, f, s, exponent), hn::Set(d, shape)); });
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto scaled = hn::Mul(hn::Set(d, scale), hn::LoadU(d, values + i));
    hn::StoreU(hn::Mul(scaled, exp_of(d, hn::LoadU(d, exponents + i))), d, values + i);
  });
}

void gamma_ratios(double* HWY_RESTRICT x, const double* HWY_RESTRICT y, std::size_t count) {
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto first = hn::LoadU(d, x + i);
    hn::StoreU(hn::Div(first, hn::Add(first, hn::LoadU(d, y + i))), d, x + i);
  });
}

void lowered_gamma_ratios(double* HWY_RESTRICT x, const double* HWY_RESTRICT y,
                          const double* HWY_RESTRICT x_uniforms,
                          const double* HWY_RESTRICT y_uniforms, std::size_t count, double a,
                          double b) {
  const double least = std::min(a, b);
  HWY_ALIGN_MAX double leads[most_gamma_attempts];
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto first =
        hn::Mul(log_of_normal(d, hn::LoadU(d, x_uniforms + i)), hn::Set(d, least / a));
    const auto second =
        hn::Mul(log_of_normal(d, hn::LoadU(d, y_uniforms + i)), hn::Set(d, least / b));
    hn::StoreU(hn::Div(hn::Sub(first, second), hn::Set(d, least)), d, leads + i);
  });
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto lead = hn::LoadU(d, leads + i);
    const auto factor = exp_of(d, hn::Neg(hn::Abs(lead)));
    const auto lags = hn::Lt(lead, hn::Zero(d));
    const auto first = hn::Mul(hn::LoadU(d, x + i), hn::IfThenElse(lags, factor, hn::Set(d, 1)));
    const auto second = hn::Mul(hn::LoadU(d, y + i), hn::IfThenElse(lags, hn::Set(d, 1), factor));
    hn::StoreU(hn::Div(first, hn::Add(first, second)), d, x + i);
  });
}

void times_exp(double* HWY_RESTRICT values, const double* HWY_RESTRICT exponents,
               std::size_t count) {
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::LoadU(d, values + i), exp_of(d, hn::LoadU(d, exponents + i))), d,
               values + i);
  });
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(deal_pairs);
HWY_EXPORT(judge_gammas);
HWY_EXPORT(copy_accepted);
HWY_EXPORT(scale_gammas);
HWY_EXPORT(lower_gammas);
HWY_EXPORT(gamma_ratios);
HWY_EXPORT(lowered_gamma_ratios);
HWY_EXPORT(times_exp);

void deal_pairs(const std::uint32_t* words, std::uint32_t* first, std::uint32_t* second,
                std::size_t count) {
  TWISTATE_DISPATCH(deal_pairs)(words, first, second, count);
}

void judge_gammas(const double* normals, const std::uint32_t* words, std::size_t count,
                  std::span<const GammaShape> shapes, double* const* out) {
  TWISTATE_DISPATCH(judge_gammas)(normals, words, count, shapes, out);
}

std::size_t copy_accepted(const double* a, const double* b, std::size_t most, double* first,
                          double* second) {
  return TWISTATE_DISPATCH(copy_accepted)(a, b, most, first, second);
}

void scale_gammas(double* values, std::size_t count, double scale) {
  TWISTATE_DISPATCH(scale_gammas)(values, count, scale);
}

void lower_gammas(double* values, const double* uniforms, std::size_t count, double shape,
                  double scale) {
  TWISTATE_DISPATCH(lower_gammas)(values, uniforms, count, shape, scale);
}

void gamma_ratios(double* x, const double* y, std::size_t count) {
  TWISTATE_DISPATCH(gamma_ratios)(x, y, count);
}

void lowered_gamma_ratios(double* x, const double* y, const double* x_uniforms,
                          const double* y_uniforms, std::size_t count, double a, double b) {
  TWISTATE_DISPATCH(lowered_gamma_ratios)(x, y, x_uniforms, y_uniforms, count, a, b);
}

void times_exp(double* values, const double* exponents, std::size_t count) {
  TWISTATE_DISPATCH(times_exp)(values, exponents, count);
}

}  // namespace twistate::kernel
#endif
