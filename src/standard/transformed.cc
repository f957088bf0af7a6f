#include "twistate/detail/standard/transformed.h"

#include <cmath>

#include "standard/flushing.h"
#include "standard/uniforms.h"

namespace twistate::detail::standard {
namespace {

// Long doubles come here for every draw, and need no care.
template <class T, class Work>
T exactly(const Work& work) {
  return carefully_unless(!can_flush<T>, work);
}

}  // namespace

template <Library L, class T>
T Transforms<L, T>::cauchy(T u, T a, T b) {
  return exactly<T>([=] { return static_cast<T>(a + b * std::tan(cauchy_pi<L, T> * u)); });
}

template <Library L, class T>
T Transforms<L, T>::extreme_value(T u, T a, T b) {
  return exactly<T>([=] { return a - b * std::log(-std::log(1 - u)); });
}

template <Library L, class T>
T Transforms<L, T>::weibull(T u, T a, T b) {
  return exactly<T>([=] { return b * std::pow(-std::log(1 - u), 1 / a); });
}

template <Library L, class T>
T Transforms<L, T>::lognormal(T z, T m, T s) {
  return exactly<T>([=] { return std::exp(z * s + m); });
}

#define TWISTATE_INSTANTIATE(L, T) template struct Transforms<L, T>;
TWISTATE_FOR_LIBRARIES_AND_REALS(TWISTATE_INSTANTIATE)

}  // namespace twistate::detail::standard
