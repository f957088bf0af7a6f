// The handle of a multivariate normal law, which serves both engines.
#pragma once

#include "twistate/c_api.h"
#include "twistate/sampling/vectors.h"

struct twistate_multivariate_normal {
  twistate::MultivariateNormal law;
};
