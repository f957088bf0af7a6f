// exponential_distribution.
#pragma once

#include <cmath>

#include "twistate/detail/standard/canonical.h"

namespace twistate::detail::standard {

template <Library L, class T>
TWISTATE_API T draw_exponential(Source source, T lambda);
template <Library L, class T, class Rng>
TWISTATE_API void fill_exponential(Rng& rng, T* out, std::size_t count, T lambda);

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

  template <class Rng>
  T draw(Rng& rng, NothingHidden&) const {
    if constexpr (draws_inline<T, Rng>) {
      // Testing a copy keeps the caller's rate out of the integer registers, which are far away.
      if (rounded::is_ordinary_scale(rounded::sealed(lambda_))) {
        const T complement = rounded::sealed(1 - generate_canonical<L, T>(rng));
        return rounded::quotient(std::log(complement), -lambda_);
      }
    }
    return draw_exponential<L>(rng, lambda_);
  }

  static constexpr bool has_own_fill = !std::is_same_v<T, long double>;
  template <class Rng>
  void fill_values(Rng& rng, NothingHidden&, T* out, std::size_t count) const {
    standard::fill_exponential<L>(rng, out, count, lambda_);
  }

 private:
  T lambda_;
};

}  // namespace twistate::detail::standard
