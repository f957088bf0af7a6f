// Poisson and binomial. A value is that of the first attempt to give one, and all attempts at a law
// cost the same, so a fill can judge many at once.
#include "sampling/counts.h"

#include <functional>

#include "kernels/elementwise.h"
#include "sampling/count_table.h"
#include "sampling/elementwise.h"
#include "twistate/sampling/counts.h"

namespace twistate {
namespace counts {
namespace {

// `index` is empty, or the pieces of a subscript.
[[gnu::always_inline]] inline void check_mean(double mean, const char* name, auto... index) {
  if (!is_from_zero_to(mean, 0x1p52)) {
    refuse("poisson: ", name, index..., " is ", mean, "; it must be from 0 to 2^52");
  }
}

[[gnu::always_inline]] inline void check_binomial(std::int64_t trials, double p, auto... index) {
  if (trials < 0 || trials > most_trials) {
    refuse("binomial: 'trials'", index..., " is ", trials, "; it must be from 0 to 2^52");
  }
  if (!is_from_zero_to(p, 1)) {
    refuse("binomial: 'p'", index..., " is ", p, "; it must be from 0 to 1");
  }
}

[[gnu::noinline, gnu::flatten]] std::int64_t draw_poisson(auto& rng, double mean) {
  return draw_count(rng, Poisson{mean});
}

[[gnu::noinline, gnu::flatten]] std::int64_t draw_binomial(auto& rng, std::int64_t trials,
                                                           double p) {
  const std::int64_t rarer = draw_count(rng, Binomial{trials, std::min(p, 1 - p)});
  return p > 0.5 ? trials - rarer : rarer;
}

// `outcome` turns the law's count into the value, and `judge(attempts)` is its hat's kernel.
[[gnu::noinline]] void fill_many(auto& rng, std::span<std::int64_t> out, auto law, auto outcome,
                                 const auto& judge) {
  const auto value_of = [&](std::int64_t count) {
    return count == rejected ? count : outcome(count);
  };
  if (law.is_searched()) {
    Table(law).fill(rng, out, outcome, [&](std::uint64_t bits) {
      return value_of(search(law, scalar::open_unit(bits)));
    });
    return;
  }
  const Hat hat = law.hat();
  fill_by_attempts<2>(
      rng, out,
      [&](const auto* words, std::uint32_t* tops, const kernel::Attempts& attempts) {
        kernel::top_words(words, 2 * attempts.count, tops);
        return judge(attempts);
      },
      [&](const auto* words) {
        return value_of(hat.attempt(law, scalar::open_unit(pair_at(words, 0)),
                                    scalar::open_unit(pair_at(words, 1))));
      });
}

bool is_short(std::span<std::int64_t> out, const auto& law) {
  return law.is_searched() ? !repays_table(out.size(), law) : out.size() < least_for_lanes;
}

void fill_poissons(auto& rng, std::span<std::int64_t> out, double mean) {
  check_mean(mean, "'mean'");
  const Poisson law{mean};
  if (is_short(out, law)) {
    for (std::int64_t& value : out) value = draw_poisson(rng, mean);
    return;
  }
  fill_many(rng, out, law, std::identity(), [&](const kernel::Attempts& attempts) {
    return kernel::judge_poisson(mean, attempts);
  });
}

void fill_binomials(auto& rng, std::span<std::int64_t> out, std::int64_t trials, double p) {
  check_binomial(trials, p);
  const Binomial law{trials, std::min(p, 1 - p)};
  if (is_short(out, law)) {
    for (std::int64_t& value : out) value = draw_binomial(rng, trials, p);
    return;
  }
  const std::int64_t base = p > 0.5 ? trials : 0;
  const std::int64_t sign = p > 0.5 ? -1 : 1;
  fill_many(
      rng, out, law, [base, sign](std::int64_t rarer) { return base + sign * rarer; },
      [&](const kernel::Attempts& attempts) {
        return kernel::judge_binomial(trials, p, attempts);
      });
}

// With parameters for each element. `run` works within the engine's block, on a batch from
// `prepare(first, size, batch)`. Wherever it stops, `draw_at(i)` goes on for one element.
template <class Rng>
void fill_each(Rng& rng, std::span<std::int64_t> out, const auto& prepare, const auto& run,
               const auto& draw_at) {
  constexpr std::size_t stride = words_for<double, Rng>;
  constexpr std::size_t block_draws = Rng::state_size / stride;
  const Stoppable stoppable(rng, out.size());
  std::size_t done = 0;
  while (out.size() - done >= least_for_batch) {
    stoppable.reached(done);
    kernel::CountBatch batch;
    const std::size_t start = done;
    prepare(start, std::min(out.size() - start, kernel::CountBatch::most), batch);
    const std::size_t end = start + batch.size;
    while (done < end) {
      const auto words = peek_words(rng);
      const std::size_t draws = std::min(words.size() / stride, 4 * (end - done));
      alignas(64) std::uint32_t tops[block_draws + kernel::count_padding];
      kernel::top_words(words.data(), draws, tops);
      const kernel::Advance made = run(batch, done - start, tops, draws, &out[done]);
      EngineAccess::consume(rng, made.draws * stride);
      done += made.counts;
      // Where the kernel can settle little, as for huge means, it is asked seldom.
      const std::size_t singles = made.counts < 2 && draws > 16 ? 16 : 1;
      for (const std::size_t last = std::min(end, done + singles); done < last; ++done) {
        out[done] = draw_at(done);
      }
    }
  }
  for (; done < out.size(); ++done) out[done] = draw_at(done);
}

bool are_from_zero_to(std::span<const double> values, double high) {
  return with_subnormals(
      [=] { return kernel::all_within(values.data(), values.size(), 0.0, high); });
}

[[gnu::noinline]] void poissons_in_lanes(auto& rng, std::span<std::int64_t> out,
                                         std::span<const double> means) {
  require_one_each("poisson", out, "means", means);
  if (!are_from_zero_to(means, 0x1p52)) {
    for (std::size_t i = 0; i < out.size(); ++i) check_mean(means[i], "'means'", '[', i, ']');
  }
  fill_each(
      rng, out,
      [&](std::size_t first, std::size_t size, kernel::CountBatch& batch) {
        kernel::prepare_poisson(&means[first], size, batch);
      },
      kernel::poisson_run, [&](std::size_t i) { return draw_poisson(rng, means[i]); });
}

void fill_poissons(auto& rng, std::span<std::int64_t> out, std::span<const double> means) {
  if (out.size() >= least_for_batch || !are_matched(out, means)) {
    return poissons_in_lanes(rng, out, means);
  }
  for (std::size_t i = 0; i < out.size(); ++i) check_mean(means[i], "'means'", '[', i, ']');
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = draw_poisson(rng, means[i]);
}

[[gnu::noinline]] void binomials_in_lanes(auto& rng, std::span<std::int64_t> out,
                                          std::span<const std::int64_t> trials,
                                          std::span<const double> p) {
  require_one_each("binomial", out, "trials", trials);
  require_one_each("binomial", out, "p", p);
  const auto is_valid = [](std::int64_t n) { return n >= 0 && n <= most_trials; };
  if (!are_from_zero_to(p, 1) || !std::ranges::all_of(trials, is_valid)) {
    for (std::size_t i = 0; i < out.size(); ++i) check_binomial(trials[i], p[i], '[', i, ']');
  }
  fill_valid_binomials(rng, out, trials.data(), p.data());
}

void fill_binomials(auto& rng, std::span<std::int64_t> out, std::span<const std::int64_t> trials,
                    std::span<const double> p) {
  if (out.size() >= least_for_batch || !are_matched(out, trials) || !are_matched(out, p)) {
    return binomials_in_lanes(rng, out, trials, p);
  }
  for (std::size_t i = 0; i < out.size(); ++i) check_binomial(trials[i], p[i], '[', i, ']');
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = draw_binomial(rng, trials[i], p[i]);
}

}  // namespace

template <class Rng>
void fill_valid_binomials(Rng& rng, std::span<std::int64_t> out, const std::int64_t* trials,
                          const double* p) {
  fill_each(
      rng, out,
      [&](std::size_t first, std::size_t size, kernel::CountBatch& batch) {
        kernel::prepare_binomial(trials + first, p + first, size, batch);
      },
      kernel::binomial_run, [&](std::size_t i) { return draw_binomial(rng, trials[i], p[i]); });
}
template void fill_valid_binomials(Engine&, std::span<std::int64_t>, const std::int64_t*,
                                   const double*);
template void fill_valid_binomials(Engine64&, std::span<std::int64_t>, const std::int64_t*,
                                   const double*);

}  // namespace counts

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_COUNTS(Rng)                                                               \
  std::int64_t poisson(Rng& rng, double mean) {                                                   \
    counts::check_mean(mean, "'mean'");                                                           \
    return counts::draw_poisson(rng, mean);                                                       \
  }                                                                                               \
  void fill_poisson(Rng& rng, std::span<std::int64_t> out, double mean, Threads) {                \
    counts::fill_poissons(rng, out, mean);                                                        \
  }                                                                                               \
  void fill_poisson(Rng& rng, std::span<std::int64_t> out, std::span<const double> means,         \
                    Threads) {                                                                    \
    counts::fill_poissons(rng, out, means);                                                       \
  }                                                                                               \
  std::int64_t binomial(Rng& rng, std::int64_t trials, double p) {                                \
    counts::check_binomial(trials, p);                                                            \
    return counts::draw_binomial(rng, trials, p);                                                 \
  }                                                                                               \
  void fill_binomial(Rng& rng, std::span<std::int64_t> out, std::int64_t trials, double p,        \
                     Threads) {                                                                   \
    counts::fill_binomials(rng, out, trials, p);                                                  \
  }                                                                                               \
  void fill_binomial(Rng& rng, std::span<std::int64_t> out, std::span<const std::int64_t> trials, \
                     std::span<const double> p, Threads) {                                        \
    counts::fill_binomials(rng, out, trials, p);                                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_COUNTS(Engine)
TWISTATE_DEFINE_COUNTS(Engine64)

}  // namespace twistate
