// Everything but json.h and checkpoint.h, which bring in nlohmann_json.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/twistate.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include "twistate/any_integer.h"
#include "twistate/batches.h"
#include "twistate/binary_checkpoint.h"
#include "twistate/compare.h"
#include "twistate/cpython.h"
#include "twistate/crop.h"
#include "twistate/dialects.h"
#include "twistate/distributions.h"
#include "twistate/engine.h"
#include "twistate/error.h"
#include "twistate/files.h"
#include "twistate/formats.h"
#include "twistate/jump.h"
#include "twistate/kernels.h"
#include "twistate/libcxx.h"
#include "twistate/libstdcxx.h"
#include "twistate/log_transform.h"
#include "twistate/numpy.h"
#include "twistate/progress.h"
#include "twistate/pytorch.h"
#include "twistate/r.h"
#include "twistate/random.h"
#include "twistate/repair.h"
#include "twistate/seed_search.h"
#include "twistate/series.h"
#include "twistate/shuffle.h"
#include "twistate/snapshot.h"
#include "twistate/state.h"
#include "twistate/threads.h"
#include "twistate/version.h"

#endif
