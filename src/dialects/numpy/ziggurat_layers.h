// The 256 layers of each of Generator's ziggurats. Layer 0 is the base, with the tail.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

namespace twistate::numpy {

template <class Real>
struct Layers {
  using Bits = std::conditional_t<std::is_same_v<Real, double>, std::uint64_t, std::uint32_t>;

  std::array<Bits, 256> cores;    // fewer steps than this lie wholly under the density
  std::array<Real, 256> widths;   // of one step
  std::array<Real, 256> heights;  // of the density at the layer's outer edge
};

extern const Layers<double> normal_layers_double;
extern const Layers<float> normal_layers_float;
extern const Layers<double> exponential_layers_double;
extern const Layers<float> exponential_layers_float;

}  // namespace twistate::numpy
