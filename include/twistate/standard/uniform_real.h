// uniform_real_distribution.
#pragma once

#include "twistate/standard/canonical.h"

namespace twistate::detail::standard {

template <class T>
[[gnu::const]] TWISTATE_API T place_between(T u, T a, T b) noexcept;
template <Library L, class T, class Rng>
TWISTATE_API void fill_uniform_real(Rng& rng, T* out, std::size_t count, T a, T b);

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

  template <class Rng>
  T draw(Rng& rng, NothingHidden&) const {
    const T u = generate_canonical<L, T>(rng);
    if constexpr (rounded::rounds_inline<T>) {
      const T value = rounded::sum(rounded::product(u, rounded::difference(b_, a_)), a_);
      if (rounded::is_sound(value)) return value;
    }
    return place_between(u, a_, b_);
  }

  static constexpr bool has_own_fill = !std::is_same_v<T, long double>;
  template <class Rng>
  void fill_values(Rng& rng, NothingHidden&, T* out, std::size_t count) const {
    fill_uniform_real<L>(rng, out, count, a_, b_);
  }

 private:
  T a_;
  T b_;
};

}  // namespace twistate::detail::standard
