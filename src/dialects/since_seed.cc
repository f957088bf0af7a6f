#include "jump/search.h"
#include "mt/seeding.h"
#include "twistate/dialects.h"
#include "twistate/jump.h"

namespace twistate {
namespace {

template <class AnyState>
std::optional<std::uint64_t> words_after(const AnyState& origin, const AnyState& state,
                                         std::uint64_t within) {
  const auto words = distances_from(origin, {&state, 1}, within, Directions::forward).front();
  if (!words) return std::nullopt;
  return static_cast<std::uint64_t>(*words);
}

}  // namespace

std::optional<std::uint64_t> words_since_seed(const Snapshot& snapshot, std::uint64_t within) {
  validate(snapshot);
  check_search_bound(within);
  const DialectInfo& info = dialect_info(snapshot.dialect);
  AnyInteger seed = snapshot.state.seed;
  if (info.least_seed && info.greatest_seed && seed.value > info.greatest_seed->value) {
    // Such a dialect has 32-bit seeds, and records a negative one as unsigned.
    seed = static_cast<std::uint32_t>(seed.value);
    if (seed.value > info.greatest_seed->value) seed = static_cast<std::int32_t>(seed.value);
    if (seed.value < info.least_seed->value) return std::nullopt;
  }
  return words_after(info.from_seed(seed).state, snapshot.state, within);
}

std::optional<std::uint64_t> words_since_seed(const Snapshot64& snapshot, std::uint64_t within) {
  validate(snapshot);
  check_search_bound(within);
  return words_after(state_from_seed<std::uint64_t>(snapshot.state.seed), snapshot.state, within);
}

}  // namespace twistate
