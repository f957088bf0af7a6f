// The arithmetic in doubles is that of sampling/gamma.h and gamma.cc, operation for operation.
#include "kernels/gamma.h"

#include <algorithm>
#include <bit>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gamma.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/compress-inl.h"
#include "kernels/counts-inl.h"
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

template <class Vector>
HWY_INLINE Vector cube_of(Vector root) {
  return hn::Mul(hn::Mul(root, root), root);
}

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

// The close squeeze of the least shape holds for the others too. What it leaves is gathered into
// full vectors for the paper's tests.
KeptGammas keep_gammas(double* HWY_RESTRICT normals, const std::uint32_t* HWY_RESTRICT words,
                       std::size_t count, std::span<const GammaShape> shapes) {
  constexpr std::size_t most = most_gamma_places / 2 + 16;
  const D d;
  const hn::RebindToUnsigned<D> du;
  const std::size_t lanes = hn::Lanes(d);
  // A uniform has no use for its last bits, so they carry its place.
  constexpr std::uint64_t place_bits = 0xfff;
  HWY_ALIGN_MAX std::uint64_t doubts[most];
  std::size_t doubtful = 0;
  auto place = hn::Iota(du, 0);
  const GammaShape least = std::ranges::min(shapes, {}, &GammaShape::d);
  const V one = hn::Set(d, 1);
  const V reach = hn::Set(d, close_squeeze / least.d);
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
  }

  HWY_ALIGN_MAX double xs[most];
  HWY_ALIGN_MAX double log_us[most];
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

  HWY_ALIGN_MAX double verdicts[2][most];
  for (std::size_t s = 0; s < shapes.size(); ++s) {
    for (std::size_t i = 0; i < doubtful; i += lanes) {
      hn::Store(verdict(shapes[s], hn::Load(d, xs + i), hn::Load(d, log_us + i)), d,
                verdicts[s] + i);
    }
  }

  const std::size_t odd = shapes.size() - 1;
  std::size_t gaps[most];
  std::size_t failed = 0;
  for (std::size_t i = 0; i < doubtful && (doubts[i] & place_bits) < count; ++i) {
    const std::size_t at = gaps[failed] = doubts[i] & place_bits;
    const auto sign = std::bit_cast<std::int64_t>(verdicts[(at - failed) & odd][i]);
    if (sign < 0) count = at;
    failed += sign == 0 ? 1 : 0;
  }
  // Half a value is left for later, with the rejections that follow it.
  if (((count - failed) & odd) != 0) {
    for (--count; failed > 0 && gaps[failed - 1] == count; --count) --failed;
  }
  gaps[failed] = count;
  for (std::size_t i = 0; i < failed; ++i) {
    std::copy(normals + gaps[i] + 1, normals + gaps[i + 1], normals + gaps[i] - i);
  }
  return {(count - failed) >> odd, 2 * count};
}

using Signed = hn::RebindToSigned<Floats>;

// Bounds on the size of a normal, given its top word. Both get the sign opposite to its own.
HWY_INLINE void bound_normal(hn::Vec<Signed> top, hn::Vec<Floats>& inner, hn::Vec<Floats>& outer) {
  const Floats d;
  // A float's bits are a broken line through its logarithm, so this counts the halvings that take
  // 1/2 to the smaller of p and 1 - p. For up to 10, the polynomial is within 0.027 of the size.
  const auto tail = hn::ConvertTo(d, top);
  const auto halvings = hn::NegMulAdd(hn::ConvertTo(d, hn::BitCast(Signed(), hn::Abs(tail))),
                                      hn::Set(d, 0x1p-23F), hn::Set(d, 158));
  static constexpr float terms[] = {-0.0047875F, 0.7523822F, -0.1106399F, 0.01136242F, -4.5469e-4F};
  const auto size = rough_polynomial(d, halvings, terms);
  const auto fits = hn::Lt(halvings, hn::Set(d, 10));
  const auto blur = hn::Set(d, 0.028F);
  inner = hn::CopySign(hn::IfThenElseZero(fits, hn::Sub(size, blur)), tail);
  outer = hn::CopySign(hn::IfThenElse(fits, hn::Add(size, blur), hn::Set(d, 8.3F)), tail);
}

