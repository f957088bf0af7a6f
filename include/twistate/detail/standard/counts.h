// The Poisson, binomial, geometric and negative binomial distributions. The library counts in 64
// bits for every result type, and is told that type's largest value.
#pragma once

#include <cmath>
#include <cstdint>

#include "twistate/detail/standard/gamma.h"
#include "twistate/detail/standard/law.h"
#include "twistate/detail/standard/transformed.h"

namespace twistate::detail::standard {

// How many uniforms keep their product above exp(-mean).
template <Library L, class Rng>
std::uint64_t poisson_by_products(Rng& rng, double bound) {
  double product = generate_canonical<L, double>(rng);
  std::uint64_t count = 0;
  for (; product > bound; ++count) {
    product = rounded::product(product, generate_canonical<L, double>(rng));
  }
  return count;
}

struct TWISTATE_API LibstdcxxPoisson {
  static constexpr double least_mean_to_reject = 12;
  using Hidden = InnerNormal<double>;
  void prepare();
  std::uint64_t draw(Source source, Spare<double>& spare, std::uint64_t type_max) const;

  double mean;
  double bound = 0;  // exp(-mean) for small means, else log(mean)
  double mode = 0;
  double log_mode_factorial = 0;
  double reach = 0;  // from the mode to the exponential tail
  double left_scale = 0;
  double right_scale = 0;
  double right_area = 0;
  double tail_area = 0;
  double inverse_width = 0;
};

struct TWISTATE_API LibcxxPoisson {
  static constexpr double least_mean_to_reject = 10;
  using Hidden = NothingHidden;
  void prepare();
  std::uint64_t draw(Source source, Hidden&, std::uint64_t type_max) const;

  double mean;
  double bound = 0;  // exp(-mean) for small means, else the least count that is accepted at once
  double deviation = 0;
};

template <Library L, class T>
class Poisson : public IntegerLaw<L, T> {
  using Method = ByLibrary<L, LibstdcxxPoisson, LibcxxPoisson>;

 public:
  Poisson() : Poisson(1.0) {}
  explicit Poisson(double mean) : method_{mean} { restore(); }
  double mean() const { return method_.mean; }

 protected:
  static constexpr const char* name = "poisson_distribution";
  using Hidden = typename Method::Hidden;

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("mean", self.method_.mean...);
  }
  void restore() {
    if (is_small()) {
      method_.bound = rounded::sealed(std::exp(rounded::sealed(-method_.mean)));
    } else {
      method_.prepare();
    }
  }

  template <class Rng>
  T draw(Rng& rng, Hidden& hidden) const {
    if (is_small()) return static_cast<T>(poisson_by_products<L>(rng, method_.bound));
    return static_cast<T>(method_.draw(rng, hidden, this->type_max));
  }

 private:
  // Such means are dealt with inline. Comparing bits keeps NaN out, whatever the caller's flags.
  bool is_small() const {
    return rounded::rounds_inline<double> &&
           rounded::bits_of(method_.mean) < rounded::bits_of(Method::least_mean_to_reject);
  }

  Method method_;
};

// A negative number of trials arrives as one above type_max.
struct TWISTATE_API LibstdcxxBinomial {
  using Hidden = InnerNormal<double>;
  // prepare() sets the rest: to zero it all here, GCC would use a slow string instruction.
  explicit LibstdcxxBinomial(double chance) : p(chance) {}
  void prepare(std::uint64_t trials, std::uint64_t type_max);
  std::uint64_t draw(Source source, Spare<double>& spare, std::uint64_t trials,
                     std::uint64_t type_max) const;

  // Each side of the mode has a half normal and an exponential tail.
  struct Side {
    double reach;
    double scale;
  };

  double p;
  double waiting_time;
  double mode;  // 0 where waiting alone is used
  Side right;
  Side left;
  double areas[4];  // cumulative
  double right_lift;
  double log_mode_factorials;
  double log_odds;
};

struct TWISTATE_API LibcxxBinomial {
  using Hidden = NothingHidden;
  void prepare(std::uint64_t trials, std::uint64_t type_max);
  std::uint64_t draw(Source source, Hidden&, std::uint64_t trials, std::uint64_t type_max) const;

  double p;
  std::int64_t mode = -1;  // stays so unless there is something to search
  double mode_probability = 0;
  double odds = 0;
};

