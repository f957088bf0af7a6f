#include "c_api/boundary.h"
#include "twistate/distributions.h"
#include "twistate/shuffle.h"

using namespace twistate::c_api;
using twistate::Engine;

struct twistate_weight_table {
  twistate::WeightTable weights;
};

namespace {

template <class T, class Sampler>
twistate_status draw(twistate_engine* rng, T* out, const Sampler& sampler) {
  return guard([&] {
    T& value = *given(out, "out");
    value = sampler(engine_of(rng));
  });
}

template <class T, class Sampler>
twistate_status fill(twistate_engine* rng, T* out, size_t count, const Sampler& sampler) {
  return guard([&] { sampler(engine_of(rng), array_of(out, count, "out")); });
}

}  // namespace

twistate_status twistate_word(twistate_engine* rng, uint32_t* out) {
  return draw(rng, out, [=](Engine& e) { return e(); });
}

twistate_status twistate_fill_words(twistate_engine* rng, uint32_t* out, size_t count,
                                    unsigned threads) {
  return fill(rng, out, count, [=](Engine& e, auto values) { fill_words(e, values, {threads}); });
}

twistate_status twistate_uniform_f32(twistate_engine* rng, float* out, float low, float high) {
  return draw(rng, out, [=](Engine& e) { return twistate::uniform(e, low, high); });
}

twistate_status twistate_fill_uniform_f32(twistate_engine* rng, float* out, size_t count, float low,
                                          float high, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_uniform(e, values, low, high, {threads}); });
}

twistate_status twistate_uniform_f64(twistate_engine* rng, double* out, double low, double high) {
  return draw(rng, out, [=](Engine& e) { return twistate::uniform(e, low, high); });
}

twistate_status twistate_fill_uniform_f64(twistate_engine* rng, double* out, size_t count,
                                          double low, double high, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_uniform(e, values, low, high, {threads}); });
}

twistate_status twistate_normal_f32(twistate_engine* rng, float* out, float mean, float stddev) {
  return draw(rng, out, [=](Engine& e) { return twistate::normal(e, mean, stddev); });
}

twistate_status twistate_fill_normal_f32(twistate_engine* rng, float* out, size_t count, float mean,
                                         float stddev, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_normal(e, values, mean, stddev, {threads}); });
}

twistate_status twistate_normal_f64(twistate_engine* rng, double* out, double mean, double stddev) {
  return draw(rng, out, [=](Engine& e) { return twistate::normal(e, mean, stddev); });
}

twistate_status twistate_fill_normal_f64(twistate_engine* rng, double* out, size_t count,
                                         double mean, double stddev, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_normal(e, values, mean, stddev, {threads}); });
}

twistate_status twistate_exponential_f32(twistate_engine* rng, float* out, float rate) {
  return draw(rng, out, [=](Engine& e) { return twistate::exponential(e, rate); });
}

twistate_status twistate_fill_exponential_f32(twistate_engine* rng, float* out, size_t count,
                                              float rate, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_exponential(e, values, rate, {threads}); });
}

twistate_status twistate_exponential_f64(twistate_engine* rng, double* out, double rate) {
  return draw(rng, out, [=](Engine& e) { return twistate::exponential(e, rate); });
}

twistate_status twistate_fill_exponential_f64(twistate_engine* rng, double* out, size_t count,
                                              double rate, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_exponential(e, values, rate, {threads}); });
}

twistate_status twistate_log_uniform_f32(twistate_engine* rng, float* out, float low, float high) {
  return draw(rng, out, [=](Engine& e) { return twistate::log_uniform(e, low, high); });
}

twistate_status twistate_fill_log_uniform_f32(twistate_engine* rng, float* out, size_t count,
                                              float low, float high, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_log_uniform(e, values, low, high, {threads}); });
}

twistate_status twistate_log_uniform_f64(twistate_engine* rng, double* out, double low,
                                         double high) {
  return draw(rng, out, [=](Engine& e) { return twistate::log_uniform(e, low, high); });
}

