// Long fills have algorithms of their own. They must give the values and the state of single
// draws, which the transcripts hold to the peers.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "support/support.h"
#include "twistate/twistate.h"

namespace twistate::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// TWISTATE_LONG_FILLS=100 makes the longest fills a hundred times as long.
std::size_t longest_fill() {
  const char* factor = std::getenv("TWISTATE_LONG_FILLS");
  return 20011 * (factor != nullptr ? std::stoul(factor) : 1);
}

// A start from which `word` comes again and again, among ordinary ones.
State start_rich_in(std::uint32_t word) {
  std::vector<std::uint32_t> words = next_words(Engine(word), 600);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[words.size() - 1 - i] % 3 != 0) words[i] = word;
  }
  return scripted_engine(words).snapshot();
}

template <class Value>
bool is_same(Value a, Value b) {
  return a == b ? std::signbit(a) == std::signbit(b) : std::isnan(a) && std::isnan(b);
}

// Fills in a row, so that they start at odd places, with and without a spare normal.
template <class Value, class Generator, class Fill>
void check_fills(const State& start, std::initializer_list<std::size_t> sizes, const Fill& fill) {
  Generator singly(Snapshot{.state = start});
  std::vector<std::vector<Value>> expected;
  std::vector<Snapshot> ends;
  for (const std::size_t size : sizes) {
    for (Value& value : expected.emplace_back(size)) fill(singly, std::span(&value, 1));
    ends.push_back(singly.snapshot());
  }
  on_every_kernel([&] {
    Generator rng(Snapshot{.state = start});
    for (std::size_t i = 0; i < expected.size(); ++i) {
      std::vector<Value> values(expected[i].size());
      CAPTURE(values.size());
      fill(rng, std::span(values));
      REQUIRE(std::ranges::equal(values, expected[i], is_same<Value>));
      REQUIRE(rng.snapshot() == ends[i]);
      REQUIRE(same_fields(rng.snapshot().state, ends[i].state));
    }
  });
}

template <class Value, class Generator, class Fill>
void check_call(const Fill& fill) {
  static std::uint64_t seed = 0;
  ++seed;
  check_fills<Value, Generator>(engine_after(seed, seed % 5).snapshot(),
                                {49, 129, longest_fill(), 257, 32}, fill);
  for (const std::uint32_t word : {0U, 0x80000000U, 0xffffffffU}) {
    CAPTURE(word);
    check_fills<Value, Generator>(start_rich_in(word), {300}, fill);
  }
}

