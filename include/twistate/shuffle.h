// Shuffles and choices, with the same promise as distributions.h: the same results everywhere.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/shuffle.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include "twistate/detail/partners.h"
#include "twistate/detail/stoppable.h"
#include "twistate/distributions.h"
#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/threads.h"

namespace twistate {
namespace detail {

template <class Range>
concept RandomAccess = std::random_access_iterator<decltype(std::begin(std::declval<Range&>()))>;

template <class Rng, class Range>
void shuffle(Rng& rng, Range& items) {
  const auto first = std::begin(items);
  const auto size = static_cast<std::uint64_t>(std::end(items) - first);
  const auto swap = [first](std::uint64_t i, std::uint64_t j) {
    std::ranges::iter_swap(first + static_cast<std::int64_t>(i),
                           first + static_cast<std::int64_t>(j));
  };
  const Stoppable stoppable(rng, static_cast<std::size_t>(size));
  for (std::uint64_t done = 0, end = 0; done + 1 < size; done = end) {
    stoppable.reached(static_cast<std::size_t>(done));
    end = std::min(done + 1024, size - 1);
    if constexpr (noexcept(std::ranges::iter_swap(first, first))) {
      visit_partners(rng, done, end, size, swap);
    } else {
      for (std::uint64_t i = done; i < end; ++i) swap(i, twistate::integer(rng, i, size));
    }
  }
}

}  // namespace detail

// Shuffles any random-access range. For i from 0, item i is swapped with integer(rng, i, size).
template <detail::RandomAccess Range>
void shuffle(Engine& rng, Range&& items) {
  detail::shuffle(rng, items);
}
template <detail::RandomAccess Range>
void shuffle(Engine64& rng, Range&& items) {
  detail::shuffle(rng, items);
}

// A shuffle of 0..out.size()-1.
TWISTATE_API void fill_permutation(Engine& rng, std::span<std::uint32_t> out, Threads threads = {});
TWISTATE_API void fill_permutation(Engine64& rng, std::span<std::uint32_t> out,
                                   Threads threads = {});
TWISTATE_API void fill_permutation(Engine& rng, std::span<std::uint64_t> out, Threads threads = {});
TWISTATE_API void fill_permutation(Engine64& rng, std::span<std::uint64_t> out,
                                   Threads threads = {});

// out.size() different values below `population`, in random order: the start of what
// fill_permutation would give. Needs memory in proportion to out.size() alone.
TWISTATE_API void fill_without_replacement(Engine& rng, std::span<std::uint64_t> out,
                                           std::uint64_t population, Threads threads = {});
TWISTATE_API void fill_without_replacement(Engine64& rng, std::span<std::uint64_t> out,
                                           std::uint64_t population, Threads threads = {});

// Weights prepared for choice() in constant time. It never changes, so threads may share one.
class TWISTATE_API WeightTable {
 public:
  // The weights must be finite, not negative and not all zero. They need not add up to 1.
  explicit WeightTable(std::span<const double> weights);

  [[nodiscard]] std::size_t size() const noexcept { return columns_.size(); }

 private:
  friend struct WeightTableAccess;

  struct Column {
    double own_share;
    std::uint64_t alias;
  };
  std::vector<Column> columns_;
};

// An index, with probability in proportion to its weight. A zero weight is never chosen.
TWISTATE_API std::uint64_t choice(Engine& rng, const WeightTable& table);
TWISTATE_API std::uint64_t choice(Engine64& rng, const WeightTable& table);
TWISTATE_API void fill_choice(Engine& rng, std::span<std::uint64_t> out, const WeightTable& table,
                              Threads threads = {});
TWISTATE_API void fill_choice(Engine64& rng, std::span<std::uint64_t> out, const WeightTable& table,
                              Threads threads = {});

}  // namespace twistate

#endif
