// The samplers that turn one uniform into one value.
#include "dialects/pytorch/uniform.h"

#include <cmath>
#include <limits>

#include "base/fail.h"
#include "twistate/overlap.h"
#include "twistate/pytorch.h"
#include "variates/libm_batches.h"

namespace twistate::pytorch {
namespace {

template <class Real>
void fill_uniform(Engine& rng, std::span<Real> out, double from, double to,
                  CpuCapability capability) {
  constexpr double largest = std::numeric_limits<Real>::max();
  require(from >= -largest && to <= largest && from <= to && to - from <= largest,
          "uniform_: from is ", from, " and to is ", to,
          "; they must be in order, and they and their difference finite in the dtype");
  const auto offset = static_cast<Real>(from);
  const Real scale = static_cast<Real>(to) - offset;
  require(out.empty() || scale <= largest, "uniform_: to - from overflows the dtype");
  draw_in_chunks<words_for<Real>>(
      rng, out.size(), [&](const std::uint32_t* words, std::size_t first, std::size_t count) {
        kernel::low_bits_uniform(words, out.data() + first, count);
        if (offset != 0 || scale != 1) {
          kernel::scale_and_shift(out.data() + first, count, scale, offset,
                                  capability == CpuCapability::avx2);
        }
      });
}

template <class Real>
void fill_unit(Engine& rng, std::span<Real> out) {
  if (out.size() == 1) {
    out[0] = draw_uniform<Real>(rng);
  } else {
    fill_uniform(rng, out, 0, 1, CpuCapability::avx2);
  }
}

// A table, since compilers turn a conversion from bool into a branch that cannot be predicted.
template <class Out>
constexpr Out outcomes[] = {0, 1};

template <class Real>
void flip_each(Engine& rng, std::span<Real> out, std::span<const Real> input) {
  require(out.size() == input.size(), "bernoulli: out has ", out.size(), " elements and input has ",
          input.size());
  detail::require_apart("bernoulli", out, "input", input, true);
  const std::size_t unchecked = surely_up_to(input, Real{1}) ? 0 : input.size();
  for (std::size_t i = 0; i < unchecked; ++i) {
    require(input[i] >= 0 && input[i] <= 1, "bernoulli: input[", i, "] is ", input[i],
            "; it must be from 0 to 1");
  }
  map_uniforms<Real>(rng, out, [=](Real u, std::size_t i) { return outcomes<Real>[u < input[i]]; });
}

template <class Out>
void flip_all(Engine& rng, std::span<Out> out, double p) {
  require(p >= 0 && p <= 1, "bernoulli_: p is ", p, "; it must be from 0 to 1");
  map_uniforms<double>(rng, out, [=](double u, std::size_t) { return outcomes<Out>[u < p]; });
}

template <class Real>
void fill_exponential(Engine& rng, std::span<Real> out, double lambd) {
  require(lambd > 0, "exponential_: lambd is ", lambd, "; it must be above 0");
  const double scale = -1 / lambd;
  if (out.size() < few_values) {
    for (Real& value : out)
      value = static_cast<Real>(scale * std::log1p(-draw_uniform<double>(rng)));
    return;
  }
  draw_uniforms<double>(rng, out.size(),
                        [&](const double* units, std::size_t first, std::size_t count) {
                          scaled_logs_of_rest(units, scale, out.subspan(first, count));
                        });
}

}  // namespace

void Generator::rand(std::span<float> out) { fill_unit(engine_, out); }

void Generator::rand(std::span<double> out) { fill_unit(engine_, out); }

void Generator::uniform_(std::span<float> out, double from, double to) {
  fill_uniform(engine_, out, from, to, capability_);
}

void Generator::uniform_(std::span<double> out, double from, double to) {
  fill_uniform(engine_, out, from, to, capability_);
}

void Generator::bernoulli(std::span<float> out, std::span<const float> input) {
  flip_each(engine_, out, input);
}

void Generator::bernoulli(std::span<double> out, std::span<const double> input) {
  flip_each(engine_, out, input);
}

void Generator::bernoulli_(std::span<float> out, double p) { flip_all(engine_, out, p); }

void Generator::bernoulli_(std::span<double> out, double p) { flip_all(engine_, out, p); }

void Generator::bernoulli_(std::span<std::uint8_t> out, double p) { flip_all(engine_, out, p); }

void Generator::bernoulli_(std::span<bool> out, double p) { flip_all(engine_, out, p); }

void Generator::exponential_(std::span<float> out, double lambd) {
  fill_exponential(engine_, out, lambd);
}

void Generator::exponential_(std::span<double> out, double lambd) {
  fill_exponential(engine_, out, lambd);
}

}  // namespace twistate::pytorch
