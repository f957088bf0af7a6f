/* The C API (C99), for C, Fortran and any language that can call C. It gives the same values as
 * the C++ API, whose headers state each call's contract. docs/c.md is its manual. The calls here
 * are for MT19937, and c_api64.h has them for MT19937-64.
 *
 * A call that returns a status other than TWISTATE_OK has drawn no word and has left its outputs
 * as they were. A null pointer is TWISTATE_ERROR_INVALID_ARGUMENT, except for an array of no items
 * and where a comment allows it. Strings end with a zero byte. Use one engine per thread. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "twistate/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Errors */

typedef int twistate_status;

enum {
  TWISTATE_OK = 0,
  TWISTATE_ERROR_INVALID_ARGUMENT = 1, /* a parameter is null or outside its domain */
  TWISTATE_ERROR_INVALID_STATE = 2,    /* the fields do not describe a stream */
  TWISTATE_ERROR_INVALID_FORMAT = 3,   /* the bytes are damaged or in no known format */
  TWISTATE_ERROR_UNSUPPORTED = 4,      /* another generator, a newer version or a missing feature */
  TWISTATE_ERROR_NOT_FOUND = 5,        /* no such file or stream */
  TWISTATE_ERROR_IO = 6,               /* the operating system refused a read or a write */
  TWISTATE_ERROR_LIMIT_EXCEEDED = 7,   /* beyond a documented limit on size, nesting or count */
  TWISTATE_ERROR_WOULD_LOSE_DATA = 8,  /* the target cannot hold all of the data */
  TWISTATE_ERROR_OUT_OF_MEMORY = 100,
  TWISTATE_ERROR_UNEXPECTED = 101 /* any other failure; the message says what */
};

/* A fixed phrase for a status, such as "not found". Never null. */
TWISTATE_API const char* twistate_status_text(twistate_status status);

/* Why this thread's latest failed call failed: the file, the field and the cause. Empty if none
 * has. Valid until this thread's next failure. */
TWISTATE_API const char* twistate_last_error(void);

/* The library */

/* The release that is running, such as "1.1.0". */
TWISTATE_API const char* twistate_version(void);

/* The SIMD kernel in use, such as "avx2". The name is valid until this thread asks again. */
TWISTATE_API twistate_status twistate_active_kernel(const char** name);
TWISTATE_API twistate_status twistate_use_kernel(const char* name);

/* States */

enum { TWISTATE_BLOCK_WORDS = 624, TWISTATE_PORTABLE_SIZE = 2552, TWISTATE_FINGERPRINT_SIZE = 17 };

/* Laid out as twistate::State and PyTorch's at::mt19937_data_pod: 2520 bytes. */
typedef struct twistate_state {
  uint64_t seed;  /* where the stream came from; 0 when an imported format doesn't say */
  int32_t left;   /* 1 means "twist before the next draw" */
  uint8_t seeded; /* 1 in a valid state */
  uint32_t next;  /* index of the next word of `state`, unless `left` is 1 */
  uint32_t state[TWISTATE_BLOCK_WORDS];
} twistate_state;

TWISTATE_API twistate_status twistate_validate(const twistate_state* state);

/* Sets `equal` to 1 if both give the same words from here on, else to 0. */
TWISTATE_API twistate_status twistate_equal(const twistate_state* a, const twistate_state* b,
                                            int* equal);

/* Sixteen hex digits that name a stream position, and a zero byte. */
TWISTATE_API twistate_status twistate_fingerprint(const twistate_state* state,
                                                  char text[TWISTATE_FINGERPRINT_SIZE]);

/* If `to` is at most `within` words ahead of or behind `from`, sets `found` to 1 and `words` to
 * the signed distance. Otherwise sets both to 0. */
TWISTATE_API twistate_status twistate_distance_between(const twistate_state* from,
                                                       const twistate_state* to, uint64_t within,
                                                       int64_t* words, int* found);

/* Engines. Each of these makes a new one, which twistate_engine_destroy frees. */

typedef struct twistate_engine twistate_engine;

