// From p = 1/3 on, both generators search the distribution function. Below it they divide an
// exponential, each in its own way.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "dialects/numpy/counts.h"
#include "dialects/numpy/reals.h"
#include "dialects/numpy/ziggurat.h"
#include "variates/attempts.h"
#include "variates/libm_batches.h"
#include "variates/pieces.h"
#include "variates/sum_search.h"

namespace twistate::numpy {
namespace {

constexpr double least_searched = 1.0 / 3;

// Offers `goes_on` each running sum, and returns the number of the one that it declines. The sums
// may stop growing just short of 1. NumPy then never returns, but this does.
template <class GoesOn>
std::int64_t walk_sums(double p, const GoesOn& goes_on) {
  std::int64_t trials = 1;
  for (double mass = p, sum = p, before = 0; goes_on(sum) && sum > before; ++trials) {
    before = sum;
    mass *= 1 - p;
    sum += mass;
  }
  return trials;
}

void fill_by_search(Engine& rng, std::span<std::int64_t> out, double p) {
  if (!repays_table(out.size(), 1 / p)) {
    for (std::int64_t& value : out) {
      value = walk_sums(p, [u = draw_real<double>(rng)](double sum) { return u > sum; });
    }
    return;
  }
  std::vector<double> sums;
  walk_sums(p, [&](double sum) {
    sums.push_back(sum);
    return true;
  });
  const SumSearch<std::less<>> search(sums, out.size());
  for (std::int64_t& value : Watched(rng, out)) {
    value = 1 + static_cast<std::int64_t>(search(draw_real<double>(rng)));
  }
}

std::int64_t ceil_to_count(double x, std::int64_t if_unfit) {
  if (!(std::abs(x) < 0x1p63)) return if_unfit;
  const auto whole = static_cast<std::int64_t>(x);
  return whole + static_cast<std::int64_t>(static_cast<double>(whole) < x);
}

}  // namespace

void fill_geometrics(Engine& rng, std::span<std::int64_t> out, double p) {
  require_possible_success(p);
  if (p >= least_searched) return fill_by_search(rng, out, p);
  const double rate = -std::log1p(-p);
  constexpr std::size_t length = 1024;
  in_pieces<length>(rng, out, [&](std::span<std::int64_t> piece) {
    double exponentials[length];
    const std::span batch(exponentials, piece.size());
    Ziggurat<double>::fill_exponentials(rng, batch);
    std::ranges::transform(batch, piece.begin(), [=](double exponential) {
      return ceil_to_count(exponential / rate, std::numeric_limits<std::int64_t>::max());
    });
  });
}

void fill_frozen_geometrics(Engine& rng, std::span<std::int64_t> out, double p) {
  require_possible_success(p);
  if (p >= least_searched) return fill_by_search(rng, out, p);
  const double log_q = std::log(1 - p);
  const auto count_at = [=](double u) {
    return ceil_to_count(std::log1p(-u) / log_q, unfit_count);
  };
  if (out.size() < few_values) {
    for (std::int64_t& value : out) value = count_at(draw_real<double>(rng));
    return;
  }
  // log(1 - u) is quicker than log1p(-u), and within a few ulps of it.
  const double least = (1 - 0x1p-49) / log_q;
  const double most = (1 + 0x1p-49) / log_q;
  draw_in_chunks<2>(rng, out.size(), [&](auto words, std::size_t first, std::size_t count) {
    alignas(64) double logs[chunk_words / 2];
    kernel::uniform_53_bits(words, logs, count, 1, -1);
    take_logs(std::span(logs, count));
    for (std::size_t i = 0; i < count; ++i) {
      std::int64_t& value = out[first + i] = ceil_to_count(logs[i] * least, unfit_count);
      if (static_cast<double>(value) > logs[i] * most) continue;
      value = count_at(real_of(std::uint64_t{words[2 * i + 1]} << 32 | words[2 * i]));
    }
  });
}

}  // namespace twistate::numpy
