// What the transcripts cannot say: snapshots, messages, argument types and cases from the field.
#include "twistate/numpy.h"

#include <algorithm>
#include <array>
#include <deque>
#include <string>

#include "dialects/edges.h"
#include "dialects/numpy/binomial.h"
#include "support/support.h"
#include "twistate/progress.h"
#include "variates/btpe_band.h"

namespace twistate::test {
namespace {

using numpy::Generator;
using numpy::RandomState;
using numpy::SeedSequence;

TEST_CASE("one seed gives each of NumPy's APIs its own numbers") {
  CHECK(RandomState(1).random() == 0.417022004702574);
  CHECK(RandomState(1234).random() == 0.1915194503788923);
  CHECK(Generator(1234).random() == 0.12038356302504949);
  std::array<long long, 5> values{};
  RandomState(1).randint(values, 1000);
  CHECK(values == std::array<long long, 5>{37, 235, 908, 72, 767});
  CHECK(RandomState(1).randint(1000) == 37);
}

TEST_CASE("the spare normal travels in the snapshot") {
  RandomState rng(31);
  std::array<double, 3> normals{};
  rng.standard_normal(normals);
  const Snapshot saved = rng.snapshot();
  CHECK(saved.dialect == Dialect::numpy);
  CHECK(RandomState(saved).standard_normal() ==
        doctest::Approx(-0.7910269524243271).epsilon(1e-15));

  Generator other(1);
  check_error(ErrorCode::would_lose_data, "spare_normal", [&] { other.restore(saved); });
  CHECK(other.snapshot() == Generator(1).snapshot());
}

TEST_CASE("reseeding forgets the spare normal") {
  RandomState rng(31);
  rng.standard_normal();
  rng.seed(5);
  CHECK(rng.snapshot() == RandomState(5).snapshot());
  CHECK(rng.standard_normal() == RandomState(5).standard_normal());
}

TEST_CASE("a refused restore keeps the spare normal") {
  RandomState rng(31);
  rng.standard_normal();
  const Snapshot before = rng.snapshot();
  check_error(ErrorCode::invalid_state, "seeded", [&] { rng.restore(Snapshot{}); });
  CHECK(rng.snapshot() == before);
}

TEST_CASE("a seed is recorded where it fits") {
  CHECK(RandomState(7).snapshot().state.seed == 7);
  CHECK(Generator(~0ULL).snapshot().state.seed == ~0ULL);
  CHECK(Generator(AnyInteger::Value{3} << 63).snapshot().state.seed == 0);
  CHECK(Generator(7).snapshot().dialect == Dialect::numpy_generator);
}

TEST_CASE("spawned children are keyed streams") {
  Generator parent(42);
  const Snapshot start = parent.snapshot();
  CHECK(parent.spawn(2)[1].engine() == Engine::keyed(42, {1}));
  parent.restore(start);
  Generator third = parent.spawn(1)[0];
  CHECK(third.spawn(1)[0].engine() == Engine::keyed(42, {2, 0}));
  CHECK(parent.seed_seq().value_or(SeedSequence(0)).n_children_spawned() == 3);

  check_error(ErrorCode::unsupported, "no seed sequence", [&] { (void)Generator(start).spawn(1); });
  SeedSequence full = SeedSequence(1).with_spawn_key({}, 0xfffffffe);
  check_error(ErrorCode::invalid_argument, "from 0 to 1, but is 2", [&] { (void)full.spawn(2); });
}

TEST_CASE("entropy as text") {
  const auto entropy = [](std::string_view digits) {
    const SeedSequence sequence = SeedSequence::from_digits(digits);
    return std::vector(sequence.entropy().begin(), sequence.entropy().end());
  };
  CHECK(entropy("0x00000000aB00000000ffffffff") == std::vector<std::uint32_t>{0xffffffff, 0, 0xab});
  CHECK(entropy("00000000000") == std::vector<std::uint32_t>{0});
  for (const char* text : {"", "0x", "-1", "+1", "1.0", "12345678 9", "12345678-9", "ab", "0xg"}) {
    check_error(ErrorCode::invalid_argument, "whole number", [&] { entropy(text); });
  }
}

TEST_CASE("entropy from the operating system is recorded") {
  const SeedSequence sequence = SeedSequence::from_os();
  const std::vector<std::uint64_t> limbs(sequence.entropy().begin(), sequence.entropy().end());
  CHECK(limbs.size() == 4);
  CHECK(Generator(sequence).snapshot() == Generator(SeedSequence::from_list(limbs)).snapshot());
  CHECK(Generator(sequence).snapshot() != Generator(SeedSequence::from_os()).snapshot());
}

TEST_CASE("shuffle takes any random-access range") {
  std::vector<std::int64_t> order(700);
  Generator(3).permutation(order);
  std::deque<std::string> names;
  std::vector<bool> is_odd;
  for (std::size_t i = 0; i < order.size(); ++i) {
    names.push_back(std::to_string(i));
    is_odd.push_back(i % 2 == 1);
  }
  Generator(3).shuffle(names);
  Generator(3).shuffle(is_odd);
  CHECK(std::equal(order.begin(), order.end(), names.begin(),
                   [](auto i, auto& name) { return std::to_string(i) == name; }));
  CHECK(std::equal(order.begin(), order.end(), is_odd.begin(),
                   [](auto i, bool odd) { return (i % 2 == 1) == odd; }));
}

TEST_CASE("a shuffle of more than 2^32 items masks as randint does") {
  constexpr std::size_t last = (std::size_t{1} << 32) + 20;
  std::array<std::size_t, 50> partners{};
  Engine engine(9);
  numpy::detail::draw_swap_partners(engine, partners, last);
  RandomState model(9);
  for (std::size_t i = 0; i < partners.size(); ++i) {
    CHECK(partners[i] == model.randint<std::size_t>(last - i + 1));
  }
  CHECK(engine == model.engine());
}

TEST_CASE("calls from which NumPy never returns") {
  // The running sums of this p stop short of the largest uniform.
  const Snapshot top{.state = scripted_engine({0xffffffff, 0xffffffff}).snapshot()};
  std::vector<std::int64_t> trials(300);
  RandomState(top).geometric(trials, 0.35);
  CHECK(trials[0] == RandomState(top).geometric(0.35));
  CHECK(trials[0] > 50);

  std::array<double, 2> shares{};
  Generator(1).dirichlet(shares, std::array{-0.0, 0.05});
  CHECK(shares == std::array{0.0, 1.0});
}

TEST_CASE_TEMPLATE("Dirichlet rows do not depend on their number", G, RandomState, Generator) {
  // Too long for tables, too long for a whole batch of them, and with small and tiny
  // concentrations.
  for (const auto& [length, unit] :
       {std::pair(2049U, 0.25), {70U, 0.25}, {70U, 0.01}, {5U, 3e-4}}) {
    std::vector<double> alpha(length);
    for (std::size_t i = 0; i < length; ++i) alpha[i] = unit * static_cast<double>(1 + i % 7);
    std::vector<double> together(std::size_t{257} * length);
    std::vector<double> apart = together;
    G one(5);
    G other(5);
    one.dirichlet(together, alpha);
    for (std::size_t i = 0; i < apart.size(); i += length) {
      other.dirichlet(std::span(apart).subspan(i, length), alpha);
    }
    // RandomState gives NaN for a row whose gammas all underflow.
    CHECK(std::ranges::equal(std::as_bytes(std::span(together)), std::as_bytes(std::span(apart))));
    CHECK(one.snapshot() == other.snapshot());
  }
}

TEST_CASE_TEMPLATE("negative binomials are Poisson variates of gamma variates", G, RandomState,
                   Generator) {
  std::vector<std::int64_t> counts(20'001);
  for (const double n : {0.5, 1.0, 1.1, 4.0}) {
    for (const double p : {0.7, 0.4, 0.1, 0.01, 1e-4, 1e-9}) {
      G one(5);
      G other(5);
      one.negative_binomial(counts, n, p);
      CHECK(std::ranges::all_of(counts, [&](std::int64_t count) {
        return count == other.poisson(other.gamma(n, (1 - p) / p));
      }));
      CHECK(one.snapshot() == other.snapshot());
    }
  }
}

TEST_CASE_TEMPLATE("a band gives BTPE's verdict on both sides of its edges", Rules,
                   numpy::BtpeRules<true>, numpy::BtpeRules<false>) {
  RandomState g(3);
  int differences = 0;
  for (int round = 0; round < 30'000; ++round) {
    const double p = round % 2 == 0 ? g.uniform(0.01, 0.5) : std::exp(-g.uniform(0.7, 20));
    const double trials = 31 / p * std::exp(g.uniform(0, round % 3 == 0 ? 40 : 5));
    if (trials > 0x1p62) continue;
    const auto n = static_cast<std::int64_t>(trials);
    const auto width =
        static_cast<std::int64_t>(std::sqrt(trials / p) * std::exp(-g.uniform(0, 8)));
    const std::int64_t first = round % 5 < 2 ? n : n - width;
    const BtpeBand<Rules> band(first, first + width, p);
    const auto attempt = [&](const double* uniforms) { return band.attempt(n, uniforms); };
    const std::array start{g.uniform(0.4, 1), g.random()};
    differences +=
        differences_at_edge(Btpe<Rules>(n, p), attempt, start, round / 30 % 2, g.random());
  }
  CHECK(differences == 0);
}

TEST_CASE_TEMPLATE("multinomial rows are binomial shares of what is left", G, RandomState,
                   Generator) {
  constexpr std::array pvals{0.25, 0.5, 0.03125, 0.109375, 0.109375};
  std::vector<std::int64_t> counts(6000 * pvals.size());
  for (std::int64_t n = 2; n < std::int64_t{1} << 61; n *= 4) {
    CAPTURE(n);
    G one(5);
    G other(5);
    one.multinomial(counts, n, pvals);
    std::vector<std::int64_t> expected;
    while (expected.size() < counts.size()) {
      std::int64_t left = n;
      double remaining = 1;
      for (const double p : std::span(pvals).first(pvals.size() - 1)) {
        left -= expected.emplace_back(left == 0 ? 0 : other.binomial(left, p / remaining));
        remaining -= p;
      }
      expected.push_back(left);
    }
    CHECK((counts == expected));
    CHECK(one.snapshot() == other.snapshot());
  }
}

TEST_CASE_TEMPLATE("a stopped fill of each derived sampler draws nothing", G, RandomState,
                   Generator) {
  struct Stop {};
  const ProgressWatcher watcher([](const ProgressReport&) { throw Stop(); },
                                std::chrono::milliseconds(0));
  G rng(1);
  rng.normal();  // RandomState now has a spare
  const Snapshot start = rng.snapshot();
  std::vector<double> reals(300'000);
  std::vector<std::int64_t> counts(300'000);
  const auto stops = [&](const std::function<void()>& fill) {
    CHECK_THROWS_AS(fill(), Stop);
    CHECK(rng.snapshot() == start);
  };
  stops([&] { rng.standard_t(reals, 5); });
  stops([&] { rng.weibull(reals, 2); });
  stops([&] { rng.laplace(reals); });
  stops([&] { rng.triangular(reals, 0, 1, 2); });
  stops([&] { rng.multinomial(counts, 9, std::array{0.5, 0.5}); });
  for (const double x : {0.05, 0.9, 1.0}) {
    stops([&] { rng.geometric(counts, x); });
    stops([&] { rng.negative_binomial(counts, 3 * x, 0.5); });
    stops([&] { rng.dirichlet(reals, std::array{1.1 * x, 1.5 * x}); });
  }
}

TEST_CASE("refusals name the argument and its value") {
  const auto refuses = [](std::string_view fragment, const std::function<void()>& call) {
    check_error(ErrorCode::invalid_argument, fragment, call);
  };
  RandomState rng(1);
  refuses("2^32 - 1, but is 4294967296", [] { RandomState(1ULL << 32); });
  refuses("must not be negative, but is -15", [] { Generator(-15); });
  refuses("high is 257, which is out of bounds for uint8", [&] { rng.randint<std::uint8_t>(257); });
  refuses("low is 3 and high is 3", [&] { rng.randint(3, 3); });
  refuses("sigma must not be negative, but is -2", [&] { rng.lognormal(0, -2); });
  refuses("sums to 0.75", [&] { rng.choice(2, true, std::array{0.5, 0.25}); });
  refuses("df must be positive, but is 0", [&] { rng.chisquare(0); });
  refuses("left is 2 and mode is 1", [&] { rng.triangular(2, 1, 3); });
  refuses("n 1 and p 1e-19", [] { Generator(1).negative_binomial(1, 1e-19); });
  std::array<std::int64_t, 3> counts{};
  refuses("has 3 elements where pvals has 2", [&] {
    rng.multinomial(counts, 5, std::array{0.5, 0.5});
  });
  refuses("sum to 1.25", [&] { rng.multinomial(counts, 5, std::array{0.5, 0.75, 0.0}); });
  std::array<double, 2> shares{};
  refuses("alpha[1] must be positive, but is 0", [&] {
    rng.dirichlet(shares, std::array{1.0, 0.0});
  });
  refuses("has 2 elements where alpha has 0", [&] { rng.dirichlet(shares, {}); });
  check_error(ErrorCode::limit_exceeded, "do not fit", [&] { rng.choice(1ULL << 62, false); });
  CHECK(rng.snapshot() == RandomState(1).snapshot());
}

}  // namespace
}  // namespace twistate::test
