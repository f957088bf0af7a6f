#include <map>
#include <utility>
#include <vector>

#include "compare/validate_streams.h"
#include "jump/search.h"
#include "mt/window.h"
#include "twistate/compare.h"

namespace twistate {

std::uint64_t default_audit_words(std::size_t streams) noexcept {
  std::uint64_t words = default_search_words;
  for (std::size_t most = 16; most < streams && words > 1 << 20; most *= 2) words /= 4;
  return words;
}

Audit audit(const Streams& streams, std::optional<std::uint64_t> within) {
  validate_streams(streams);
  Audit result{.within = within.value_or(default_audit_words(streams.size()))};
  check_search_bound(result.within);

  // One element for each distinct position.
  std::vector<const State*> states;
  std::vector<std::vector<std::string>> names;
  std::map<Block, std::size_t> index_of_position;
  for (const auto& [name, snapshot] : streams) {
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
  return result;
}

}  // namespace twistate
