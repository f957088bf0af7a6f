// Kaiming's and Xavier's initialisers, with their arithmetic in the order of torch.nn.init.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "base/fail.h"
#include "base/names.h"
#include "twistate/pytorch.h"
#include "variates/libm_batches.h"

namespace twistate::pytorch {
namespace {

std::size_t size_of(RealSpan out) {
  return std::visit([](auto values) { return values.size(); }, out.elements);
}

// Doubles hold the products exactly, up to sizes that no memory has.
void check_shape(std::string_view call, RealSpan out, const Shape& shape) {
  double elements = 1;
  for (const std::int64_t side : shape) {
    require(side >= 0, call, ": the shape has a side of ", side);
    elements *= static_cast<double>(side);
  }
  require(elements == static_cast<double>(size_of(out)), call, ": out has ", size_of(out),
          " elements, and the shape has ", elements);
}

struct Fans {
  double in, out;
};

Fans fans_of(std::string_view call, const Shape& shape) {
  require(shape.size() >= 2, call, ": the tensor must have 2 dimensions or more, not ",
          shape.size());
  double field = 1;
  for (const std::int64_t side : std::span(shape).subspan(2)) field *= static_cast<double>(side);
  return {static_cast<double>(shape[1]) * field, static_cast<double>(shape[0]) * field};
}

double kaiming_std(std::string_view call, RealSpan out, const Shape& shape, double a,
                   std::string_view mode, std::string_view nonlinearity) {
  check_shape(call, out, shape);
  if (size_of(out) == 0) return 0;  // PyTorch then looks at nothing else
  const auto mode_is = [=](std::string_view name) {
    return std::ranges::equal(mode, name, {},
                              [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
  };
  require(mode_is("fan_in") || mode_is("fan_out"), call, ": mode is ", quote(mode),
          "; it must be fan_in or fan_out");
  const Fans fans = fans_of(call, shape);
  return calculate_gain(nonlinearity, a) / std::sqrt(mode_is("fan_in") ? fans.in : fans.out);
}

double xavier_std(std::string_view call, RealSpan out, const Shape& shape, double gain) {
  check_shape(call, out, shape);
  const Fans fans = fans_of(call, shape);
  require(fans.in + fans.out > 0, call, ": fan_in and fan_out are both 0");
  require(gain >= 0, call, ": gain is ", gain, "; it must be 0 or more");
  return gain * std::sqrt(2 / (fans.in + fans.out));
}

void uniform_with_std(Generator& generator, RealSpan out, double stddev) {
  const double bound = std::numbers::sqrt3 * stddev;
  std::visit([&](auto values) { generator.uniform_(values, -bound, bound); }, out.elements);
}

void normal_with_std(Generator& generator, RealSpan out, double stddev) {
  std::visit([&](auto values) { generator.normal_(values, 0, stddev); }, out.elements);
}

}  // namespace

double calculate_gain(std::string_view nonlinearity, double param) {
  for (const std::string_view linear : {"linear", "conv1d", "conv2d", "conv3d", "conv_transpose1d",
                                        "conv_transpose2d", "conv_transpose3d", "sigmoid"}) {
    if (nonlinearity == linear) return 1;
  }
  if (nonlinearity == "tanh") return 5.0 / 3;
  if (nonlinearity == "relu") return std::numbers::sqrt2;
  if (nonlinearity == "selu") return 0.75;
  require(nonlinearity == "leaky_relu", "nonlinearity is ", quote(nonlinearity),
          "; it must be linear, conv1d to 3d, conv_transpose1d to 3d, sigmoid, tanh, relu, "
          "leaky_relu or selu");
  // Python's ** calls pow, which now and then differs from a product.
  const double square = without_stub<double(double, double)>(std::pow)(param, 2);
  require(std::isinf(param) == std::isinf(square), "the slope ", param, " is too large to square");
  return std::sqrt(2 / (1 + square));
}

void Generator::kaiming_uniform_(RealSpan out, const Shape& shape, double a, std::string_view mode,
                                 std::string_view nonlinearity) {
  uniform_with_std(*this, out, kaiming_std("kaiming_uniform_", out, shape, a, mode, nonlinearity));
}

void Generator::kaiming_normal_(RealSpan out, const Shape& shape, double a, std::string_view mode,
                                std::string_view nonlinearity) {
  normal_with_std(*this, out, kaiming_std("kaiming_normal_", out, shape, a, mode, nonlinearity));
}

void Generator::xavier_uniform_(RealSpan out, const Shape& shape, double gain) {
  uniform_with_std(*this, out, xavier_std("xavier_uniform_", out, shape, gain));
}

void Generator::xavier_normal_(RealSpan out, const Shape& shape, double gain) {
  normal_with_std(*this, out, xavier_std("xavier_normal_", out, shape, gain));
}

}  // namespace twistate::pytorch
