#include "dialects/r/gamma.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "dialects/r/normal_sources.h"
#include "engine/words.h"
#include "twistate/r.h"

namespace twistate::r {
namespace {

// As in R, a shape or a scale of 0 excuses a negative value of the other.
void fill_gamma(Engine& rng, std::span<double> out, double shape, double scale) {
  const auto is_allowed = [](double value, double other) {
    return !std::isnan(value) && (value >= 0 || other == 0);
  };
  require(is_allowed(shape, scale), "rgamma: shape must be at least 0, not ", shape);
  require(is_allowed(scale, shape), "rgamma: scale, which is 1 / rate, must be at least 0, not ",
          scale);
  if (const auto constant = constant_gamma(shape, scale)) {
    std::fill(out.begin(), out.end(), *constant);
  } else if (shape < 1) {
    const SmallShape sampler(shape);
    const Stoppable stoppable(rng, out.size());
    std::size_t done = 0;
    for (; out.size() - done >= 16; stoppable.reached(done)) {
      done += sampler.attempt(rng, out.subspan(done), scale);
    }
    for (double& value : out.subspan(done)) value = scale * sampler.draw(rng);
  } else {
    const LargeShape sampler(shape);
    with_normals(rng, out.size(), Normals::dense, [&](auto& source) {
      for (double& value : Watched(rng, out)) value = sampler.draw(source, scale);
    });
  }
}

}  // namespace

void Generator::rgamma(std::span<double> out, double shape, double rate) {
  fill_gamma(engine_, out, shape, 1 / rate);
}

void Generator::rgamma(std::span<double> out, double shape, Scale scale) {
  fill_gamma(engine_, out, shape, scale.value);
}

double Generator::rgamma(double shape, double rate) { return rgamma(shape, Scale{1 / rate}); }

double Generator::rgamma(double shape, Scale scale) {
  return one_value<double>([&](auto out) { fill_gamma(engine_, out, shape, scale.value); });
}

}  // namespace twistate::r
