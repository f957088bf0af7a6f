// The samplers of continuous.h: accuracy, fit, and the contract of fills.
#include <bit>
#include <limits>
#include <memory>

#include "sampling/exact.h"
#include "sampling/fit.h"
#include "twistate/distributions.h"
#include "twistate/progress.h"

namespace twistate::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double largest = std::numeric_limits<double>::max();

// The worst relative error, in units of 2^-52 and over `gain(exact)`, which is how much the formula
// magnifies the rounding of its logarithm. The model takes the next probabilities.
double worst_error(std::size_t draws, const auto& fill, const auto& model, const auto& gain) {
  double worst = 0;
  for_probing_engines([&](Engine rng) {
    Engine again = rng;
    std::vector<double> values(probes_per_engine / draws);
    fill(rng, values);
    for (const double value : values) {
      const Exact exact = model(again);
      if (std::abs(exact) < 1e-300L) {
        CHECK(std::abs(value) < 2e-300);
      } else {
        worst = worse(worst, std::abs(value / exact - 1) * 0x1p52L / gain(exact));
      }
    }
  });
  return worst;
}

TEST_CASE("lognormal, Weibull and Student's t are accurate") {
  const auto log_size = [](Exact x) { return 1 + std::abs(std::log(std::abs(x))); };
  for (const double stddev : {1e-9, 1.0, 86.0}) {
    const double error = worst_error(
        1, [&](Engine& rng, auto& out) { fill_lognormal(rng, out, 0, stddev); },
        [&](Engine& rng) { return std::exp(Exact{stddev} * normal(rng)); }, log_size);
    MESSAGE("lognormal ", stddev, ": ", error);
    CHECK(error < 2);
  }
  for (const double shape : {0.0051, 0.06, 0.5, 1.0, 1.5, 1e6}) {
    const double error = worst_error(
        1, [&](Engine& rng, auto& out) { fill_weibull(rng, out, shape); },
        [&](Engine& rng) { return std::pow(-std::log1p(-next_p(rng)), 1 / Exact{shape}); },
        [&](Exact x) { return log_size(x) + 1 / shape; });
    MESSAGE("weibull ", shape, ": ", error);
    CHECK(error < 2);
  }
  for (const double degrees : {0.052, 0.11, 0.125, 1.0, 5.0, 1e9, largest}) {
    Exact exponent = 0;
    const auto model = [&](Engine& rng) {
      exponent = -std::log1p(-next_p(rng)) / degrees;
      return std::sqrt(degrees * std::expm1(2 * exponent)) * cosine_of_turn(next_p(rng));
    };
    const double error = worst_error(
        2, [&](Engine& rng, auto& out) { fill_student_t(rng, out, degrees); }, model,
        [&](Exact) { return 1 + exponent; });
    MESSAGE("student_t ", degrees, ": ", error);
    CHECK(error < 4);
  }
}

TEST_CASE("lognormal and Weibull fit their laws") {
  for (const auto& law : {std::pair(1.0, 0.5), {0, 86}, {-600, 1e-9}}) {
    check_continuous<double>(
        "lognormal",
        [&](Engine& rng, auto out) { fill_lognormal(rng, out, law.first, law.second); },
        [&](double x, double nudge) {
          return normal_cdf((std::log(x) - law.first) / law.second / nudge);
        },
        1.01);
  }
  for (const double shape : {0.02, 1.5, 1e9}) {
    check_continuous<double>(
        "weibull", [&](Engine& rng, auto out) { fill_weibull(rng, out, shape, 3); },
        [&](double x, double nudge) { return -std::expm1(-nudge * std::pow(x / 3, shape)); });
  }
}

