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

template <class Real>
std::size_t keep_points_in_disc(const Real* pairs, std::size_t count, Real largest,
                                DiscPoints<Real> points) {
  std::size_t kept = 0;
  for_each_vector<Real>(count, [&](auto d, std::size_t i) HWY_ATTR {
    auto x = hn::Zero(d);
    auto y = hn::Zero(d);
    hn::LoadInterleaved2(d, pairs + 2 * i, x, y);
    const auto s = hn::Add(hn::Mul(x, x), hn::Mul(y, y));
    const auto inside = hn::And(hn::Gt(s, hn::Zero(d)), hn::Le(s, hn::Set(d, largest)));
    if (points.attempt != nullptr) {
      const auto index =
          hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<Real>(static_cast<int>(i))));
      store_kept(d, index, inside, points.attempt + kept);
    }
    store_kept(d, x, inside, points.x + kept);
    store_kept(d, y, inside, points.y + kept);
    kept += store_kept(d, s, inside, points.s + kept);
  });
  return kept;
}

template <class Real>
void polar_normals(DiscPoints<Real> points, const Real* log_s, std::size_t count, Real* out,
                   Real mean, Real stddev) {
  for_each_vector<Real>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto radius_squared = hn::Mul(hn::Set(d, -2), hn::LoadU(d, log_s + i));
    const auto f = hn::Sqrt(hn::Div(radius_squared, hn::LoadU(d, points.s + i)));
    const auto scaled = [&](const Real* axis) HWY_ATTR {
      const auto z = hn::Mul(f, hn::LoadU(d, axis + i));
      return hn::Add(hn::Mul(z, hn::Set(d, stddev)), hn::Set(d, mean));
    };
    const auto first = scaled(points.y);
    const auto second = scaled(points.x);
    // GCC 12 never finishes compiling StoreInterleaved2 of one double for NEON.
    if constexpr (hn::MaxLanes(decltype(d)()) == 1) {
      hn::StoreU(first, d, out + 2 * i);
      hn::StoreU(second, d, out + 2 * i + 1);
    } else {
      hn::StoreInterleaved2(first, second, d, out + 2 * i);
    }
  });
}

TWISTATE_NAME_FOR_REALS(keep_points_in_disc);
TWISTATE_NAME_FOR_REALS(polar_normals);

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

TWISTATE_EXPORT_FOR_REALS(std::size_t, keep_points_in_disc,
                          (const Real* pairs, std::size_t count, Real largest,
                           const DiscPoints<Real>& kept),
                          pairs, count, largest, kept);
TWISTATE_EXPORT_FOR_REALS(void, polar_normals,
                          (const DiscPoints<Real>& points, const Real* log_s, std::size_t count,
                           Real* out, Real mean, Real stddev),
                          points, log_s, count, out, mean, stddev);

}  // namespace twistate::kernel
#endif
