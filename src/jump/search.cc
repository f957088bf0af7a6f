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
class Round {
 public:
  Round(const State& origin, std::uint64_t reach, std::size_t series)
      : origin_(origin),
        reach_(static_cast<std::int64_t>(reach)),
        stride_(static_cast<std::int64_t>(best_stride(reach, 1, series))),
        series_(series),
        landmarks_({&origin}, static_cast<std::uint64_t>(stride_)) {}

  std::optional<std::int64_t> find(const State& target, Directions directions) {
    State earlier = with_predecessor(target);
    State later = earlier;
    count_giant_step();
    if (const auto found = check(target, earlier, 0)) return found;
    for (std::int64_t moved = stride_; moved < reach_ + stride_; moved += stride_) {
      count_giant_step();
      if (moved <= reach_) {
        if (!back_) back_.emplace(-stride_);
        earlier = advance(earlier, *back_);
        if (const auto found = check(target, earlier, -moved)) return found;
      }
      if (directions == Directions::both) {
        count_giant_step();
        if (!on_) on_.emplace(stride_);
        later = advance(later, *on_);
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
  [[nodiscard]] std::optional<std::int64_t> check(const State& target, const State& probe,
                                                  std::int64_t moved) const {
    for (const Landmarks::Sighting& sighting : landmarks_.locate(probe)) {
      if (lies_at(origin_, target, sighting.offset - moved)) return sighting.offset - moved;
    }
    return std::nullopt;
  }

  const State& origin_;
  std::int64_t reach_;
  std::int64_t stride_;
  std::uint64_t series_;
  std::uint64_t steps_ = 0;
  Landmarks landmarks_;
  std::optional<Jump> back_;
  std::optional<Jump> on_;
};

}  // namespace

void check_search_bound(std::uint64_t within) {
  require(within <= max_search_words, "the bound 'within' is ", within,
          " words; it must be at most 2^62");
}

bool lies_at(const State& from, const State& to, std::int64_t words) {
  return words >= 0 ? advance(from, words) == to : advance(to, -words) == from;
}

std::vector<std::optional<std::int64_t>> distances_from(const State& origin,
                                                        std::span<const State> targets,
                                                        std::uint64_t within,
                                                        Directions directions) {
  const bool both = directions == Directions::both;
  std::vector<std::optional<std::int64_t>> distances(targets.size());
  std::vector<std::size_t> open(targets.size());
  std::iota(open.begin(), open.end(), 0);
  for (const std::uint64_t reach : widening_reaches(within)) {
    if (open.empty()) break;
    Round round(origin, reach, open.size() * (both ? 2 : 1));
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

std::optional<std::int64_t> distance_between(const State& from, const State& to,
                                             std::uint64_t within) {
  validate(from);
  validate(to);
  check_search_bound(within);
  if (from == to) return 0;
  return distances_from(from, {&to, 1}, within).front();
}

}  // namespace twistate
