#include "dialects/r/poisson.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "dialects/r/counts.h"
#include "dialects/r/normal_sources.h"
#include "twistate/r.h"
#include "variates/attempts.h"

namespace twistate::r {
namespace {

template <class Count>
void fill_poisson(Engine& rng, std::span<Count> out, double lambda) {
  require(std::isfinite(lambda) && lambda >= 0, "rpois: lambda must be finite and at least 0, not ",
          lambda);
  require_room<Count>("rpois: lambda", lambda);
  if (lambda == 0) {
    std::fill(out.begin(), out.end(), 0);
  } else if (lambda < least_large_mean) {
    SmallMean sampler(lambda);
    if (repays_table(out.size(), lambda)) return sampler.fill(rng, out);
    fill_counts(rng, out, [&] { return sampler.count_of(rng()); });
  } else {
    LargeMean sampler(lambda);
    sampler.expect(out.size());
    with_normals(rng, out.size(), Normals::dense, [&](auto& source) {
      fill_counts(rng, out, [&] { return sampler.draw(source); });
    });
  }
}

}  // namespace

void Generator::rpois(std::span<std::int64_t> out, double lambda) {
  fill_poisson(engine_, out, lambda);
}

void Generator::rpois(std::span<double> out, double lambda) { fill_poisson(engine_, out, lambda); }

std::int64_t Generator::rpois(double lambda) {
  return one_value<std::int64_t>([&](auto out) { rpois(out, lambda); });
}

}  // namespace twistate::r
