// Each library's uniform on [0, 1), and the normal and exponential that its other distributions
// use.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "twistate/standard/law.h"

namespace twistate::detail::standard {

// Calls `use` with the generator under its own type.
template <class Use>
[[gnu::always_inline]] inline auto with_generator(Source source, const Use& use) {
  if (source.kind == Source::Kind::engine) return use(*static_cast<Engine*>(source.rng));
  if (source.kind == Source::Kind::engine64) return use(*static_cast<Engine64*>(source.rng));
  return use(*static_cast<Foreign*>(source.rng));
}

// generate_canonical for any generator and any number of bits.
template <Library L, class T>
T general_canonical(Source source, std::size_t bits);

// Rounding can carry the sum to 1. libc++ lets it.
template <Library L, class T>
T limit_canonical(T u) {
  constexpr T below_one = 1 - std::numeric_limits<T>::epsilon() / 2;
  return L == Library::libstdcxx && !(u < below_one) ? below_one : u;
}

// word / 2^64, rounded once. Converting an unsigned word outright would branch on its top bit.
template <class T>
[[gnu::always_inline]] inline T fraction_of(std::uint32_t high, std::uint32_t low) {
  if constexpr (std::is_same_v<T, float>) {
    const std::uint64_t word = std::uint64_t{high} << 32 | low;
    if (high == 0) [[unlikely]] {
      return static_cast<T>(low) * T{0x1p-64};
    }
    return static_cast<T>(static_cast<std::int64_t>(word >> 1 | (word & 1))) * T{0x1p-63};
  } else {
    return static_cast<T>(high) * T{0x1p-32} + static_cast<T>(low) * T{0x1p-64};
  }
}

// generate_canonical with all of T's bits.
template <Library L, class T>
[[gnu::always_inline]] inline T canonical(Source source) {
  constexpr int digits = std::numeric_limits<T>::digits;
  if constexpr (digits <= 64) {
    if (source.kind == Source::Kind::engine) {
      Engine& rng = *static_cast<Engine*>(source.rng);
      const std::uint32_t first = rng();
      return limit_canonical<L>(digits <= 32 ? static_cast<T>(first) * T{0x1p-32}
                                             : fraction_of<T>(rng(), first));
    }
    if (source.kind == Source::Kind::engine64) [[likely]] {
      const std::uint64_t word = (*static_cast<Engine64*>(source.rng))();
      return limit_canonical<L>(
          fraction_of<T>(static_cast<std::uint32_t>(word >> 32), static_cast<std::uint32_t>(word)));
    }
  }
  return general_canonical<L, T>(source, digits);
}

template <Library L, class T>
[[gnu::always_inline]] inline T unit_exponential(Source source) {
  return -std::log(1 - canonical<L, T>(source));
}

// The polar method of Marsaglia and Bray (1964). libstdc++ gives the second of the pair first.
template <Library L, class T>
T new_normal_pair(Source source, Spare<T>& spare) {
  for (;;) {
    const T first = 2 * canonical<L, T>(source) - 1;
    const T second = 2 * canonical<L, T>(source) - 1;
    const T square = first * first + second * second;
    if (square > 1 || square == 0) continue;
    const T scale = std::sqrt(-2 * std::log(square) / square);
    spare = {(L == Library::libstdcxx ? first : second) * scale, true};
    return (L == Library::libstdcxx ? second : first) * scale;
  }
}

template <Library L, class T>
T unscaled_normal(Source source, Spare<T>& spare) {
  if (!spare.held) return new_normal_pair<L>(source, spare);
  spare.held = false;
  return spare.value;
}

// Adding the mean turns -0 into 0.
template <Library L, class T>
T unit_normal(Source source, Spare<T>& spare) {
  return unscaled_normal<L>(source, spare) + T{0};
}

}  // namespace twistate::detail::standard

// Expands EACH(library, type) for both libraries and the three real types.
#define TWISTATE_FOR_LIBRARIES_AND_REALS(EACH) \
  EACH(Library::libstdcxx, float)              \
  EACH(Library::libstdcxx, double)             \
  EACH(Library::libstdcxx, long double)        \
  EACH(Library::libcxx, float)                 \
  EACH(Library::libcxx, double)                \
  EACH(Library::libcxx, long double)
