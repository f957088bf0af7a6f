/* A faster gsl_rng_mt19937, for C99 and C++17: gsl_rng_alloc(twistate_gsl_mt19937). It has the same
 * values, name and state bytes. Link GSL as well as twistate. */
#pragma once

#include <gsl/gsl_errno.h>
#include <gsl/gsl_rng.h>

#include "twistate/c_api.h"
#include "twistate/detail/gsl_state.h"

#ifdef __cplusplus
#include <cstring>
#include <new>

#include "twistate/error.h"
#include "twistate/state.h"

#define TWISTATE_GSL_NULL nullptr
extern "C" {
#else
#define TWISTATE_GSL_NULL NULL
#endif

static inline void twistate_detail_gsl_set(void* state, unsigned long seed) {
  twistate_detail_gsl_seed(state, seed == 0 ? 4357 : seed, gsl_error);
}

/* gsl_rng_memcpy compares types by address, so these are weak: a program has one of each, however
 * many of its files include this header. NOLINTBEGIN(misc-definitions-in-headers) */
extern TWISTATE_API __attribute__((weak)) const gsl_rng_type twistate_detail_gsl_type;
const gsl_rng_type twistate_detail_gsl_type = {"mt19937",
                                               0xffffffffUL,
                                               0,
                                               sizeof(twistate_detail_gsl_state),
                                               twistate_detail_gsl_set,
                                               twistate_detail_gsl_get,
                                               twistate_detail_gsl_get_double};

extern TWISTATE_API __attribute__((weak)) const gsl_rng_type* const twistate_gsl_mt19937;
const gsl_rng_type* const twistate_gsl_mt19937 = &twistate_detail_gsl_type;
/* NOLINTEND(misc-definitions-in-headers) */

/* The calls below are those of c_api.h for a gsl_rng of this type or of gsl_rng_mt19937. Any other
 * is TWISTATE_ERROR_UNSUPPORTED. GSL keeps no seed, so a snapshot's is 0. */

#define TWISTATE_GSL_PARTS(rng)                                  \
  (rng) ? (rng)->type->name : "", (rng) ? (rng)->type->size : 0, \
      (rng) ? (rng)->state : TWISTATE_GSL_NULL

static inline twistate_status twistate_gsl_snapshot(const gsl_rng* rng, twistate_state* state) {
  return twistate_detail_gsl_snapshot(TWISTATE_GSL_PARTS(rng), state);
}

static inline twistate_status twistate_gsl_restore(const gsl_rng* rng,
                                                   const twistate_state* state) {
  return twistate_detail_gsl_restore(TWISTATE_GSL_PARTS(rng), state);
}

static inline twistate_status twistate_gsl_advance(const gsl_rng* rng, const char* distance) {
  return twistate_detail_gsl_advance(TWISTATE_GSL_PARTS(rng), distance);
}

static inline twistate_status twistate_gsl_save(const char* path, const gsl_rng* rng,
                                                const char* format) {
  twistate_state state;
  const twistate_status status = twistate_gsl_snapshot(rng, &state);
  return status != TWISTATE_OK ? status : twistate_save(path, &state, format);
}

static inline twistate_status twistate_gsl_load(const char* path, const gsl_rng* rng,
                                                const char* stream) {
  twistate_state state;
  const twistate_status status = twistate_load(path, &state, stream);
  return status != TWISTATE_OK ? status : twistate_gsl_restore(rng, &state);
}

#undef TWISTATE_GSL_NULL
#undef TWISTATE_GSL_PARTS

#ifdef __cplusplus
}

namespace twistate {
namespace detail {

inline void require_gsl(twistate_status status) {
  if (status == TWISTATE_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (status != TWISTATE_OK) throw Error(static_cast<ErrorCode>(status), twistate_last_error());
}

}  // namespace detail

// To and from a State, which the rest of the C++ API can jump, save and compare. Both throw Error.
[[nodiscard]] static inline State gsl_snapshot(const gsl_rng* rng) {
  twistate_state plain;
  detail::require_gsl(twistate_gsl_snapshot(rng, &plain));
  State state;
  std::memcpy(&state, &plain, sizeof state);
  return state;
}

static inline void gsl_restore(const gsl_rng* rng, const State& state) {
  twistate_state plain;
  std::memcpy(&plain, &state, sizeof plain);
  detail::require_gsl(twistate_gsl_restore(rng, &plain));
}

}  // namespace twistate
#endif
