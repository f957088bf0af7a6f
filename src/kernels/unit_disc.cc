#include "kernels/unit_disc.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/unit_disc.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/compress-inl.h"
#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

std::size_t keep_points_in_disc(const double* pairs, std::size_t count, DiscPoints points) {
  std::size_t kept = 0;
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    auto x = hn::Zero(d);
    auto y = hn::Zero(d);
    hn::LoadInterleaved2(d, pairs + 2 * i, x, y);
    const auto s = hn::Add(hn::Mul(x, x), hn::Mul(y, y));
    const auto inside = hn::And(hn::Gt(s, hn::Zero(d)), hn::Lt(s, hn::Set(d, 1.0)));
    store_kept(d, x, inside, points.x + kept);
    store_kept(d, y, inside, points.y + kept);
    kept += store_kept(d, s, inside, points.s + kept);
  });
  return kept;
}

void polar_normals(DiscPoints points, const double* log_s, std::size_t count, double* out) {
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto radius_squared = hn::Mul(hn::Set(d, -2.0), hn::LoadU(d, log_s + i));
    const auto f = hn::Sqrt(hn::Div(radius_squared, hn::LoadU(d, points.s + i)));
    const auto first = hn::Mul(f, hn::LoadU(d, points.y + i));
    const auto second = hn::Mul(f, hn::LoadU(d, points.x + i));
    // GCC 12 never finishes compiling StoreInterleaved2 of one double for NEON.
    if constexpr (hn::MaxLanes(decltype(d)()) == 1) {
      hn::StoreU(first, d, out + 2 * i);
      hn::StoreU(second, d, out + 2 * i + 1);
    } else {
      hn::StoreInterleaved2(first, second, d, out + 2 * i);
    }
  });
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(keep_points_in_disc);
HWY_EXPORT(polar_normals);

std::size_t keep_points_in_disc(const double* pairs, std::size_t count, const DiscPoints& kept) {
  return TWISTATE_DISPATCH(keep_points_in_disc)(pairs, count, kept);
}

void polar_normals(const DiscPoints& points, const double* log_s, std::size_t count, double* out) {
  TWISTATE_DISPATCH(polar_normals)(points, log_s, count, out);
}

}  // namespace twistate::kernel
#endif
