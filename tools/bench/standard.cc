// libstdc++'s distributions on std's engines, against twistate::libstdcxx on ours.
#include <algorithm>
#include <random>

#include "cases.h"
#include "twistate/libstdcxx.h"

namespace twistate::bench {
namespace {

constexpr std::size_t count = 4096;

// `make(v)` gives a distribution whose parameters depend on v, which runs from 1 to 2.
template <class Rng, class Make>
void add_draws(const std::string& work, const std::string& who, Make make) {
  using T = typename decltype(make(1.0))::result_type;
  using Stored = std::conditional_t<std::is_same_v<T, bool>, char, T>;
  const volatile double unknown = 1;  // so that no parameter is folded into the loop
  add<Stored>(work + "/" + who, count, Rng(), [fixed = make(unknown)](Rng& rng, auto out) {
    auto distribution = fixed;
    for (Stored& value : out) value = distribution(rng);
  });
  add<Stored>(work + " changing/" + who, count, Rng(), [make](Rng& rng, auto out) {
    double v = 1;
    for (Stored& value : out) value = make(v += 1.0 / count)(rng);
  });
}

template <class Make>
void add_fill(const std::string& work, Make make) {
  using T = typename decltype(make(1.0))::result_type;
  using Stored = std::conditional_t<std::is_same_v<T, bool>, char, T>;
  add<Stored>(work + "/fill", in_cache, mt19937(), [fixed = make(1.0)](mt19937& rng, auto out) {
    auto distribution = fixed;
    distribution.fill(rng, reinterpret_cast<T*>(out.data()), out.size());
  });
}

void add_distribution(const std::string& work, auto theirs, auto ours) {
  add_draws<std::mt19937>(work, "std", theirs);
  add_draws<mt19937>(work, "twistate", ours);
  add_draws<std::mt19937_64>(work + " 64", "std", theirs);
  add_draws<mt19937_64>(work + " 64", "twistate", ours);
  add_fill(work, ours);
}

// Runs of `run` draws of one kind, with a uniform after each.
template <class Rng, class Kind, class Uniform>
void add_runs(const std::string& work_and_who, std::size_t run) {
  add<double>(work_and_who, count, Rng(), [run](Rng& rng, auto out) {
    Kind kind;
    Uniform uniform;
    for (std::size_t i = 0; i + run < out.size();) {
      for (std::size_t k = 0; k < run; ++k) out[i++] = kind(rng);
      out[i++] = uniform(rng);
    }
  });
}

template <class Rng>
void add_shuffle(const std::string& who, auto shuffle) {
  add<int>("standard shuffle/" + who, count, Rng(), shuffle);
}

}  // namespace

#define TWISTATE_ADD(title, ...)                                    \
  add_distribution(                                                 \
      "standard " title, [](double v) { return std::__VA_ARGS__; }, \
      [](double v) { return libstdcxx::__VA_ARGS__; })
#define TWISTATE_ADD_RUNS(kind, run)                                                           \
  add_runs<std::mt19937, std::kind##_distribution<>, std::uniform_real_distribution<>>(        \
      "standard " #run " " #kind ", then a uniform/std", run);                                 \
  add_runs<mt19937, libstdcxx::kind##_distribution<>, libstdcxx::uniform_real_distribution<>>( \
      "standard " #run " " #kind ", then a uniform/twistate", run)

void add_standard_cases() {
  TWISTATE_ADD("uniform real", uniform_real_distribution<>(v, 5));
  TWISTATE_ADD("uniform real, float", uniform_real_distribution<float>(static_cast<float>(v), 5));
  TWISTATE_ADD("uniform int", uniform_int_distribution<>(0, static_cast<int>(999 * v)));
  TWISTATE_ADD("uniform int, 10^12",
               uniform_int_distribution<long>(0, static_cast<long>(1e12 * v)));
  TWISTATE_ADD("normal", normal_distribution<>(v, 2));
  TWISTATE_ADD("normal, float", normal_distribution<float>(static_cast<float>(v), 2));
  TWISTATE_ADD("exponential", exponential_distribution<>(3 * v));
  TWISTATE_ADD("bernoulli", bernoulli_distribution(0.3 * v));
  TWISTATE_ADD("binomial, 20", binomial_distribution<>(20, 0.15 * v));
  TWISTATE_ADD("binomial, 1000", binomial_distribution<>(1000, 0.15 * v));
  TWISTATE_ADD("negative binomial", negative_binomial_distribution<>(3, 0.3 * v));
  TWISTATE_ADD("geometric", geometric_distribution<>(0.3 * v));
  TWISTATE_ADD("poisson, 4", poisson_distribution<>(4 * v));
  TWISTATE_ADD("poisson, 100", poisson_distribution<>(100 * v));
  TWISTATE_ADD("gamma", gamma_distribution<>(2.5 * v, 2));
  TWISTATE_ADD("weibull", weibull_distribution<>(1.5 * v, 2));
  TWISTATE_ADD("extreme value", extreme_value_distribution<>(v, 2));
  TWISTATE_ADD("lognormal", lognormal_distribution<>(v, 2));
  TWISTATE_ADD("chi squared", chi_squared_distribution<>(3 * v));
  TWISTATE_ADD("cauchy", cauchy_distribution<>(v, 2));
  TWISTATE_ADD("fisher f", fisher_f_distribution<>(3 * v, 5));
  TWISTATE_ADD("student t", student_t_distribution<>(3 * v));
  TWISTATE_ADD("discrete", discrete_distribution<>({v, 3, 2, 5, 1}));
  TWISTATE_ADD("piecewise constant",
               piecewise_constant_distribution<>(4, 0, 8, [v](double x) { return x + v; }));
  TWISTATE_ADD("piecewise linear",
               piecewise_linear_distribution<>(4, 0, 8, [v](double x) { return x + v; }));
  TWISTATE_ADD_RUNS(normal, 1);
  TWISTATE_ADD_RUNS(normal, 34);
  TWISTATE_ADD_RUNS(exponential, 1);
  add_shuffle<std::mt19937>("std",
                            [](auto& rng, auto out) { std::shuffle(out.begin(), out.end(), rng); });
  add_shuffle<mt19937>(
      "twistate", [](auto& rng, auto out) { libstdcxx::shuffle(out.begin(), out.end(), rng); });
}

}  // namespace twistate::bench
