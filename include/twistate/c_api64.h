/* The calls of c_api.h, which includes this header, for MT19937-64. Each has the contract of the
 * call without "64" in its name. A word is one 64-bit output, as from std::mt19937_64, and a double
 * costs one. Keyed streams are those of Engine64. */
#pragma once

#include "twistate/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TWISTATE_BLOCK_WORDS64 = 312 };

/* Laid out as twistate::State64: 2520 bytes. */
typedef struct twistate_state64 {
  uint64_t seed;
  int32_t left;
  uint8_t seeded;
  uint32_t next;
  uint64_t state[TWISTATE_BLOCK_WORDS64];
} twistate_state64;

typedef struct twistate_engine64 twistate_engine64;

/* States */

TWISTATE_API twistate_status twistate_validate64(const twistate_state64* state);
TWISTATE_API twistate_status twistate_equal64(const twistate_state64* a, const twistate_state64* b,
                                              int* equal);
TWISTATE_API twistate_status twistate_fingerprint64(const twistate_state64* state,
                                                    char text[TWISTATE_FINGERPRINT_SIZE]);
TWISTATE_API twistate_status twistate_distance_between64(const twistate_state64* from,
                                                         const twistate_state64* to,
                                                         uint64_t within, int64_t* words,
                                                         int* found);

/* Engines */

TWISTATE_API twistate_status twistate_engine64_create(twistate_engine64** rng, uint64_t seed);
TWISTATE_API twistate_status twistate_engine64_from_key(twistate_engine64** rng,
                                                        const uint64_t* key, size_t count);
TWISTATE_API twistate_status twistate_engine64_from_seed_seq(twistate_engine64** rng,
                                                             const uint32_t* values, size_t count);
TWISTATE_API twistate_status twistate_engine64_from_os(twistate_engine64** rng);
TWISTATE_API twistate_status twistate_engine64_keyed(twistate_engine64** rng, uint64_t seed,
                                                     const uint64_t* ids, size_t count);
TWISTATE_API twistate_status twistate_engine64_from_state(twistate_engine64** rng,
                                                          const twistate_state64* state);
TWISTATE_API twistate_status twistate_engine64_substream(twistate_engine64** rng,
                                                         const twistate_engine64* parent,
                                                         uint64_t index);
TWISTATE_API size_t twistate_engine64_size(void);
TWISTATE_API void twistate_engine64_destroy(twistate_engine64* rng);
TWISTATE_API twistate_status twistate_seed64(twistate_engine64* rng, uint64_t seed);
TWISTATE_API twistate_status twistate_snapshot64(const twistate_engine64* rng,
                                                 twistate_state64* state);
TWISTATE_API twistate_status twistate_restore64(twistate_engine64* rng,
                                                const twistate_state64* state);

/* Jumps. One twistate_jump serves both engines. */

TWISTATE_API twistate_status twistate_discard64(twistate_engine64* rng, uint64_t words);
TWISTATE_API twistate_status twistate_rewind64(twistate_engine64* rng, uint64_t words);
TWISTATE_API twistate_status twistate_advance64(twistate_engine64* rng, const char* distance);
TWISTATE_API twistate_status twistate_apply_jump64(twistate_engine64* rng,
                                                   const twistate_jump* jump);

/* Samplers */

TWISTATE_API twistate_status twistate_word64(twistate_engine64* rng, uint64_t* out);
TWISTATE_API twistate_status twistate_fill_words64(twistate_engine64* rng, uint64_t* out,
                                                   size_t count, unsigned threads);
TWISTATE_API twistate_status twistate_uniform64_f32(twistate_engine64* rng, float* out, float low,
                                                    float high);
TWISTATE_API twistate_status twistate_fill_uniform64_f32(twistate_engine64* rng, float* out,
                                                         size_t count, float low, float high,
                                                         unsigned threads);
TWISTATE_API twistate_status twistate_uniform64_f64(twistate_engine64* rng, double* out, double low,
                                                    double high);
TWISTATE_API twistate_status twistate_fill_uniform64_f64(twistate_engine64* rng, double* out,
                                                         size_t count, double low, double high,
                                                         unsigned threads);
TWISTATE_API twistate_status twistate_normal64_f32(twistate_engine64* rng, float* out, float mean,
                                                   float stddev);
