// Each library's uniform on [0, 1), and the normal and exponential that its other distributions
// use.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

#include "twistate/detail/standard/normal.h"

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

// generate_canonical with all of T's bits.
template <Library L, class T>
[[gnu::always_inline]] inline T canonical(Source source) {
  constexpr int digits = std::numeric_limits<T>::digits;
  if constexpr (digits <= 64) {
    if (source.kind == Source::Kind::engine)
      return canonical_from_engine<L, T, digits>(*static_cast<Engine*>(source.rng));
    if (source.kind == Source::Kind::engine64) [[likely]] {
      return canonical_from_engine<L, T, digits>(*static_cast<Engine64*>(source.rng));
    }
  }
  return general_canonical<L, T>(source, digits);
}

template <Library L, class T>
[[gnu::always_inline]] inline T unit_exponential(Source source) {
  return -std::log(1 - canonical<L, T>(source));
}

// Two uniforms on [-1, 1]. A pair of normals is one long chain of operations, and the fewer those
// are, the more of the next pair the processor can begin. So doubles are worked out side by side.
template <Library L, class T>
[[gnu::always_inline]] inline std::pair<T, T> point_in_square(Source source) {
  using Reals = double __attribute__((vector_size(16)));
  using Words = std::uint64_t __attribute__((vector_size(16)));
  Words k;
  const auto load = [&k](auto& rng) {
    constexpr std::size_t words = sizeof k / sizeof(rng());
    if (EngineAccess::buffered_words(rng) < words) return false;
    std::memcpy(&k, EngineAccess::peek(rng), sizeof k);
    EngineAccess::consume(rng, words);
    return true;
  };
  if (std::is_same_v<T, double> && std::endian::native == std::endian::little &&
      (source.kind == Source::Kind::engine
           ? load(*static_cast<Engine*>(source.rng))
           : source.kind == Source::Kind::engine64 && load(*static_cast<Engine64*>(source.rng))))
      [[likely]] {
    // Each half of k / 2^63 is exact in the mantissa of a power of two.
    const auto high = std::bit_cast<Reals>(k >> 32 | std::bit_cast<std::uint64_t>(0x1p21));
    const auto low = std::bit_cast<Reals>((k & 0xffffffff) | std::bit_cast<std::uint64_t>(0x1p-11));
    const Reals twice = high - (0x1p21 + 0x1p-11) + low;
    const Reals largest = Reals{2, 2} * largest_canonical<L, double>;
    const Reals point = (twice < largest ? twice : largest) - 1;
    return {static_cast<T>(point[0]), static_cast<T>(point[1])};
  }
  const T x = 2 * canonical<L, T>(source) - 1;
  return {x, 2 * canonical<L, T>(source) - 1};
}

// The polar method of Marsaglia and Bray (1964). libstdc++ gives the second of the pair first.
template <Library L, class T>
[[gnu::always_inline]] inline NormalPair<T> polar_pair(Source source) {
  for (;;) {
    const auto [x, y] = point_in_square<L, T>(source);
    const T square = x * x + y * y;
    if (square > 1 || square == 0) continue;
    const T scale = std::sqrt(-2 * std::log(square) / square);
    if (L == Library::libstdcxx) return {y * scale, x * scale};
    return {x * scale, y * scale};
  }
}

template <Library L, class T>
[[gnu::always_inline]] inline T unscaled_normal(Source source, Spare<T>& spare) {
  if (!spare.held) {
    const NormalPair<T> pair = polar_pair<L, T>(source);
    spare = {pair.second, true};
    return pair.first;
  }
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
