// Rows of coordinates, one after another. Words stand for probabilities as in normal.h.
#pragma once

#include <cstddef>
#include <cstdint>

namespace twistate::kernel {

// (cos 2 pi p, sin 2 pi p), from two words a row.
void circle_points(const std::uint32_t* words, double* out, std::size_t rows);

// From four words a row: the height 2 p1 - 1 comes last, and 2 pi p2 is the angle around its axis.
void sphere_points(const std::uint32_t* words, double* out, std::size_t rows);

// The sum of a[i] * b[i]. Whole groups of four go into four running sums, and the rest come last.
double dot(const double* a, const double* b, std::size_t count);

// Multiplies each row by the reciprocal of its length. There must be 4 dimensions or more.
void normalise_points(double* points, std::size_t rows, std::size_t dimensions);

// A square matrix in panels of this many rows. Each panel holds one column after another.
inline constexpr std::size_t panel_rows = 8;
struct AffineMap {
  std::size_t dimensions;
  const double* shift;  // padded to whole panels
  const double* panels;
  const std::size_t* terms;  // for each panel, the columns before those that are all zero
};

// out = shift + matrix * in, for each row. Products are added from the first column on.
void map_points(const AffineMap& map, const double* in, double* out, std::size_t rows);

}  // namespace twistate::kernel
