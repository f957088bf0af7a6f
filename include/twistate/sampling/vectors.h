// Samplers of points. Part of <twistate/distributions.h>.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/sampling/vectors.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <cstdint>
#include <span>

#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/threads.h"

namespace twistate {

}  // namespace twistate

#endif
