// The calls for MT19937.
#define WIDTH

#include "c_api/engine_calls.h"
#include "c_api/file_calls.h"
#include "c_api/sampler_calls.h"
