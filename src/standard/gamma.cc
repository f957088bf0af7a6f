#include "twistate/detail/standard/gamma.h"

#include <cmath>
#include <limits>

#include "base/fail.h"
#include "standard/flushing.h"
#include "standard/uniforms.h"

namespace twistate::detail::standard {
namespace {

template <class T>
T half(T n) {
  return unflushed([=] { return n / 2; });
}

template <class T>
T f_ratio(T above, T below, T m, T n) {
  return unflushed([=] { return above * n / (below * m); });
}

template <class T>
T t_ratio(T normal, T chi_squared, T n) {
  return unflushed([=] { return normal * std::sqrt(n / chi_squared); });
}

// Marsaglia and Tsang (2000). The literals of type double widen the tests of floats, as in
// libstdc++.
template <class T>
T marsaglia_tsang(Source source, const GammaConstants<T>& gamma, Spare<T>& spare) {
  constexpr Library L = Library::libstdcxx;
  T cube = 0;
  for (;;) {
    const T z = unscaled_normal<L>(source, spare);
    const T root = 1 + gamma.c * z;
    if (root <= 0) continue;
    cube = root * root * root;
    const T u = canonical<L, T>(source);
    if (!(u > 1 - 0.0331 * z * z * z * z)) break;
    if (!(std::log(u) > 0.5 * z * z + gamma.d * (1.0 - cube + std::log(cube)))) break;
  }
  if (gamma.alpha >= 1) return unflushed([=, &gamma] { return gamma.d * cube * gamma.beta; });
  T u = 0;
  while (u == 0) u = canonical<L, T>(source);
  return unflushed(
      [=, &gamma] { return std::pow(u, 1 / gamma.alpha) * gamma.d * cube * gamma.beta; });
}

// Best's algorithm XG (1978), for shapes above 1.
template <class T>
T best(Source source, T alpha) {
  const T mode = alpha - 1;
  const T spread = 3 * alpha - T{0.75};
  for (;;) {
    const T u = canonical<Library::libcxx, T>(source);
    const T v = canonical<Library::libcxx, T>(source);
    const T w = u * (1 - u);
    if (w == 0) continue;
    const T offset = std::sqrt(spread / w) * (u - T{0.5});
    const T x = mode + offset;
    if (x < 0) continue;
    const auto height = [=] { return 64 * w * w * w * v * v; };
    const auto accepts = [=] {
      return height() <= 1 - 2 * offset * offset / x ||
             std::log(height()) <= 2 * (mode * std::log(x / mode) - offset);
    };
    if (carefully_unless(is_normal(height()), accepts)) return x;
  }
}

// Rejection from a power of a uniform with an exponential tail, for shapes below 1.
template <class T>
T power_with_tail(Source source, T alpha) {
  for (;;) {
    const T u = canonical<Library::libcxx, T>(source);
    T allowance = unit_exponential<Library::libcxx, T>(source);
    T base = u;
    if (u > 1 - alpha) {
      const T tail = -std::log((1 - u) / alpha);
      base = 1 - alpha + alpha * tail;
      allowance += tail;
    }
    const T x = unflushed([=] { return std::pow(base, 1 / alpha); });
    if (carefully_unless(is_normal(x), [=] { return x <= allowance; })) return x;
  }
}

// Outside these bounds libc++ rejects for ever, or nearly.
template <class T>
T checked_shape(T alpha, const char* parameter) {
  require(alpha >= 0 && alpha < std::numeric_limits<T>::max() / 16, parameter,
          " is negative, NaN or too large");
  return alpha;
}

template <class T>
T libcxx_gamma(Source source, T alpha, T beta) {
  const T x = alpha > 1    ? best(source, alpha)
              : alpha == 1 ? unit_exponential<Library::libcxx, T>(source)
                           : power_with_tail(source, alpha);
  return unflushed([=] { return x * beta; });
}

}  // namespace

template <class T>
GammaConstants<T> GammaConstants<T>::halved(T n, T scale) {
  return {half(n), scale};
}

template <class T>
void GammaConstants<T>::prepare() {
  d = (alpha < 1 ? alpha + 1 : alpha) - T{1} / 3;
  c = 1 / std::sqrt(9 * d);
}

template <class T>
T LibstdcxxGammas<T>::gamma(Source source, const GammaConstants<T>& constants, Spare<T>& spare) {
  return marsaglia_tsang(source, constants, spare);
}

template <class T>
T LibstdcxxGammas<T>::chi_squared(Source source, const GammaConstants<T>& constants,
                                  Spare<T>& spare) {
  const T x = marsaglia_tsang(source, constants, spare);
  return unflushed([=] { return 2 * x; });
}

template <class T>
T LibstdcxxGammas<T>::fisher_f(Source source, TwoGammas<T>& hidden, T m, T n) {
  const T above = marsaglia_tsang(source, hidden.above.constants, hidden.above.spare);
  return f_ratio(above, marsaglia_tsang(source, hidden.below.constants, hidden.below.spare), m, n);
}

// libstdc++ divides by the distribution's own parameters, not by those given.
template <class T>
T LibstdcxxGammas<T>::fisher_f_with(Source source, TwoGammas<T>& hidden, T m, T n, T given_m,
                                    T given_n) {
  const T above = marsaglia_tsang(source, {half(given_m), 1}, hidden.above.spare);
  return f_ratio(above, marsaglia_tsang(source, {half(given_n), 1}, hidden.below.spare), m, n);
}

template <class T>
T LibstdcxxGammas<T>::student_t(Source source, NormalAndGamma<T>& hidden, T n) {
  const T z = unit_normal<Library::libstdcxx>(source, hidden.spare);
  return t_ratio(z, marsaglia_tsang(source, hidden.gamma.constants, hidden.gamma.spare), n);
}

// With given parameters libstdc++ draws the gamma first.
template <class T>
T LibstdcxxGammas<T>::student_t_with(Source source, NormalAndGamma<T>& hidden, T given_n) {
  const T x = marsaglia_tsang(source, {half(given_n), 2}, hidden.gamma.spare);
  return t_ratio(unit_normal<Library::libstdcxx>(source, hidden.spare), x, given_n);
}

template <class T>
T LibcxxGammas<T>::gamma(Source source, T alpha, T beta) {
  return libcxx_gamma(source, checked_shape(alpha, "gamma_distribution: alpha"), beta);
}

template <class T>
T LibcxxGammas<T>::chi_squared(Source source, T n) {
  return libcxx_gamma(source, checked_shape(n / 2, "chi_squared_distribution: n"), T{2});
}

template <class T>
T LibcxxGammas<T>::fisher_f(Source source, T m, T n) {
  const T upper_shape = checked_shape(m / 2, "fisher_f_distribution: m");
  const T lower_shape = checked_shape(n / 2, "fisher_f_distribution: n");
  const T above = libcxx_gamma(source, upper_shape, T{1});
  return f_ratio(above, libcxx_gamma(source, lower_shape, T{1}), m, n);
}

template <class T>
T LibcxxGammas<T>::student_t(Source source, Spare<T>& spare, T n) {
  const T shape = checked_shape(n / 2, "student_t_distribution: n");
  const T z = unit_normal<Library::libcxx>(source, spare);
  return t_ratio(z, libcxx_gamma(source, shape, T{2}), n);
}

#define TWISTATE_INSTANTIATE(T)       \
  template struct GammaConstants<T>;  \
  template struct LibstdcxxGammas<T>; \
  template struct LibcxxGammas<T>;
TWISTATE_INSTANTIATE(float)
TWISTATE_INSTANTIATE(double)
TWISTATE_INSTANTIATE(long double)

}  // namespace twistate::detail::standard
