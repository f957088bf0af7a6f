// The distributions that are a function of one uniform or one normal.
#pragma once

#include <cmath>

#include "twistate/detail/rounded.h"
#include "twistate/detail/standard/canonical.h"
#include "twistate/detail/standard/normal.h"

namespace twistate::detail::standard {

// Beside libm's work there is so little that a call into the library would show. So the draws are
// inline, and come here only if a subnormal number may have counted.
template <Library L, class T>
struct TWISTATE_API Transforms {
  static T cauchy(T u, T a, T b);
  static T extreme_value(T u, T a, T b);
  static T weibull(T u, T a, T b);
  static T lognormal(T z, T m, T s);
};

// libc++'s is a double whatever T is, so it works floats out as doubles.
template <Library L, class T>
inline constexpr auto cauchy_pi =
    static_cast<ByLibrary<L, T, double>>(3.141592653589793238462643383279502884L);

template <class T>
T exponential_of(T u) {
  return rounded::sealed(-rounded::sealed(std::log(rounded::sealed(1 - u))));
}

template <Library L, class T>
class Cauchy : public WithAAndB<WholeLineLaw<L, T>, 0> {
 public:
  using Cauchy::WithAAndB::WithAAndB;

 protected:
  static constexpr const char* name = "cauchy_distribution";

  template <class Rng>
  T draw(Rng& rng, NothingHidden&) const {
    T u = generate_canonical<L, T>(rng);
    while (L == Library::libstdcxx && u == T{0.5}) u = generate_canonical<L, T>(rng);
    if constexpr (rounded::rounds_inline<T>) {
      using Wide = ByLibrary<L, T, double>;
      const auto offset =
          rounded::product<Wide>(this->b(), std::tan(rounded::product<Wide>(cauchy_pi<L, T>, u)));
      const T value = rounded::sealed(static_cast<T>(rounded::sum<Wide>(this->a(), offset)));
      if (rounded::is_sound(static_cast<T>(offset)) && rounded::is_sound(value)) return value;
    }
    return Transforms<L, T>::cauchy(u, this->a(), this->b());
  }
};

template <Library L, class T>
class ExtremeValue : public WithAAndB<WholeLineLaw<L, T>, 0> {
 public:
  using ExtremeValue::WithAAndB::WithAAndB;

 protected:
  static constexpr const char* name = "extreme_value_distribution";

  template <class Rng>
  T draw(Rng& rng, NothingHidden&) const {
    const T u = generate_canonical<L, T>(rng);
    if constexpr (rounded::rounds_inline<T>) {
      const T offset = rounded::product(this->b(), std::log(exponential_of(u)));
      if (rounded::is_sound(offset)) return rounded::difference(this->a(), offset);
    }
    return Transforms<L, T>::extreme_value(u, this->a(), this->b());
  }
};

template <Library L, class T>
class Weibull : public WithAAndB<RealLaw<L, T>, 1> {
 public:
  using Weibull::WithAAndB::WithAAndB;

 protected:
  static constexpr const char* name = "weibull_distribution";

  template <class Rng>
  T draw(Rng& rng, NothingHidden&) const {
    const T u = generate_canonical<L, T>(rng);
    if constexpr (rounded::rounds_inline<T>) {
      const T power = rounded::quotient(T{1}, this->a());
      const T value = rounded::product(this->b(), std::pow(exponential_of(u), power));
      if (rounded::is_sound(power) && rounded::is_sound(value)) return value;
    }
    return Transforms<L, T>::weibull(u, this->a(), this->b());
  }
};

template <Library L, class T>
class Lognormal : public RealLaw<L, T> {
 public:
  Lognormal() : Lognormal(0) {}
  explicit Lognormal(T m, T s = 1) : m_(m), s_(s) {}
  T m() const { return m_; }
  T s() const { return s_; }

 protected:
  static constexpr const char* name = "lognormal_distribution";
  using Hidden = HiddenSpare<T, L == Library::libstdcxx ? Role::inner_normal : Role::ordinary>;

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("m", self.m_...);
    visit("s", self.s_...);
  }

  template <class Rng>
  T draw(Rng& rng, Hidden& spare) const {
    const T z = next_normal<L, T>(rng, spare);
    if constexpr (rounded::rounds_inline<T>) {
      const T value = rounded::sealed(std::exp(rounded::sum(rounded::product(z, s_), m_)));
      if (rounded::is_sound(value)) return value;
    }
    return Transforms<L, T>::lognormal(z, m_, s_);
  }

 private:
  T m_;
  T s_;
};

}  // namespace twistate::detail::standard
