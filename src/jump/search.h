// Distances between many states at once. All states must be valid.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "mt/window.h"

namespace twistate {

// Throws unless a search can take that bound.
void check_search_bound(std::uint64_t within);

// Whether `to` is exactly `words` after `from`. It goes forward from the earlier one, so it holds
// for a state that nothing precedes too.
template <class AnyState>
bool lies_at(const AnyState& from, const AnyState& to, std::int64_t words);

enum class Directions { forward, both };

// The distance from `origin` to each of the `targets`. They share one scan, so n targets take only
// sqrt(n) times as long as one.
template <class AnyState>
std::vector<std::optional<std::int64_t>> distances_from(
    const AnyState& origin, std::span<const std::type_identity_t<AnyState>> targets,
    std::uint64_t within, Directions directions = Directions::both);

template <class AnyState>
std::optional<std::int64_t> distance_within(const AnyState& from, const AnyState& to,
                                            std::uint64_t within) {
  return same_stream(from, to) ? 0 : distances_from(from, {&to, 1}, within).front();
}

template <class AnyState>
struct PairOf {
  const AnyState* from;
  const AnyState* to;
};

// distance_within for each pair.
template <class AnyState>
std::vector<std::optional<std::int64_t>> distances_between(
    const std::vector<PairOf<AnyState>>& pairs, std::uint64_t within);

struct Neighbour {
  std::size_t index;
  std::uint64_t words;
};

// For each state, the nearest of the others that it reaches within the bound. No two may be equal.
template <class AnyState>
std::vector<std::optional<Neighbour>> nearest_ahead(const std::vector<const AnyState*>& states,
                                                    std::uint64_t within);

}  // namespace twistate
