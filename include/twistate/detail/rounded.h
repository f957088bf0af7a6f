// Not for use outside twistate: inline arithmetic that the caller's compiler flags cannot change.
//
// Operands and results pass through an empty asm statement, so no operation is fused, reordered or
// replaced. Where that cannot be done, rounds_inline is false and the library does the arithmetic.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#if defined(__SSE2_MATH__) && __FLT_EVAL_METHOD__ % 16 == 0
#define TWISTATE_REAL_REGISTER "+x"
#elif defined(__aarch64__)
#define TWISTATE_REAL_REGISTER "+w"
#endif

namespace twistate::detail::rounded {

#ifdef TWISTATE_REAL_REGISTER
template <class T>
inline constexpr bool rounds_inline = std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class T>
T sealed(T value) noexcept {
  if constexpr (rounds_inline<T>) __asm__("" : TWISTATE_REAL_REGISTER(value));
  return value;
}

// In doubles, which gives a float's quotient too and is never estimated. Sealing both at once keeps
// a loop from multiplying by a reciprocal.
template <class T>
T quotient(T dividend, T divisor) noexcept {
  double a = sealed(dividend);
  double b = sealed(divisor);
  __asm__("" : TWISTATE_REAL_REGISTER(a), TWISTATE_REAL_REGISTER(b));
  return sealed(static_cast<T>(sealed(a / b)));
}
#else
template <class T>
inline constexpr bool rounds_inline = false;

template <class T>
T sealed(T value) noexcept {
  return value;
}

template <class T>
T quotient(T dividend, T divisor) noexcept;
#endif

template <class T>
T sum(T a, T b) noexcept {
  return sealed(sealed(a) + sealed(b));
}

template <class T>
T difference(T a, T b) noexcept {
  return sealed(sealed(a) - sealed(b));
}

template <class T>
T product(T a, T b) noexcept {
  return sealed(sealed(a) * sealed(b));
}

template <class T>
auto bits_of(T value) noexcept {
  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t> bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Whether the biased exponent is at least `least` and below `end`. It is expected to be.
template <class T>
bool has_exponent(T value, unsigned least, unsigned end) noexcept {
  constexpr auto unit = decltype(bits_of(value)){1} << (sizeof(T) == 4 ? 24 : 53);
  return __builtin_expect(bits_of(value) * 2 - least * unit < (end - least) * unit, 1) != 0;
}

// Whether a result is finite, and so large that a subnormal term, which the processor may have been
// told to flush, cannot have counted in it.
template <class T>
bool is_sound(T result) noexcept {
  return sizeof(T) == 4 ? has_exponent(result, 40, 255) : has_exponent(result, 80, 2047);
}

// From 2^-60 to 2^60 in size, so that no variate times or over it is subnormal.
template <class T>
bool is_ordinary_scale(T scale) noexcept {
  constexpr unsigned bias = sizeof(T) == 4 ? 127 : 1023;
  return has_exponent(scale, bias - 60, bias + 60);
}

}  // namespace twistate::detail::rounded

#undef TWISTATE_REAL_REGISTER
