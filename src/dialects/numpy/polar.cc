#include "dialects/numpy/polar.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dialects/numpy/reals.h"
#include "kernels/unit_disc.h"
#include "variates/libm_batches.h"
#include "variates/polar.h"

namespace twistate::numpy {
namespace {

constexpr std::size_t chunk_attempts = chunk_words / words_per_attempt;

// Returns how many pairs it wrote.
std::size_t convert_attempts(const std::uint32_t* words, std::size_t attempts, double* out,
                             double loc, double scale) {
  alignas(64) double scratch[2 * chunk_attempts];
  alignas(64) double x[chunk_attempts];
  alignas(64) double y[chunk_attempts];
  alignas(64) double s[chunk_attempts];
  const kernel::DiscPoints<double> points{x, y, s};
  kernel::uniform_53_bits(words, scratch, 2 * attempts, -1, 2);
  const std::size_t kept = kernel::keep_points_in_disc(scratch, attempts, 1 - 0x1p-53, points);
  std::copy_n(s, kept, scratch);
  take_logs(std::span(scratch, kept));
  kernel::polar_normals(points, scratch, kept, out, loc, scale);
  return kept;
}

}  // namespace

PolarFactors::PolarFactors() {
  for (std::size_t bin = 1; bin < bounds_.size(); ++bin) {
    const auto s = std::bit_cast<double>(bits_of_one - (std::uint64_t{bin} << bin_bits));
    const double factor = std::sqrt(-2 * std::log(s) / s);
    bounds_[bin - 1].most = static_cast<float>(factor * (1 + 1e-6));
    bounds_[bin].least = static_cast<float>(factor * (1 - 1e-6));
  }
  bounds_.back().most = 1e20F;  // s is at least 2^-104
}

const PolarFactors& PolarFactors::shared() {
  static const PolarFactors factors;
  return factors;
}

double draw_polar_normal(Engine& rng, std::optional<double>& spare) noexcept {
  if (const std::optional<double> waiting = std::exchange(spare, std::nullopt)) return *waiting;
  skip_misses(rng);
  const auto [first, second] = polar_pair([&rng] { return draw_real<double>(rng); });
  spare = first;
  return second;
}

void fill_polar_normals(Engine& rng, std::optional<double>& spare, std::span<double> out,
                        double loc, double scale) {
  if (out.size() > 2 * few_values) {
    const Stoppable stoppable(rng, out.size(), &spare, bulk_stride);
    if (spare) {
      out[0] = loc + scale * draw_polar_normal(rng, spare);
      out = out.subspan(1);
    }
    draw_until_full<words_per_attempt>(
        rng, out.size() / 2, [&](auto words, std::size_t attempts, std::size_t pairs_done) {
          return convert_attempts(words, attempts, out.data() + 2 * pairs_done, loc, scale);
        });
    out = out.last(out.size() % 2);
  }
  for (double& value : out) value = loc + scale * draw_polar_normal(rng, spare);
}

// The stream is slots of two uniforms. A slot that lies in the disc gives two normals, and then the
// next holds the uniforms that follow them.
std::size_t draw_polar_attempts(Engine& rng, double lowest, std::span<double> normals,
                                double* uniforms) noexcept {
  constexpr std::size_t most_slots = block_words / words_per_attempt;
  constexpr std::size_t most_pairs = most_slots / 2 + 1;
  const std::span<const std::uint32_t> words = peek_words(rng);
  const std::size_t slots = std::min(words.size() / words_per_attempt, normals.size());
  alignas(64) double points[2 * most_slots];
  kernel::uniform_53_bits(words.data(), points, 2 * slots, -1, 2);

  std::uint8_t starts[most_pairs];
  alignas(64) double s[most_pairs];
  std::size_t pairs = 0;
  std::size_t taken = 0;
  for (std::size_t slot = 0; slot + 1 < slots; ++slot) {
    const double square =
        points[2 * slot] * points[2 * slot] + points[2 * slot + 1] * points[2 * slot + 1];
    starts[pairs] = static_cast<std::uint8_t>(slot);
    s[pairs] = square;
    taken = static_cast<std::size_t>(square < 1) & static_cast<std::size_t>(square > 0) & ~taken;
    pairs += taken;
  }

  alignas(64) double x[most_pairs];
  alignas(64) double y[most_pairs];
  alignas(64) double logs[most_pairs];
  for (std::size_t i = 0; i < pairs; ++i) {
    const double* const point = points + 2 * std::size_t{starts[i]};
    x[i] = point[0];
    y[i] = point[1];
    uniforms[2 * i] = (point[2] + 1) / 2;
    uniforms[2 * i + 1] = (point[3] + 1) / 2;
    logs[i] = s[i];
  }
  take_logs(std::span(logs, pairs));
  kernel::polar_normals(kernel::DiscPoints<double>{x, y, s}, logs, pairs, normals.data());

  std::size_t kept = 0;
  while (kept < pairs && std::min(normals[2 * kept], normals[2 * kept + 1]) > lowest) ++kept;
  if (kept > 0) EngineAccess::consume(rng, words_per_attempt * (starts[kept - 1] + std::size_t{2}));
  return 2 * kept;
}

}  // namespace twistate::numpy
