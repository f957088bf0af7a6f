// Not for use outside twistate: the inline part of the cheapest samplers.
//
// Parameters are looked at as bits, and any that is not ordinary goes to the library, which also
// refuses the bad ones.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/detail/single_draws.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <bit>
#include <cstdint>
#include <span>
#include <type_traits>

#include "twistate/any_integer.h"
#include "twistate/detail/draw_bits.h"
#include "twistate/detail/lemire.h"
#include "twistate/detail/rounded.h"
#include "twistate/export.h"
#include "twistate/threads.h"

namespace twistate::detail {

// Laws whose coming values can wait in the engine's Ahead, as the first kind of their entries.
enum class StandardLaw : std::uint8_t { normal = 10, exponential = 12 };

template <StandardLaw Law, class T>
inline constexpr unsigned law_kind = static_cast<unsigned>(Law) + (sizeof(T) == 4 ? 1 : 0);

// These have no constraints because compilers disagree on how to spell one in a symbol's name, and
// the library must link with programs from any of them.
namespace compiled {
template <class T, class Rng>
TWISTATE_API T uniform(Rng& rng, T low, T high);
template <class T>
[[gnu::const]] TWISTATE_API T place_in_range(T u, T low, T high) noexcept;
template <StandardLaw Law, class T, class Rng>
TWISTATE_API T next_standard(Rng& rng) noexcept;
template <class T, class Rng>
TWISTATE_API T normal(Rng& rng, T mean, T stddev);
template <class T, class Rng>
TWISTATE_API T exponential(Rng& rng, T rate);
template <class T, class Rng>
TWISTATE_API T log_uniform(Rng& rng, T low, T high);
template <class T, class Rng>
TWISTATE_API bool bernoulli(Rng& rng, T p);
template <class T>
[[gnu::const]] TWISTATE_API bool is_below(BitsOf<T> bits, T p) noexcept;
template <class T, class Rng>
TWISTATE_API T integer(Rng& rng, T low, T high);
template <class T, class Rng>
TWISTATE_API T integer_inclusive(Rng& rng, T low, T high);
[[noreturn]] TWISTATE_API void refuse_narrowed_low();

template <class T, class Rng>
TWISTATE_API void fill_uniform(Rng& rng, std::span<T> out, T low, T high, Threads threads);
template <class T, class Rng>
TWISTATE_API void fill_normal(Rng& rng, std::span<T> out, T mean, T stddev, Threads threads);
template <class T, class Rng>
TWISTATE_API void fill_exponential(Rng& rng, std::span<T> out, T rate, Threads threads);
template <class T, class Rng>
TWISTATE_API void fill_bernoulli(Rng& rng, std::span<std::uint8_t> out, T p, Threads threads);
template <class T, class Rng>
TWISTATE_API void fill_integers(Rng& rng, std::span<T> out, T low, T high);
template <class T, class Rng>
TWISTATE_API void fill_integers_inclusive(Rng& rng, std::span<T> out, T low, T high);
}  // namespace compiled

// From 2^-60 up to 2^60, so that no variate times or over it is subnormal.
template <class T>
bool is_ordinary(T scale) noexcept {
  constexpr auto least = std::bit_cast<BitsOf<T>>(T{0x1p-60});
  constexpr auto end = std::bit_cast<BitsOf<T>>(T{0x1p60});
  return rounded::rounds_inline<T> &&
         __builtin_expect(std::bit_cast<BitsOf<T>>(scale) - least < end - least, 1);
}

// The reference uniform is this many steps. The product is exact, so no flag can change it.
template <class T>
inline constexpr T unit_step = sizeof(T) == 4 ? T{0x1p-24} : T{0x1p-53};

template <class T, class Rng>
[[gnu::always_inline]] inline std::int64_t draw_steps(Rng& rng) noexcept {
  if constexpr (sizeof(T) == 4) {
    return draw_bits<T>(rng) >> 8;
  } else if constexpr (Rng::word_size == 64) {
    return static_cast<std::int64_t>(rng() >> 11);
  } else {
    const std::uint64_t pair = EngineAccess::low_then_high(rng);
    return static_cast<std::int64_t>((pair & 0xffffffe0) << 21 | pair >> 38);
  }
}

template <class T, class Rng>
[[gnu::always_inline]] inline T unit(Rng& rng) noexcept {
  return static_cast<T>(draw_steps<T>(rng)) * unit_step<T>;
}

// A subnormal `low`, which the processor may have been told to flush, counts only with no steps.
template <class T, class Rng>
[[gnu::always_inline]] inline T uniform(Rng& rng, T low, T high) {
  const T width = rounded::difference(high, low);
  if (!is_ordinary(width)) return compiled::uniform(rng, low, high);
  const std::int64_t steps = draw_steps<T>(rng);
  const T value = rounded::sum(low, rounded::product(width * unit_step<T>, static_cast<T>(steps)));
  if (__builtin_expect(steps != 0, 1) && __builtin_expect(value < rounded::sealed(high), 1))
    return value;
  return compiled::place_in_range(static_cast<T>(steps) * unit_step<T>, low, high);
}

// Ahead holds one value for every words_for<T> words from starts[0] on, `count` in all. Other
// draws that keep in step leave the rest of them usable. Any other kind is hundreds of words away.
template <StandardLaw Law, class T, class Rng>
[[gnu::always_inline]] inline std::size_t index_ahead(Rng& rng) noexcept {
  const std::size_t words_on = (law_kind<Law, T> << EngineAccess::position_bits) + Rng::state_size -
                               EngineAccess::buffered_words(rng) -
                               EngineAccess::ahead(rng).starts[0];
  return std::rotr(words_on, words_for<T, Rng> - 1);
}

template <StandardLaw Law, class T, class Rng>
[[gnu::always_inline]] inline T standard_variate(Rng& rng) noexcept {
  const std::size_t index = index_ahead<Law, T>(rng);
  if (__builtin_expect(index >= EngineAccess::ahead(rng).count, 0))
    return compiled::next_standard<Law, T>(rng);
  EngineAccess::consume(rng, words_for<T, Rng>);
  return EngineAccess::values_ahead<T>(rng)[index];
}

// Beside such a product, a subnormal mean counts for nothing, flushed or not.
template <class T, class Rng>
[[gnu::always_inline]] inline T normal(Rng& rng, T mean, T stddev) {
  if (!is_ordinary(stddev) || !rounded::has_exponent(mean, 0, sizeof(T) == 4 ? 250 : 2040)) {
    return compiled::normal(rng, mean, stddev);
  }
  return rounded::sum(mean,
                      rounded::product(stddev, standard_variate<StandardLaw::normal, T>(rng)));
}

template <class T, class Rng>
[[gnu::always_inline]] inline T exponential(Rng& rng, T rate) {
  if constexpr (rounded::rounds_inline<T>) {
    if (is_ordinary(rate)) {
      // A float 1 would be widened at every call, which may wait for the last call's quotient.
      const T scale = static_cast<T>(rounded::quotient<double>(1, rounded::sealed(rate)));
      return rounded::product(scale, standard_variate<StandardLaw::exponential, T>(rng));
    }
  }
  return compiled::exponential(rng, rate);
}

// The first 32 bits nearly always decide.
template <class T, class Rng>
[[gnu::always_inline]] inline bool bernoulli(Rng& rng, T p) {
  if (__builtin_expect(std::bit_cast<BitsOf<T>>(p) > std::bit_cast<BitsOf<T>>(T{1}), 0)) {
    return compiled::bernoulli(rng, p);
  }
  const auto limit = static_cast<std::int64_t>(rounded::sealed(p) * T{0x1p32});
  const BitsOf<T> bits = draw_bits<T>(rng);
  const auto first = static_cast<std::int64_t>(bits >> (8 * sizeof(T) - 32));
  return __builtin_expect(first == limit, 0) ? compiled::is_below(bits, p) : first < limit;
}

template <class T>
T low_as(AnyInteger low) {
  if (static_cast<T>(low.value) != low.value) compiled::refuse_narrowed_low();
  return static_cast<T>(low.value);
}

enum class High : bool { excluded, included };

template <High Bound, class T, class Rng>
[[gnu::always_inline]] inline T integer(Rng& rng, T low, T high) {
  using Unsigned = std::make_unsigned_t<T>;
  const Unsigned last =
      static_cast<Unsigned>(high) - static_cast<Unsigned>(low) - (Bound == High::excluded ? 1 : 0);
  if (__builtin_expect(low >= high || last == 0, 0)) {
    return Bound == High::excluded ? compiled::integer(rng, low, high)
                                   : compiled::integer_inclusive(rng, low, high);
  }
  const std::uint64_t offset =
      last <= Rng::max()
          ? lemire_up_to(static_cast<typename Rng::result_type>(last), rng)
          : lemire_up_to(std::uint64_t{last}, [&rng] { return detail::draw_64_bits(rng); });
  return static_cast<T>(static_cast<Unsigned>(low) + offset);
}

// Short fills are single draws, which start sooner than a kernel. An empty one goes to the library,
// which still checks the parameters.
inline bool is_short(std::size_t count) noexcept { return count - 1 < 31; }

template <class T, class Rng>
[[gnu::always_inline]] inline void fill_uniform(Rng& rng, std::span<T> out, T low, T high,
                                                Threads threads) {
  if (!is_short(out.size())) return compiled::fill_uniform(rng, out, low, high, threads);
  for (T& value : out) value = detail::uniform(rng, low, high);
}

template <class T, class Rng>
[[gnu::always_inline]] inline void fill_normal(Rng& rng, std::span<T> out, T mean, T stddev,
                                               Threads threads) {
  if (!is_short(out.size())) return compiled::fill_normal(rng, out, mean, stddev, threads);
  for (T& value : out) value = detail::normal(rng, mean, stddev);
}

template <class T, class Rng>
[[gnu::always_inline]] inline void fill_exponential(Rng& rng, std::span<T> out, T rate,
                                                    Threads threads) {
  if (!is_short(out.size())) return compiled::fill_exponential(rng, out, rate, threads);
  for (T& value : out) value = detail::exponential(rng, rate);
}

template <class Flag, class T, class Rng>
[[gnu::always_inline]] inline void fill_bernoulli(Rng& rng, std::span<Flag> out, T p,
                                                  Threads threads) {
  static_assert(sizeof(Flag) == 1);
  if (!is_short(out.size())) {
    return compiled::fill_bernoulli(rng, {reinterpret_cast<std::uint8_t*>(out.data()), out.size()},
                                    p, threads);
  }
  for (Flag& value : out) value = detail::bernoulli(rng, p);
}

template <High Bound, class T, class Rng>
[[gnu::always_inline]] inline void fill_integers(Rng& rng, std::span<T> out, T low, T high) {
  if (!is_short(out.size())) {
    return Bound == High::excluded ? compiled::fill_integers(rng, out, low, high)
                                   : compiled::fill_integers_inclusive(rng, out, low, high);
  }
  for (T& value : out) value = detail::integer<Bound>(rng, low, high);
}

}  // namespace twistate::detail

#endif
