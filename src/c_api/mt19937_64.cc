// The calls for MT19937-64.
#define WIDTH 64

#include "c_api/engine_calls.h"
#include "c_api/file_calls.h"
#include "c_api/sampler_calls.h"
