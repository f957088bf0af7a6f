#include "twistate/cpython.h"

#include <array>
#include <cmath>
#include <numeric>
#include <string>

#include "dialects/cpython/calls.h"
#include "dialects/replay.h"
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
  calls["choices"] = calls["choices.weights"] = calls["choices.cum_weights"] = choices;
}

std::string spell(const test::Form& form) {
  return form.member + (form.is_default ? "" : ".u64") + (form.is_single ? ".scalar" : "");
}

TEST_CASE("transcript cpython") {
  Calls calls;
  add_seeding(calls);
  add_sequences(calls);
  calls["getrandbits_digits"] = [](Random& r, Args a) {
    return Values(r.getrandbits_digits(a.integer(0)));
  };
  test::replay("cpython", Random(0), calls, {spell});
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
