#include "kernels/dispatch.h"

#include <hwy/targets.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/names.h"
#include "twistate/kernels.h"

namespace twistate {
namespace {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

// hwy::SupportedTargets() also sets Highway's process-wide choice to all that the CPU has, undoing
// the host's DisableTargets. ChosenTarget can be neither read nor copied, so its one member is.
std::int64_t supported_targets() {
  using Mask = std::atomic<std::int64_t>;
  static_assert(std::is_standard_layout_v<hwy::ChosenTarget> &&
                sizeof(hwy::ChosenTarget) == sizeof(Mask));
  Mask& choice = reinterpret_cast<Mask&>(hwy::GetChosenTarget());
  const std::int64_t hosts_choice = choice;
  const std::int64_t supported = hwy::SupportedTargets();
  choice = hosts_choice;
  return supported;
}

std::size_t slot_of(std::int64_t target) {
  hwy::ChosenTarget private_choice;
  private_choice.Update(target);
  return private_choice.GetIndex();
}

class KernelTable {
 public:
  KernelTable() {
    const std::int64_t supported = supported_targets();
    names_.reserve(64);  // kernels_ holds views of the names
    // Highway numbers its targets so that lower bits are better.
    for (std::int64_t rest = HWY_TARGETS; rest != 0; rest &= rest - 1) {
      const std::int64_t target = rest & -rest;
      slots_.push_back(slot_of(target));
      names_.push_back(lower_case(hwy::TargetName(target)));
      kernels_.push_back({names_.back(), (target & (supported | HWY_STATIC_TARGET)) != 0});
    }
  }

  [[nodiscard]] std::span<const Kernel> kernels() const { return kernels_; }

  [[nodiscard]] Kernel kernel_in(std::size_t slot) const {
    std::size_t i = 0;
    while (slots_[i] != slot) ++i;
    return kernels_[i];
  }

  [[nodiscard]] std::size_t best_slot() const {
    std::size_t i = 0;
    while (!kernels_[i].supported) ++i;
    return slots_[i];
  }

  [[nodiscard]] std::size_t slot_named(std::string_view name, std::string_view origin) const {
    const std::string wanted = lower_case(name);
    bool known = false;
    std::string choices;
    for (std::size_t i = 0; i < kernels_.size(); ++i) {
      known = known || kernels_[i].name == wanted;
      if (!kernels_[i].supported) continue;
      if (kernels_[i].name == wanted) return slots_[i];
      choices += concat(choices.empty() ? "" : ", ", kernels_[i].name);
    }
    fail(known ? ErrorCode::unsupported : ErrorCode::invalid_argument, origin, "kernel ",
         quote(name), known ? " does not run on this CPU" : " is unknown", "; choose from ",
         choices);
  }

 private:
  std::vector<std::string> names_;
  std::vector<Kernel> kernels_;
  std::vector<std::size_t> slots_;
};

const KernelTable& table() {
  static const KernelTable instance;
  return instance;
}

}  // namespace

std::atomic<std::size_t> kernel::chosen_slot{0};

std::size_t kernel::choose_first_slot() {
  const char* name = std::getenv("TWISTATE_KERNEL");
  const std::size_t slot = name != nullptr && *name != '\0'
                               ? table().slot_named(name, "TWISTATE_KERNEL: ")
                               : table().best_slot();
  std::size_t earlier = 0;
  return chosen_slot.compare_exchange_strong(earlier, slot) ? slot : earlier;
}

std::size_t kernel::slot_amid_scalar_code() {
  const std::size_t slot = active_slot();
#if (HWY_TARGETS & HWY_AVX3) && (HWY_TARGETS & HWY_AVX2)
  static const auto slow_and_instead = [] {
    __builtin_cpu_init();  // A static object's constructor may draw.
    const bool slows_down = __builtin_cpu_is("skylake-avx512") || __builtin_cpu_is("cascadelake") ||
                            __builtin_cpu_is("cooperlake");
    return std::pair(slows_down ? slot_of(HWY_AVX3) : 0, slot_of(HWY_AVX2));
  }();
  if (slot == slow_and_instead.first) return slow_and_instead.second;
#endif
  return slot;
}

std::span<const Kernel> kernels() { return table().kernels(); }

Kernel active_kernel() { return table().kernel_in(kernel::active_slot()); }

void use_kernel(std::string_view name) { kernel::chosen_slot = table().slot_named(name, ""); }

}  // namespace twistate
