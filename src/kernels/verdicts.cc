#include "kernels/verdicts.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/verdicts.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/compress-inl.h"
#include "kernels/lanes-inl.h"
#include "kernels/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

// Stirling's series is cut after 1 / (12 x), which leaves out less than this over x^3.
constexpr double stirling_rest = 0.003;

// `count` if `level` is below `least`, and a rejection if it is above `most`. NaN leaves a doubt.
template <class D, class V = hn::Vec<D>>
HWY_INLINE V verdict_on(D d, V count, V level, V least, V most) {
  const V refusal = hn::IfThenElse(hn::Gt(level, most), hn::Set(d, refused), hn::Set(d, doubtful));
  return hn::IfThenElse(hn::Lt(level, least), count, refusal);
}

template <class V>
HWY_INLINE V cube_of(V x) {
  return hn::Mul(hn::Mul(x, x), x);
}

// `quick(d, u, v)` settles most attempts. Those that it leaves in doubt are packed for `slow`.
template <class Quick, class Slow>
HWY_INLINE void judge(const double* HWY_RESTRICT uniforms, std::size_t attempts,
                      double* HWY_RESTRICT verdicts, const Quick& quick, const Slow& slow) {
  const hn::ScalableTag<double> whole;
  constexpr std::size_t room = most_attempts + hn::MaxLanes(hn::ScalableTag<double>());
  HWY_ALIGN double us[room];
  HWY_ALIGN double vs[room];
  HWY_ALIGN std::uint64_t places[room];
  std::size_t left = 0;
  for_each_vector<double>(attempts, [&](auto d, std::size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    auto u = hn::Zero(d);
    auto v = hn::Zero(d);
    hn::LoadInterleaved2(d, uniforms + 2 * i, u, v);
    const auto verdict = quick(d, u, v);
    hn::StoreU(verdict, d, verdicts + i);
    const auto open = hn::Eq(verdict, hn::Set(d, doubtful));
    store_kept(du, hn::Add(hn::Iota(du, 0), hn::Set(du, i)), hn::RebindMask(du, open),
               places + left);
    store_kept(d, u, open, us + left);
    left += store_kept(d, v, open, vs + left);
  });
  hn::StoreU(hn::Set(whole, 0.5), whole, us + left);
  hn::StoreU(hn::Set(whole, 0.5), whole, vs + left);
  for (std::size_t i = 0; i < left; i += hn::Lanes(whole)) {
    hn::StoreU(slow(whole, hn::LoadU(whole, us + i), hn::LoadU(whole, vs + i)), whole, us + i);
  }
  for (std::size_t i = 0; i < left; ++i) verdicts[places[i]] = us[i];
}

