#include "variates/libm_batches.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kernels/certain.h"

namespace twistate {
namespace {

auto libm_log() { return without_stub<double(double)>(std::log); }

// `predict(values, count, left)` is a kernel of certain.h. It gets only whole vectors.
template <class Predict, class Call>
void predict_or_call(std::span<double> values, const Predict& predict, const Call& call) {
  constexpr std::size_t batch = kernel::most_certain;
  while (libm_is_predictable && values.size() >= 16) {
    const std::size_t count = std::min(batch, values.size() / 8 * 8);
    std::uint64_t left[batch];
    for (const std::size_t i : std::span(left, predict(values.data(), count, left))) {
      values[i] = call(values[i]);
    }
    values = values.subspan(count);
  }
  for (double& value : values) value = call(value);
}

}  // namespace

void take_logs(std::span<double> values) {
  predict_or_call(values, kernel::certain_log, libm_log());
}

void take_logs_amid_scalar_code(std::span<double> values) {
  predict_or_call(values, kernel::certain_log_amid_scalar_code, libm_log());
}

void take_logs(std::span<float> values) {
  std::ranges::transform(values, values.begin(), without_stub<float(float)>(::logf));
}

void take_powers(std::span<double> values, double exponent) {
  const auto pow = without_stub<double(double, double)>(std::pow);
  predict_or_call(
      values,
      [=](double* first, std::size_t count, std::uint64_t* left) {
        return kernel::certain_pow(first, count, exponent, left);
      },
      [=](double value) { return pow(value, exponent); });
}

void take_powers(std::span<float> values, float exponent) {
  const auto pow = without_stub<float(float, float)>(::powf);
  for (float& value : values) value = pow(value, exponent);
}

// The usual log1p branches on whether 1 - u is above or below sqrt(2) times a power of two.
void scaled_logs_of_rest(const double* units, double scale, std::span<double> out) {
  const auto log1p = without_stub<double(double)>(std::log1p);
  const auto convert = [=](std::size_t i) { out[i] = scale * log1p(-units[i]); };
  if (out.size() >= 128) {
    return for_each_by_range<double>({units, out.size()}, {0, 0.29289, 0.5, 0.64645, 1}, convert);
  }
  for (std::size_t i = 0; i < out.size(); ++i) convert(i);
}

void scaled_logs_of_rest(const double* units, double scale, std::span<float> out) {
  if (!kernel::narrow_logs_of_rest(units, out.size(), scale, out.data())) return;
  for (std::size_t i = 0; i < out.size(); ++i) {
    if (std::isnan(out[i])) out[i] = static_cast<float>(scale * std::log1p(-units[i]));
  }
}

}  // namespace twistate