/* The words of std::mt19937(seed) and of the reference init_genrand. */
TWISTATE_API twistate_status twistate_engine_create(twistate_engine** rng, uint64_t seed);
/* The reference init_by_array. */
TWISTATE_API twistate_status twistate_engine_from_key(twistate_engine** rng, const uint32_t* key,
                                                      size_t count);
/* The words of std::mt19937 seeded from a std::seed_seq of these values. */
TWISTATE_API twistate_status twistate_engine_from_seed_seq(twistate_engine** rng,
                                                           const uint32_t* values, size_t count);
/* A seed from the operating system, which the snapshot records. */
TWISTATE_API twistate_status twistate_engine_from_os(twistate_engine** rng);
/* One stream for each (seed, ids): NumPy's MT19937(SeedSequence(seed, spawn_key=ids)). */
TWISTATE_API twistate_status twistate_engine_keyed(twistate_engine** rng, uint64_t seed,
                                                   const uint64_t* ids, size_t count);
TWISTATE_API twistate_status twistate_engine_from_state(twistate_engine** rng,
                                                        const twistate_state* state);
/* Exactly index * 2^128 words ahead of `parent`, so 0 gives a copy. */
TWISTATE_API twistate_status twistate_engine_substream(twistate_engine** rng,
                                                       const twistate_engine* parent,
                                                       uint64_t index);

/* The bytes of an engine in this release. A copy of them, aligned to 8 in memory of your own, is an
 * engine too, and is not to be destroyed. To keep one beyond the process, take a snapshot. */
TWISTATE_API size_t twistate_engine_size(void);

/* Like free, this and the other destroy functions accept null. */
TWISTATE_API void twistate_engine_destroy(twistate_engine* rng);

/* Starts again as twistate_engine_create would. */
TWISTATE_API twistate_status twistate_seed(twistate_engine* rng, uint64_t seed);

/* A snapshot's padding bytes are zero. */
TWISTATE_API twistate_status twistate_snapshot(const twistate_engine* rng, twistate_state* state);
TWISTATE_API twistate_status twistate_restore(twistate_engine* rng, const twistate_state* state);

/* Jumps. A distance is text, so that it can have any size: "-5", "1e30", "3*2^128". */

TWISTATE_API twistate_status twistate_discard(twistate_engine* rng, uint64_t words);
TWISTATE_API twistate_status twistate_rewind(twistate_engine* rng, uint64_t words);
TWISTATE_API twistate_status twistate_advance(twistate_engine* rng, const char* distance);

/* A distance prepared once, to be applied many times and from any thread. */
typedef struct twistate_jump twistate_jump;

TWISTATE_API twistate_status twistate_jump_create(twistate_jump** jump, const char* distance);
TWISTATE_API void twistate_jump_destroy(twistate_jump* jump);
TWISTATE_API twistate_status twistate_apply_jump(twistate_engine* rng, const twistate_jump* jump);

/* Samplers. A fill equals `count` single draws. `threads` is the most that it may use, 0 meaning
 * one per processor, and never changes the values. */

TWISTATE_API twistate_status twistate_word(twistate_engine* rng, uint32_t* out);
TWISTATE_API twistate_status twistate_fill_words(twistate_engine* rng, uint32_t* out, size_t count,
                                                 unsigned threads);

/* On [low, high). */
TWISTATE_API twistate_status twistate_uniform_f32(twistate_engine* rng, float* out, float low,
                                                  float high);
TWISTATE_API twistate_status twistate_fill_uniform_f32(twistate_engine* rng, float* out,
                                                       size_t count, float low, float high,
                                                       unsigned threads);
TWISTATE_API twistate_status twistate_uniform_f64(twistate_engine* rng, double* out, double low,
                                                  double high);
TWISTATE_API twistate_status twistate_fill_uniform_f64(twistate_engine* rng, double* out,
                                                       size_t count, double low, double high,
                                                       unsigned threads);

/* By the inverse CDF. */
TWISTATE_API twistate_status twistate_normal_f32(twistate_engine* rng, float* out, float mean,
                                                 float stddev);
TWISTATE_API twistate_status twistate_fill_normal_f32(twistate_engine* rng, float* out,
                                                      size_t count, float mean, float stddev,
                                                      unsigned threads);
