#include "kernels/points.h"

#include <algorithm>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/points.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/elementary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

void circle_points(const std::uint32_t* HWY_RESTRICT words, double* HWY_RESTRICT out,
                   std::size_t rows) {
  for_each_vector<double>(rows, [&](auto d, std::size_t i) HWY_ATTR {
    hn::Vec<decltype(d)> x, y;
    on_circle(d, load_probability(d, words + 2 * i), x, y);
    hn::StoreInterleaved2(x, y, d, out + 2 * i);
  });
}

void sphere_points(const std::uint32_t* HWY_RESTRICT words, double* HWY_RESTRICT out,
                   std::size_t rows) {
  for_each_vector<double>(rows, [&](auto d, std::size_t i) HWY_ATTR {
    const auto p = load_probability_of_two<0>(d, words + 4 * i);
    const auto twice = hn::Add(p, p);
    const auto radius = hn::Sqrt(hn::Mul(twice, hn::Sub(hn::Set(d, 2), twice)));
    hn::Vec<decltype(d)> x, y;
    on_circle(d, load_probability_of_two<1>(d, words + 4 * i), x, y);
    hn::StoreInterleaved3(hn::Mul(radius, x), hn::Mul(radius, y), hn::Sub(twice, hn::Set(d, 1)), d,
                          out + 3 * i);
  });
}

HWY_INLINE double dot(const double* a, const double* b, std::size_t count) {
  const hn::CappedTag<double, 4> d;
  const std::size_t whole = count - count % 4;
  double sums[4];
  for (std::size_t lane = 0; lane < 4; lane += hn::Lanes(d)) {
    auto sum = hn::Zero(d);
    for (std::size_t i = lane; i < whole; i += 4) {
      sum = hn::Add(sum, hn::Mul(hn::LoadU(d, a + i), hn::LoadU(d, b + i)));
    }
    hn::StoreU(sum, d, sums + lane);
  }
  double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
  for (std::size_t i = whole; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

template <std::size_t MostLanes>
HWY_INLINE void normalise_in_lanes(double* points, std::size_t rows, std::size_t dimensions) {
  const hn::CappedTag<double, MostLanes> d;
  const std::size_t last = dimensions - hn::Lanes(d);
  constexpr std::size_t batch = 64;
  double scales[batch];
  for (std::size_t first = 0; first < rows; first += batch) {
    const std::size_t count = std::min(batch, rows - first);
    double* const start = points + first * dimensions;
    for (std::size_t row = 0; row < count; ++row) {
      scales[row] = dot(start + row * dimensions, start + row * dimensions, dimensions);
    }
    for_each_vector<double>(count, [&](auto tag, std::size_t i) HWY_ATTR {
      hn::StoreU(hn::Div(hn::Set(tag, 1), hn::Sqrt(hn::LoadU(tag, scales + i))), tag, scales + i);
    });
    for (std::size_t row = 0; row < count; ++row) {
      double* const x = start + row * dimensions;
      const auto scale = hn::Set(d, scales[row]);
      // The last vector may overlap the one before it, so it is read first.
      const auto end = hn::Mul(hn::LoadU(d, x + last), scale);
      for (std::size_t i = 0; i < last; i += hn::Lanes(d)) {
        hn::StoreU(hn::Mul(hn::LoadU(d, x + i), scale), d, x + i);
      }
      hn::StoreU(end, d, x + last);
    }
  }
}

void normalise_points(double* points, std::size_t rows, std::size_t dimensions) {
  if (dimensions < 8) {
    normalise_in_lanes<4>(points, rows, dimensions);
  } else {
    normalise_in_lanes<8>(points, rows, dimensions);
  }
}

// One vector of coordinates, from `first` on, of every row. Lanes past a row's end spill into later
// rows, so their first coordinates must be written afterwards.
template <class D>
HWY_INLINE void map_coordinates(D d, const AffineMap& map, std::size_t first,
                                const double* HWY_RESTRICT in, double* HWY_RESTRICT out,
                                std::size_t rows) {
  const std::size_t size = map.dimensions;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t terms = map.terms[first / panel_rows];
  const double* columns = map.panels + first / panel_rows * panel_rows * size + first % panel_rows;
  const std::size_t used = std::min(lanes, size - first);
  const auto shift = hn::LoadU(d, map.shift + first);
  const auto add_term = [&](hn::Vec<D>& sum, std::size_t row, std::size_t k) HWY_ATTR {
    sum = hn::Add(sum,
                  hn::Mul(hn::LoadU(d, columns + k * panel_rows), hn::Set(d, in[row * size + k])));
  };
  const auto store = [&](hn::Vec<D> sum, std::size_t row)
                         HWY_ATTR { hn::StoreU(hn::Add(shift, sum), d, out + row * size + first); };

  std::size_t row = 0;
  for (; (row + 3) * size + first + lanes <= rows * size; row += 4) {
    auto a = hn::Zero(d), b = a, c = a, e = a;
    for (std::size_t k = 0; k < terms; ++k) {
      add_term(a, row, k);
      add_term(b, row + 1, k);
      add_term(c, row + 2, k);
      add_term(e, row + 3, k);
    }
    store(a, row);
    store(b, row + 1);
    store(c, row + 2);
    store(e, row + 3);
  }
  for (; row < rows; ++row) {
    auto sum = hn::Zero(d);
    for (std::size_t k = 0; k < terms; ++k) add_term(sum, row, k);
    if (used == lanes) {
      store(sum, row);
    } else {
      double buffer[panel_rows];
      hn::StoreU(hn::Add(shift, sum), d, buffer);
      for (std::size_t i = 0; i < used; ++i) out[row * size + first + i] = buffer[i];
    }
  }
}

template <std::size_t MostLanes>
HWY_INLINE void map_in_lanes(const AffineMap& map, const double* in, double* out,
                             std::size_t rows) {
  const hn::CappedTag<double, MostLanes> d;
  for (std::size_t part = (map.dimensions - 1) / hn::Lanes(d) + 1; part-- > 0;) {
    map_coordinates(d, map, part * hn::Lanes(d), in, out, rows);
  }
}

void map_points(const AffineMap& map, const double* in, double* out, std::size_t rows) {
  if (map.dimensions <= 2) {
    map_in_lanes<2>(map, in, out, rows);
  } else if (map.dimensions <= 4) {
    map_in_lanes<4>(map, in, out, rows);
  } else {
    map_in_lanes<panel_rows>(map, in, out, rows);
  }
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(circle_points);
HWY_EXPORT(sphere_points);
HWY_EXPORT(dot);
HWY_EXPORT(normalise_points);
HWY_EXPORT(map_points);

void circle_points(const std::uint32_t* words, double* out, std::size_t rows) {
  TWISTATE_DISPATCH(circle_points)(words, out, rows);
}

void sphere_points(const std::uint32_t* words, double* out, std::size_t rows) {
  TWISTATE_DISPATCH(sphere_points)(words, out, rows);
}

double dot(const double* a, const double* b, std::size_t count) {
  return TWISTATE_DISPATCH(dot)(a, b, count);
}

void normalise_points(double* points, std::size_t rows, std::size_t dimensions) {
  TWISTATE_DISPATCH(normalise_points)(points, rows, dimensions);
}

void map_points(const AffineMap& map, const double* in, double* out, std::size_t rows) {
  TWISTATE_DISPATCH(map_points)(map, in, out, rows);
}

}  // namespace twistate::kernel
#endif
