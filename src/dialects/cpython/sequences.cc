// The indices behind choice, shuffle, sample and choices.
#include <cmath>
#include <limits>
#include <numeric>

#include "base/fail.h"
#include "dialects/cpython/bits.h"
#include "engine/words.h"
#include "twistate/cpython.h"
#include "twistate/distributions.h"
#include "variates/index_slots.h"

namespace twistate::cpython {
namespace {

std::uint64_t population_size(const char* call, AnyInteger n) {
  require(n.value >= 0 && n.value <= std::numeric_limits<std::int64_t>::max(), call,
          ": the population's size must be from 0 to 2^63 - 1");
  return static_cast<std::uint64_t>(n.value);
}

// Up to this population, CPython finds a list smaller than a set of `k` members.
std::uint64_t largest_pool(std::uint64_t k) {
  constexpr std::uint64_t small_set = 21;
  if (k <= 5) return small_set;
  std::uint64_t table = 1;
  while (table < 3 * k) table *= 4;
  return small_set + table;
}

// Python's bisect, short of the last sum. Negative weights leave the sums unsorted, which
// std::upper_bound does not allow.
std::int64_t bisect(std::span<const double> sums, double target) {
  std::size_t low = 0;
  for (std::size_t high = sums.size() - 1; low < high;) {
    const std::size_t middle = (low + high) / 2;
    if (target < sums[middle]) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return static_cast<std::int64_t>(low);
}

}  // namespace

std::int64_t Random::draw_choice(std::size_t size) {
  require(size > 0, "choice: the sequence is empty");
  return static_cast<std::int64_t>(draw_below(engine_, size));
}

void Random::draw_descending(std::span<std::int64_t> indices, std::uint64_t bound) noexcept {
  // A rejected value is overwritten, which is cheaper than a mispredicted branch.
  for (std::size_t kept = 0; kept < indices.size();) {
    const std::uint64_t value = draw_bits(engine_, static_cast<int>(std::bit_width(bound - kept)));
    indices[kept] = static_cast<std::int64_t>(value);
    kept += value < bound - kept;
  }
}

void Random::sample(std::span<std::int64_t> out, AnyInteger n) {
  std::uint64_t size = population_size("sample", n);
  require(out.size() <= size, "sample: cannot take ", out.size(), " from a population of ", size);
  if (size <= largest_pool(out.size())) {
    std::vector<std::int64_t> pool(size);
    number_from(0, pool);
    const Stoppable stoppable(engine_, out.size());
    for (std::size_t done = 0; done < out.size(); done += bulk_stride) {
      stoppable.reached(done);
      draw_descending(out.subspan(done, std::min(bulk_stride, out.size() - done)), size - done);
    }
    for (std::int64_t& index : Watched(engine_, out)) {
      std::int64_t& slot = pool[static_cast<std::size_t>(index)];
      index = slot;
      slot = pool[--size];
    }
    return;
  }
  IndexSlots taken(out.size());
  for (std::int64_t& index : Watched(engine_, out)) {
    do {
      index = static_cast<std::int64_t>(draw_below(engine_, size));
    } while (!taken.insert(static_cast<std::uint64_t>(index)).second);
  }
}

void Random::choices(std::span<std::int64_t> out, AnyInteger n, Weights weights,
                     Weights cum_weights) {
  const std::uint64_t size = population_size("choices", n);
  require(!weights || !cum_weights, "choices: give weights or cum_weights, not both");
  const bool weighted = weights || cum_weights;
  require(size > 0 || (out.empty() && !weighted), "choices: the population is empty");
  if (!weighted) {
    for (std::int64_t& index : Watched(engine_, out)) {
      index = static_cast<std::int64_t>(twistate::uniform(engine_) * static_cast<double>(size));
    }
    return;
  }
  if (cum_weights) twistate::detail::require_apart("choices", out, "cum_weights", *cum_weights);
  std::vector<double> own_sums(weights ? weights->size() : 0);
  if (weights) std::partial_sum(weights->begin(), weights->end(), own_sums.begin());
  const std::span<const double> sums = cum_weights.value_or(own_sums);
  require(sums.size() == size, "choices: there are ", sums.size(), " weights for a population of ",
          size);
  const double total = sums.back();
  require(total > 0 && std::isfinite(total), "choices: the total of the weights is ", total,
          "; it must be finite and above 0");
  for (std::int64_t& index : Watched(engine_, out))
    index = bisect(sums, twistate::uniform(engine_) * total);
}

}  // namespace twistate::cpython