TWISTATE_API twistate_status twistate_normal_f64(twistate_engine* rng, double* out, double mean,
                                                 double stddev);
TWISTATE_API twistate_status twistate_fill_normal_f64(twistate_engine* rng, double* out,
                                                      size_t count, double mean, double stddev,
                                                      unsigned threads);

/* With mean 1 / rate. */
TWISTATE_API twistate_status twistate_exponential_f32(twistate_engine* rng, float* out, float rate);
TWISTATE_API twistate_status twistate_fill_exponential_f32(twistate_engine* rng, float* out,
                                                           size_t count, float rate,
                                                           unsigned threads);
TWISTATE_API twistate_status twistate_exponential_f64(twistate_engine* rng, double* out,
                                                      double rate);
TWISTATE_API twistate_status twistate_fill_exponential_f64(twistate_engine* rng, double* out,
                                                           size_t count, double rate,
                                                           unsigned threads);

/* On [low, high), with a uniform logarithm. */
TWISTATE_API twistate_status twistate_log_uniform_f32(twistate_engine* rng, float* out, float low,
                                                      float high);
TWISTATE_API twistate_status twistate_fill_log_uniform_f32(twistate_engine* rng, float* out,
                                                           size_t count, float low, float high,
                                                           unsigned threads);
TWISTATE_API twistate_status twistate_log_uniform_f64(twistate_engine* rng, double* out, double low,
                                                      double high);
TWISTATE_API twistate_status twistate_fill_log_uniform_f64(twistate_engine* rng, double* out,
                                                           size_t count, double low, double high,
                                                           unsigned threads);

/* 1 with probability p, else 0. A float p costs one word, a double two. */
TWISTATE_API twistate_status twistate_bernoulli_f32(twistate_engine* rng, uint8_t* out, float p);
TWISTATE_API twistate_status twistate_fill_bernoulli_f32(twistate_engine* rng, uint8_t* out,
                                                         size_t count, float p, unsigned threads);
TWISTATE_API twistate_status twistate_bernoulli_f64(twistate_engine* rng, uint8_t* out, double p);
TWISTATE_API twistate_status twistate_fill_bernoulli_f64(twistate_engine* rng, uint8_t* out,
                                                         size_t count, double p, unsigned threads);

/* On low..high-1. */
TWISTATE_API twistate_status twistate_integer_i32(twistate_engine* rng, int32_t* out, int32_t low,
                                                  int32_t high);
TWISTATE_API twistate_status twistate_fill_integers_i32(twistate_engine* rng, int32_t* out,
                                                        size_t count, int32_t low, int32_t high,
                                                        unsigned threads);
TWISTATE_API twistate_status twistate_integer_u32(twistate_engine* rng, uint32_t* out, uint32_t low,
                                                  uint32_t high);
TWISTATE_API twistate_status twistate_fill_integers_u32(twistate_engine* rng, uint32_t* out,
                                                        size_t count, uint32_t low, uint32_t high,
                                                        unsigned threads);
TWISTATE_API twistate_status twistate_integer_i64(twistate_engine* rng, int64_t* out, int64_t low,
                                                  int64_t high);
TWISTATE_API twistate_status twistate_fill_integers_i64(twistate_engine* rng, int64_t* out,
                                                        size_t count, int64_t low, int64_t high,
                                                        unsigned threads);
TWISTATE_API twistate_status twistate_integer_u64(twistate_engine* rng, uint64_t* out, uint64_t low,
                                                  uint64_t high);
TWISTATE_API twistate_status twistate_fill_integers_u64(twistate_engine* rng, uint64_t* out,
                                                        size_t count, uint64_t low, uint64_t high,
                                                        unsigned threads);

/* On low..high. */
TWISTATE_API twistate_status twistate_integer_inclusive_i32(twistate_engine* rng, int32_t* out,
                                                            int32_t low, int32_t high);
TWISTATE_API twistate_status twistate_fill_integers_inclusive_i32(twistate_engine* rng,
                                                                  int32_t* out, size_t count,
                                                                  int32_t low, int32_t high,
                                                                  unsigned threads);
