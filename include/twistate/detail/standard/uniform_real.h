// uniform_real_distribution.
#pragma once

#include "twistate/detail/standard/canonical.h"

namespace twistate::detail::standard {

template <class T>
[[gnu::const]] TWISTATE_API T place_between(T u, T a, T b) noexcept;
template <Library L, class T, class Rng>
TWISTATE_API void fill_uniform_real(Rng& rng, T* out, std::size_t count, T a, T b);

template <Library L, class T>
class UniformReal : public WithAAndB<RealLaw<L, T>, 0> {
 public:
  using UniformReal::WithAAndB::WithAAndB;

 protected:
  static constexpr const char* name = "uniform_real_distribution";

  T least() const { return this->a(); }
  T most() const { return this->b(); }

  template <class Rng>
  T draw(Rng& rng, NothingHidden&) const {
    const T u = generate_canonical<L, T>(rng);
    if constexpr (rounded::rounds_inline<T>) {
      // The compiler folds this for std, but cannot see through sealed arithmetic.
      // By its bits, since a compiler that is told to flush takes a subnormal limit for 0.
      const bool is_unit = rounded::bits_of(this->a()) == 0 && this->b() == 1;
      if (__builtin_constant_p(is_unit) && is_unit) return rounded::sealed(u);
      const T value =
          rounded::sum(rounded::product(u, rounded::difference(this->b(), this->a())), this->a());
      if (rounded::is_sound(value)) return value;
    }
    return place_between(u, this->a(), this->b());
  }

  static constexpr bool has_own_fill = !std::is_same_v<T, long double>;
  template <class Rng>
  void fill_values(Rng& rng, NothingHidden&, T* out, std::size_t count) const {
    fill_uniform_real<L>(rng, out, count, this->a(), this->b());
  }
};

}  // namespace twistate::detail::standard
