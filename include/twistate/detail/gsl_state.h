/* The library's half of gsl.h, which needs no GSL. These names are not for programs to call. */
#pragma once

#include "twistate/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Laid out as the state of GSL's mt19937, so that gsl_rng_fwrite and gsl_rng_fread agree with it.
 */
typedef struct twistate_detail_gsl_state {
  unsigned long block[TWISTATE_BLOCK_WORDS]; /* untempered */
  unsigned position;                         /* of the next word; from 624 on, the block is spent */
} twistate_detail_gsl_state;

/* GSL's callbacks. They have no status, so a failure goes to `on_error`, which is gsl_error. GSL
 * seeds every generator before it draws. */
TWISTATE_API void twistate_detail_gsl_seed(void* gsl, uint64_t seed,
                                           void (*on_error)(const char*, const char*, int, int));
TWISTATE_API unsigned long twistate_detail_gsl_get(void* gsl);
TWISTATE_API double twistate_detail_gsl_get_double(void* gsl);

/* These refuse a generator whose name or size is not that of GSL's mt19937. */
TWISTATE_API twistate_status twistate_detail_gsl_snapshot(const char* name, size_t size,
                                                          const void* gsl, twistate_state* state);
TWISTATE_API twistate_status twistate_detail_gsl_restore(const char* name, size_t size, void* gsl,
                                                         const twistate_state* state);
TWISTATE_API twistate_status twistate_detail_gsl_advance(const char* name, size_t size, void* gsl,
                                                         const char* distance);

#ifdef __cplusplus
}
#endif
