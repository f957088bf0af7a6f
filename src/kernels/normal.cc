// Nearly all values need only a rational function. So every lane takes that path, and the few that
// lie in a tail are then gathered into full vectors, computed with a logarithm, and put back.
#include "kernels/normal.h"

#include <algorithm>
#include <bit>
#include <span>
#include <type_traits>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/normal.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/normal-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

constexpr std::size_t batch_values = 1280;
constexpr std::size_t most_tails = 128;  // at a time, to spare the stack

template <class Real>
constexpr std::size_t words_per_value = sizeof(Real) / sizeof(std::uint32_t);

// The probability that a value's words stand for, exactly.
template <class Real>
HWY_INLINE double probability(const std::uint32_t* words) {
  const std::uint64_t bits =
      std::uint64_t{words[0]} << 32 | (sizeof(Real) == 8 ? words[words_per_value<Real> - 1] : 0);
  const double one_to_two = std::bit_cast<double>(bits >> 12 | std::bit_cast<std::uint64_t>(1.0));
  return one_to_two - (sizeof(Real) == 8 ? 1 - 0x1p-53 : 1 - 0x1p-33);
}

template <class Real>
HWY_INLINE Real one_quantile(const std::uint32_t* words) {
  const hn::CappedTag<Real, 1> d;
  hn::Vec<decltype(d)> q, v;
  read_probability(d, words, q, v);
  if (hn::AllFalse(d, is_tail(d, v))) {
    return hn::GetLane(centre_quantile(d, q, centre_fraction(d, v)));
  }
  const hn::CappedTag<double, 1> wide;
  const auto radius = tail_radius(wide, hn::Set(wide, probability<Real>(words)));
  return static_cast<Real>(hn::GetLane(tail_quantile(wide, radius)));
}

// A vector with lanes in a tail is marked by its first index, above a bit for each such lane.
template <class D>
HWY_INLINE std::uint32_t* append_mark(D d, hn::Mask<D> mask, std::size_t first,
                                      std::uint32_t* end) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(d, mask, bytes);
  const unsigned lanes = bytes[0] | unsigned{bytes[1]} << 8;
  *end = static_cast<std::uint32_t>(first << 16) + lanes;
  return end + (lanes != 0 ? 1 : 0);
}

// Lists the marked lanes, and returns how many. Each round takes one from every mark that is left,
// so no branch depends on a single mark.
HWY_INLINE std::size_t list_lanes(std::uint32_t* marks, const std::uint32_t* end,
                                  std::uint16_t* indices) {
  std::size_t count = 0;
  while (end != marks) {
    std::uint32_t* left = marks;
    for (const std::uint32_t mark : std::span<const std::uint32_t>(marks, end)) {
      indices[count++] = static_cast<std::uint16_t>((mark >> 16) + std::countr_zero(mark));
      const std::uint32_t rest = mark & (mark - 1);
      *left = rest;
      left += (rest & 0xffff) != 0 ? 1 : 0;
    }
    end = left;
  }
  return count;
}

// A parameter is one number for all values, or points to one for each.
template <class Parameter>
HWY_INLINE Parameter from(Parameter parameter, std::size_t first) {
  if constexpr (std::is_pointer_v<Parameter>) parameter += first;
  return parameter;
}

template <class D, class Parameter>
HWY_INLINE hn::Vec<D> scaled(D d, hn::Vec<D> z, Parameter mean, Parameter stddev, std::size_t i) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return hn::Add(hn::LoadU(d, mean + i), hn::Mul(hn::LoadU(d, stddev + i), z));
  } else {
    return hn::Add(hn::Set(d, mean), hn::Mul(hn::Set(d, stddev), z));
  }
}

template <class Real, class Parameter>
HWY_INLINE Real one_scaled(Real z, Parameter mean, Parameter stddev, std::size_t i) {
  const hn::CappedTag<Real, 1> d;
  return hn::GetLane(scaled(d, hn::Set(d, z), mean, stddev, i));
}

template <class Real, class Parameter>
HWY_NOINLINE void replace_tails(const std::uint32_t* HWY_RESTRICT words, Real* HWY_RESTRICT out,
                                const std::uint16_t* indices, std::size_t tails, Parameter mean,
                                Parameter stddev) {
  const hn::CappedTag<double, 8> d;
  HWY_ALIGN_MAX double values[most_tails + 8];
  for (std::size_t i = 0; i < tails; ++i) {
    values[i] = probability<Real>(words + indices[i] * words_per_value<Real>);
  }
  std::fill_n(values + tails, hn::Lanes(d), 0.01);
  // Two short loops overlap better than one long one.
  for (std::size_t i = 0; i < tails; i += hn::Lanes(d)) {
    hn::Store(tail_radius(d, hn::Load(d, values + i)), d, values + i);
  }
  for (std::size_t i = 0; i < tails; i += hn::Lanes(d)) {
    hn::Store(tail_quantile(d, hn::Load(d, values + i)), d, values + i);
  }
  for (std::size_t i = 0; i < tails; ++i) {
    out[indices[i]] = one_scaled(static_cast<Real>(values[i]), mean, stddev, indices[i]);
  }
}

