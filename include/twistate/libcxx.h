// The distributions of <random>, with generate_canonical, shuffle and sample, as libc++ 19 (LLVM's)
// has them: the same values, words consumed and text, on any compiler and with any flags.
// detail/standard/names.inc lists them.
#pragma once

#include "twistate/detail/standard/parts.h"

namespace twistate::libcxx {
#define TWISTATE_LIBRARY detail::standard::Library::libcxx
#include "twistate/detail/standard/names.inc"
#undef TWISTATE_LIBRARY
}  // namespace twistate::libcxx
