// Student's t, Weibull, Laplace and triangular variates. A Source is that of gamma.h.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "dialects/numpy/gamma.h"
#include "dialects/numpy/postponed.h"
#include "dialects/numpy/reals.h"

namespace twistate::numpy {

void fill_laplaces(Engine& rng, std::span<double> out, double loc, double scale);
void fill_triangulars(Engine& rng, std::span<double> out, double left, double mode, double right);

template <class Source>
[[gnu::noinline]] void fill_many_students(Source source, std::span<double> out, double shape) {
  const double root = std::sqrt(shape);
  const GammaRun<double, Source> gamma(shape, out.size());
  Postponed stream(source);
  fill_in_batches(source, out, [&](std::span<double> batch) {
    double gammas[gamma_batch];
    stream.start();
    for (std::size_t i = 0; i < batch.size(); ++i) {
      batch[i] = stream.begin_normal();
      gammas[i] = stream.begin(gamma);
    }
    stream.settle();
    stream.finish(gamma, {gammas, batch.size()});
    for (std::size_t i = 0; i < batch.size(); ++i) {
      batch[i] = root * stream.finish_normal(batch[i]) / std::sqrt(gammas[i]);
    }
  });
}

// With two degrees and uniform seeds, a value takes the words of one attempt at a gamma variate.
template <class Source>
[[gnu::noinline]] void fill_students_of_two(Source source, std::span<double> out) {
  fill_in_batches(source, out, [&](std::span<double> batch) {
    double gammas[gamma_batch];
    for (std::size_t done = 0; done < batch.size(); ++done) {
      const std::span room = batch.subspan(done, batch.size() - done - 1);
      done += source.normal_attempts(-HUGE_VAL, room, gammas + done);
      batch[done] = source.normal();
      gammas[done] = source.exponential_seed();
    }
    Source::finish_exponentials({gammas, batch.size()});
    for (std::size_t i = 0; i < batch.size(); ++i) batch[i] /= std::sqrt(gammas[i]);
  });
}

template <class Source>
void fill_students(Source source, std::span<double> out, double df) {
  require_positive("df", df);
  const double shape = df / 2;
  if constexpr (Source::has_uniform_seeds) {
    if (shape == 1 && out.size() >= least_bulk_gammas) return fill_students_of_two(source, out);
  }
  if (out.size() >= least_tabled_gammas) return fill_many_students(source, out, shape);
  const Gamma gamma(shape);
  for (double& value : out) {
    const double normal = source.normal();
    value = std::sqrt(shape) * normal / std::sqrt(gamma(source));
  }
}

template <class Source>
void fill_weibulls(Source source, std::span<double> out, double a) {
  require_non_negative("a", a);
  const auto power_of = [exponent = 1 / a](double x) { return std::pow(x, exponent); };
  if (a == 0) {
    std::ranges::fill(out, 0.0);
  } else if (out.size() < few_values) {
    for (double& value : out) value = power_of(Source::exponential_of(source.exponential_seed()));
  } else {
    fill_in_batches(source, out, [&](std::span<double> batch) {
      source.fill_exponentials(batch, 1);
      if (a == 1) return;
      if (std::ranges::find(batch, 0.0) == batch.end()) return take_powers(batch, 1 / a);
      std::ranges::transform(batch, batch.begin(), power_of);
    });
  }
}

}  // namespace twistate::numpy
