// generate_canonical: each library's uniform on [0, 1).
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "twistate/detail/engine_access.h"
#include "twistate/detail/rounded.h"
#include "twistate/standard/law.h"

namespace twistate::detail::standard {

template <class T, class Rng>
inline constexpr bool draws_inline = rounded::rounds_inline<T> && !std::is_same_v<Rng, Foreign>;

// Rounding can carry the sum of the words to 1. libc++ lets it.
template <Library L, class T>
inline constexpr T largest_canonical = L == Library::libstdcxx
                                           ? 1 - std::numeric_limits<T>::epsilon() / 2
                                           : 1;

template <Library L, class T>
T limit_canonical(T u) {
  return L == Library::libstdcxx && !(u < largest_canonical<L, T>) ? largest_canonical<L, T> : u;
}

// word / 2^64. There is one rounding, however the compiler arranges this.
template <class T>
[[gnu::always_inline]] inline T fraction_of(std::uint64_t word) {
#if defined(__AVX512F__) || defined(__aarch64__)
  return static_cast<T>(word) * T{0x1p-64};
#else  // there, converting an unsigned word would branch on its top bit
  const auto high = static_cast<std::uint32_t>(word >> 32);
  const auto low = static_cast<std::uint32_t>(word);
  if constexpr (std::is_same_v<T, float>) {
    if (__builtin_expect(high == 0, 0)) return static_cast<T>(low) * T{0x1p-64};
    return static_cast<T>(static_cast<std::int64_t>(word >> 1 | (word & 1))) * T{0x1p-63};
  } else {
    return static_cast<T>(high) * T{0x1p-32} + static_cast<T>(low) * T{0x1p-64};
  }
#endif
}

// From one of our engines, for a type of at most 64 digits.
template <Library L, class T, std::size_t Bits, class Rng>
[[gnu::always_inline]] inline T canonical_from_engine(Rng& rng) {
  if constexpr (Rng::word_size == 64) {
    return limit_canonical<L>(fraction_of<T>(rng()));
  } else if constexpr (Bits <= 32 || std::numeric_limits<T>::digits <= 32) {
    return limit_canonical<L>(static_cast<T>(rng()) * T{0x1p-32});
  } else {
    return limit_canonical<L>(fraction_of<T>(EngineAccess::low_then_high(rng)));
  }
}

template <Library L, class T>
TWISTATE_API T draw_canonical(Source source, std::size_t bits);

template <Library L, class T, std::size_t Bits = std::numeric_limits<T>::digits, class Rng>
[[gnu::always_inline]] inline T generate_canonical(Rng& rng) {
  static_assert(is_real<T>, "the result type must be float, double or long double");
  if constexpr (draws_inline<T, Rng>) {
    return rounded::sealed(canonical_from_engine<L, T, Bits>(rng));
  } else {
    return draw_canonical<L, T>(rng, Bits);
  }
}

}  // namespace twistate::detail::standard
