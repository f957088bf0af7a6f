// The samplers of vectors.h: accuracy, fit, and the contract of fills.
#include <limits>
#include <numeric>

#include "sampling/exact.h"
#include "sampling/fit.h"
#include "twistate/distributions.h"

namespace twistate::test {
namespace {

using Values = std::vector<double>;

TEST_CASE("points on a sphere are accurate") {
  for (const std::size_t dimensions : {1, 2, 3, 4, 7, 100}) {
    double worst = 0;
    for_probing_engines([&](Engine rng) {
      Engine again = rng;
      Values points(probes_per_engine / dimensions * dimensions);
      fill_on_sphere(rng, points, dimensions);
      for (std::size_t first = 0; first < points.size(); first += dimensions) {
        std::vector<Exact> exact;
        if (dimensions == 2 || dimensions == 3) {
          const Exact height = dimensions == 3 ? 2 * next_p(again) - 1 : 0;
          const Exact radius = std::sqrt((1 - height) * (1 + height));
          const Exact p = next_p(again);
          exact = {radius * cosine_of_turn(p), radius * cosine_of_turn(p - 0.25L), height};
        } else {
          while (exact.size() < dimensions) exact.push_back(normal(again));
          const Exact norm =
              std::sqrt(std::inner_product(exact.begin(), exact.end(), exact.begin(), 0.0L));
          for (Exact& x : exact) x /= norm;
        }
        for (std::size_t i = 0; i < dimensions; ++i) {
          worst = worse(worst, std::abs(points[first + i] / exact[i] - 1) * 0x1p52L);
        }
      }
      CHECK(rng == again);
    });
    MESSAGE("on_sphere ", dimensions, ": ", worst);
    CHECK(worst <= (dimensions == 1 ? 0 : 4));
  }
}

// Fills `out` with the product of `direction` and each row that `fill` makes.
auto projected(const Values& direction, const auto& fill) {
  return [=](Engine& rng, std::span<double> out) {
    Values rows(direction.size() * 1000);
    for (std::size_t i = 0; i < out.size(); ++i) {
      if (i % 1000 == 0) fill(rng, rows);
      out[i] = std::inner_product(direction.begin(), direction.end(),
                                  &rows[i % 1000 * direction.size()], 0.0);
    }
  };
}

TEST_CASE("points on a sphere fit their law, seen from a slant") {
  const auto along = [](const Values& direction) {
    return projected(
        direction, [=](Engine& rng, Values& rows) { fill_on_sphere(rng, rows, direction.size()); });
  };
  const auto tilted = [](double share, double nudge) {
    return share + (nudge - 1) * share * (1 - share);
  };
  check_continuous<double>(
      "circle", along({0.6, -0.8}),
      [&](double x, double nudge) {
        return tilted(std::acos(std::clamp(-x, -1.0, 1.0)) / std::numbers::pi, nudge);
      },
      1.025);
  check_continuous<double>(
      "sphere", along({2.0 / 7, -3.0 / 7, 6.0 / 7}),
      [&](double x, double nudge) { return tilted((x + 1) / 2, nudge); }, 1.025);
  check_continuous<double>(
      "5 dimensions", along({0.2, -0.4, 0.4, 0, 0.8}),
      [&](double x, double nudge) { return tilted(0.5 + x * (3 - x * x) / 4, nudge); }, 1.025);
}

// B times its transpose, for a random B of `rank` columns whose rows differ in size by `spread`.
Values random_covariance(std::size_t size, std::size_t rank, double spread = 1) {
  Engine rng(size + rank);
  Values b(size * rank), covariance;
  fill_normal(rng, b);
  for (std::size_t i = 0; i < size; ++i) {
    const double scale = std::pow(spread, uniform(rng, -1.0, 1.0));
    for (std::size_t k = 0; k < rank; ++k) b[i * rank + k] *= scale;
  }
  for (std::size_t i = 0; i < size * size; ++i) {
    const double* row = b.data() + i / size * rank;
    covariance.push_back(std::inner_product(row, row + rank, b.data() + i % size * rank, 0.0));
  }
  return covariance;
}

// The matrix that the law applies to its normals, solved for from as many rows as dimensions.
std::vector<std::vector<Exact>> applied_matrix(const MultivariateNormal& law) {
  const std::size_t size = law.dimensions();
  Engine rng(3), again(3);
  Values points(size * size);
  fill_multivariate_normal(rng, points, law);
  std::vector<std::vector<Exact>> rows(size);
  for (std::size_t i = 0; i < size; ++i) {
    while (rows[i].size() < size) rows[i].push_back(normal(again));
    rows[i].insert(rows[i].end(), &points[i * size], &points[i * size] + size);
  }
  CHECK(rng == again);
  for (std::size_t k = 0; k < size; ++k) {
    const auto size_at_k = [k](const auto& row) { return std::abs(row[k]); };
    std::swap(rows[k], *std::ranges::max_element(std::span(rows).subspan(k), {}, size_at_k));
    for (std::size_t j = 2 * size; j-- > k;) rows[k][j] /= rows[k][k];
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 2 * size; i != k && j-- > k;) rows[i][j] -= rows[i][k] * rows[k][j];
    }
  }
  std::vector<std::vector<Exact>> matrix(size);
  for (std::size_t i = 0; i < size * size; ++i)
    matrix[i / size].push_back(rows[i % size][size + i / size]);
  return matrix;
}

