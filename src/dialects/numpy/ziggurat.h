// Generator's normals and exponentials: the ziggurat method (Marsaglia and Tsang, 2000).
#pragma once

#include <cstddef>
#include <span>

#include "twistate/engine.h"

namespace twistate::numpy {

// For double and float. Most values take one attempt, of two words and of one.
template <class Real>
struct Ziggurat {
  static Real draw_normal(Engine& rng) noexcept;
  static Real draw_exponential(Engine& rng) noexcept;
  static void fill_normals(Engine& rng, std::span<Real> out);
  static void fill_exponentials(Engine& rng, std::span<Real> out);

  // These are a Source's, in gamma.h.
  static std::size_t draw_normal_attempts(Engine& rng, Real lowest, std::span<Real> normals,
                                          Real* uniforms) noexcept;
  static std::size_t draw_exponential_attempts(Engine& rng, std::span<Real> uniforms,
                                               Real* exponentials) noexcept;
};

}  // namespace twistate::numpy
