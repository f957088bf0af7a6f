// uniform_int_distribution.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "twistate/detail/lemire.h"
#include "twistate/detail/standard/law.h"

namespace twistate::detail::standard {

// From 0 to `last`, both included.
template <Library L>
TWISTATE_API std::uint64_t draw_up_to(Source source, std::uint64_t last);

// The same, for any of the three kinds of generator. shuffle and sample draw through this.
template <Library L, class Rng>
[[gnu::always_inline]] inline std::uint64_t up_to(Rng& rng, std::uint64_t last) {
  if constexpr (L == Library::libstdcxx && !std::is_same_v<Rng, Foreign>) {
    using Word = typename Rng::result_type;
    if (__builtin_expect(last <= Rng::max(), 1)) return lemire_up_to(static_cast<Word>(last), rng);
    for (;;) {  // the high half, then any low half that fits
      const std::uint64_t high = std::uint64_t{lemire_up_to(static_cast<Word>(last >> 32), rng)}
                                 << 32;
      if (const std::uint64_t value = high | rng(); value <= last) return value;
    }
  } else if constexpr (!std::is_same_v<Rng, Foreign>) {
    if (__builtin_expect(last - 1 < Rng::max(), 1)) {
      const std::uint64_t mask = ~std::uint64_t{0} >> __builtin_clzll(last);
      for (;;) {
        if (const std::uint64_t value = rng() & mask; value <= last) return value;
      }
    }
  }
  return draw_up_to<L>(rng, last);
}

// offset + up_to(rng, last), for a `last` from 1 to 2^32 - 2. `out` holds integers of that size.
template <Library L, class Unsigned, class Rng>
TWISTATE_API void fill_up_to(Rng& rng, void* out, std::size_t count, Unsigned offset,
                             Unsigned last);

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
      if (last > largest_word(rng) && (std::is_same_v<Rng, Engine> || a_ > b_))
        refuse_reversed_range(a_, b_);
    }
    const std::uint64_t value = up_to<L>(rng, last) + static_cast<Unsigned>(a_);
    return static_cast<T>(value);
  }

  static constexpr bool has_own_fill = sizeof(T) >= 4;
  template <class Rng>
  void fill_values(Rng& rng, NothingHidden& nothing, T* out, std::size_t count) const {
    using Unsigned = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const Unsigned last = static_cast<Unsigned>(b_) - static_cast<Unsigned>(a_);
    if (a_ < b_ && last < Engine::max()) {
      standard::fill_up_to<L>(rng, out, count, static_cast<Unsigned>(a_), last);
    } else {
      for (std::size_t i = 0; i < count; ++i) out[i] = draw(rng, nothing);
    }
  }

 private:
  T a_;
  T b_;
};

}  // namespace twistate::detail::standard
