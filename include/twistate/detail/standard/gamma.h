// The gamma distribution, and the real ones that are built on it.
#pragma once

#include "twistate/detail/standard/law.h"

namespace twistate::detail::standard {

// libstdc++ draws gammas from normals, so it has spares and prepared constants. libc++ has neither.
template <class T>
struct TWISTATE_API GammaConstants {
  GammaConstants() = default;
  GammaConstants(T shape, T scale) : alpha(shape), beta(scale) { prepare(); }

  // With a shape of n / 2.
  static GammaConstants halved(T n, T scale);
  void prepare();

  T alpha = 0;
  T beta = 0;
  T d = 0;  // as Marsaglia and Tsang name them
  T c = 0;
};

template <class T>
struct GammaParameters {
  GammaParameters(T shape, T scale) : alpha(shape), beta(scale) {}
  void prepare() {}

  T alpha;
  T beta;
};

template <class T>
using InnerNormal = HiddenSpare<T, Role::inner_normal>;

// A whole gamma distribution inside another of libstdc++'s. It keeps the parameters that the outer
// one was constructed with: param(p) does not reach it.
template <class T>
struct InnerGamma {
  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("gamma_alpha", self.constants.alpha...);
    visit("gamma_beta", self.constants.beta...);
    visit({"gamma_spare", Role::inner_normal}, self.spare...);
  }
  void restore() { constants.prepare(); }

  GammaConstants<T> constants;
  Spare<T> spare;
};

template <class T>
struct TwoGammas {
  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    InnerGamma<T>::fields(visit, self.above...);
    visit("divisor_alpha", self.below.constants.alpha...);
    visit("divisor_beta", self.below.constants.beta...);
    visit({"divisor_spare", Role::inner_normal}, self.below.spare...);
  }
  void restore() {
    above.restore();
    below.restore();
  }

  InnerGamma<T> above;
  InnerGamma<T> below;
};

template <class T>
struct NormalAndGamma {
  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit({"spare", Role::inner_normal}, self.spare...);
    InnerGamma<T>::fields(visit, self.gamma...);
  }
  void restore() { gamma.restore(); }

  Spare<T> spare;
  InnerGamma<T> gamma;
};

template <class T>
struct TWISTATE_API LibstdcxxGammas {
  static T gamma(Source source, const GammaConstants<T>& constants, Spare<T>& spare);
  static T chi_squared(Source source, const GammaConstants<T>& constants, Spare<T>& spare);
  static T fisher_f(Source source, TwoGammas<T>& hidden, T m, T n);
  static T fisher_f_with(Source source, TwoGammas<T>& hidden, T m, T n, T given_m, T given_n);
  static T student_t(Source source, NormalAndGamma<T>& hidden, T n);
  static T student_t_with(Source source, NormalAndGamma<T>& hidden, T given_n);
};

template <class T>
struct TWISTATE_API LibcxxGammas {
  static T gamma(Source source, T alpha, T beta);
  static T chi_squared(Source source, T n);
  static T fisher_f(Source source, T m, T n);
  static T student_t(Source source, Spare<T>& spare, T n);
};

template <Library L, class T>
class Gamma : public RealLaw<L, T> {
 public:
  Gamma() : Gamma(1) {}
  explicit Gamma(T alpha, T beta = 1) : gamma_(alpha, beta) {}
  T alpha() const { return gamma_.alpha; }
  T beta() const { return gamma_.beta; }

 protected:
  static constexpr const char* name = "gamma_distribution";
  using Hidden = ByLibrary<L, InnerNormal<T>, NothingHidden>;

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("alpha", self.gamma_.alpha...);
    visit("beta", self.gamma_.beta...);
  }
  void restore() { gamma_.prepare(); }

  T draw(Source source, Hidden& hidden) const {
    if constexpr (L == Library::libstdcxx) {
      return LibstdcxxGammas<T>::gamma(source, gamma_, hidden);
    } else {
      return LibcxxGammas<T>::gamma(source, gamma_.alpha, gamma_.beta);
    }
  }

 private:
  ByLibrary<L, GammaConstants<T>, GammaParameters<T>> gamma_;
};

