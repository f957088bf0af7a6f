#include "draw/recipes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <type_traits>

#include "messages.h"
#include "twistate/distributions.h"
#include "twistate/shuffle.h"

namespace twistate::cli {
namespace {

using Counts = std::span<std::int64_t>;
using Reals = std::span<double>;
using Params = const Parameters&;

// These three turn `call(generator, out, parameters)`, which captures nothing, into Recipe::make.
template <class Value, class Call>
constexpr auto filling(Call /*call*/) {
  return [](auto& generator, Params parameters) -> AnyFill {
    return Fill<Value>([&](std::span<Value> out) { Call()(generator, out, parameters); });
  };
}

template <class Call>
constexpr auto filling_either_real(Call /*call*/) {
  return [](auto& generator, Params parameters) {
    return parameters.float32 ? filling<float>(Call())(generator, parameters)
                              : filling<double>(Call())(generator, parameters);
  };
}

template <class Call>
constexpr auto filling_either_integer(Call /*call*/) {
  return [](auto& generator, Params parameters) {
    return parameters.least >= 0 && parameters.bound > WideInteger{1} << 63
               ? filling<std::uint64_t>(Call())(generator, parameters)
               : filling<std::int64_t>(Call())(generator, parameters);
  };
}

template <class Span>
auto as_element_of(Span /*out*/, double value) {
  return static_cast<typename Span::value_type>(value);
}

// Every index is written as int64, whatever type the library fills.
std::span<std::uint64_t> as_unsigned(Counts out) {
  return {reinterpret_cast<std::uint64_t*>(out.data()), out.size()};
}

void shift(Counts out, std::int64_t offset) {
  for (std::int64_t& value : out) value += offset;
}

template <class Integer>
void require_range_fits(Params p) {
  using Limits = std::numeric_limits<Integer>;
  if (p.least < Limits::min() || p.bound - 1 > Limits::max()) {
    refuse("the range from --low to --high fits neither int64 nor uint64");
  }
}

// NumPy takes probabilities, and leaves those that add up to nearly 1 as they are.
std::vector<double> as_probabilities(std::vector<double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (total > 0 && std::abs(total - 1) > 1e-8) {
    for (double& weight : weights) weight /= total;
  }
  return weights;
}

double scale_of(double rate) {
  if (!(rate > 0)) refuse("--rate must be above 0, not " + real_text(rate));
  return 1 / rate;
}

// What RandomState and Generator spell alike.
template <class Generator>
Recipes<Generator> with_common_numpy_recipes(Recipes<Generator> own) {
  own.insert(own.end(),
             {{"permutation", Dtypes::none,
               filling<std::int64_t>([](auto& g, Counts out, Params) { g.permutation(out); })},
              {"poisson", Dtypes::none, filling<std::int64_t>([](auto& g, Counts out, Params p) {
                 g.poisson(out, p.mean);
               })},
              {"binomial", Dtypes::none, filling<std::int64_t>([](auto& g, Counts out, Params p) {
                 g.binomial(out, p.trials, p.p);
               })},
              {"choice", Dtypes::none, filling<std::int64_t>([](auto& g, Counts out, Params p) {
                 const std::vector<double> shares = as_probabilities(p.weights);
                 g.choice(out, shares.size(), true, std::span(shares));
               })},
              {"sample", Dtypes::none, filling<std::int64_t>([](auto& g, Counts out, Params p) {
                 g.choice(out, p.population, false);
               })},
              {"beta", Dtypes::float64,
               filling<double>([](auto& g, Reals out, Params p) { g.beta(out, p.a, p.b); })},
              {"lognormal", Dtypes::float64, filling<double>([](auto& g, Reals out, Params p) {
                 g.lognormal(out, p.mean, p.stddev);
               })}});
  return own;
}

// Generator has float32 only in the calls that neither shift nor scale.
template <class Span, class Standard, class General>
void standard_or_general(Span out, bool is_standard, Standard standard, General general) {
  if (is_standard) {
    standard();
  } else if constexpr (std::is_same_v<Span, Reals>) {
    general(out);
  } else {
    refuse("NumPy's Generator draws float32 only without a shift or a scale");
  }
}

}  // namespace

Recipes<Engine> native_recipes() {
  return {
      {"uniform", Dtypes::both, filling_either_real([](Engine& g, auto out, Params p) {
         fill_uniform(g, out, as_element_of(out, p.low), as_element_of(out, p.high), p.threads);
       }),
       true},
      {"normal", Dtypes::both, filling_either_real([](Engine& g, auto out, Params p) {
         fill_normal(g, out, as_element_of(out, p.mean), as_element_of(out, p.stddev), p.threads);
       }),
       true},
      {"integers", Dtypes::none, filling_either_integer([](Engine& g, auto out, Params p) {
         using Integer = typename decltype(out)::value_type;
         require_range_fits<Integer>(p);
         fill_integers_inclusive(g, out, static_cast<Integer>(p.least),
                                 static_cast<Integer>(p.bound - 1));
       })},
      {"permutation", Dtypes::none, filling<std::int64_t>([](Engine& g, Counts out, Params) {
         fill_permutation(g, as_unsigned(out));
       })},
      {"exponential", Dtypes::both, filling_either_real([](Engine& g, auto out, Params p) {
         fill_exponential(g, out, as_element_of(out, p.rate), p.threads);
       }),
       true},
      {"bernoulli", Dtypes::both, filling<std::uint8_t>([](Engine& g, auto out, Params p) {
         p.float32 ? fill_bernoulli(g, out, static_cast<float>(p.p), p.threads)
                   : fill_bernoulli(g, out, p.p, p.threads);
       }),
       true},
      {"gamma", Dtypes::float64, filling<double>([](Engine& g, Reals out, Params p) {
         fill_gamma(g, out, p.shape, p.scale);
       })},
      {"poisson", Dtypes::none, filling<std::int64_t>([](Engine& g, Counts out, Params p) {
         fill_poisson(g, out, p.mean);
       })},
      {"binomial", Dtypes::none, filling<std::int64_t>([](Engine& g, Counts out, Params p) {
         fill_binomial(g, out, p.trials, p.p);
       })},
      {"choice", Dtypes::none,
       [](Engine& g, Params p) -> AnyFill {
         return Fill<std::int64_t>([&g, table = WeightTable(p.weights)](Counts out) {
           fill_choice(g, as_unsigned(out), table);
         });
       }},
      {"sample", Dtypes::none, filling<std::int64_t>([](Engine& g, Counts out, Params p) {
         fill_without_replacement(g, as_unsigned(out), static_cast<std::uint64_t>(p.population));
       })},
      {"beta", Dtypes::float64,
       filling<double>([](Engine& g, Reals out, Params p) { fill_beta(g, out, p.a, p.b); })},
      {"log-uniform", Dtypes::both, filling_either_real([](Engine& g, auto out, Params p) {
         fill_log_uniform(g, out, as_element_of(out, p.low), as_element_of(out, p.high), p.threads);
       }),
       true}};
}

Recipes<pytorch::Generator> pytorch_recipes() {
  return {
      {"uniform", Dtypes::both,
       filling_either_real([](auto& g, auto out, Params p) { g.uniform_(out, p.low, p.high); })},
      {"normal", Dtypes::both,
       filling_either_real([](auto& g, auto out, Params p) { g.normal_(out, p.mean, p.stddev); })},
      {"integers", Dtypes::none, filling<std::int64_t>([](auto& g, Counts out, Params p) {
         g.randint(out, p.least, p.bound);
       })},
      {"permutation", Dtypes::none,
       filling<std::int64_t>([](auto& g, Counts out, Params) { g.randperm(out); })},
      {"exponential", Dtypes::both,
       filling_either_real([](auto& g, auto out, Params p) { g.exponential_(out, p.rate); })},
      {"bernoulli", Dtypes::both,
       filling<std::uint8_t>([](auto& g, auto out, Params p) { g.bernoulli_(out, p.p); })},
      {"choice", Dtypes::both, filling<std::int64_t>([](auto& g, Counts out, Params p) {
         if (p.float32) {
           const std::vector<float> weights(p.weights.begin(), p.weights.end());
           g.multinomial(out, weights, out.size(), true);
         } else {
           g.multinomial(out, p.weights, out.size(), true);
         }
       })}};
}

Recipes<numpy::RandomState> numpy_recipes() {
  return with_common_numpy_recipes<numpy::RandomState>(
      {{"uniform", Dtypes::float64,
        filling<double>([](auto& g, Reals out, Params p) { g.uniform(out, p.low, p.high); })},
       {"normal", Dtypes::float64, filling<double>([](auto& g, Reals out, Params p) {
          p.mean == 0 && p.stddev == 1 ? g.standard_normal(out) : g.normal(out, p.mean, p.stddev);
        })},
       {"integers", Dtypes::none, filling_either_integer([](auto& g, auto out, Params p) {
          g.randint(out, p.least, p.bound);
        })},
       {"exponential", Dtypes::float64, filling<double>([](auto& g, Reals out, Params p) {
          g.exponential(out, scale_of(p.rate));
        })},
       {"gamma", Dtypes::float64,
        filling<double>([](auto& g, Reals out, Params p) { g.gamma(out, p.shape, p.scale); })}});
}

Recipes<numpy::Generator> numpy_generator_recipes() {
  return with_common_numpy_recipes<numpy::Generator>(
      {{"uniform", Dtypes::both, filling_either_real([](auto& g, auto out, Params p) {
          standard_or_general(
              out, p.low == 0 && p.high == 1, [&] { g.random(out); },
              [&](Reals reals) { g.uniform(reals, p.low, p.high); });
        })},
       {"normal", Dtypes::both, filling_either_real([](auto& g, auto out, Params p) {
          standard_or_general(
              out, p.mean == 0 && p.stddev == 1, [&] { g.standard_normal(out); },
              [&](Reals reals) { g.normal(reals, p.mean, p.stddev); });
        })},
       {"integers", Dtypes::none, filling_either_integer([](auto& g, auto out, Params p) {
          g.integers(out, p.least, p.bound);
        })},
       {"exponential", Dtypes::both, filling_either_real([](auto& g, auto out, Params p) {
          standard_or_general(
              out, p.rate == 1, [&] { g.standard_exponential(out); },
              [&](Reals reals) { g.exponential(reals, scale_of(p.rate)); });
        })},
       {"gamma", Dtypes::both, filling_either_real([](auto& g, auto out, Params p) {
          standard_or_general(
              out, p.scale == 1, [&] { g.standard_gamma(out, p.shape); },
              [&](Reals reals) { g.gamma(reals, p.shape, p.scale); });
        })}});
}

Recipes<cpython::Random> cpython_recipes() {
  return {{"uniform", Dtypes::float64,
           filling<double>([](auto& g, Reals out, Params p) { g.uniform(out, p.low, p.high); })},
          {"normal", Dtypes::float64,
           filling<double>([](auto& g, Reals out, Params p) { g.gauss(out, p.mean, p.stddev); })},
          {"integers", Dtypes::none, filling_either_integer([](auto& g, auto out, Params p) {
             g.randrange(out, p.least, p.bound);
           })},
          {"permutation", Dtypes::none, filling<std::int64_t>([](auto& g, Counts out, Params) {
             std::iota(out.begin(), out.end(), std::int64_t{0});
             g.shuffle(out);
           })},
          {"exponential", Dtypes::float64,
           filling<double>([](auto& g, Reals out, Params p) { g.expovariate(out, p.rate); })},
          {"choice", Dtypes::none, filling<std::int64_t>([](auto& g, Counts out, Params p) {
             g.choices(out, p.weights.size(), std::span(p.weights));
           })},
          {"sample", Dtypes::none, filling<std::int64_t>([](auto& g, Counts out, Params p) {
             g.sample(out, p.population);
           })}};
}

// R counts from 1, and draw from 0.
Recipes<r::Generator> r_recipes() {
  return {{"uniform", Dtypes::float64,
           filling<double>([](auto& g, Reals out, Params p) { g.runif(out, p.low, p.high); })},
          {"normal", Dtypes::float64,
           filling<double>([](auto& g, Reals out, Params p) { g.rnorm(out, p.mean, p.stddev); })},
          {"integers", Dtypes::none, filling<std::int64_t>([](auto& g, Counts out, Params p) {
             require_range_fits<std::int64_t>(p);
             const WideInteger size =
                 std::min<WideInteger>(p.bound - p.least, std::numeric_limits<std::int64_t>::max());
             g.sample(out, static_cast<std::int64_t>(size), true);
             shift(out, -1);
             shift(out, static_cast<std::int64_t>(p.least));
           })},
          {"permutation", Dtypes::none, filling<std::int64_t>([](auto& g, Counts out, Params) {
             g.sample(out, static_cast<std::int64_t>(out.size()));
             shift(out, -1);
           })},
          {"exponential", Dtypes::float64,
           filling<double>([](auto& g, Reals out, Params p) { g.rexp(out, p.rate); })},
          {"gamma", Dtypes::float64, filling<double>([](auto& g, Reals out, Params p) {
             g.rgamma(out, p.shape, r::Scale{p.scale});
           })},
          {"poisson", Dtypes::none,
           filling<std::int64_t>([](auto& g, Counts out, Params p) { g.rpois(out, p.mean); })},
          {"binomial", Dtypes::none, filling<std::int64_t>([](auto& g, Counts out, Params p) {
             g.rbinom(out, static_cast<double>(p.trials), p.p);
           })},
          {"choice", Dtypes::none, filling<std::int64_t>([](auto& g, Counts out, Params p) {
             g.sample(out, static_cast<std::int64_t>(p.weights.size()), true, p.weights);
             shift(out, -1);
           })},
          {"sample", Dtypes::none, filling<std::int64_t>([](auto& g, Counts out, Params p) {
             g.sample(out, p.population);
             shift(out, -1);
           })}};
}

}  // namespace twistate::cli
