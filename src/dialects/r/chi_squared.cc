// rchisq, and the calls that R builds on it: rt, and rbeta with an ncp.
#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "dialects/r/gamma.h"
#include "dialects/r/normal_sources.h"
#include "dialects/r/poisson.h"
#include "engine/words.h"
#include "twistate/r.h"
#include "variates/pieces.h"

namespace twistate::r {
namespace {

void require_finite(const char* parameter, double value) {
  require(std::isfinite(value) && value >= 0, parameter, " must be finite and at least 0, not ",
          value);
}

// Sets each value to combine(value, a new chi-squared).
template <class Combine>
void combine_with_chi_squared(Generator& g, std::span<double> values, double df,
                              const Combine& combine) {
  constexpr std::size_t length = 2048;
  in_pieces<length>(g.engine(), values, [&](std::span<double> piece) {
    double squares[length];
    g.rchisq(std::span(squares, piece.size()), df);
    std::transform(piece.begin(), piece.end(), squares, piece.begin(), combine);
  });
}

}  // namespace

void Generator::rchisq(std::span<double> out, double df) {
  require_finite("rchisq: df", df);
  rgamma(out, df / 2, Scale{2});
}

// A Poisson count adds twice as many degrees of freedom, in a chi-squared of their own.
void Generator::rchisq(std::span<double> out, double df, double ncp) {
  require(df >= 0, "rchisq: df must be at least 0, not ", df);
  require_finite("rchisq: ncp", ncp);
  const double mean = ncp / 2;
  if (mean == 0) return rgamma(out, df / 2, Scale{2});
  SmallMean small(mean);
  const LargeMean large(mean);
  const Gamma central(df / 2, 2, out.size());
  with_normals(engine_, out.size(), Normals::dense, [&](auto& source) {
    for (double& value : Watched(engine_, out)) {
      double added =
          mean < least_large_mean ? small.count_of(source.words()()) : large.draw(source);
      if (std::isinf(added)) [[unlikely]] {
        added = std::numeric_limits<double>::quiet_NaN();
      } else if (added > 0) {
        added = LargeShape(added).draw(source, 2);
      }
      value = added + central.draw(source);
    }
  });
}

double Generator::rchisq(double df) {
  return one_value<double>([&](auto out) { rchisq(out, df); });
}

double Generator::rchisq(double df, double ncp) {
  return one_value<double>([&](auto out) { rchisq(out, df, ncp); });
}

void Generator::rt(std::span<double> out, double df) {
  require(df > 0, "rt: df must be above 0, not ", df);
  // Unlike 0, minus zero changes nothing that it is added to.
  if (std::isinf(df)) return rnorm(out, -0.0, 1);
  const Gamma chi_squared(df / 2, 2, out.size());
  // A gamma of shape below 1 takes several words, and no normal.
  with_normals(engine_, out.size(), df < 2 ? Normals::sparse : Normals::dense, [&](auto& source) {
    for (double& value : Watched(engine_, out)) {
      const double normal = source.normal();
      value = normal / std::sqrt(chi_squared.draw(source) / df);
    }
  });
}

void Generator::rt(std::span<double> out, double df, double ncp) {
  require_finite("rt: with an ncp, df", df);
  require(!std::isnan(ncp), "rt: ncp must not be NaN");
  const Stoppable stoppable(engine_, out.size());
  rnorm(out, ncp, 1);
  combine_with_chi_squared(*this, out, df,
                           [df](double x, double square) { return x / std::sqrt(square / df); });
}

double Generator::rt(double df) {
  return one_value<double>([&](auto out) { rt(out, df); });
}

double Generator::rt(double df, double ncp) {
  return one_value<double>([&](auto out) { rt(out, df, ncp); });
}

void Generator::rbeta(std::span<double> out, double shape1, double shape2, double ncp) {
  require(shape1 >= 0, "rbeta: shape1 must be at least 0, not ", shape1);
  require_finite("rbeta: with an ncp, twice shape2", 2 * shape2);
  require_finite("rbeta: ncp", ncp);
  const Stoppable stoppable(engine_, out.size());
  rchisq(out, 2 * shape1, ncp);
  combine_with_chi_squared(*this, out, 2 * shape2,
                           [](double x, double square) { return x / (x + square); });
}

double Generator::rbeta(double shape1, double shape2, double ncp) {
  return one_value<double>([&](auto out) { rbeta(out, shape1, shape2, ncp); });
}

}  // namespace twistate::r
