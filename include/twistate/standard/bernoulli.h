// bernoulli_distribution.
#pragma once

#include "twistate/standard/law.h"

namespace twistate::detail::standard {

template <Library L>
TWISTATE_API bool draw_bernoulli(Source source, double p);

template <Library L>
class Bernoulli : public Law<L, bool> {
 public:
  Bernoulli() : Bernoulli(0.5) {}
  explicit Bernoulli(double p) : p_(p) {}
  double p() const { return p_; }

 protected:
  static constexpr const char* name = "bernoulli_distribution";

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("p", self.p_...);
  }

  bool draw(Source source, NothingHidden&) const { return draw_bernoulli<L>(source, p_); }

 private:
  double p_;
};

}  // namespace twistate::detail::standard
