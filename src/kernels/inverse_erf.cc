#include "kernels/inverse_erf.h"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/inverse_erf.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/elementary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

// About a node x, the inverse is x + the sum of c[n](x) w^n, where w is the slope times the step.
// Since the slope's derivative is 2 x slope^2, c[n + 1] = (c[n]' + 2 n x c[n]) / (n + 1).
// Row n has every other coefficient of c[n], the rest being 0.
struct Taylor {
  constexpr Taylor() {
    double c[10] = {0, 1};  // c[k + 1] goes with x^k
    for (int n = 1; n < 8; ++n) {
      for (int k = n % 2; k <= n; k += 2) {
        rows[n + 1][k / 2] = c[k + 1] = ((k + 1) * c[k + 2] + 2 * n * c[k]) / (n + 1);
      }
    }
  }
  double rows[9][4] = {};
};
constexpr Taylor taylor;

// The terms from w^First to w^Last, over w^First.
template <int First, int Last, class D>
HWY_INLINE hn::Vec<D> terms(D d, hn::Vec<D> x, hn::Vec<D> w) {
  auto term = estrin<(First + 1) / 2>(d, hn::Mul(x, x), taylor.rows[First]);
  if constexpr (First % 2 == 0) term = hn::Mul(term, x);
  if constexpr (First < Last) term = hn::Add(term, hn::Mul(w, terms<First + 1, Last>(d, x, w)));
  return term;
}

template <int Kept, class D>
HWY_INLINE hn::Vec<D> with_mantissa_bits(D d, hn::Vec<D> x) {
  const hn::RebindToUnsigned<D> du;
  return hn::And(x, hn::BitCast(d, hn::Set(du, ~std::uint64_t{0} << (52 - Kept))));
}

template <class D, class Real>
HWY_INLINE hn::Vec<D> load_sizes(D d, const Real* values) {
  if constexpr (sizeof(Real) == 4) {
    return hn::Abs(hn::PromoteTo(d, hn::LoadU(hn::Rebind<Real, D>(), values)));
  } else {
    return hn::Abs(hn::LoadU(d, values));
  }
}

// Each value's nearest node and the exact step from it. Nodes are copied one by one, since gathers
// take several times as long on many CPUs.
struct Batch {
  static constexpr std::size_t capacity = 256;

  template <class Real>
  HWY_INLINE Batch(const Real* values, std::size_t count, const ErfNode* nodes) {
    HWY_ALIGN std::uint64_t indices[capacity];
    for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
      const hn::RebindToUnsigned<decltype(d)> du;
      constexpr int dropped = 52 - erf_node_bits;
      const auto one = hn::Set(d, 1);
      const auto y = load_sizes(d, values + i);
      const auto rest = hn::BitCast(du, hn::Max(hn::Sub(one, y), hn::Set(d, 0x1p-53)));
      const auto nearest = with_mantissa_bits<erf_node_bits>(
          d, hn::BitCast(d, hn::Add(rest, hn::Set(du, std::uint64_t{1} << (dropped - 1)))));
      const auto place = hn::Sub(hn::BitCast(du, one), hn::BitCast(du, nearest));
      hn::StoreU(hn::ShiftRight<dropped>(place), du, indices + i);
      hn::StoreU(hn::Sub(y, hn::Sub(one, nearest)), d, steps + i);
    });
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < count; ++i) {
      const ErfNode& node = nodes[indices[i]];
      std::memcpy(highs + 2 * i, node.high, sizeof node.high);
      if constexpr (sizeof(Real) == 8) std::memcpy(lows + 2 * i, node.low, sizeof node.low);
    }
  }

  HWY_ALIGN double steps[capacity];
  HWY_ALIGN double highs[2 * capacity];
  HWY_ALIGN double lows[2 * capacity];
};

template <int Which, class D>
HWY_INLINE hn::Vec<D> load_field(D d, const double* pairs) {
  return one_of_each_pair<Which>(d,
                                 [&](std::size_t i) HWY_ATTR { return hn::LoadU(d, pairs + i); });
}

