// Moves the kept lanes of a vector to its front. Included once per Highway target.
#if defined(TWISTATE_KERNELS_COMPRESS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TWISTATE_KERNELS_COMPRESS_INL_H
#undef TWISTATE_KERNELS_COMPRESS_INL_H
#else
#define TWISTATE_KERNELS_COMPRESS_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// For each mask, the indices of the 32-bit parts of its kept lanes.
template <std::size_t Lanes, std::size_t PartsPerLane>
alignas(64) static constexpr auto kept_parts = [] {
  std::array<std::array<std::uint8_t, Lanes * PartsPerLane>, std::size_t{1} << Lanes> table{};
  for (std::size_t mask = 0; mask < table.size(); ++mask) {
    for (std::size_t part = 0, kept = 0; part < Lanes * PartsPerLane; ++part) {
      if ((mask >> part / PartsPerLane & 1) != 0) {
        table[mask][kept++] = static_cast<std::uint8_t>(part);
      }
    }
  }
  return table;
}();

// Highway's Compress, for lanes of 32 or 64 bits. On x86 that of Highway 1.0.3 makes GCC copy a
// table to the stack at every call, which is ten times slower than this.
template <class D>
HWY_INLINE hn::Vec<D> compress(D d, hn::Vec<D> values, hn::Mask<D> keep) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4 || HWY_TARGET == HWY_SSSE3
  constexpr std::size_t lanes = hn::MaxLanes(D());
  if constexpr (lanes == 1) {
    return values;
  } else {
    const hn::Repartition<std::int32_t, D> parts;
    std::uint8_t mask[8];
    hn::StoreMaskBits(d, keep, mask);
    const auto& row = kept_parts<lanes, sizeof(hn::TFromD<D>) / 4>[mask[0]];
    const auto indices = hn::LoadU(hn::Rebind<std::uint8_t, decltype(parts)>(), row.data());
    const auto order = hn::IndicesFromVec(parts, hn::PromoteTo(parts, indices));
    return hn::BitCast(d, hn::TableLookupLanes(hn::BitCast(parts, values), order));
  }
#else
#if HWY_TARGET == HWY_AVX3
  if constexpr (sizeof(hn::TFromD<D>) == 8 && hn::MaxLanes(D()) == 8) {
    const hn::RebindToUnsigned<D> du;
    const auto bits = hn::BitCast(du, values).raw;
    // Merging, because the form that zeroes waits for its last result on AMD.
    return hn::BitCast(d, hn::Vec<decltype(du)>{_mm512_mask_compress_epi64(bits, keep.raw, bits)});
  }
#endif
  (void)d;
  return hn::Compress(values, keep);
#endif
}

// Writes a whole vector at `out`, kept lanes first, and returns how many those are.
template <class D>
HWY_INLINE std::size_t store_kept(D d, hn::Vec<D> values, hn::Mask<D> keep, hn::TFromD<D>* out) {
  hn::StoreU(compress(d, values, keep), d, out);
  return hn::CountTrue(d, keep);
}

}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
