// Everything but json.h and checkpoint.h, which bring in nlohmann_json.
#pragma once

#include "twistate/batches.h"
#include "twistate/crop.h"
#include "twistate/distributions.h"
#include "twistate/engine.h"
#include "twistate/error.h"
#include "twistate/files.h"
#include "twistate/formats.h"
#include "twistate/kernels.h"
#include "twistate/log_transform.h"
#include "twistate/numpy.h"
#include "twistate/r.h"
#include "twistate/shuffle.h"
#include "twistate/snapshot.h"
#include "twistate/state.h"
#include "twistate/threads.h"
#include "twistate/version.h"
