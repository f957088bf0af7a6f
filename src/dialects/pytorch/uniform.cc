// The samplers that turn one uniform into one value.
#include "dialects/pytorch/uniform.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/fail.h"
#include "twistate/detail/overlap.h"
#include "twistate/pytorch.h"
#include "variates/libm_batches.h"

namespace twistate::pytorch {
namespace {

template <class Real>
void fill_uniform(Engine& rng, std::span<Real> out, double from, double to,
                  CpuCapability capability) {
  const Interval<Real> interval(from, to, !out.empty());
  draw_in_chunks<words_for<Real>>(
      rng, out.size(), [&](const std::uint32_t* words, std::size_t first, std::size_t count) {
        kernel::low_bits_uniform(words, out.data() + first, count);
        if (interval.offset != 0 || interval.scale != 1) {
          kernel::scale_and_shift(out.data() + first, count, interval.scale, interval.offset,
                                  capability == CpuCapability::avx2);
        }
      });
}

template <HalfDtype Real>
void fill_half_uniform(Engine& rng, std::span<Real> out, double from, double to) {
  map_half_uniforms(rng, out, Interval<Real>(from, to, !out.empty()), std::identity());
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
void flip_all(Engine& rng, std::span<Out> out, double p, Out heads = Out(1)) {
  require(p >= 0 && p <= 1, "bernoulli_: p is ", p, "; it must be from 0 to 1");
  const Out sides[] = {Out(0), heads};
  map_uniforms<double>(rng, out, [&sides, p](double u, std::size_t) { return sides[u < p]; });
}

template <class Out>
void fill_dropout(Engine& rng, std::span<Out> out, double p) {
  require(p >= 0 && p <= 1, "dropout_mask: p is ", p, "; it must be from 0 to 1");
  if (p == 0 || p == 1) {
    std::ranges::fill(out, narrowed<Out>(1 - p));
  } else if constexpr (RealDtype<Out>) {
    flip_all(rng, out, 1 - p, Out(1 / static_cast<MathType<Out>>(1 - p)));
  } else {
    flip_all(rng, out, 1 - p);
  }
}

template <class Real>
void fill_exponential(Engine& rng, std::span<Real> out, double lambd) {
  require(lambd > 0, "exponential_: lambd is ", lambd, "; it must be above 0");
  const double scale = -1 / lambd;
  if (out.size() < few_values) {
    for (Real& value : out) value = narrowed<Real>(scale * std::log1p(-draw_uniform<double>(rng)));
    return;
  }
  draw_uniforms<double>(rng, out.size(),
                        [&](const double* units, std::size_t first, std::size_t count) {
                          if constexpr (HalfDtype<Real>) {
                            float wide[chunk_words / 2];
                            scaled_logs_of_rest(units, scale, std::span(wide, count));
                            for (std::size_t i = 0; i < count; ++i) out[first + i] = Real(wide[i]);
                          } else {
                            scaled_logs_of_rest(units, scale, out.subspan(first, count));
                          }
                        });
}

}  // namespace

void Generator::rand(std::span<float> out) { fill_unit(engine_, out); }

void Generator::rand(std::span<double> out) { fill_unit(engine_, out); }

void Generator::rand(std::span<Half> out) { uniform_(out); }

void Generator::rand(std::span<BFloat16> out) { uniform_(out); }

void Generator::uniform_(std::span<float> out, double from, double to) {
  fill_uniform(engine_, out, from, to, capability_);
}

void Generator::uniform_(std::span<double> out, double from, double to) {
  fill_uniform(engine_, out, from, to, capability_);
}

void Generator::uniform_(std::span<Half> out, double from, double to) {
  fill_half_uniform(engine_, out, from, to);
}

void Generator::uniform_(std::span<BFloat16> out, double from, double to) {
  fill_half_uniform(engine_, out, from, to);
}

void Generator::bernoulli(std::span<float> out, std::span<const float> input) {
  flip_each(engine_, out, input);
}

void Generator::bernoulli(std::span<double> out, std::span<const double> input) {
  flip_each(engine_, out, input);
}

void Generator::bernoulli_(std::span<float> out, double p) { flip_all(engine_, out, p); }

void Generator::bernoulli_(std::span<double> out, double p) { flip_all(engine_, out, p); }

void Generator::bernoulli_(std::span<Half> out, double p) { flip_all(engine_, out, p); }

void Generator::bernoulli_(std::span<BFloat16> out, double p) { flip_all(engine_, out, p); }

void Generator::bernoulli_(std::span<std::uint8_t> out, double p) { flip_all(engine_, out, p); }

void Generator::bernoulli_(std::span<bool> out, double p) { flip_all(engine_, out, p); }

void Generator::dropout_mask(RealSpan out, double p) {
  std::visit([&](auto values) { fill_dropout(engine_, values, p); }, out.elements);
}

void Generator::dropout_mask(std::span<std::uint8_t> out, double p) {
  fill_dropout(engine_, out, p);
}

void Generator::dropout_mask(std::span<bool> out, double p) { fill_dropout(engine_, out, p); }

void Generator::exponential_(std::span<float> out, double lambd) {
  fill_exponential(engine_, out, lambd);
}

void Generator::exponential_(std::span<double> out, double lambd) {
  fill_exponential(engine_, out, lambd);
}

void Generator::exponential_(std::span<Half> out, double lambd) {
  fill_exponential(engine_, out, lambd);
}

void Generator::exponential_(std::span<BFloat16> out, double lambd) {
  fill_exponential(engine_, out, lambd);
}

}  // namespace twistate::pytorch
