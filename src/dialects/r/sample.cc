// sample.int: the checks, the choice of algorithm, and the algorithms for equal weights.
#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "base/fail.h"
#include "dialects/r/index.h"
#include "dialects/r/weighted_sample.h"
#include "engine/words.h"
#include "twistate/r.h"
#include "variates/index_slots.h"

namespace twistate::r {
namespace {

constexpr std::int64_t largest_population = 4'500'000'000'000'000;

// Above this, R redraws repeats instead of keeping a pool, unless it needs over half of the pool.
constexpr std::uint64_t largest_pooled_population = 10'000'000;

std::int64_t from_one(std::uint64_t index) { return static_cast<std::int64_t>(index + 1); }

template <std::size_t Words>
void fill_by_rejection(Engine& rng, std::span<std::int64_t> out, std::uint64_t n, int bits) {
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  const auto attempt = [&](const std::uint32_t* words, std::size_t attempts, std::size_t filled) {
    std::size_t kept = filled;
    for (std::size_t i = 0; i < attempts; ++i) {
      std::uint64_t index = 0;
      for (std::size_t j = 0; j < Words; ++j) index = index << 16 | words[i * Words + j] >> 16;
      index &= mask;
      out[kept] = from_one(index);
      kept += index < n ? 1 : 0;
    }
    return kept - filled;
  };
  draw_until_full<Words>(rng, out.size(), attempt);
}

bool rounds_in_bulk(SampleKind kind, std::size_t count, std::uint64_t n) {
  return kind == SampleKind::rounding && count >= 8 && n <= largest_short_population;
}

// out[i] = first + an index below n - i * fall.
void fill_by_rounding(Engine& rng, std::span<std::int64_t> out, std::int64_t first, std::uint64_t n,
                      std::int64_t fall) {
  draw_in_chunks<1>(rng, out.size(), [=](auto words, std::size_t done, std::size_t count) {
    alignas(64) double uniforms[chunk_words];
    convert_uniforms(words, uniforms, count);
    std::int64_t left = static_cast<std::int64_t>(n) - static_cast<std::int64_t>(done) * fall;
    for (std::size_t i = 0; i < count; ++i, left -= fall) {
      out[done + i] = first + static_cast<std::int64_t>(static_cast<double>(left) * uniforms[i]);
    }
  });
}

void with_replacement(Engine& rng, SampleKind kind, std::span<std::int64_t> out, std::uint64_t n) {
  if (rounds_in_bulk(kind, out.size(), n)) return fill_by_rounding(rng, out, 1, n, 0);
  if (kind == SampleKind::rounding || out.size() < 8) {
    for (std::int64_t& value : Watched(rng, out)) value = from_one(draw_index(rng, kind, n));
    return;
  }
  constexpr std::array fills{fill_by_rejection<1>, fill_by_rejection<2>, fill_by_rejection<3>,
                             fill_by_rejection<4>};
  const int bits = index_bits(n);
  fills[static_cast<std::size_t>(words_per_attempt(bits) - 1)](rng, out, n, bits);
}

// Takes from a pool of 1..n and moves its last member into the gap. `slot(i)` is place i.
template <class Slot>
void take_from_pool(Engine& rng, SampleKind kind, std::span<std::int64_t> out, std::uint64_t n,
                    const Slot& slot) {
  // Places first: the cache misses of the second loop then overlap.
  const Stoppable stoppable(rng, out.size());
  if (rounds_in_bulk(kind, out.size(), n)) {
    fill_by_rounding(rng, out, 0, n, 1);
  } else {
    std::uint64_t left = n;
    for (std::int64_t& place : Watched(rng, out)) {
      place = static_cast<std::int64_t>(std::min(draw_index(rng, kind, left), left - 1));
      --left;
    }
  }
  for (std::int64_t& value : Watched(rng, out)) {
    const std::int64_t last = slot(--n);
    std::int64_t& taken = slot(static_cast<std::uint64_t>(value));
    value = taken;
    taken = last;
  }
}

void from_pool(Engine& rng, SampleKind kind, std::span<std::int64_t> out, std::uint64_t n) {
  if (out.size() < n / 128) {
    // The same results, with only the places that have been touched in memory.
    IndexSlots touched(2 * out.size());
    const std::unique_ptr<std::int64_t[]> members(new std::int64_t[touched.size()]);
    take_from_pool(rng, kind, out, n, [&](std::uint64_t place) -> std::int64_t& {
      const auto [slot, is_new] = touched.insert(place);
      if (is_new) members[slot] = from_one(place);
      return members[slot];
    });
    return;
  }
  std::vector<std::int64_t> pool(n);
  number_from(1, pool);
  take_from_pool(rng, kind, out, n,
                 [&](std::uint64_t place) -> std::int64_t& { return pool[place]; });
}

void redrawing_repeats(Engine& rng, SampleKind kind, std::span<std::int64_t> out, std::uint64_t n) {
  constexpr int most_tries = 100;  // R then keeps the repeat
  IndexSlots seen(out.size());
  const Stoppable stoppable(rng, out.size());
  int tries = 0;
  // Each round draws as many as are missing, so never one too many.
  for (std::size_t done = 0; done < out.size(); stoppable.reached(done)) {
    const auto round = out.subspan(done, std::min<std::size_t>(out.size() - done, 4096));
    with_replacement(rng, kind, round, n);
    for (const std::int64_t value : round) {
      if (seen.insert(static_cast<std::uint64_t>(value)).second || ++tries == most_tries) {
        out[done++] = value;
        tries = 0;
      }
    }
  }
}

}  // namespace

void Generator::sample(std::span<std::int64_t> out, std::int64_t n, bool replace,
                       std::span<const double> prob) {
  require(n >= (out.empty() ? 0 : 1) && n <= largest_population,
          "sample: n must be from 1 to 4.5e15, not ", n);
  const auto population = static_cast<std::uint64_t>(n);
  require(replace || out.size() <= population, "sample: size is ", out.size(), ", but n is only ",
          n, " and replace is false");
  if (!prob.empty()) {
    require(prob.size() == population, "sample: prob has ", prob.size(), " weights, but n is ", n);
    sample_by_weight(engine_, sample_kind_, out, replace, prob);
  } else if (replace || out.size() < 2) {
    with_replacement(engine_, sample_kind_, out, population);
  } else if (population > largest_pooled_population && out.size() <= population / 2) {
    redrawing_repeats(engine_, sample_kind_, out, population);
  } else {
    from_pool(engine_, sample_kind_, out, population);
  }
}

std::int64_t Generator::sample(std::int64_t n, bool replace, std::span<const double> prob) {
  return one_value<std::int64_t>([&](auto out) { sample(out, n, replace, prob); });
}

}  // namespace twistate::r
