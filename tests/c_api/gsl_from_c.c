/* A second file that includes the header, as C99, and uses little of it. */
#include <twistate/gsl.h>

gsl_rng* allocate_in_c(void) { return gsl_rng_alloc(twistate_gsl_mt19937); }
