// Generator's normals and exponentials: the ziggurat method (Marsaglia and Tsang, 2000).
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "dialects/numpy/ziggurat_layers.h"
#include "engine/words.h"

namespace twistate::numpy {

template <class Real>
constexpr const Layers<Real>& layers_for(const Layers<double>* wide, const Layers<float>* narrow) {
  if constexpr (sizeof(Real) == 8) {
    return *wide;
  } else {
    return *narrow;
  }
}

// A point in a layer, some whole number of steps from the axis.
template <class Real>
struct LayerPoint {
  LayerPoint(const Layers<Real>& layers, std::size_t layer, BitsOf<Real> steps)
      : layer(layer),
        steps(steps),
        x(static_cast<Real>(static_cast<std::int64_t>(steps)) * layers.widths[layer]),
        in_core(steps < layers.cores[layer]) {}

  std::size_t layer;
  BitsOf<Real> steps;
  Real x;
  bool in_core;
};

template <class Real>
struct NormalLayers {
  static constexpr auto& layers = layers_for<Real>(&normal_layers_double, &normal_layers_float);

  [[gnu::always_inline]] static LayerPoint<Real> decode(BitsOf<Real> bits) {
    constexpr BitsOf<Real> step_mask =
        (BitsOf<Real>{1} << (std::numeric_limits<Real>::digits - 1)) - 1;
    LayerPoint<Real> point(layers, bits & 0xff, bits >> 9 & step_mask);
    // Bit 8 is the sign. A branch on it would be mispredicted half the time.
    const BitsOf<Real> sign = bits >> 8 << (8 * sizeof(Real) - 1);
    point.x = std::bit_cast<Real>(std::bit_cast<BitsOf<Real>>(point.x) | sign);
    return point;
  }
};

template <class Real>
struct ExponentialLayers {
  static constexpr auto& layers =
      layers_for<Real>(&exponential_layers_double, &exponential_layers_float);

  [[gnu::always_inline]] static LayerPoint<Real> decode(BitsOf<Real> bits) {
    bits >>= sizeof(Real) == 8 ? 3 : 1;
    return {layers, bits & 0xff, bits >> 8};
  }
};

// For double and float. Most values take one attempt, of two words and of one.
template <class Real>
struct Ziggurat {
  [[gnu::always_inline]] static Real draw_normal(Engine& rng) noexcept {
    const BitsOf<Real> bits = draw_bits<Real>(rng);
    const auto point = NormalLayers<Real>::decode(bits);
    return __builtin_expect(point.in_core, 1) ? point.x : normal_from(rng, bits);
  }
  [[gnu::always_inline]] static Real draw_exponential(Engine& rng) noexcept {
    const BitsOf<Real> bits = draw_bits<Real>(rng);
    const auto point = ExponentialLayers<Real>::decode(bits);
    return __builtin_expect(point.in_core, 1) ? point.x : exponential_from(rng, bits);
  }

  static void fill_normals(Engine& rng, std::span<Real> out);
  static void fill_exponentials(Engine& rng, std::span<Real> out);

  // These are a Source's, in gamma.h.
  static std::size_t draw_normal_attempts(Engine& rng, Real lowest, std::span<Real> normals,
                                          Real* uniforms) noexcept;
  static std::size_t draw_exponential_attempts(Engine& rng, std::span<Real> uniforms,
                                               Real* exponentials) noexcept;

 private:
  // The variates whose first attempt has these bits.
  static Real normal_from(Engine& rng, BitsOf<Real> bits) noexcept;
  static Real exponential_from(Engine& rng, BitsOf<Real> bits) noexcept;
};

}  // namespace twistate::numpy
