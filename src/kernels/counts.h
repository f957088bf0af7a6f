// Words to counts, as sampling/count_laws.h defines them. A draw is 64 bits. Most kernels estimate
// from its top word alone, and leave to their caller the few attempts that this cannot settle.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numbers>

namespace twistate::kernel {

// In place of a count: the attempt gave none.
inline constexpr int rejected = -1;

// Below this, Poisson and binomial search their CDF with one draw. A hat's attempt takes two.
inline constexpr double least_mean_for_rejection = 10;

// With which a negative binomial's Poisson attempt passes: less than that of any hat.
inline constexpr double thinned_chance = 189.0 / 256;

// For the estimates. ln(1 + f) is within 7.3e-5 of f rough_log(f), for the f of split_for_log.
// -ln(1 - p) is s twice_atanh(s^2), with s = p / (2 - p), to 2e-7 of itself for p up to 1/2.
template <class Real>
inline constexpr Real rough_log[] = {0.99935F, -0.50247F, 0.35872F, -0.22849F};
template <class Real>
inline constexpr Real twice_atanh[] = {2, 2.F / 3, 2.F / 5, 2.F / 7, 2.F / 9, 2.F / 11};
inline constexpr double least_log_error = 4e-4;
inline constexpr double root_two_pi = std::numbers::sqrt2 / std::numbers::inv_sqrtpi;
// GCC exports a variable template, whatever the default visibility.
template <class Real>
[[gnu::visibility("hidden")]] inline constexpr auto reciprocals = [] {
  std::array<Real, 256> table{};
  for (std::size_t k = 0; k < table.size(); ++k) table[k] = 1 / static_cast<Real>(k + 1);
  return table;
}();

// Kernels read up to this many elements past the last that they use.
inline constexpr std::size_t count_padding = 48;

// Writes the top word of each draw, and then the padding.
template <class Word>
void top_words(const Word* words, std::size_t draws, std::uint32_t* tops);

// Up to `most` attempts to judge. Each gets a count or `rejected`, or else its index is added to
// `unsure`. The kernel returns how many those are.
struct Attempts {
  static constexpr std::size_t most = 624;
  std::size_t count;
  const std::uint32_t* tops;  // two for each
  std::int64_t* out;
  std::uint16_t* unsure;
};

// For means that have a hat.
std::size_t judge_poisson(double mean, const Attempts& attempts);
std::size_t judge_binomial(std::int64_t trials, double p, const Attempts& attempts);

// Closes up the counts that are not `rejected`, and returns how many those are.
std::size_t drop_rejected(std::int64_t* counts, std::size_t size);

// Parameters for each of a run of one or more elements, as the kernels want them.
struct CountBatch {
  static constexpr std::size_t most = 512;
  using Floats = float[most + count_padding];

  alignas(64) Floats whole;  // of the mean, for a binomial that of the rarer outcome
  Floats fraction;
  Floats trials;
  Floats p;                 // of the rarer outcome, and negated if that is failure
  std::int64_t base[most];  // the value that lanes count from
  std::size_t size;
};
void prepare_poisson(const double* means, std::size_t size, CountBatch& batch);
void prepare_binomial(const std::int64_t* trials, const double* p, std::size_t size,
                      CountBatch& batch);

struct Advance {
  std::size_t draws;
  std::size_t counts;
};

// Makes the counts of elements from `first` on, in out[0] on, until an attempt is unsure or would
// pass `draws`. It spends the draws of all the attempts before that one.
Advance poisson_run(const CountBatch& batch, std::size_t first, const std::uint32_t* tops,
                    std::size_t draws, std::int64_t* out);
Advance binomial_run(const CountBatch& batch, std::size_t first, const std::uint32_t* tops,
                     std::size_t draws, std::int64_t* out);

// How many estimates the active kernel makes at once.
std::size_t count_lanes();

// out[i] = the whole part of scale * ln(1 - u), with u from one draw.
template <class Word>
void geometric(const Word* words, std::int64_t* out, std::size_t count, double scale);

// The gamma stage of a negative binomial, in Marsaglia and Tsang's terms.
struct GammaMean {
  // With y = c z, the terms of z^2 / 2 + d (1 - cube + ln cube) cancel when y is small. It is then
  // taken as z^2 y^2 series(y).
  static constexpr double series_reach = 0x1p-10;
  static constexpr double series[] = {-1.0 / 12, 1.0 / 15, -1.0 / 18, 1.0 / 21};

  double shape;
  double d;
  double c;
  double scale;
};

// Judges up to CountBatch::most attempts at a negative binomial, given for each the gamma stage's
// normal, which it overwrites, and its second draw. `attempts` has the other two draws.
std::size_t judge_mixture(const GammaMean& gamma, double* normals, const std::uint64_t* seconds,
                          const Attempts& attempts);

}  // namespace twistate::kernel
