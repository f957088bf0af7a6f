#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "base/progress.h"
#include "compare/arrays.h"
#include "compare/others.h"
#include "compare/validate_streams.h"
#include "formats/findings.h"
#include "formats/wiped.h"
#include "jump/search.h"
#include "mt/window.h"
#include "twistate/compare.h"

namespace twistate {
namespace {

template <class AnySnapshot>
void add_collisions(Audit& result, const AllStreams& all) {
  using AnyState = decltype(AnySnapshot::state);
  const auto& streams = streams_in<AnySnapshot>(all);
  if (streams.empty()) return;

  // One element for each distinct position.
  std::vector<const AnyState*> states;
  std::vector<std::vector<std::string>> names;
  std::map<BlockOf<WordOf<AnyState>>, std::size_t> index_of_position;
  for (const auto& [name, snapshot] : streams) {
    report_progress("sorting streams", states.size(), streams.size());
    if (std::string sign = sign_of_wiping(snapshot.state); !sign.empty())
      result.damaged[name] = sign;
    const auto [entry, is_new] =
        index_of_position.try_emplace(upcoming_words(snapshot.state), states.size());
    if (is_new) {
      states.push_back(&snapshot.state);
      names.emplace_back();
    }
    names[entry->second].push_back(name);
  }

  const auto nearest = nearest_ahead(states, result.within);
  for (std::size_t i = 0; i < states.size(); ++i) {
    if (names[i].size() > 1) result.duplicates.push_back(names[i]);
    if (const auto& ahead = nearest[i]) {
      result.overlaps.push_back({names[i].front(), names[ahead->index].front(), ahead->words});
    }
  }
}

// The engines never collide with each other, so each is searched alone, and listed in turn.
Audit audit_all(const AllStreams& all, std::optional<std::uint64_t> within) {
  validate_streams(all);
  Audit result{.within = within.value_or(default_audit_words(all.size()))};
  check_search_bound(result.within);
  add_collisions<Snapshot>(result, all);
  add_collisions<Snapshot64>(result, all);
  return result;
}

}  // namespace

std::uint64_t default_audit_words(std::size_t streams) noexcept {
  std::uint64_t words = default_search_words;
  for (std::size_t most = 16; most < streams && words > 1 << 20; most *= 2) words /= 4;
  return words;
}

Audit audit(const Streams& streams, std::optional<std::uint64_t> within) {
  return audit_all({streams, {}}, within);
}

Audit detail::audit_streams64(const Streams64& streams, std::optional<std::uint64_t> within) {
  return audit_all({{}, streams}, within);
}

Audit detail::audit_file(const Contents& contents, std::optional<std::uint64_t> within) {
  const AllStreams all = AllStreams::of(contents);
  Audit result = audit_all(all, within);
  for (const auto& [name, part] : contents.unread) result.unread[name] = part.reason;
  if (contents.holds_more && all.size() == 0 && contents.others.empty() &&
      contents.unread.empty() && contents.arrays.empty()) {
    result.unread[std::string(default_stream)] = "it holds no state";
  }
  audit_arrays(result, contents.arrays);

  // A state whose place is not known is a sequence of its own.
  std::map<std::string, std::map<Unsigned128, std::vector<std::string>>> sequences;
  for (const auto& [name, state] : contents.others) {
    if (state.generator == unknown_generator) {
      result.unread[name] = "it may hold a state that cannot be read";
      continue;
    }
    Place place{state.generator, 0};
    for (const auto& [field, value] : state.fields)
      place.sequence += concat("\n", field, "=", value);
    place = place_of(state).value_or(place);
    sequences[place.sequence][place.steps].push_back(name);
  }
  for (const auto& [sequence, places] : sequences) {
    for (auto place = places.begin(); place != places.end(); ++place) {
      if (place->second.size() > 1) result.duplicates.push_back(place->second);
      const auto ahead = std::next(place) == places.end() ? places.begin() : std::next(place);
      const Unsigned128 steps = ahead->first - place->first;
      if (ahead != place && steps <= result.within) {
        result.overlaps.push_back(
            {place->second[0], ahead->second[0], static_cast<std::uint64_t>(steps)});
      }
    }
  }
  std::sort(result.duplicates.begin(), result.duplicates.end());
  std::sort(result.overlaps.begin(), result.overlaps.end(),
            [](const Overlap& a, const Overlap& b) { return a.behind < b.behind; });
  return result;
}

}  // namespace twistate
