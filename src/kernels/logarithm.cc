#include "kernels/logarithm.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/logarithm.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/elementary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

// (word + 1/2) / 2^32, rounded once.
template <class D>
HWY_INLINE hn::Vec<D> open_unit_float(D d, hn::Vec<hn::RebindToUnsigned<D>> word) {
  const hn::RebindToUnsigned<D> du;
  const auto high = hn::Or(hn::BitCast(d, hn::ShiftRight<9>(word)), hn::Set(d, 1));
  const auto low = hn::Or(hn::BitCast(d, hn::And(word, hn::Set(du, 0x1ffU))), hn::Set(d, 0x1p-9F));
  return hn::Add(hn::Sub(high, hn::Set(d, 1)), hn::Sub(low, hn::Set(d, 0x1p-9F - 0x1p-33F)));
}

void exponential_floats(const std::uint32_t* HWY_RESTRICT words, float* HWY_RESTRICT out,
                        std::size_t count, float scale) {
  in_two_stages(
      out, count,
      [=](auto d, std::size_t i, auto& f, auto& s, auto& exponent) HWY_ATTR {
        const auto word = hn::LoadU(hn::RebindToUnsigned<decltype(d)>(), words + i);
        split_for_log(d, open_unit_float(d, hn::Not(word)), f, exponent);
        // Near 1, rounding 1 - p loses the digits that matter, so take the fraction from p itself.
        f = hn::IfThenElse(hn::Eq(exponent, hn::Zero(d)), hn::Neg(open_unit_float(d, word)), f);
        s = log_ratio(d, f);
      },
      [=](auto d, auto f, auto s, auto exponent)
          HWY_ATTR { return hn::Mul(log_from_parts(d, f, s, exponent), hn::Set(d, -scale)); });
}

void exponential_doubles(const std::uint32_t* HWY_RESTRICT words, double* HWY_RESTRICT out,
                         std::size_t count, double scale) {
  in_two_stages(
      out, count,
      [=](auto d, std::size_t i, auto& f, auto& s, auto& exponent) HWY_ATTR {
        const auto bits = load_64_bits(hn::RebindToUnsigned<decltype(d)>(), words + 2 * i);
        split_for_log(d, open_unit(d, hn::Not(bits)), f, exponent);
        s = log_ratio(d, f);
      },
      [=](auto d, auto f, auto s, auto exponent)
          HWY_ATTR { return hn::Mul(log_from_parts(d, f, s, exponent), hn::Set(d, -scale)); });
}

template <class Real>
HWY_INLINE void scaled_log(const Real* in, Real* out, std::size_t count, Real scale, Real shift,
                           Real factor) {
  for_each_vector<Real>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto x = hn::Add(hn::Mul(hn::Set(d, scale), hn::LoadU(d, in + i)), hn::Set(d, shift));
    const auto y = hn::Mul(log_of_any(d, x), hn::Set(d, factor));
    // Processors disagree on the sign and payload of a NaN, so replace them all with one.
    const auto nan = hn::Set(d, std::numeric_limits<Real>::quiet_NaN());
    hn::StoreU(hn::IfThenElse(hn::Ge(x, hn::Zero(d)), y, nan), d, out + i);
  });
}

void scaled_log_floats(const float* in, float* out, std::size_t count, float scale, float shift,
                       float factor) {
  scaled_log(in, out, count, scale, shift, factor);
}

void scaled_log_doubles(const double* in, double* out, std::size_t count, double scale,
                        double shift, double factor) {
  scaled_log(in, out, count, scale, shift, factor);
}

// `probability(tag, i)` gives each value's p.
HWY_INLINE void points_in(LogRange range, double* out, std::size_t count, const auto& probability) {
  in_two_stages(
      out, count,
      [=](auto d, std::size_t i, auto& r, auto& first, auto& second) HWY_ATTR {
        const auto offset = hn::Mul(hn::Set(d, range.log_width), probability(d, i));
        split_for_exp(d, hn::Add(hn::Set(d, range.log_low), offset), r, first, second);
      },
      [=](auto d, auto r, auto first, auto second) HWY_ATTR {
        const auto x = exp_from_parts(d, r, first, second);
        return hn::Min(hn::Max(x, hn::Set(d, range.low)), hn::Set(d, range.largest));
      });
}

void log_uniform_floats(const std::uint32_t* HWY_RESTRICT words, float* HWY_RESTRICT out,
                        std::size_t count, LogRange range) {
  constexpr std::size_t batch = 256;
  HWY_ALIGN_MAX double points[batch];
  for (std::size_t done = 0; done < count; done += batch) {
    const std::size_t size = std::min(batch, count - done);
    points_in(range, points, size, [=](auto d, std::size_t i) HWY_ATTR {
      const auto word = hn::LoadU(hn::Rebind<std::uint32_t, decltype(d)>(), words + done + i);
      const auto bits = hn::BitCast(d, hn::PromoteTo(hn::RebindToUnsigned<decltype(d)>(), word));
      return hn::Sub(hn::Or(bits, hn::Set(d, 0x1p20)), hn::Set(d, 0x1p20 - 0x1p-33));
    });
    for_each_vector<double>(size, [&](auto d, std::size_t i) HWY_ATTR {
      const hn::Rebind<float, decltype(d)> df;
      hn::StoreU(hn::DemoteTo(df, hn::Load(d, points + i)), df, out + done + i);
    });
  }
}

void log_uniform_doubles(const std::uint32_t* HWY_RESTRICT words, double* HWY_RESTRICT out,
                         std::size_t count, LogRange range) {
  points_in(range, out, count,
            [=](auto d, std::size_t i) HWY_ATTR { return load_probability(d, words + 2 * i); });
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(exponential_floats);
HWY_EXPORT(exponential_doubles);
HWY_EXPORT(scaled_log_floats);
HWY_EXPORT(scaled_log_doubles);
HWY_EXPORT(log_uniform_floats);
HWY_EXPORT(log_uniform_doubles);

void exponential(const std::uint32_t* words, float* out, std::size_t count, float scale) {
  TWISTATE_DISPATCH_TO(slot_for(count), exponential_floats)(words, out, count, scale);
}

void exponential(const std::uint32_t* words, double* out, std::size_t count, double scale) {
  TWISTATE_DISPATCH_TO(slot_for(count), exponential_doubles)(words, out, count, scale);
}

void scaled_log(const float* in, float* out, std::size_t count, float scale, float shift,
                float factor) {
  TWISTATE_DISPATCH(scaled_log_floats)(in, out, count, scale, shift, factor);
}

void scaled_log(const double* in, double* out, std::size_t count, double scale, double shift,
                double factor) {
  TWISTATE_DISPATCH(scaled_log_doubles)(in, out, count, scale, shift, factor);
}

void log_uniform(const std::uint32_t* words, float* out, std::size_t count, const LogRange& range) {
  TWISTATE_DISPATCH(log_uniform_floats)(words, out, count, range);
}

void log_uniform(const std::uint32_t* words, double* out, std::size_t count,
                 const LogRange& range) {
  TWISTATE_DISPATCH(log_uniform_doubles)(words, out, count, range);
}

}  // namespace twistate::kernel
#endif
