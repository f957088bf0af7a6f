#include "kernels/powers.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/powers.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/elementary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

void scaled_exp(double* values, std::size_t count, double scale, bool is_moderate) {
  if (is_moderate) {
    change_each(values, count, [=](auto d, auto x) HWY_ATTR {
      return hn::Mul(exp_of_moderate(d, x), hn::Set(d, scale));
    });
  } else {
    change_each(values, count,
                [=](auto d, auto x) HWY_ATTR { return hn::Mul(exp_of(d, x), hn::Set(d, scale)); });
  }
}

void log_of_exponential(const std::uint32_t* HWY_RESTRICT words, double* HWY_RESTRICT out,
                        std::size_t count, double factor) {
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::Neg(log_of_rest(d, load_probability(d, words + 2 * i))), d, out + i);
  });
  change_each(out, count, [=](auto d, auto x) HWY_ATTR {
    return hn::Mul(log_of_normal(d, x), hn::Set(d, factor));
  });
}

// sqrt(degrees (e^y - 1)).
template <class D>
HWY_INLINE hn::Vec<D> student_radius(D d, hn::Vec<D> y, double degrees) {
  const auto radius = [&](hn::Vec<D> x) HWY_ATTR {
    return hn::Sqrt(hn::Mul(exp_minus_one(d, x), hn::Set(d, degrees)));
  };
  if (HWY_LIKELY(degrees >= 0.125)) return radius(y);
  // Only here can y pass 600, and the square overflow before the radius does.
  const auto part = hn::Min(y, hn::Set(d, 600));
  return hn::Mul(radius(part), exp_of_moderate(d, hn::Mul(hn::Sub(y, part), hn::Set(d, 0.5))));
}

template <class D>
HWY_INLINE hn::Vec<D> cosine_of_turn(D d, hn::Vec<D> p) {
  hn::Vec<D> cosine, sine;
  on_circle(d, p, cosine, sine);
  return cosine;
}

void student_t(const std::uint32_t* HWY_RESTRICT words, double* HWY_RESTRICT out, std::size_t count,
               double degrees) {
  const double power = -2 / degrees;
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto p = load_probability_of_two<0>(d, words + 4 * i);
    hn::StoreU(hn::Mul(log_of_rest(d, p), hn::Set(d, power)), d, out + i);
  });
  change_each(out, count, [=](auto d, auto y) HWY_ATTR { return student_radius(d, y, degrees); });
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto cosine = cosine_of_turn(d, load_probability_of_two<1>(d, words + 4 * i));
    hn::StoreU(hn::Mul(hn::LoadU(d, out + i), cosine), d, out + i);
  });
}

double one_student_t(std::uint64_t first, std::uint64_t second, double degrees) {
  const hn::CappedTag<double, 1> d;
  const hn::CappedTag<std::uint64_t, 1> du;
  const auto y =
      hn::Mul(log_of_rest(d, open_unit(d, hn::Set(du, first))), hn::Set(d, -2 / degrees));
  const auto cosine = cosine_of_turn(d, open_unit(d, hn::Set(du, second)));
  return hn::GetLane(hn::Mul(student_radius(d, y, degrees), cosine));
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(scaled_exp);
HWY_EXPORT(log_of_exponential);
HWY_EXPORT(student_t);
HWY_EXPORT(one_student_t);

void scaled_exp(double* values, std::size_t count, double scale, bool is_moderate) {
  TWISTATE_DISPATCH(scaled_exp)(values, count, scale, is_moderate);
}

void log_of_exponential(const std::uint32_t* words, double* out, std::size_t count, double factor) {
  TWISTATE_DISPATCH(log_of_exponential)(words, out, count, factor);
}

void student_t(const std::uint32_t* words, double* out, std::size_t count, double degrees) {
  TWISTATE_DISPATCH(student_t)(words, out, count, degrees);
}

double one_student_t(std::uint64_t first, std::uint64_t second, double degrees) {
  return TWISTATE_DISPATCH(one_student_t)(first, second, degrees);
}

}  // namespace twistate::kernel
#endif
