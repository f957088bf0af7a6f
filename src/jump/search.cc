#include "jump/search.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "base/fail.h"
#include "base/progress.h"
#include "jump/advance.h"
#include "jump/landmarks.h"

namespace twistate {
namespace {

// The search widens in rounds, so that near states are found early. Each round reaches 64 times as
// far as the one before, and takes 8 times as long.
std::vector<std::uint64_t> widening_reaches(std::uint64_t within) {
  std::vector<std::uint64_t> reaches{within};
  while (reaches.back() > 1 << 16) reaches.push_back(reaches.back() >> 6);
  std::reverse(reaches.begin(), reaches.end());
  return reaches;
}

// Finds targets by moving them, a stride at a time, into the stretch that follows the origin.
template <class AnyState>
class Round {
 public:
  Round(const AnyState& origin, std::uint64_t reach, std::size_t series)
      : origin_(origin),
        reach_(static_cast<std::int64_t>(reach)),
        stride_(static_cast<std::int64_t>(best_stride(reach, 1, series))),
        series_(series),
        landmarks_({&origin}, static_cast<std::uint64_t>(stride_)) {}

  std::optional<std::int64_t> find(const AnyState& target, Directions directions) {
    AnyState earlier = with_predecessor(target);
    AnyState later = earlier;
    count_giant_step();
    if (const auto found = check(target, earlier, 0)) return found;
    for (std::int64_t moved = stride_; moved < reach_ + stride_; moved += stride_) {
      count_giant_step();
      if (moved <= reach_) {
        if (!back_) back_.emplace(-stride_);
        earlier = back_->apply(earlier);
        if (const auto found = check(target, earlier, -moved)) return found;
      }
      if (directions == Directions::both) {
        count_giant_step();
        if (!on_) on_.emplace(stride_);
        later = on_->apply(later);
        if (const auto found = check(target, later, moved)) return found;
      }
    }
    return std::nullopt;
  }

 private:
  void count_giant_step() {
    report_progress("searching", steps_++,
                    series_ * static_cast<std::uint64_t>(reach_ / stride_ + 2));
  }

  // `probe` is `moved` words after `target`.
  [[nodiscard]] std::optional<std::int64_t> check(const AnyState& target, const AnyState& probe,
                                                  std::int64_t moved) const {
    for (const Sighting& sighting : landmarks_.locate(probe)) {
      if (lies_at(origin_, target, sighting.offset - moved)) return sighting.offset - moved;
    }
    return std::nullopt;
  }

  const AnyState& origin_;
  std::int64_t reach_;
  std::int64_t stride_;
  std::uint64_t series_;
  std::uint64_t steps_ = 0;
  Landmarks<AnyState> landmarks_;
  std::optional<JumpPlan<WordOf<AnyState>>> back_;
  std::optional<JumpPlan<WordOf<AnyState>>> on_;
};

}  // namespace

void check_search_bound(std::uint64_t within) {
  require(within <= max_search_words, "the bound 'within' is ", within,
          " words; it must be at most 2^62");
}

template <class AnyState>
bool lies_at(const AnyState& from, const AnyState& to, std::int64_t words) {
  return words >= 0 ? same_stream(moved_by(from, words), to)
                    : same_stream(moved_by(to, -words), from);
}
TWISTATE_FOR_STATES(lies_at);

template <class AnyState>
std::vector<std::optional<std::int64_t>> distances_from(
    const AnyState& origin, std::span<const std::type_identity_t<AnyState>> targets,
    std::uint64_t within, Directions directions) {
  const bool both = directions == Directions::both;
  std::vector<std::optional<std::int64_t>> distances(targets.size());
  std::vector<std::size_t> open(targets.size());
  std::iota(open.begin(), open.end(), 0);
  for (const std::uint64_t reach : widening_reaches(within)) {
    if (open.empty()) break;
    Round<AnyState> round(origin, reach, open.size() * (both ? 2 : 1));
    for (const std::size_t i : open) distances[i] = round.find(targets[i], directions);
    std::erase_if(open, [&](std::size_t i) { return distances[i].has_value(); });
  }
  // A round may see a little beyond its reach, but the answer must not depend on that.
  const auto bound = static_cast<std::int64_t>(within);
  for (std::optional<std::int64_t>& distance : distances) {
    if (distance && (*distance > bound || *distance < (both ? -bound : 0))) distance.reset();
  }
  return distances;
}
TWISTATE_FOR_STATES(distances_from);

template <class AnyState>
static auto checked_distance(const AnyState& from, const AnyState& to, std::uint64_t within) {
  validate(from);
  validate(to);
  check_search_bound(within);
  return distance_within(from, to, within);
}

std::optional<std::int64_t> distance_between(const State& from, const State& to,
                                             std::uint64_t within) {
  return checked_distance(from, to, within);
}

std::optional<std::int64_t> distance_between(const State64& from, const State64& to,
                                             std::uint64_t within) {
  return checked_distance(from, to, within);
}

}  // namespace twistate
