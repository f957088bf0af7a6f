// The nearest state ahead of each of many.
//
// One table holds the stretch after every state. Each state then walks forward a stride at a time,
// and so falls into the stretch of every state that it passes.
#include <algorithm>

#include "base/progress.h"
#include "jump/advance.h"
#include "jump/landmarks.h"
#include "jump/search.h"

namespace twistate {
namespace {

// The nearest state, among those sighted from a probe `moved` words after states[self].
template <class AnyState>
std::optional<Neighbour> nearest_sighted(const std::vector<const AnyState*>& states,
                                         std::size_t self, std::vector<Sighting> sightings,
                                         std::int64_t moved) {
  // A sighting beyond the probe may hide a nearer state, so it waits for the next probe.
  std::erase_if(sightings,
                [&](const auto& seen) { return seen.offset < 0 || seen.offset >= moved; });
  while (!sightings.empty()) {
    const auto nearest =
        std::max_element(sightings.begin(), sightings.end(),
                         [](const auto& a, const auto& b) { return a.offset < b.offset; });
    const std::int64_t words = moved - nearest->offset;
    if (lies_at(*states[self], *states[nearest->stretch], words)) {
      return Neighbour{nearest->stretch, static_cast<std::uint64_t>(words)};
    }
    sightings.erase(nearest);
  }
  return std::nullopt;
}

}  // namespace

template <class AnyState>
std::vector<std::optional<Neighbour>> nearest_ahead(const std::vector<const AnyState*>& states,
                                                    std::uint64_t within) {
  std::vector<std::optional<Neighbour>> nearest(states.size());
  if (states.size() < 2 || within == 0) return nearest;

  // Strides of equal length that just cover the bound.
  const std::uint64_t longest = best_stride(within, states.size(), states.size());
  const std::uint64_t steps = (within - 1) / longest + 1;
  const std::uint64_t stride = (within - 1) / steps + 1;
  const Landmarks<AnyState> landmarks(states, stride);
  const JumpPlan<WordOf<AnyState>> giant_step(stride);

  for (std::size_t self = 0; self < states.size(); ++self) {
    AnyState probe = *states[self];
    std::optional<Neighbour> found;
    for (std::uint64_t step = 1; step <= steps && !found; ++step) {
      report_progress("searching", self * steps + step, states.size() * steps);
      probe = giant_step.apply(probe);
      found = nearest_sighted(states, self, landmarks.locate(probe),
                              static_cast<std::int64_t>(step * stride));
    }
    if (found && found->words <= within) nearest[self] = found;
  }
  return nearest;
}
TWISTATE_FOR_STATES(nearest_ahead);

}  // namespace twistate
