#include "kernels/find.h"

#include "kernels/dispatch.h"
#include "twistate/state.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/find.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

bool has_word_from(const std::uint32_t* block, std::uint32_t threshold) {
  // A third of a block divides by every lane count up to 16.
  const hn::CappedTag<std::uint32_t, 16> d;
  constexpr std::size_t third = block_words / 3;
  auto largest = hn::Zero(d);
  for (std::size_t i = 0; i < third; i += hn::Lanes(d)) {
    const auto pair = hn::Max(hn::LoadU(d, block + i), hn::LoadU(d, block + third + i));
    largest = hn::Max(largest, hn::Max(pair, hn::LoadU(d, block + 2 * third + i)));
  }
  return !hn::AllTrue(d, hn::Lt(largest, hn::Set(d, threshold)));
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(has_word_from);

bool has_word_from(const std::uint32_t* block, std::uint32_t threshold) {
  return TWISTATE_DISPATCH(has_word_from)(block, threshold);
}

}  // namespace twistate::kernel
#endif