TWISTATE_API twistate_status twistate_fill_normal64_f32(twistate_engine64* rng, float* out,
                                                        size_t count, float mean, float stddev,
                                                        unsigned threads);
TWISTATE_API twistate_status twistate_normal64_f64(twistate_engine64* rng, double* out, double mean,
                                                   double stddev);
TWISTATE_API twistate_status twistate_fill_normal64_f64(twistate_engine64* rng, double* out,
                                                        size_t count, double mean, double stddev,
                                                        unsigned threads);
TWISTATE_API twistate_status twistate_exponential64_f32(twistate_engine64* rng, float* out,
                                                        float rate);
TWISTATE_API twistate_status twistate_fill_exponential64_f32(twistate_engine64* rng, float* out,
                                                             size_t count, float rate,
                                                             unsigned threads);
TWISTATE_API twistate_status twistate_exponential64_f64(twistate_engine64* rng, double* out,
                                                        double rate);
TWISTATE_API twistate_status twistate_fill_exponential64_f64(twistate_engine64* rng, double* out,
                                                             size_t count, double rate,
                                                             unsigned threads);
TWISTATE_API twistate_status twistate_log_uniform64_f32(twistate_engine64* rng, float* out,
                                                        float low, float high);
TWISTATE_API twistate_status twistate_fill_log_uniform64_f32(twistate_engine64* rng, float* out,
                                                             size_t count, float low, float high,
                                                             unsigned threads);
TWISTATE_API twistate_status twistate_log_uniform64_f64(twistate_engine64* rng, double* out,
                                                        double low, double high);
TWISTATE_API twistate_status twistate_fill_log_uniform64_f64(twistate_engine64* rng, double* out,
                                                             size_t count, double low, double high,
                                                             unsigned threads);
TWISTATE_API twistate_status twistate_bernoulli64_f32(twistate_engine64* rng, uint8_t* out,
                                                      float p);
TWISTATE_API twistate_status twistate_fill_bernoulli64_f32(twistate_engine64* rng, uint8_t* out,
                                                           size_t count, float p, unsigned threads);
TWISTATE_API twistate_status twistate_bernoulli64_f64(twistate_engine64* rng, uint8_t* out,
                                                      double p);
TWISTATE_API twistate_status twistate_fill_bernoulli64_f64(twistate_engine64* rng, uint8_t* out,
                                                           size_t count, double p,
                                                           unsigned threads);
TWISTATE_API twistate_status twistate_integer64_i32(twistate_engine64* rng, int32_t* out,
                                                    int32_t low, int32_t high);
TWISTATE_API twistate_status twistate_fill_integers64_i32(twistate_engine64* rng, int32_t* out,
                                                          size_t count, int32_t low, int32_t high,
                                                          unsigned threads);
TWISTATE_API twistate_status twistate_integer64_u32(twistate_engine64* rng, uint32_t* out,
                                                    uint32_t low, uint32_t high);
TWISTATE_API twistate_status twistate_fill_integers64_u32(twistate_engine64* rng, uint32_t* out,
                                                          size_t count, uint32_t low, uint32_t high,
                                                          unsigned threads);
TWISTATE_API twistate_status twistate_integer64_i64(twistate_engine64* rng, int64_t* out,
                                                    int64_t low, int64_t high);
TWISTATE_API twistate_status twistate_fill_integers64_i64(twistate_engine64* rng, int64_t* out,
                                                          size_t count, int64_t low, int64_t high,
                                                          unsigned threads);
TWISTATE_API twistate_status twistate_integer64_u64(twistate_engine64* rng, uint64_t* out,
                                                    uint64_t low, uint64_t high);
TWISTATE_API twistate_status twistate_fill_integers64_u64(twistate_engine64* rng, uint64_t* out,
                                                          size_t count, uint64_t low, uint64_t high,
                                                          unsigned threads);
TWISTATE_API twistate_status twistate_integer_inclusive64_i32(twistate_engine64* rng, int32_t* out,
                                                              int32_t low, int32_t high);
TWISTATE_API twistate_status twistate_fill_integers_inclusive64_i32(twistate_engine64* rng,
                                                                    int32_t* out, size_t count,
                                                                    int32_t low, int32_t high,
                                                                    unsigned threads);
TWISTATE_API twistate_status twistate_integer_inclusive64_u32(twistate_engine64* rng, uint32_t* out,
                                                              uint32_t low, uint32_t high);
