// Permutations and samples without replacement, by the Fisher-Yates shuffle run upwards.
#include "twistate/shuffle.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "base/fail.h"
#include "variates/bounded.h"

namespace twistate {
namespace {

template <class Index>
void permute(auto& rng, std::span<Index> out) {
  require(out.empty() || out.size() - 1 <= std::numeric_limits<Index>::max(),
          "permutation: ", out.size(), " values do not fit in 32 bits; use a 64-bit array");
  number_from(0, out);
  // Choosing a run of partners before swapping lets their cache misses overlap.
  constexpr std::size_t run = 64;
  std::size_t partners[run];
  const Stoppable stoppable(rng, out.size());
  for (std::size_t first = 0; first < out.size(); first += run) {
    stoppable.reached(first);
    const std::size_t count = std::min(run, out.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      partners[i] = first + i + draw_up_to(rng, out.size() - 1 - (first + i));
      __builtin_prefetch(&out[partners[i]]);
    }
    for (std::size_t i = 0; i < count; ++i) std::swap(out[first + i], out[partners[i]]);
  }
}

void take_without_replacement(auto& rng, std::span<std::uint64_t> out, std::uint64_t population) {
  require(out.size() <= population, "cannot take ", out.size(),
          " values without replacement from a 'population' of ", population);
  // `out` is the start of the array being shuffled. Of the rest, only changed places are kept.
  number_from(0, out);
  std::unordered_map<std::uint64_t, std::uint64_t> changed(out.size());
  const Stoppable stoppable(rng, out.size());
  for (std::size_t i = 0; i < out.size(); ++i) {
    stoppable.reached(i);
    const std::uint64_t j = i + draw_up_to(rng, population - 1 - i);
    std::swap(out[i], j < out.size() ? out[j] : changed.try_emplace(j, j).first->second);
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_SHUFFLES(Rng)                                                             \
  void fill_permutation(Rng& rng, std::span<std::uint32_t> out, Threads) { permute(rng, out); }   \
  void fill_permutation(Rng& rng, std::span<std::uint64_t> out, Threads) { permute(rng, out); }   \
  void fill_without_replacement(Rng& rng, std::span<std::uint64_t> out, std::uint64_t population, \
                                Threads) {                                                        \
    take_without_replacement(rng, out, population);                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_SHUFFLES(Engine)
TWISTATE_DEFINE_SHUFFLES(Engine64)

}  // namespace twistate
