#include "kernels/dirichlet.h"

#include "kernels/dispatch.h"
#include "kernels/gamma.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dirichlet.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/elementary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

using D = hn::CappedTag<double, 8>;

// The arithmetic is that of StandardGamma, operation for operation.
std::size_t squeeze_gammas(const double* HWY_RESTRICT normals,
                           const std::uint32_t* HWY_RESTRICT words, const double* HWY_RESTRICT ds,
                           const double* HWY_RESTRICT cs, double* HWY_RESTRICT out,
                           std::size_t count) {
  const D d;
  const auto one = hn::Set(d, 1);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    const auto x = hn::LoadU(d, normals + i);
    const auto u = open_unit(d, load_64_bits(hn::RebindToUnsigned<D>(), words + 2 * i));
    const auto root = hn::Add(one, hn::Mul(hn::LoadU(d, cs + i), x));
    const auto room = hn::Mul(hn::Sub(one, u), hn::LoadU(d, ds + i));
    const auto need = hn::Mul(hn::Mul(hn::Set(d, close_squeeze), hn::Mul(x, x)), hn::Mul(x, x));
    hn::StoreU(hn::Mul(hn::LoadU(d, ds + i), hn::Mul(hn::Mul(root, root), root)), d, out + i);
    const auto fails = hn::Le(hn::Min(room, hn::Mul(room, root)), need);
    if (!hn::AllFalse(d, fails)) return i + static_cast<std::size_t>(hn::FindFirstTrue(d, fails));
  }
  return i;
}

void divide_by_sums(double* rows, std::size_t count, std::size_t width) {
  const hn::CappedTag<double, 4> d;
  for (double* row = rows; row != rows + count; row += width) {
    double sum = 0;
    for (std::size_t i = 0; i < width; ++i) sum += row[i];
    std::size_t i = 0;
    for (; i + hn::Lanes(d) <= width; i += hn::Lanes(d)) {
      hn::StoreU(hn::Div(hn::LoadU(d, row + i), hn::Set(d, sum)), d, row + i);
    }
    for (; i < width; ++i) row[i] /= sum;
  }
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(squeeze_gammas);
HWY_EXPORT(divide_by_sums);

std::size_t squeeze_gammas(const double* normals, const std::uint32_t* words, const double* d,
                           const double* c, double* out, std::size_t count) {
  return TWISTATE_DISPATCH(squeeze_gammas)(normals, words, d, c, out, count);
}

void divide_by_sums(double* rows, std::size_t count, std::size_t width) {
  TWISTATE_DISPATCH(divide_by_sums)(rows, count, width);
}

}  // namespace twistate::kernel
#endif
