// Gamma and beta variates. RandomState and Generator share the methods, but feed them different
// normals and exponentials: a Source has rng, spare_normal, uniform(), normal() and
// exponential().
#pragma once

#include <cmath>
#include <span>

#include "dialects/numpy/checks.h"
#include "engine/words.h"
#include "variates/marsaglia_tsang.h"

namespace twistate::numpy {

template <class Real>
class Gamma {
 public:
  explicit Gamma(Real shape)
      : shape_(shape), center_(shape - Real{1} / 3), spread_(1 / std::sqrt(9 * center_)) {}

  template <class Source>
  [[gnu::always_inline]] Real operator()(Source& source) const {
    if (shape_ == 0) return 0;
    if (shape_ == 1) return source.exponential();
    return shape_ < 1 ? draw_below_one(source) : draw_above_one(source);
  }

 private:
  // Rejection from a power law near zero that is joined to an exponential tail.
  template <class Source>
  Real draw_below_one(Source& source) const {
    for (;;) {
      const Real u = source.uniform();
      Real limit = source.exponential();
      Real base = u;
      if (u > 1 - shape_) {
        const Real tail = -std::log((1 - u) / shape_);
        base = 1 - shape_ + shape_ * tail;
        limit += tail;
      }
      const Real x = std::pow(base, 1 / shape_);
      if (x <= limit) return x;
    }
  }

  // A NaN shape ends here, by the squeeze.
  template <class Source>
  Real draw_above_one(Source& source) const {
    const auto accepts = [this](Real u, Real z, Real cube) {
      return std::log(u) < z / 2 * z + center_ * (1 - cube + std::log(cube));
    };
    return center_ *
           marsaglia_tsang(
               spread_, [&] { return source.normal(); }, [&] { return source.uniform(); }, accepts);
  }

  Real shape_;
  Real center_;
  Real spread_;
};

template <class Real, class Source>
void fill_gammas(Source source, std::span<Real> out, Real shape, Real scale) {
  require_non_negative("shape", shape);
  require_non_negative("scale", scale);
  const Gamma gamma(shape);
  for (Real& value : Watched(source.rng, out, source.spare_normal)) value = scale * gamma(source);
}

template <class Source>
double draw_gamma(Source source, double shape, double scale) {
  require_non_negative("shape", shape);
  require_non_negative("scale", scale);
  return scale * Gamma(shape)(source);
}

// A Source also has johnk_beta(a, b), for when neither parameter exceeds 1.
template <class Source>
void fill_betas(Source source, std::span<double> out, double a, double b) {
  require_positive("a", a);
  require_positive("b", b);
  if (a <= 1 && b <= 1) {
    for (double& value : Watched(source.rng, out, source.spare_normal))
      value = source.johnk_beta(a, b);
    return;
  }
  const Gamma gamma_a(a);
  const Gamma gamma_b(b);
  for (double& value : Watched(source.rng, out, source.spare_normal)) {
    const double x = gamma_a(source);
    value = x / (x + gamma_b(source));
  }
}

// An accepted attempt of Johnk's method. The variate is x / (x + y), unless those underflow.
struct JohnkPoint {
  double u, v;  // uniform
  double x, y;  // u^(1/a) and v^(1/b)
};

template <class Source>
JohnkPoint draw_johnk_point(Source& source, double a, double b) {
  for (;;) {
    const double u = source.uniform();
    const double v = source.uniform();
    const JohnkPoint point{u, v, std::pow(u, 1 / a), std::pow(v, 1 / b)};
    if (point.x + point.y <= 1) return point;
  }
}

}  // namespace twistate::numpy