// The candidate and the squeezes are rounded exactly as NumPy rounds them.
void judge_ptrs(const double* uniforms, std::size_t attempts, PtrsHat hat, double* verdicts) {
  constexpr double log_root_two_pi = 0.9189385332046728;
  const auto edge_at = [](auto d, auto u) HWY_ATTR {
    return hn::Sub(hn::Set(d, 0.5), hn::Abs(hn::Sub(u, hn::Set(d, 0.5))));
  };
  const auto candidate = [&](auto d, auto u) HWY_ATTR {
    const auto slope = hn::Add(hn::Div(hn::Set(d, 2 * hat.a), edge_at(d, u)), hn::Set(d, hat.b));
    const auto x = hn::Add(hn::Mul(slope, hn::Sub(u, hn::Set(d, 0.5))), hn::Set(d, hat.mean));
    return hn::Floor(hn::Add(x, hn::Set(d, 0.43)));
  };
  const auto quick = [&](auto d, auto u, auto v) HWY_ATTR {
    const auto inside =
        hn::And(hn::Ge(edge_at(d, u), hn::Set(d, 0.07)), hn::Le(v, hn::Set(d, hat.squeeze)));
    return hn::IfThenElse(inside, candidate(d, u), hn::Set(d, doubtful));
  };
  judge(uniforms, attempts, verdicts, quick, [&](auto d, auto u, auto v) HWY_ATTR {
    const auto all = [d](double value) HWY_ATTR { return hn::Set(d, value); };
    const auto edge = edge_at(d, u);
    const auto k = candidate(d, u);
    const auto square = hn::Mul(edge, edge);
    const auto height = hn::Div(hn::Mul(v, square), hn::MulAdd(square, all(hat.b), all(hat.a)));
    const auto level = hn::Add(log_of_normal(d, height), all(hat.log_area));
    const auto x = hn::Add(k, all(1));
    const auto inverse = hn::Div(all(1), x);
    const auto log_factorial =
        hn::MulAdd(hn::Add(k, all(0.5)), log_of_normal(d, x),
                   hn::Sub(hn::MulAdd(inverse, all(1.0 / 12), all(log_root_two_pi)), x));
    const auto mass = hn::Sub(hn::MulSub(k, all(hat.log_mean), all(hat.mean)), log_factorial);
    const auto rounding = hn::MulAdd(k, all(0x1p-43), all(1e-9 + hat.mean * 0x1p-43));
    const auto margin = hn::MulAdd(cube_of(inverse), all(stirling_rest), rounding);

    const auto verdict = verdict_on(d, k, level, hn::Sub(mass, margin), hn::Add(mass, margin));
    const auto outside =
        hn::Or(hn::Lt(k, all(0)), hn::And(hn::Lt(edge, all(0.013)), hn::Gt(v, edge)));
    return hn::IfThenElse(outside, all(refused),
                          hn::IfThenElse(hn::Eq(v, all(0)), all(doubtful), verdict));
  });
}

// BTPE's last test: is `level` under the mass at y, as a share of that at the mode? Near the mode
// the peers multiply the true ratios out. Far from it they have two squeezes, and their own series.
template <class D, class V = hn::Vec<D>>
HWY_INLINE V judge_level(D d, const BtpeHat& hat, V y, V level, double rounding) {
  const auto all = [d](double value) HWY_ATTR { return hn::Set(d, value); };
  const double mode_hits = hat.mode + 1;
  const double mode_misses = hat.n + 1 - hat.mode;
  const double mode_inverses = 1 / mode_hits + 1 / mode_misses;
  const V step = hn::Sub(y, all(hat.mode));
  const V k = hn::Abs(step);
  const auto is_far = hn::And(hn::Gt(k, all(20)), hn::Lt(k, all(hat.variance / 2 - 1)));

  const V hits = hn::Add(y, all(1));
  const V misses = hn::Sub(all(hat.n + 1), y);
  const V inverse_product = hn::Div(all(1), hn::Mul(hits, misses));
  const V inverses = hn::Mul(inverse_product, all(hat.n + 2));
  const V of_hits = log_of_normal(d, hn::Mul(hits, all(1 / mode_hits)));
  const V of_misses = log_of_normal(d, hn::Mul(misses, all(1 / mode_misses)));
  const V correction =
      hn::IfThenElse(is_far,
                     hn::Mul(all(hat.stirling_lead),
                             hn::MulAdd(inverses, all(hat.stirling_sign), all(mode_inverses))),
                     hn::Mul(all(1.0 / 12), hn::Sub(all(mode_inverses), inverses)));
  V mass = hn::MulAdd(step, all(hat.log_step), correction);
  mass = hn::NegMulAdd(hn::Sub(hits, all(0.5)), of_hits, mass);
  mass = hn::NegMulAdd(hn::Sub(misses, all(0.5)), of_misses, mass);
  const V margin = hn::MulAdd(cube_of(inverses), all(stirling_rest), all(rounding));

  const V scaled = hn::Mul(k, all(1 / hat.variance));
  const V estimate = hn::Mul(hn::Mul(k, scaled), all(-0.5));
  const V series = hn::MulAdd(k, hn::MulAdd(k, all(1.0 / 3), all(0.625)), all(1.0 / 6));
  const V error = hn::Mul(scaled, hn::MulAdd(series, all(1 / hat.variance), all(0.5)));
  const V squeezed = hn::Min(hn::Max(mass, hn::Sub(estimate, error)), hn::Add(estimate, error));
  mass = hn::IfThenElse(is_far, squeezed, mass);

  const V verdict =
      verdict_on(d, y, log_of_normal(d, level), hn::Sub(mass, margin), hn::Add(mass, margin));
  const auto is_plain =
      hn::And(hn::And(hn::Ge(y, all(0)), hn::Le(y, all(hat.n))),
              hn::And(hn::Le(k, all(hat.longest_step)), hn::Gt(level, all(1e-8))));
  return hn::IfThenElse(is_plain, verdict, all(doubtful));
}

