// The distributions of <random>, with generate_canonical, shuffle and sample, as libstdc++ 12
// (GCC's) has them: the same values, words consumed and text, on any compiler and with any flags.
// detail/standard/names.inc lists them.
#pragma once

#include "twistate/detail/standard/parts.h"

namespace twistate::libstdcxx {
#define TWISTATE_LIBRARY detail::standard::Library::libstdcxx
#include "twistate/detail/standard/names.inc"
#undef TWISTATE_LIBRARY
}  // namespace twistate::libstdcxx