TEST_CASE("Student's t fits its law") {
  const auto t_of = [](double degrees) {
    return [degrees](Engine& rng, std::span<double> out) { fill_student_t(rng, out, degrees); };
  };
  using std::numbers::pi;
  check_continuous<double>("1", t_of(1),
                           [](double x, double nudge) { return 0.5 + std::atan(x * nudge) / pi; });
  check_continuous<double>("5", t_of(5), [](double x, double nudge) {
    const double y = x * nudge / std::sqrt(5);
    return 0.5 + (std::atan(y) + y / (1 + y * y) * (1 + 2 / (3 + 3 * y * y))) / pi;
  });
  check_continuous<double>(
      "1e300", t_of(1e300), [](double x, double nudge) { return normal_cdf(x * nudge); }, 1.01);
  // With t = sqrt(degrees) sinh(y), y has a density in proportion to cosh(y)^-degrees. From y = 20
  // on that is 2^degrees e^(-degrees y), and the sizes below that are taken as one cell.
  constexpr double degrees = 0.052;
  const double factor = 2 * std::exp2(degrees) / degrees / std::sqrt(pi) *
                        std::tgamma(degrees / 2 + 0.5) / std::tgamma(degrees / 2);
  check_discrete<double>(
      "0.052", 100,
      [&](Engine& rng, auto out) {
        fill_student_t(rng, out, degrees);
        for (double& x : out)
          x = std::clamp(std::asinh(std::abs(x) / std::sqrt(degrees)) - 19, 0.0, 99.0);
      },
      [&](double k, double nudge) {
        const auto beyond = [&](double y) { return factor * std::exp(-degrees * nudge * y); };
        return (k == 0 ? 1 : beyond(19 + k)) - (k == 99 ? 0 : beyond(20 + k));
      },
      1.01);
}

struct Range {
  double low, high, mean = 0, stddev = 1;
};

// Each proposal, on both sides, at the ends of its reach and at extremes.
constexpr Range ranges[] = {{-1, 2},
                            {-infinity, infinity},
                            {-0.01, 1.5},
                            {3, infinity, 3, 2},
                            {-1.25, -0.49},
                            {-0.2, 1.29},
                            {-1.2, -0.49},
                            {0.5, 1.49},
                            {0.5, 1.5},
                            {-infinity, -3},
                            {40, 41},
                            {-40.02, -40},
                            {0, 1e-12, -3},
                            {0, infinity, -1e9},
                            {-1, 0, 1e200},
                            {0, 1e-300, 5, 1e300},
                            {0, 8e-309, -1e308},
                            {-1e-309, 0, 1e308, 0.4},
                            {1e300, largest, 0, 1e299}};

// The CDF, by the midpoint rule over where the density is above e^-40 of its peak.
class TruncatedCdf {
 public:
  explicit TruncatedCdf(const Range& range) {
    const Exact mode = std::clamp(range.mean, range.low, range.high);
    const Exact offset = (mode - range.mean) / range.stddev;
    const Exact reach = range.stddev * std::min(9.0L, 40 / std::abs(offset));
    const Exact first = std::max<Exact>(range.low, mode - reach);
    const Exact step = (std::min<Exact>(range.high, mode + reach) - first) / cells;
    for (std::size_t i = 0; i < cells; ++i) {
      const Exact x = (first - mode + (i + 0.5L) * step) / range.stddev;
      sums_.push_back(sums_.back() + static_cast<double>(std::exp(-x * (offset + x / 2))));
    }
    first_ = static_cast<double>(first);
    step_ = static_cast<double>(step);
  }

  double operator()(double x, double nudge) const {
    const double at = std::clamp((x - first_) / step_, 0.0, cells - 1e-6);
    const auto i = static_cast<std::size_t>(at);
    const double share =
        (sums_[i] + (sums_[i + 1] - sums_[i]) * (at - std::floor(at))) / sums_.back();
    return share + (nudge - 1) * share * (1 - share);
  }

 private:
  static constexpr std::size_t cells = 8000;
  std::vector<double> sums_ = {0};
  double first_, step_;
};

TEST_CASE("the truncated normal fits its law, within its bounds") {
  for (const Range& range : ranges) {
    INFO(range.low, " to ", range.high);
    const auto fill = [&](Engine& rng, std::span<double> out) {
      fill_truncated_normal(rng, out, range.low, range.high, range.mean, range.stddev);
      CHECK(std::ranges::all_of(out, [&](double x) { return x >= range.low && x <= range.high; }));
    };
    check_continuous<double>("truncated_normal", fill, TruncatedCdf(range), 1.025);
  }
}

