// Permutations and samples without replacement, by the Fisher-Yates shuffle run upwards.
#include "twistate/shuffle.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "engine/words.h"
#include "kernels/uniform.h"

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

constexpr std::size_t stretch = 1024;

// Calls `work(first, end)` on stretches of 0..count-1, as pass number `pass` of `passes`.
void in_stretches(const Stoppable& stoppable, std::size_t count, std::size_t pass,
                  std::size_t passes, const auto& work) {
  for (std::size_t done = 0; done < count; done += stretch) {
    stoppable.reached((pass * count + done) / passes);
    work(done, std::min(done + stretch, count));
  }
}

// The first steps of the shuffle.
void take_first(auto& rng, std::size_t count, std::uint64_t population, const auto& step) {
  in_stretches(Stoppable(rng, count), count, 0, 1, [&](std::size_t first, std::size_t end) {
    detail::visit_partners(rng, first, end, population, step);
  });
}

// Step i, where `out` is the start of the array being shuffled.
template <class Index>
[[gnu::always_inline]] inline void swap_into(std::span<std::uint64_t> out,
                                             ChangedPlaces<Index>& rest, std::size_t i, Index j) {
  out[i] = j < out.size() ? std::exchange(out[j], out[i])
                          : std::exchange(rest[j], static_cast<Index>(out[i]));
}

// A place beyond `out` that is drawn only once gives its own number, and what it gets is never
// read. So all places are drawn first, and only those that share a bit of a filter need the table.
template <class Index>
void take_filtered(auto& rng, std::span<std::uint64_t> out, std::uint64_t population) {
  const std::size_t count = out.size();
  const std::unique_ptr<Index[]> places(new Index[count]);
  // 32 bits for each place, or 16 once the filter outgrows the cache.
  std::vector<std::uint64_t> filter(std::bit_ceil(count / (count >> 17 == 0 ? 2 : 4)));
  const std::size_t last_word = filter.size() - 1;
  const auto word_of = [last_word, words = filter.data()](std::uint64_t j) {
    return words + (j / 64 & last_word);
  };
  const auto bit_of = [](std::uint64_t j) { return std::uint64_t{1} << j % 64; };
  std::vector<Index> clashes;
  auto own = rng;  // so that nothing is drawn if memory runs out
  const Stoppable stoppable(rng, count);
  in_stretches(stoppable, count, 0, 2, [&](std::size_t first, std::size_t end) {
    Index found[stretch];
    Index* next = found;
    detail::visit_partners(own, first, end, population, [&](std::size_t i, std::uint64_t j) {
      *next = places[i] = static_cast<Index>(j);
      next += *word_of(j) >> j % 64 & 1;
      *word_of(j) |= bit_of(j);
    });
    clashes.insert(clashes.end(), found, next);
  });
  for (const Index j : clashes) *word_of(j) &= ~bit_of(j);
  ChangedPlaces<Index> rest(2 * clashes.size());
  in_stretches(stoppable, count, 1, 2, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      const Index j = places[i];
      if (j >= count && (*word_of(j) & bit_of(j)) != 0) [[likely]] {
        out[i] = j;
      } else {
        swap_into(out, rest, i, j);
      }
    }
  });
  rng = own;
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
  number_from(0, out);
  if (out.size() >= 512) return take_filtered<Index>(rng, out, population);
  ChangedPlaces<Index> rest(out.size());
  take_first(rng, out.size(), population, [&](std::size_t i, std::uint64_t j) {
    swap_into(out, rest, i, static_cast<Index>(j));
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

void detail::compiled::draw_partners(Engine& rng, std::span<std::uint32_t> out, std::uint32_t first,
                                     std::uint32_t size) {
  while (!out.empty()) {
    const auto words = peek_words(rng);
    const std::size_t count = std::min(words.size(), out.size());
    std::size_t done = kernel::partners(words.data(), out.data(), count, first, size);
    EngineAccess::consume(rng, done);
    first += static_cast<std::uint32_t>(done);
    if (done < count) out[done++] = detail::integer<High::excluded>(rng, first++, size);
    out = out.subspan(done);
  }
}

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
