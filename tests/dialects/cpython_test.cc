#include "twistate/cpython.h"

#include <array>
#include <cmath>
#include <numeric>
#include <string>

#include "dialects/transcript.h"
#include "support/support.h"

namespace twistate::cpython {
namespace {

using test::check_error;
using test::Values;
using Args = const test::Arguments&;
using Calls = test::Calls<Random>;

std::vector<std::int64_t> range(std::size_t size) {
  std::vector<std::int64_t> items(size);
  std::iota(items.begin(), items.end(), 0);
  return items;
}

// `Call` is a lambda that passes its `out...` on: a span for the bulk form, nothing for the scalar.
template <class T, class Call>
Values bulk(Random& r, Args a) {
  return test::filled<T>(a.natural(0), [&](auto& out) { Call()(r, a, std::span(out)); });
}

template <class T, class Call>
void add_both_forms(Calls& calls, const std::string& name, Call) {
  calls[name] = bulk<T, Call>;
  calls[name + ".scalar"] = [](Random& r, Args a) {
    return test::repeated(a.natural(0), [&] { return Call()(r, a); });
  };
}

Values replaced(Random& r, const Random& seeded) {
  r = seeded;
  return {};
}

Values choices(Random& r, Args a) {
  std::vector<double> lists[2];
  const auto weights = [&](std::size_t i) -> Weights {
    if (a.is_none(2 + i)) return {};
    return lists[i] = a.reals(2 + i);
  };
  return test::filled<std::int64_t>(
      a.natural(0), [&](auto& out) { r.choices(out, a.integer(1), weights(0), weights(1)); });
}

void add_seeding(Calls& calls) {
  calls["seed"] = [](Random& r, Args a) {
    r.seed(a.any_integer(0));
    return Values();
  };
  calls["from_digits"] = [](Random& r, Args a) {
    return replaced(r, Random::from_digits(a.text(0)));
  };
  calls["from_string"] = [](Random& r, Args a) {
    return replaced(r, Random::from_string(a.bytes(0)));
  };
  calls["from_float"] = [](Random& r, Args a) {
    return replaced(r, Random::from_float(a.real(0)));
  };
}

void add_reals(Calls& calls) {
  add_both_forms<double>(calls, "random",
                         [](Random& r, Args, auto... out) { return r.random(out...); });
  add_both_forms<double>(calls, "uniform", [](Random& r, Args a, auto... out) {
    return r.uniform(out..., a.real(1), a.real(2));
  });
  add_both_forms<double>(calls, "gauss", [](Random& r, Args a, auto... out) {
    return r.gauss(out..., a.real(1), a.real(2));
  });
  add_both_forms<double>(calls, "normalvariate", [](Random& r, Args a, auto... out) {
    return r.normalvariate(out..., a.real(1), a.real(2));
  });
  add_both_forms<double>(calls, "expovariate", [](Random& r, Args a, auto... out) {
    return r.expovariate(out..., a.real(1));
  });
}

void add_integers(Calls& calls) {
  const auto randrange = [](Random& r, Args a, auto... out) {
    return r.randrange(out..., a.any_integer(1), a.any_integer(2), a.any_integer(3));
  };
  const auto randint = [](Random& r, Args a, auto... out) {
    return r.randint(out..., a.any_integer(1), a.any_integer(2));
  };
  add_both_forms<std::int64_t>(calls, "randrange", randrange);
  add_both_forms<std::int64_t>(calls, "randint", randint);
  calls["randrange.u64"] = bulk<std::uint64_t, decltype(randrange)>;
  calls["randint.u64"] = bulk<std::uint64_t, decltype(randint)>;
  add_both_forms<std::uint64_t>(calls, "getrandbits", [](Random& r, Args a, auto... out) {
    return r.getrandbits(out..., a.integer(1));
  });
  calls["getrandbits_digits"] = [](Random& r, Args a) {
    return Values(r.getrandbits_digits(a.integer(0)));
  };
  calls["randbytes"] = [](Random& r, Args a) {
    return test::filled<std::uint8_t>(a.natural(0), [&](auto& out) { r.randbytes(out); });
  };
}

void add_sequences(Calls& calls) {
  calls["choice"] = [](Random& r, Args a) {
    return test::repeated(a.natural(0),
                          [&, items = range(a.natural(1))] { return r.choice(items); });
  };
  calls["shuffle"] = [](Random& r, Args a) {
    std::vector<std::int64_t> items = range(a.natural(0));
    r.shuffle(items);
    return Values(items);
  };
  calls["sample"] = [](Random& r, Args a) {
    return test::filled<std::int64_t>(a.natural(0),
                                      [&](auto& out) { r.sample(out, a.integer(1)); });
  };
  calls["choices"] = calls["choices.weights"] = calls["choices.cum_weights"] = choices;
}

TEST_CASE("transcript cpython") {
  Calls calls;
  for (const auto add : {add_seeding, add_reals, add_integers, add_sequences}) add(calls);
  test::replay("cpython", Random(0), calls,
               {"gauss", "gauss.scalar", "expovariate", "expovariate.scalar"});
}

TEST_CASE("seed 1 starts as in Python") { CHECK(Random(1).random() == 0.13436424411240122); }

TEST_CASE("a seed's sign is ignored, and its magnitude recorded if it fits") {
  CHECK(Random(-3).snapshot() == Random(3).snapshot());
  CHECK(Random(-3).snapshot().state.seed == 3);
  CHECK(Random::from_digits("-18446744073709551615").snapshot().state.seed == ~std::uint64_t{0});
  CHECK(Random::from_digits("18446744073709551617").snapshot().state.seed == 0);
  CHECK(Random::from_string("1").snapshot().state.seed == 0);
}

TEST_CASE("populations may hold anything") {
  // Python, after seed(5): shuffle, sample(k=2), choices(weights=[1, 0, 2, 1], k=4) and choice.
  Random random(5);
  std::array<std::string, 4> words = {"ash", "birch", "cedar", "dogwood"};
  random.shuffle(words);
  CHECK(words == std::array<std::string, 4>{"ash", "birch", "dogwood", "cedar"});
  std::vector<std::string> pair(2);
  random.sample(pair, words);
  CHECK(pair == std::vector<std::string>{"ash", "birch"});
  std::string letters(4, ' ');
  random.choices(letters, std::string_view("wxyz"), std::vector<double>{1, 0, 2, 1});
  CHECK(letters == "zwww");
  CHECK(random.choice(words) == "dogwood");
}

TEST_CASE("what our types cannot hold is refused before any draw") {
  Random random(1);
  std::vector<std::uint64_t> naturals(1);
  const auto code = ErrorCode::invalid_argument;
  check_error(code, "getrandbits_digits", [&] { random.getrandbits(65); });
  check_error(code, "fit in int64", [&] { random.randint(0, std::uint64_t{1} << 63); });
  check_error(code, "fit in uint64", [&] { random.randrange(naturals, -1, 5); });
  check_error(code, "2^64", [&] { random.randrange(AnyInteger::Value{1} << 100); });
  check_error(code, "NaN", [&] { random = Random::from_float(std::nan("")); });
  check_error(ErrorCode::would_lose_data, "spare_normal_float32", [&] {
    random.restore({Engine(3).snapshot(), Dialect::pytorch, {}, 0.5F});
  });
  CHECK(random.snapshot() == Random(1).snapshot());
}

}  // namespace
}  // namespace twistate::cpython
