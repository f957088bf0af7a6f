// Dirichlet rows, from a Source of gamma.h and beta.h. For sticks, it also has beta_at(log_odds).
//
// A row is made of one variate from each column, and then completed. A long fill begins a batch of
// rows in the order of the stream, and makes the calls to the C library a column at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "dialects/numpy/beta.h"
#include "dialects/numpy/gamma.h"
#include "dialects/numpy/postponed.h"

namespace twistate::numpy {

// The tables of more columns than this would not stay in any cache.
inline constexpr std::size_t most_tabled_columns = 2048;

template <class Source>
class GammaColumn {
 public:
  using Law = Gamma<double>;

  GammaColumn(const Law& law, std::size_t rows, std::size_t batch)
      : run_(law.shape(), rows), values_(batch) {}

  [[gnu::always_inline]] void begin(Postponed<Source>& source, std::size_t row) {
    values_[row] = source.begin(run_);
  }

  std::span<double> finish(const Postponed<Source>& source, std::size_t rows) {
    const std::span values(values_.data(), rows);
    source.finish(run_, values);
    return values;
  }

 private:
  GammaRun<double, Source> run_;
  std::vector<double> values_;
};

// A beta variate. One of `a` and `b` may be 0.
struct Stick {
  [[nodiscard]] bool is_by_gammas() const { return a > 1 || b > 1; }

  template <class Source>
  double operator()(Source& source) const {
    if (!is_by_gammas()) return draw_johnk_beta(source, a, b);
    const double x = Gamma(a)(source);
    return x / (x + Gamma(b)(source));
  }

  double a;
  double b;
};

template <class Source>
class StickColumn {
 public:
  using Law = Stick;

  StickColumn(const Law& law, std::size_t rows, std::size_t batch)
      : law_(law), bins_(bins_for(rows)) {
    if (law.is_by_gammas()) {
      gammas_.reserve(2);
      for (const double shape : {law.a, law.b}) gammas_.emplace_back(Gamma(shape), rows, batch);
      return;
    }
    u_.resize(batch);
    v_.resize(batch);
    for (int bin = 1; bin <= bins_; ++bin) most_x_.push_back(static_cast<double>(bin) / bins_);
    most_y_ = most_x_;
    take_powers(most_x_, 1 / law.a);
    take_powers(most_y_, 1 / law.b);
  }

  [[gnu::always_inline]] void begin(Postponed<Source>& source, std::size_t row) {
    if (!gammas_.empty()) {
      for (GammaColumn<Source>& gamma : gammas_) gamma.begin(source, row);
    } else if (Source::flips_coin(law_.a, law_.b)) {
      u_[row] = law_(source);
    } else {
      do {
        u_[row] = source.uniform();
        v_[row] = source.uniform();
      } while (!keeps(u_[row], v_[row]));
    }
  }

  std::span<double> finish(const Postponed<Source>& source, std::size_t rows) {
    if (!gammas_.empty()) {
      const std::span<double> x = gammas_[0].finish(source, rows);
      std::ranges::transform(x, gammas_[1].finish(source, rows), x.begin(),
                             [](double mine, double other) { return mine / (mine + other); });
      return x;
    }
    const std::span values(u_.data(), rows);
    if (Source::flips_coin(law_.a, law_.b)) return values;
    if (std::min(law_.a, law_.b) < 0.005) return finish_by_logs(values);
    double x[gamma_batch];
    double y[gamma_batch];
    take_powers(std::span(x, std::copy_n(u_.data(), rows, x)), 1 / law_.a);
    take_powers(std::span(y, std::copy_n(v_.data(), rows, y)), 1 / law_.b);
    for (std::size_t i = 0; i < rows; ++i) {
      values[i] = Source::beta_of({u_[i], v_[i], x[i], y[i]}, law_.a, law_.b);
    }
    return values;
  }

 private:
  // With tiny shapes, the logarithms show that most x or y underflow, or that y is lost in x + y.
  std::span<double> finish_by_logs(std::span<double> values) const {
    double log_u[gamma_batch];
    double log_v[gamma_batch];
    for (std::size_t i = 0; i < values.size(); ++i) {
      log_u[i] = std::max(u_[i], 0x1p-53);
      log_v[i] = std::max(v_[i], 0x1p-53);
    }
    take_logs(std::span(log_u, values.size()));
    take_logs(std::span(log_v, values.size()));
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double u = u_[i];
      const double v = v_[i];
      const double log_x = log_u[i] / law_.a;
      const double log_y = log_v[i] / law_.b;
      const bool is_settled = log_x - log_y > 41 || std::min(log_x, log_y) < log_of_nothing;
      values[i] = is_settled && u * v > 0
                      ? Source::beta_at(log_x - log_y)
                      : Source::beta_of({u, v, std::pow(u, 1 / law_.a), std::pow(v, 1 / law_.b)},
                                        law_.a, law_.b);
    }
    return values;
  }

