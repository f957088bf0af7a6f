// uniform_int_distribution.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "twistate/standard/law.h"

namespace twistate::detail::standard {

// From 0 to `last`, both included.
template <Library L>
TWISTATE_API std::uint64_t draw_up_to(Source source, std::uint64_t last);

// The same, for any of the three kinds of generator. shuffle and sample draw through this.
template <Library L, class Rng>
std::uint64_t up_to(Rng& rng, std::uint64_t last) {
  return draw_up_to<L>(rng, last);
}

[[noreturn]] TWISTATE_API void refuse_reversed_range(std::int64_t a, std::int64_t b);

template <Library L, class T>
class UniformInt : public IntegerLaw<L, T> {
 public:
  UniformInt() : UniformInt(0) {}
  explicit UniformInt(T a, T b = std::numeric_limits<T>::max()) : a_(a), b_(b) {}
  T a() const { return a_; }
  T b() const { return b_; }

 protected:
  static constexpr const char* name = "uniform_int_distribution";

  T least() const { return a_; }
  T most() const { return b_; }

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("a", self.a_...);
    visit("b", self.b_...);
  }

  template <class Rng>
  T draw(Rng& rng, NothingHidden&) const {
    // The width in which the library subtracts shows only if a > b.
    using Unsigned =
        std::conditional_t<L == Library::libcxx && sizeof(T) <= 4, std::uint32_t, std::uint64_t>;
    const Unsigned last = static_cast<Unsigned>(b_) - static_cast<Unsigned>(a_);
    if constexpr (L == Library::libcxx) {
      // Over the whole range it takes the bits as they are, without adding a.
      if (last == std::numeric_limits<Unsigned>::max()) return static_cast<T>(up_to<L>(rng, last));
    } else if constexpr (std::is_signed_v<T> && sizeof(T) < 8) {
      // There libstdc++ recurses until the stack overflows.
      if (last > largest_word(rng) && a_ > b_) refuse_reversed_range(a_, b_);
    }
    return static_cast<T>(up_to<L>(rng, last) + static_cast<Unsigned>(a_));
  }

 private:
  T a_;
  T b_;
};

}  // namespace twistate::detail::standard
