// The SIMD kernels. Every kernel gives the same bits; only the speed differs.
//
// The best one that the CPU runs is used unless TWISTATE_KERNEL or use_kernel() names another. If
// the variable is wrong, the first call that needs a kernel, such as making an Engine, throws.
#pragma once

#include <string_view>

#include "twistate/export.h"

#if TWISTATE_CXX20
#include <span>
#endif

namespace twistate {

struct Kernel {
  std::string_view name;  // lower case, such as "avx2"
  bool supported;         // whether it runs on this CPU
};

#if TWISTATE_CXX20
// Every kernel in this build, best first.
TWISTATE_API std::span<const Kernel> kernels();
#endif

TWISTATE_API Kernel active_kernel();

// Chooses the kernel for the whole process, from any thread. Case is ignored. An unknown or
// unsupported name is an Error that lists the choices.
TWISTATE_API void use_kernel(std::string_view name);

}  // namespace twistate