TEST_CASE("the truncated normal stays within bounds that rounding could cross") {
  Engine rng(1);
  std::vector<double> values(1000);
  for (const Range& range : {Range{1, std::nextafter(1, 2)},
                             {0, 5e-324},
                             {0, 5e-324, -1e308},
                             {0, 5e-324, -1e308, 0.4},
                             {0.1, 0.1 + 3e-17, 0.1, 1e-17},
                             {-largest, largest, 1e300, 1e290},
                             {7, 8, 0, 5e-324}}) {
    fill_truncated_normal(rng, values, range.low, range.high, range.mean, range.stddev);
    CHECK(std::ranges::all_of(values, [&](double x) { return x >= range.low && x <= range.high; }));
  }
  CHECK(values == std::vector<double>(1000, 7));
}

// `fill(rng, out, first)` gives the values from index `first` on, and `draw(rng, i)` value i.
template <class Rng, class T = double>
void check_splits(const auto& fill, const auto& draw) {
  Rng single(5);
  single.discard(1);
  const Rng start = single;
  std::vector<T> expected(3000);
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = draw(single, i);
  on_every_kernel([&] {
    Rng rng = start;
    std::vector<T> values(expected.size());
    std::size_t done = 0;
    for (const std::size_t length : {0, 1, 2, 7, 16, 33, 47, 0, 2594, 300}) {
      fill(rng, std::span(values).subspan(done, length), done);
      done += length;
    }
    CHECK(same_bits(values, expected));
    CHECK(same_fields(rng.snapshot(), single.snapshot()));
  });
}

