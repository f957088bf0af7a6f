// The parameter types of numpy.h. Arguments convert to them by themselves.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/numpy_arguments.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <type_traits>

#include "twistate/any_integer.h"
#include "twistate/concepts.h"
#include "twistate/detail/stoppable.h"
#include "twistate/engine.h"
#include "twistate/export.h"

namespace twistate::numpy {

namespace detail {
using twistate::detail::FloatOrDouble;

template <class T>
concept IntegerDtype = std::integral<T> && !std::is_const_v<T> && sizeof(T) <= 8;
}  // namespace detail

// A span, vector or array of bool or of any integer type up to 64 bits, which is the dtype.
struct IntegerSpan {
  template <detail::IntegerDtype T, std::size_t Extent>
  constexpr IntegerSpan(std::span<T, Extent> span) noexcept
      : elements(span.data()),
        count(span.size()),
        bits(std::is_same_v<T, bool> ? 1 : 8 * static_cast<int>(sizeof(T))),
        is_signed(std::is_signed_v<T>) {}

  template <class Range, detail::IntegerDtype T =
                             std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>>
  constexpr IntegerSpan(Range& range) noexcept : IntegerSpan(std::span<T>(range)) {}

  void* elements;
  std::size_t count;
  int bits;  // 1 for bool
  bool is_signed;
};

// The `p` of choice: one probability for each index, summing to 1, or nothing for equal ones.
using Probabilities = std::optional<std::span<const double>>;

namespace detail {

// Draws the index that a shuffle swaps with `last`, the one for `last - 1`, and so on.
TWISTATE_API void draw_swap_partners(Engine& rng, std::span<std::size_t> partners,
                                     std::size_t last) noexcept;

template <class Range>
void shuffle(Engine& rng, Range& items) {
  const auto first = std::begin(items);
  using Offset = std::iter_difference_t<decltype(first)>;
  std::size_t partners[256];
  const auto size = static_cast<std::size_t>(std::end(items) - first);
  const twistate::detail::Stoppable stoppable(rng, size);
  for (std::size_t left = size; left > 1;) {
    stoppable.reached(size - left);
    const std::span<std::size_t> batch(partners, std::min(std::size(partners), left - 1));
    draw_swap_partners(rng, batch, left - 1);
    for (const std::size_t partner : batch) {
      std::iter_swap(first + static_cast<Offset>(--left), first + static_cast<Offset>(partner));
    }
  }
}

}  // namespace detail
}  // namespace twistate::numpy

#endif
