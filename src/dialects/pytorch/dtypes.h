// What the samplers need to know of the four real dtypes, and the uniforms of the two narrow ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>

#include "base/fail.h"
#include "engine/words.h"
#include "twistate/pytorch_dtypes.h"

namespace twistate::pytorch {

using detail::HalfDtype, detail::RealDtype;

// The type in which PyTorch does a dtype's arithmetic.
template <class Real>
using MathType = std::conditional_t<HalfDtype<Real>, float, Real>;

template <class Real>
inline constexpr double largest_of = std::numeric_limits<Real>::max();
template <>
inline constexpr double largest_of<Half> = 65504;
template <>
inline constexpr double largest_of<BFloat16> = 0x1.fep127;

// As in PyTorch, a double gets to 16 bits by way of float, and so is rounded twice.
template <class Real, class Wide>
Real narrowed(Wide value) {
  if constexpr (std::is_same_v<Real, Wide>) return value;
  return static_cast<Real>(static_cast<MathType<Real>>(value));
}

// Checked ends for uniform_, which gives unit * scale + offset.
template <class Real>
struct Interval {
  Interval(double from, double to, bool is_used)
      : offset(narrowed<Real>(from)), scale(narrowed<Real>(narrowed<Real>(to) - offset)) {
    constexpr double largest = largest_of<Real>;
    require(from >= -largest && to <= largest && from <= to && to - from <= largest,
            "uniform_: from is ", from, " and to is ", to,
            "; they must be in order, and they and their difference finite in the dtype");
    require(!is_used || scale <= largest, "uniform_: to - from overflows the dtype");
  }

  MathType<Real> offset;
  MathType<Real> scale;
};

// A uniform of 16 bits has only this many values, and a word's low bits choose one.
template <HalfDtype Real>
inline constexpr std::uint32_t unit_steps = 1U << (std::is_same_v<Real, Half> ? 11 : 8);

// Sets each of `out` to finish(a uniform of `interval`). The product is exact, so it does not
// matter whether PyTorch fuses it.
template <HalfDtype Real, class Finish>
void map_half_uniforms(Engine& rng, std::span<Real> out, Interval<Real> interval,
                       const Finish& finish) {
  constexpr std::uint32_t steps = unit_steps<Real>;
  const auto at_step = [&](std::uint32_t step) -> Real {
    return finish(Real(static_cast<float>(step) / steps * interval.scale + interval.offset));
  };
  if (out.size() < steps) {
    for (Real& value : out) value = at_step(rng() % steps);
    return;
  }
  Real table[steps];
  for (std::uint32_t step = 0; step < steps; ++step) table[step] = at_step(step);
  draw_in_chunks<1>(rng, out.size(),
                    [&](const std::uint32_t* words, std::size_t first, std::size_t count) {
                      for (std::size_t i = 0; i < count; ++i) {
                        out[first + i] = table[words[i] % steps];
                      }
                    });
}

}  // namespace twistate::pytorch
