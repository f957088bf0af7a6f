// generate_canonical: each library's uniform on [0, 1).
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "twistate/detail/engine_access.h"
#include "twistate/detail/rounded.h"
#include "twistate/detail/standard/law.h"

namespace twistate::detail::standard {

template <class T, class Rng>
inline constexpr bool draws_inline = rounded::rounds_inline<T> && !std::is_same_v<Rng, Foreign>;

// Rounding can carry the sum of the words to 1. libc++ lets it.
template <Library L, class T>
inline constexpr T largest_canonical = L == Library::libstdcxx
                                           ? 1 - std::numeric_limits<T>::epsilon() / 2
                                           : 1;

// There is one rounding, however the compiler arranges this.
template <class T>
[[gnu::always_inline]] inline T nearest(std::uint64_t word) {
#if defined(__AVX512F__) || defined(__aarch64__)
  return static_cast<T>(word);
#else  // there, converting an unsigned word would branch on its top bit
  const auto high = static_cast<std::uint32_t>(word >> 32);
  const auto low = static_cast<std::uint32_t>(word);
  if constexpr (std::is_same_v<T, float>) {
    if (__builtin_expect(high == 0, 0)) return static_cast<T>(low);
    return static_cast<T>(static_cast<std::int64_t>(word >> 1 | (word & 1))) * 2;
  } else {
    return static_cast<T>(high) * T{0x1p32} + static_cast<T>(low);
  }
#endif
}

// From one of our engines, for a type of at most 64 digits. The last step is exact, so the compiler
// may fuse it with what follows.
template <Library L, class T, std::size_t Bits, class Rng>
[[gnu::always_inline]] inline T canonical_from_engine(Rng& rng) {
  const auto fraction = [](T number, T unit) {
    const T largest = largest_canonical<L, T> / unit;
    return rounded::sealed(L == Library::libstdcxx && !(number < largest) ? largest : number) *
           unit;
  };
  if constexpr (Rng::word_size == 64) {
    return fraction(nearest<T>(rng()), T{0x1p-64});
  } else if constexpr (Bits <= 32 || std::numeric_limits<T>::digits <= 32) {
    return fraction(static_cast<T>(rng()), T{0x1p-32});
  } else {
    return fraction(nearest<T>(EngineAccess::low_then_high(rng)), T{0x1p-64});
  }
}

template <Library L, class T>
TWISTATE_API T draw_canonical(Source source, std::size_t bits);

template <Library L, class T, std::size_t Bits = std::numeric_limits<T>::digits, class Rng>
[[gnu::always_inline]] inline T generate_canonical(Rng& rng) {
  static_assert(is_real<T>, "the result type must be float, double or long double");
  if constexpr (draws_inline<T, Rng>) {
    return canonical_from_engine<L, T, Bits>(rng);
  } else {
    return draw_canonical<L, T>(rng, Bits);
  }
}

}  // namespace twistate::detail::standard
