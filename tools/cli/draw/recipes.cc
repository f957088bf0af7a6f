#include "draw/recipes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "dialects/cpython/calls.h"
#include "dialects/numpy/calls.h"
#include "dialects/pytorch/calls.h"
#include "dialects/r/calls.h"
#include "messages.h"
#include "sampling/calls.h"

namespace twistate::cli {
namespace {

using std::int64_t, std::uint64_t, std::uint8_t;
using Counts = std::span<int64_t>;
using Reals = std::span<double>;
using Params = const Parameters&;

template <class Generator>
concept AnEngine = std::same_as<Generator, Engine> || std::same_as<Generator, Engine64>;

template <class Generator>
struct Recipes {
  // Draws by call(generator, span, parameters), which captures nothing.
  template <class Usual, class Other = Usual, class Call>
  Recipe& add(std::string_view kind, Call /*call*/) {
    // A Bernoulli's bytes come from reals of either precision.
    constexpr bool is_either = std::is_same_v<Other, float> || std::is_same_v<Usual, uint8_t>;
    constexpr Precision precision = is_either                       ? Precision::both
                                    : std::is_same_v<Usual, double> ? Precision::float64
                                                                    : Precision::none;
    return all.emplace_back(Recipe{kind, precision, &draw<Usual, Call>, &draw<Other, Call>});
  }

  template <class Call>
  Recipe& add_with_halves(std::string_view kind, Call call) {
    Recipe& recipe = add<double, float>(kind, call);
    recipe.float16 = &draw<pytorch::Half, Call>;
    recipe.bfloat16 = &draw<pytorch::BFloat16, Call>;
    return recipe;
  }

  template <class Value, class Call>
  static void draw(AnyGenerator& generator, std::span<Value> out, Params p) {
    Call()(std::get<Generator>(generator), out, p);
  }

