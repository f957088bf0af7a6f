// std and Boost, under the names of samplers.cc.
#include <algorithm>
#include <boost/random.hpp>
#include <numeric>
#include <random>

#include "parameters.h"

namespace twistate::bench {
namespace {

namespace br = boost::random;

// Most of Boost's distributions spend one word on a double. On this they spend two, as we do.
struct TwoWords {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()() {
    const result_type high = words();
    return high << 32 | words();
  }
  br::mt19937 words;
};

template <class Rng, class Distribution>
void add_loop(const std::string& work_and_who, const Distribution& distribution) {
  using T = typename Distribution::result_type;
  using Stored = std::conditional_t<std::is_same_v<T, bool>, char, T>;
  add<Stored>(work_and_who, in_cache, Rng(), [distribution](Rng& rng, auto out) {
    auto own = distribution;
    Stored* __restrict values = out.data();
    for (std::size_t i = 0; i < out.size(); ++i) values[i] = own(rng);
  });
}

// Keeps one object for all draws, so that a spare normal is not lost.
template <class Distribution>
auto with_parameters(auto parameters) {
  return [parameters, distribution = Distribution()](auto& rng, double v) mutable {
    return distribution(rng,
                        std::make_from_tuple<typename Distribution::param_type>(parameters(v)));
  };
}

// A fill may use either engine. A single draw uses the one that ours does.
template <class Distribution, class Narrow, class Wide, class AsManyBits = Narrow>
void add_peer(const std::string& work, const std::string& who, auto parameters) {
  using T = typename Distribution::result_type;
  const auto fixed = std::make_from_tuple<Distribution>(parameters(1.0));
  add_loop<Narrow>(work + "/" + who, fixed);
  add_loop<Wide>(work + "/" + who, fixed);
  const auto draw = with_parameters<Distribution>(parameters);
  using Stored = std::conditional_t<std::is_same_v<T, bool>, char, T>;
  add_changing<Stored, AsManyBits>(work + ", single/" + who, draw);
  add_changing<Stored, Wide>(work + ", single 64/" + who, draw);
}

template <class Std, class Boost, class AsManyBits>
void add_both(const std::string& work, auto parameters) {
  add_peer<Std, std::mt19937, std::mt19937_64>(work, "std", parameters);
  add_peer<Boost, br::mt19937, br::mt19937_64, AsManyBits>(work, "Boost", parameters);
}

// For a law that neither has: `draw(rng, v)` is what their user would write.
void add_by_hand(const std::string& work, auto draw) {
  add_changing<double, br::mt19937_64>(
      work + "/Boost", [draw](auto& rng, double) { return draw(rng, 1.0); }, in_cache);
  add_changing<double, TwoWords>(work + ", single/Boost", draw);
  add_changing<double, br::mt19937_64>(work + ", single 64/Boost", draw);
}

template <class T, class Std, class Boost>
void add_each(const std::string& work, auto parameters) {
  add_changing<T, std::mt19937_64>(work + "/std", with_parameters<Std>(parameters), in_cache);
  add_changing<T, br::mt19937>(work + "/Boost", with_parameters<Boost>(parameters), in_cache);
  add_changing<T, br::mt19937_64>(work + "/Boost", with_parameters<Boost>(parameters), in_cache);
}

#define TWISTATE_AT_V(...) [](double v) { return std::tuple(__VA_ARGS__); }
#define TWISTATE_ADD(work, AsManyBits, Distribution, ...) \
  add_both<std::Distribution, br::Distribution, AsManyBits>(work, TWISTATE_AT_V(__VA_ARGS__))
#define TWISTATE_ADD_EACH(work, T, Distribution, ...) \
  add_each<T, std::Distribution, br::Distribution>(work, TWISTATE_AT_V(__VA_ARGS__))

void add_reals() {
  using Words = br::mt19937;
  TWISTATE_ADD("uniform float", Words, uniform_real_distribution<float>, static_cast<float>(v - 1),
               static_cast<float>(v));
  TWISTATE_ADD("uniform double", TwoWords, uniform_real_distribution<>, v - 1, v);
  // Boost's ziggurats take all the bits that they need from any engine.
  TWISTATE_ADD("normal float", Words, normal_distribution<float>, static_cast<float>(v - 1),
               static_cast<float>(v));
  TWISTATE_ADD("normal double", Words, normal_distribution<>, v - 1, v);
  TWISTATE_ADD("exponential float", Words, exponential_distribution<float>, static_cast<float>(v));
  TWISTATE_ADD("exponential double", Words, exponential_distribution<>, v);
  TWISTATE_ADD("lognormal", Words, lognormal_distribution<>, v, 0.5);
  TWISTATE_ADD("weibull 1.5", TwoWords, weibull_distribution<>, 1.5 * v, 2.0);
  TWISTATE_ADD("gamma 2.5", TwoWords, gamma_distribution<>, 2.5 * v, 1.0);
  TWISTATE_ADD("gamma 0.5", TwoWords, gamma_distribution<>, 0.5 * v, 1.0);
  TWISTATE_ADD("chi squared 5", TwoWords, chi_squared_distribution<>, 5 * v);
  TWISTATE_ADD("student t 5", TwoWords, student_t_distribution<>, 5 * v);
  add_peer<br::beta_distribution<>, Words, br::mt19937_64, TwoWords>("beta 2, 5", "Boost",
                                                                     TWISTATE_AT_V(2 * v, 5.0));
  const auto two_gammas = [gamma = std::gamma_distribution<>()](auto& rng, double v) mutable {
    using Shape = std::gamma_distribution<>::param_type;
    const double x = gamma(rng, Shape(2 * v));
    return x / (x + gamma(rng, Shape(5)));
  };
  add_changing<double, std::mt19937>("beta 2, 5, single/std", two_gammas);
  add_changing<double, std::mt19937_64>("beta 2, 5, single 64/std", two_gammas);
  add_by_hand("log uniform", [](auto& rng, double v) {
    return std::exp(br::uniform_real_distribution<>(std::log(v), std::log(1000.0))(rng));
  });
  add_by_hand("truncated normal -1 to 2", [](auto& rng, double v) {
    for (;;) {
      if (const double x = br::normal_distribution<>()(rng); x >= -v && x <= 2) return x;
    }
  });
  add_by_hand("truncated normal 3 to 9", [](auto& rng, double v) {  // Marsaglia's tail
    for (br::exponential_distribution<> exponential;;) {
      const double excess = exponential(rng) / (3 * v);
      if (2 * exponential(rng) > excess * excess && 3 * v + excess <= 9) return 3 * v + excess;
    }
  });
}

void add_counts() {
  TWISTATE_ADD("integers", br::mt19937, uniform_int_distribution<>, 0, static_cast<int>(999 * v));
  TWISTATE_ADD("integers below 10^12", br::mt19937, uniform_int_distribution<long>, 0L,
               static_cast<long>(1e12 * v));
  add_both<std::bernoulli_distribution, br::bernoulli_distribution<>, TwoWords>(
      "bernoulli", TWISTATE_AT_V(0.3 * v));
  TWISTATE_ADD("poisson 4", TwoWords, poisson_distribution<>, 4 * v);
  TWISTATE_ADD("poisson 100", TwoWords, poisson_distribution<>, 100 * v);
  TWISTATE_ADD("binomial 20, 0.3", TwoWords, binomial_distribution<>, 20, 0.3 * v);
  TWISTATE_ADD("binomial 1000, 0.3", TwoWords, binomial_distribution<>, 1000, 0.3 * v);
  TWISTATE_ADD("geometric 0.3", TwoWords, geometric_distribution<>, 0.3 * v);
  TWISTATE_ADD("negative binomial 3, 0.3", TwoWords, negative_binomial_distribution<>, 3, 0.3 * v);
}

void add_per_element() {
  TWISTATE_ADD_EACH("each normal", double, normal_distribution<>, v, 2 * v);
  add_each<char, std::bernoulli_distribution, br::bernoulli_distribution<>>("each bernoulli",
                                                                            TWISTATE_AT_V(0.3 * v));
  TWISTATE_ADD_EACH("each poisson 4", int, poisson_distribution<>, 4 * v);
  TWISTATE_ADD_EACH("each poisson 100", int, poisson_distribution<>, 100 * v);
  TWISTATE_ADD_EACH("each binomial 20, 0.3", int, binomial_distribution<>, static_cast<int>(20 * v),
                    0.3 * v);
  TWISTATE_ADD_EACH("each binomial 1000, 0.3", int, binomial_distribution<>,
                    static_cast<int>(1000 * v), 0.3 * v);
}

template <class Rng>
void add_choice(const std::string& work_and_who, std::size_t count) {
  const std::vector<double> weights = around(1, 1000);
  add<int>(work_and_who, count, Rng(),
           [law = br::discrete_distribution<>(weights)](Rng& rng, auto out) {
             for (int& value : out) value = law(rng);
           });
}

template <class Rng>
void add_orders() {
  add<std::uint32_t>("permutation/std", in_cache, Rng(), [](Rng& rng, auto out) {
    std::iota(out.begin(), out.end(), 0U);
    std::shuffle(out.begin(), out.end(), rng);
  });
  add<double>("shuffle/std", in_cache, Rng(),
              [](Rng& rng, auto out) { std::shuffle(out.begin(), out.end(), rng); });
}

void add_sphere(std::size_t dimensions) {
  add<double>("sphere " + std::to_string(dimensions) + "/Boost", in_cache / dimensions * dimensions,
              br::mt19937_64(), [dimensions](auto& rng, auto out) {
                br::uniform_on_sphere<> sphere(static_cast<int>(dimensions));
                for (auto at = out.begin(); at != out.end();) {
                  at = std::ranges::copy(sphere(rng), at).out;
                }
              });
}

}  // namespace

void add_sampler_peers() {
  add_reals();
  add_counts();
  add_per_element();
  add_choice<br::mt19937>("choice of 1000/Boost", in_cache);
  add_choice<TwoWords>("choice of 1000, single/Boost", single_draws);
  add_choice<br::mt19937_64>("choice of 1000, single 64/Boost", single_draws);
  add_orders<std::mt19937>();
  add_orders<std::mt19937_64>();
  add_sphere(3);
  add_sphere(16);
}

}  // namespace twistate::bench