TWISTATE_API twistate_status twistate_integer_inclusive_u32(twistate_engine* rng, uint32_t* out,
                                                            uint32_t low, uint32_t high);
TWISTATE_API twistate_status twistate_fill_integers_inclusive_u32(twistate_engine* rng,
                                                                  uint32_t* out, size_t count,
                                                                  uint32_t low, uint32_t high,
                                                                  unsigned threads);
TWISTATE_API twistate_status twistate_integer_inclusive_i64(twistate_engine* rng, int64_t* out,
                                                            int64_t low, int64_t high);
TWISTATE_API twistate_status twistate_fill_integers_inclusive_i64(twistate_engine* rng,
                                                                  int64_t* out, size_t count,
                                                                  int64_t low, int64_t high,
                                                                  unsigned threads);
TWISTATE_API twistate_status twistate_integer_inclusive_u64(twistate_engine* rng, uint64_t* out,
                                                            uint64_t low, uint64_t high);
TWISTATE_API twistate_status twistate_fill_integers_inclusive_u64(twistate_engine* rng,
                                                                  uint64_t* out, size_t count,
                                                                  uint64_t low, uint64_t high,
                                                                  unsigned threads);

/* With mean shape * scale. */
TWISTATE_API twistate_status twistate_gamma(twistate_engine* rng, double* out, double shape,
                                            double scale);
TWISTATE_API twistate_status twistate_fill_gamma(twistate_engine* rng, double* out, size_t count,
                                                 double shape, double scale, unsigned threads);

/* With mean a / (a + b). */
TWISTATE_API twistate_status twistate_beta(twistate_engine* rng, double* out, double a, double b);
TWISTATE_API twistate_status twistate_fill_beta(twistate_engine* rng, double* out, size_t count,
                                                double a, double b, unsigned threads);

/* For a mean from 0 to 2^52. */
TWISTATE_API twistate_status twistate_poisson(twistate_engine* rng, int64_t* out, double mean);
TWISTATE_API twistate_status twistate_fill_poisson(twistate_engine* rng, int64_t* out, size_t count,
                                                   double mean, unsigned threads);

/* Successes in up to 2^52 trials of probability p. */
TWISTATE_API twistate_status twistate_binomial(twistate_engine* rng, int64_t* out, int64_t trials,
                                               double p);
TWISTATE_API twistate_status twistate_fill_binomial(twistate_engine* rng, int64_t* out,
                                                    size_t count, int64_t trials, double p,
                                                    unsigned threads);

/* With a normal logarithm of that mean and stddev. */
TWISTATE_API twistate_status twistate_lognormal(twistate_engine* rng, double* out, double mean,
                                                double stddev);
TWISTATE_API twistate_status twistate_fill_lognormal(twistate_engine* rng, double* out,
                                                     size_t count, double mean, double stddev,
                                                     unsigned threads);

/* Normal, given that it lies in [low, high]. */
TWISTATE_API twistate_status twistate_truncated_normal(twistate_engine* rng, double* out,
                                                       double low, double high, double mean,
                                                       double stddev);
TWISTATE_API twistate_status twistate_fill_truncated_normal(twistate_engine* rng, double* out,
                                                            size_t count, double low, double high,
                                                            double mean, double stddev,
                                                            unsigned threads);

/* scale * exponential^(1 / shape). */
TWISTATE_API twistate_status twistate_weibull(twistate_engine* rng, double* out, double shape,
                                              double scale);
TWISTATE_API twistate_status twistate_fill_weibull(twistate_engine* rng, double* out, size_t count,
                                                   double shape, double scale, unsigned threads);

/* The degrees of freedom, here and below, need not be whole. */
TWISTATE_API twistate_status twistate_chi_squared(twistate_engine* rng, double* out,
                                                  double degrees);
TWISTATE_API twistate_status twistate_fill_chi_squared(twistate_engine* rng, double* out,
                                                       size_t count, double degrees,
                                                       unsigned threads);
TWISTATE_API twistate_status twistate_student_t(twistate_engine* rng, double* out, double degrees);
TWISTATE_API twistate_status twistate_fill_student_t(twistate_engine* rng, double* out,
                                                     size_t count, double degrees,
                                                     unsigned threads);

