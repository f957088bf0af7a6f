#include <cstdlib>
#include <vector>

#include "compare/arrays.h"
#include "compare/others.h"
#include "compare/validate_streams.h"
#include "formats/findings.h"
#include "jump/search.h"
#include "twistate/compare.h"

namespace twistate {
namespace {

bool spares_differ(const Snapshot& a, Snapshot b) {
  b.state = a.state;
  b.sample_kind = a.sample_kind;
  return a != b;
}

Dialect dialect_of(const Snapshot& snapshot) { return snapshot.dialect; }
Dialect dialect_of(const Snapshot64& /*snapshot*/) { return Dialect::native; }

bool has_spare(const Snapshot& snapshot) {
  return snapshot.spare_normal || snapshot.spare_normal_float32;
}

template <class AnySnapshot>
std::string guess_when_apart(const AnySnapshot& a, const AnySnapshot& b, std::int64_t distance) {
  const char* ahead = distance > 0 ? "B" : "A";
  const char* behind = distance > 0 ? "A" : "B";
  if (std::abs(distance) == 2 &&
      (dialect_of(a) == Dialect::pytorch || dialect_of(b) == Dialect::pytorch)) {
    return concat(ahead, " made one more data-loader iterator, which draws a two-word seed");
  }
  if (words_since_seed(distance > 0 ? a : b, 0)) {
    return concat(behind, " is freshly seeded, so it may have been reseeded instead of restored");
  }
  if (std::abs(distance) < std::ssize(a.state.state) && a.state.state == b.state.state &&
      (distance > 0 ? b : a).state.left == 1) {
    return concat(ahead, " may have lost its position in the block, as when one standard ",
                  "library reads another's text");
  }
  return "";
}

template <class AnySnapshot>
std::string guess_when_not_found(const AnySnapshot& a, const AnySnapshot& b) {
  if (a.state.seed != b.state.seed) {
    if (a.state.seed == 0 || b.state.seed == 0) return "";
    return concat("the runs began from different seeds, ", a.state.seed, " and ", b.state.seed);
  }
  if (a.state.seed == 0) return "";
  if (dialect_of(a) != dialect_of(b)) {
    return concat("dialects ", to_string(dialect_of(a)), " and ", to_string(dialect_of(b)),
                  " may turn one seed into different streams");
  }
  return "the seed is the same, so these may be different substreams or keyed streams";
}

std::string guess_from_extras(const Snapshot& a, const Snapshot& b) {
  if (has_spare(a) != has_spare(b)) {
    return concat(has_spare(a) ? "B" : "A",
                  " drew one more normal, or lost its spare when it was saved or converted");
  }
  if (a.sample_kind != b.sample_kind) {
    return "one side samples as R did before version 3.6, perhaps after RNGversion()";
  }
  return "";
}

template <class AnySnapshot>
StreamDiff describe(const AnySnapshot& a, const AnySnapshot& b,
                    std::optional<std::int64_t> distance) {
  StreamDiff difference{.distance = distance};
  std::string cause;
  if (distance != 0)
    cause = distance ? guess_when_apart(a, b, *distance) : guess_when_not_found(a, b);
  if constexpr (!is_wide<AnySnapshot>) {
    difference.spare_differs = spares_differ(a, b);
    difference.sample_kind_differs = a.sample_kind != b.sample_kind;
    if (distance == 0) cause = guess_from_extras(a, b);
  }
  if (!cause.empty()) difference.hint = "guess: " + cause;
  return difference;
}

template <class AnySnapshot>
StreamDiff diff_pair(const AnySnapshot& a, const AnySnapshot& b, std::uint64_t within) {
  validate(a);
  validate(b);
  return describe(a, b, distance_between(a.state, b.state, within));
}

// Those of A's streams that are of one engine. `result` starts with every name of B.
template <class AnySnapshot>
void add_streams(Diff& result, const AllStreams& a, const AllStreams& b) {
  const auto& from = streams_in<AnySnapshot>(a);
  const auto& to = streams_in<AnySnapshot>(b);
  std::vector<std::string> shared;
  std::vector<PairOf<decltype(AnySnapshot::state)>> pairs;
  for (const auto& [name, snapshot] : from) {
    if (const auto other = to.find(name); other != to.end()) {
      shared.push_back(name);
      pairs.push_back({&snapshot.state, &other->second.state});
    } else if (result.streams.contains(name)) {
      result.streams[name] = {
          .hint = concat("guess: the program changed its engine, from ", engine_title<AnySnapshot>,
                         " in A to ", other_engine_title<AnySnapshot>, " in B"),
          .engine_differs = true};
    } else {
      result.streams[name].presence = Presence::only_in_a;
    }
  }
  const auto distances = distances_between(pairs, result.within);
  for (std::size_t i = 0; i < shared.size(); ++i) {
    result.streams[shared[i]] = describe(from.at(shared[i]), to.at(shared[i]), distances[i]);
  }
}

Diff diff_all(const AllStreams& a, const AllStreams& b, std::uint64_t within) {
  validate_streams(a, "A, ");
  validate_streams(b, "B, ");
  check_search_bound(within);

  Diff result{.within = within};
  b.for_each([&](const std::string& name, const auto& /*snapshot*/) {
    result.streams[name].presence = Presence::only_in_b;
  });
  add_streams<Snapshot>(result, a, b);
  add_streams<Snapshot64>(result, a, b);
  return result;
}

std::string field_text(const OtherState& state, const std::string& field) {
  const auto found = state.fields.find(field);
  return found == state.fields.end() ? "none" : printable(found->second.substr(0, 100));
}

OtherDiff describe(const OtherState& a, const OtherState& b) {
  OtherDiff difference{.generator = a.generator, .differs = a != b};
  if (a.generator != b.generator) {
    difference.detail = printable(concat("the generators are ", a.generator, " and ", b.generator));
    return difference;
  }
  auto fields = a.fields;
  fields.insert(b.fields.begin(), b.fields.end());
  for (const auto& [field, value] : fields) {
    if (a.fields.contains(field) && b.fields.contains(field) && b.fields.at(field) == value)
      continue;
    difference.detail += concat(difference.detail.empty() ? "" : "; ", printable(field), " ",
                                field_text(a, field), " and ", field_text(b, field));
  }
  const std::optional<Place> from = place_of(a);
  const std::optional<Place> to = place_of(b);
  if (from && to && from->sequence == to->sequence) {
    const Unsigned128 ahead = to->steps - from->steps;
    difference.distance =
        Distance::parse(ahead >> 127 == 0 ? decimal_text(ahead) : "-" + decimal_text(-ahead));
  }
  return difference;
}

// `side` is "A" or "B", and `only` the presence of what `other` lacks.
void add_own_parts(Diff& result, const Contents& own, const Contents& other, Presence only,
                   const char* side) {
  for (const auto& [name, state] : own.others) {
    result.others.try_emplace(name, OtherDiff{.presence = only, .generator = state.generator});
    if (state.generator == unknown_generator && !other.others.contains(name))
      result.unread.try_emplace(name,
                                concat("in ", side, ", it may hold a state that cannot be read"));
  }
  for (const auto& [name, part] : own.unread) {
    const auto twin = other.unread.find(name);
    if (twin == other.unread.end() || part.digest.empty() || part.digest != twin->second.digest) {
      result.unread.try_emplace(name, concat("in ", side, ", ", part.reason));
    }
  }
}

}  // namespace

Diff diff(const Contents& a, const Contents& b, std::uint64_t within) {
  Diff result = diff_all(AllStreams::of(a), AllStreams::of(b), within);
  for (const auto& [name, state] : a.others) {
    if (const auto twin = b.others.find(name); twin != b.others.end()) {
      result.others[name] = describe(state, twin->second);
    }
  }
  diff_arrays(result, a.arrays, b.arrays);
  const bool has_compared =
      !result.streams.empty() || !result.others.empty() || !result.arrays.empty();
  add_own_parts(result, a, b, Presence::only_in_a, "A");
  add_own_parts(result, b, a, Presence::only_in_b, "B");
  if (!has_compared) {
    for (const auto& entry : result.others) {
      result.unread.try_emplace(entry.first, "the two sides have no generator's name in common");
    }
    if (result.others.empty() && a.unread.empty() && (a.holds_more || b.holds_more)) {
      result.unread.try_emplace(std::string(default_stream), "neither side has a state");
    }
  }
  return result;
}

StreamDiff diff(const Snapshot& a, const Snapshot& b, std::uint64_t within) {
  return diff_pair(a, b, within);
}

StreamDiff diff(const Snapshot64& a, const Snapshot64& b, std::uint64_t within) {
  return diff_pair(a, b, within);
}

Diff diff(const Streams& a, const Streams& b, std::uint64_t within) {
  return diff_all({a, {}}, {b, {}}, within);
}

Diff diff(const Streams64& a, const Streams64& b, std::uint64_t within) {
  return diff_all({{}, a}, {{}, b}, within);
}

}  // namespace twistate