twistate_status twistate_fill_log_uniform_f64(twistate_engine* rng, double* out, size_t count,
                                              double low, double high, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_log_uniform(e, values, low, high, {threads}); });
}

twistate_status twistate_bernoulli_f32(twistate_engine* rng, uint8_t* out, float p) {
  return draw(rng, out, [=](Engine& e) { return twistate::bernoulli(e, p); });
}

twistate_status twistate_fill_bernoulli_f32(twistate_engine* rng, uint8_t* out, size_t count,
                                            float p, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_bernoulli(e, values, p, {threads}); });
}

twistate_status twistate_bernoulli_f64(twistate_engine* rng, uint8_t* out, double p) {
  return draw(rng, out, [=](Engine& e) { return twistate::bernoulli(e, p); });
}

twistate_status twistate_fill_bernoulli_f64(twistate_engine* rng, uint8_t* out, size_t count,
                                            double p, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_bernoulli(e, values, p, {threads}); });
}

twistate_status twistate_integer_i32(twistate_engine* rng, int32_t* out, int32_t low,
                                     int32_t high) {
  return draw(rng, out, [=](Engine& e) { return twistate::integer(e, low, high); });
}

twistate_status twistate_fill_integers_i32(twistate_engine* rng, int32_t* out, size_t count,
                                           int32_t low, int32_t high, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_integers(e, values, low, high, {threads}); });
}

twistate_status twistate_integer_u32(twistate_engine* rng, uint32_t* out, uint32_t low,
                                     uint32_t high) {
  return draw(rng, out, [=](Engine& e) { return twistate::integer(e, low, high); });
}

twistate_status twistate_fill_integers_u32(twistate_engine* rng, uint32_t* out, size_t count,
                                           uint32_t low, uint32_t high, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_integers(e, values, low, high, {threads}); });
}

twistate_status twistate_integer_i64(twistate_engine* rng, int64_t* out, int64_t low,
                                     int64_t high) {
  return draw(rng, out, [=](Engine& e) { return twistate::integer(e, low, high); });
}

twistate_status twistate_fill_integers_i64(twistate_engine* rng, int64_t* out, size_t count,
                                           int64_t low, int64_t high, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_integers(e, values, low, high, {threads}); });
}

twistate_status twistate_integer_u64(twistate_engine* rng, uint64_t* out, uint64_t low,
                                     uint64_t high) {
  return draw(rng, out, [=](Engine& e) { return twistate::integer(e, low, high); });
}

twistate_status twistate_fill_integers_u64(twistate_engine* rng, uint64_t* out, size_t count,
                                           uint64_t low, uint64_t high, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_integers(e, values, low, high, {threads}); });
}

twistate_status twistate_integer_inclusive_i32(twistate_engine* rng, int32_t* out, int32_t low,
                                               int32_t high) {
  return draw(rng, out, [=](Engine& e) { return twistate::integer_inclusive(e, low, high); });
}

twistate_status twistate_fill_integers_inclusive_i32(twistate_engine* rng, int32_t* out,
                                                     size_t count, int32_t low, int32_t high,
                                                     unsigned threads) {
  return fill(rng, out, count, [=](Engine& e, auto values) {
    fill_integers_inclusive(e, values, low, high, {threads});
  });
}

twistate_status twistate_integer_inclusive_u32(twistate_engine* rng, uint32_t* out, uint32_t low,
                                               uint32_t high) {
  return draw(rng, out, [=](Engine& e) { return twistate::integer_inclusive(e, low, high); });
}

twistate_status twistate_fill_integers_inclusive_u32(twistate_engine* rng, uint32_t* out,
                                                     size_t count, uint32_t low, uint32_t high,
                                                     unsigned threads) {
  return fill(rng, out, count, [=](Engine& e, auto values) {
    fill_integers_inclusive(e, values, low, high, {threads});
  });
}

twistate_status twistate_integer_inclusive_i64(twistate_engine* rng, int64_t* out, int64_t low,
                                               int64_t high) {
  return draw(rng, out, [=](Engine& e) { return twistate::integer_inclusive(e, low, high); });
}

