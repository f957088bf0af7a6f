// The samplers of counts: no estimate, table or kernel changes a value.
#include <array>
#include <limits>

#include "sampling/count_laws.h"
#include "sampling/open_uniform.h"
#include "support/support.h"
#include "twistate/distributions.h"

namespace twistate::test {
namespace {

using Counts = std::vector<std::int64_t>;
using Out = std::span<std::int64_t>;
constexpr std::int64_t most_trials = std::int64_t{1} << 52;

// Fills of several lengths, one after another, against `single(rng, i)` for element i of a fill.
template <class Rng>
void check_fills(const Rng& start, std::initializer_list<std::size_t> lengths, const auto& single,
                 const auto& fill) {
  Rng reference = start;
  Counts expected;
  for (const std::size_t length : lengths) {
    for (std::size_t i = 0; i < length; ++i) expected.push_back(single(reference, i));
  }
  constexpr std::int64_t guard = -7;
  on_every_kernel([&] {
    Rng rng = start;
    Counts values(expected.size() + 1, guard);
    std::size_t done = 0;
    for (const std::size_t length : lengths) {
      fill(rng, Out(values).subspan(done, length));
      done += length;
      REQUIRE(values[done] == guard);
    }
    values.pop_back();
    CHECK(values == expected);
    CHECK(same_fields(rng.snapshot(), reference.snapshot()));
  });
}

void check_fills(const auto& single, const auto& fill) {
  const std::initializer_list<std::size_t> lengths = {0, 1, 7, 8, 12, 16, 17, 32, 49, 312, 3000};
  check_fills(engine_after(1, 3), lengths, single, fill);
  check_fills(Engine64(2), lengths, single, fill);
}

#define CHECK_FILLS(name, ...)                                                \
  check_fills([&](auto& rng, std::size_t) { return name(rng, __VA_ARGS__); }, \
              [&](auto& rng, Out out) { fill_##name(rng, out, __VA_ARGS__); })

// From 2^low to 2^high, with a uniform logarithm.
double scattered(Engine& rng, double low, double high) {
  return std::exp2(uniform(rng, low, high));
}

// An engine whose next draws are these uniforms, to the nearest that it can give.
Engine engine_giving(const std::vector<double>& uniforms) {
  std::vector<std::uint32_t> words;
  for (const double u : uniforms) {
    const auto bits = static_cast<std::uint64_t>(std::clamp(u, 0.0, 1 - 0x1p-52) * 0x1p52) << 12;
    words.insert(words.end(),
                 {static_cast<std::uint32_t>(bits >> 32), static_cast<std::uint32_t>(bits)});
  }
  return scripted_engine(words);
}

// The definitions, with no estimate.
double proposal(const auto& law, double uniform) {
  const counts::Hat hat = law.hat();
  const double u = uniform - 0.5;
  const double whole = std::floor(law.mean());
  return whole + std::floor((2 * hat.a / (0.5 - std::abs(u)) + hat.b) * u +
                            (law.mean() - whole + hat.shift));
}

double level(const auto& law, double u, double v) {
  const counts::Hat hat = law.hat();
  const double edge = 0.5 - std::abs(u - 0.5);
  return v * law.height(hat) / (hat.a / (edge * edge) + hat.b);
}

bool is_possible(const auto& law, double k) {
  return k >= 0 && k <= static_cast<double>(law.hat().largest);
}

std::int64_t plain_search(Engine& rng, const auto& law) {
  for (;;) {
    const std::int64_t k = counts::search_exactly(law, draw_open_uniform(rng));
    if (k != counts::rejected) return k;
  }
}

std::int64_t plain_draw(Engine& rng, const auto& law) {
  if (law.is_searched()) return plain_search(rng, law);
  for (;;) {
    const double u = draw_open_uniform(rng);
    const double v = draw_open_uniform(rng);
    const double k = proposal(law, u);
    if (!is_possible(law, k)) continue;
    if ((0.5 - std::abs(u - 0.5) >= 0.07 && v <= law.hat().squeeze) ||
        scalar::log(level(law, u, v)) <= law.log_chance(k)) {
      return static_cast<std::int64_t>(k);
    }
  }
}

constexpr std::size_t scripted_draws = 310;

// Near x, on either side and at any scale.
double beside(Engine& rng, double x) {
  return x * (1 + scattered(rng, -54, -4) * (bernoulli(rng, 0.5) ? 1 : -1));
}

// Uniforms beside the steps of a CDF, and at both ends.
std::vector<double> close_searches(Engine& rng, const auto& law) {
  std::vector<double> uniforms = {0, 1};
  while (uniforms.size() < scripted_draws) {
    const double target = uniforms.size() % 4 == 0 ? 1 - scattered(rng, -30, 0) : uniform(rng);
    double chance = law.chance_of_zero();
    double cdf = chance;
    for (int k = 1; cdf < target; ++k) cdf += chance *= law.ratio(k);
    uniforms.push_back(beside(rng, cdf));
  }
  return uniforms;
}

// Attempts beside a step of the proposal, beside the limit of acceptance, and far in the tails.
std::vector<double> close_attempts(Engine& rng, const auto& law) {
  if (law.is_searched()) return close_searches(rng, law);
  std::vector<double> uniforms = {0, 0, 1, 0, 0.5, 0, 0.5, 1};
  while (uniforms.size() < scripted_draws) {
    const double tail = scattered(rng, -12, -1);
    double u = std::array{tail, 1 - tail, uniform(rng), uniform(rng)}[rng() % 4];
    const double k = proposal(law, u);
    double v = uniform(rng);
    if (rng() % 4 == 0) {
      for (int bit = 1; bit < 53; ++bit) {
        const double step = std::ldexp(1.0, -bit);
        if (u + step < 1 && proposal(law, u + step) == k) u += step;
      }
      u = beside(rng, u);
    } else if (is_possible(law, k)) {
      v = std::exp(law.log_chance(k)) / level(law, u, 1) * (1 + scattered(rng, -14, 0) * (v - 0.5));
      if (rng() % 4 == 0) v = beside(rng, v);
    }
    uniforms.insert(uniforms.end(), {u, v});
  }
  return uniforms;
}

double some_mean(Engine& rng, int turn) {
  constexpr double ranges[][2] = {{-8, 3.32}, {3.33, 4}, {4, 8}, {8, 23}, {23, 51}};
  return scattered(rng, ranges[turn % 5][0], ranges[turn % 5][1]);
}

// Raise this for a longer check.
constexpr int scripted_laws = 300;

TEST_CASE("close calls at a Poisson count go as the exact arithmetic says") {
  Engine rng(3);
  for (int turn = 0; turn < scripted_laws; ++turn) {
    const double mean = turn == 0 ? 10 : turn == 1 ? 0x1p52 : some_mean(rng, turn);
    CAPTURE(mean);
    const counts::Poisson law{mean};
    const Engine start = engine_giving(close_attempts(rng, law));
    const auto plain = [&](Engine& own, std::size_t) { return plain_draw(own, law); };
    check_fills(start, {scripted_draws}, plain, [&](Engine& own, Out out) {
      for (std::int64_t& value : out) value = poisson(own, mean);
    });
    check_fills(start, {scripted_draws}, plain,
                [&](Engine& own, Out out) { fill_poisson(own, out, mean); });
    check_fills(start, {scripted_draws}, plain, [&](Engine& own, Out out) {
      fill_poisson(own, out, std::vector(out.size(), mean));
    });
  }
}

TEST_CASE("close calls at a binomial count go as the exact arithmetic says") {
  Engine rng(4);
  for (int turn = 0; turn < scripted_laws; ++turn) {
    const double mean = turn == 0 ? 10 : some_mean(rng, turn);
    const double n = std::min(
        0x1p52,
        std::ceil(2 * mean * (turn % 7 == 0 ? 1 : scattered(rng, 0, turn % 3 == 0 ? 50 : 3))));
    const auto trials = static_cast<std::int64_t>(n);
    const double p = turn % 2 == 0 ? mean / n : 1 - mean / n;
    CAPTURE(trials);
    CAPTURE(p);
    const counts::Binomial law{trials, std::min(p, 1 - p)};
    const Engine start = engine_giving(close_attempts(rng, law));
    const auto plain = [&](Engine& own, std::size_t) {
      return p > 0.5 ? trials - plain_draw(own, law) : plain_draw(own, law);
    };
    check_fills(start, {scripted_draws}, plain, [&](Engine& own, Out out) {
      for (std::int64_t& value : out) value = binomial(own, trials, p);
    });
    check_fills(start, {scripted_draws}, plain,
                [&](Engine& own, Out out) { fill_binomial(own, out, trials, p); });
    check_fills(start, {scripted_draws}, plain, [&](Engine& own, Out out) {
      fill_binomial(own, out, Counts(out.size(), trials), std::vector(out.size(), p));
    });
  }
}

TEST_CASE("the early squeeze lies under the real one") {
  const auto is_under = [](const auto& law) {
    return counts::Hat::beyond_early_squeeze(law.hat().squeeze - 1e-6, law.variance()) > 0;
  };
  for (int step = 0; step < 3322; ++step) {
    const double mean = 10 * std::pow(1.01, step);  // up to 2^51
    CAPTURE(mean);
    REQUIRE(is_under(counts::Poisson{mean}));
    for (std::int64_t n = std::llround(std::ceil(2 * mean)); n <= std::int64_t{1} << 52;
         n += (n + 1) / 2) {
      REQUIRE(is_under(counts::Binomial{n, mean / static_cast<double>(n)}));
    }
  }
}

TEST_CASE("a search that rounding leaves beyond its last chance starts again") {
  int restarts = 0;
  for (int eighths = 1; eighths < 80; ++eighths) {
    const counts::Poisson law{eighths / 8.0};
    if (counts::search_exactly(law, 1 - 0x1p-53) != counts::rejected) continue;
    ++restarts;
    Engine rng = engine_giving({1, 0, 1, 1, 0.5});
    Engine middle = engine_giving({0.5});
    Counts values(100);
    fill_poisson(rng, values, law.rate);
    CHECK(values[0] == 0);
    CHECK(values[1] == poisson(middle, law.rate));
  }
  CHECK(restarts > 0);
}

TEST_CASE("close calls at counts of failures go as the exact arithmetic says") {
  Engine rng(5);
  for (int turn = 0; turn < scripted_laws / 3; ++turn) {
    const double p = turn % 2 == 0 ? scattered(rng, -4, 0) : 1 - scattered(rng, -40, -1);
    const counts::NegativeBinomial law{scattered(rng, -3, 5.58) * p / (1 - p), p};
    REQUIRE(law.is_searched());
    check_fills(
        engine_giving(close_searches(rng, law)), {11, 11, 11, 11, scripted_draws},
        [&](Engine& own, std::size_t) { return plain_search(own, law); },
        [&](Engine& own, Out out) { fill_negative_binomial(own, out, law.successes, p); });

    const counts::Geometric first{turn % 4 == 0 ? scattered(rng, -14, -4) : p};
    const auto exact = [&](Engine& own, std::size_t) {
      return static_cast<std::int64_t>(scalar::log(1 - draw_open_uniform(own)) * first.scale());
    };
    const auto fill = [&](Engine& own, Out out) { fill_geometric(own, out, first.p); };
    const Engine start = engine_giving(close_searches(rng, first));
    check_fills(start, {15, 15, 15, 15, 15, 15, 15, 200}, exact, fill);
    check_fills(start, {1024}, exact, fill);
  }
}

TEST_CASE("fills of counts equal single draws") {
  for (const double mean : {0.0, 1e-310, 4.0, 9.999999999, 10.0, 100.0, 4e6, 1e13}) {
    CHECK_FILLS(poisson, mean);
  }
  for (const double p : {0.0, 1e-15, 0.3, 0.5, 0.99, 1.0}) {
    for (const std::int64_t trials : Counts{0, 1, 20, 1000, most_trials})
      CHECK_FILLS(binomial, trials, p);
  }
  for (const double p : {0x1p-57, 0x1p-46, 1e-9, 0.01, 0.125, 0.9, 1.0}) CHECK_FILLS(geometric, p);
  for (const double successes : {1e-310, 0.01, 0.5, 1.0, 1.5, 3.0, 100.0, 1e6}) {
    for (const double p : {1e-9, 0.06, 0.0625, 0.3, 0.9999, 1.0})
      CHECK_FILLS(negative_binomial, successes, p);
  }
}

TEST_CASE("a negative binomial's mixture is the same in lanes at extreme draws") {
  Engine rng(6);
  for (const double successes : {0.01, 0.7, 1.01, 30.0, 1e8}) {
    std::vector<double> uniforms(scripted_draws);
    for (double& u : uniforms) {
      const double tail = scattered(rng, -54, -1);
      u = std::array{tail, 1 - tail, beside(rng, 0.5), beside(rng, kernel::thinned_chance),
                     uniform(rng)}[rng() % 5];
    }
    check_fills(
        engine_giving(uniforms), {100},
        [&](Engine& own, std::size_t) { return negative_binomial(own, successes, 0.05); },
        [&](Engine& own, Out out) { fill_negative_binomial(own, out, successes, 0.05); });
  }
}

TEST_CASE("fills with parameters for each element equal single draws") {
  Engine rng(7);
  for (const auto& [low, high] :
       {std::pair{-12.0, 3.3}, {3.0, 3.6}, {4.0, 20.0}, {-5.0, 10.0}, {-200.0, 51.0}}) {
    std::vector<double> means(3000), p(3000);
    Counts trials(3000);
    for (std::size_t i = 0; i < means.size(); ++i) {
      means[i] = i % 97 == 0 ? -0.0 : scattered(rng, low, high);
      trials[i] = static_cast<std::int64_t>(std::min(0x1p52, means[i] * scattered(rng, 1, 8) + 1));
      p[i] = means[i] / static_cast<double>(trials[i]);
      if (bernoulli(rng, 0.3)) p[i] = 1 - p[i];
    }
    check_fills(
        [&](auto& own, std::size_t i) { return poisson(own, means[i]); },
        [&](auto& own, Out out) { fill_poisson(own, out, std::span(means).first(out.size())); });
    // In place, as for the survivors of a step.
    check_fills([&](auto& own, std::size_t i) { return binomial(own, trials[i], p[i]); },
                [&](auto& own, Out out) {
                  std::copy_n(trials.begin(), out.size(), out.begin());
                  fill_binomial(own, out, out, std::span(p).first(out.size()));
                });
  }
}

TEST_CASE("geometric counts are the same on several threads") {
  Engine rng(8), again(8);
  Counts values(1'100'000), threaded(values.size());
  fill_geometric(rng, values, 0.3);
  fill_geometric(again, threaded, 0.3, Threads{2});
  CHECK(values == threaded);
  CHECK(rng == again);
}

TEST_CASE("bad parameters of counts are refused before any word is drawn") {
  Engine rng(9);
  const Engine start = rng;
  Counts out(4, 5);
  const std::vector<double> halves(4, 0.5);
  const auto refuses = [&](std::string_view fragment, const std::function<void()>& call) {
    check_error(ErrorCode::invalid_argument, fragment, call);
    CHECK(rng == start);
    CHECK(out == Counts(4, 5));
  };
  using Limits = std::numeric_limits<double>;
  for (const double bad : {-1.0, -1e-320, Limits::quiet_NaN(), Limits::infinity()}) {
    const std::vector<double> last_bad = {0.5, 0.5, 0.5, bad};
    refuses("geometric: 'p'", [&] { geometric(rng, bad); });
    refuses("'successes' is", [&] { negative_binomial(rng, bad, 0.5); });
    refuses("'p' is", [&] { fill_negative_binomial(rng, out, 2, bad); });
    refuses("'means'[3]", [&] { fill_poisson(rng, out, last_bad); });
    for (const std::size_t i : {5, 98}) {
      std::vector<double> means(99, 0x1p52), p(99, 1);
      Counts many(99), trials(99, most_trials);
      means[i] = p[i] = bad;
      const std::string place = "'[" + std::to_string(i) + "] is";
      on_every_kernel([&] {
        refuses("'means" + place, [&] { fill_poisson(rng, many, means); });
        refuses("'p" + place, [&] { fill_binomial(rng, many, trials, p); });
      });
      p[i] = 1;
      trials[i] = bad < 0 ? -1 : most_trials + 1;
      refuses("'trials" + place, [&] { fill_binomial(rng, many, trials, p); });
    }
    refuses("'p'[3]", [&] { fill_binomial(rng, out, out, last_bad); });
    refuses("'weights'[3]", [&] { fill_multinomial(rng, out, 3, last_bad); });
  }
  refuses("2^-57", [&] { fill_geometric(rng, out, 0x1p-58); });
  refuses("'successes' is 0", [&] { negative_binomial(rng, 0, 0.5); });
  refuses("'p' is 0", [&] { negative_binomial(rng, 1, 0); });
  refuses("above 2^52", [&] { negative_binomial(rng, 1e12, 1e-4); });
  refuses("'trials'[1]", [&] {
    fill_binomial(rng, out, Counts{1, most_trials + 1, 1, 1}, halves);
  });
  refuses("'means' has 3", [&] { fill_poisson(rng, out, std::span(halves).first(3)); });
  refuses("'trials' has 3", [&] { fill_binomial(rng, out, Counts(3), halves); });
  refuses("overlap", [&] {
    fill_binomial(rng, Out(out).first(3), Out(out).last(3), std::span(halves).first(3));
  });
  refuses("'trials' is -1", [&] { fill_multinomial(rng, out, -1, halves); });
  refuses("empty", [&] { fill_multinomial(rng, out, 1, {}); });
  refuses("all zero", [&] { fill_multinomial(rng, out, 1, std::vector(4, 0.0)); });
  refuses("whole rows of 3", [&] { fill_multinomial(rng, out, 1, std::span(halves).first(3)); });
}

}  // namespace
}  // namespace twistate::test
