#include <cstdlib>
#include <vector>

#include "compare/validate_streams.h"
#include "jump/search.h"
#include "twistate/compare.h"

namespace twistate {
namespace {

bool spares_differ(const Snapshot& a, Snapshot b) {
  b.state = a.state;
  b.sample_kind = a.sample_kind;
  return a != b;
}

bool has_spare(const Snapshot& snapshot) {
  return snapshot.spare_normal || snapshot.spare_normal_float32;
}

std::string guess_when_apart(const Snapshot& a, const Snapshot& b, std::int64_t distance) {
  const char* ahead = distance > 0 ? "B" : "A";
  const char* behind = distance > 0 ? "A" : "B";
  if (std::abs(distance) == 2 && (a.dialect == Dialect::pytorch || b.dialect == Dialect::pytorch)) {
    return concat(ahead, " made one more data-loader iterator, which draws a two-word seed");
  }
  if (words_since_seed(distance > 0 ? a : b, 0)) {
    return concat(behind, " is freshly seeded, so it may have been reseeded instead of restored");
  }
  if (std::abs(distance) < std::int64_t{block_words} && a.state.state == b.state.state &&
      (distance > 0 ? b : a).state.left == 1) {
    return concat(ahead, " may have lost its position in the block, as when one standard ",
                  "library reads another's text");
  }
  return "";
}

std::string guess_when_not_found(const Snapshot& a, const Snapshot& b) {
  if (a.state.seed != b.state.seed) {
    if (a.state.seed == 0 || b.state.seed == 0) return "";
    return concat("the runs began from different seeds, ", a.state.seed, " and ", b.state.seed);
  }
  if (a.state.seed == 0) return "";
  if (a.dialect != b.dialect) {
    return concat("dialects ", to_string(a.dialect), " and ", to_string(b.dialect),
                  " may turn one seed into different streams");
  }
  return "the seed is the same, so these may be different substreams or keyed streams";
}

std::string guess(const Snapshot& a, const Snapshot& b, const StreamDiff& difference) {
  if (!difference.distance) return guess_when_not_found(a, b);
  if (*difference.distance != 0) return guess_when_apart(a, b, *difference.distance);
  if (has_spare(a) != has_spare(b)) {
    return concat(has_spare(a) ? "B" : "A",
                  " drew one more normal, or lost its spare when it was saved or converted");
  }
  if (difference.sample_kind_differs) {
    return "one side samples as R did before version 3.6, perhaps after RNGversion()";
  }
  return "";
}

StreamDiff describe(const Snapshot& a, const Snapshot& b, std::optional<std::int64_t> distance) {
  StreamDiff difference{.distance = distance,
                        .spare_differs = spares_differ(a, b),
                        .sample_kind_differs = a.sample_kind != b.sample_kind};
  const std::string cause = guess(a, b, difference);
  if (!cause.empty()) difference.hint = "guess: " + cause;
  return difference;
}

}  // namespace

StreamDiff diff(const Snapshot& a, const Snapshot& b, std::uint64_t within) {
  validate(a);
  validate(b);
  return describe(a, b, distance_between(a.state, b.state, within));
}

Diff diff(const Streams& a, const Streams& b, std::uint64_t within) {
  validate_streams(a, "A, ");
  validate_streams(b, "B, ");
  check_search_bound(within);

  Diff result{.within = within};
  for (const auto& entry : b) result.streams[entry.first].presence = Presence::only_in_b;
  std::vector<std::string> shared;
  std::vector<StatePair> pairs;
  for (const auto& [name, snapshot] : a) {
    if (const auto other = b.find(name); other != b.end()) {
      shared.push_back(name);
      pairs.push_back({&snapshot.state, &other->second.state});
    } else {
      result.streams[name].presence = Presence::only_in_a;
    }
  }
  const auto distances = distances_between(pairs, within);
  for (std::size_t i = 0; i < shared.size(); ++i) {
    result.streams[shared[i]] = describe(a.at(shared[i]), b.at(shared[i]), distances[i]);
  }
  return result;
}

}  // namespace twistate