TWISTATE_API twistate_status twistate_fill_integers_inclusive64_u32(twistate_engine64* rng,
                                                                    uint32_t* out, size_t count,
                                                                    uint32_t low, uint32_t high,
                                                                    unsigned threads);
TWISTATE_API twistate_status twistate_integer_inclusive64_i64(twistate_engine64* rng, int64_t* out,
                                                              int64_t low, int64_t high);
TWISTATE_API twistate_status twistate_fill_integers_inclusive64_i64(twistate_engine64* rng,
                                                                    int64_t* out, size_t count,
                                                                    int64_t low, int64_t high,
                                                                    unsigned threads);
TWISTATE_API twistate_status twistate_integer_inclusive64_u64(twistate_engine64* rng, uint64_t* out,
                                                              uint64_t low, uint64_t high);
TWISTATE_API twistate_status twistate_fill_integers_inclusive64_u64(twistate_engine64* rng,
                                                                    uint64_t* out, size_t count,
                                                                    uint64_t low, uint64_t high,
                                                                    unsigned threads);
TWISTATE_API twistate_status twistate_gamma64(twistate_engine64* rng, double* out, double shape,
                                              double scale);
TWISTATE_API twistate_status twistate_fill_gamma64(twistate_engine64* rng, double* out,
                                                   size_t count, double shape, double scale,
                                                   unsigned threads);
TWISTATE_API twistate_status twistate_beta64(twistate_engine64* rng, double* out, double a,
                                             double b);
TWISTATE_API twistate_status twistate_fill_beta64(twistate_engine64* rng, double* out, size_t count,
                                                  double a, double b, unsigned threads);
TWISTATE_API twistate_status twistate_poisson64(twistate_engine64* rng, int64_t* out, double mean);
TWISTATE_API twistate_status twistate_fill_poisson64(twistate_engine64* rng, int64_t* out,
                                                     size_t count, double mean, unsigned threads);
TWISTATE_API twistate_status twistate_binomial64(twistate_engine64* rng, int64_t* out,
                                                 int64_t trials, double p);
TWISTATE_API twistate_status twistate_fill_binomial64(twistate_engine64* rng, int64_t* out,
                                                      size_t count, int64_t trials, double p,
                                                      unsigned threads);
TWISTATE_API twistate_status twistate_lognormal64(twistate_engine64* rng, double* out, double mean,
                                                  double stddev);
TWISTATE_API twistate_status twistate_fill_lognormal64(twistate_engine64* rng, double* out,
                                                       size_t count, double mean, double stddev,
                                                       unsigned threads);
TWISTATE_API twistate_status twistate_truncated_normal64(twistate_engine64* rng, double* out,
                                                         double low, double high, double mean,
                                                         double stddev);
TWISTATE_API twistate_status twistate_fill_truncated_normal64(twistate_engine64* rng, double* out,
                                                              size_t count, double low, double high,
                                                              double mean, double stddev,
                                                              unsigned threads);
TWISTATE_API twistate_status twistate_weibull64(twistate_engine64* rng, double* out, double shape,
                                                double scale);
TWISTATE_API twistate_status twistate_fill_weibull64(twistate_engine64* rng, double* out,
                                                     size_t count, double shape, double scale,
                                                     unsigned threads);
TWISTATE_API twistate_status twistate_chi_squared64(twistate_engine64* rng, double* out,
                                                    double degrees);
TWISTATE_API twistate_status twistate_fill_chi_squared64(twistate_engine64* rng, double* out,
                                                         size_t count, double degrees,
                                                         unsigned threads);
TWISTATE_API twistate_status twistate_student_t64(twistate_engine64* rng, double* out,
                                                  double degrees);
TWISTATE_API twistate_status twistate_fill_student_t64(twistate_engine64* rng, double* out,
                                                       size_t count, double degrees,
                                                       unsigned threads);
TWISTATE_API twistate_status twistate_geometric64(twistate_engine64* rng, int64_t* out, double p);
TWISTATE_API twistate_status twistate_fill_geometric64(twistate_engine64* rng, int64_t* out,
                                                       size_t count, double p, unsigned threads);
TWISTATE_API twistate_status twistate_negative_binomial64(twistate_engine64* rng, int64_t* out,
                                                          double successes, double p);
