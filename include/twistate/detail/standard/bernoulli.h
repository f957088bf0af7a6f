// bernoulli_distribution.
#pragma once

#include "twistate/detail/standard/canonical.h"

namespace twistate::detail::standard {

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
    // As bits, whose order no flag changes for a p that is subnormal or NaN.
    constexpr std::uint64_t infinity = std::uint64_t{0x7ff} << 52;
    const std::uint64_t p = rounded::bits_of(rounded::sealed(p_));
    return rounded::bits_of(generate_canonical<L, double>(rng)) < (p <= infinity ? p : 0);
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
