#include "twistate/standard/transformed.h"

#include <cmath>
#include <numbers>

#include "standard/flushing.h"
#include "standard/uniforms.h"

namespace twistate::detail::standard {

template <Library L, class T>
T draw_cauchy(Source source, T a, T b) {
  T u = canonical<L, T>(source);
  while (L == Library::libstdcxx && u == T{0.5}) u = canonical<L, T>(source);
  // libc++'s pi is a double whatever T is, so it works floats out as doubles.
  const auto tangent = std::tan(std::numbers::pi_v<ByLibrary<L, T, double>> * u);
  return unflushed_sum([=] { return static_cast<T>(a + b * tangent); });
}

template <Library L, class T>
T draw_extreme_value(Source source, T a, T b) {
  const T z = std::log(unit_exponential<L, T>(source));
  return unflushed_sum([=] { return a - b * z; });
}

template <Library L, class T>
T draw_weibull(Source source, T a, T b) {
  const T e = unit_exponential<L, T>(source);
  const T x = b * std::pow(e, 1 / a);
  // A flushed exponent gives a power of 1, and so b.
  if (is_normal(x) && x != b) [[likely]] {
    return x;
  }
  return carefully([=] { return b * std::pow(e, 1 / a); });
}

template <Library L, class T>
T draw_lognormal(Source source, Spare<T>& spare, T m, T s) {
  const T z = unscaled_normal<L>(source, spare);
  return unflushed([=] { return std::exp(z * s + m); });
}

#define TWISTATE_INSTANTIATE(L, T)                \
  template T draw_cauchy<L>(Source, T, T);        \
  template T draw_extreme_value<L>(Source, T, T); \
  template T draw_weibull<L>(Source, T, T);       \
  template T draw_lognormal<L>(Source, Spare<T>&, T, T);
TWISTATE_FOR_LIBRARIES_AND_REALS(TWISTATE_INSTANTIATE)

}  // namespace twistate::detail::standard
