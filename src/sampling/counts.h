// What the samplers of counts share.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "base/fail.h"
#include "twistate/engine.h"
#include "variates/subnormals.h"

namespace twistate {

inline constexpr std::int64_t most_trials = std::int64_t{1} << 52;

// By its bits, since a processor that flushes subnormal numbers compares them as zero.
inline bool is_from_zero_to(double value, double high) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return bits <= std::bit_cast<std::uint64_t>(high) || bits == std::bit_cast<std::uint64_t>(-0.0);
}

// As `require` when it fails, but it prints a subnormal number even then.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(Parts... parts) {
  const FloatControl control;
  fail(ErrorCode::invalid_argument, parts...);
}

// fill_binomial with a parameter for each element, when they are known to be valid.
template <class Rng>
void fill_valid_binomials(Rng& rng, std::span<std::int64_t> out, const std::int64_t* trials,
                          const double* p);

}  // namespace twistate
