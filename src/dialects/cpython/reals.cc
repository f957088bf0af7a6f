// The samplers of floats. Python rounds every operation, so nothing here may be fused or reordered.
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "engine/words.h"
#include "kernels/uniform.h"
#include "twistate/cpython.h"
#include "twistate/distributions.h"
#include "variates/box_muller.h"

namespace twistate::cpython {
namespace {

// Kinderman and Monahan's ratio of uniforms.
double draw_ratio_normal(Engine& rng) noexcept {
  constexpr double width = 1.7155277699214135;  // 4 exp(-1/2) / sqrt(2)
  for (;;) {
    const double across = twistate::uniform(rng) - 0.5;
    const double height = 1 - twistate::uniform(rng);
    const double z = width * across / height;
    if (z * z / 4 <= -std::log(height)) return z;
  }
}

}  // namespace

void Random::random(std::span<double> out) { uniform(out, 0, 1); }

double Random::random() { return twistate::uniform(engine_); }

void Random::uniform(std::span<double> out, double a, double b) {
  // The kernel's upper limit would replace the NaN that infinite ends give.
  if (!std::isfinite(b - a)) {
    for (double& value : Watched(engine_, out)) value = uniform(a, b);
    return;
  }
  draw_in_chunks<2>(engine_, out.size(),
                    [=](const std::uint32_t* words, std::size_t first, std::size_t count) {
                      kernel::uniform_53_bits(words, out.data() + first, count, a, b - a);
                    });
}

double Random::uniform(double a, double b) { return a + (b - a) * random(); }

void Random::gauss(std::span<double> out, double mu, double sigma) {
  const std::size_t total = out.size();
  const Stoppable stoppable(engine_, total, &spare_normal_);
  if (spare_normal_ && !out.empty()) {
    out[0] = gauss(mu, sigma);
    out = out.subspan(1);
  }
  BoxMullerBatch batch;
  while (out.size() >= 2) {
    stoppable.reached(total - out.size());
    const std::size_t pairs = std::min(BoxMullerBatch::capacity, out.size() / 2);
    random(out.first(2 * pairs));
    for (std::size_t i = 0; i < pairs; ++i) batch.set(i, out[2 * i + 1], out[2 * i]);
    batch.transform(pairs, TrigCalls::sin_and_cos);
    for (std::size_t i = 0; i < pairs; ++i) {
      out[2 * i] = mu + batch.cosines[i] * sigma;
      out[2 * i + 1] = mu + batch.sines[i] * sigma;
    }
    out = out.subspan(2 * pairs);
  }
  if (!out.empty()) out[0] = gauss(mu, sigma);
}

double Random::gauss(double mu, double sigma) {
  if (const auto spare = std::exchange(spare_normal_, std::nullopt)) return mu + *spare * sigma;
  const double angular = random();
  const auto pair = box_muller_pair(angular, std::log(1 - random()), TrigCalls::sin_and_cos);
  spare_normal_ = pair.sine;
  return mu + pair.cosine * sigma;
}

void Random::normalvariate(std::span<double> out, double mu, double sigma) {
  for (double& value : Watched(engine_, out)) value = normalvariate(mu, sigma);
}

double Random::normalvariate(double mu, double sigma) {
  return mu + draw_ratio_normal(engine_) * sigma;
}

void Random::expovariate(std::span<double> out, double lambd) {
  require(lambd != 0, "expovariate: lambd is 0");
  const Stoppable stoppable(engine_, out.size());
  random(out);
  for (double& value : Watched(engine_, out)) value = -std::log(1 - value) / lambd;
}

double Random::expovariate(double lambd) {
  require(lambd != 0, "expovariate: lambd is 0");
  return -std::log(1 - random()) / lambd;
}

}  // namespace twistate::cpython
