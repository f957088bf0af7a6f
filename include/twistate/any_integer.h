// An integer argument that is never narrowed.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/any_integer.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <concepts>
#include <cstdint>

namespace twistate {

// The value of any integer type, unchanged, so that a seed or a bound out of range is refused and
// not wrapped. The bound 2^64 is `AnyInteger::Value{1} << 64`.
struct AnyInteger {
  __extension__ using Value = __int128;

  template <std::integral T>
  requires(sizeof(T) <= sizeof(std::uint64_t)) constexpr AnyInteger(T number) noexcept
      : value(number) {}
  template <std::same_as<Value> T>
  constexpr AnyInteger(T number) noexcept : value(number) {}

  Value value;
};

}  // namespace twistate

#endif
