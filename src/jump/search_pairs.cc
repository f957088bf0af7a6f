// Distances within many pairs of states.
//
// Multiplying both states of a pair by one polynomial keeps their distance. So each far pair is
// moved until its first state is a common origin, and one search from there serves them all.
#include <algorithm>

#include "base/progress.h"
#include "jump/advance.h"
#include "jump/search.h"
#include "mt/window.h"

namespace twistate {
namespace {

// Searching this far takes about as long as moving a pair to the origin.
constexpr std::uint64_t near_words = 1 << 24;

template <class AnyState>
auto window_of(const AnyState* state) {
  return upcoming_words(with_predecessor(*state));
}

template <class AnyState>
class FarPairs {
 public:
  // Takes the pair only if its states relate as the last pair's do, as when both sides were split.
  bool add_if_like_last(std::size_t index, const PairOf<AnyState>& pair) {
    if (targets_.empty() || apply_to_window(ratio_, window_of(pair.from)) != window_of(pair.to)) {
      return false;
    }
    members_.push_back({index, targets_.size() - 1});
    return true;
  }

  void add(std::size_t index, const PairOf<AnyState>& pair) {
    const auto to_origin = inverse(polynomial_of(window_of(pair.from)));
    if (targets_.empty()) origin_ = state_at(apply_to_window(to_origin, window_of(pair.from)), 0);
    const auto target = apply_to_window(to_origin, window_of(pair.to));
    ratio_ = polynomial_of(target);
    members_.push_back({index, targets_.size()});
    targets_.push_back(state_at(target, 0));
  }

  void solve(std::span<const PairOf<AnyState>> pairs, std::uint64_t within,
             std::span<std::optional<std::int64_t>> distances) const {
    const auto found = distances_from(origin_, targets_, within);
    for (const auto& [index, target] : members_) {
      report_progress("confirming", index, pairs.size());
      // Moving lost the difference that a first word with no predecessor makes.
      const std::optional<std::int64_t>& words = found[target];
      if (words && lies_at(*pairs[index].from, *pairs[index].to, *words)) distances[index] = words;
    }
  }

 private:
  struct Member {
    std::size_t index;
    std::size_t target;
  };

  AnyState origin_{};
  std::vector<AnyState> targets_;
  std::vector<Member> members_;
  Polynomial<WordOf<AnyState>> ratio_{};  // takes the last pair's first state to its second
};

}  // namespace

template <class AnyState>
std::vector<std::optional<std::int64_t>> distances_between(
    const std::vector<PairOf<AnyState>>& pairs, std::uint64_t within) {
  std::vector<std::optional<std::int64_t>> distances(pairs.size());
  FarPairs<AnyState> far;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    report_progress("comparing", i, pairs.size());
    const AnyState& from = *pairs[i].from;
    const AnyState& to = *pairs[i].to;
    if (!same_stream(from, to) && far.add_if_like_last(i, pairs[i])) continue;
    distances[i] = distance_within(from, to, std::min(within, near_words));
    if (!distances[i] && within > near_words) far.add(i, pairs[i]);
  }
  far.solve(pairs, within, distances);
  return distances;
}
TWISTATE_FOR_STATES(distances_between);

}  // namespace twistate
