// The C API's samplers against the C++ API's, on both engines.
#include "c_api/handles.h"
#include "twistate/twistate.h"

namespace twistate::test {
namespace {

// One draw and a fill in C equal one fill in C++.
template <class T, class AnyHandle, class Rng, class One, class Many, class Fill,
          class... Parameters>
void check_sampler(const AnyHandle& rng, Rng reference, One one, Many many, Fill fill,
                   Parameters... parameters) {
  std::vector<T> expected(700);
  fill(reference, std::span(expected));
  std::vector<T> values(expected.size());
  OK(one(rng.get(), values.data(), parameters...));
  OK(many(rng.get(), values.data() + 1, values.size() - 1, parameters..., 2));
  OK(many(rng.get(), nullptr, 0, parameters..., 1));
  check_failure(one(rng.get(), nullptr, parameters...), TWISTATE_ERROR_INVALID_ARGUMENT, "'out'");
  check_failure(one(nullptr, values.data(), parameters...), TWISTATE_ERROR_INVALID_ARGUMENT,
                "'rng'");
  check_failure(many(rng.get(), nullptr, 1, parameters..., 1), TWISTATE_ERROR_INVALID_ARGUMENT,
                "'out'");
  CHECK(values == expected);
  CHECK(holds(rng, reference));
}

#define SAMPLER_OF(width, T, one, many, suffix, ...)                     \
  check_sampler<T>(                                                      \
      seeded##width(7), Engine##width(7), twistate_##one##width##suffix, \
      twistate_fill_##many##width##suffix,                               \
      [](auto& rng, auto out) { fill_##many(rng, out, __VA_ARGS__); }, __VA_ARGS__)
#define SAMPLER(...)         \
  SAMPLER_OF(, __VA_ARGS__); \
  SAMPLER_OF(64, __VA_ARGS__)

TEST_CASE("every sampler") {
  SAMPLER(float, uniform, uniform, _f32, -1.0F, 3.0F);
  SAMPLER(double, uniform, uniform, _f64, -1.0, 3.0);
  SAMPLER(float, normal, normal, _f32, 1.0F, 3.0F);
  SAMPLER(double, normal, normal, _f64, 1.0, 3.0);
  SAMPLER(float, exponential, exponential, _f32, 3.0F);
  SAMPLER(double, exponential, exponential, _f64, 3.0);
  SAMPLER(float, log_uniform, log_uniform, _f32, 0.1F, 3.0F);
  SAMPLER(double, log_uniform, log_uniform, _f64, 0.1, 3.0);
  SAMPLER(std::uint8_t, bernoulli, bernoulli, _f32, 0.3F);
  SAMPLER(std::uint8_t, bernoulli, bernoulli, _f64, 0.3);
  SAMPLER(std::int32_t, integer, integers, _i32, -3, 4);
  SAMPLER(std::uint32_t, integer, integers, _u32, 3, 4'000'000'000U);
  SAMPLER(std::int64_t, integer, integers, _i64, -3, 1LL << 50);
  SAMPLER(std::uint64_t, integer, integers, _u64, 3, ~0ULL);
  SAMPLER(std::int32_t, integer_inclusive, integers_inclusive, _i32, -3, 4);
  SAMPLER(std::uint32_t, integer_inclusive, integers_inclusive, _u32, 3, 9);
  SAMPLER(std::int64_t, integer_inclusive, integers_inclusive, _i64, -3, 4);
  SAMPLER(std::uint64_t, integer_inclusive, integers_inclusive, _u64, 0, ~0ULL);
  SAMPLER(double, gamma, gamma, , 0.5, 2.0);
  SAMPLER(double, beta, beta, , 0.5, 2.0);
  SAMPLER(std::int64_t, poisson, poisson, , 30.0);
  SAMPLER(std::int64_t, binomial, binomial, , 100, 0.3);
  SAMPLER(double, lognormal, lognormal, , 0.5, 2.0);
  SAMPLER(double, truncated_normal, truncated_normal, , -1.0, 4.0, 0.5, 2.0);
  SAMPLER(double, weibull, weibull, , 0.5, 2.0);
  SAMPLER(double, chi_squared, chi_squared, , 2.5);
  SAMPLER(double, student_t, student_t, , 2.5);
  SAMPLER(std::int64_t, geometric, geometric, , 0.3);
  SAMPLER(std::int64_t, negative_binomial, negative_binomial, , 2.5, 0.3);
}

template <class T, class AnyHandle, class Rng>
void check_fill(const AnyHandle& rng, Rng reference, auto many, auto fill, auto... parameters) {
  std::vector<T> expected(4);
  fill(reference, std::span(expected));
  std::vector<T> values(expected.size());
  OK(many(rng.get(), values.data(), values.size(), parameters..., 2));
  CHECK(values == expected);
  CHECK(holds(rng, reference));
}

// `arguments` are those of the C++ fill, and the rest those of the C one.
#define UNPACK(...) __VA_ARGS__
#define FILL_OF(width, T, name, each, suffix, arguments, ...)                        \
  check_fill<T>(                                                                     \
      seeded##width(7), Engine##width(7), twistate_fill_##name##each##width##suffix, \
      [&](auto& rng, auto out) { fill_##name(rng, out, UNPACK arguments); }, __VA_ARGS__)
#define FILL(...)         \
  FILL_OF(, __VA_ARGS__); \
  FILL_OF(64, __VA_ARGS__)

TEST_CASE("a parameter for each element") {
  const std::vector<double> p = {0.9, 0, 0.4, 1}, means = {5, 900, 0.5, 40};
  const std::vector<float> p32(p.begin(), p.end()), means32(means.begin(), means.end());
  const std::vector<std::int64_t> trials = {7, 8, 9000, 10};
  FILL(double, normal, _each, _f64, (means, p), means.data(), p.data());
  FILL(float, normal, _each, _f32, (means32, p32), means32.data(), p32.data());
  FILL(std::uint8_t, bernoulli, _each, _f64, (p), p.data());
  FILL(std::uint8_t, bernoulli, _each, _f32, (p32), p32.data());
  FILL(std::int64_t, poisson, _each, , (means), means.data());
  FILL(std::int64_t, binomial, _each, , (trials, p), trials.data(), p.data());

  const auto rng = seeded(7);
  std::vector<std::int64_t> out(4, -1);
  check_failure(twistate_fill_binomial_each(rng.get(), out.data(), 4, trials.data(), nullptr, 1),
                TWISTATE_ERROR_INVALID_ARGUMENT, "'p'");
  check_failure(
      twistate_fill_binomial_each(rng.get(), out.data(), 4, trials.data(), means.data(), 1),
      TWISTATE_ERROR_INVALID_ARGUMENT, "[0] is 5");
  OK(twistate_fill_poisson_each(rng.get(), nullptr, 0, nullptr, 1));
  CHECK(out == std::vector<std::int64_t>(4, -1));
  CHECK(holds(rng, Engine(7)));
}

TEST_CASE("rows") {
  const std::vector<double> pair = {1, 2.5}, covariance = {2, -1, -1, 3};
  twistate_multivariate_normal* law = nullptr;
  OK(twistate_multivariate_normal_create(&law, pair.data(), covariance.data(), 2));
  FILL(std::int64_t, multinomial, , , (90, pair), 90, pair.data(), 2);
  FILL(double, dirichlet, , , (pair), pair.data(), 2);
  FILL(double, on_sphere, , , (2), 2);
  FILL(double, multivariate_normal, , , (MultivariateNormal(pair, covariance)), law);

  double out[3];
  check_failure(twistate_fill_multivariate_normal(seeded(7).get(), out, 3, law, 1),
                TWISTATE_ERROR_INVALID_ARGUMENT, "3");
  check_failure(twistate_fill_multivariate_normal(seeded(7).get(), out, 2, nullptr, 1),
                TWISTATE_ERROR_INVALID_ARGUMENT, "'law'");
  check_failure(twistate_multivariate_normal_create(&law, pair.data(), nullptr, 2),
                TWISTATE_ERROR_INVALID_ARGUMENT, "'covariance'");
  twistate_multivariate_normal_destroy(law);
}

TEST_CASE("choices") {
  const std::vector<double> weights = {1, 0, 2.5};
  twistate_weight_table* table = nullptr;
  OK(twistate_weight_table_create(&table, weights.data(), weights.size()));
  const auto fill = [&](auto& rng, auto out) { fill_choice(rng, out, WeightTable(weights)); };
  check_sampler<std::uint64_t>(seeded(7), Engine(7), twistate_choice, twistate_fill_choice, fill,
                               table);
  check_sampler<std::uint64_t>(seeded64(7), Engine64(7), twistate_choice64, twistate_fill_choice64,
                               fill, table);
  twistate_weight_table_destroy(table);
}

void check_shuffles(auto seeded, auto reference, auto fill_u32, auto fill_u64, auto fill_start) {
  std::vector<std::uint64_t> expected(50);
  fill_permutation(reference, expected);
  std::vector<std::uint32_t> narrow(50);
  std::vector<std::uint64_t> wide(50);
  std::vector<std::uint64_t> start(10);
  OK(fill_u32(seeded(1).get(), narrow.data(), 50, 1));
  OK(fill_u64(seeded(1).get(), wide.data(), 50, 1));
  OK(fill_start(seeded(1).get(), start.data(), 10, 50, 1));
  CHECK(wide == expected);
  CHECK(std::equal(narrow.begin(), narrow.end(), expected.begin()));
  CHECK(std::equal(start.begin(), start.end(), expected.begin()));
}

TEST_CASE("shuffles") {
  check_shuffles(seeded, Engine(1), twistate_fill_permutation_u32, twistate_fill_permutation_u64,
                 twistate_fill_without_replacement);
  check_shuffles(seeded64, Engine64(1), twistate_fill_permutation64_u32,
                 twistate_fill_permutation64_u64, twistate_fill_without_replacement64);
}

}  // namespace
}  // namespace twistate::test
