// The distributions that are a function of one uniform or one normal.
#pragma once

#include <cmath>

#include "twistate/detail/rounded.h"
#include "twistate/standard/canonical.h"
#include "twistate/standard/normal.h"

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
class Cauchy : public WholeLineLaw<L, T> {
 public:
  Cauchy() : Cauchy(0) {}
  explicit Cauchy(T a, T b = 1) : a_(a), b_(b) {}
  T a() const { return a_; }
  T b() const { return b_; }

 protected:
  static constexpr const char* name = "cauchy_distribution";

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("a", self.a_...);
    visit("b", self.b_...);
  }

  template <class Rng>
  T draw(Rng& rng, NothingHidden&) const {
    T u = generate_canonical<L, T>(rng);
    while (L == Library::libstdcxx && u == T{0.5}) u = generate_canonical<L, T>(rng);
    if constexpr (rounded::rounds_inline<T>) {
      using Wide = ByLibrary<L, T, double>;
      const auto offset =
          rounded::product<Wide>(b_, std::tan(rounded::product<Wide>(cauchy_pi<L, T>, u)));
      const T value = rounded::sealed(static_cast<T>(rounded::sum<Wide>(a_, offset)));
      if (rounded::is_sound(static_cast<T>(offset)) && rounded::is_sound(value)) return value;
    }
    return Transforms<L, T>::cauchy(u, a_, b_);
  }

 private:
  T a_;
  T b_;
};

template <Library L, class T>
class ExtremeValue : public WholeLineLaw<L, T> {
 public:
  ExtremeValue() : ExtremeValue(0) {}
  explicit ExtremeValue(T a, T b = 1) : a_(a), b_(b) {}
  T a() const { return a_; }
  T b() const { return b_; }

 protected:
  static constexpr const char* name = "extreme_value_distribution";

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("a", self.a_...);
    visit("b", self.b_...);
  }

  template <class Rng>
  T draw(Rng& rng, NothingHidden&) const {
    const T u = generate_canonical<L, T>(rng);
    if constexpr (rounded::rounds_inline<T>) {
      const T offset = rounded::product(b_, std::log(exponential_of(u)));
      if (rounded::is_sound(offset)) return rounded::difference(a_, offset);
    }
    return Transforms<L, T>::extreme_value(u, a_, b_);
  }

 private:
  T a_;
  T b_;
};

template <Library L, class T>
class Weibull : public RealLaw<L, T> {
 public:
  Weibull() : Weibull(1) {}
  explicit Weibull(T a, T b = 1) : a_(a), b_(b) {}
  T a() const { return a_; }
  T b() const { return b_; }

 protected:
  static constexpr const char* name = "weibull_distribution";

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("a", self.a_...);
    visit("b", self.b_...);
  }

  template <class Rng>
  T draw(Rng& rng, NothingHidden&) const {
    const T u = generate_canonical<L, T>(rng);
    if constexpr (rounded::rounds_inline<T>) {
      const T power = rounded::quotient(T{1}, a_);
      const T value = rounded::product(b_, std::pow(exponential_of(u), power));
      if (rounded::is_sound(power) && rounded::is_sound(value)) return value;
    }
    return Transforms<L, T>::weibull(u, a_, b_);
  }

 private:
  T a_;
  T b_;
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
