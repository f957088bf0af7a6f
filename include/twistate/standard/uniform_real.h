// uniform_real_distribution.
#pragma once

#include "twistate/standard/law.h"

namespace twistate::detail::standard {

template <Library L, class T>
TWISTATE_API T draw_uniform_real(Source source, T a, T b);

template <Library L, class T>
class UniformReal : public RealLaw<L, T> {
 public:
  UniformReal() : UniformReal(0) {}
  explicit UniformReal(T a, T b = 1) : a_(a), b_(b) {}
  T a() const { return a_; }
  T b() const { return b_; }

 protected:
  static constexpr const char* name = "uniform_real_distribution";

  T least() const { return a_; }
  T most() const { return b_; }

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("a", self.a_...);
    visit("b", self.b_...);
  }

  T draw(Source source, NothingHidden&) const { return draw_uniform_real<L>(source, a_, b_); }

 private:
  T a_;
  T b_;
};

}  // namespace twistate::detail::standard