twistate_status twistate_fill_integers_inclusive_i64(twistate_engine* rng, int64_t* out,
                                                     size_t count, int64_t low, int64_t high,
                                                     unsigned threads) {
  return fill(rng, out, count, [=](Engine& e, auto values) {
    fill_integers_inclusive(e, values, low, high, {threads});
  });
}

twistate_status twistate_integer_inclusive_u64(twistate_engine* rng, uint64_t* out, uint64_t low,
                                               uint64_t high) {
  return draw(rng, out, [=](Engine& e) { return twistate::integer_inclusive(e, low, high); });
}

twistate_status twistate_fill_integers_inclusive_u64(twistate_engine* rng, uint64_t* out,
                                                     size_t count, uint64_t low, uint64_t high,
                                                     unsigned threads) {
  return fill(rng, out, count, [=](Engine& e, auto values) {
    fill_integers_inclusive(e, values, low, high, {threads});
  });
}

twistate_status twistate_gamma(twistate_engine* rng, double* out, double shape, double scale) {
  return draw(rng, out, [=](Engine& e) { return twistate::gamma(e, shape, scale); });
}

twistate_status twistate_fill_gamma(twistate_engine* rng, double* out, size_t count, double shape,
                                    double scale, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_gamma(e, values, shape, scale, {threads}); });
}

twistate_status twistate_beta(twistate_engine* rng, double* out, double a, double b) {
  return draw(rng, out, [=](Engine& e) { return twistate::beta(e, a, b); });
}

twistate_status twistate_fill_beta(twistate_engine* rng, double* out, size_t count, double a,
                                   double b, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_beta(e, values, a, b, {threads}); });
}

twistate_status twistate_poisson(twistate_engine* rng, int64_t* out, double mean) {
  return draw(rng, out, [=](Engine& e) { return twistate::poisson(e, mean); });
}

twistate_status twistate_fill_poisson(twistate_engine* rng, int64_t* out, size_t count, double mean,
                                      unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_poisson(e, values, mean, {threads}); });
}

twistate_status twistate_binomial(twistate_engine* rng, int64_t* out, int64_t trials, double p) {
  return draw(rng, out, [=](Engine& e) { return twistate::binomial(e, trials, p); });
}

twistate_status twistate_fill_binomial(twistate_engine* rng, int64_t* out, size_t count,
                                       int64_t trials, double p, unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_binomial(e, values, trials, p, {threads}); });
}

twistate_status twistate_fill_permutation_u32(twistate_engine* rng, uint32_t* out, size_t count,
                                              unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_permutation(e, values, {threads}); });
}

twistate_status twistate_fill_permutation_u64(twistate_engine* rng, uint64_t* out, size_t count,
                                              unsigned threads) {
  return fill(rng, out, count,
              [=](Engine& e, auto values) { fill_permutation(e, values, {threads}); });
}

twistate_status twistate_fill_without_replacement(twistate_engine* rng, uint64_t* out, size_t count,
                                                  uint64_t population, unsigned threads) {
  return fill(rng, out, count, [=](Engine& e, auto values) {
    fill_without_replacement(e, values, population, {threads});
  });
}

twistate_status twistate_weight_table_create(twistate_weight_table** table, const double* weights,
                                             size_t count) {
  return create(table, "table",
                [=] { return twistate::WeightTable(array_of(weights, count, "weights")); });
}

void twistate_weight_table_destroy(twistate_weight_table* table) { delete table; }

twistate_status twistate_choice(twistate_engine* rng, uint64_t* out,
                                const twistate_weight_table* table) {
  return draw(rng, out, [=](Engine& e) { return choice(e, given(table, "table")->weights); });
}

twistate_status twistate_fill_choice(twistate_engine* rng, uint64_t* out, size_t count,
                                     const twistate_weight_table* table, unsigned threads) {
  return fill(rng, out, count, [=](Engine& e, auto values) {
    fill_choice(e, values, given(table, "table")->weights, {threads});
  });
}