// The worst error in the covariance of the values, against each entry's deviations or
// `least_scale`.
double covariance_error(const Values& covariance, double least_scale = 1e-300) {
  const auto size = static_cast<std::size_t>(std::sqrt(covariance.size()));
  const auto l = applied_matrix(MultivariateNormal(Values(size), covariance));
  double worst = 0;
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      const Exact scale =
          std::sqrt(std::abs(Exact{covariance[i * size + i]} * covariance[j * size + j]));
      const Exact entry = std::inner_product(l[i].begin(), l[i].end(), l[j].begin(), 0.0L);
      worst = worse(
          worst, std::abs(entry - covariance[i * size + j]) / std::max<Exact>(scale, least_scale));
    }
  }
  return worst;
}

TEST_CASE("the multivariate normal has the given covariance, singular or badly scaled") {
  for (const std::size_t size : {1, 2, 3, 4, 5, 8, 9, 17, 60}) {
    for (const std::size_t rank :
         {std::size_t{0}, std::size_t{1}, size / 2, size - 1, size, 2 * size}) {
      INFO(size, " dimensions, rank ", rank);
      CHECK(covariance_error(random_covariance(size, rank)) < 1e-12);
      CHECK(covariance_error(random_covariance(size, rank, 1e100)) < 1e-12);
    }
  }
  Values smooth;  // of a Gaussian process, with most eigenvalues lost in rounding
  for (int i = 0; i < 80; ++i) {
    for (int j = 0; j < 80; ++j) smooth.push_back(std::exp(-std::pow((i - j) / 20.0, 2)));
  }
  CHECK(covariance_error(smooth) < 1e-12);
  CHECK(covariance_error({1e308, 5e307, 5e307, 1e308}) < 1e-12);
  CHECK(covariance_error({0, 0, 0, 0, 4, 1, 0, 1, 1}) < 1e-12);
}

TEST_CASE("errors of the size of rounding are accepted") {
  CHECK(covariance_error({1, 0.5 + 1e-10, 0.5 - 1e-10, 1}) < 1.1e-10);
  CHECK(covariance_error({1, 1 + 1e-12, 1 + 1e-12, 1}) < 3e-12);
  CHECK(covariance_error({-2e-16, 3e-16, 0, 1e-16, 1, 2e-15, 0, 1e-15, 1e-33}, 1) < 1e-14);
}

TEST_CASE("a regular matrix gets its lower Cholesky factor, and a singular one stays in its span") {
  Engine rng(4), again(4);
  Values point(2);
  fill_multivariate_normal(rng, point, MultivariateNormal(Values{10, 20}, Values{4, 6, 6, 25}));
  const double first = normal(again);
  CHECK(point[0] == doctest::Approx(10 + 2 * first).epsilon(1e-15));
  CHECK(point[1] == doctest::Approx(20 + 3 * first + 4 * normal(again)).epsilon(1e-15));

  Values points(3000);
  fill_multivariate_normal(
      rng, points,
      MultivariateNormal(Values(3), Values{0.3, 0.1, 0.4, 0.1, 0.7, 0.8, 0.4, 0.8, 1.2}));
  for (std::size_t i = 0; i < points.size(); i += 3)
    REQUIRE(std::abs(points[i] + points[i + 1] - points[i + 2]) < 1e-14);
}

TEST_CASE("the multivariate normal fits its law, seen from a slant") {
  for (const std::size_t rank : {2, 9}) {
    const Values mean = {1, 2, 3, 4, 5}, direction = {1, -2, 0.5, 3, -1};
    const Values covariance = random_covariance(5, rank);
    double variance = 0;
    for (std::size_t i = 0; i < 25; ++i)
      variance += direction[i / 5] * covariance[i] * direction[i % 5];
    const MultivariateNormal law(mean, covariance);
    check_continuous<double>(
        "multivariate_normal",
        projected(direction,
                  [&](Engine& rng, Values& rows) { fill_multivariate_normal(rng, rows, law); }),
        [&](double x, double nudge) { return normal_cdf((x - 5.5) / std::sqrt(variance) / nudge); },
        1.01);
  }
}

