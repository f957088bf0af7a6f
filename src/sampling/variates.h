// What the rejection samplers are built from.
#pragma once

#include <span>

#include "engine/words.h"
#include "variates/subnormals.h"

namespace twistate {

// (k + 1/2) / 2^52 from the top 52 of 64 bits: never 0 or 1.
double draw_open_uniform(auto& rng) noexcept {
  return (static_cast<double>(static_cast<std::int64_t>(draw_64_bits(rng) >> 12)) + 0.5) * 0x1p-52;
}

// Makes a Sampler from the parameters, which checks them, and calls it once for each value.
template <class Sampler, class Value, class... Parameters>
void fill_one_by_one(auto& rng, std::span<Value> out, Parameters... parameters) {
  with_subnormals([&] {
    const Sampler sampler(parameters...);
    for (Value& value : Watched(rng, out)) value = sampler(rng);
  });
}

template <class Sampler, class... Parameters>
auto draw_once(auto& rng, Parameters... parameters) {
  return with_subnormals([&] { return Sampler(parameters...)(rng); });
}

}  // namespace twistate
