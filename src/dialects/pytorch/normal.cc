// normal_, which is two different Box-Muller samplers on either side of 16 elements.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/fail.h"
#include "dialects/pytorch/uniform.h"
#include "twistate/pytorch.h"
#include "variates/box_muller.h"
#include "variates/libm_batches.h"

namespace twistate::pytorch {
namespace {

using kernel::normal_group;
constexpr std::size_t half_group = normal_group / 2;

// Always in doubles, and with the angle drawn first.
double draw_normal(Engine& rng, std::optional<double>& spare) {
  if (const auto waiting = std::exchange(spare, std::nullopt)) return *waiting;
  const auto angular = draw_uniform<double>(rng);
  const auto pair =
      box_muller_pair(angular, std::log1p(-draw_uniform<double>(rng)), TrigCalls::sincos);
  spare = pair.sine;
  return pair.cosine;
}

template <class Real>
void store_groups(const Real* cosines, const Real* sines, std::size_t pairs, Real* out) {
  for (std::size_t pair = 0; pair < pairs; pair += half_group) {
    std::memcpy(out + 2 * pair, cosines + pair, half_group * sizeof(Real));
    std::memcpy(out + 2 * pair + half_group, sines + pair, half_group * sizeof(Real));
  }
}

void convert_groups(const std::uint32_t* words, std::span<float> out, float mean, float stddev,
                    bool avx2) {
  if (avx2) {
    kernel::float_normal_groups(words, out.data(), out.size() / normal_group, mean, stddev);
    return;
  }
  kernel::low_bits_uniform(words, out.data(), out.size());
  const std::size_t pairs = out.size() / 2;
  alignas(64) float logs[chunk_words / 2], angles[chunk_words / 2];
  alignas(64) float sines[chunk_words / 2], cosines[chunk_words / 2];
  for (std::size_t pair = 0; pair < pairs; pair += half_group) {
    for (std::size_t i = 0; i < half_group; ++i) {
      logs[pair + i] = 1 - out[2 * pair + i];
      angles[pair + i] = static_cast<float>(two_pi * out[2 * pair + half_group + i]);
    }
  }
  take_logs(std::span(logs, pairs));
  // The usual sincosf branches on the nearest multiple of pi/2.
  for_each_by_range<float>({angles, pairs}, {0, 0.75F, 2.3562F, 3.927F, 5.4978F, 7},
                           [&](std::size_t i) {
                             const float angle = angles[i];
                             sines[i] = std::sin(angle);
                             cosines[i] = std::cos(angle);
                           });
  kernel::scale_by_radius(logs, sines, cosines, pairs);
  store_groups(cosines, sines, pairs, out.data());
  kernel::scale_and_shift(out.data(), out.size(), stddev, mean, false);
}

void convert_groups(const std::uint32_t* words, std::span<double> out, double mean, double stddev,
                    bool avx2) {
  kernel::low_bits_uniform(words, out.data(), out.size());
  BoxMullerBatch batch;
  for (std::size_t done = 0; done < out.size(); done += 2 * BoxMullerBatch::capacity) {
    const std::size_t pairs = std::min(BoxMullerBatch::capacity, (out.size() - done) / 2);
    for (std::size_t pair = 0; pair < pairs; pair += half_group) {
      const double* group = &out[done + 2 * pair];
      for (std::size_t i = 0; i < half_group; ++i) {
        batch.set(pair + i, group[i], group[i + half_group]);
      }
    }
    batch.transform(pairs, TrigCalls::sincos);
    store_groups(batch.cosines, batch.sines, pairs, &out[done]);
  }
  kernel::scale_and_shift(out.data(), out.size(), stddev, mean, avx2);
}

// The functions of each uniform that a 16-bit dtype has. Here and below, PyTorch rounds every step
// to the dtype.
template <HalfDtype Real>
struct HalfBoxMuller {
  HalfBoxMuller() {
    for (std::uint32_t step = 0; step < unit_steps<Real>; ++step) {
      const float unit = static_cast<float>(step) / unit_steps<Real>;
      const float angle = narrowed<Real>(two_pi * unit);
      radii[step] = Real(std::sqrt(-2 * Real(std::log(1 - unit))));
      cosines[step] = Real(std::cos(angle));
      sines[step] = Real(std::sin(angle));
    }
  }

  float radii[unit_steps<Real>], cosines[unit_steps<Real>], sines[unit_steps<Real>];
};

template <HalfDtype Real>
void convert_groups(const std::uint32_t* words, std::span<Real> out, float mean, float stddev,
                    bool /*avx2*/) {
  static const HalfBoxMuller<Real> table;
  const auto convert = [&](const auto& scaled) {
    for (std::size_t first = 0; first < out.size(); first += normal_group) {
      for (std::size_t i = first; i < first + half_group; ++i) {
        const float radius = table.radii[words[i] % unit_steps<Real>];
        const std::uint32_t angle = words[i + half_group] % unit_steps<Real>;
        out[i] = scaled(radius * table.cosines[angle]);
        out[i + half_group] = scaled(radius * table.sines[angle]);
      }
    }
  };
  // No product is so small that it rounds to zero, whose sign the mean could then change.
  if (mean == 0 && stddev == 1) return convert([=](float z) { return Real(z + mean); });
  convert([=](float z) { return Real(Real(Real(z) * stddev) + mean); });
}

template <class Real>
void fill_normal(Engine& rng, std::optional<double>& spare, std::span<Real> out, double mean,
                 double stddev, CpuCapability capability) {
  require(stddev >= 0, "normal_: std is ", stddev, "; it must be 0 or more");
  const bool avx2 = capability == CpuCapability::avx2;
  if (out.size() < normal_group) {
    for (Real& value : out) {
      const double z = draw_normal(rng, spare);
      value = narrowed<Real>(avx2 ? std::fma(z, stddev, mean) : z * stddev + mean);
    }
    return;
  }
  const auto fill_groups = [&](std::span<Real> values) {
    draw_in_chunks<normal_group * words_for<Real>>(
        rng, values.size() / normal_group,
        [&](const std::uint32_t* words, std::size_t first, std::size_t groups) {
          convert_groups(words, values.subspan(first * normal_group, groups * normal_group),
                         narrowed<Real>(mean), narrowed<Real>(stddev), avx2);
        });
  };
  fill_groups(out);
  // PyTorch draws uniforms for a partial last group, drops them, and redoes the last 16 values.
  if (const std::size_t partial = out.size() % normal_group; partial != 0) {
    for (std::size_t i = 0; i < partial * words_for<Real>; ++i) rng();
    fill_groups(out.last(normal_group));
  }
}

}  // namespace

void Generator::normal_(std::span<float> out, double mean, double std) {
  fill_normal(engine_, spare_normal_, out, mean, std, capability_);
}

void Generator::normal_(std::span<double> out, double mean, double std) {
  fill_normal(engine_, spare_normal_, out, mean, std, capability_);
}

void Generator::normal_(std::span<Half> out, double mean, double std) {
  fill_normal(engine_, spare_normal_, out, mean, std, capability_);
}

void Generator::normal_(std::span<BFloat16> out, double mean, double std) {
  fill_normal(engine_, spare_normal_, out, mean, std, capability_);
}

}  // namespace twistate::pytorch
