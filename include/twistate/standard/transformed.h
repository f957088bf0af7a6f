// The distributions that are a function of one uniform or one normal.
#pragma once

#include "twistate/standard/law.h"

namespace twistate::detail::standard {

template <Library L, class T>
TWISTATE_API T draw_cauchy(Source source, T a, T b);

template <Library L, class T>
TWISTATE_API T draw_extreme_value(Source source, T a, T b);

template <Library L, class T>
TWISTATE_API T draw_weibull(Source source, T a, T b);

template <Library L, class T>
TWISTATE_API T draw_lognormal(Source source, Spare<T>& spare, T m, T s);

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

  T draw(Source source, NothingHidden&) const { return draw_cauchy<L>(source, a_, b_); }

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

  T draw(Source source, NothingHidden&) const { return draw_extreme_value<L>(source, a_, b_); }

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

  T draw(Source source, NothingHidden&) const { return draw_weibull<L>(source, a_, b_); }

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

  T draw(Source source, Hidden& spare) const { return draw_lognormal<L, T>(source, spare, m_, s_); }

 private:
  T m_;
  T s_;
};

}  // namespace twistate::detail::standard
