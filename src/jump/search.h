// Distances between many states at once. All states must be valid.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "twistate/state.h"

namespace twistate {

// Throws unless a search can take that bound.
void check_search_bound(std::uint64_t within);

// Whether `to` is exactly `words` after `from`. It goes forward from the earlier one, so it holds
// for a state that nothing precedes too.
bool lies_at(const State& from, const State& to, std::int64_t words);

enum class Directions { forward, both };

// The distance from `origin` to each of the `targets`. They share one scan, so n targets take only
// sqrt(n) times as long as one.
std::vector<std::optional<std::int64_t>> distances_from(const State& origin,
                                                        std::span<const State> targets,
                                                        std::uint64_t within,
                                                        Directions directions = Directions::both);

struct StatePair {
  const State* from;
  const State* to;
};

// distance_between for each pair.
std::vector<std::optional<std::int64_t>> distances_between(std::span<const StatePair> pairs,
                                                           std::uint64_t within);

struct Neighbour {
  std::size_t index;
  std::uint64_t words;
};

// For each state, the nearest of the others that it reaches within the bound. No two may be equal.
std::vector<std::optional<Neighbour>> nearest_ahead(const std::vector<const State*>& states,
                                                    std::uint64_t within);

}  // namespace twistate
