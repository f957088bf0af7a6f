// Seeding, snapshots, and the calls that only transform a standard variate.
#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "base/natural.h"
#include "dialects/r/variates.h"
#include "dialects/snapshot.h"
#include "engine/words.h"
#include "mt/seed_arithmetic.h"
#include "mt/seeding.h"
#include "twistate/r.h"
#include "variates/libm_batches.h"
#include "variates/pieces.h"

namespace twistate::r {
namespace {

// The seed is recorded as its unsigned 32-bit value.
State seeded_state(std::int32_t seed) noexcept {
  auto value = static_cast<std::uint32_t>(seed);
  const auto scramble = [&value] { return value = r_scrambled(value); };
  for (int round = 0; round < r_warm_up_rounds; ++round) scramble();
  Block block;
  std::generate(block.begin(), block.end(), scramble);
  return fresh_state(block, static_cast<std::uint32_t>(seed));
}

// These three check the parameters, and tell whether the result is random at all.
bool uniform_varies(double min, double max) {
  require(std::isfinite(min) && std::isfinite(max) && min <= max,
          "runif: min and max must be finite and in order, not ", min, " and ", max);
  return min != max;
}

bool normal_varies(double mean, double sd) {
  require(!std::isnan(mean), "rnorm: mean must not be NaN");
  require(std::isfinite(sd) && sd >= 0, "rnorm: sd must be finite and at least 0, not ", sd);
  return sd != 0 && std::isfinite(mean);
}

bool weibull_varies(double shape, double scale) {
  if (scale == 0) return false;
  require(std::isfinite(shape) && shape > 0, "rweibull: shape must be finite and above 0, not ",
          shape);
  require(std::isfinite(scale) && scale > 0, "rweibull: scale must be finite and at least 0, not ",
          scale);
  return true;
}

void check_lognormal(double meanlog, double sdlog) {
  require(!std::isnan(meanlog), "rlnorm: meanlog must not be NaN");
  require(std::isfinite(sdlog) && sdlog >= 0, "rlnorm: sdlog must be finite and at least 0, not ",
          sdlog);
}

inline double exponential_scale(double rate) {
  const double scale = 1 / rate;
  require(std::isfinite(scale) && scale >= 0,
          "rexp: rate must be positive, with a finite reciprocal, not ", rate);
  return scale;
}

}  // namespace

void Generator::set_seed(AnyInteger seed, std::optional<SampleKind> sample_kind) {
  // The lowest 32-bit integer is R's NA.
  constexpr std::int32_t largest = std::numeric_limits<std::int32_t>::max();
  require(seed.value >= -largest && seed.value <= largest, "set.seed: seed must be from ", -largest,
          " to ", largest, ", not ", seed);
  engine_.restore(seeded_state(static_cast<std::int32_t>(seed.value)));
  sample_kind_ = sample_kind.value_or(sample_kind_);
}

Snapshot Generator::snapshot() const {
  return {.state = engine_.snapshot(), .dialect = Dialect::r, .sample_kind = sample_kind_};
}

void Generator::restore(const Snapshot& snapshot) {
  require_adoptable(snapshot, Dialect::r);
  engine_.restore(snapshot.state);
  sample_kind_ = snapshot.sample_kind;
}

void Generator::runif(std::span<double> out, double min, double max) {
  if (!uniform_varies(min, max)) return std::fill(out.begin(), out.end(), min);
  draw_in_chunks<1>(engine_, out.size(),
                    [&](const std::uint32_t* words, std::size_t first, std::size_t count) {
                      kernel::r_uniforms(words, &out[first], count, min, max - min);
                    });
}

double Generator::runif(double min, double max) {
  return uniform_varies(min, max) ? min + (max - min) * draw_uniform(engine_) : min;
}

void Generator::rnorm(std::span<double> out, double mean, double sd) {
  if (!normal_varies(mean, sd)) return std::fill(out.begin(), out.end(), mean);
  fill_normals(engine_, out, mean, sd);
}

double Generator::rnorm(double mean, double sd) {
  return normal_varies(mean, sd) ? mean + sd * draw_normal(engine_) : mean;
}

void Generator::rexp(std::span<double> out, double rate) {
  const double scale = exponential_scale(rate);
  for (double& value : Watched(engine_, out))
    value = scale == 0 ? 0 : scale * draw_exponential(engine_);
}

double Generator::rexp(double rate) {
  const double scale = exponential_scale(rate);
  return scale == 0 ? 0 : scale * draw_exponential(engine_);
}

void Generator::rlnorm(std::span<double> out, double meanlog, double sdlog) {
  check_lognormal(meanlog, sdlog);
  const auto exp = libm_exp();
  in_pieces<2 * block_words>(engine_, out, [&](std::span<double> piece) {
    rnorm(piece, meanlog, sdlog);
    for (double& value : piece) value = exp(value);
  });
}

double Generator::rlnorm(double meanlog, double sdlog) {
  check_lognormal(meanlog, sdlog);
  return std::exp(rnorm(meanlog, sdlog));
}

void Generator::rweibull(std::span<double> out, double shape, double scale) {
  if (!weibull_varies(shape, scale)) return std::fill(out.begin(), out.end(), 0);
  in_pieces<2 * block_words>(engine_, out, [&](std::span<double> piece) {
    runif(piece);
    take_logs(piece);
    for (double& value : piece) value = -value;
    take_powers(piece, 1 / shape);
    for (double& value : piece) value *= scale;
  });
}

double Generator::rweibull(double shape, double scale) {
  if (!weibull_varies(shape, scale)) return 0;
  return scale * std::pow(-std::log(draw_uniform(engine_)), 1 / shape);
}

}  // namespace twistate::r
