// Single draws of many kinds in turn, which look ahead, against fills, which do not.
#include <algorithm>
#include <bit>
#include <limits>
#include <random>
#include <utility>

#include "support/support.h"
#include "twistate/distributions.h"
#include "twistate/libcxx.h"
#include "twistate/libstdcxx.h"
#include "twistate/shuffle.h"

namespace twistate::test {
namespace {

// The first value of a fill long enough for the kernels. Then `rng` moves on by one value.
template <class T, class Rng>
T first_of_fill(Rng& rng, const auto& fill) {
  Rng copy = rng;
  T values[96];
  fill(copy, std::span<T>(values));
  rng.discard(sizeof(T) > sizeof(typename Rng::result_type) ? 2 : 1);
  return values[0];
}

template <class T, class Rng>
bool normals_agree(Rng& rng, Rng& model) {
  return normal<T>(rng, 1, 3) ==
         first_of_fill<T>(model, [](Rng& own, auto out) { fill_normal(own, out, 1, 3); });
}

template <class T, class Rng>
bool exponentials_agree(Rng& rng, Rng& model) {
  return exponential<T>(rng, 3) ==
         first_of_fill<T>(model, [](Rng& own, auto out) { fill_exponential(own, out, 3); });
}

TEST_CASE_TEMPLATE("no value is taken from words that were passed or replaced", Rng, Engine,
                   Engine64) {
  on_every_kernel([] {
    Rng rng(3), model(3), earlier(4);
    const auto on_both = [&](const auto& call) {
      model.restore(model.snapshot());
      return call(rng) == call(model);
    };
    std::minstd_rand choose(5);
    const auto step = [&](std::size_t kind) {
      const std::size_t count = choose() % 4 == 0 ? choose() % 1300 : choose() % 4;
      switch (kind) {
        case 0:
          return normals_agree<double>(rng, model);
        case 1:
          return normals_agree<float>(rng, model);
        case 2:
          return exponentials_agree<double>(rng, model);
        case 3:
          return exponentials_agree<float>(rng, model);
        case 4:
          return on_both([](Rng& own) { return libstdcxx::normal_distribution<>()(own); });
        case 5:
          return weibull(rng, 2) == first_of_fill<double>(model, [](Rng& own, auto out) {
                   fill_weibull(own, out, 2);
                 });
        case 6:
          return on_both([](Rng& own) { return gamma(own, 0.7); });
        case 7:
          return on_both([&](Rng& own) { return own.discard(count), true; });
        case 8:
          return on_both([&](Rng& own) { return own.seed(count), true; });
        case 11:
          return on_both([](Rng& own) { return uniform(own); });
        case 12:
          return on_both([](Rng& own) { return own(); });
        case 13:
          return on_both([&](Rng& own) { return own.rewind(count % 8), true; });
        case 14:
          return rng = std::exchange(earlier, rng), model.restore(rng.snapshot()), true;
        default:
          return on_both([&](Rng& own) {
            std::vector<typename Rng::result_type> words(kind == 9 ? count : Rng::state_size);
            own.fill(words);
            return words;
          });
      }
    };
    for (int run = 0; run < 250; ++run) {
      const std::size_t usual = choose() % 7;
      const std::size_t rarity = choose() % 60 + 2;
      for (std::size_t left = choose() % 250; left > 0; --left) {
        REQUIRE(step(choose() % rarity == 0 ? choose() % 15 : usual));
      }
      REQUIRE(same_fields(rng.snapshot(), model.snapshot()));
    }
  });
}

TEST_CASE_TEMPLATE("what a standard normal worked out ahead is not taken for ours", Normal,
                   libstdcxx::normal_distribution<double>, libstdcxx::normal_distribution<float>,
                   libcxx::normal_distribution<double>, libcxx::normal_distribution<float>) {
  const auto check = [](auto rng) {
    for (int run = 0; run < 120; ++run) {
      Normal standard;
      for (int i = 0; i < run; ++i) standard(rng);
      decltype(rng) model(rng.snapshot());
      for (int i = 0; i < run; ++i) {
        REQUIRE((run % 4 == 0   ? normals_agree<double>(rng, model)
                 : run % 4 == 1 ? normals_agree<float>(rng, model)
                 : run % 4 == 2 ? exponentials_agree<double>(rng, model)
                                : exponentials_agree<float>(rng, model)));
      }
    }
  };
  check(Engine(1));
  check(Engine64(1));
}

TEST_CASE_TEMPLATE("short fills of normals, which look ahead too, equal long ones", Rng, Engine,
                   Engine64) {
  const auto check = []<class T>(T mean) {
    Rng rng(7), model(7);
    for (std::size_t turn = 0; turn < 600; ++turn) {
      std::vector<T> values(30 + turn % 29);
      check_error(ErrorCode::invalid_argument, "'stddev'",
                  [&] { fill_normal(rng, values, mean, -1); });
      check_error(ErrorCode::invalid_argument, "'mean'",
                  [&] { fill_normal(rng, values, std::numeric_limits<T>::quiet_NaN(), 1); });
      fill_normal(rng, values, mean, 3);
      for (const T value : values) {
        REQUIRE(value == first_of_fill<T>(
                             model, [=](Rng& own, auto out) { fill_normal(own, out, mean, 3); }));
      }
      if (turn % 5 == 0) REQUIRE(rng() == model());
      if (turn % 7 == 0) REQUIRE(exponentials_agree<T>(rng, model));
      REQUIRE(same_fields(rng.snapshot(), model.snapshot()));
    }
  };
  check(0.1F);
  check(0.1);
}

TEST_CASE_TEMPLATE("a truncated normal worked out ahead may equal a bound", Rng, Engine, Engine64) {
  Rng source(8);
  std::vector<double> normals(150), expected(150);
  fill_normal(source, normals);
  for (const double bound : normals) {
    const double low = bound < 0 ? bound : -1.5;
    const double high = bound < 0 ? 1.5 : bound;
    Rng rng(8), model(8);
    fill_truncated_normal(model, expected, low, high);
    REQUIRE(std::ranges::count(expected, bound) == 1);
    for (const double value : expected) REQUIRE(truncated_normal(rng, low, high) == value);
    REQUIRE(same_fields(rng.snapshot(), model.snapshot()));
  }
}

TEST_CASE_TEMPLATE("a truncated normal in a tail may equal a bound too", Rng, Engine, Engine64) {
  Rng source(9);
  std::vector<double> unbounded(150), expected(150);
  fill_truncated_normal(source, unbounded, 0.5, 99);
  for (const double high : unbounded) {
    if (high < 1.5) continue;  // a narrower range has another proposal
    Rng rng(9), model(9);
    fill_truncated_normal(model, expected, 0.5, high);
    REQUIRE(std::ranges::count(expected, high) == 1);
    for (const double value : expected) REQUIRE(truncated_normal(rng, 0.5, high) == value);
    REQUIRE(same_fields(rng.snapshot(), model.snapshot()));
  }
}

TEST_CASE("a coin whose first word ties is decided by the second") {
  for (const std::uint32_t second : {0x7fffffffU, 0x80000000U}) {
    Engine rng = scripted_engine({5, second});
    CHECK(bernoulli(rng, 0x1.6p-30) == (second < 0x80000000));
  }
  Engine rng = scripted_engine({5, 5});
  CHECK(bernoulli(rng, 0x1.6p-30F));
  CHECK_FALSE(bernoulli(rng, 0x1.4p-30F));
}

struct Fragile {
  int* swaps_left;
  // NOLINTNEXTLINE(bugprone-exception-escape, performance-noexcept-swap)
  friend void swap(Fragile& a, Fragile& /*b*/) {
    if (--*a.swaps_left == 0) throw std::runtime_error("broken");
  }
};

TEST_CASE("a swap that throws leaves the engine just after its partner") {
  int swaps_left = 10;
  std::vector<Fragile> items(100, {&swaps_left});
  Engine rng(1);
  CHECK_THROWS_AS(shuffle(rng, items), std::runtime_error);
  CHECK(rng == engine_after(1, 10));
}

}  // namespace
}  // namespace twistate::test
