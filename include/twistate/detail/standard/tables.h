// The discrete and piecewise distributions, which are tables of weights.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include "twistate/detail/standard/law.h"

namespace twistate::detail::standard {

// `count` points, each `fraction` of a step past a multiple of the step (high - low) / steps.
template <class Point, class T>
TWISTATE_API std::vector<Point> grid(std::size_t count, std::size_t steps, T low, T high,
                                     Point fraction);

template <class Point, class T>
TWISTATE_API std::vector<Point> midpoints(const std::vector<T>& edges);

template <class Weight, class Point, class Weigh>
// NOLINTNEXTLINE(performance-unnecessary-value-param): points of that type are weighed in place
std::vector<Weight> weights_at(std::vector<Point> points, Weigh& weigh) {
  if constexpr (std::is_same_v<Weight, Point>) {
    for (Point& point : points) point = static_cast<Weight>(weigh(point));
    return points;
  } else {
    std::vector<Weight> weights;
    weights.reserve(points.size());
    for (Point point : points) weights.push_back(static_cast<Weight>(weigh(point)));
    return weights;
  }
}

// Both lists are empty if there is only one outcome.
template <Library L>
struct TWISTATE_API DiscreteTable {
  void normalise(std::vector<double>&& weights);
  void restore();
  std::vector<double> list_probabilities() const;
  std::size_t draw(Source source) const;

  std::vector<double> probabilities;  // libc++ does not keep them
  std::vector<double> sums;           // libc++ leaves out the last
  bool sorted = true;                 // not so if a weight is negative or NaN
  // libstdc++'s sums if they are this few, which spares a table made for one draw an allocation.
  std::array<double, L == Library::libstdcxx ? 8 : 0> few_sums{};
};

template <Library L, class T>
class Discrete : public IntegerLaw<L, T> {
 public:
  Discrete() = default;
  template <class Iterator>
  Discrete(Iterator first, Iterator last) {
    table_.normalise(std::vector<double>(first, last));
  }
  Discrete(std::initializer_list<double> weights) { table_.normalise(weights); }
  template <class Weigh>
  Discrete(std::size_t count, double low, double high, Weigh weigh) {
    if (count > (L == Library::libstdcxx ? 0 : 1)) {
      table_.normalise(weights_at<double>(grid(count, count, low, high, 0.5), weigh));
    }
  }

  std::vector<double> probabilities() const { return table_.list_probabilities(); }

 protected:
  static constexpr const char* name = "discrete_distribution";
  static constexpr bool has_own_text = L == Library::libstdcxx;

  T most() const {
    const std::size_t count = table_.probabilities.size();
    return static_cast<T>(count != 0 ? count - 1 : table_.sums.size());
  }

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    if constexpr (L == Library::libstdcxx) {
      visit("probabilities", self.table_.probabilities...);
    } else {
      visit("sums", self.table_.sums...);
    }
  }
  void restore() { table_.restore(); }

  template <class Writer>
  void write(Writer& writer) const {
    writer("probabilities", probabilities());
  }

  // libstdc++ normalises again, which can change last bits.
  template <class Reader>
  void read(Reader& reader) {
    table_.normalise(reader.template get<double>(reader.template get<std::size_t>()));
  }

  T draw(Source source, NothingHidden&) const { return static_cast<T>(table_.draw(source)); }

 private:
  DiscreteTable<L> table_;
};

// libstdc++ leaves every list empty for the uniform distribution from 0 to 1.
template <Library L, class T, bool Linear>
struct TWISTATE_API PiecewiseTable {
  using Weight = ByLibrary<L, double, T>;

  // `densities` holds the weights on entry.
  void normalise();
  void restore();
  T draw(Source source) const;

  std::vector<T> edges;
  std::vector<Weight> densities;
  std::vector<Weight> sums;    // of the areas: to each piece's end in libstdc++, start in libc++
  std::vector<Weight> slopes;  // only libstdc++'s linear one has them
  bool sorted = true;
};

