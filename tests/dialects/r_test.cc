#include "twistate/r.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <thread>
#include <vector>

#include "dialects/edges.h"
#include "dialects/r/binomial.h"
#include "dialects/r/binomial_quantile.h"
#include "dialects/r/calls.h"
#include "dialects/replay.h"
#include "support/support.h"
#include "variates/btpe_band.h"

namespace twistate::test {
namespace {

using r::Generator;
using Counts = std::vector<std::int64_t>;
using Args = const Arguments&;

Values sample(Generator& g, Args a) {
  return filled<std::int64_t>(
      a.natural(0), [&](auto& out) { g.sample(out, a.integer(1), a.flag(2), a.reals(3)); });
}

Values sample_each(Generator& g, Args a) {
  return repeated(a.natural(0), [&, n = a.integer(1)] { return g.sample(n); });
}

// Adds the bulk and the single form of a call whose parameters are reals; the last is a `Last`.
template <class T, class Last = double, class Callee>
void add_forms(Calls<Generator>& calls, const std::string& name, Callee callee, auto... earlier) {
  for (const bool is_single : {false, true}) {
    calls[is_single ? name + "_each" : name] = [=](Generator& g, Args a) {
      return filled<T>(a.natural(0), [&](std::vector<T>& out) {
        detail::draw<T, decltype(callee)>(std::span(out), is_single, g, a.real(earlier)...,
                                          Last{a.real(sizeof...(earlier) + 1)});
        if constexpr (std::is_floating_point_v<T>) {
          const auto is_nan = [](T value) { return std::isnan(value); };
          std::ranges::replace_if(out, is_nan, std::numeric_limits<T>::quiet_NaN());
        }
      });
    };
  }
}

Calls<Generator> irregular_calls() {
  Calls<Generator> calls{
      {"set_seed", [](Generator& g, Args a) { return g.set_seed(a.integer(0)), Values(); }},
      {"set_rounding",
       [](Generator& g, Args a) {
         g.set_sample_kind(a.flag(0) ? SampleKind::rounding : SampleKind::rejection);
         return Values();
       }},
  };
  add_forms<double, r::Scale>(calls, "rgamma_scale", TWISTATE_MEMBER(rgamma), 1);
  add_forms<double>(calls, "rchisq_ncp", TWISTATE_MEMBER(rchisq), 1);
  add_forms<double>(calls, "rt_ncp", TWISTATE_MEMBER(rt), 1);
  add_forms<double>(calls, "rbeta_ncp", TWISTATE_MEMBER(rbeta), 1, 2);
  add_forms<std::int64_t, r::Mu>(calls, "rnbinom_mu", TWISTATE_MEMBER(rnbinom), 1);
  add_forms<double, r::Mu>(calls, "rnbinom_mu_double", TWISTATE_MEMBER(rnbinom), 1);
  add_forms<double>(calls, "rgeom_quiet", TWISTATE_MEMBER(rgeom));
  add_forms<double>(calls, "rnbinom_quiet", TWISTATE_MEMBER(rnbinom), 1);
  add_forms<double>(calls, "rt_quiet", TWISTATE_MEMBER(rt));
  calls["rchisq_ncp_quiet"] = calls["rchisq_ncp"];
  for (const std::string name : {"sample", "rounding_sample"}) {
    calls[name + "_each"] = sample_each;
    for (const char* algorithm :
         {"", "_replacing", "_pooled", "_hashed", "_weighted", "_aliased", "_weighted_once"}) {
      calls[name + algorithm] = sample;
    }
  }
  return calls;
}

std::string spell(const Form& form) {
  return form.member + (form.is_default ? "" : "_double") + (form.is_single ? "_each" : "");
}

TEST_CASE("transcript r") {
  replay("r", Generator(1), irregular_calls(),
         {.spell = spell,
          .libm_calls = {"rgamma_scale", "rchisq_ncp", "rchisq_ncp_each", "rchisq_ncp_quiet",
                         "rt_ncp", "rt_ncp_each", "rt_quiet", "rbeta_ncp", "rbeta_ncp_each",
                         "rgeom_quiet", "rnbinom_quiet"},
          .has_one_nan = true});
}

TEST_CASE("seed 1 gives R's first uniform") {
  CHECK(std::abs(Generator(1).runif() - 0.2655086631421) < 1e-13);
}

TEST_CASE("scripts from before R 3.6 need the Rounding kind") {
  const auto first_five = [](Generator g) {
    Counts picks(900);
    g.sample(picks, 1000);
    picks.resize(5);
    return picks;
  };
  CHECK(first_five(Generator(123)) == Counts{415, 463, 179, 526, 195});
  const Counts rounded{288, 788, 409, 881, 937};
  Generator old(123, SampleKind::rounding);
  CHECK(first_five(old) == rounded);
  CHECK(first_five(Generator(old.snapshot())) == rounded);
  old.runif();
  old.set_seed(123);
  CHECK(first_five(old) == rounded);
  old.set_seed(123, SampleKind::rejection);
  CHECK(old.snapshot() == Generator(123).snapshot());
}

TEST_CASE("generators on two threads each equal their serial run") {
  const auto run = [](int seed, double size, double prob) {
    Generator g(seed);
    std::vector<double> values;
    for (int i = 0; i < 20'000; ++i) {
      values.push_back(static_cast<double>(g.rbinom(size, prob)));
      values.push_back(static_cast<double>(g.rpois(size * prob)));
      values.push_back(g.rgamma(size * prob));
    }
    return values;
  };
  std::vector<double> first;
  std::thread other([&] { first = run(1, 1000, 0.3); });
  const std::vector<double> second = run(2, 20, 0.4);
  other.join();
  CHECK(first == run(1, 1000, 0.3));
  CHECK(second == run(2, 20, 0.4));
}

TEST_CASE("a band gives the verdict of R's BTPE on both sides of its edges") {
  Generator g(3);
  int differences = 0;
  for (int round = 0; round < 20'000; ++round) {
    const double prob = round % 2 == 0 ? g.runif(0, 0.5) : std::exp(-g.runif(0.7, 17));
    const double size =
        round % 10 == 0 ? g.runif(1.8e9, 2.1e9) : 30 / prob * std::exp(g.rexp(0.25));
    if (size >= r::least_quantile_size) continue;
    const auto n = static_cast<std::int64_t>(std::ceil(size));
    const auto width = static_cast<std::int64_t>(std::sqrt(size / prob) * std::exp(-g.runif(0, 8)));
    const std::int64_t first = round % 7 < 3 ? n : n - width;
    const Btpe<r::BtpeRules> real(n, prob);
    const BtpeBand<r::BtpeRules> band(first, first + width, prob);
    const auto attempt = [&](const double* uniforms) { return band.attempt(n, uniforms); };
    const std::array start{g.runif(0.4, 1), g.runif()};
    differences += differences_at_edge(real, attempt, start, round / 10 % 2, g.runif());
  }
  CHECK(differences == 0);
}

TEST_CASE("the columns of a long rmultinom are binomial shares of what is left") {
  constexpr std::array prob{0.25, 0.5, 0.0, 0x1p-30, 0.03125 - 0x1p-30, 0.109375, 0.109375};
  Counts counts(5000 * prob.size());
  for (std::int64_t size = 1; size <= r::least_quantile_size; size = 4 * size + 3) {
    CAPTURE(size);
    Generator bulk(5);
    Generator single(5);
    bulk.rmultinom(counts, static_cast<double>(size), prob);
    Counts expected;
    while (expected.size() < counts.size()) {
      std::int64_t left = size;
      long double remaining = 1;
      for (const double share : std::span(prob).first(prob.size() - 1)) {
        const auto chance = static_cast<double>(share / remaining);
        left -= expected.emplace_back(single.rbinom(static_cast<double>(left), chance));
        remaining -= share;
      }
      expected.push_back(left);
    }
    CHECK((counts == expected));
    CHECK(bulk.snapshot() == single.snapshot());
  }
}

TEST_CASE("a long rnbinom of a size below 1, which puts off its means, equals single draws") {
  for (const double size : {1e-300, 1e-3, 0.02, 0.5, 0.999}) {
    for (const double scale : {1e-300, 0.5, 12.0, 200.0, 3e9, 1e18}) {
      CAPTURE(size);
      CAPTURE(scale);
      Generator bulk(4);
      Generator single(4);
      std::vector<double> counts(5000);
      std::vector<double> expected(counts.size());
      bulk.rnbinom(counts, size, r::Mu{size * scale});
      for (double& count : expected)
        single.rnbinom(std::span(&count, 1), size, r::Mu{size * scale});
      CHECK(counts == expected);
      CHECK(bulk.snapshot() == single.snapshot());
    }
  }
}

TEST_CASE("elements are sampled by R's indices") {
  const std::array<std::string, 5> letters{"a", "b", "c", "d", "e"};
  std::vector<std::string> picks(4);
  Generator g(42);
  g.sample(picks, letters);
  CHECK(picks == std::vector<std::string>{"a", "e", "d", "c"});  // sample(letters[1:5], 4)
  const double only_the_third[] = {0, 0, 1, 0, 0};
  g.sample(std::span(picks), letters, true, only_the_third);
  CHECK(picks == std::vector<std::string>(4, "c"));

  Counts lone(3);
  g.sample(lone, Counts{10}, true);
  CHECK(lone == Counts(3, 10));
}

TEST_CASE("refusals name the parameter and change nothing") {
  Generator g(7, SampleKind::rounding);
  const Snapshot before = g.snapshot();
  const auto refuses = [](std::string_view fragment, const std::function<void()>& call) {
    check_error(ErrorCode::invalid_argument, fragment, call);
  };
  refuses("18446744073709551615",
          [&] { g.set_seed(std::numeric_limits<std::uint64_t>::max(), SampleKind::rejection); });
  refuses("seed", [] { Generator(std::numeric_limits<std::int32_t>::min()).runif(); });
  refuses("min and max", [&] { g.runif(2, 1); });
  refuses("sd", [&] { g.rnorm(0, -1); });
  refuses("rate", [&] { g.rexp(0); });
  refuses("shape", [&] { g.rgamma(-1); });
  refuses("scale", [&] { g.rgamma(1, r::Scale{-1}); });
  refuses("lambda must be at most 2^62", [&] { g.rpois(1e19); });
  refuses("size must be at most 2^62", [&] { g.rbinom(1e19, 0.5); });
  refuses("rlnorm: sdlog", [&] { g.rlnorm(0, -1); });
  refuses("rweibull: shape", [&] { g.rweibull(0); });
  refuses("rchisq: ncp", [&] { g.rchisq(1, -1); });
  refuses("rt: with an ncp, df", [&] { g.rt(-1, 1); });
  refuses("rbeta: shape2", [&] { g.rbeta(1, -1); });
  refuses("rgeom: prob 1e-18 may give counts above 2^62", [&] { g.rgeom(1e-18); });
  refuses("size 2 with mu 1e+18 may give counts above 2^62", [&] { g.rnbinom(2, r::Mu{1e18}); });
  Counts three(3);
  refuses("'out' has 3", [&] { g.rmultinom(three, 5, std::array{1.0, 1.0}); });
  refuses("rmultinom: prob[2]", [&] { g.rmultinom(three, 5, std::array{1.0, 1.0, -1.0}); });
  refuses("prob[1]", [&] { g.sample(2, true, std::array{1.0, -1.0}); });
  check_error(ErrorCode::would_lose_data, "spare_normal", [&] {
    g.restore({.state = Engine(1).snapshot(), .dialect = Dialect::numpy, .spare_normal = 0.5});
  });
  CHECK(g.snapshot() == before);
}

TEST_CASE("a snapshot of another dialect continues with the same words") {
  Engine rng = engine_after(5, 700);
  Generator g(Snapshot{rng.snapshot()});
  CHECK(g.runif() == rng() * 0x1p-32);
  CHECK(g.engine() == rng);
  CHECK(g.snapshot().dialect == Dialect::r);
}

TEST_CASE("the tail of a huge binomial is R's pbinom") {
  struct Case {
    double count, size, prob, tail;
  };
  const Case cases[] = {
      {3, 3e9, 1e-9, 0.3527681112177678},
      {99, 3e9, 3e-8, 0.15822098568830659},
      {100, 3e9, 3e-8, 0.13490016026316459},
      {100, 3e9, 5e-8, 0.99999094974433622},
      {100, 3e9, 2e-8, 8.6853868637285656e-07},
      {2999999990, 3e9, 0.999999997, 0.58740823398523334},
      {1000700, 1e12, 1e-6, 0.24178094686721596},
      {899960000, 3e9, 0.3, 0.9444896733015451},
      {700000020000000, 1e15, 0.7, 0.08377313199627226},
  };
  for (const Case& c : cases) {
    CAPTURE(c.count);
    CHECK(std::abs(r::upper_binomial_tail(c.count, c.size, c.prob) - c.tail) < 2e-14);
  }
}

}  // namespace
}  // namespace twistate::test
