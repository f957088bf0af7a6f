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
