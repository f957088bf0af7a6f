// trunc_normal_, which takes uniforms through erfinv.
//
// PyTorch's builds each have their own erfinv for floats and doubles. MKL's depends on the CPU, and
// is rounded correctly except near a tie. Builds without MKL use Newton's method, which is less
// accurate. So we round correctly, and near a tie lean as Newton's method does: the result is then
// MKL's, or lies between MKL's and Newton's, and must be right wherever those agree.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "base/fail.h"
#include "dialects/pytorch/dtypes.h"
#include "kernels/inverse_erf.h"
#include "twistate/pytorch.h"
#include "variates/pieces.h"

namespace twistate::pytorch {
namespace {

// How near a tie, in ulp, MKL's AVX2 code may round the wrong way. Doubles also allow for the
// error of our nodes.
template <class Real>
constexpr double tie_margin = sizeof(Real) == 4 ? 0.001 : 0.004;

// A rational first guess and two of Newton's steps, rounded as PyTorch rounds them without MKL.
template <class Real, bool is_fused>
Real newton_erfinv(Real y) {
  const auto horner = [](Real x, double highest, auto... rest) {
    auto sum = static_cast<Real>(highest);
    for (const Real term : {static_cast<Real>(rest)...}) {
      sum = is_fused ? std::fma(sum, x, term) : sum * x + term;
    }
    return sum;
  };
  const Real size = std::abs(y);
  if (size >= 1) return y * std::numeric_limits<Real>::infinity();
  Real x = 0;
  if (size <= static_cast<Real>(0.7)) {
    x = y * horner(y * y, -0.140543331, 0.914624893, -1.645349621, 0.886226899) /
        horner(y * y, 0.012229801, -0.329097515, 1.442710462, -2.118377725, 1);
  } else {
    const Real z = std::sqrt(-std::log((1 - size) / 2));
    x = std::copysign(horner(z, 1.641345311, 3.429567803, -1.624906493, -1.970840454), y) /
        horner(z, 1.637067800, 3.543889200, 1);
  }
  const Real slope_at_0 = 2 / static_cast<Real>(std::sqrt(std::numbers::pi));
  for (int i = 0; i < 2; ++i) x -= (std::erf(x) - y) / (slope_at_0 * std::exp(-x * x));
  return x;
}

// Each node is found by Newton's method from the one before.
std::vector<kernel::ErfNode> make_nodes() {
  constexpr long double slope_at_0 = 0.886226925452758013649083741670572591L;  // sqrt(pi) / 2
  std::vector<kernel::ErfNode> nodes;
  long double x = 0;
  for (std::uint64_t i = 0; i < kernel::erf_nodes; ++i) {
    const long double rest = std::bit_cast<double>(std::bit_cast<std::uint64_t>(1.0) -
                                                   (i << (52 - kernel::erf_node_bits)));
    long double slope = 0;
    long double change = 0;
    for (int step = 0; step < 3; ++step) {
      x = static_cast<double>(x + change);
      slope = slope_at_0 * std::exp(x * x);
      const long double w = slope * (rest > 0.5L ? 1 - rest - std::erf(x) : std::erfc(x) - rest);
      change = w + x * w * w;
    }
    slope += 2 * x * slope * change;
    const auto slope_high = static_cast<double>(slope);
    nodes.push_back({{static_cast<double>(x), slope_high},
                     {static_cast<double>(change), static_cast<double>(slope - slope_high)}});
  }
  return nodes;
}

const kernel::ErfNode* nodes() {
  static const std::vector<kernel::ErfNode> made = make_nodes();
  return made.data();
}

template <class Real>
void fill_truncated(Generator& generator, std::span<Real> out, double mean, double stddev, double a,
                    double b) {
  require(stddev != 0, "trunc_normal_: std must not be 0");
  const auto centred_cdf = [=](double bound) {
    return 2 * ((1 + std::erf((bound - mean) / stddev / std::numbers::sqrt2)) / 2) - 1;
  };
  const double from = centred_cdf(a);
  const double to = centred_cdf(b);
  require(from <= to, "trunc_normal_: mean is ", mean, ", std is ", stddev, ", a is ", a,
          " and b is ", b, "; (a - mean) / std must be at most (b - mean) / std");
  for (const double bound : {a, b}) {
    require(std::isinf(bound) || std::abs(bound) <= largest_of<Real>, "trunc_normal_: the bound ",
            bound, " overflows the dtype");
  }
  const auto scale = static_cast<MathType<Real>>(stddev * std::numbers::sqrt2);
  const Real offset = narrowed<Real>(mean);
  const Real least = narrowed<Real>(a);
  const Real most = narrowed<Real>(b);
  const auto newton = generator.capability() == CpuCapability::avx2
                          ? newton_erfinv<MathType<Real>, true>
                          : newton_erfinv<MathType<Real>, false>;
  if constexpr (HalfDtype<Real>) {
    // MKL has no erfinv for these.
    map_half_uniforms(generator.engine(), out, Interval<Real>(from, to, true), [=](float y) {
      const Real scaled(Real(newton(y)) * scale);
      return std::min(std::max(Real(scaled + offset), least), most);
    });
  } else {
    const kernel::InverseErf<Real> how{nodes(), tie_margin<Real>, newton, scale, offset, least,
                                       most};
    in_pieces<chunk_words>(generator.engine(), out, [&](std::span<Real> piece) {
      generator.uniform_(piece, from, to);
      kernel::clamped_inverse_erf(piece.data(), piece.size(), how);
    });
  }
}

}  // namespace

void Generator::trunc_normal_(RealSpan out, double mean, double std, double a, double b) {
  std::visit([&](auto values) { fill_truncated(*this, values, mean, std, a, b); }, out.elements);
}

}  // namespace twistate::pytorch
