// The names with which each call is written once for both engines. mt19937.cc defines WIDTH as
// nothing and mt19937_64.cc as 64, which is how the names of the two engines differ.
#pragma once

#include "c_api/boundary.h"

#define PASTE(start, width, end) start##width##end
#define EXPAND_AND_PASTE(start, width, end) PASTE(start, width, end)
#define CALL(start, end) EXPAND_AND_PASTE(start, WIDTH, end)
#define SIZED(name) CALL(name, )

using namespace twistate::c_api;
using Handle = SIZED(twistate_engine);
using CState = SIZED(twistate_state);
using Rng = SIZED(twistate::Engine);
using Word = Rng::result_type;
