#include <vector>

#include "jump/search.h"
#include "mt/seed_sequence.h"
#include "mt/seeding.h"
#include "twistate/jump.h"

namespace twistate {
namespace {

State seeded_state(Dialect dialect, std::uint64_t seed) {
  std::vector<std::uint32_t> limbs;
  append_limbs(limbs, seed);
  switch (dialect) {
    case Dialect::cpython:
      return state_from_key(limbs);
    case Dialect::numpy_generator:
      return state_from_pool(mix_entropy(limbs, {}), seed);
    case Dialect::r:
      return state_from_r_seed(static_cast<std::int32_t>(seed));
    case Dialect::native:
    case Dialect::pytorch:
    case Dialect::numpy:
      break;
  }
  return state_from_seed(seed);
}

}  // namespace

std::optional<std::uint64_t> words_since_seed(const Snapshot& snapshot, std::uint64_t within) {
  validate(snapshot);
  check_search_bound(within);
  const State origin = seeded_state(snapshot.dialect, snapshot.state.seed);
  const auto words =
      distances_from(origin, {&snapshot.state, 1}, within, Directions::forward).front();
  if (!words) return std::nullopt;
  return static_cast<std::uint64_t>(*words);
}

}  // namespace twistate
