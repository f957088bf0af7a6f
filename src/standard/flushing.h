// Keeps flush-to-zero from changing a value. Reading the processor's mode costs as much as a cheap
// draw, so these do it only where a subnormal number could arise.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "variates/subnormals.h"

namespace twistate::detail::standard {

// The mode does not govern the x87's or software arithmetic.
template <class T>
inline constexpr bool can_flush = std::numeric_limits<T>::digits <= 53;

// The bits without the sign: a comparison of floats would take subnormals for zero.
template <class T>
constexpr auto size_bits(T value) {
  return std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value)
         << 1;
}

template <class T>
bool size_is_between(T value, T least, T most) {
  return size_bits(value) - size_bits(least) <= size_bits(most) - size_bits(least);
}

template <class T>
inline constexpr auto moderate = static_cast<T>(sizeof(T) == 4 ? 0x1p30 : 0x1p150);

// Sums of such numbers stay normal when they are multiplied or divided by a uniform or a variate.
template <class T>
bool is_moderate(T value) {
  if constexpr (can_flush<T>) {
    return size_is_between(value, 1 / moderate<T>, moderate<T>) || size_bits(value) == 0;
  }
  return true;
}

template <class T>
bool is_normal(T value) {
  using Limits = std::numeric_limits<T>;
  if constexpr (can_flush<T>) return size_is_between(value, Limits::min(), Limits::max());
  return true;
}

// Finite, and so large that a flushed term cannot have counted in it.
template <class T>
bool is_large(T value) {
  if constexpr (can_flush<T>) {
    return size_is_between(value, 1 / moderate<T>, std::numeric_limits<T>::max());
  }
  return true;
}

template <class Work>
[[gnu::noinline]] auto carefully(Work work) {
  return with_subnormals(work);
}

template <class Work>
[[gnu::always_inline]] inline auto carefully_unless(bool safe, Work work) {
  if (safe) [[likely]] {
    return work();
  }
  return carefully(work);
}

// For a chain of products, quotients and powers that draws nothing. Had anything in it been
// flushed, the result would be zero, infinite or NaN, and only then is it worked out again.
template <class Work>
[[gnu::always_inline]] inline auto unflushed(Work work) {
  const auto result = work();
  if (is_normal(result)) [[likely]] {
    return result;
  }
  return carefully(work);
}

}  // namespace twistate::detail::standard
