#include "variates/libm_batches.h"

#include <algorithm>
#include <cstdint>

#include "kernels/screening.h"

namespace twistate {

// The usual log1p branches on whether 1 - u is above or below sqrt(2) times a power of two. Taking
// the units range by range makes that predictable.
void scaled_logs_of_rest(const double* units, double scale, std::span<double> out) {
  constexpr double cuts[] = {0, 0.29289, 0.5, 0.64645, 1};
  constexpr std::size_t batch = 1280;
  const auto log1p = without_stub<double(double)>(std::log1p);
  while (out.size() >= 128) {
    const std::size_t count = std::min(batch, out.size());
    for (std::size_t range = 1; range < std::size(cuts); ++range) {
      std::uint64_t indices[batch];
      const std::size_t found =
          kernel::indices_between(units, count, cuts[range - 1], cuts[range], indices);
      for (const std::uint64_t i : std::span(indices, found)) out[i] = scale * log1p(-units[i]);
    }
    units += count;
    out = out.subspan(count);
  }
  for (double& value : out) value = scale * log1p(-*units++);
}

void scaled_logs_of_rest(const double* units, double scale, std::span<float> out) {
  if (!kernel::narrow_logs_of_rest(units, out.size(), scale, out.data())) return;
  for (std::size_t i = 0; i < out.size(); ++i) {
    if (std::isnan(out[i])) out[i] = static_cast<float>(scale * std::log1p(-units[i]));
  }
}

}  // namespace twistate
