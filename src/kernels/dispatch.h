// Calls a HWY_EXPORTed function on the chosen kernel. Highway's own process-wide choice is left
// alone, since the host program may be using it.
#pragma once

#include <atomic>
#include <cstddef>

#include "mt/parameters.h"

namespace twistate::kernel {

// The chosen kernel's index in Highway's dispatch tables, or 0 before the first use.
extern std::atomic<std::size_t> chosen_slot;

// Applies TWISTATE_KERNEL, or else takes the best kernel. Throws if the variable is wrong.
std::size_t choose_first_slot();

inline std::size_t active_slot() {
  const std::size_t slot = chosen_slot.load(std::memory_order_relaxed);
  return slot != 0 ? slot : choose_first_slot();
}

// For a kernel whose caller spends most of its time in scalar code. Intel's first CPUs with AVX-512
// lower their clock for a millisecond or two after any use of it, so there this is AVX2's slot.
std::size_t slot_amid_scalar_code();

// Up to this many values, the time goes to the scalar code around a kernel.
inline constexpr std::size_t most_short_values = 80;

inline std::size_t slot_for(std::size_t values) {
  return values <= most_short_values ? slot_amid_scalar_code() : active_slot();
}

}  // namespace twistate::kernel

// A build for a single target has tables of one entry.
#define TWISTATE_DISPATCH_TO(slot, function) \
  (HWY_DISPATCH_TABLE(function)[(slot)*std::size_t{(HWY_TARGETS & (HWY_TARGETS - 1)) != 0}])
#define TWISTATE_DISPATCH(function) \
  TWISTATE_DISPATCH_TO(::twistate::kernel::active_slot(), function)

// HWY_EXPORT takes no templates. For one over an engine's Word or over a Real, the NAME macro names
// both instances in each target's namespace, and the EXPORT macro defines the template that calls
// the chosen one. NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_NAME_FOR(Narrow, Wide, function)   \
  constexpr auto& function##_32 = function<Narrow>; \
  constexpr auto& function##_64 = function<Wide>
#define TWISTATE_EXPORT_FOR(T, Narrow, Wide, Result, function, parameters, ...)         \
  HWY_EXPORT(function##_32);                                                            \
  HWY_EXPORT(function##_64);                                                            \
  template <class T>                                                                    \
  Result function parameters {                                                          \
    if constexpr (sizeof(T) == 4) return TWISTATE_DISPATCH(function##_32)(__VA_ARGS__); \
    if constexpr (sizeof(T) == 8) return TWISTATE_DISPATCH(function##_64)(__VA_ARGS__); \
  }                                                                                     \
  TWISTATE_FOR_TYPES(function, Narrow, Wide)
// NOLINTEND(bugprone-macro-parentheses)
#define TWISTATE_NAME_FOR_WORDS(function) TWISTATE_NAME_FOR(std::uint32_t, std::uint64_t, function)
#define TWISTATE_NAME_FOR_REALS(function) TWISTATE_NAME_FOR(float, double, function)
#define TWISTATE_EXPORT_FOR_WORDS(...) \
  TWISTATE_EXPORT_FOR(Word, std::uint32_t, std::uint64_t, __VA_ARGS__)
#define TWISTATE_EXPORT_FOR_REALS(...) TWISTATE_EXPORT_FOR(Real, float, double, __VA_ARGS__)
