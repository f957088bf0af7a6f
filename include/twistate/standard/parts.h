// All that names.inc needs.
#pragma once

#include "twistate/standard/algorithms.h"
#include "twistate/standard/bernoulli.h"
#include "twistate/standard/canonical.h"
#include "twistate/standard/counts.h"
#include "twistate/standard/distribution.h"
#include "twistate/standard/exponential.h"
#include "twistate/standard/gamma.h"
#include "twistate/standard/normal.h"
#include "twistate/standard/tables.h"
#include "twistate/standard/transformed.h"
#include "twistate/standard/uniform_int.h"
#include "twistate/standard/uniform_real.h"
