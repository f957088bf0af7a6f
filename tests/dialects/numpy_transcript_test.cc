// Replays what tools/record/dialect_numpy.py and dialect_numpy_generator.py recorded.
#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>

#include "dialects/transcript.h"
#include "support/support.h"
#include "twistate/numpy.h"

namespace twistate::test {
namespace {

using numpy::ExponentialMethod;
using numpy::Generator;
using numpy::RandomState;
using numpy::SeedSequence;

AnyInteger whole(const Arguments& a, std::size_t i) {
  AnyInteger::Value value = 0;
  for (const char digit : a.text(i).substr(a.is_negative(i) ? 1 : 0)) {
    value = 10 * value + (digit - '0');
  }
  return a.is_negative(i) ? -value : value;
}

std::vector<std::uint64_t> naturals(const Arguments& a, std::size_t i) {
  const std::vector<std::int64_t> numbers = a.integers(i);
  return {numbers.begin(), numbers.end()};
}

// The first argument is the size of one bulk call, or minus the number of scalar ones.
template <class T, class Bulk, class Scalar>
Values sample(const Arguments& a, const Bulk& bulk, const Scalar& scalar) {
  const auto size = static_cast<std::size_t>(std::abs(a.integer(0)));
  const auto storage = std::make_unique<T[]>(size);
  const std::span<T> out(storage.get(), size);
  if (a.is_negative(0)) {
    std::generate(out.begin(), out.end(), scalar);
  } else {
    bulk(out);
  }
  if constexpr (std::is_floating_point_v<T>) {
    for (T& value : out) value = std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value;
  }
  return std::vector<T>(out.begin(), out.end());
}

// A table entry for a sampler whose parameters are expressions in `a`.
#define SAMPLER(T, method, ...) TYPED_SAMPLER(T, method, method, __VA_ARGS__)
#define DTYPE_SAMPLER(T, method, ...) TYPED_SAMPLER(T, method, template method<T>, __VA_ARGS__)
#define TYPED_SAMPLER(T, bulk, scalar, ...)                                   \
  [](auto& g, const Arguments& a) {                                           \
    return sample<T>(                                                         \
        a, [&](std::span<T> out) { g.bulk(out __VA_OPT__(, ) __VA_ARGS__); }, \
        [&] { return g.scalar(__VA_ARGS__); });                               \
  }

template <class G>
Values choose(G& g, const Arguments& a, bool replace, numpy::Probabilities p) {
  return sample<std::int64_t>(
      a, [&](auto out) { g.choice(out, whole(a, 1), replace, p); },
      [&] { return g.choice(whole(a, 1), replace, p); });
}

template <class G, bool Replace>
Values choice(G& g, const Arguments& a) {
  return a.is_none(2) ? choose(g, a, Replace, {}) : choose(g, a, Replace, a.reals(2));
}

template <class G, bool Replace>
Values weighted_choice(G& g, const Arguments& a) {
  std::vector<double> p;
  for (std::uint64_t i = 1, end = a.natural(1), modulus = a.natural(2); i <= end; ++i) {
    p.push_back(static_cast<double>(i * i % modulus));
  }
  const double total = std::accumulate(p.begin(), p.end(), 0.0);
  for (double& share : p) share /= total;
  return choose(g, a, Replace, p);
}

template <class G>
Calls<G> shared_calls() {
  return {
      {"random", SAMPLER(double, random)},
      {"uniform", SAMPLER(double, uniform, a.real(1), a.real(2))},
      {"standard_normal", SAMPLER(double, standard_normal)},
      {"normal", SAMPLER(double, normal, a.real(1), a.real(2))},
      {"lognormal", SAMPLER(double, lognormal, a.real(1), a.real(2))},
      {"standard_exponential", SAMPLER(double, standard_exponential)},
      {"exponential", SAMPLER(double, exponential, a.real(1))},
      {"standard_gamma", SAMPLER(double, standard_gamma, a.real(1))},
      {"gamma", SAMPLER(double, gamma, a.real(1), a.real(2))},
      {"beta", SAMPLER(double, beta, a.real(1), a.real(2))},
      {"poisson", SAMPLER(std::int64_t, poisson, a.real(1))},
      {"binomial", SAMPLER(std::int64_t, binomial, whole(a, 1), a.real(2))},
      {"choice.replace", choice<G, true>},
      {"choice.distinct", choice<G, false>},
      {"weighted_choice.replace", weighted_choice<G, true>},
      {"weighted_choice.distinct", weighted_choice<G, false>},
      {"permutation",
       [](G& g, const Arguments& a) {
         return filled<std::int64_t>(a.natural(0), [&](auto& out) { g.permutation(out); });
       }},
      {"shuffle",
       [](G& g, const Arguments& a) {
         return filled<int>(a.natural(0), [&](auto& items) {
           std::iota(items.begin(), items.end(), 0);
           g.shuffle(items);
         });
       }},
  };
}

template <class T>
void add_dtype(Calls<RandomState>& calls, const std::string& dtype) {
  calls["randint." + dtype] = DTYPE_SAMPLER(T, randint, whole(a, 1), whole(a, 2));
}

template <class T>
void add_dtype(Calls<Generator>& calls, const std::string& dtype) {
  calls["integers." + dtype] = DTYPE_SAMPLER(T, integers, whole(a, 1), whole(a, 2), a.flag(3));
}

template <class G>
void replay_with(const std::string& name, Calls<G> calls) {
  calls.merge(shared_calls<G>());
  add_dtype<bool>(calls, "bool");
  add_dtype<std::int8_t>(calls, "int8");
  add_dtype<std::uint8_t>(calls, "uint8");
  add_dtype<std::int16_t>(calls, "int16");
  add_dtype<std::uint16_t>(calls, "uint16");
  add_dtype<std::int32_t>(calls, "int32");
  add_dtype<std::uint32_t>(calls, "uint32");
  add_dtype<std::int64_t>(calls, "int64");
  add_dtype<std::uint64_t>(calls, "uint64");
  std::set<std::string> libm_calls;
  for (const auto& [call, run] : calls) {
    for (const char* part : {"normal", "exponential", "gamma", "beta"}) {
      if (call.find(part) != std::string::npos) libm_calls.insert(call);
    }
  }
  replay(name, G(0), calls, libm_calls);
}

template <class G>
Values become(G& g, const G& other) {
  g = other;
  return {};
}

template <class T>
Values generate_state(Generator& g, const Arguments& a) {
  return filled<T>(a.natural(0), [&](auto& out) { g.seed_seq().value().generate_state(out); });
}

TEST_CASE("transcript numpy") {
  replay_with<RandomState>(
      "numpy", {
                   {"seed",
                    [](auto& g, auto& a) {
                      g.seed(whole(a, 0));
                      return Values();
                    }},
                   {"from_key",
                    [](auto& g, auto& a) { return become(g, RandomState::from_key(a.words(0))); }},
               });
}

TEST_CASE("transcript numpy-generator") {
  Calls<Generator> calls{
      {"random.float32", DTYPE_SAMPLER(float, random)},
      {"standard_normal.float32", DTYPE_SAMPLER(float, standard_normal)},
      {"standard_exponential.float32", DTYPE_SAMPLER(float, standard_exponential)},
      {"standard_gamma.float32", DTYPE_SAMPLER(float, standard_gamma, a.real(1))},
      {"inverse_exponential", DTYPE_SAMPLER(double, standard_exponential, ExponentialMethod::inv)},
      {"inverse_exponential.float32",
       DTYPE_SAMPLER(float, standard_exponential, ExponentialMethod::inv)},
      {"generate_state.uint32", generate_state<std::uint32_t>},
      {"generate_state.uint64", generate_state<std::uint64_t>},
  };
  calls["sparse_choice"] = [](Generator& g, const Arguments& a) {
    return filled<std::int64_t>(
        a.natural(0), [&](auto& out) { g.choice(out, whole(a, 1), false, {}, a.flag(2)); });
  };
  calls["seed"] = [](auto& g, auto& a) { return become(g, Generator(whole(a, 0))); };
  calls["from_digits"] = [](auto& g, auto& a) {
    return become(g, Generator(SeedSequence::from_digits(a.text(0))));
  };
  calls["from_list"] = [](auto& g, auto& a) {
    return become(g, Generator(SeedSequence::from_list(naturals(a, 0))));
  };
  calls["with_spawn_key"] = [](auto& g, auto& a) {
    const auto spawned = static_cast<std::uint32_t>(a.natural(2));
    return become(g, Generator(SeedSequence(whole(a, 0)).with_spawn_key(naturals(a, 1), spawned)));
  };
  calls["become_last_child"] = [](auto& g, auto& a) {
    return become(g, g.spawn(whole(a, 0)).back());
  };
  calls["spawn"] = [](auto& g, auto& a) {
    std::vector<std::uint32_t> first_words;
    for (Generator& child : g.spawn(whole(a, 0))) first_words.push_back(child.engine()());
    return Values(first_words);
  };
  calls["jumped"] = [](auto& g, auto& a) {
    g.restore(g.jumped(a.integer(0)).snapshot());
    return Values();
  };
  replay_with("numpy-generator", calls);
}

}  // namespace
}  // namespace twistate::test
