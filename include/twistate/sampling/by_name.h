// Samplers that release 1.0 lacked. Call them as twistate::NAME: an argument does not lead to them,
// so that they cannot take the calls of a program's own `lognormal(rng)`, and change its numbers.
#pragma once

namespace twistate {
namespace by_name {}
using namespace by_name;
}  // namespace twistate