#define CHECK_CALL(Value, ...)                                             \
  {                                                                        \
    INFO(#__VA_ARGS__);                                                    \
    check_call<Value, Generator>([&](auto& g, auto out) { __VA_ARGS__; }); \
  }

constexpr double shapes[] = {1e-300, 0.003, 0.1, 0.5, 0.9, 0.9999, 1,
                             1.0001, 1.3,   2.5, 40,  1e5, 1e15};
constexpr double means[] = {1e-9, 0.7, 9.99, 10, 13.7, 100, 5e3, 1e7, 1e12, 4e18};

// Means on both sides of 30, and variances on both sides of 42, where BTPE's squeeze begins.
constexpr std::pair<std::int64_t, double> binomials[] = {{1, 0.5},           {7, 1},
                                                         {20, 0.3},          {59, 0.5},
                                                         {61, 0.5},          {62, 0.51},
                                                         {200, 0.4},         {300, 0.4},
                                                         {1000, 0.97},       {5000, 0.5},
                                                         {1000000, 2e-5},    {1000000, 4e-5},
                                                         {100000000, 0.3},   {2147483646, 0.5},
                                                         {1LL << 43, 1e-11}, {1LL << 43, 0.6},
                                                         {1LL << 62, 1e-18}, {1LL << 62, 0.5}};

// Uneven, with runs of zeros and of tiny ones, and summing to 1.
std::vector<double> weights(std::size_t count) {
  std::vector<double> shares(count);
  double total = 0;
  for (std::size_t i = 0; i < count; ++i) {
    total += shares[i] = i % 7 == 1 ? 0 : std::pow(static_cast<double>(i * i % 31 + 1), -6);
  }
  for (double& share : shares) share /= total;
  return shares;
}

TEST_CASE_TEMPLATE("numpy's long fills equal single draws", Generator, numpy::RandomState,
                   numpy::Generator) {
  CHECK_CALL(double, g.normal(out, -1, 3))
  CHECK_CALL(double, g.lognormal(out, 1, 2))
  CHECK_CALL(double, g.exponential(out, 3))
  for (const double shape : shapes) {
    CAPTURE(shape);
    CHECK_CALL(double, g.gamma(out, shape, 3))
    for (const double other : {0.4, 1.0, 1.2}) {
      CAPTURE(other);
      CHECK_CALL(double, g.beta(out, shape, other))
    }
    CHECK_CALL(double, g.beta(out, 3, shape))
  }
  for (const double odd : {0.0, infinity, std::nan("")}) CHECK_CALL(double, g.gamma(out, odd))
  CHECK_CALL(double, g.beta(out, 0.5, std::nan("")))
  CHECK_CALL(double, g.beta(out, 1e-110, 2e-110))
  for (const double mean : means) {
    CAPTURE(mean);
    CHECK_CALL(std::int64_t, g.poisson(out, mean))
    if (mean < 1e3) CHECK_CALL(std::int64_t, g.negative_binomial(out, 2, 2 / (2 + mean)))
  }
  for (const auto& trials : binomials) {
    CAPTURE(trials.first);
    CHECK_CALL(std::int64_t, g.binomial(out, trials.first, trials.second))
  }
  for (const std::size_t count : {1, 2, 40}) {
    const std::vector<double> p = weights(count);
    CHECK_CALL(std::int64_t, g.choice(out, count, true, p))
  }
}

TEST_CASE("the long fills that only numpy's Generator has equal single draws") {
  using numpy::Generator;
  for (const double shape : shapes) {
    CAPTURE(shape);
    CHECK_CALL(float, g.standard_gamma(out, shape))
  }
  CHECK_CALL(float, g.standard_exponential(out, numpy::ExponentialMethod::inv))
  CHECK_CALL(double, g.standard_exponential(out, numpy::ExponentialMethod::inv))
}

TEST_CASE("pytorch's long fills equal single draws") {
  using pytorch::Generator;
  for (const double rate : {1.0, 0.3, 1e-38, 1e40, 5e-324, infinity}) {
    CAPTURE(rate);
    CHECK_CALL(float, g.exponential_(out, rate))
    CHECK_CALL(double, g.exponential_(out, rate))
  }
}

TEST_CASE("r's long fills equal single draws") {
  using r::Generator;
  for (const double shape : shapes) {
    CAPTURE(shape);
    CHECK_CALL(double, g.rgamma(out, shape, 3))
  }
  for (const double mean : means) {
    CAPTURE(mean);
    CHECK_CALL(std::int64_t, g.rpois(out, mean))
    CHECK_CALL(double, g.rgeom(out, 1 / (1 + mean)))
    CHECK_CALL(double, g.rnbinom(out, 3, r::Mu{mean}))
  }
  CHECK_CALL(double, out.size() == 1 ? void(out[0] = g.rnorm(1, 2)) : g.rnorm(out, 1, 2))
  CHECK_CALL(double, g.rt(out, 5))
  CHECK_CALL(double, g.rchisq(out, 5, 3))
  CHECK_CALL(double, g.rpois(out, 3))
  for (const auto& trials : binomials) {
    CAPTURE(trials.first);
    if (trials.first >> 31 != 0) continue;  // those are drawn singly
    CHECK_CALL(std::int64_t, g.rbinom(out, static_cast<double>(trials.first), trials.second))
  }
  CHECK_CALL(double, g.rbinom(out, 100, 0.6))
  for (const std::int64_t count : {1, 2, 12}) {
    const std::vector<double> prob = weights(static_cast<std::size_t>(count));
    CHECK_CALL(std::int64_t, g.sample(out, count, true, prob))
  }
}

}  // namespace
}  // namespace twistate::test
