// The real dtypes of PyTorch's generator: float, double, and two of 16 bits that C++20 lacks.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/pytorch_dtypes.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <variant>

namespace twistate::detail {

// bits / 2^shift, to the nearest, with ties to even.
constexpr std::uint32_t rounded_shift(std::uint32_t bits, std::uint32_t shift) noexcept {
  return (bits + (1U << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
}

}  // namespace twistate::detail

namespace twistate::pytorch {

// torch.float16, with the layout of c10::Half. It rounds from float, and converts to it exactly.
struct Half {
  Half() = default;
  constexpr explicit Half(float value) noexcept : bits(0) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t size = wide & 0x7fffffff;
    std::uint32_t narrow = 0;
    if (size >= 0x47800000) {
      narrow = size > 0x7f800000 ? 0x7e00 : 0x7c00;  // NaN or infinity
    } else if (size >= 0x38800000) {
      narrow = detail::rounded_shift(size - 0x38000000, 13);
    } else if (size >= 0x33000000) {  // subnormal
      narrow = detail::rounded_shift((size & 0x7fffff) | 0x800000, 126 - (size >> 23));
    }
    bits = static_cast<std::uint16_t>((wide >> 16 & 0x8000) | narrow);
  }

  constexpr operator float() const noexcept {
    const std::uint32_t size = bits & 0x7fffU;
    const std::uint32_t wide =
        size < 0x400 ? std::bit_cast<std::uint32_t>(static_cast<float>(size) * 0x1p-24F)
                     : (size << 13) + (size < 0x7c00 ? 0x38000000 : 0x70000000);
    return std::bit_cast<float>((bits & 0x8000U) << 16 | wide);
  }

  std::uint16_t bits;
};

// The same for torch.bfloat16 and c10::BFloat16.
struct BFloat16 {
  BFloat16() = default;
  constexpr explicit BFloat16(float value) noexcept : bits(0x7fc0) {  // NaN
    if (const auto wide = std::bit_cast<std::uint32_t>(value); (wide & 0x7fffffff) <= 0x7f800000) {
      bits = static_cast<std::uint16_t>(detail::rounded_shift(wide, 16));
    }
  }

  constexpr operator float() const noexcept {
    return std::bit_cast<float>(std::uint32_t{bits} << 16);
  }

  std::uint16_t bits;
};

}  // namespace twistate::pytorch

namespace twistate::detail {

template <class T>
concept HalfDtype = std::same_as<T, pytorch::Half> || std::same_as<T, pytorch::BFloat16>;

template <class T>
concept RealDtype = std::same_as<T, float> || std::same_as<T, double> || HalfDtype<T>;

}  // namespace twistate::detail

namespace twistate::pytorch {

// A span, vector or array of any of the four.
struct RealSpan {
  template <class Range,
            detail::RealDtype T = typename decltype(std::span(std::declval<Range>()))::element_type>
  constexpr RealSpan(Range&& range) noexcept : elements(std::span<T>(range)) {}
  template <detail::RealDtype T>
  constexpr RealSpan(T* first, std::size_t count) noexcept : elements(std::span(first, count)) {}

  std::variant<std::span<float>, std::span<double>, std::span<Half>, std::span<BFloat16>> elements;
};

}  // namespace twistate::pytorch

#endif
