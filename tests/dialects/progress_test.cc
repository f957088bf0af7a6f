// Watching and stopping long calls, and calls whose output overlaps their input.
#include "twistate/progress.h"

#include <thread>

#include "support/support.h"
#include "twistate/twistate.h"

namespace twistate::test {
namespace {

constexpr std::chrono::milliseconds always(0);
constexpr std::size_t long_fill = 700'001;

struct Stop {};

template <class Generator>
Snapshot snapshot_of(const Generator& rng) {
  return Snapshot{rng.snapshot()};
}

// A watched call gives the values of an unwatched one, and a stopped one leaves no trace, whether
// at its first report or at its last.
template <class Value, class Generator, class Call>
void check_call(const Generator& start, const Call& call, std::size_t size = long_fill) {
  Generator plain = start;
  std::vector<Value> expected(size);
  call(plain, std::span(expected));

  const auto run = [&](Generator& rng, int stop_at) {
    int reports = 0;
    const ProgressWatcher watcher(
        [&](const ProgressReport& report) {
          CHECK(report.done <= report.total);
          if (++reports == stop_at) throw Stop();
        },
        always);
    std::vector<Value> values(size);
    call(rng, std::span(values));
    CHECK((values == expected));
    return reports;
  };
  Generator rng = start;
  const int reports = run(rng, 0);
  REQUIRE(reports > 0);
  CHECK(snapshot_of(rng) == snapshot_of(plain));
  for (const int stop_at : {1, reports}) {
    rng = start;
    CHECK_THROWS_AS(run(rng, stop_at), Stop);
    CHECK(snapshot_of(rng) == snapshot_of(start));
    CHECK(same_fields(snapshot_of(rng).state, snapshot_of(start).state));
  }
}

#define CHECK_CALL(Value, ...)                                         \
  {                                                                    \
    INFO(#__VA_ARGS__);                                                \
    check_call<Value>(start, [&](auto& g, auto out) { __VA_ARGS__; }); \
  }

using std::int64_t, std::uint32_t, std::uint64_t, std::uint8_t;

constexpr std::array<double, 4> quarters{0.25, 0.25, 0.25, 0.25};

TEST_CASE("our own fills can be stopped") {
  const Engine start = engine_after(1, 5);
  CHECK_CALL(uint32_t, fill_words(g, out))
  CHECK_CALL(float, fill_normal(g, out))
  CHECK_CALL(double, fill_gamma(g, out, 2.5))
  CHECK_CALL(int64_t, fill_poisson(g, out, 1))
  CHECK_CALL(int64_t, fill_integers(g, out, 0, 3'000'000'000))
  CHECK_CALL(uint32_t, fill_integers_inclusive(g, out, 0, 0xffffffff))
  CHECK_CALL(uint64_t, fill_choice(g, out, WeightTable(quarters)))
  CHECK_CALL(uint32_t, fill_permutation(g, out))
  CHECK_CALL(uint64_t, fill_without_replacement(g, out, long_fill))
  CHECK_CALL(uint64_t, fill_without_replacement(g, out, 100 * long_fill))
  CHECK_CALL(uint8_t, shuffle(g, out))
}

TEST_CASE("a fill on several threads can be stopped, and reports on the caller's") {
  std::vector<uint32_t> words(1 << 24);
  const auto caller = std::this_thread::get_id();
  const ProgressWatcher watcher(
      [&](const ProgressReport&) {
        if (std::this_thread::get_id() == caller) throw Stop();
        std::abort();
      },
      always);
  // The others may take every share before the caller takes one.
  for (int attempt = 0; attempt < 100; ++attempt) {
    Engine rng(1);
    try {
      fill_words(rng, words, {2});
    } catch (const Stop&) {
      CHECK(rng == Engine(1));
      return;
    }
  }
  FAIL("never stopped");
}

TEST_CASE("pytorch's fills can be stopped") {
  const pytorch::Generator start(1);
  const std::vector<float> rows(2 * long_fill, 1);
  CHECK_CALL(float, g.rand(out))
  CHECK_CALL(float, g.bernoulli_(out))
  CHECK_CALL(int64_t, g.randint(out, 10))
  CHECK_CALL(int64_t, g.randperm(out))
  CHECK_CALL(int64_t, g.multinomial(out, rows, 1))
  check_call<float>(
      start, [](auto& g, auto out) { g.randn(out); }, 3'000'001);
}

template <class Generator>
void check_numpy(Generator start) {
  start.normal();  // RandomState now has a spare
  const std::vector<double> even(1 << 14, 0x1p-14);
  CHECK_CALL(double, g.random(out))
  CHECK_CALL(double, g.standard_normal(out))
  CHECK_CALL(double, g.normal(out, 1, 2))
  CHECK_CALL(double, g.exponential(out))
  CHECK_CALL(double, g.gamma(out, 2.5))
  CHECK_CALL(double, g.beta(out.first(20'000), 0.5, 3))
  CHECK_CALL(int64_t, g.poisson(out, 1))
  CHECK_CALL(int64_t, g.binomial(out, 3, 0.5))
  CHECK_CALL(int64_t, g.permutation(out))
  CHECK_CALL(int64_t, g.choice(out, 4, true, quarters))
  CHECK_CALL(int64_t, g.choice(out, long_fill, false))
  CHECK_CALL(int64_t, g.choice(out.first(10'000), 1'000'000, false))
  CHECK_CALL(int64_t, g.choice(out.first(30'000), 9'000'000, false))
  CHECK_CALL(int64_t, g.choice(out.first(8000), even.size(), false, even))
}

TEST_CASE("numpy's fills can be stopped") {
  check_numpy(numpy::RandomState(1));
  check_numpy(numpy::Generator(1));
  const numpy::RandomState start(1);
  CHECK_CALL(uint8_t, g.randint(out, 130))
  CHECK_CALL(int64_t, g.randint(out, 130))
}

TEST_CASE("cpython's fills can be stopped") {
  cpython::Random start(1);
  start.gauss();
  CHECK_CALL(double, g.gauss(out))
  CHECK_CALL(double, g.normalvariate(out))
  CHECK_CALL(double, g.expovariate(out))
  CHECK_CALL(uint64_t, g.getrandbits(out, 7))
  CHECK_CALL(uint8_t, g.randbytes(out))
  CHECK_CALL(int64_t, g.randrange(out, 5))
  CHECK_CALL(int64_t, g.sample(out, long_fill))
  CHECK_CALL(int64_t, g.choices(out, 4, quarters))
  CHECK_CALL(uint8_t, g.shuffle(out))
}

TEST_CASE("r's fills can be stopped") {
  const r::Generator start(1);
  const std::vector<double> weights(2000, 1);
  CHECK_CALL(double, g.runif(out))
  CHECK_CALL(double, g.rnorm(out))
  CHECK_CALL(double, g.rexp(out))
  CHECK_CALL(double, g.rgamma(out, 2))
  CHECK_CALL(double, g.rgamma(out.first(20'000), 0.5))
  CHECK_CALL(int64_t, g.sample(out.first(20'000), 20'000'000))
  CHECK_CALL(int64_t, g.rpois(out, 1))
  CHECK_CALL(double, g.rlnorm(out.first(20'000)))
  CHECK_CALL(double, g.rweibull(out.first(20'000), 2))
  CHECK_CALL(double, g.rchisq(out.first(20'000), 3, 1))
  CHECK_CALL(double, g.rt(out.first(20'000), 3))
  CHECK_CALL(double, g.rt(out.first(20'000), 3, 1))
  CHECK_CALL(double, g.rbeta(out.first(20'000), 2, 5))
  CHECK_CALL(double, g.rbeta(out.first(20'000), 2, 5, 1))
  CHECK_CALL(int64_t, g.rgeom(out.first(20'000), 0.1))
  CHECK_CALL(int64_t, g.rnbinom(out.first(20'000), 3, 0.2))
  CHECK_CALL(int64_t, g.rmultinom(out.first(20'000), 50, weights))
  CHECK_CALL(int64_t, g.sample(out, 5, true))
  CHECK_CALL(int64_t, g.sample(out, long_fill))
  CHECK_CALL(int64_t, g.sample(out, 2000, true, weights))
  CHECK_CALL(int64_t, g.sample(out.first(2000), 2000, false, weights))
}

TEST_CASE("a search can be stopped, and only the innermost watcher hears") {
  const State a = Engine(1).snapshot();
  const State b = Engine(2).snapshot();
  const ProgressWatcher outer([](const ProgressReport&) { throw Stop(); }, always);
  {
    int reports = 0;
    const ProgressWatcher inner(
        [&](const ProgressReport&) {
          if (++reports == 1) CHECK(!distance_between(a, b, 1000));
        },
        always);
    CHECK(!distance_between(a, b, 1 << 20));
    CHECK(reports > 1);
  }
  CHECK_THROWS_AS((void)distance_between(a, b, max_search_words), Stop);
}

TEST_CASE("an output that would overwrite its input is refused") {
  const auto refused = [](const std::function<void()>& call) {
    check_error(ErrorCode::invalid_argument, "overlap", call);
  };
  std::vector<double> values(9, 0.5);
  const std::span all(values);
  pytorch::Generator torch(1);
  refused([&] { torch.bernoulli(all.last(8), all.first(8)); });
  refused([&] { torch.bernoulli(all.first(8), all.last(8)); });
  refused([&] { cpython::Random(1).sample(all.first(3), all); });
  refused([&] { cpython::Random(1).choices(all, all); });
  refused([&] { r::Generator(1).sample(all.last(2), all); });
  CHECK(torch.snapshot() == pytorch::Generator(1).snapshot());

  std::vector<double> apart(9);
  pytorch::Generator(1).bernoulli(apart, values);
  torch.bernoulli(all, all);
  CHECK(values == apart);
  torch.bernoulli(all.first(4), all.subspan(4, 4));
}

TEST_CASE("an enumerator out of range is an error") {
  for (const int value : {-1, 100}) {
    Snapshot snapshot{Engine(1).snapshot(), static_cast<Dialect>(value)};
    CHECK(to_string(snapshot.dialect) == "unknown");
    check_error(ErrorCode::invalid_state, "'dialect'",
                [&] { save("never_written.json", snapshot); });
    snapshot.dialect = Dialect::r;
    snapshot.sample_kind = static_cast<SampleKind>(value);
    CHECK(to_string(snapshot.sample_kind) == "unknown");
    check_error(ErrorCode::invalid_state, "'sample_kind'",
                [&] { save("never_written.json", snapshot); });
    CHECK(to_string(static_cast<LastBatch>(value)) == "unknown");
  }
}

}  // namespace
}  // namespace twistate::test
