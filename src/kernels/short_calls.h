// Chooses the kernel for calls that are so short that the time goes to the scalar code around them.
#pragma once

#include <cstddef>

namespace twistate::kernel {

inline constexpr std::size_t most_short_values = 80;

// The chosen kernel's index in Highway's dispatch tables, or that of AVX2 where AVX-512 would cost
// the code around a short call more than it saves.
std::size_t slot_for(bool is_short);

}  // namespace twistate::kernel

#define TWISTATE_DISPATCH_BY_COUNT(function, count) \
  (HWY_DISPATCH_TABLE(                              \
      function)[::twistate::kernel::slot_for((count) <= ::twistate::kernel::most_short_values)])
