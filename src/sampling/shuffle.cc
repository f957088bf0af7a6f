// Permutations and samples without replacement, by the Fisher-Yates shuffle run upwards.
#include "twistate/shuffle.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "engine/words.h"

namespace twistate {
namespace {

template <class Index>
void permute(auto& rng, std::span<Index> out) {
  require(out.empty() || out.size() - 1 <= std::numeric_limits<Index>::max(),
          "permutation: ", out.size(), " values do not fit in 32 bits; use a 64-bit array");
  number_from(0, out);
  detail::shuffle(rng, out);
}

// The places of 0..population-1 that a shuffle has changed, beyond its first `count`.
template <class Index>
class ChangedPlaces {
 public:
  explicit ChangedPlaces(std::size_t count) : slots_(std::bit_ceil(2 * count)) {}

  // Places are random, so they need no hashing, and none is 0.
  Index& operator[](Index place) {
    for (std::size_t i = place;; ++i) {
      Slot& slot = slots_[i & (slots_.size() - 1)];
      if (slot.place == 0) slot = {place, place};
      if (slot.place == place) return slot.item;
    }
  }

 private:
  struct Slot {
    Index place;
    Index item;
  };
  std::vector<Slot> slots_;
};

// The first steps of the shuffle.
void take_first(auto& rng, std::size_t count, std::uint64_t population, const auto& step) {
  const Stoppable stoppable(rng, count);
  for (std::size_t done = 0, end = 0; done < count; done = end) {
    stoppable.reached(done);
    end = std::min(done + 1024, count);
    detail::visit_partners(rng, done, end, population, step);
  }
}

template <class Index>
void take_as(auto& rng, std::span<std::uint64_t> out, std::uint64_t population) {
  if (population / 4 <= out.size()) {
    std::vector<Index> all(population);
    number_from(0, all);
    return take_first(rng, out.size(), population, [&](std::size_t i, std::size_t j) {
      out[i] = std::exchange(all[j], all[i]);
    });
  }
  // `out` is the start of the array being shuffled.
  number_from(0, out);
  ChangedPlaces<Index> rest(out.size());
  take_first(rng, out.size(), population, [&](std::size_t i, std::uint64_t j) {
    out[i] = j < out.size()
                 ? std::exchange(out[j], out[i])
                 : std::exchange(rest[static_cast<Index>(j)], static_cast<Index>(out[i]));
  });
}

void take_without_replacement(auto& rng, std::span<std::uint64_t> out, std::uint64_t population) {
  require(out.size() <= population, "cannot take ", out.size(),
          " values without replacement from a 'population' of ", population);
  if (out.size() == population) return permute(rng, out);
  if (population <= UINT32_MAX) return take_as<std::uint32_t>(rng, out, population);
  take_as<std::uint64_t>(rng, out, population);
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
