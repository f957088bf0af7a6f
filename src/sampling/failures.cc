// Counts of failures: geometric and negative binomial.
#include <array>
#include <functional>

#include "kernels/normal.h"
#include "sampling/count_table.h"
#include "sampling/counts.h"
#include "sampling/parallel.h"
#include "twistate/sampling/counts.h"

namespace twistate {
namespace counts {
namespace {

[[gnu::always_inline]] inline Geometric checked_geometric(double p) {
  if (!(p >= 0x1p-57 && p <= 1)) refuse("geometric: 'p' is ", p, "; it must be from 2^-57 to 1");
  return {p};
}

[[gnu::always_inline]] inline NegativeBinomial checked_negative_binomial(double successes,
                                                                         double p) {
  if (std::bit_cast<std::int64_t>(successes) <= 0 || !(successes <= 1e300)) {
    refuse("negative_binomial: 'successes' is ", successes,
           "; it must be positive and at most 1e300");
  }
  if (std::bit_cast<std::int64_t>(p) <= 0 || !(p <= 1)) {
    refuse("negative_binomial: 'p' is ", p, "; it must be above 0 and at most 1");
  }
  if ((2 * successes + 100) * (1 - p) > 0x1p52 * p) {
    refuse("negative_binomial: 'successes' (", successes, ") and 'p' (", p,
           ") could give values above 2^52");
  }
  // Fewer successes give nothing but zeros too, and could be flushed.
  return {std::max(successes, 0x1p-200), p};
}

[[gnu::always_inline]] inline std::int64_t draw(auto& rng, Geometric law) {
  return law.count(scalar::open_unit(draw_64_bits(rng)));
}

template <class Rng>
void fill(Rng& rng, std::span<std::int64_t> out, Geometric law, Threads threads) {
  constexpr std::size_t stride = words_for<double, Rng>;
  if (out.size() < 2 * least_for_lanes) {
    for (std::int64_t& value : out) value = draw(rng, law);
    return;
  }
  fill_in_parallel(rng, out, stride, threads, [law](Rng& own, std::span<std::int64_t> share) {
    // The logarithm is so quick that a table pays only if it has few steps and many uses, and
    // vectors are narrow.
    if (law.p >= 0.125 && share.size() >= 1024 && kernel::count_lanes() < 16) {
      Table(law).fill(own, share, std::identity(),
                      [law](std::uint64_t bits) { return law.count(scalar::open_unit(bits)); });
      return;
    }
    const double scale = law.scale();
    draw_in_chunks<stride>(own, share.size(),
                           [&](const auto* words, std::size_t first, std::size_t count) {
                             kernel::geometric(words, &share[first], count, scale);
                           });
  });
}

[[gnu::noinline]] std::int64_t draw(auto& rng, double successes, double p) {
  const NegativeBinomial law{successes, p};
  if (successes == 1) return draw(rng, Geometric{p});
  if (law.is_searched()) {
    return first_count([&] { return search(law, scalar::open_unit(draw_64_bits(rng))); });
  }
  const kernel::GammaMean gamma = law.gamma();
  return first_count([&] {
    std::array<std::uint64_t, 4> bits;
    for (std::uint64_t& each : bits) each = draw_64_bits(rng);
    return attempt_mixture(gamma, bits);
  });
}

std::size_t judge_mixture(const kernel::GammaMean& gamma, const auto* words, std::uint32_t* tops,
                          const kernel::Attempts& attempts) {
  constexpr std::size_t most = chunk_words / 8;
  static_assert(most <= kernel::CountBatch::most);
  const auto top = [](std::uint64_t bits) { return static_cast<std::uint32_t>(bits >> 32); };
  const std::size_t count = attempts.count;
  alignas(64) std::uint32_t firsts[2 * most];
  alignas(64) std::uint64_t seconds[most];
  for (std::size_t i = 0; i < count; ++i) {
    firsts[2 * i] = top(pair_at(words, 4 * i));
    firsts[2 * i + 1] = static_cast<std::uint32_t>(pair_at(words, 4 * i));
    seconds[i] = pair_at(words, 4 * i + 1);
    tops[2 * i] = top(pair_at(words, 4 * i + 2));
    tops[2 * i + 1] = top(pair_at(words, 4 * i + 3));
  }
  std::fill_n(tops + 2 * count, kernel::count_padding, 0);
  alignas(64) double normals[most];
  kernel::normal(firsts, normals, count, 0.0, 1.0);
  return kernel::judge_mixture(gamma, normals, seconds, attempts);
}

void fill(auto& rng, std::span<std::int64_t> out, NegativeBinomial law, Threads threads) {
  if (law.successes == 1) {
    fill(rng, out, Geometric{law.p}, threads);
  } else if (law.is_searched() ? !repays_table(out.size(), law)
                               : out.size() < 2 * least_for_lanes) {
    for (std::int64_t& value : out) value = draw(rng, law.successes, law.p);
  } else if (law.is_searched()) {
    Table(law).fill(rng, out, std::identity(),
                    [&](std::uint64_t bits) { return search(law, scalar::open_unit(bits)); });
  } else {
    const kernel::GammaMean gamma = law.gamma();
    fill_by_attempts<4>(
        rng, out,
        [&](const auto* words, std::uint32_t* tops, const kernel::Attempts& attempts) {
          return judge_mixture(gamma, words, tops, attempts);
        },
        [&](const auto* words) {
          return attempt_mixture(
              gamma, {pair_at(words, 0), pair_at(words, 1), pair_at(words, 2), pair_at(words, 3)});
        });
  }
}

}  // namespace
}  // namespace counts

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_FAILURES(Rng)                                                              \
  std::int64_t by_name::geometric(Rng& rng, double p) {                                            \
    return counts::draw(rng, counts::checked_geometric(p));                                        \
  }                                                                                                \
  void by_name::fill_geometric(Rng& rng, std::span<std::int64_t> out, double p, Threads threads) { \
    counts::fill(rng, out, counts::checked_geometric(p), threads);                                 \
  }                                                                                                \
  std::int64_t by_name::negative_binomial(Rng& rng, double successes, double p) {                  \
    return counts::draw(rng, counts::checked_negative_binomial(successes, p).successes, p);        \
  }                                                                                                \
  void by_name::fill_negative_binomial(Rng& rng, std::span<std::int64_t> out, double successes,    \
                                       double p, Threads threads) {                                \
    counts::fill(rng, out, counts::checked_negative_binomial(successes, p), threads);              \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_FAILURES(Engine)
TWISTATE_DEFINE_FAILURES(Engine64)

}  // namespace twistate
