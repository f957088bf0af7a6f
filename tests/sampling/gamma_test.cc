// Chi-squared and Dirichlet, and the fills of gammas and their shortcuts.
#include <numeric>

#include "kernels/gamma.h"
#include "sampling/fit.h"
#include "sampling/open_uniform.h"
#include "sampling/scalar_math.h"
#include "twistate/distributions.h"

namespace twistate::test {
namespace {

template <class Rng>
void check_fill(const std::function<double(Rng&)>& draw,
                const std::function<void(Rng&, std::span<double>)>& fill) {
  Rng single(8);
  std::vector<double> expected(20'000), values(expected.size());
  for (double& value : expected) value = draw(single);
  on_every_kernel([&] {
    Rng rng(8);
    std::span<double> rest(values);
    for (std::size_t count = 0; count < 120; rest = rest.subspan(count++))
      fill(rng, rest.first(count));
    fill(rng, rest);
    CHECK((values == expected && same_fields(rng.snapshot(), single.snapshot())));
  });
}

TEST_CASE_TEMPLATE("fills of gammas equal single draws", Rng, Engine, Engine64) {
  for (const double a : {0.01, 1.0, 1.49, 4.0, 1e6}) {
    CAPTURE(a);
    check_fill<Rng>([&](Rng& rng) { return gamma(rng, a / 2, 2); },
                    [&](Rng& rng, auto out) { fill_chi_squared(rng, out, a); });
    check_fill<Rng>([&](Rng& rng) { return chi_squared(rng, 2 * a); },
                    [&](Rng& rng, auto out) { fill_gamma(rng, out, a, 2); });
    check_fill<Rng>([&](Rng& rng) { return beta(rng, a, 1.5); },
                    [&](Rng& rng, auto out) { fill_beta(rng, out, a, 1.5); });
  }
}

TEST_CASE("no shortcut misjudges an attempt that is just beside the full test's limit") {
  Engine source(1);
  for (const double shape : {1.0, 1.5, 2.5, 30.0, 1e4, 1e7}) {
    CAPTURE(shape);
    const long double d = shape - 1.0L / 3;
    std::vector<std::uint32_t> words;
    std::vector<long double> expected;
    while (words.size() < 620) {
      Engine again = source;
      const double x = normal(source);
      const long double y = x / std::sqrt(9 * d);
      if (std::abs(x) < 0.5 || y < -0.8) continue;
      const bool is_accepted = words.size() % 12 != 0;
      const long double limit = 3 * d * (std::log1p(y) - y + y * y / 2 - y * y * y / 3);
      const long double u = std::exp(limit * (is_accepted ? 1.001L : 0.999L));
      const auto bits = static_cast<std::uint64_t>(u * 0x1p64L);
      words.insert(words.end(), {again(), again(), static_cast<std::uint32_t>(bits >> 32),
                                 static_cast<std::uint32_t>(bits)});
      if (is_accepted) expected.push_back(d * std::pow(1 + y, 3));
    }
    on_every_kernel([&] {
      Engine bulk = scripted_engine(words), single = bulk;
      std::vector<double> values(expected.size());
      fill_gamma(bulk, values, shape);
      for (std::size_t i = 0; i < values.size(); ++i) {
        REQUIRE(std::abs(values[i] / expected[i] - 1) < 1e-13);
        REQUIRE(gamma(single, shape) == values[i]);
      }
    });
  }
}

// The largest uniform that the full test accepts with this normal, or 0 if its root is not
// positive.
long double acceptance_limit(const kernel::GammaShape& shape, double x) {
  const long double y = shape.c * static_cast<long double>(x);
  if (y <= -1) return 0;
  return std::exp(
      3 * shape.d *
      (std::abs(y) < 1e-4 ? -y * y * y * y / 4 : std::log1p(y) - y + y * y / 2 - y * y * y / 3));
}

TEST_CASE("the rough verdicts on attempts are never wrong, and seldom unsure") {
  using Verdict = kernel::GammaVerdict;
  Engine source(3);
  for (const double d : {2.0 / 3, 0.7, 0.9, 7.0 / 6, 5.0 / 3, 5.0, 100.0, 1e5, 1e13, 1e300}) {
    CAPTURE(d);
    const kernel::GammaShape shape{d + 1.0 / 3, d, 1 / std::sqrt(9 * d)};
    constexpr std::size_t attempts = 40'000;
    std::vector<std::uint32_t> words, plain = next_words(source, 4 * attempts + 2);
    std::vector<Verdict> expected, verdicts(2 * attempts);
    for (std::size_t i = 0; i < attempts; ++i) {
      std::uint64_t bits = draw_64_bits(source) >> (i % 8 == 0 ? source() % 64 : source() % 11);
      if (i % 3 == 0) bits = ~bits;
      const long double limit = acceptance_limit(shape, scalar::normal(bits));
      const long double u = std::clamp(limit + (i % 16 < 8 ? 1e-8L : -1e-8L), 0.0L, 1 - 1e-16L);
      for (const std::uint64_t draw : {bits, static_cast<std::uint64_t>(u * 0x1p64L)}) {
        words.insert(words.end(),
                     {static_cast<std::uint32_t>(draw >> 32), static_cast<std::uint32_t>(draw)});
      }
      expected.push_back(1 + shape.c * scalar::normal(bits) <= 0 ? Verdict::unsure
                         : u < limit                             ? Verdict::accepted
                                                                 : Verdict::rejected);
    }
    words.resize(plain.size());
    on_every_kernel([&] {
      kernel::screen_gammas(words.data(), verdicts.size(), shape, verdicts.data());
      std::size_t wrong = 0;
      for (std::size_t i = 0; i < attempts; ++i) {
        wrong += verdicts[2 * i] != Verdict::unsure && verdicts[2 * i] != expected[i] ? 1 : 0;
      }
      CHECK(wrong == 0);
      kernel::screen_gammas(plain.data(), verdicts.size(), shape, verdicts.data());
      CHECK(std::ranges::count(verdicts, Verdict::unsure) < verdicts.size() / 40);
    });
  }
}

TEST_CASE("a fill goes on through a run of failures longer than its buffer's margin") {
  for (const std::uint32_t top : {0U, 0xffff0000U}) {
    for (const std::size_t start : {0, 4, 8, 204}) {
      Engine source(start);
      std::vector<std::uint32_t> words = next_words(source, 620);
      // Roots that are not positive, or far normals with a uniform close to 1.
      std::fill_n(&words[start], 300, top);
      for (const double a : {0.5, 1.0, 2.0}) {
        on_every_kernel([&] {
          Engine bulk = scripted_engine(words), single = bulk;
          std::vector<double> values(60);
          fill_beta(bulk, values, a, 3);
          for (const double value : values) REQUIRE(beta(single, a, 3) == value);
          CHECK(bulk == single);
        });
      }
    }
  }
}

TEST_CASE("chi-squared fits its law") {
  const auto of = [](double degrees) {
    return [degrees](Engine& rng, std::span<double> out) { fill_chi_squared(rng, out, degrees); };
  };
  check_continuous<double>("0.04", of(0.04), [](double x, double nudge) {
    const double shape = 0.02 * nudge;
    double sum = 0, term = 1 / std::tgamma(shape + 1);
    for (int k = 1; term > 1e-12 * sum; ++k) {
      sum += term;
      term *= x / 2 / (shape + k);
    }
    return std::pow(x / 2, shape) * std::exp(-x / 2) * sum;
  });
  check_continuous<double>(
      "1", of(1), [](double x, double nudge) { return std::erf(std::sqrt(x / 2 / nudge)); }, 1.03);
  check_continuous<double>("4", of(4), [](double x, double nudge) {
    return std::max(0.0, 1 - std::exp(-x / 2 / nudge) * (1 + x / 2 / nudge));
  });
  check_continuous<double>("2e18", of(2e18), [](double x, double nudge) {
    return normal_cdf((x - 2e18) / 2e9 / nudge);
  });
}

// One number from each row.
auto from_rows(const std::vector<double>& concentrations, double (*pick)(const double*)) {
  return [=](Engine& rng, std::span<double> out) {
    std::vector<double> rows(out.size() * concentrations.size());
    fill_dirichlet(rng, rows, concentrations);
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = pick(&rows[i * concentrations.size()]);
  };
}

TEST_CASE("Dirichlet's shares, and their ratios, fit beta laws") {
  const auto first = [](const double* row) { return row[0]; };
  check_continuous<double>("2 1 2", from_rows({2, 1, 2}, first), [](double x, double nudge) {
    return std::pow(x * x * (6 - 8 * x + 3 * x * x), nudge);
  });
  check_continuous<double>("0.02 0.5 0.5", from_rows({0.02, 0.5, 0.5}, first),
                           [](double x, double nudge) { return std::pow(x, 0.02 * nudge); });
  check_continuous<double>("0.5 1e-300 0.5 1e200",
                           from_rows({0.5, 1e-300, 0.5, 1e200},
                                     [](const double* row) { return row[0] / (row[0] + row[2]); }),
                           [](double x, double nudge) {
                             return std::pow(std::asin(std::sqrt(x)) * 2 / std::numbers::pi, nudge);
                           });
  check_continuous<double>("1e18 3e18", from_rows({1e18, 3e18}, first), [](double x, double nudge) {
    return normal_cdf((x - 0.25) / std::sqrt(0.25 * 0.75 / 4e18) / nudge);
  });
  check_discrete<double>(
      "1e-300 3e-300", 2, from_rows({1e-300, 3e-300}, first),
      [](double k, double nudge) { return k == 1 ? 0.25 * nudge : 1 - 0.25 * nudge; });
}

// Marsaglia and Tsang's method as their paper has it, with attempts that all cost the same.
double model_gamma(auto& rng, double shape, bool has_third_uniform) {
  const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
  for (;;) {
    const double x = normal<double>(rng);
    const double u = draw_open_uniform(rng);
    const double third = has_third_uniform ? draw_open_uniform(rng) : 1;
    const double v = std::pow(1 + 1 / std::sqrt(9 * d) * x, 3);
    if (v > 0 && std::log(u) < x * x / 2 + d - d * v + d * std::log(v)) {
      return d * v * (shape < 1 ? std::pow(third, 1 / shape) : 1);
    }
  }
}

TEST_CASE_TEMPLATE("Dirichlet's rows are gammas over their sum, however they are split", Rng,
                   Engine, Engine64) {
  for (const std::vector<double>& concentrations :
       {std::vector<double>{7}, {1, 2.5, 40}, {0.3, 2}, std::vector<double>(700, 0.8)}) {
    const std::size_t width = concentrations.size();
    std::vector<double> whole(4200), rows(whole.size()), gammas(width);
    Rng bulk(2), single(2);
    fill_dirichlet(bulk, whole, concentrations);
    for (std::size_t i = 0; i < whole.size(); i += width) {
      for (std::size_t j = 0; j < width; ++j)
        gammas[j] = model_gamma(single, concentrations[j], concentrations[0] < 1);
      const double sum = std::accumulate(gammas.begin(), gammas.end(), 0.0);
      for (std::size_t j = 0; j < width; ++j)
        REQUIRE(std::abs(whole[i + j] * sum / gammas[j] - 1) < 1e-13);
    }
    CHECK(same_fields(bulk.snapshot(), single.snapshot()));
    on_every_kernel([&] {
      Rng rng(2);
      for (std::size_t i = 0; i < rows.size(); i += width) {
        fill_dirichlet(rng, std::span(rows).subspan(i, width), concentrations);
      }
      CHECK((rows == whole && rng == bulk));
      rng = Rng(2);
      fill_dirichlet(rng, rows, concentrations);
      CHECK((rows == whole && rng == bulk));
    });
  }
}

TEST_CASE("chi-squared and Dirichlet refuse bad parameters before any word is drawn") {
  Engine rng(1);
  std::vector<double> out(4, 1);
  const auto refuses = [&](std::string_view field, const std::function<void()>& call) {
    check_error(ErrorCode::invalid_argument, field, call);
    CHECK(same_fields(rng.snapshot(), Engine(1).snapshot()));
  };
  for (const double bad : {std::nan(""), 0.0, -1.0, 1e-310, HUGE_VAL}) {
    refuses("'degrees'", [&] { chi_squared(rng, bad); });
    refuses("'degrees'", [&] { fill_chi_squared(rng, {}, bad); });
    refuses("'concentrations'[1]", [&] { fill_dirichlet(rng, out, std::vector{1.0, bad}); });
  }
  refuses("empty", [&] { fill_dirichlet(rng, out, {}); });
  refuses("whole rows of 3", [&] { fill_dirichlet(rng, out, std::vector(3, 1.0)); });
  refuses("overlap", [&] { fill_dirichlet(rng, out, out); });
}

}  // namespace
}  // namespace twistate::test
