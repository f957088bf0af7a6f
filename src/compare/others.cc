#include "compare/others.h"

#include "base/fail.h"

namespace twistate {
namespace {

std::optional<Unsigned128> number_in(const OtherState& state, std::string_view field) {
  const auto found = state.fields.find(field);
  return found == state.fields.end() ? std::nullopt : parse_unsigned128(found->second);
}

// From 0 to `target`, a bit at a time: 2^k steps of a congruential generator of full period flip
// bit k and no lower one (O'Neill, "PCG", 2014).
Unsigned128 pcg64_steps(Unsigned128 target, Unsigned128 increment) {
  Unsigned128 multiplier = Unsigned128{0x2360ed051fc65da4} << 64 | 0x4385df649fccf645;
  Unsigned128 state = 0;
  Unsigned128 steps = 0;
  for (Unsigned128 bit = 1; bit != 0; bit <<= 1) {
    if (((state ^ target) & bit) != 0) {
      state = state * multiplier + increment;
      steps |= bit;
    }
    increment *= multiplier + 1;
    multiplier *= multiplier;
  }
  return steps;
}

}  // namespace

std::optional<Place> place_of(const OtherState& state) {
  const bool is_gpu = state.generator == "GPU";
  const auto key = number_in(state, is_gpu ? "seed" : "inc");
  const auto at = number_in(state, is_gpu ? "offset" : "state");
  if (!key || !at || !(is_gpu || (state.generator == "PCG64" && *key % 2 == 1)))
    return std::nullopt;
  return Place{concat(state.generator, " ", decimal_text(*key)),
               is_gpu ? *at : pcg64_steps(*at, *key)};
}

}  // namespace twistate
