#include "dialects/numpy/choice.h"

#include <algorithm>
#include <bit>
#include <cmath>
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

namespace twistate::numpy {
namespace {

// Kahan's sum. Its rounding decides which probabilities are close enough to 1.
double compensated_sum(std::span<const double> terms) {
  double sum = 0;
  double excess = 0;
  for (const double term : terms) {
    const double adjusted = term - excess;
    const double next = sum + adjusted;
    excess = (next - sum) - adjusted;
    sum = next;
  }
  return sum;
}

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

// The first entry above each uniform. Bisects without branching, which would be mispredicted.
void draw_indices(Engine& rng, std::span<const double> cumulative, std::span<std::int64_t> out) {
  for (std::int64_t& index : Watched(rng, out)) {
    const double u = twistate::uniform<double>(rng);
    std::size_t first = 0;
    for (std::size_t count = cumulative.size(); count > 1; count -= count / 2) {
      first += count / 2 * static_cast<std::size_t>(cumulative[first + count / 2 - 1] <= u);
    }
    index = static_cast<std::int64_t>(first);
  }
}

std::vector<std::int64_t> room_for_population(std::int64_t a) {
  try {
    return std::vector<std::int64_t>(static_cast<std::size_t>(a));
  } catch (const std::exception&) {  // bad_alloc or length_error
    fail(ErrorCode::limit_exceeded, "choice without replacement shuffles all of a, and ", a,
         " indices do not fit in memory");
  }
}

// Settles the last `count` places. Unlike Generator.shuffle, this uses Lemire's method.
void shuffle_tail(Engine& rng, std::span<std::int64_t> items, std::size_t count) {
  const Stoppable stoppable(rng, count);
  for (std::size_t left = items.size(); left > items.size() - count; --left) {
    if (left % 256 == 0) stoppable.reached(items.size() - left);
    std::swap(items[left - 1], items[draw_up_to(rng, left - 1)]);
  }
}

// Floyd's method: Bentley and Floyd, Communications of the ACM 30(9), 1987.
void sample_sparsely(Engine& rng, std::span<std::int64_t> out, std::int64_t a) {
  constexpr std::int64_t vacant = -1;
  std::vector<std::int64_t> taken(std::bit_ceil(2 * out.size()), vacant);
  const auto take = [&](std::int64_t index) {
    const std::size_t mask = taken.size() - 1;
    std::size_t slot = static_cast<std::size_t>(index) & mask;
    while (taken[slot] != vacant && taken[slot] != index) slot = (slot + 1) & mask;
    return std::exchange(taken[slot], index) == vacant;
  };
  std::int64_t newest = a - static_cast<std::int64_t>(out.size());
  for (std::int64_t& index : Watched(rng, out)) {
    index = static_cast<std::int64_t>(draw_up_to(rng, static_cast<std::uint64_t>(newest)));
    if (!take(index)) {
      index = newest;
      take(index);
    }
    ++newest;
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
  std::vector<std::int64_t> population = room_for_population(a);
  fill_permutation(rng, population);
  std::copy_n(population.begin(), out.size(), out.begin());
}

void choose_distinct(Engine& rng, std::span<std::int64_t> out, std::int64_t a, bool shuffle) {
  const auto size = static_cast<std::int64_t>(out.size());
  if (a > 10000 && size > a / (shuffle ? 50 : 20)) {
    std::vector<std::int64_t> population = room_for_population(a);
    number_from(0, population);
    shuffle_tail(rng, population, out.size());
    std::copy(population.end() - size, population.end(), out.begin());
  } else {
    const Stoppable stoppable(rng, out.size());
    sample_sparsely(rng, out, a);
    if (shuffle) shuffle_tail(rng, out, out.size());
  }
}

}  // namespace twistate::numpy