  std::vector<Recipe> all;
};

template <class T>
T parameter_at(Params p, std::size_t index) {
  if constexpr (std::is_same_v<T, double>) {
    return p.real(index);
  } else if constexpr (std::is_same_v<T, calls::List>) {
    return p.list(index);
  } else {
    return static_cast<T>(p.whole(index));
  }
}

template <class Callee, class... Ts, std::size_t... index>
auto call_of_row(std::index_sequence<index...> /*indices*/) {
  return []<class Generator>(Generator& g, auto out, [[maybe_unused]] Params p) {
    if constexpr (AnEngine<Generator>) {
      Callee()(g, out, parameter_at<Ts>(p, index)..., p.threads);
    } else {
      Callee()(g, out, parameter_at<Ts>(p, index)...);
    }
  };
}

// Of a call's dtypes, draw writes bytes for flags, 64 bits for integers, and every real.
template <class Generator, class Dtypes, class Call>
Recipe& add_in(Dtypes /*dtypes*/, Recipes<Generator>& recipes, std::string_view kind, Call call) {
  if constexpr (Dtypes::template has<int64_t>) {
    using Other = std::conditional_t<Dtypes::template has<uint64_t>, uint64_t, int64_t>;
    return recipes.template add<int64_t, Other>(kind, call);
  } else if constexpr (Dtypes::template has<uint8_t>) {
    return recipes.template add<uint8_t>(kind, call);
  } else if constexpr (Dtypes::template has<pytorch::Half>) {
    return recipes.add_with_halves(kind, call);
  } else if constexpr (Dtypes::template has<float>) {
    return recipes.template add<double, float>(kind, call);
  } else {
    return recipes.template add<typename Dtypes::First>(kind, call);
  }
}

template <class Parameter>
std::optional<Number> fallback_of(const Parameter& parameter) {
  using Held =
      std::conditional_t<std::is_same_v<typename Parameter::Type, double>, double, WideInteger>;
  if constexpr (requires { parameter.fallback; }) return Held{parameter.fallback};
  return std::nullopt;
}

void keep_defaults(Recipe& recipe, std::initializer_list<std::optional<Number>> fallbacks) {
  const std::size_t options = kind_named(recipe.kind).options.size();
  for (std::size_t i = options; i < fallbacks.size(); ++i) {
    if (const auto value = fallbacks.begin()[i]) recipe.defaults.push_back(*value);
  }
  if (options + recipe.defaults.size() != fallbacks.size()) {
    refuse("the options of " + quote(recipe.kind) + " are not the parameters of its row");
  }
}

template <class Generator>
void add_rows(Recipes<Generator>& recipes) {
  calls::Table<Generator>::rows([&]<class Callee, class... Row>(
                                    auto /*signature*/, Callee /*callee*/, auto dtypes,
                                    const calls::Notes& notes, Row... parameters) {
    if (notes.kind.empty()) return;
    const auto call = call_of_row<Callee, typename Row::Type...>(std::index_sequence_for<Row...>());
    Recipe& recipe = add_in(dtypes, recipes, notes.kind, call);
    recipe.uses_threads = notes.threaded;
    keep_defaults(recipe, {fallback_of(parameters)...});
  });
}

// Every index is written as int64, whatever type the library fills.
std::span<uint64_t> as_unsigned(Counts out) {
  return {reinterpret_cast<uint64_t*>(out.data()), out.size()};
}

// The least and the greatest value of `integers`.
template <class Integer>
std::pair<Integer, Integer> range_as(Params p) {
  using Limits = std::numeric_limits<Integer>;
  if (p.whole(0) < Limits::min() || p.whole(1) - 1 > Limits::max()) {
    refuse("the range from --low to --high fits neither int64 nor uint64");
  }
  return {p.whole(0), p.whole(1) - 1};
}

template <AnEngine Rng>
void add_irregular(Recipes<Rng>& recipes) {
  const auto words = [](Rng& g, auto out, Params p) { fill_words(g, out, p.threads); };
  recipes.template add<typename Rng::result_type>("words", words).uses_threads = true;
  const auto bernoulli = [](Rng& g, auto out, Params p) {
    p.float32 ? fill_bernoulli(g, out, static_cast<float>(p.real(0)), p.threads)
              : fill_bernoulli(g, out, p.real(0), p.threads);
  };
  recipes.template add<uint8_t>("bernoulli", bernoulli).uses_threads = true;
  const auto integers = []<class T>(Rng& g, std::span<T> out, Params p) {
    const auto [least, most] = range_as<T>(p);
    fill_integers_inclusive(g, out, least, most);
  };
  recipes.template add<int64_t, uint64_t>("integers", integers);
  recipes.template add<int64_t>(
      "permutation", [](Rng& g, Counts out, Params) { fill_permutation(g, as_unsigned(out)); });
  recipes.template add<int64_t>("choice", [](Rng& g, Counts out, Params p) {
    fill_choice(g, as_unsigned(out), p.weight_table.value());
  });
  recipes.template add<int64_t>("sample", [](Rng& g, Counts out, Params p) {
    fill_without_replacement(g, as_unsigned(out), static_cast<uint64_t>(p.whole(0)));
  });
  recipes.template add<int64_t>("multinomial", [](Rng& g, Counts out, Params p) {
    fill_multinomial(g, out, static_cast<int64_t>(p.whole(0)), p.list(1));
  });
  recipes.template add<double>(
      "dirichlet", [](Rng& g, Reals out, Params p) { fill_dirichlet(g, out, p.list(0)); });
  const auto gaussian = [](Rng& g, Reals out, Params p) {
    fill_multivariate_normal(g, out, p.multivariate_normal.value(), p.threads);
  };
  recipes.template add<double>("multivariate-normal", gaussian).uses_threads = true;
  const auto on_sphere = [](Rng& g, Reals out, Params p) {
    fill_on_sphere(g, out, static_cast<std::size_t>(p.whole(0)), p.threads);
  };
  recipes.template add<double>("on-sphere", on_sphere).uses_threads = true;
}

void add_irregular(Recipes<pytorch::Generator>& recipes) {
  const auto choice = [](auto& g, Counts out, Params p) {
    const std::vector<float> narrow(p.list(0).begin(), p.list(0).end());
    p.float32 ? g.multinomial(out, narrow, out.size(), true)
              : g.multinomial(out, p.list(0), out.size(), true);
  };
  recipes.add<int64_t>("choice", choice).precision = Precision::both;
  recipes.add_with_halves("truncated-normal", [](auto& g, auto out, Params p) {
    g.trunc_normal_(out, p.real(2), p.real(3), p.real(0), p.real(1));
  });
}

// NumPy takes probabilities, and leaves those that add up to nearly 1 as they are.
std::vector<double> as_probabilities(std::vector<double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (total > 0 && std::abs(total - 1) > 1e-8) {
    for (double& weight : weights) weight /= total;
  }
  return weights;
}

Reals as_float64(Reals out) { return out; }
Reals as_float64(std::span<float> /*out*/) {
  refuse("NumPy's Generator draws float32 only without a shift or a scale");
}

// `Narrow` is the narrowest dtype of the calls that neither shift nor scale.
template <class Narrow, class Generator>
void add_numpy(Recipes<Generator>& recipes) {
  recipes.template add<double, Narrow>("uniform", [](auto& g, auto out, Params p) {
    const double low = p.real(0), high = p.real(1);
    low == 0 && high == 1 ? g.random(out) : g.uniform(as_float64(out), low, high);
  });
  recipes.template add<double, Narrow>("normal", [](auto& g, auto out, Params p) {
    const double mean = p.real(0), stddev = p.real(1);
    mean == 0 && stddev == 1 ? g.standard_normal(out) : g.normal(as_float64(out), mean, stddev);
  });
  recipes.template add<double, Narrow>("exponential", [](auto& g, auto out, Params p) {
    const double rate = p.real(0);
    if (rate == 1) return g.standard_exponential(out);
    const Reals reals = as_float64(out);
    if (!(rate > 0)) refuse("--rate must be above 0, not " + real_text(rate));
    g.exponential(reals, 1 / rate);
  });
  recipes.template add<double, Narrow>("gamma", [](auto& g, auto out, Params p) {
    const double shape = p.real(0), scale = p.real(1);
    scale == 1 ? g.standard_gamma(out, shape) : g.gamma(as_float64(out), shape, scale);
  });
  recipes.template add<int64_t>("choice", [](auto& g, Counts out, Params p) {
    const std::vector<double> shares = as_probabilities(p.list(0));
    g.choice(out, shares.size(), true, std::span(shares));
  });
  recipes.template add<int64_t>(
      "sample", [](auto& g, Counts out, Params p) { g.choice(out, p.whole(0), false); });
  recipes.template add<double>("weibull", [](auto& g, Reals out, Params p) {
    const double scale = p.real(1);
    if (!(scale > 0)) refuse("--scale must be above 0, not " + real_text(scale));
    g.weibull(out, p.real(0));
    for (double& value : out) value *= scale;
  });
  recipes.template add<int64_t>("multinomial", [](auto& g, Counts out, Params p) {
    // NumPy would give every trial to the last.
    const double total = std::accumulate(p.list(1).begin(), p.list(1).end(), 0.0);
    if (!(total > 0) || std::isinf(total)) {
      refuse("--weights must have a finite sum above 0, not " + real_text(total));
    }
    g.multinomial(out, p.whole(0), as_probabilities(p.list(1)));
  });
}

void add_irregular(Recipes<numpy::RandomState>& recipes) { add_numpy<double>(recipes); }
void add_irregular(Recipes<numpy::Generator>& recipes) { add_numpy<float>(recipes); }

void add_irregular(Recipes<cpython::Random>& recipes) {
  recipes.add<int64_t>("permutation", [](auto& g, Counts out, Params) {
    std::iota(out.begin(), out.end(), int64_t{0});
    g.shuffle(out);
  });
  recipes.add<int64_t>("choice", [](auto& g, Counts out, Params p) {
    g.choices(out, p.list(0).size(), std::span(p.list(0)));
  });
}

// R counts from 1, and draw from 0.
void sample_from_0(r::Generator& g, Counts out, WideInteger n, bool replace,
                   std::span<const double> prob = {}) {
  n = std::min<WideInteger>(n, std::numeric_limits<int64_t>::max());
  g.sample(out, static_cast<int64_t>(n), replace, prob);
  for (int64_t& index : out) --index;
}

void add_irregular(Recipes<r::Generator>& recipes) {
  recipes.add<int64_t>("integers", [](auto& g, Counts out, Params p) {
    const int64_t least = range_as<int64_t>(p).first;
    sample_from_0(g, out, p.whole(1) - least, true);
    for (int64_t& value : out) value += least;
  });
  recipes.add<int64_t>(
      "permutation", [](auto& g, Counts out, Params) { sample_from_0(g, out, out.size(), false); });
  recipes.add<int64_t>("choice", [](auto& g, Counts out, Params p) {
    sample_from_0(g, out, p.list(0).size(), true, p.list(0));
  });
  recipes.add<int64_t>(
      "sample", [](auto& g, Counts out, Params p) { sample_from_0(g, out, p.whole(0), false); });
  recipes.add<double>(
      "gamma", [](auto& g, Reals out, Params p) { g.rgamma(out, p.real(0), r::Scale{p.real(1)}); });
}

}  // namespace

std::vector<Recipe> recipes_for(const AnyGenerator& generator) {
  const auto list = []<class Generator>(const Generator& /*generator*/) {
    Recipes<Generator> recipes;
    add_irregular(recipes);
    add_rows(recipes);
    return std::move(recipes.all);
  };
  return std::visit(list, generator);
}

}  // namespace twistate::cli
