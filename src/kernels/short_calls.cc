#include "kernels/short_calls.h"

#include <hwy/targets.h>

#include "kernels/dispatch.h"

namespace twistate::kernel {

std::size_t slot_for([[maybe_unused]] bool is_short) {
  const std::size_t slot = active_slot();
#if (HWY_TARGETS & HWY_AVX3) && (HWY_TARGETS & HWY_AVX2)
  // Intel's first CPUs with AVX-512 lower their clock, by up to a quarter, for a millisecond or two
  // after any use of it.
  static const bool slows_down = [] {
    __builtin_cpu_init();  // A static object's constructor may draw.
    return __builtin_cpu_is("skylake-avx512") || __builtin_cpu_is("cascadelake") ||
           __builtin_cpu_is("cooperlake");
  }();
  const auto slot_of = [](std::int64_t target) {
    hwy::ChosenTarget private_choice;
    private_choice.Update(target);
    return private_choice.GetIndex();
  };
  static const std::size_t wide = slot_of(HWY_AVX3), narrow = slot_of(HWY_AVX2);
  if (is_short && slows_down && slot == wide) return narrow;
#endif
  return (HWY_TARGETS & (HWY_TARGETS - 1)) != 0 ? slot : 0;  // as in TWISTATE_DISPATCH
}

}  // namespace twistate::kernel
