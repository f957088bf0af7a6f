// The constraints that the templates of several headers share. Not part of the API.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/concepts.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <concepts>

namespace twistate::detail {

template <class T>
concept FloatOrDouble = std::same_as<T, float> || std::same_as<T, double>;

// The integer types of 32 and 64 bits.
template <class T>
concept WideInteger = std::same_as<T, int> || std::same_as<T, long> || std::same_as<T, long long> ||
    std::same_as<T, unsigned> || std::same_as<T, unsigned long> ||
    std::same_as<T, unsigned long long>;

}  // namespace twistate::detail

#endif
