// All that names.inc needs.
#pragma once

#include "twistate/detail/standard/algorithms.h"
#include "twistate/detail/standard/bernoulli.h"
#include "twistate/detail/standard/canonical.h"
#include "twistate/detail/standard/counts.h"
#include "twistate/detail/standard/distribution.h"
#include "twistate/detail/standard/exponential.h"
#include "twistate/detail/standard/gamma.h"
#include "twistate/detail/standard/normal.h"
#include "twistate/detail/standard/tables.h"
#include "twistate/detail/standard/transformed.h"
#include "twistate/detail/standard/uniform_int.h"
#include "twistate/detail/standard/uniform_real.h"
