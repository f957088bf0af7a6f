// Samplers, for the engine that sized.h describes.
#pragma once

#include "c_api/multivariate_normal.h"
#include "c_api/sized.h"
#include "twistate/distributions.h"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace {

template <class T, class Sampler>
twistate_status draw(Handle* rng, T* out, const Sampler& sampler) {
  return guard([&] {
    T& value = *given(out, "out");
    value = sampler(engine_of(rng));
  });
}

template <class T, class Sampler>
twistate_status fill(Handle* rng, T* out, size_t count, const Sampler& sampler) {
  return guard([&] { sampler(engine_of(rng), array_of(out, count, "out")); });
}

}  // namespace

// FILL defines a fill by the C++ function `bulk`, and SAMPLER a single draw too. `arguments` are
// what that function gets for the parameters that follow.
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define UNPACK(...) __VA_ARGS__
#define FILL(name, type, bulk, T, arguments, ...)                                               \
  twistate_status CALL(twistate_##name, type)(Handle * rng, T * out, size_t count, __VA_ARGS__, \
                                              unsigned threads) {                               \
    return fill(rng, out, count, [=](Rng& e, auto values) {                                     \
      twistate::bulk(e, values, UNPACK arguments, {threads});                                   \
    });                                                                                         \
  }
#define SAMPLER(single, bulk, type, T, arguments, ...)                                    \
  twistate_status CALL(twistate_##single, type)(Handle * rng, T * out, __VA_ARGS__) {     \
    return draw(rng, out, [=](Rng& e) { return twistate::single(e, UNPACK arguments); }); \
  }                                                                                       \
  FILL(bulk, type, bulk, T, arguments, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

SAMPLER(uniform, fill_uniform, _f32, float, (low, high), float low, float high)
SAMPLER(uniform, fill_uniform, _f64, double, (low, high), double low, double high)
SAMPLER(normal, fill_normal, _f32, float, (mean, stddev), float mean, float stddev)
SAMPLER(normal, fill_normal, _f64, double, (mean, stddev), double mean, double stddev)
SAMPLER(exponential, fill_exponential, _f32, float, (rate), float rate)
SAMPLER(exponential, fill_exponential, _f64, double, (rate), double rate)
SAMPLER(log_uniform, fill_log_uniform, _f32, float, (low, high), float low, float high)
SAMPLER(log_uniform, fill_log_uniform, _f64, double, (low, high), double low, double high)
SAMPLER(bernoulli, fill_bernoulli, _f32, uint8_t, (p), float p)
SAMPLER(bernoulli, fill_bernoulli, _f64, uint8_t, (p), double p)
SAMPLER(integer, fill_integers, _i32, int32_t, (low, high), int32_t low, int32_t high)
SAMPLER(integer, fill_integers, _u32, uint32_t, (low, high), uint32_t low, uint32_t high)
SAMPLER(integer, fill_integers, _i64, int64_t, (low, high), int64_t low, int64_t high)
SAMPLER(integer, fill_integers, _u64, uint64_t, (low, high), uint64_t low, uint64_t high)
SAMPLER(integer_inclusive, fill_integers_inclusive, _i32, int32_t, (low, high), int32_t low,
        int32_t high)
SAMPLER(integer_inclusive, fill_integers_inclusive, _u32, uint32_t, (low, high), uint32_t low,
        uint32_t high)
SAMPLER(integer_inclusive, fill_integers_inclusive, _i64, int64_t, (low, high), int64_t low,
        int64_t high)
SAMPLER(integer_inclusive, fill_integers_inclusive, _u64, uint64_t, (low, high), uint64_t low,
        uint64_t high)
SAMPLER(gamma, fill_gamma, , double, (shape, scale), double shape, double scale)
SAMPLER(beta, fill_beta, , double, (a, b), double a, double b)
SAMPLER(poisson, fill_poisson, , int64_t, (mean), double mean)
SAMPLER(binomial, fill_binomial, , int64_t, (trials, p), int64_t trials, double p)
SAMPLER(lognormal, fill_lognormal, , double, (mean, stddev), double mean, double stddev)
SAMPLER(truncated_normal, fill_truncated_normal, , double, (low, high, mean, stddev), double low,
        double high, double mean, double stddev)
SAMPLER(weibull, fill_weibull, , double, (shape, scale), double shape, double scale)
SAMPLER(chi_squared, fill_chi_squared, , double, (degrees), double degrees)
SAMPLER(student_t, fill_student_t, , double, (degrees), double degrees)
SAMPLER(geometric, fill_geometric, , int64_t, (p), double p)
SAMPLER(negative_binomial, fill_negative_binomial, , int64_t, (successes, p), double successes,
        double p)

#define EACH(parameter) array_of(parameter, count, #parameter)
FILL(fill_normal_each, _f32, fill_normal, float, (EACH(means), EACH(stddevs)), const float* means,
     const float* stddevs)
FILL(fill_normal_each, _f64, fill_normal, double, (EACH(means), EACH(stddevs)), const double* means,
     const double* stddevs)
FILL(fill_bernoulli_each, _f32, fill_bernoulli, uint8_t, (EACH(p)), const float* p)
FILL(fill_bernoulli_each, _f64, fill_bernoulli, uint8_t, (EACH(p)), const double* p)
FILL(fill_poisson_each, , fill_poisson, int64_t, (EACH(means)), const double* means)
FILL(fill_binomial_each, , fill_binomial, int64_t, (EACH(trials), EACH(p)), const int64_t* trials,
     const double* p)
FILL(fill_multinomial, , fill_multinomial, int64_t, (trials, array_of(weights, columns, "weights")),
     int64_t trials, const double* weights, size_t columns)
FILL(fill_dirichlet, , fill_dirichlet, double,
     (array_of(concentrations, columns, "concentrations")), const double* concentrations,
     size_t columns)
FILL(fill_on_sphere, , fill_on_sphere, double, (columns), size_t columns)
FILL(fill_multivariate_normal, , fill_multivariate_normal, double, (given(law, "law")->law),
     const twistate_multivariate_normal* law)

twistate_status SIZED(twistate_word)(Handle* rng, Word* out) {
  return draw(rng, out, [=](Rng& e) { return e(); });
}

twistate_status SIZED(twistate_fill_words)(Handle* rng, Word* out, size_t count, unsigned threads) {
  return fill(rng, out, count, [=](Rng& e, auto values) { fill_words(e, values, {threads}); });
}

twistate_status CALL(twistate_fill_permutation, _u32)(Handle* rng, uint32_t* out, size_t count,
                                                      unsigned threads) {
  return fill(rng, out, count,
              [=](Rng& e, auto values) { fill_permutation(e, values, {threads}); });
}

twistate_status CALL(twistate_fill_permutation, _u64)(Handle* rng, uint64_t* out, size_t count,
                                                      unsigned threads) {
  return fill(rng, out, count,
              [=](Rng& e, auto values) { fill_permutation(e, values, {threads}); });
}

twistate_status SIZED(twistate_fill_without_replacement)(Handle* rng, uint64_t* out, size_t count,
                                                         uint64_t population, unsigned threads) {
  return fill(rng, out, count, [=](Rng& e, auto values) {
    fill_without_replacement(e, values, population, {threads});
  });
}

twistate_status SIZED(twistate_choice)(Handle* rng, uint64_t* out,
                                       const twistate_weight_table* table) {
  return draw(rng, out, [=](Rng& e) { return choice(e, given(table, "table")->weights); });
}

twistate_status SIZED(twistate_fill_choice)(Handle* rng, uint64_t* out, size_t count,
                                            const twistate_weight_table* table, unsigned threads) {
  return fill(rng, out, count, [=](Rng& e, auto values) {
    fill_choice(e, values, given(table, "table")->weights, {threads});
  });
}
// NOLINTEND(misc-definitions-in-headers)