template <class Rng>
void check_rows(std::size_t dimensions, const auto& fill) {
  INFO(dimensions, " dimensions");
  const std::size_t rows = 5000 / dimensions + 20;
  Rng single(5);
  single.discard(1);
  const Rng start = single;
  Values expected(rows * dimensions + 8, -1);  // with a margin that must stay as it is
  for (std::size_t i = 0; i < rows; ++i)
    fill(single, std::span(expected).subspan(i * dimensions, dimensions));
  on_every_kernel([&] {
    Rng rng = start;
    Values values(expected.size(), -1);
    std::size_t done = 0;
    for (const std::size_t count : std::vector<std::size_t>{0, 1, 4, rows - 13, 8}) {
      fill(rng, std::span(values).subspan(done, count * dimensions));
      done += count * dimensions;
      CHECK(values[done] == -1);
    }
    CHECK(same_bits(values, expected));
    CHECK(same_fields(rng.snapshot(), single.snapshot()));
  });
}

TEST_CASE_TEMPLATE("fills equal single rows on every kernel", Rng, Engine, Engine64) {
  for (const std::size_t size : {1, 2, 3, 4, 5, 7, 8, 9, 16, 21, 150}) {
    check_rows<Rng>(size, [&](Rng& rng, auto out) { fill_on_sphere(rng, out, size); });
    for (const std::size_t rank : {size / 2, 2 * size}) {
      const MultivariateNormal law(Values(size, 3), random_covariance(size, rank));
      check_rows<Rng>(size, [&](Rng& rng, auto out) { fill_multivariate_normal(rng, out, law); });
    }
  }
}

TEST_CASE_TEMPLATE("threads change no point", Rng, Engine, Engine64) {
  constexpr std::size_t size = 3'300'000;
  for (const std::size_t dimensions : {std::size_t{3}, std::size_t{5}, size}) {
    check_threads<Rng>(
        size, [&](Rng& rng, auto& out, Threads n) { fill_on_sphere(rng, out, dimensions, n); });
  }
  const MultivariateNormal law(Values(3), random_covariance(3, 3));
  check_threads<Rng>(
      size, [&](Rng& rng, auto& out, Threads n) { fill_multivariate_normal(rng, out, law, n); });
}

TEST_CASE("long fills of points can be stopped") {
  for (const std::size_t dimensions : {2, 5, 600'000}) {
    check_stoppable([&](Engine& rng, auto& out) { fill_on_sphere(rng, out, dimensions); });
  }
  const MultivariateNormal law(Values(3), random_covariance(3, 3));
  check_stoppable([&](Engine& rng, auto& out) { fill_multivariate_normal(rng, out, law); });
}

TEST_CASE("bad shapes and matrices are refused") {
  const auto refused = [](const char* fragment, const Values& mean, const Values& covariance) {
    check_error(ErrorCode::invalid_argument, fragment,
                [&] { (void)MultivariateNormal(mean, covariance); });
  };
  constexpr double infinity = std::numeric_limits<double>::infinity();
  refused("'mean' is empty", {}, {});
  refused("'covariance' has 5 elements", {0, 0}, {1, 0, 0, 1, 0});
  refused("'mean'[1] is inf", {0, infinity}, {1, 0, 0, 1});
  refused("'covariance'[0][1] is nan", {0, 0}, {1, std::nan(""), 0, 1});
  refused("'covariance'[1][1] is -1e-09; a variance", {0, 0}, {1, 0, 0, -1e-9});
  refused("'covariance'[1][0] is 0.5 but [0][1] is 0.500001", {0, 0}, {1, 0.500001, 0.5, 1});
  refused("'covariance'[1][0] is 1.000001, a correlation", {0, 0}, {1, 1.000001, 1.000001, 1});
  refused("'covariance'[1][0] is 1, a correlation", {0, 0}, {0, 1, 1, 0});
  refused("'covariance'[1][0] is 1e+308, a correlation", {0, 0}, {1e-300, 1e308, 1e308, 1});
  refused("'covariance'[2][2] is 1 where the other entries call for", {0, 0, 0},
          {1, 0.9, 0.9, 0.9, 1, -0.9, 0.9, -0.9, 1});

  Engine rng(1);
  Values out(5);
  check_error(ErrorCode::invalid_argument, "on_sphere: 'dimensions' is 0",
              [&] { fill_on_sphere(rng, out, 0); });
  for (const std::size_t dimensions : {2, 3, 4, 6}) {
    check_error(ErrorCode::invalid_argument, "'out' has 5 elements",
                [&] { fill_on_sphere(rng, out, dimensions); });
  }
  const MultivariateNormal law(Values(2), Values(4));
  check_error(ErrorCode::invalid_argument, "rows of 2",
              [&] { fill_multivariate_normal(rng, out, law); });
  CHECK(rng == Engine(1));
}

}  // namespace
}  // namespace twistate::test
