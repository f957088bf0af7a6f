// Our own samplers. sampler_peers.cc and sampler_peers.py time the peers under the same names.
#include "parameters.h"
#include "twistate/shuffle.h"

namespace twistate::bench {
namespace {

// Among them is a length on each side of those at which fills change their method.
constexpr std::size_t short_lengths[] = {1, 3, 8, 32, 48, 64, 128};
constexpr std::size_t short_total = 1152;  // a multiple of each

template <class T>
void add_fill(const std::string& work, const auto& fill, std::size_t count = in_cache) {
  add<T>(work + "/twistate", count, Engine(), fill);
  add<T>(work + ", 64/twistate", count, Engine64(), fill);
}

// `draw(rng, i)` gives element i, and `fill(rng, out, i)` those from i on.
template <class T>
void add_short(const std::string& work, const auto& draw, const auto& fill) {
  add<T>(work + ", short/single draws", short_total, Engine(), [=](Engine& rng, auto out) {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = static_cast<T>(draw(rng, i));
  });
  for (const std::size_t length : short_lengths) {
    add<T>(work + ", short/fills of " + std::to_string(length), short_total, Engine(),
           [=](Engine& rng, auto out) {
             for (std::size_t i = 0; i < out.size(); i += length) {
               fill(rng, out.subspan(i, length), i);
             }
           });
  }
}

// `draw(rng, v)` and `fill(rng, out, v)` take parameters that depend on v, which is near 1.
template <class T>
void add_sampler(const std::string& work, auto draw, auto fill) {
  const volatile double unknown = 1;  // so that no parameter is folded into a loop
  const double v = unknown;
  add_fill<T>(work, [=](auto& rng, auto out) { fill(rng, out, v); });
  add_changing<T, Engine>(work + ", single/twistate", draw);
  add_changing<T, Engine64>(work + ", single 64/twistate", draw);
  add_short<T>(
      work, [=](Engine& rng, std::size_t) { return draw(rng, v); },
      [=](Engine& rng, auto out, std::size_t) { fill(rng, out, v); });
}

// The same for a fill that takes arrays of parameters.
template <class T>
void add_each(const std::string& work, auto draw, auto fill, const auto&... arrays) {
  const auto fill_from = [=](auto& rng, auto out, std::size_t i) {
    fill(rng, out, std::span(arrays).subspan(i, out.size())...);
  };
  add_fill<T>(work, [=](auto& rng, auto out) { fill_from(rng, out, 0); });
  add_short<T>(
      work, [=](Engine& rng, std::size_t i) { return draw(rng, arrays[i]...); }, fill_from);
}

#define TWISTATE_ADD_NAMED(work, T, single, bulk, ...)                                          \
  add_sampler<T>(                                                                               \
      work,                                                                                     \
      [=](auto& rng, [[maybe_unused]] double v) { return twistate::single(rng, __VA_ARGS__); }, \
      [=](auto& rng, auto out, [[maybe_unused]] double v) { bulk(rng, out, __VA_ARGS__); })
#define TWISTATE_ADD(work, T, name, ...) TWISTATE_ADD_NAMED(work, T, name, fill_##name, __VA_ARGS__)
#define TWISTATE_ADD_EACH(work, T, name, ...)                     \
  add_each<T>(                                                    \
      work, [](auto&&... all) { return twistate::name(all...); }, \
      [](auto&&... all) { fill_##name(all...); }, __VA_ARGS__)

void add_reals() {
  TWISTATE_ADD("uniform float", float, uniform, static_cast<float>(v - 1), static_cast<float>(v));
  TWISTATE_ADD("uniform double", double, uniform, v - 1, v);
  TWISTATE_ADD("normal float", float, normal, static_cast<float>(v - 1), static_cast<float>(v));
  TWISTATE_ADD("normal double", double, normal, v - 1, v);
  TWISTATE_ADD("exponential float", float, exponential, static_cast<float>(v));
  TWISTATE_ADD("exponential double", double, exponential, v);
  TWISTATE_ADD("log uniform", double, log_uniform, v, 1000.0);
  TWISTATE_ADD("gamma 2.5", double, gamma, 2.5 * v, 1.0);
  TWISTATE_ADD("gamma 0.5", double, gamma, 0.5 * v, 1.0);
  TWISTATE_ADD("beta 2, 5", double, beta, 2 * v, 5.0);
  TWISTATE_ADD("chi squared 5", double, chi_squared, 5 * v);
  TWISTATE_ADD("lognormal", double, lognormal, v, 0.5);
  TWISTATE_ADD("weibull 1.5", double, weibull, 1.5 * v, 2.0);
  TWISTATE_ADD("student t 5", double, student_t, 5 * v);
  TWISTATE_ADD("truncated normal -1 to 2", double, truncated_normal, -v, 2.0, 0.0, 1.0);
  TWISTATE_ADD("truncated normal 3 to 9", double, truncated_normal, 3 * v, 9.0, 0.0, 1.0);
}

void add_counts() {
  using std::int32_t, std::int64_t;
  TWISTATE_ADD_NAMED("integers", int32_t, integer, fill_integers, 0,
                     static_cast<int32_t>(1000 * v));
  TWISTATE_ADD_NAMED("integers below 10^12", int64_t, integer, fill_integers, 0,
                     static_cast<int64_t>(1e12 * v));
  TWISTATE_ADD("bernoulli", std::uint8_t, bernoulli, 0.3 * v);
  TWISTATE_ADD("poisson 4", int64_t, poisson, 4 * v);
  TWISTATE_ADD("poisson 100", int64_t, poisson, 100 * v);
  TWISTATE_ADD("binomial 20, 0.3", int64_t, binomial, 20, 0.3 * v);
  TWISTATE_ADD("binomial 1000, 0.3", int64_t, binomial, 1000, 0.3 * v);
  TWISTATE_ADD("geometric 0.3", int64_t, geometric, 0.3 * v);
  TWISTATE_ADD("negative binomial 3, 0.3", int64_t, negative_binomial, 3, 0.3 * v);
}

void add_choices() {
  static const WeightTable table(around(1, 1000));
  TWISTATE_ADD("choice of 1000", std::uint64_t, choice, table);
  add_fill<std::uint32_t>("permutation", [](auto& rng, auto out) { fill_permutation(rng, out); });
  add_fill<double>("shuffle", [](auto& rng, auto out) { shuffle(rng, out); });
  for (const int digits : {6, 9}) {
    add_fill<std::uint64_t>("without replacement from 10^" + std::to_string(digits),
                            [population = std::llround(std::pow(10, digits))](auto& rng, auto out) {
                              fill_without_replacement(rng, out, population);
                            });
  }
}

void add_per_element() {
  TWISTATE_ADD_EACH("each normal", double, normal, around(1), around(2));
  TWISTATE_ADD_EACH("each bernoulli", std::uint8_t, bernoulli, around(0.3));
  for (const int mean : {4, 100}) {
    TWISTATE_ADD_EACH("each poisson " + std::to_string(mean), std::int64_t, poisson, around(mean));
  }
  for (const int trials : {20, 1000}) {
    TWISTATE_ADD_EACH("each binomial " + std::to_string(trials) + ", 0.3", std::int64_t, binomial,
                      around<std::int64_t>(trials), around(0.3));
  }
}

void add_vectors() {
  const std::vector<double> mean = around(1, categories);
  for (const int trials : {20, 1000}) {
    add_fill<std::int64_t>("multinomial " + std::to_string(trials),
                           [=](auto& rng, auto out) { fill_multinomial(rng, out, trials, mean); });
  }
  add_fill<double>("dirichlet 2.5", [shapes = around(2.5, categories)](auto& rng, auto out) {
    fill_dirichlet(rng, out, shapes);
  });
  std::vector<double> covariance(categories * categories, 0.5);
  for (std::size_t i = 0; i < categories; ++i) covariance[i * categories + i] += 1;
  add_fill<double>("multivariate normal",
                   [law = MultivariateNormal(mean, covariance)](auto& rng, auto out) {
                     fill_multivariate_normal(rng, out, law);
                   });
  for (const std::size_t dimensions : {3, 16}) {
    add_fill<double>(
        "sphere " + std::to_string(dimensions),
        [=](auto& rng, auto out) { fill_on_sphere(rng, out, dimensions); },
        in_cache / dimensions * dimensions);
  }
}

}  // namespace

void add_cases() {
  add_reals();
  add_counts();
  add_choices();
  add_per_element();
  add_vectors();
  add_sampler_peers();
}

}  // namespace twistate::bench
