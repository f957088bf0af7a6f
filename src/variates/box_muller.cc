#include "variates/box_muller.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "kernels/certain.h"
#include "kernels/pytorch_variates.h"
#include "variates/libm_batches.h"

namespace twistate {
namespace {

// Hides the argument, so that the compiler cannot merge this with a cosine into sincos.
double lone_sine(double angle) noexcept {
  const volatile double opaque = angle;
  return std::sin(opaque);
}

// Calls `fix(i)` wherever `is_missing(i)`, without a branch that would be mispredicted.
template <class IsMissing, class Fix>
void fill_gaps(std::size_t count, const IsMissing& is_missing, const Fix& fix) {
  std::uint16_t gaps[BoxMullerBatch::capacity];
  std::size_t found = 0;
  for (std::size_t i = 0; i < count; ++i) {
    gaps[found] = static_cast<std::uint16_t>(i);
    found += is_missing(i);
  }
  for (std::size_t k = 0; k < found; ++k) fix(gaps[k]);
}

}  // namespace

SineCosine libm_sine_cosine(double angle, [[maybe_unused]] TrigCalls calls) noexcept {
#ifdef __linux__
  if (calls == TrigCalls::sincos) {
    SineCosine result;
    ::sincos(angle, &result.sine, &result.cosine);
    return result;
  }
#endif
  return {lone_sine(angle), std::cos(angle)};
}

void BoxMullerBatch::transform(std::size_t pairs, TrigCalls calls) noexcept {
  alignas(64) double logs[capacity];
  std::copy_n(radials, pairs, logs);
  take_logs(std::span(logs, pairs));
  if (libm_is_predictable) {
    kernel::certain_sincos(angles, sines, cosines, pairs);
  } else {
    std::fill_n(sines, pairs, std::numeric_limits<double>::quiet_NaN());
    std::fill_n(cosines, pairs, std::numeric_limits<double>::quiet_NaN());
  }
  if (calls == TrigCalls::sincos) {
    fill_gaps(
        pairs, [&](std::size_t i) { return std::isunordered(sines[i], cosines[i]); },
        [&](std::size_t i) {
          const SineCosine both = libm_sine_cosine(angles[i], calls);
          sines[i] = both.sine;
          cosines[i] = both.cosine;
        });
  } else {
    fill_gaps(
        pairs, [&](std::size_t i) { return std::isnan(sines[i]); },
        [&](std::size_t i) { sines[i] = std::sin(angles[i]); });
    fill_gaps(
        pairs, [&](std::size_t i) { return std::isnan(cosines[i]); },
        [&](std::size_t i) { cosines[i] = std::cos(angles[i]); });
  }
  kernel::scale_by_radius(logs, sines, cosines, pairs);
}

}  // namespace twistate