// With y = c x, the full test is -ln u > x^4 h / (108 d), where h is the mean of 1 / (1 + y t) for
// t on [0, 1] with density 4 t^3. That grows with the size of x. By convexity h lies between
// 1 / (1 + 0.8 y) and (1 + 0.2 y) / (1 + y), and -ln u is between 2 (1 - u) / (1 + u) and
// (1 - u^2) / (2 u). The blur's last 0.001 covers relative rounding. `slack` covers that of u, the
// full test's own 1e-8, and the whole right side once d is 1e12.
HWY_FLATTEN void screen_gammas(const std::uint32_t* HWY_RESTRICT words, std::size_t count,
                               const GammaShape& shape, GammaVerdict* HWY_RESTRICT out) {
  const Floats d;
  const Signed di;
  const hn::RebindToUnsigned<Floats> du;
  constexpr double slack = 1e-6;
  const double c = std::max(shape.c, 1e-7);
  const double reach = 1 / (108 * std::min(shape.d, 1e12));
  const auto one = all(d, 1);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    hn::Vec<Floats> inner, outer;
    bound_normal(hn::BitCast(di, load_tops(du, words + 2 * i)), inner, outer);
    const auto u = rough_uniform(d, load_tops(du, words + 2 * i + 2));
    const auto root = hn::NegMulAdd(all(d, c), outer, one);
    const auto above = hn::NegMulAdd(all(d, 0.1 * c * reach), outer, all(d, 0.5 * reach));
    const auto passes = hn::Gt(hn::Mul(hn::Sub(all(d, 1 - slack), u), root),
                               hn::Mul(hn::MulAdd(u, above, above), power_of<4>(outer)));
    const auto below = hn::NegMulAdd(all(d, 0.4 * c / reach), inner, all(d, 0.5 / reach));
    const auto fails = hn::Lt(hn::Mul(hn::NegMulAdd(u, u, all(d, 1 + 2 * slack)), below),
                              hn::Mul(u, power_of<4>(inner)));
    const auto is_sure = hn::And(hn::Gt(root, hn::Zero(d)), hn::Or(passes, fails));
    const auto verdicts = hn::IfThenElseZero(hn::RebindMask(di, passes), hn::Set(di, 1));
    hn::StoreU(hn::IfThenElse(hn::RebindMask(di, is_sure), verdicts, hn::Set(di, -1)), di,
               reinterpret_cast<std::int32_t*>(out) + i);
  }
}

// The value before any lowering.
template <class Tag>
HWY_INLINE hn::Vec<Tag> main_of(Tag d, const GammaShape& shape, hn::Vec<Tag> x) {
  return hn::Mul(hn::Set(d, shape.d),
                 cube_of(hn::Add(hn::Set(d, 1), hn::Mul(hn::Set(d, shape.c), x))));
}

// out[i] = value(tag, i). The last vector may overlap the one before.
template <class Value>
HWY_INLINE void store_each(std::span<double> out, const Value& value) {
  in_two_stages(
      out.data(), out.size(),
      [&](auto d, std::size_t i, auto& a, auto& b, auto& c) HWY_ATTR { a = b = c = value(d, i); },
      [](auto, auto a, auto, auto) HWY_ATTR { return a; });
}

// In a loop of their own, since two short loops overlap better than one long one.
HWY_NOINLINE void log_uniforms(const std::uint32_t* words, double* logs, std::size_t count) {
  in_two_stages(
      logs, count,
      [=](auto d, std::size_t i, auto& f, auto& s, auto& exponent) HWY_ATTR {
        split_for_log(d, load_probability(d, words + 2 * i), f, exponent);
        s = log_ratio(d, f);
      },
      [](auto d, auto f, auto s, auto exponent)
          HWY_ATTR { return log_from_parts(d, f, s, exponent); });
}

HWY_FLATTEN void finish_gammas(const double* normals, const std::uint32_t* lowering,
                               GammaShape shape, double scale, std::span<double> out) {
  const auto scaled = [=](auto d, std::size_t i) HWY_ATTR {
    return hn::Mul(hn::Set(d, scale), main_of(d, shape, hn::LoadU(d, normals + i)));
  };
  if (shape.shape >= 1) return store_each(out, scaled);
  HWY_ALIGN_MAX double logs[most_gamma_places / 3];
  log_uniforms(lowering, logs, out.size());
  in_two_stages(
      out.data(), out.size(),
      [&, shape](auto d, std::size_t i, auto& value, auto& exponent, auto& unused) HWY_ATTR {
        value = unused = scaled(d, i);
        exponent = hn::Div(hn::LoadU(d, logs + i), hn::Set(d, shape.shape));
      },
      [](auto d, auto value, auto exponent, auto)
          HWY_ATTR { return hn::Mul(value, exp_of(d, exponent)); });
}

