// Nearly all values need only a rational function. So every lane takes that path, and the few that
// lie in a tail are gathered into full vectors, computed with a logarithm, and put back.
#include "kernels/normal.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/normal.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/compress-inl.h"
#include "kernels/elementary-inl.h"
#include "kernels/normal-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

constexpr std::size_t most_lanes = 16;
constexpr std::size_t enough_tails = 128;  // for one batch, to spare the stack
constexpr std::size_t tail_group = 8;
constexpr std::size_t tail_room = enough_tails + most_lanes + tail_group;

template <class Real>
constexpr std::size_t words_per_value = sizeof(Real) / sizeof(std::uint32_t);

// Copies a value's words to `pair`. A float's one word is followed by a zero.
template <class Real>
HWY_INLINE void copy_as_pair(const std::uint32_t* words, std::uint32_t* pair) {
  std::uint64_t both = 0;
  std::memcpy(&both, words, sizeof(Real));
  std::memcpy(pair, &both, sizeof both);
}

// The probabilities that such pairs stand for, exactly.
template <class Real, class D>
HWY_INLINE hn::Vec<D> probability(D d, const std::uint32_t* pairs) {
  const auto p = load_probability(d, pairs);
  return sizeof(Real) == 8 ? p : hn::Add(p, hn::Set(d, 0x1p-33 - 0x1p-53));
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
  std::uint32_t pair[2];
  copy_as_pair<Real>(words, pair);
  const auto radius = tail_radius(wide, probability<Real>(wide, pair));
  return static_cast<Real>(hn::GetLane(tail_quantile(wide, radius)));
}

// Lists the values for which is_tail holds, and returns how many. Once it has enough, it cuts
// `count` short.
template <class Real>
HWY_INLINE std::size_t list_tails(const std::uint32_t* HWY_RESTRICT words, std::size_t& count,
                                  std::uint32_t* HWY_RESTRICT indices) {
  // They are those whose first word, read as signed, is from -below to above. A float rounds the
  // size edge - 1 up to the edge.
  constexpr std::uint32_t edge = 1U << (32 - Coefficients<Real>::tail_bits);
  constexpr std::uint32_t below = sizeof(Real) == 8 ? edge : edge - 2;
  constexpr std::uint32_t above = sizeof(Real) == 8 ? edge - 1 : edge - 2;
  const hn::CappedTag<std::uint32_t, most_lanes> d;
  const std::size_t lanes = hn::Lanes(d);
  auto places = hn::Iota(d, 0);
  std::size_t tails = 0, i = 0;
  for (; i + lanes <= count && tails < enough_tails; i += lanes) {
    const auto load = [&](std::size_t offset) HWY_ATTR {
      return hn::LoadU(d, words + i * words_per_value<Real> + offset);
    };
    const auto first = sizeof(Real) == 8 ? one_of_each_pair<0>(d, load) : load(0);
    const auto is_wanted = hn::Lt(hn::Add(first, hn::Set(d, below)), hn::Set(d, below + above + 1));
    tails += store_kept(d, places, is_wanted, indices + tails);
    places = hn::Add(places, hn::Set(d, static_cast<std::uint32_t>(lanes)));
  }
  if (tails >= enough_tails) count = i;
  for (; i < count; ++i) {
    indices[tails] = static_cast<std::uint32_t>(i);
    tails += words[i * words_per_value<Real>] + below <= below + above ? 1 : 0;
  }
  return tails;
}

// A parameter is one number for all values, or points to one for each.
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

// Writes `scale(quantile, index)` for `count` values, at least a vector of them, as if none were in
// a tail. The last vector may overlap the one before. Each turn of the loop runs the stages on
// different vectors: in a single chain, the processor would mostly be waiting.
template <class D, class Scale>
HWY_INLINE void write_centre(D d, const std::uint32_t* HWY_RESTRICT words,
                             hn::TFromD<D>* HWY_RESTRICT out, std::size_t count,
                             const Scale& scale) {
  constexpr std::size_t stride = words_per_value<hn::TFromD<D>>;
  const std::size_t lanes = hn::Lanes(d);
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
    const auto fraction = centre_fraction(d, v);
    hn::StoreU(scale(centre_quantile(d, earlier_q, earlier_fraction), earlier), d, out + earlier);
    earlier = i;
    earlier_q = q;
    earlier_fraction = fraction;
    q = later_q;
    v = later_v;
  }
  hn::StoreU(scale(centre_quantile(d, earlier_q, earlier_fraction), earlier), d, out + earlier);
}

template <class Real, class Parameter>
HWY_INLINE void normal(const std::uint32_t* words, Real* out, std::size_t count, Parameter mean,
                       Parameter stddev) {
  const hn::CappedTag<Real, most_lanes> d;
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
  const hn::CappedTag<double, tail_group> wide;
  for (std::size_t done = 0; done < count;) {
    const std::size_t first = std::min(done, count - lanes);
    const std::uint32_t* source = words + first * words_per_value<Real>;
    std::size_t batch = count - first;
    std::uint32_t indices[tail_room];
    const std::size_t tails = list_tails<Real>(source, batch, indices);
    // The last tail is repeated up to a whole group.
    if (tails > 0) std::fill_n(indices + tails, tail_group, std::uint32_t{indices[tails - 1]});
    HWY_ALIGN_MAX std::uint32_t pairs[2 * tail_room];
    HWY_ALIGN_MAX double values[tail_room];
    for (std::size_t group = 0; group < tails; group += tail_group) {
      HWY_UNROLL(8)
      for (std::size_t i = 0; i < tail_group; ++i) {
        copy_as_pair<Real>(source + indices[group + i] * words_per_value<Real>,
                           pairs + 2 * (group + i));
      }
    }
    for (std::size_t i = 0; i < tails; i += hn::Lanes(wide)) {
      hn::Store(tail_radius(wide, probability<Real>(wide, pairs + 2 * i)), wide, values + i);
    }
    // Here, the centre hides how long the logarithms and roots take.
    if (is_standard) {
      write_centre(d, source, out + first, batch, keep);
    } else {
      write_centre(d, source, out + first, batch, [&](V z, std::size_t i) HWY_ATTR {
        return scaled(d, z, mean, stddev, first + i);
      });
    }
    for (std::size_t i = 0; i < tails; i += hn::Lanes(wide)) {
      hn::Store(tail_quantile(wide, hn::Load(wide, values + i)), wide, values + i);
    }
    for (std::size_t i = 0; i < tails; ++i) {
      const std::size_t index = first + indices[i];
      out[index] = one_scaled(static_cast<Real>(values[i]), mean, stddev, index);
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