/* Failures before the first success. */
TWISTATE_API twistate_status twistate_geometric(twistate_engine* rng, int64_t* out, double p);
TWISTATE_API twistate_status twistate_fill_geometric(twistate_engine* rng, int64_t* out,
                                                     size_t count, double p, unsigned threads);

/* Failures before that many successes, which need not be whole. */
TWISTATE_API twistate_status twistate_negative_binomial(twistate_engine* rng, int64_t* out,
                                                        double successes, double p);
TWISTATE_API twistate_status twistate_fill_negative_binomial(twistate_engine* rng, int64_t* out,
                                                             size_t count, double successes,
                                                             double p, unsigned threads);

/* Each array of parameters has `count` items, one for each value. */
TWISTATE_API twistate_status twistate_fill_normal_each_f32(twistate_engine* rng, float* out,
                                                           size_t count, const float* means,
                                                           const float* stddevs, unsigned threads);
TWISTATE_API twistate_status twistate_fill_normal_each_f64(twistate_engine* rng, double* out,
                                                           size_t count, const double* means,
                                                           const double* stddevs, unsigned threads);
TWISTATE_API twistate_status twistate_fill_bernoulli_each_f32(twistate_engine* rng, uint8_t* out,
                                                              size_t count, const float* p,
                                                              unsigned threads);
TWISTATE_API twistate_status twistate_fill_bernoulli_each_f64(twistate_engine* rng, uint8_t* out,
                                                              size_t count, const double* p,
                                                              unsigned threads);
TWISTATE_API twistate_status twistate_fill_poisson_each(twistate_engine* rng, int64_t* out,
                                                        size_t count, const double* means,
                                                        unsigned threads);
TWISTATE_API twistate_status twistate_fill_binomial_each(twistate_engine* rng, int64_t* out,
                                                         size_t count, const int64_t* trials,
                                                         const double* p, unsigned threads);

/* Rows of `columns` values. `count` is still that of the values, and so a multiple of it. */
TWISTATE_API twistate_status twistate_fill_multinomial(twistate_engine* rng, int64_t* out,
                                                       size_t count, int64_t trials,
                                                       const double* weights, size_t columns,
                                                       unsigned threads);
TWISTATE_API twistate_status twistate_fill_dirichlet(twistate_engine* rng, double* out,
                                                     size_t count, const double* concentrations,
                                                     size_t columns, unsigned threads);
TWISTATE_API twistate_status twistate_fill_on_sphere(twistate_engine* rng, double* out,
                                                     size_t count, size_t columns,
                                                     unsigned threads);

/* A mean of `columns` items and a covariance of its square, factored once. Threads may share it. */
typedef struct twistate_multivariate_normal twistate_multivariate_normal;

TWISTATE_API twistate_status twistate_multivariate_normal_create(twistate_multivariate_normal** law,
                                                                 const double* mean,
                                                                 const double* covariance,
                                                                 size_t columns);
TWISTATE_API void twistate_multivariate_normal_destroy(twistate_multivariate_normal* law);
TWISTATE_API twistate_status
twistate_fill_multivariate_normal(twistate_engine* rng, double* out, size_t count,
                                  const twistate_multivariate_normal* law, unsigned threads);

/* A shuffle of 0..count-1. */
TWISTATE_API twistate_status twistate_fill_permutation_u32(twistate_engine* rng, uint32_t* out,
                                                           size_t count, unsigned threads);
TWISTATE_API twistate_status twistate_fill_permutation_u64(twistate_engine* rng, uint64_t* out,
                                                           size_t count, unsigned threads);

/* `count` different values below `population`, in random order. */
TWISTATE_API twistate_status twistate_fill_without_replacement(twistate_engine* rng, uint64_t* out,
                                                               size_t count, uint64_t population,
                                                               unsigned threads);

/* Weights prepared for choices in constant time. Threads may share a table. */
typedef struct twistate_weight_table twistate_weight_table;

TWISTATE_API twistate_status twistate_weight_table_create(twistate_weight_table** table,
                                                          const double* weights, size_t count);