  // The greatest x and y in their bins show that most of Johnk's attempts are kept.
  [[nodiscard, gnu::always_inline]] bool keeps(double u, double v) const {
    const auto most = [&](const std::vector<double>& table, double uniform) {
      return table[static_cast<unsigned>(uniform * bins_)];
    };
    if (most(most_x_, u) + most(most_y_, v) < 1 - 1e-9 && u > 0) return true;
    return Source::keeps({u, v, std::pow(u, 1 / law_.a), std::pow(v, 1 / law_.b)});
  }

  Law law_;
  int bins_;
  std::vector<GammaColumn<Source>> gammas_;  // two, or none for Johnk's method
  std::vector<double> u_, v_;
  std::vector<double> most_x_, most_y_;
};

// Puts a variate of each of `laws` at the start of each row, and calls `complete(row)`.
template <class Column, class Source, class Complete>
void fill_by_columns(Source& source, std::span<double> out, std::size_t length,
                     const std::vector<typename Column::Law>& laws, const Complete& complete) {
  const Stoppable stoppable(source.rng, out.size(), source.spare_normal);
  const std::size_t rows = out.size() / length;
  if (rows < least_tabled_gammas || laws.size() > most_tabled_columns) {
    for (std::size_t done = 0; done < out.size(); done += length) {
      stoppable.reached(done);
      for (std::size_t j = 0; j < laws.size(); ++j) out[done + j] = laws[j](source);
      complete(out.subspan(done, length));
    }
    return;
  }
  const std::size_t batch = std::clamp<std::size_t>(4096 / length / 8 * 8, 64, gamma_batch);
  std::vector<Column> columns;
  columns.reserve(laws.size());
  for (const auto& law : laws) columns.emplace_back(law, rows, batch);
  Postponed stream(source);
  for (std::size_t first = 0; first < rows; first += batch) {
    stoppable.reached(first * length);
    const std::size_t count = std::min(batch, rows - first);
    stream.start();
    for (std::size_t i = 0; i < count; ++i) {
      for (Column& column : columns) column.begin(stream, i);
    }
    stream.settle();
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const std::span<const double> values = columns[j].finish(stream, count);
      for (std::size_t i = 0; i < count; ++i) out[(first + i) * length + j] = values[i];
    }
    for (std::size_t i = 0; i < count; ++i) complete(out.subspan((first + i) * length, length));
  }
}

// Gamma variates as shares of their sum. `alpha` is checked, and not empty.
template <class Source>
void fill_gamma_shares(Source source, std::span<double> out, std::span<const double> alpha) {
  const auto normalize = [](std::span<double> row) {
    const double inverse = 1 / std::accumulate(row.begin(), row.end(), 0.0);
    for (double& share : row) share *= inverse;
  };
  if (std::ranges::adjacent_find(alpha, std::not_equal_to()) == alpha.end()) {
    fill_gammas(source, out, std::abs(alpha[0]), 1.0);
  } else if (const std::vector<Gamma<double>> laws(alpha.begin(), alpha.end());
             out.size() >= least_bulk_gammas &&
             std::ranges::all_of(alpha, [](double shape) { return shape > 1; })) {
    const Stoppable stoppable(source.rng, out.size(), source.spare_normal);
    const std::size_t batch = (gamma_batch / laws.size() + 1) * laws.size();
    for (std::size_t done = 0; done < out.size(); done += batch) {
      stoppable.reached(done);
      const std::span rows = out.subspan(done, std::min(batch, out.size() - done));
      Gamma<double>::fill_above_one(source, laws, rows);
    }
  } else {
    return fill_by_columns<GammaColumn<Source>>(source, out, alpha.size(), laws, normalize);
  }
  for (std::size_t done = 0; done < out.size(); done += alpha.size()) {
    normalize(out.subspan(done, alpha.size()));
  }
}

// Each share is a beta variate's part of what is left. Unlike a sum of gammas, that cannot vanish.
template <class Source>
void fill_broken_sticks(Source source, std::span<double> out, std::span<const double> alpha) {
  std::vector<Stick> sticks;
  double later = 0;
  for (std::size_t j = alpha.size(); j-- > 0; later += alpha[j]) {
    // NumPy never returns from a beta of -0.0.
    if (j + 1 < alpha.size() && later + alpha[j] > 0) sticks.push_back({std::abs(alpha[j]), later});
  }
  if (later == 0) return std::fill(out.begin(), out.end(), 0.0);
  std::ranges::reverse(sticks);
  const auto break_off = [count = sticks.size()](std::span<double> row) {
    double left = 1;
    for (double& share : row.first(count)) {
      const double part = share;
      share = left * part;
      left *= 1 - part;
    }
    // The test spares most rows a call to memset.
    if (count + 1 < row.size()) std::ranges::fill(row.subspan(count), 0.0);
    row.back() = left;
  };
  fill_by_columns<StickColumn<Source>>(source, out, alpha.size(), sticks, break_off);
}

}  // namespace twistate::numpy