#define CHECK_SPLITS(name, ...)                                                                   \
  check_splits<Rng>([&](Rng& rng, auto out, std::size_t) { fill_##name(rng, out, __VA_ARGS__); }, \
                    [&](Rng& rng, std::size_t) { return name(rng, __VA_ARGS__); })

TEST_CASE_TEMPLATE("fills equal single draws on every kernel", Rng, Engine, Engine64) {
  for (const double mean : {0.5, -740.0, 690.0}) CHECK_SPLITS(lognormal, mean, 2);
  CHECK_SPLITS(lognormal, 1, 0);
  for (const double shape : {0.006, 0.053, 1.5, 1e300}) CHECK_SPLITS(weibull, shape, 3);
  CHECK_SPLITS(weibull, 2, 1e-310);
  for (const double degrees : {0.052, 0.125, 5.0, largest}) CHECK_SPLITS(student_t, degrees);
  for (const Range& r : ranges) CHECK_SPLITS(truncated_normal, r.low, r.high, r.mean, r.stddev);
}

TEST_CASE_TEMPLATE("a truncated fill judges normals at its very bounds", Rng, Engine, Engine64) {
  // Those that check_splits draws within its longest fill.
  Rng rng(5);
  rng.discard(1);
  std::vector<double> z(1000);
  fill_normal(rng, z);
  const double low = *std::find_if(z.begin() + 500, z.end(), [](double x) { return x < -1; });
  const double high = *std::find_if(z.begin() + 500, z.end(), [](double x) { return x > 1; });
  CHECK_SPLITS(truncated_normal, low, high, 0, 1);
  CHECK_SPLITS(truncated_normal, std::nextafter(low, 0), std::nextafter(high, 0), 0, 1);
  // Rounding brings values from outside onto the bounds.
  for (const double mean : {1e9, 1e15})
    CHECK_SPLITS(truncated_normal, mean - 1, mean + 2, mean, 1.5);
}

template <class Rng, class T>
void check_elementwise() {
  Engine source(6);
  std::vector<T> means(3000), sizes(3000);
  fill_normal(source, means, 0, 100);
  fill_uniform(source, sizes);
  using Limits = std::numeric_limits<T>;
  for (const std::size_t at : {0, 500}) {
    std::ranges::copy(std::vector<T>{1, 0, -T{0}, Limits::denorm_min()}, &sizes[at]);
    std::ranges::copy(std::vector<T>{0, Limits::max(), -T{0}, 0}, &means[at]);
  }
  const auto part = [](const std::vector<T>& all, auto out, std::size_t first) {
    return std::span(all).subspan(first, out.size());
  };
  const auto one_normal = [&](Rng& rng, std::size_t i) { return normal(rng, means[i], sizes[i]); };
  check_splits<Rng, T>(
      [&](Rng& rng, auto out, std::size_t first) {
        fill_normal(rng, out, part(means, out, first), part(sizes, out, first));
      },
      one_normal);
  check_splits<Rng, T>(
      [&](Rng& rng, auto out, std::size_t first) {
        std::ranges::copy(part(means, out, first), out.begin());
        fill_normal(rng, out, out, part(sizes, out, first));
      },
      one_normal);
  check_splits<Rng, T>(
      [&](Rng& rng, auto out, std::size_t first) {
        std::ranges::copy(part(sizes, out, first), out.begin());
        fill_normal(rng, out, part(means, out, first), out);
      },
      one_normal);
  const auto one_flag = [&](Rng& rng, std::size_t i) { return bernoulli(rng, sizes[i]); };
  check_splits<Rng, std::uint8_t>(
      [&](Rng& rng, auto out, std::size_t first) {
        fill_bernoulli(rng, out, part(sizes, out, first));
      },
      one_flag);
  check_splits<Rng, std::uint8_t>(
      [&](Rng& rng, auto out, std::size_t first) {
        const auto flags = std::make_unique<bool[]>(out.size());
        fill_bernoulli(rng, std::span(flags.get(), out.size()), part(sizes, out, first));
        std::copy_n(flags.get(), out.size(), out.begin());
      },
      one_flag);
}

TEST_CASE_TEMPLATE("fills with parameters for each element equal single draws", T, float, double) {
  check_elementwise<Engine, T>();
  check_elementwise<Engine64, T>();
}

TEST_CASE_TEMPLATE("a chance for each element is compared to the last bit", T, float, double) {
  for_probing_engines([](const Engine& start) {
    Engine rng = start;
    std::vector<T> p(probes_per_engine);
    for (std::size_t i = 0; i < p.size(); ++i) {
      Exact bits = rng() * 0x1p-32L;
      if (sizeof(T) == 8) bits += rng() * 0x1p-64L;
      p[i] = std::nextafter(static_cast<T>(bits),
                            i % 3 == 0 ? static_cast<T>(bits) : static_cast<T>(i % 3 - 1));
    }
    std::vector<std::uint8_t> expected, flags(p.size());
    rng = start;
    for (const T chance : p) expected.push_back(bernoulli(rng, chance));
    on_every_kernel([&] {
      fill_bernoulli(rng = start, flags, p);
      CHECK(flags == expected);
    });
  });
}

TEST_CASE("a lone chance close to its draw is compared exactly") {
  std::vector<std::uint8_t> flags(256);
  for (std::size_t at = 0; at < flags.size(); ++at) {
    Engine rng(at);
    rng.discard(2 * at);
    std::vector<double> p(flags.size(), static_cast<double>(at % 2));
    const bool is_above = at % 4 < 2;
    p[at] = rng() * 0x1p-32;
    p[at] += rng() * 0x1p-64 + std::ldexp(is_above ? 1 : -1, -28 - static_cast<int>(at % 9));
    std::vector<std::uint8_t> expected(flags.size(), at % 2);
    expected[at] = is_above;
    on_every_kernel([&] {
      fill_bernoulli(rng = Engine(at), flags, p);
      CHECK(flags == expected);
    });
  }
}

TEST_CASE("a bad chance is found at any place and alignment") {
  std::vector<double> all(160, 0.5);
  std::vector<std::uint8_t> flags(150);
  on_every_kernel([&] {
    Engine rng(1);
    for (std::size_t first = 0; first < 8; ++first) {
      const auto p = std::span(all).subspan(first, flags.size());
      for (double& chance : p) {
        chance = nan;
        CHECK_THROWS_AS(fill_bernoulli(rng, flags, std::span<const double>(p)), Error);
        chance = 0.5;
      }
    }
    CHECK(rng == Engine(1));
  });
}

TEST_CASE("calls of release 1.0 keep their meaning") {
  Engine rng(1);
  std::vector<double> values(3, 1);
  fill_normal(rng, values, {}, {});
  CHECK(values == std::vector<double>(3, 0));
  fill_normal(rng, values, {2}, 0, {});
  CHECK(values == std::vector<double>(3, 2));
  std::vector<std::uint8_t> flags(3);
  fill_bernoulli<double>(rng, flags, {1});
  CHECK(flags == std::vector<std::uint8_t>(3, 1));
}

TEST_CASE_TEMPLATE("threads change nothing", Rng, Engine, Engine64) {
  std::vector<double> p((1 << 21) + 5);
  Engine source(1);
  fill_uniform(source, p);
  check_threads<Rng>(p.size(),
                     [](Rng& rng, auto& out, Threads n) { fill_student_t(rng, out, 3, n); });
  check_threads<Rng>(p.size(),
                     [](Rng& rng, auto& out, Threads n) { fill_lognormal(rng, out, 0, 1, n); });
  check_threads<Rng>(p.size(),
                     [&](Rng& rng, auto& out, Threads n) { fill_normal(rng, out, p, p, n); });
  check_threads<Rng, std::uint8_t>(
      p.size(), [&](Rng& rng, auto& out, Threads n) { fill_bernoulli(rng, out, p, n); });
}

TEST_CASE("long fills can be stopped") {
  check_stoppable([](Engine& rng, auto& out) { fill_weibull(rng, out, 2); });
  check_stoppable([](Engine& rng, auto& out) { fill_truncated_normal(rng, out, 1, 3); });
}

TEST_CASE("bad parameters are refused before any word is drawn") {
  Engine rng(1);
  std::vector<double> values(40);
#define REFUSED(name, fragment, ...)                                                    \
  check_error(ErrorCode::invalid_argument, fragment, [&] { name(rng, __VA_ARGS__); });  \
  for (const std::size_t size : {0, 1, 40}) {                                           \
    check_error(ErrorCode::invalid_argument, fragment,                                  \
                [&] { fill_##name(rng, std::span(values).first(size), __VA_ARGS__); }); \
  }
  REFUSED(lognormal, "lognormal: 'mean' is nan", nan)
  REFUSED(lognormal, "'mean' is -inf", -infinity)
  REFUSED(lognormal, "'stddev' is -1", 0, -1)
  REFUSED(lognormal, "overflow", 0, 87)
  REFUSED(lognormal, "overflow", 710, 0)
  for (const double bad : {0.0, -1.0, infinity, nan}) {
    REFUSED(weibull, "weibull: 'shape' is", bad)
    REFUSED(weibull, "weibull: 'scale' is", 1, bad)
    REFUSED(student_t, "student_t: 'degrees' is", bad)
    REFUSED(truncated_normal, "truncated_normal: 'stddev' is", 0, 1, 0, bad)
  }
  REFUSED(weibull, "overflow", 0.005)
  REFUSED(weibull, "overflow", 5e-324)
  REFUSED(weibull, "overflow", 1, 1e307)
  REFUSED(student_t, "overflow", 0.05)
  REFUSED(truncated_normal, "'low' (1) must be below 'high' (1)", 1, 1)
  REFUSED(truncated_normal, "'low' (nan)", nan, 1)
  REFUSED(truncated_normal, "'high' (nan)", 0, nan)
  REFUSED(truncated_normal, "'low' (inf)", infinity, infinity)
  REFUSED(truncated_normal, "'mean' is inf", 0, 1, infinity)
  REFUSED(truncated_normal, "overflow", 0, infinity, 0, 1e308)

  const auto refused = [](const std::string& fragment, const std::function<void()>& call) {
    check_error(ErrorCode::invalid_argument, fragment, call);
  };
  for (const std::size_t size : {2, 40}) {
    const std::span out = std::span(values).first(size);
    std::vector<std::uint8_t> flags(size);
    const std::vector<double> good(size, 0.5), longer(size + 1);
    const auto with = [&](double last) {
      std::vector<double> parameters = good;
      parameters.back() = last;
      return parameters;
    };
    const std::string at = "'[" + std::to_string(size - 1) + "] is ";
    refused("'means" + at + "nan", [&] { fill_normal(rng, out, with(nan), good); });
    refused("'stddevs" + at + "-1", [&] { fill_normal(rng, out, good, with(-1)); });
    refused("overflow", [&] { fill_normal(rng, out, good, with(1e308)); });
    refused("'means' has", [&] { fill_normal(rng, out, longer, good); });
    refused("'stddevs' has", [&] { fill_normal(rng, out, good, longer); });
    refused("overlap", [&] {
      fill_normal(rng, std::span(values).first(2), std::span(values).subspan(1, 2),
                  std::span(good).first(2));
    });
    for (const double bad : {-1e-9, 1.5, nan})
      refused("'p" + at, [&] { fill_bernoulli(rng, flags, with(bad)); });
    refused("'p' has", [&] { fill_bernoulli(rng, flags, longer); });
  }
  CHECK(rng == Engine(1));
  CHECK(values == std::vector<double>(40));
}

}  // namespace
}  // namespace twistate::test