TWISTATE_API void twistate_weight_table_destroy(twistate_weight_table* table);

/* An index from 0, with probability in proportion to its weight. */
TWISTATE_API twistate_status twistate_choice(twistate_engine* rng, uint64_t* out,
                                             const twistate_weight_table* table);
TWISTATE_API twistate_status twistate_fill_choice(twistate_engine* rng, uint64_t* out, size_t count,
                                                  const twistate_weight_table* table,
                                                  unsigned threads);

/* Files and bytes. A twistate_state cannot hold a spare normal or R's old sample kind, so
 * twistate_load and twistate_from_bytes refuse a stream with one as TWISTATE_ERROR_WOULD_LOSE_DATA.
 * A checkpoint keeps them, and twistate_checkpoint_stream copies out the words alone. */

/* Replaces the file whole or not at all. `format` is a name such as "pytorch"; null or empty means
 * "json". A file that holds more than states is TWISTATE_ERROR_WOULD_LOSE_DATA, here and in the
 * other saves. Those that end in _allow_loss replace it all the same. */
TWISTATE_API twistate_status twistate_save(const char* path, const twistate_state* state,
                                           const char* format);
TWISTATE_API twistate_status twistate_save_allow_loss(const char* path, const twistate_state* state,
                                                      const char* format);

/* Reads any known format. A null or empty `stream` means the file's only one. */
TWISTATE_API twistate_status twistate_load(const char* path, twistate_state* state,
                                           const char* stream);

/* Versioned, checksummed and the same on every machine, for MPI messages and HDF5 attributes. */
TWISTATE_API twistate_status twistate_to_bytes(const twistate_state* state,
                                               unsigned char bytes[TWISTATE_PORTABLE_SIZE]);
TWISTATE_API twistate_status twistate_from_bytes(const unsigned char* bytes, size_t size,
                                                 twistate_state* state);

/* Named streams and your own JSON, saved as one file so that they can never be out of step.
 * Streams that are loaded and not set again keep their dialect and extras. */
typedef struct twistate_checkpoint twistate_checkpoint;

TWISTATE_API twistate_status twistate_checkpoint_create(twistate_checkpoint** checkpoint);
/* A new checkpoint from a file in any known format. A lone state is the stream "default". */
TWISTATE_API twistate_status twistate_checkpoint_load(twistate_checkpoint** checkpoint,
                                                      const char* path);
TWISTATE_API void twistate_checkpoint_destroy(twistate_checkpoint* checkpoint);

/* Writes JSON, or a binary checkpoint if it was loaded from one, whole or not at all. This is the
 * call that refuses a bad name or bad user data. */
TWISTATE_API twistate_status twistate_checkpoint_save(const twistate_checkpoint* checkpoint,
                                                      const char* path);
TWISTATE_API twistate_status
twistate_checkpoint_save_allow_loss(const twistate_checkpoint* checkpoint, const char* path);

TWISTATE_API twistate_status twistate_checkpoint_set_stream(twistate_checkpoint* checkpoint,
                                                            const char* name,
                                                            const twistate_state* state);
TWISTATE_API twistate_status twistate_checkpoint_stream(const twistate_checkpoint* checkpoint,
                                                        const char* name, twistate_state* state);

/* Loaded streams come first, in order of name, and then added ones. A name lives as long as its
 * checkpoint. */
TWISTATE_API twistate_status twistate_checkpoint_stream_count(const twistate_checkpoint* checkpoint,
                                                              size_t* count);
TWISTATE_API twistate_status twistate_checkpoint_stream_name(const twistate_checkpoint* checkpoint,
                                                             size_t index, const char** name);

/* The user data as JSON text, empty if there is none. The text is valid until it is set again. */
TWISTATE_API twistate_status twistate_checkpoint_set_user_json(twistate_checkpoint* checkpoint,
                                                               const char* json);
TWISTATE_API twistate_status twistate_checkpoint_user_json(const twistate_checkpoint* checkpoint,
                                                           const char** json);

#ifdef __cplusplus
}
#endif

#include "twistate/c_api64.h"
