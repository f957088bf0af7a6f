// bernoulli_distribution.
#pragma once

#include "twistate/standard/canonical.h"

namespace twistate::detail::standard {

[[gnu::const]] TWISTATE_API bool is_below(double u, double p) noexcept;
template <Library L, class Rng>
TWISTATE_API void fill_bernoulli(Rng& rng, bool* out, std::size_t count, double p);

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

  template <class Rng>
  bool draw(Rng& rng, NothingHidden&) const {
    const double u = generate_canonical<L, double>(rng);
    // Only then can it matter that a subnormal p is flushed.
    if (__builtin_expect(u <= 0, 0)) return is_below(u, p_);
    return u < rounded::sealed(p_);
  }

  static constexpr bool has_own_fill = true;
  template <class Rng>
  void fill_values(Rng& rng, NothingHidden&, bool* out, std::size_t count) const {
    standard::fill_bernoulli<L>(rng, out, count, p_);
  }

 private:
  double p_;
};

}  // namespace twistate::detail::standard