// Here libstdc++'s inner gamma does follow param(p), so it is kept with the parameters.
template <Library L, class T>
class ChiSquared : public RealLaw<L, T> {
 public:
  ChiSquared() : ChiSquared(1) {}
  explicit ChiSquared(T n) : n_(n), gamma_(inner(n)) {}
  T n() const { return n_; }

 protected:
  static constexpr const char* name = "chi_squared_distribution";
  using Hidden = ByLibrary<L, InnerNormal<T>, NothingHidden>;

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("n", self.n_...);
    if constexpr (L == Library::libstdcxx) {
      visit({"gamma_alpha", Role::uncompared}, self.gamma_.alpha...);
      visit({"gamma_beta", Role::uncompared}, self.gamma_.beta...);
    }
  }
  void restore() { gamma_ = inner(n_); }

  T draw(Source source, Hidden& hidden) const {
    if constexpr (L == Library::libstdcxx) {
      return LibstdcxxGammas<T>::chi_squared(source, gamma_, hidden);
    } else {
      return LibcxxGammas<T>::chi_squared(source, n_);
    }
  }

 private:
  using Inner = ByLibrary<L, GammaConstants<T>, NothingHidden>;

  static Inner inner(T n) {
    if constexpr (L == Library::libstdcxx) return Inner::halved(n, 1);
    return {};
  }

  T n_;
  Inner gamma_;
};

template <Library L, class T>
class FisherF : public RealLaw<L, T> {
 public:
  FisherF() : FisherF(1) {}
  explicit FisherF(T m, T n = 1) : m_(m), n_(n) {}
  T m() const { return m_; }
  T n() const { return n_; }

 protected:
  static constexpr const char* name = "fisher_f_distribution";
  static constexpr bool has_draw_with = L == Library::libstdcxx;
  using Hidden = ByLibrary<L, TwoGammas<T>, NothingHidden>;

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("m", self.m_...);
    visit("n", self.n_...);
  }

  void start(Hidden& hidden) const {
    if constexpr (L == Library::libstdcxx) {
      hidden.above.constants = GammaConstants<T>::halved(m_, 1);
      hidden.below.constants = GammaConstants<T>::halved(n_, 1);
    }
  }

  T draw(Source source, Hidden& hidden) const {
    if constexpr (L == Library::libstdcxx) {
      return LibstdcxxGammas<T>::fisher_f(source, hidden, m_, n_);
    } else {
      return LibcxxGammas<T>::fisher_f(source, m_, n_);
    }
  }

  T draw_with(const FisherF& given, Source source, Hidden& hidden) const {
    return LibstdcxxGammas<T>::fisher_f_with(source, hidden, m_, n_, given.m_, given.n_);
  }

 private:
  T m_;
  T n_;
};

template <Library L, class T>
class StudentT : public WholeLineLaw<L, T> {
 public:
  StudentT() : StudentT(1) {}
  explicit StudentT(T n) : n_(n) {}
  T n() const { return n_; }

 protected:
  static constexpr const char* name = "student_t_distribution";
  static constexpr bool has_draw_with = L == Library::libstdcxx;
  using Hidden = ByLibrary<L, NormalAndGamma<T>, HiddenSpare<T, Role::unprinted>>;

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("n", self.n_...);
  }

  void start(Hidden& hidden) const {
    if constexpr (L == Library::libstdcxx)
      hidden.gamma.constants = GammaConstants<T>::halved(n_, 2);
  }

  T draw(Source source, Hidden& hidden) const {
    if constexpr (L == Library::libstdcxx) {
      return LibstdcxxGammas<T>::student_t(source, hidden, n_);
    } else {
      return LibcxxGammas<T>::student_t(source, hidden, n_);
    }
  }

  T draw_with(const StudentT& given, Source source, Hidden& hidden) const {
    return LibstdcxxGammas<T>::student_t_with(source, hidden, given.n_);
  }

 private:
  T n_;
};

}  // namespace twistate::detail::standard