// Writes `scale(quantile, index)` for `count` values, at least a vector of them, as if none were in
// a tail. Lists those that are, and returns how many. The last vector may overlap the one before.
// Each turn of the loop runs the stages on different vectors: in a single chain, the processor
// would mostly be waiting.
template <class D, class Scale>
HWY_INLINE std::size_t write_centre(D d, const std::uint32_t* HWY_RESTRICT words,
                                    hn::TFromD<D>* HWY_RESTRICT out, std::size_t count,
                                    std::uint16_t* HWY_RESTRICT tails, const Scale& scale) {
  constexpr std::size_t stride = words_per_value<hn::TFromD<D>>;
  const std::size_t lanes = hn::Lanes(d);
  constexpr std::size_t least_lanes = std::min(hn::MaxLanes(D()), 16 / sizeof(hn::TFromD<D>));
  std::uint32_t marks[batch_values / least_lanes];
  std::uint32_t* marks_end = marks;
  hn::Vec<D> q, v;
  read_probability(d, words, q, v);
  // The first turn has nothing to finish, and writes zeros that the second overwrites.
  auto earlier_q = hn::Zero(d);
  auto earlier_fraction = hn::Zero(d);
  std::size_t earlier = 0;
  for (std::size_t next = 0; next < count; next += lanes) {
    const std::size_t i = std::min(next, count - lanes);
    hn::Vec<D> later_q, later_v;
    read_probability(d, words + std::min(i + lanes, count - lanes) * stride, later_q, later_v);
    marks_end = append_mark(d, is_tail(d, v), i, marks_end);
    const auto fraction = centre_fraction(d, v);
    hn::StoreU(scale(centre_quantile(d, earlier_q, earlier_fraction), earlier), d, out + earlier);
    earlier = i;
    earlier_q = q;
    earlier_fraction = fraction;
    q = later_q;
    v = later_v;
  }
  hn::StoreU(scale(centre_quantile(d, earlier_q, earlier_fraction), earlier), d, out + earlier);
  return list_lanes(marks, marks_end, tails);
}

template <class Real, class Parameter>
HWY_INLINE void normal(const std::uint32_t* words, Real* out, std::size_t count, Parameter mean,
                       Parameter stddev) {
  const hn::CappedTag<Real, 16> d;
  using V = hn::Vec<decltype(d)>;
  const auto keep = [](V z, std::size_t) HWY_ATTR { return z; };
  bool is_standard = false;
  if constexpr (!std::is_pointer_v<Parameter>) is_standard = mean == 0 && stddev == 1;
  const std::size_t lanes = hn::Lanes(d);
  if (count < lanes) {
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = one_scaled(one_quantile<Real>(words + i * words_per_value<Real>), mean, stddev, i);
    }
    return;
  }
  for (std::size_t done = 0; done < count;) {
    const std::size_t first = std::min(done, count - lanes);
    const std::size_t batch = std::min(count - first, batch_values);
    const std::uint32_t* source = words + first * words_per_value<Real>;
    std::uint16_t tails[batch_values];
    const auto scale = [&](V z, std::size_t i)
                           HWY_ATTR { return scaled(d, z, mean, stddev, first + i); };
    const std::size_t tail_count = is_standard
                                       ? write_centre(d, source, out + first, batch, tails, keep)
                                       : write_centre(d, source, out + first, batch, tails, scale);
    for (std::size_t i = 0; i < tail_count; i += most_tails) {
      replace_tails(source, out + first, tails + i, std::min(tail_count - i, most_tails),
                    from(mean, first), from(stddev, first));
    }
    done = first + batch;
  }
}

void normal_floats(const std::uint32_t* words, float* out, std::size_t count, float mean,
                   float stddev) {
  normal(words, out, count, mean, stddev);
}

void normal_doubles(const std::uint32_t* words, double* out, std::size_t count, double mean,
                    double stddev) {
  normal(words, out, count, mean, stddev);
}

template <class Real>
void normal_each(const std::uint32_t* words, Real* out, std::size_t count, const Real* means,
                 const Real* stddevs) {
  normal(words, out, count, means, stddevs);
}

TWISTATE_NAME_FOR_REALS(normal_each);

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(normal_floats);
HWY_EXPORT(normal_doubles);
TWISTATE_EXPORT_FOR_REALS(void, normal_each,
                          (const std::uint32_t* words, Real* out, std::size_t count,
                           const Real* means, const Real* stddevs),
                          words, out, count, means, stddevs);

void normal(const std::uint32_t* words, float* out, std::size_t count, float mean, float stddev) {
  TWISTATE_DISPATCH_TO(slot_for(count), normal_floats)(words, out, count, mean, stddev);
}

void normal(const std::uint32_t* words, double* out, std::size_t count, double mean,
            double stddev) {
  TWISTATE_DISPATCH_TO(slot_for(count), normal_doubles)(words, out, count, mean, stddev);
}

}  // namespace twistate::kernel
#endif
