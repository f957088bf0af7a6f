#include "dialects/numpy/choice.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <new>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/progress.h"
#include "dialects/numpy/integers.h"
#include "dialects/numpy/reals.h"
#include "variates/bounded.h"
#include "variates/index_slots.h"
#include "variates/sum_search.h"

namespace twistate::numpy {
namespace {

void check_probabilities(std::span<const double> p, AnyInteger a, std::size_t distinct_draws) {
  require(AnyInteger(p.size()).value == a.value, "p has ", p.size(), " entries, but a is ", a);
  std::size_t positive = 0;
  for (std::size_t i = 0; i < p.size(); ++i) {
    require(p[i] >= 0 && std::isfinite(p[i]), "p[", i, "] must be finite and not negative, but is ",
            p[i]);
    positive += p[i] > 0 ? 1 : 0;
  }
  const double sum = compensated_sum(p);
  require(std::abs(sum - 1) <= 0x1p-26, "p must sum to 1, but sums to ", sum);
  require(positive >= distinct_draws, "p has only ", positive, " entries above zero, too few for ",
          distinct_draws, " samples without replacement");
}

// The last entry becomes exactly 1.
void accumulate(std::span<const double> weights, std::span<double> cumulative) {
  std::partial_sum(weights.begin(), weights.end(), cumulative.begin());
  const double total = cumulative.back();
  for (double& share : cumulative) share /= total;
}

// The first entry above each uniform.
void draw_indices(Engine& rng, std::span<double> cumulative, std::span<std::int64_t> out) {
  const SumSearch<std::less_equal<>> search(cumulative, out.size());
  for (std::int64_t& index : Watched(rng, out)) {
    index = static_cast<std::int64_t>(search(draw_real<double>(rng)));
  }
}

template <class Item>
std::vector<Item> room_for_population(std::int64_t a) {
  try {
    return std::vector<Item>(static_cast<std::size_t>(a));
  } catch (const std::exception&) {  // bad_alloc or length_error
    fail(ErrorCode::limit_exceeded, "choice without replacement shuffles all of a, and ", a,
         " indices do not fit in memory");
  }
}

// The same as draw_up_to(rng, largest(i)) for each, where `largest` rises or falls. A range near
// 2^32 often needs a division and a rejection, and branches on those would be mispredicted.
template <class Largest>
void draw_batch(Engine& rng, std::span<std::uint64_t> out, const Largest& largest) {
  constexpr std::uint64_t words = std::uint64_t{1} << 32;
  const std::uint64_t first = largest(0);
  const std::uint64_t copies = first >= words / 64 ? words / (first + 1) : 0;
  if (copies == 0 || copies != words / (largest(out.size() - 1) + 1)) {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = draw_up_to(rng, largest(i));
    return;
  }
  for (std::size_t i = 0; i < out.size();) {
    const std::uint64_t range = largest(i) + 1;
    const std::uint64_t product = rng() * range;
    out[i] = product >> 32;
    i += static_cast<std::size_t>(product % words >= words - copies * range);
  }
}

// Calls `use(step, index)` for each of `count` steps, with an index up to `largest(step)`. Unlike
// Generator.shuffle, this uses Lemire's method. Drawing apart lets the cache misses of `use`
// overlap.
template <class Largest, class Use>
void draw_each_up_to(Engine& rng, std::size_t count, const Largest& largest, const Use& use) {
  const Stoppable stoppable(rng, count);
  std::uint64_t indices[256];
  for (std::size_t done = 0; done < count; done += std::size(indices)) {
    stoppable.reached(done);
    const std::size_t size = std::min(std::size(indices), count - done);
    draw_batch(rng, {indices, size}, [&](std::size_t i) { return largest(done + i); });
    for (std::size_t i = 0; i < size; ++i) use(done + i, indices[i]);
  }
}

// Takes the last places of a shuffle of 0 to a - 1 that stops once it has settled them. A place
// holds its member XOR its own index, so that zeros need no numbering.
template <class Item>
void sample_densely(Engine& rng, std::span<std::int64_t> out, std::int64_t a) {
  std::vector<Item> items = room_for_population<Item>(a);
  const auto place = [last = items.size() - 1](std::size_t step) { return last - step; };
  draw_each_up_to(rng, out.size(), place, [&](std::size_t step, std::uint64_t index) {
    out[out.size() - 1 - step] = static_cast<std::int64_t>(items[index] ^ index);
    items[index] = static_cast<Item>(items[place(step)] ^ place(step) ^ index);
  });
}

void shuffle_sample(Engine& rng, std::span<std::int64_t> out) {
  const auto place = [=](std::size_t step) { return out.size() - 1 - step; };
  draw_each_up_to(rng, out.size(), place, [=](std::size_t step, std::uint64_t index) {
    std::swap(out[place(step)], out[index]);
  });
}

// Floyd's method (Bentley and Floyd, Communications of the ACM 30(9), 1987) draws up to a rising
// limit, and takes the limit itself in place of a repeat.
void take_unless_repeated(IndexSlots& taken, std::int64_t& index, std::uint64_t limit) {
  if (taken.insert(static_cast<std::uint64_t>(index)).second) return;
  taken.insert(limit);
  index = static_cast<std::int64_t>(limit);
}

void sample_sparsely(Engine& rng, std::span<std::int64_t> out, std::int64_t a) {
  const std::uint64_t first_limit = static_cast<std::uint64_t>(a) - out.size();
  const auto limit = [=](std::size_t step) { return first_limit + step; };
  if (out.size() <= 10000) {
    IndexSlots taken(out.size());
    draw_each_up_to(rng, out.size(), limit, [&](std::size_t step, std::uint64_t index) {
      out[step] = static_cast<std::int64_t>(index);
      take_unless_repeated(taken, out[step], limit(step));
    });
    return;
  }
  // A table of them all would not stay in cache. An index that is alone in its bit of a filter, and
  // below every limit, can neither repeat nor be repeated.
  struct Bits {
    std::uint64_t once = 0;
    std::uint64_t twice = 0;
  };
  std::vector<Bits> filter(std::bit_ceil(out.size() / 2));
  const int shift = std::countl_zero(64 * filter.size() - 1);
  draw_each_up_to(rng, out.size(), limit, [&](std::size_t step, std::uint64_t index) {
    const std::uint64_t hash = scrambled(index) >> shift;
    const std::uint64_t bit = std::uint64_t{1} << hash % 64;
    const auto [once, twice] = filter[hash / 64];
    filter[hash / 64] = {once | bit, twice | (once & bit)};
    out[step] = static_cast<std::int64_t>(index);
  });
  std::vector<std::int64_t*> suspects;
  for (std::int64_t& value : Watched(rng, out)) {
    const auto index = static_cast<std::uint64_t>(value);
    const std::uint64_t hash = scrambled(index) >> shift;
    if ((filter[hash / 64].twice >> hash % 64 & 1) != 0 || index >= first_limit)
      suspects.push_back(&value);
  }
  IndexSlots taken(suspects.size());
  for (std::int64_t* const value : suspects) {
    take_unless_repeated(taken, *value, limit(static_cast<std::size_t>(value - out.data())));
  }
}

}  // namespace

void check_choice(std::size_t size, AnyInteger a, bool replace, const Probabilities& p) {
  require(a.value > 0 || size == 0, "a must be positive unless no samples are taken, but is ", a);
  if (!replace) {
    require(AnyInteger(size).value <= a.value, "cannot take ", size,
            " samples without replacement when a is ", a);
    require(a.value <= std::numeric_limits<std::int64_t>::max(),
            "a must be below 2^63 without replacement, but is ", a);
  }
  if (p) check_probabilities(*p, a, replace ? 0 : size);
}

void choose_weighted(Engine& rng, std::span<std::int64_t> out, std::span<const double> p,
                     bool replace) {
  std::vector<double> cumulative(p.size());
  if (replace) {
    accumulate(p, cumulative);
    draw_indices(rng, cumulative, out);
    return;
  }
  // Each round draws as many as are missing, and keeps the first of each index.
  std::vector<double> weights(p.begin(), p.end());
  const Stoppable stoppable(rng, p.size());
  for (std::size_t found = 0; found < out.size();) {
    if (p.size() > Stoppable::default_stride) report_progress("drawing", found, out.size());
    accumulate(weights, cumulative);
    const std::span<std::int64_t> round = out.subspan(found);
    draw_indices(rng, cumulative, round);
    for (const std::int64_t index : round) {
      if (std::exchange(weights[static_cast<std::size_t>(index)], 0) > 0) out[found++] = index;
    }
  }
}

void choose_by_permutation(Engine& rng, std::span<std::int64_t> out, std::int64_t a) {
  std::vector<std::int64_t> population = room_for_population<std::int64_t>(a);
  fill_permutation(rng, population);
  std::copy_n(population.begin(), out.size(), out.begin());
}

void choose_distinct(Engine& rng, std::span<std::int64_t> out, std::int64_t a, bool shuffle) {
  const auto size = static_cast<std::int64_t>(out.size());
  if (size == 1) {
    out[0] = static_cast<std::int64_t>(draw_up_to(rng, static_cast<std::uint64_t>(a) - 1));
  } else if (a > 10000 && size > a / (shuffle ? 50 : 20)) {
    a <= Engine::max() ? sample_densely<std::uint32_t>(rng, out, a)
                       : sample_densely<std::uint64_t>(rng, out, a);
  } else {
    const Stoppable stoppable(rng, out.size());
    sample_sparsely(rng, out, a);
    if (shuffle) shuffle_sample(rng, out);
  }
}

}  // namespace twistate::numpy
