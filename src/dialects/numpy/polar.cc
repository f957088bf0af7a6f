#include "dialects/numpy/polar.h"

#include <cmath>
#include <utility>

#include "dialects/numpy/reals.h"
#include "kernels/unit_disc.h"
#include "variates/polar.h"

namespace twistate::numpy {
namespace {

constexpr std::size_t words_per_attempt = 4;
constexpr std::size_t chunk_attempts = chunk_words / words_per_attempt;

// Returns how many pairs it wrote. The logarithm has to be libm's, so it gets a loop to itself.
std::size_t convert_attempts(const std::uint32_t* words, std::size_t attempts, double* out) {
  alignas(64) double scratch[2 * chunk_attempts];
  alignas(64) double x[chunk_attempts];
  alignas(64) double y[chunk_attempts];
  alignas(64) double s[chunk_attempts];
  const kernel::DiscPoints<double> points{x, y, s};
  kernel::uniform_53_bits(words, scratch, 2 * attempts, -1, 2);
  const std::size_t kept = kernel::keep_points_in_disc(scratch, attempts, 1 - 0x1p-53, points);
  for (std::size_t i = 0; i < kept; ++i) scratch[i] = std::log(s[i]);
  kernel::polar_normals(points, scratch, kept, out);
  return kept;
}

}  // namespace

double draw_polar_normal(Engine& rng, std::optional<double>& spare) noexcept {
  if (const std::optional<double> waiting = std::exchange(spare, std::nullopt)) return *waiting;
  const auto [first, second] = polar_pair([&rng] { return twistate::uniform<double>(rng); });
  spare = first;
  return second;
}

void fill_polar_normals(Engine& rng, std::optional<double>& spare, std::span<double> out) {
  if (out.size() > 2 * few_values) {
    const Stoppable stoppable(rng, out.size(), &spare, bulk_stride);
    if (spare) {
      out[0] = draw_polar_normal(rng, spare);
      out = out.subspan(1);
    }
    draw_until_full<words_per_attempt>(
        rng, out.size() / 2, [&](auto words, std::size_t attempts, std::size_t pairs_done) {
          return convert_attempts(words, attempts, out.data() + 2 * pairs_done);
        });
    out = out.last(out.size() % 2);
  }
  for (double& value : out) value = draw_polar_normal(rng, spare);
}

}  // namespace twistate::numpy
