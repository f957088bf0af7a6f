// exponential_distribution.
#pragma once

#include "twistate/standard/law.h"

namespace twistate::detail::standard {

template <Library L, class T>
TWISTATE_API T draw_exponential(Source source, T lambda);

template <Library L, class T>
class Exponential : public RealLaw<L, T> {
 public:
  Exponential() : Exponential(1) {}
  explicit Exponential(T lambda) : lambda_(lambda) {}
  T lambda() const { return lambda_; }

 protected:
  static constexpr const char* name = "exponential_distribution";

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("lambda", self.lambda_...);
  }

  T draw(Source source, NothingHidden&) const { return draw_exponential<L>(source, lambda_); }

 private:
  T lambda_;
};

}  // namespace twistate::detail::standard
