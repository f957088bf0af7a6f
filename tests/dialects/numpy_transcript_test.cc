// Replays what tools/record/dialect_numpy.py and dialect_numpy_generator.py recorded.
#include <numeric>

#include "dialects/numpy/calls.h"
#include "dialects/replay.h"
#include "support/support.h"

namespace twistate::test {
namespace {

using numpy::ExponentialMethod;
using numpy::Generator;
using numpy::RandomState;
using numpy::SeedSequence;

std::vector<std::uint64_t> naturals(const Arguments& a, std::size_t i) {
  const std::vector<std::int64_t> numbers = a.integers(i);
  return {numbers.begin(), numbers.end()};
}

// The first argument is the size of one bulk call, or minus the number of single draws.
template <class T, class Bulk, class Single>
Values sample(const Arguments& a, const Bulk& bulk, const Single& single) {
  const auto size = static_cast<std::size_t>(std::abs(a.integer(0)));
  return a.is_negative(0) ? repeated(size, single) : filled<T>(size, bulk);
}

template <class T>
Values inverse_exponential(Generator& g, const Arguments& a) {
  return sample<T>(
      a, [&](auto& out) { g.standard_exponential(out, ExponentialMethod::inv); },
      [&] { return g.standard_exponential<T>(ExponentialMethod::inv); });
}

template <class G>
Values choose(G& g, const Arguments& a, bool replace, numpy::Probabilities p) {
  return sample<std::int64_t>(
      a, [&](auto& out) { g.choice(out, a.any_integer(1), replace, p); },
      [&] { return g.choice(a.any_integer(1), replace, p); });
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
      {"choice.replace", choice<G, true>},
      {"choice.distinct", choice<G, false>},
      {"weighted_choice.replace", weighted_choice<G, true>},
      {"weighted_choice.distinct", weighted_choice<G, false>},
      {"shuffle",
       [](G& g, const Arguments& a) {
         return filled<int>(a.natural(0), [&](auto& items) {
           std::iota(items.begin(), items.end(), 0);
           g.shuffle(items);
         });
       }},
  };
}

std::string spell(const Form& form) {
  const bool names_dtype =
      !form.is_default || form.member == "randint" || form.member == "integers";
  return form.member + (names_dtype ? "." + form.dtype : "");
}

template <class G>
void replay_with(const std::string& name, Calls<G> calls) {
  calls.merge(shared_calls<G>());
  replay(name, G(0), calls,
         {.spell = spell,
          .libm_calls = {"inverse_exponential", "inverse_exponential.float32"},
          .has_one_nan = true});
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
                      g.seed(a.any_integer(0));
                      return Values();
                    }},
                   {"from_key",
                    [](auto& g, auto& a) { return become(g, RandomState::from_key(a.words(0))); }},
               });
}

TEST_CASE("transcript numpy-generator") {
  Calls<Generator> calls{
      {"inverse_exponential", inverse_exponential<double>},
      {"inverse_exponential.float32", inverse_exponential<float>},
      {"generate_state.uint32", generate_state<std::uint32_t>},
      {"generate_state.uint64", generate_state<std::uint64_t>},
  };
  calls["sparse_choice"] = [](Generator& g, const Arguments& a) {
    return filled<std::int64_t>(
        a.natural(0), [&](auto& out) { g.choice(out, a.any_integer(1), false, {}, a.flag(2)); });
  };
  calls["seed"] = [](auto& g, auto& a) { return become(g, Generator(a.any_integer(0))); };
  calls["from_digits"] = [](auto& g, auto& a) {
    return become(g, Generator(SeedSequence::from_digits(a.text(0))));
  };
  calls["from_list"] = [](auto& g, auto& a) {
    return become(g, Generator(SeedSequence::from_list(naturals(a, 0))));
  };
  calls["with_spawn_key"] = [](auto& g, auto& a) {
    const auto spawned = static_cast<std::uint32_t>(a.natural(2));
    return become(
        g, Generator(SeedSequence(a.any_integer(0)).with_spawn_key(naturals(a, 1), spawned)));
  };
  calls["become_last_child"] = [](auto& g, auto& a) {
    return become(g, g.spawn(a.any_integer(0)).back());
  };
  calls["spawn"] = [](auto& g, auto& a) {
    std::vector<std::uint32_t> first_words;
    for (Generator& child : g.spawn(a.any_integer(0))) first_words.push_back(child.engine()());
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