// The candidates of the triangle and the parallelograms are rounded exactly as the peers do.
void judge_btpe(const double* uniforms, std::size_t attempts, BtpeHat hat, double* verdicts) {
  const double center = hat.mode + 0.5;
  const double rounding = 1e-6 + hat.n * 0x1p-47;
  const auto in_triangle = [&](auto d, auto u, auto v) HWY_ATTR {
    const auto radius = hn::Set(d, hat.radius);
    u = hn::Mul(u, hn::Set(d, hat.right_tail_end));
    const auto x = hn::Add(hn::Sub(hn::Set(d, center), hn::Mul(radius, v)), u);
    return hn::IfThenElse(hn::Le(u, radius), hn::Floor(x), hn::Set(d, doubtful));
  };
  judge(uniforms, attempts, verdicts, in_triangle, [&](auto d, auto u, auto v) HWY_ATTR {
    const auto all = [d](double value) HWY_ATTR { return hn::Set(d, value); };
    u = hn::Mul(u, all(hat.right_tail_end));
    const auto in_body = hn::Le(u, all(hat.parallelograms_end));
    const auto on_right = hn::Gt(u, all(hat.left_tail_end));
    const auto by_side = [&](double left, double right)
                             HWY_ATTR { return hn::IfThenElse(on_right, all(right), all(left)); };

    const auto body_x =
        hn::Add(all(center - hat.radius), hn::Div(hn::Sub(u, all(hat.radius)), all(hat.height)));
    const auto body_level =
        hn::NegMulAdd(hn::Abs(hn::Sub(all(center), body_x)), all(1 / hat.radius),
                      hn::MulAdd(v, all(hat.height), all(1)));
    const auto tail_x =
        hn::MulAdd(log_of_normal(d, v), by_side(1 / hat.left_rate, -1 / hat.right_rate),
                   by_side(center - hat.radius, center + hat.radius));
    const auto tail_level =
        hn::Mul(hn::Mul(v, hn::Sub(u, by_side(hat.parallelograms_end, hat.left_tail_end))),
                by_side(hat.left_rate, hat.right_rate));
    const auto x = hn::IfThenElse(in_body, body_x, tail_x);
    const auto y = hn::Floor(x);
    const auto verdict =
        judge_level(d, hat, y, hn::IfThenElse(in_body, body_level, tail_level), rounding);

    const auto from_middle = hn::Abs(hn::Sub(hn::Sub(x, y), all(0.5)));
    return hn::IfThenElse(
        in_body, verdict_on(d, verdict, body_level, all(1 - 1e-9), all(1 + 1e-9)),
        hn::IfThenElse(hn::Lt(from_middle, all(0.5 - rounding)), verdict, all(doubtful)));
  });
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(judge_ptrs);
HWY_EXPORT(judge_btpe);

void judge_ptrs(const double* uniforms, std::size_t attempts, const PtrsHat& hat,
                double* verdicts) {
  TWISTATE_DISPATCH(judge_ptrs)(uniforms, attempts, hat, verdicts);
}

void judge_btpe(const double* uniforms, std::size_t attempts, const BtpeHat& hat,
                double* verdicts) {
  TWISTATE_DISPATCH(judge_btpe)(uniforms, attempts, hat, verdicts);
}

}  // namespace twistate::kernel
#endif