template <int Which, class Tag>
HWY_INLINE hn::Vec<Tag> load_of_two(Tag d, const double* pairs) {
  return one_of_each_pair<Which>(d,
                                 [&](std::size_t i) HWY_ATTR { return hn::LoadU(d, pairs + i); });
}

HWY_FLATTEN void finish_betas(const double* normals, const std::uint32_t* lowering, GammaShape a,
                              GammaShape b, std::span<double> out) {
  const auto x = [=](auto d, std::size_t i)
                     HWY_ATTR { return main_of(d, a, load_of_two<0>(d, normals + 2 * i)); };
  const auto y = [=](auto d, std::size_t i)
                     HWY_ATTR { return main_of(d, b, load_of_two<1>(d, normals + 2 * i)); };
  const auto share = [](auto first, auto second)
                         HWY_ATTR { return hn::Div(first, hn::Add(first, second)); };
  const double least = std::min(a.shape, b.shape);
  if (least >= 1) {
    return store_each(out, [&](auto d, std::size_t i) HWY_ATTR { return share(x(d, i), y(d, i)); });
  }
  HWY_ALIGN_MAX double logs[most_gamma_places / 2];
  log_uniforms(lowering, logs, 2 * out.size());
  // A shape that is not lowered has words of no meaning there.
  const double a_weight = a.shape < 1 ? least / a.shape : 0;
  const double b_weight = b.shape < 1 ? least / b.shape : 0;
  in_two_stages(
      out.data(), out.size(),
      [&](auto d, std::size_t i, auto& first, auto& second, auto& lead) HWY_ATTR {
        first = x(d, i);
        second = y(d, i);
        lead = hn::Div(hn::Sub(hn::Mul(load_of_two<0>(d, logs + 2 * i), hn::Set(d, a_weight)),
                               hn::Mul(load_of_two<1>(d, logs + 2 * i), hn::Set(d, b_weight))),
                       hn::Set(d, least));
      },
      [&](auto d, auto first, auto second, auto lead) HWY_ATTR {
        const auto factor = exp_of(d, hn::Neg(hn::Abs(lead)));
        const auto lags = hn::Lt(lead, hn::Zero(d));
        return share(hn::Mul(first, hn::IfThenElse(lags, factor, hn::Set(d, 1))),
                     hn::Mul(second, hn::IfThenElse(lags, hn::Set(d, 1), factor)));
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
HWY_EXPORT(keep_gammas);
HWY_EXPORT(screen_gammas);
HWY_EXPORT(finish_gammas);
HWY_EXPORT(finish_betas);
HWY_EXPORT(times_exp);

void deal_pairs(const std::uint32_t* words, std::uint32_t* first, std::uint32_t* second,
                std::size_t count) {
  TWISTATE_DISPATCH(deal_pairs)(words, first, second, count);
}

KeptGammas keep_gammas(double* normals, const std::uint32_t* words, std::size_t count,
                       std::span<const GammaShape> shapes) {
  return TWISTATE_DISPATCH(keep_gammas)(normals, words, count, shapes);
}

void screen_gammas(const std::uint32_t* words, std::size_t count, const GammaShape& shape,
                   GammaVerdict* out) {
  TWISTATE_DISPATCH(screen_gammas)(words, count, shape, out);
}

void finish_gammas(const double* normals, const std::uint32_t* lowering, GammaShape shape,
                   double scale, std::span<double> out) {
  TWISTATE_DISPATCH(finish_gammas)(normals, lowering, shape, scale, out);
}

void finish_betas(const double* normals, const std::uint32_t* lowering, GammaShape a, GammaShape b,
                  std::span<double> out) {
  TWISTATE_DISPATCH(finish_betas)(normals, lowering, a, b, out);
}

void times_exp(double* values, const double* exponents, std::size_t count) {
  TWISTATE_DISPATCH(times_exp)(values, exponents, count);
}

}  // namespace twistate::kernel
#endif
