#include "twistate/detail/standard/tables.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>

#include "base/fail.h"
#include "standard/flushing.h"
#include "standard/uniforms.h"

namespace twistate::detail::standard {
namespace {

template <class T>
bool is_ascending(const std::vector<T>& sums) {
  T before = 0;
  bool ascending = true;
  for (const T sum : sums) {
    ascending &= before <= sum;
    before = std::min(sum, T{1});  // sums above 1 are all alike to a uniform below 1
  }
  return ascending;
}

// How many sums lie before u. libstdc++ takes a lower bound and libc++ an upper bound.
template <Library L, class T>
[[gnu::always_inline]] inline std::size_t locate(std::span<const T> sums, bool sorted, T u) {
  const auto passed = [u](T sum) { return L == Library::libstdcxx ? sum < u : !(u < sum); };
  if (sorted && u != 0 && (L == Library::libstdcxx || u != 1)) [[likely]] {
    std::size_t first = 0;  // with no branch on the data
    for (std::size_t size = sums.size(); size > 1; size -= size / 2) {
      first = passed(sums[first + size / 2 - 1]) ? first + size / 2 : first;
    }
    return first + passed(sums[first]);
  }
  // Among unsorted sums the answer depends on the probes, so these are the libraries' own.
  return carefully([=] {
    std::size_t first = 0;
    for (std::size_t end = sums.size(); first < end;) {
      const std::size_t middle = std::midpoint(first, end);
      if (passed(sums[middle])) {
        first = middle + 1;
      } else {
        end = middle;
      }
    }
    return first;
  });
}

// In groups that the compiler divides at once.
template <class T, class DivisorAt>
void divide_each(std::vector<T>& values, const DivisorAt& divisor_at) {
  std::size_t i = 0;
  for (; i + 4 <= values.size(); i += 4) {
    const T group[] = {static_cast<T>(values[i] / divisor_at(i)),
                       static_cast<T>(values[i + 1] / divisor_at(i + 1)),
                       static_cast<T>(values[i + 2] / divisor_at(i + 2)),
                       static_cast<T>(values[i + 3] / divisor_at(i + 3))};
    std::ranges::copy(group, &values[i]);
  }
  for (; i < values.size(); ++i) values[i] /= divisor_at(i);
}

template <class T>
void divide(std::vector<T>& values, T divisor) {
  divide_each(values, [divisor](std::size_t) { return divisor; });
}

template <class T>
T total_of(const std::vector<T>& values) {
  return std::accumulate(values.begin(), values.end(), T{0});
}

// Divides two at a time, or the division would be slower than the chain of sums. The two spans may
// be the same.
void divide_and_sum(std::span<double> shares, double total, std::span<double> sums) {
  double sum = -0.0;
  std::size_t i = 0;
  for (; i + 1 < shares.size(); i += 2) {
    using Two = double __attribute__((vector_size(16)));
    const Two both = Two{shares[i], shares[i + 1]} / total;
    shares[i] = both[0];
    shares[i + 1] = both[1];
    sums[i] = sum += both[0];
    sums[i + 1] = sum += both[1];
  }
  if (i < shares.size()) sums[i] = sum + (shares[i] /= total);
}

// Sums to the end of each share, as libstdc++ keeps them.
void sum_to_ends(const std::vector<double>& shares, std::vector<double>& sums) {
  sums.resize(shares.size());
  std::partial_sum(shares.begin(), shares.end(), sums.begin());
  if (!sums.empty()) sums.back() = 1;
}

// Sums to the start of each share, as libc++ keeps them.
template <class T>
std::vector<T> sums_to_starts(const std::vector<T>& shares) {
  std::vector<T> sums(shares.size());
  std::partial_sum(shares.begin(), shares.end() - 1, sums.begin() + 1);
  return sums;
}

template <Library L, class T>
void weigh_pieces(PiecewiseTable<L, T, false>& table) {
  auto& densities = table.densities;
  divide(densities, total_of(densities));
  if constexpr (L == Library::libstdcxx) {
    sum_to_ends(densities, table.sums);
  } else {
    table.sums = sums_to_starts(densities);
    densities.back() = 1 - table.sums.back();
  }
  divide_each(densities,
              [edges = table.edges.data()](std::size_t i) { return edges[i + 1] - edges[i]; });
}

template <class T>
void weigh_pieces(PiecewiseTable<Library::libstdcxx, T, true>& table) {
  const std::size_t pieces = table.edges.size() - 1;
  table.sums.resize(pieces);
  table.slopes.resize(pieces);
  double total = 0;
  for (std::size_t i = 0; i < pieces; ++i) {
    const T width = table.edges[i + 1] - table.edges[i];
    table.sums[i] = total += 0.5 * (table.densities[i + 1] + table.densities[i]) * width;
    table.slopes[i] = static_cast<double>((table.densities[i + 1] - table.densities[i]) / width);
  }
  for (auto* values : {&table.densities, &table.sums, &table.slopes}) divide(*values, total);
  table.sums.back() = 1;
}

template <class T>
void weigh_pieces(PiecewiseTable<Library::libcxx, T, true>& table) {
  std::vector<T>& areas = table.sums;
  areas.resize(table.edges.size() - 1);
  for (std::size_t i = 0; i < areas.size(); ++i) {
    const T width = table.edges[i + 1] - table.edges[i];
    areas[i] = (table.densities[i + 1] + table.densities[i]) * width / 2;
  }
  const T total = total_of(areas);
  divide(table.densities, total);
  T sum = 0;
  for (T& area : areas) sum += std::exchange(area, sum) / total;
}

// A point of a piece. Unless it is trusted, or if it is small, flushing may have changed it.
template <class T>
struct Inverse {
  T value;
  bool trusted;
};

// The point of piece `i` that has the area `rest` before it.
template <Library L, class T, class Weight>
[[gnu::always_inline]] inline Inverse<T> invert(const PiecewiseTable<L, T, false>& table,
                                                std::size_t i, Weight rest) {
  return {static_cast<T>(table.edges[i] + rest / table.densities[i]), true};
}

template <class T>
[[gnu::always_inline]] inline Inverse<T> invert(
    const PiecewiseTable<Library::libstdcxx, T, true>& table, std::size_t i, double rest) {
  const double curve = 0.5 * table.slopes[i];
  const double density = table.densities[i];
  const double distance =
      curve == 0 ? rest / density
                 : 0.5 * (std::sqrt(density * density + 4 * curve * rest) - density) / curve;
  return {static_cast<T>(table.edges[i] + distance),
          is_moderate(table.slopes[i]) && is_moderate(density)};
}

template <class T>
[[gnu::always_inline]] inline Inverse<T> invert(
    const PiecewiseTable<Library::libcxx, T, true>& table, std::size_t i, T rest) {
  const T start = table.edges[i];
  const T end = table.edges[i + 1];
  const T at_start = table.densities[i];
  const T at_end = table.densities[i + 1];
  const bool trusted = is_moderate(at_start) && is_moderate(at_end);
  const T rise = at_end - at_start;
  if (rise == 0) return {rest / at_start + start, trusted};
  const T width = end - start;
  const T scaled_square = width * at_start * at_start + 2 * rise * rest;
  return {(start * at_end - end * at_start + std::sqrt(width * scaled_square)) / rise,
          trusted && is_large(width) && is_large(scaled_square)};
}

// Where a discrete table keeps its sums.
auto sums_of(auto& table) {
  const std::size_t count = table.probabilities.size();
  const bool few = count != 0 && count <= table.few_sums.size();
  return std::span(few ? table.few_sums.data() : table.sums.data(),
                   few ? count : table.sums.size());
}

void require_size(const char* field, std::size_t size, std::size_t expected) {
  if (size == expected) return;
  fail(ErrorCode::invalid_format, "field '", field, "' has ", size, " numbers, not ", expected);
}

}  // namespace

template <class Point, class T>
std::vector<Point> grid(std::size_t count, std::size_t steps, T low, T high, Point fraction) {
  return carefully_unless(is_moderate(low) && is_moderate(high), [=] {
    const T step = (high - low) / static_cast<T>(steps);
    std::vector<Point> points(count);
    for (std::size_t i = 0; i < count; ++i) {
      points[i] = low + static_cast<T>(i) * step + fraction * step;
    }
    return points;
  });
}

template <class Point, class T>
std::vector<Point> midpoints(const std::vector<T>& edges) {
  return with_subnormals([&] {
    std::vector<Point> points(std::max<std::size_t>(edges.size(), 1) - 1);
    for (std::size_t i = 0; i < points.size(); ++i) points[i] = 0.5 * (edges[i + 1] + edges[i]);
    return points;
  });
}

template <Library L>
void DiscreteTable<L>::normalise(std::vector<double>&& weights) {
  if (weights.size() < 2) weights.clear();
  // Programs make a table for each draw, so this takes two passes and seldom reads the mode.
  double total = 0;
  std::uint64_t least = UINT64_MAX;  // less one, so that zeros do not count
  std::uint64_t most = 0;
  for (const double weight : weights) {
    total += weight;
    least = std::min(least, std::bit_cast<std::uint64_t>(weight) - 1);
    most = std::max(most, std::bit_cast<std::uint64_t>(weight));
  }
  sorted = most >> 63 == 0;
  std::vector<double>& shares = L == Library::libstdcxx ? probabilities : sums;
  shares = std::move(weights);
  sums.resize(shares.size() > few_sums.size() ? shares.size() : 0);
  if (shares.empty()) return;
  const std::span<double> ends = sums_of(*this);
  if (least >= std::bit_cast<std::uint64_t>(1 / moderate<double>) &&
      most <= std::bit_cast<std::uint64_t>(moderate<double>)) [[likely]] {
    divide_and_sum(shares, total, ends);
  } else {
    carefully([&] { divide_and_sum(shares, total_of(shares), ends); });
  }
  ends.back() = 1;
  if (L == Library::libcxx) sums.pop_back();
}

template <Library L>
void DiscreteTable<L>::restore() {
  with_subnormals([&] {
    if constexpr (L == Library::libstdcxx) {
      sum_to_ends(probabilities, sums);
      std::copy_n(sums.begin(), std::min(sums.size(), few_sums.size()), few_sums.begin());
    }
    sorted = is_ascending(sums);
  });
}

template <Library L>
std::vector<double> DiscreteTable<L>::list_probabilities() const {
  if (L == Library::libstdcxx && !probabilities.empty()) return probabilities;
  return with_subnormals([&] {
    std::vector<double> shares = sums;
    shares.push_back(1);
    std::adjacent_difference(shares.begin(), shares.end(), shares.begin());
    return shares;
  });
}

template <Library L>
std::size_t DiscreteTable<L>::draw(Source source) const {
  const std::span<const double> ends = sums_of(*this);
  if (L == Library::libstdcxx && ends.empty()) return 0;
  const double u = canonical<L, double>(source);
  return ends.empty() ? 0 : locate<L, double>(ends, sorted, u);
}

template <Library L, class T, bool Linear>
void PiecewiseTable<L, T, Linear>::normalise() {
  with_subnormals([&] {
    if constexpr (L == Library::libstdcxx) {
      if (edges.size() < 2 || (edges.size() == 2 && edges[0] == 0 && edges[1] == 1 &&
                               (!Linear || densities[0] == densities[1]))) {
        *this = {};
        return;
      }
    } else if (edges.size() < 2) {
      edges = {0, 1};
      densities.assign(Linear ? 2 : 1, 1);
    }
    weigh_pieces(*this);
    sorted = is_ascending(sums);
  });
}

template <Library L, class T, bool Linear>
void PiecewiseTable<L, T, Linear>::restore() {
  const bool unit = L == Library::libstdcxx && edges.empty();
  const std::size_t pieces = unit ? 0 : std::max<std::size_t>(edges.size(), 2) - 1;
  require_size("intervals", edges.size(), pieces + !unit);
  require_size("densities", densities.size(), Linear ? edges.size() : pieces);
  require_size("sums", sums.size(), pieces);
  if (Linear && L == Library::libstdcxx) require_size("slopes", slopes.size(), pieces);
  with_subnormals([&] {
    // Otherwise a search could end outside the table.
    if (!unit && (L == Library::libstdcxx ? sums.back() != 1 : sums.front() != 0)) {
      fail(ErrorCode::invalid_format, "field 'sums' does not run from 0 to 1");
    }
    sorted = is_ascending(sums);
  });
}

template <Library L, class T, bool Linear>
T PiecewiseTable<L, T, Linear>::draw(Source source) const {
  const Weight u = canonical<L, Weight>(source);
  if (edges.empty()) return static_cast<T>(u);
  const std::size_t before = locate<L, Weight>(sums, sorted, u);
  const std::size_t i = L == Library::libstdcxx ? before : before - 1;
  static constexpr Weight nothing = 0;
  const Weight* const choices[] = {&nothing, &sums[before - (before != 0)]};  // spares a branch
  const Weight area_before = *choices[before != 0];
  const auto [value, trusted] = invert(*this, i, u - area_before);
  using Narrower = std::conditional_t<sizeof(T) < sizeof(Weight), T, Weight>;
  if (trusted && is_large(static_cast<Narrower>(value))) [[likely]] {
    return value;
  }
  return carefully([=, this] { return invert(*this, i, u - area_before).value; });
}

template std::vector<float> grid(std::size_t, std::size_t, float, float, float);
template std::vector<double> grid(std::size_t, std::size_t, float, float, double);
template std::vector<double> grid(std::size_t, std::size_t, double, double, double);
template std::vector<long double> grid(std::size_t, std::size_t, long double, long double,
                                       long double);
template std::vector<double> midpoints(const std::vector<float>&);
template std::vector<double> midpoints(const std::vector<double>&);
template std::vector<long double> midpoints(const std::vector<long double>&);
template struct DiscreteTable<Library::libstdcxx>;
template struct DiscreteTable<Library::libcxx>;

#define TWISTATE_INSTANTIATE(L, T)             \
  template struct PiecewiseTable<L, T, false>; \
  template struct PiecewiseTable<L, T, true>;
TWISTATE_FOR_LIBRARIES_AND_REALS(TWISTATE_INSTANTIATE)

}  // namespace twistate::detail::standard