TWISTATE_API twistate_status twistate_fill_negative_binomial64(twistate_engine64* rng, int64_t* out,
                                                               size_t count, double successes,
                                                               double p, unsigned threads);
TWISTATE_API twistate_status twistate_fill_normal_each64_f32(twistate_engine64* rng, float* out,
                                                             size_t count, const float* means,
                                                             const float* stddevs,
                                                             unsigned threads);
TWISTATE_API twistate_status twistate_fill_normal_each64_f64(twistate_engine64* rng, double* out,
                                                             size_t count, const double* means,
                                                             const double* stddevs,
                                                             unsigned threads);
TWISTATE_API twistate_status twistate_fill_bernoulli_each64_f32(twistate_engine64* rng,
                                                                uint8_t* out, size_t count,
                                                                const float* p, unsigned threads);
TWISTATE_API twistate_status twistate_fill_bernoulli_each64_f64(twistate_engine64* rng,
                                                                uint8_t* out, size_t count,
                                                                const double* p, unsigned threads);
TWISTATE_API twistate_status twistate_fill_poisson_each64(twistate_engine64* rng, int64_t* out,
                                                          size_t count, const double* means,
                                                          unsigned threads);
TWISTATE_API twistate_status twistate_fill_binomial_each64(twistate_engine64* rng, int64_t* out,
                                                           size_t count, const int64_t* trials,
                                                           const double* p, unsigned threads);
TWISTATE_API twistate_status twistate_fill_multinomial64(twistate_engine64* rng, int64_t* out,
                                                         size_t count, int64_t trials,
                                                         const double* weights, size_t columns,
                                                         unsigned threads);
TWISTATE_API twistate_status twistate_fill_dirichlet64(twistate_engine64* rng, double* out,
                                                       size_t count, const double* concentrations,
                                                       size_t columns, unsigned threads);
TWISTATE_API twistate_status twistate_fill_on_sphere64(twistate_engine64* rng, double* out,
                                                       size_t count, size_t columns,
                                                       unsigned threads);
TWISTATE_API twistate_status
twistate_fill_multivariate_normal64(twistate_engine64* rng, double* out, size_t count,
                                    const twistate_multivariate_normal* law, unsigned threads);
TWISTATE_API twistate_status twistate_fill_permutation64_u32(twistate_engine64* rng, uint32_t* out,
                                                             size_t count, unsigned threads);
TWISTATE_API twistate_status twistate_fill_permutation64_u64(twistate_engine64* rng, uint64_t* out,
                                                             size_t count, unsigned threads);
TWISTATE_API twistate_status twistate_fill_without_replacement64(twistate_engine64* rng,
                                                                 uint64_t* out, size_t count,
                                                                 uint64_t population,
                                                                 unsigned threads);
TWISTATE_API twistate_status twistate_choice64(twistate_engine64* rng, uint64_t* out,
                                               const twistate_weight_table* table);
TWISTATE_API twistate_status twistate_fill_choice64(twistate_engine64* rng, uint64_t* out,
                                                    size_t count,
                                                    const twistate_weight_table* table,
                                                    unsigned threads);

/* Files and bytes. A stream of the other engine is TWISTATE_ERROR_UNSUPPORTED. */

TWISTATE_API twistate_status twistate_save64(const char* path, const twistate_state64* state,
                                             const char* format);
TWISTATE_API twistate_status twistate_save_allow_loss64(const char* path,
                                                        const twistate_state64* state,
                                                        const char* format);
TWISTATE_API twistate_status twistate_load64(const char* path, twistate_state64* state,
                                             const char* stream);
TWISTATE_API twistate_status twistate_to_bytes64(const twistate_state64* state,
                                                 unsigned char bytes[TWISTATE_PORTABLE_SIZE]);
TWISTATE_API twistate_status twistate_from_bytes64(const unsigned char* bytes, size_t size,
                                                   twistate_state64* state);

/* A checkpoint holds, counts and names streams of both engines. No name can be used for both. */

TWISTATE_API twistate_status twistate_checkpoint_set_stream64(twistate_checkpoint* checkpoint,
                                                              const char* name,
                                                              const twistate_state64* state);
TWISTATE_API twistate_status twistate_checkpoint_stream64(const twistate_checkpoint* checkpoint,
                                                          const char* name,
                                                          twistate_state64* state);

#ifdef __cplusplus
}
#endif