template <Library L, class T>
class Binomial : public IntegerLaw<L, T> {
  using Method = ByLibrary<L, LibstdcxxBinomial, LibcxxBinomial>;

 public:
  Binomial() : Binomial(1) {}
  explicit Binomial(T t, double p = 0.5) : t_(t), method_{p} { restore(); }
  T t() const { return t_; }
  double p() const { return method_.p; }

 protected:
  static constexpr const char* name = "binomial_distribution";
  using Hidden = typename Method::Hidden;

  T most() const { return t_; }

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("t", self.t_...);
    visit("p", self.method_.p...);
  }
  void restore() { method_.prepare(trials(), this->type_max); }

  T draw(Source source, Hidden& hidden) const {
    return static_cast<T>(method_.draw(source, hidden, trials(), this->type_max));
  }

 private:
  std::uint64_t trials() const { return static_cast<std::uint64_t>(+t_); }

  T t_;
  Method method_;
};

TWISTATE_API GammaConstants<double> negative_binomial_gamma(double k, double p);
TWISTATE_API std::uint64_t libstdcxx_negative_binomial(Source source,
                                                       const GammaConstants<double>& gamma,
                                                       Spare<double>& spare,
                                                       std::uint64_t type_max);
TWISTATE_API std::uint64_t libcxx_negative_binomial(Source source, double k, double p,
                                                    std::uint64_t type_max);

template <Library L, class T>
class NegativeBinomial : public IntegerLaw<L, T> {
 public:
  NegativeBinomial() : NegativeBinomial(1) {}
  explicit NegativeBinomial(T k, double p = 0.5) : k_(k), p_(p) {}
  T k() const { return k_; }
  double p() const { return p_; }

 protected:
  static constexpr const char* name = "negative_binomial_distribution";
  static constexpr bool has_draw_with = L == Library::libstdcxx;
  using Hidden = ByLibrary<L, InnerGamma<double>, NothingHidden>;

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("k", self.k_...);
    visit("p", self.p_...);
  }

  void start(Hidden& hidden) const {
    if constexpr (L == Library::libstdcxx) hidden.constants = gamma();
  }

  T draw(Source source, Hidden& hidden) const {
    if constexpr (L == Library::libstdcxx) {
      return static_cast<T>(
          libstdcxx_negative_binomial(source, hidden.constants, hidden.spare, this->type_max));
    } else {
      return static_cast<T>(
          libcxx_negative_binomial(source, static_cast<double>(k_), p_, this->type_max));
    }
  }

  T draw_with(const NegativeBinomial& given, Source source, Hidden& hidden) const {
    return static_cast<T>(
        libstdcxx_negative_binomial(source, given.gamma(), hidden.spare, this->type_max));
  }

 private:
  GammaConstants<double> gamma() const {
    return negative_binomial_gamma(static_cast<double>(k_), p_);
  }

  T k_;
  double p_;
};

struct TWISTATE_API LibstdcxxGeometric {
  void prepare(std::uint64_t type_max);
  std::uint64_t draw(Source source, std::uint64_t type_max) const;

  double p;
  double log_failure = 0;
  double too_large = 0;  // for a count; stays 0 if p is unfit
};

struct LibcxxGeometric {
  void prepare(std::uint64_t) {}
  std::uint64_t draw(Source source, std::uint64_t type_max) const {
    return libcxx_negative_binomial(source, 1, p, type_max);
  }

  double p;
};

template <Library L, class T>
class Geometric : public IntegerLaw<L, T> {
 public:
  Geometric() : Geometric(0.5) {}
  explicit Geometric(double p) : method_{p} { restore(); }
  double p() const { return method_.p; }

 protected:
  static constexpr const char* name = "geometric_distribution";

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("p", self.method_.p...);
  }
  void restore() { method_.prepare(this->type_max); }

  template <class Rng>
  T draw(Rng& rng, NothingHidden&) const {
    if constexpr (L == Library::libstdcxx && draws_inline<double, Rng>) {
      if (method_.too_large > 0) {  // the first attempt, which is nearly always the last
        const double e = exponential_of(generate_canonical<L, double>(rng));
        const double count = rounded::quotient(e, -method_.log_failure);
        if (count < method_.too_large) return static_cast<T>(count);
      }
    }
    return static_cast<T>(method_.draw(rng, this->type_max));
  }

 private:
  ByLibrary<L, LibstdcxxGeometric, LibcxxGeometric> method_;
};

}  // namespace twistate::detail::standard
