// exponential_distribution.
#pragma once

#include <cmath>

#include "twistate/standard/canonical.h"

namespace twistate::detail::standard {

template <class T>
[[gnu::const]] TWISTATE_API T exponential_from(T u, T lambda) noexcept;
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
    const T u = generate_canonical<L, T>(rng);
    if constexpr (rounded::rounds_inline<T>) {
      // With such a rate no quotient is subnormal.
      if (rounded::is_sound(rounded::product(lambda_, lambda_))) {
        return rounded::quotient(std::log(rounded::sealed(1 - u)), -lambda_);
      }
    }
    return exponential_from(u, lambda_);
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
