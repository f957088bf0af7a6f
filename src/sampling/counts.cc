// Poisson, binomial, geometric and negative binomial. A value is that of the first attempt to give
// one, and all attempts of a law cost the same, so a fill can make many at once.
#include "sampling/counts.h"

#include <algorithm>
#include <concepts>
#include <functional>

#include "engine/words.h"
#include "kernels/counts.h"
#include "sampling/count_table.h"
#include "sampling/parallel.h"
#include "twistate/sampling/counts.h"

namespace twistate {
namespace {

using kernel::Binomial;
using kernel::Geometric;
using kernel::largest_count;
using kernel::NegativeBinomial;
using kernel::Poisson;

// `index` is empty, or the pieces of a subscript.
Poisson checked_poisson(double mean, const char* name = "'mean'", auto... index) {
  if (!is_from_zero_to(mean, largest_count)) {
    refuse("poisson: ", name, index..., " is ", mean, "; it must be from 0 to 2^52");
  }
  return {mean};
}

Binomial checked_binomial(std::int64_t trials, double p, auto... index) {
  if (trials < 0 || trials > most_trials) {
    refuse("binomial: 'trials'", index..., " is ", trials, "; it must be from 0 to 2^52");
  }
  if (!is_from_zero_to(p, 1)) {
    refuse("binomial: 'p'", index..., " is ", p, "; it must be from 0 to 1");
  }
  return {static_cast<double>(trials), p};
}

Geometric checked_geometric(double p) {
  if (!(p >= 0x1p-57 && p <= 1)) refuse("geometric: 'p' is ", p, "; it must be from 2^-57 to 1");
  return {p};
}

NegativeBinomial checked_negative_binomial(double successes, double p) {
  if (std::bit_cast<std::int64_t>(successes) <= 0 || !(successes <= 1e300)) {
    refuse("negative_binomial: 'successes' is ", successes,
           "; it must be positive and at most 1e300");
  }
  if (std::bit_cast<std::int64_t>(p) <= 0 || !(p <= 1)) {
    refuse("negative_binomial: 'p' is ", p, "; it must be above 0 and at most 1");
  }
  if ((2 * successes + 100) * (1 - p) > largest_count * p) {
    refuse("negative_binomial: 'successes' (", successes, ") and 'p' (", p,
           ") could give values above 2^52");
  }
  // Fewer successes give nothing but zeros too, and could be flushed.
  return {std::max(successes, 0x1p-200), p};
}

void require_one_each(const char* name, std::size_t size, std::span<std::int64_t> out) {
  require(size == out.size(), name, " has ", size, " elements, but 'out' has ", out.size());
}

template <class Law>
std::int64_t attempt_once(auto& rng, Law law) {
  const std::uint64_t first = draw_64_bits(rng);
  if constexpr (Law::largest_attempt > 1) {
    if (!law.is_searched()) {
      const std::uint64_t second = draw_64_bits(rng);
      if constexpr (Law::largest_attempt == 2) {
        return kernel::attempt(law, first, second);
      } else {
        const std::uint64_t third = draw_64_bits(rng);
        return kernel::attempt(law, first, second, third, draw_64_bits(rng));
      }
    }
  }
  return kernel::attempt(law, first);
}

std::int64_t draw_count(auto& rng, auto law) {
  for (;;) {
    const std::int64_t count = attempt_once(rng, law);
    if (count != kernel::rejected) return count;
  }
}

// `count` draws of 64 bits, from words already drawn. Those of Engine are put together in `room`.
const std::uint64_t* as_draws(const std::uint32_t* words, std::size_t count, std::uint64_t* room) {
  kernel::join_words(words, room, count);
  return room;
}
const std::uint64_t* as_draws(const std::uint64_t* words, std::size_t, std::uint64_t*) {
  return words;
}

template <std::size_t Draws, class Rng>
void fill_in_lanes(Rng& rng, std::span<std::int64_t> out, auto law) {
  draw_until_full<Draws * words_for<double, Rng>>(
      rng, out.size(), [&](const auto* words, std::size_t attempts, std::size_t done) {
        alignas(64) std::uint64_t room[chunk_words / 2];
        return kernel::keep_counts(law, as_draws(words, Draws * attempts, room), attempts,
                                   out.data() + done);
      });
}

// `outcome` turns the count that the law's search finds into the value.
template <class Rng>
void fill_from_table(Rng& rng, std::span<std::int64_t> out, auto law, auto outcome) {
  constexpr std::size_t stride = words_for<double, Rng>;
  const CountTable table(law);
  draw_until_full<stride>(rng, out.size(),
                          [&](const auto* words, std::size_t attempts, std::size_t done) {
                            const auto value_of = outcome;  // a copy that the stores cannot alias
                            std::int64_t* const first = out.data() + done;
                            std::int64_t* next = first;
#pragma GCC unroll 4
                            for (std::size_t i = 0; i < attempts; ++i) {
                              const std::int64_t count = table.at(words[stride * i]);
                              if (count != CountTable::unsettled) [[likely]] {
                                *next++ = value_of(count);
                              } else {
                                *next = kernel::attempt(law, pair_at(words, i));
                                next += *next != kernel::rejected ? 1 : 0;
                              }
                            }
                            return static_cast<std::size_t>(next - first);
                          });
}

// Shorter fills would not repay the setting up.
constexpr std::size_t least_for_lanes = 6;
constexpr std::size_t least_for_table = 128;

template <class Law>
[[gnu::noinline]] void fill_many(auto& rng, std::span<std::int64_t> out, Law law) {
  if constexpr (std::same_as<Law, Geometric>) {
    // Its steps are so many that a table is for likely successes alone.
    if (law.p < 0.125 || out.size() < 8 * least_for_table) return fill_in_lanes<1>(rng, out, law);
  } else {
    if (!law.is_searched()) return fill_in_lanes<Law::largest_attempt>(rng, out, law);
    if (out.size() < least_for_table) return fill_in_lanes<1>(rng, out, law);
  }
  if constexpr (std::same_as<Law, Binomial>) {
    const auto trials = static_cast<std::int64_t>(law.trials);
    const auto successes = [trials](std::int64_t failures) { return trials - failures; };
    if (law.p > 0.5) return fill_from_table(rng, out, law, successes);
  }
  fill_from_table(rng, out, law, std::identity());
}

void fill_counts(auto& rng, std::span<std::int64_t> out, auto law) {
  if (out.size() >= least_for_lanes) return fill_many(rng, out, law);
  for (std::int64_t& value : out) value = draw_count(rng, law);
}

template <class Rng>
void fill_geometric_counts(Rng& rng, std::span<std::int64_t> out, Geometric law, Threads threads) {
  fill_in_parallel(
      rng, out, words_for<double, Rng>, threads,
      [law](Rng& own, std::span<std::int64_t> share) { fill_counts(own, share, law); });
}

// `groups(first, bits, limit)` works within the engine's block. Single draws of `law_at(i)` take
// the elements that it leaves, which brings on the next block.
template <class Rng>
void fill_each(Rng& rng, std::span<std::int64_t> out, const auto& law_at, const auto& groups) {
  constexpr std::size_t stride = words_for<double, Rng>;
  const Stoppable stoppable(rng, out.size());
  for (std::size_t done = 0; done < out.size();) {
    stoppable.reached(done);
    if (const std::size_t left = out.size() - done; left >= kernel::largest_group) {
      const auto words = peek_words(rng);
      const std::size_t draws = std::min(words.size() / stride, 5 * left);
      alignas(64) std::uint64_t room[Rng::state_size / stride];
      const kernel::Advance made =
          groups(done, as_draws(words.data(), draws, room), kernel::Advance{draws, left});
      EngineAccess::consume(rng, made.draws * stride);
      done += made.counts;
    }
    const std::size_t end = std::min(out.size(), done + kernel::largest_group);
    for (; done < end; ++done) out[done] = draw_count(rng, law_at(done));
  }
}

void fill_poissons(auto& rng, std::span<std::int64_t> out, std::span<const double> means) {
  require_one_each("poisson: 'means'", means.size(), out);
  for (std::size_t i = 0; i < out.size(); ++i) checked_poisson(means[i], "'means'", '[', i, ']');
  fill_each(
      rng, out, [&](std::size_t i) { return Poisson{means[i]}; },
      [&](std::size_t i, const std::uint64_t* bits, kernel::Advance limit) {
        return kernel::poisson_groups(&means[i], bits, &out[i], limit);
      });
}

void fill_binomials(auto& rng, std::span<std::int64_t> out, std::span<const std::int64_t> trials,
                    std::span<const double> p) {
  require_one_each("binomial: 'trials'", trials.size(), out);
  require_one_each("binomial: 'p'", p.size(), out);
  for (std::size_t i = 0; i < out.size(); ++i) checked_binomial(trials[i], p[i], '[', i, ']');
  fill_valid_binomials(rng, out, trials.data(), p.data());
}

}  // namespace

template <class Rng>
void fill_valid_binomials(Rng& rng, std::span<std::int64_t> out, const std::int64_t* trials,
                          const double* p) {
  fill_each(
      rng, out,
      [&](std::size_t i) {
        return Binomial{static_cast<double>(trials[i]), p[i]};
      },
      [&](std::size_t i, const std::uint64_t* bits, kernel::Advance limit) {
        return kernel::binomial_groups(trials + i, p + i, bits, &out[i], limit);
      });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_COUNTS(Rng)                                                               \
  template void fill_valid_binomials(Rng&, std::span<std::int64_t>, const std::int64_t*,          \
                                     const double*);                                              \
  std::int64_t poisson(Rng& rng, double mean) { return draw_count(rng, checked_poisson(mean)); }  \
  void fill_poisson(Rng& rng, std::span<std::int64_t> out, double mean, Threads) {                \
    fill_counts(rng, out, checked_poisson(mean));                                                 \
  }                                                                                               \
  void fill_poisson(Rng& rng, std::span<std::int64_t> out, std::span<const double> means,         \
                    Threads) {                                                                    \
    fill_poissons(rng, out, means);                                                               \
  }                                                                                               \
  std::int64_t binomial(Rng& rng, std::int64_t trials, double p) {                                \
    return draw_count(rng, checked_binomial(trials, p));                                          \
  }                                                                                               \
  void fill_binomial(Rng& rng, std::span<std::int64_t> out, std::int64_t trials, double p,        \
                     Threads) {                                                                   \
    fill_counts(rng, out, checked_binomial(trials, p));                                           \
  }                                                                                               \
  void fill_binomial(Rng& rng, std::span<std::int64_t> out, std::span<const std::int64_t> trials, \
                     std::span<const double> p, Threads) {                                        \
    fill_binomials(rng, out, trials, p);                                                          \
  }                                                                                               \
  std::int64_t geometric(Rng& rng, double p) { return attempt_once(rng, checked_geometric(p)); }  \
  void fill_geometric(Rng& rng, std::span<std::int64_t> out, double p, Threads threads) {         \
    fill_geometric_counts(rng, out, checked_geometric(p), threads);                               \
  }                                                                                               \
  std::int64_t negative_binomial(Rng& rng, double successes, double p) {                          \
    return draw_count(rng, checked_negative_binomial(successes, p));                              \
  }                                                                                               \
  void fill_negative_binomial(Rng& rng, std::span<std::int64_t> out, double successes, double p,  \
                              Threads) {                                                          \
    fill_counts(rng, out, checked_negative_binomial(successes, p));                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_COUNTS(Engine)
TWISTATE_DEFINE_COUNTS(Engine64)

}  // namespace twistate