template <Library L, class T, bool Linear>
class Piecewise : public RealLaw<L, T> {
  using Weight = typename PiecewiseTable<L, T, Linear>::Weight;
  using Midpoint = std::common_type_t<T, double>;

 public:
  Piecewise() { table_.normalise(); }

  template <class EdgeIterator, class WeightIterator>
  Piecewise(EdgeIterator first, EdgeIterator last, WeightIterator weight) {
    table_.edges.assign(first, last);
    if (table_.edges.size() >= 2) {
      table_.densities.resize(table_.edges.size() - (Linear ? 0 : 1));
      for (Weight& density : table_.densities) {
        density = static_cast<Weight>(*weight);
        ++weight;
      }
    }
    table_.normalise();
  }

  template <class Weigh>
  Piecewise(std::initializer_list<T> edges, Weigh weigh) {
    table_.edges = edges;
    if constexpr (Linear) {
      if (edges.size() >= 2) table_.densities = weights_at<Weight>(table_.edges, weigh);
    } else {
      table_.densities = weights_at<Weight>(midpoints<Midpoint>(table_.edges), weigh);
    }
    table_.normalise();
  }

  template <class Weigh>
  Piecewise(std::size_t count, T low, T high, Weigh weigh) {
    const std::size_t steps = count == 0 ? 1 : count;
    const std::size_t pieces = L == Library::libcxx ? steps : count;
    table_.edges = grid(pieces + 1, steps, low, high, T{0});
    if (L == Library::libcxx) table_.edges.back() = high;
    if constexpr (!Linear) {
      table_.densities = weights_at<Weight>(grid(pieces, steps, low, high, Midpoint{0.5}), weigh);
    } else if constexpr (L == Library::libstdcxx) {  // it weighs each edge one step too late
      table_.densities = weights_at<Weight>(grid(pieces + 1, steps, low, high, T{1}), weigh);
    } else {
      table_.densities = weights_at<Weight>(table_.edges, weigh);
    }
    table_.normalise();
  }

  std::vector<T> intervals() const { return is_unit() ? std::vector<T>{0, 1} : table_.edges; }
  std::vector<Weight> densities() const {
    return is_unit() ? std::vector<Weight>(Linear ? 2 : 1, 1) : table_.densities;
  }

 protected:
  static constexpr const char* name =
      Linear ? "piecewise_linear_distribution" : "piecewise_constant_distribution";
  static constexpr bool has_own_text = L == Library::libstdcxx;

  T least() const { return is_unit() ? 0 : table_.edges.front(); }
  T most() const { return is_unit() ? 1 : table_.edges.back(); }

  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("intervals", self.table_.edges...);
    visit("densities", self.table_.densities...);
    visit({"sums", Role::uncompared}, self.table_.sums...);
    if constexpr (Linear && L == Library::libstdcxx) {
      visit({"slopes", Role::uncompared}, self.table_.slopes...);
    }
  }
  void restore() { table_.restore(); }

  template <class Writer>
  void write(Writer& writer) const {
    const std::vector<T> edges = intervals();
    writer.put(edges.size() - 1);
    for (const T edge : edges) writer.put(edge);
    for (const Weight density : densities()) {
      writer.put(density, std::numeric_limits<T>::max_digits10);
    }
  }

  // libstdc++ takes the densities for weights, which changes constant pieces of unequal widths.
  template <class Reader>
  void read(Reader& reader) {
    const auto pieces = reader.template get<std::size_t>();
    table_.edges = reader.template get<T>(pieces);
    table_.edges.push_back(reader.template get<T>());
    table_.densities = reader.template get<Weight>(pieces + (Linear ? 1 : 0));
    table_.normalise();
  }

  T draw(Source source, NothingHidden&) const { return table_.draw(source); }

 private:
  bool is_unit() const { return table_.edges.empty(); }

  PiecewiseTable<L, T, Linear> table_;
};

template <Library L, class T>
using PiecewiseConstant = Piecewise<L, T, false>;
template <Library L, class T>
using PiecewiseLinear = Piecewise<L, T, true>;

}  // namespace twistate::detail::standard
