// Works out the seed of a state whose file does not record it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "twistate/export.h"
#include "twistate/jump.h"
#include "twistate/state.h"

namespace twistate {

struct RecoveredSeed {
  // In decimal, since it may be negative (R) or have 128 bits. Other seeds may give the same words.
  std::string seed;
  std::string_view rule;  // "init_genrand", "init_by_array", "SeedSequence" or "set.seed"
  std::uint64_t words;    // drawn since
};

// Looks back up to `within` words for what a rule makes of an integer seed, whatever `state.seed`
// says. Any answer is proven: seeding and drawing give the whole state. The time is in proportion
// to the words searched, some tenths of a second for the default.
[[nodiscard]] TWISTATE_API std::optional<RecoveredSeed> recover_seed(
    const State& state, std::uint64_t within = quick_search_words);
[[nodiscard]] TWISTATE_API std::optional<RecoveredSeed> recover_seed(
    const State64& state, std::uint64_t within = quick_search_words);

}  // namespace twistate
