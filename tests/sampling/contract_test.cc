// What every sampler promises: one result however it is drawn, and refusal before any draw.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>
#include <numeric>
#include <random>

#include "support/support.h"
#include "twistate/distributions.h"
#include "twistate/log_transform.h"
#include "twistate/shuffle.h"

namespace twistate::test {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

template <class T>
using Fill = std::function<void(Engine&, std::span<T>, Threads)>;

// Single draws set the expectation; fills split at random must match it on every kernel.
template <class T>
void check_splits(const std::function<T(Engine&)>& draw, const Fill<T>& fill) {
  Engine reference = engine_after(5, 1);
  std::vector<T> expected(12000);
  for (T& value : expected) value = draw(reference);
  on_every_kernel([&] {
    std::minstd_rand choose(3);
    Engine rng = engine_after(5, 1);
    std::vector<T> values(expected.size());
    for (std::span<T> rest(values); !rest.empty();) {
      const std::size_t wanted = choose() % 4 == 0 ? choose() % 3000 : choose() % 40;
      const std::size_t length = std::min(rest.size(), wanted);
      fill(rng, rest.first(length), {});
      rest = rest.subspan(length);
      if (rest.empty()) break;
      rest.front() = draw(rng);
      rest = rest.subspan(1);
    }
    CHECK(std::memcmp(values.data(), expected.data(), values.size() * sizeof(T)) == 0);
    CHECK(same_fields(rng.snapshot(), reference.snapshot()));
  });
}

template <class T>
void check_fixed_cost(std::size_t words, const std::function<T(Engine&)>& draw,
                      const Fill<T>& fill) {
  check_splits(draw, fill);
  Engine alone = engine_after(6, 3);
  std::vector<T> expected(3'200'001 / words);
  fill(alone, expected, {});
  Engine stepped(6);
  stepped.discard(3 + words * expected.size());
  CHECK(same_fields(alone.snapshot(), stepped.snapshot()));
  for (const unsigned count : {0U, 2U, 7U}) {
    Engine rng = engine_after(6, 3);
    std::vector<T> values(expected.size());
    fill(rng, values, {count});
    CHECK(std::memcmp(values.data(), expected.data(), values.size() * sizeof(T)) == 0);
    CHECK(same_fields(rng.snapshot(), alone.snapshot()));
  }
}

#define SAMPLER(draw, fill, ...)                       \
  [&](Engine& rng) { return draw(rng, __VA_ARGS__); }, \
      [&](Engine& rng, auto out, Threads threads) { fill(rng, out, __VA_ARGS__, threads); }

TEST_CASE_TEMPLATE("samplers of fixed cost agree across kernels, splits and threads", T, float,
                   double) {
  constexpr std::size_t words = sizeof(T) / 4;
  check_fixed_cost<T>(words, SAMPLER(uniform<T>, fill_uniform, -3, T(0.1)));
  check_splits<T>(SAMPLER(uniform<T>, fill_uniform, 0, 1));
  check_fixed_cost<T>(words, SAMPLER(normal<T>, fill_normal, T(0.1), 3));
  check_splits<T>(SAMPLER(normal<T>, fill_normal, 0, 1));
  check_fixed_cost<T>(words, SAMPLER(exponential<T>, fill_exponential, 3));
  check_fixed_cost<T>(words, SAMPLER(log_uniform<T>, fill_log_uniform, T(1e-5), 10));
  using Limits = std::numeric_limits<T>;
  check_splits<T>(SAMPLER(log_uniform<T>, fill_log_uniform, 5 * Limits::min(), Limits::max()));
  check_fixed_cost<std::uint8_t>(words, SAMPLER(bernoulli, fill_bernoulli, T(0.3)));
}

TEST_CASE("words agree across threads") {
  check_fixed_cost<std::uint32_t>(
      1, [](Engine& rng) { return rng(); },
      [](Engine& rng, auto out, Threads threads) { fill_words(rng, out, threads); });
}

TEST_CASE("a fill with more shares than threads equals one thread") {
  Engine rng = engine_after(6, 3);
  const std::vector<std::uint32_t> expected = next_words(rng, 20'000'003);
  std::vector<std::uint32_t> words(expected.size());
  fill_words(rng, words, {2});
  CHECK(words == expected);
  CHECK(same_fields(rng.snapshot(), engine_after(6, 3 + words.size()).snapshot()));
}

TEST_CASE("samplers of varying cost agree across kernels and splits") {
  for (const std::uint32_t high : {0U, 1U, 999U, 500'000U, 0x80000000U, 0xfffffffeU, 0xffffffffU}) {
    check_splits<std::uint32_t>(SAMPLER(integer_inclusive, fill_integers_inclusive, 0, high));
    const std::int64_t wide = std::int64_t{high} - 7;
    check_splits<std::int64_t>(SAMPLER(integer_inclusive, fill_integers_inclusive, -7, wide));
  }
  check_splits<std::int32_t>(SAMPLER(integer, fill_integers, INT32_MIN, INT32_MAX));
  check_splits<std::int64_t>(
      SAMPLER(integer_inclusive, fill_integers_inclusive, INT64_MIN, INT64_MAX));
  check_splits<std::uint64_t>(SAMPLER(integer, fill_integers, 5, (std::uint64_t{1} << 63) + 77));
  check_splits<double>(SAMPLER(gamma, fill_gamma, 0.3, 2));
  check_splits<double>(SAMPLER(beta, fill_beta, 0.3, 2));
  check_splits<std::int64_t>(SAMPLER(poisson, fill_poisson, 30));
  check_splits<std::int64_t>(SAMPLER(binomial, fill_binomial, 100, 0.6));
  const WeightTable table(std::vector<double>{1, 2, 0, 4});
  check_splits<std::uint64_t>(SAMPLER(choice, fill_choice, table));
}

TEST_CASE("uniform double is NumPy's, and integers are its Generator's") {
  Engine rng(1);
  CHECK(uniform(rng) == 0.417022004702574);
  // Generator(MT19937(1234)).integers(0, 1000, 4), NumPy 2.5.4
  rng = Engine::keyed(1234, {});
  std::vector<std::int64_t> values(4);
  fill_integers(rng, values, 0, 1000);
  CHECK(values == std::vector<std::int64_t>{120, 317, 403, 315});
}

TEST_CASE_TEMPLATE("the extreme words stay inside the range", T, float, double) {
  on_every_kernel([] {
    std::vector<T> out(96);  // long enough for the kernels
    const auto fill_from = [&](std::uint32_t word, const auto& fill) {
      Engine rng = scripted_engine(std::vector<std::uint32_t>(192, word));
      fill(rng);
      CHECK(std::count(out.begin(), out.end(), out[0]) == 96);
      return out[0];
    };
    CHECK(fill_from(~0U, [&](Engine& rng) { fill_uniform(rng, out, 100, 101); }) ==
          std::nextafter(T{101}, T{0}));
    CHECK(fill_from(0, [&](Engine& rng) { fill_uniform(rng, out, 100, 101); }) == 100);
    CHECK(fill_from(~0U, [&](Engine& rng) { fill_log_uniform(rng, out, 100, 101); }) < 101);
    CHECK(fill_from(0, [&](Engine& rng) { fill_log_uniform(rng, out, 100, 101); }) >= 100);
    CHECK(fill_from(0, [&](Engine& rng) { fill_exponential(rng, out); }) > 0);
    CHECK(fill_from(0, [&](Engine& rng) { fill_normal(rng, out); }) ==
          -fill_from(~0U, [&](Engine& rng) { fill_normal(rng, out); }));
  });
  Engine rng = scripted_engine({~0U, ~0U, ~0U, ~0U, 0, 0});
  CHECK(uniform<T>(rng, 100, 101) < 101);
  CHECK(bernoulli(rng, T{1}));
  rng = scripted_engine({0, 0, 0, 0});
  CHECK_FALSE(bernoulli(rng, T{0}));
  CHECK(bernoulli(rng, T(1e-30)));
}

TEST_CASE("degenerate counts are exact") {
  Engine rng;
  CHECK(poisson(rng, 0) == 0);
  CHECK(binomial(rng, 0, 0.5) == 0);
  CHECK(binomial(rng, 9, 0) == 0);
  CHECK(binomial(rng, 9, 1) == 9);
}

TEST_CASE("shuffle, permutation and sampling without replacement are one algorithm") {
  Engine first(9), second(9), third(9);
  std::vector<std::uint64_t> shuffled(1000), permuted(1000), sampled(300);
  std::iota(shuffled.begin(), shuffled.end(), 0);
  const std::vector<std::uint64_t> in_order = shuffled;
  shuffle(first, shuffled);
  fill_permutation(second, permuted);
  fill_without_replacement(third, sampled, 1000);
  CHECK(shuffled == permuted);
  CHECK(first == second);
  CHECK(std::is_permutation(permuted.begin(), permuted.end(), in_order.begin()));
  CHECK(std::equal(sampled.begin(), sampled.end(), permuted.begin()));

  fill_without_replacement(third, sampled, UINT64_MAX);
  std::sort(sampled.begin(), sampled.end());
  CHECK(std::adjacent_find(sampled.begin(), sampled.end()) == sampled.end());
  CHECK(sampled.back() > UINT64_MAX / 2);
}

TEST_CASE("a shuffle draws again where an integer does, at any place in a vector") {
  constexpr std::uint32_t size = 300;
  for (std::size_t at = 0; at < size - 1; at += 7) {
    Engine source(at);
    std::vector<std::uint32_t> words = next_words(source, 400);
    words[at] = 0;  // rejected, unless the range is a power of two
    Engine single = scripted_engine(words);
    std::vector<std::uint32_t> expected(size), values(size);
    std::iota(expected.begin(), expected.end(), 0);
    for (std::uint32_t i = 0; i < size; ++i)
      std::swap(expected[i], expected[integer(single, i, size)]);
    on_every_kernel([&] {
      Engine rng = scripted_engine(words);
      fill_permutation(rng, values);
      CHECK(values == expected);
      CHECK(same_fields(rng.snapshot(), single.snapshot()));
    });
  }
}

TEST_CASE_TEMPLATE("a sample is the start of a shuffle of any population", Rng, Engine, Engine64) {
  for (const std::uint64_t count : {511, 512, 3000, 140'000}) {
    for (const std::uint64_t population : {5 * count, 100 * count, count << 32}) {
      Rng rng(count), single(count);
      std::map<std::uint64_t, std::uint64_t> moved;
      const auto item = [&](std::uint64_t at) { return &moved.try_emplace(at, at).first->second; };
      std::vector<std::uint64_t> expected, sampled(count);
      for (std::uint64_t i = 0; i < count; ++i) {
        expected.push_back(std::exchange(*item(integer(single, i, population)), *item(i)));
      }
      fill_without_replacement(rng, sampled, population);
      CHECK(sampled == expected);
      CHECK(same_fields(rng.snapshot(), single.snapshot()));
    }
  }
}

TEST_CASE("bad parameters are refused before any word is drawn") {
  Engine rng(1);
  std::vector<double> reals(3);
  std::vector<float> floats(3);
  std::vector<std::int64_t> counts(3);
  std::vector<std::uint64_t> indices(3);
  const auto refuses = [&](std::string_view field, const std::function<void()>& call) {
    check_error(ErrorCode::invalid_argument, field, call);
    CHECK(same_fields(rng.snapshot(), Engine(1).snapshot()));
  };
  for (const double bad : {nan, -1.0, infinity}) {
    refuses("'high'", [&] { fill_uniform(rng, reals, 0, bad); });
    refuses("'high'", [&] { uniform(rng, 0.0, bad); });
    refuses("'stddev'", [&] { fill_normal(rng, reals, 0, bad); });
    refuses("'rate'", [&] { fill_exponential(rng, reals, bad); });
    refuses("'low'", [&] { fill_log_uniform(rng, reals, bad, 2); });
    refuses("'p'", [&] { bernoulli(rng, bad); });
    refuses("'shape'", [&] { fill_gamma(rng, reals, bad); });
    refuses("'scale'", [&] { gamma(rng, 1, bad); });
    refuses("'b'", [&] { fill_beta(rng, reals, 1, bad); });
    refuses("'mean'", [&] { fill_poisson(rng, counts, bad); });
    refuses("'p'", [&] { fill_binomial(rng, counts, 5, bad); });
    refuses("'weights'[1]", [&] { choice(rng, WeightTable(std::vector<double>{1, bad})); });
    refuses("'base'", [&] { log_transform(reals, reals, {.base = 2 * bad}); });
  }
  refuses("'low'", [&] { fill_uniform(rng, floats, 2, 2); });
  refuses("finite", [&] { fill_uniform(rng, floats, -3e38F, 3e38F); });
  refuses("'mean'", [&] { normal(rng, nan); });
  refuses("overflow", [&] { fill_normal(rng, floats, 0, 1e38F); });
  refuses("'low'", [&] { fill_integers(rng, counts, 4, 4); });
  refuses("'low'", [&] { integer_inclusive(rng, 5, 4); });
  refuses("does not fit", [&] { integer(rng, -10'000'000'000, 5); });
  refuses("does not fit", [&] { integer_inclusive(rng, -1, UINT64_MAX); });
  refuses("'trials'", [&] { binomial(rng, -1, 0.5); });
  refuses("all zero", [&] { choice(rng, WeightTable(std::vector<double>{0, 0})); });
  refuses("empty", [&] { choice(rng, WeightTable(std::vector<double>{})); });
  refuses("'population'", [&] { fill_without_replacement(rng, indices, 2); });
  refuses("'base'", [&] { log_transform(reals, reals, {.base = 1}); });
  refuses("'out' has 2", [&] { log_transform(reals, std::span(reals).first(2)); });
  refuses("overlap", [&] { log_transform(std::span(reals).last(2), std::span(reals).first(2)); });
}

TEST_CASE_TEMPLATE("the log transform follows Caffe, in place and at the edges", T, float, double) {
  on_every_kernel([] {
    std::vector<T> x(19, 333);
    x[1] = -1;
    x[2] = T(nan);
    x[3] = T(infinity);
    x[4] = 0;
    log_transform(x, x, {.base = 10, .scale = 3, .shift = 1});
    CHECK(x[0] == doctest::Approx(3).epsilon(1e-6));
    CHECK(x[18] == x[0]);
    CHECK((std::isnan(x[1]) && std::isnan(x[2]) && !std::signbit(x[1])));
    CHECK(x[3] == infinity);
    CHECK(x[4] == 0);
    log_transform(x, x);
    CHECK(x[4] == -infinity);
  });
}

}  // namespace
}  // namespace twistate::test