// The inverse of a size below 1 is `head` + `tail`, to about 12 bits more than a Real has.
template <class Real, class D>
HWY_INLINE void invert(D d, const Batch& batch, std::size_t i, hn::Vec<D>& head, hn::Vec<D>& tail) {
  const auto step = hn::LoadU(d, batch.steps + i);
  const auto x = load_field<0>(d, batch.highs + 2 * i);
  const auto slope = load_field<1>(d, batch.highs + 2 * i);
  const auto w = hn::Mul(slope, step);
  constexpr int last_term = sizeof(Real) == 4 ? 4 : 8;
  tail = hn::Mul(hn::Mul(w, w), terms<2, last_term>(d, x, w));
  if constexpr (sizeof(Real) == 4) {
    head = hn::Add(x, w);
  } else {
    // Factors of 26 bits have an exact product.
    const auto slope_top = with_mantissa_bits<25>(d, slope);
    const auto step_top = with_mantissa_bits<25>(d, step);
    const auto slope_rest =
        hn::Add(hn::Sub(slope, slope_top), load_field<1>(d, batch.lows + 2 * i));
    const auto w_top = hn::Mul(slope_top, step_top);
    const auto w_rest =
        hn::Add(hn::Mul(slope_top, hn::Sub(step, step_top)), hn::Mul(slope_rest, step));
    head = hn::Add(x, w_top);
    const auto lost = hn::Add(hn::Sub(x, head), w_top);
    tail = hn::Add(tail, hn::Add(w_rest, hn::Add(lost, load_field<0>(d, batch.lows + 2 * i))));
  }
}

template <class Real>
void convert_batch(Real* HWY_RESTRICT values, std::size_t count, const InverseErf<Real> how) {
  const Batch batch(values, count, how.nodes);
  const double relative_margin = how.margin * std::numeric_limits<Real>::epsilon();
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const hn::Rebind<Real, decltype(d)> dr;
    const auto value = hn::LoadU(dr, values + i);
    const auto size = hn::Abs(value);
    hn::Vec<decltype(d)> head, tail;
    invert<Real>(d, batch, i, head, tail);
    const auto rounded = [&](auto low) HWY_ATTR {
      if constexpr (sizeof(Real) == 4) {
        return hn::DemoteTo(dr, hn::Add(head, low));
      } else {
        return hn::Add(head, low);
      }
    };
    const auto margin = hn::Mul(with_mantissa_bits<0>(d, head), hn::Set(d, relative_margin));
    auto x = rounded(hn::Sub(tail, margin));
    if (const auto above = rounded(hn::Add(tail, margin));
        HWY_UNLIKELY(!hn::AllTrue(dr, hn::Eq(x, above)))) {
      // On SVE, Highway 1.0.3 gives 0 as the MaxLanes of a single narrowed lane.
      Real lanes[2][hn::MaxLanes(hn::ScalableTag<double>())];
      hn::StoreU(x, dr, lanes[0]);
      hn::StoreU(above, dr, lanes[1]);
      for (std::size_t j = 0; j < hn::Lanes(dr); ++j) {
        if (lanes[0][j] == lanes[1][j]) continue;
        if (how.tie_breaker(std::abs(values[i + j])) > lanes[0][j]) lanes[0][j] = lanes[1][j];
      }
      x = hn::LoadU(dr, lanes[0]);
    }
    x = hn::IfThenElse(hn::Lt(size, hn::Set(dr, 1)), x,
                       hn::Set(dr, std::numeric_limits<Real>::infinity()));
    x = hn::Mul(hn::CopySignToAbs(x, value), hn::Set(dr, how.scale));
    x = hn::Add(x, hn::Set(dr, how.offset));
    x = hn::IfThenElse(hn::Lt(x, hn::Set(dr, how.least)), hn::Set(dr, how.least), x);
    x = hn::IfThenElse(hn::Gt(x, hn::Set(dr, how.most)), hn::Set(dr, how.most), x);
    hn::StoreU(x, dr, values + i);
  });
}

template <class Real>
void clamped_inverse_erf(Real* values, std::size_t count, const InverseErf<Real>& how) {
  for (std::size_t done = 0; done < count; done += Batch::capacity) {
    convert_batch(values + done, HWY_MIN(Batch::capacity, count - done), how);
  }
}
TWISTATE_NAME_FOR_REALS(clamped_inverse_erf);

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

TWISTATE_EXPORT_FOR_REALS(void, clamped_inverse_erf,
                          (Real * values, std::size_t count, const InverseErf<Real>& how), values,
                          count, how);

}  // namespace twistate::kernel
#endif
