// Dirichlet: a gamma for each concentration, over their sum.
#include <algorithm>
#include <vector>

#include "base/fail.h"
#include "kernels/logarithm.h"
#include "sampling/gamma.h"
#include "twistate/overlap.h"
#include "twistate/sampling/gamma.h"
#include "variates/subnormals.h"

namespace twistate {
namespace {

// Gammas whose shape changes every time. Only their normals can be worked out in lanes.
template <class Rng>
class Gammas {
 public:
  explicit Gammas(Rng& rng) : source_(rng) {}

  // `count` gammas remain to be drawn, this one included.
  [[gnu::always_inline]] GammaParts draw(const StandardGamma& gamma, std::size_t count) {
    if (source_.left() == 0 && count >= 16) [[unlikely]] {
      source_.draw(2 * count);
      drawn_ = source_.left();
      kernel::normal(source_.words(), normals_, (drawn_ + 7) / 8 * 8, 0, 1);
    }
    return gamma(source_, [this] {
      if (source_.left() == 0) [[unlikely]] {
        return scalar::normal(draw_64_bits(source_));
      }
      source_.skip(1);
      return normals_[drawn_ - source_.left() - 1];
    });
  }

 private:
  DrawnAhead<Rng> source_;
  alignas(64) double normals_[DrawnAhead<Rng>::capacity];
  std::size_t drawn_ = 0;
};

void check(std::span<double> out, std::span<const double> concentrations) {
  require(!concentrations.empty(), "dirichlet: 'concentrations' is empty");
  double largest_sum = 0;
  for (std::size_t i = 0; i < concentrations.size(); ++i) {
    require(concentrations[i] >= 1e-300 && concentrations[i] <= 1e300,
            "dirichlet: 'concentrations'[", i, "] is ", concentrations[i],
            "; it must be from 1e-300 to 1e300");
    largest_sum += 2 * concentrations[i] + 100;
  }
  require(std::isfinite(largest_sum),
          "dirichlet: 'concentrations' are so large that their sum could overflow");
  require(out.size() % concentrations.size() == 0, "dirichlet: 'out' has ", out.size(),
          " values, which are not whole rows of ", concentrations.size());
  detail::require_apart("dirichlet", out, "concentrations", concentrations);
}

// Multiplies each gamma by uniform^(1 / concentration), over the largest such factor of its row, so
// that a row never underflows as a whole.
void lower(std::span<double> rows, double* uniforms, std::span<const double> concentrations) {
  kernel::scaled_log(uniforms, uniforms, rows.size(), 1, 0, 1);
  const std::size_t width = concentrations.size();
  for (double* row = uniforms; row != uniforms + rows.size(); row += width) {
    double largest = -HUGE_VAL;
    for (std::size_t i = 0; i < width; ++i)
      largest = std::max(largest, row[i] /= concentrations[i]);
    for (std::size_t i = 0; i < width; ++i) row[i] -= largest;
  }
  kernel::times_exp(rows.data(), uniforms, rows.size());
}

void normalise(std::span<double> row) {
  double sum = 0;
  for (const double gamma : row) sum += gamma;
  for (double& gamma : row) gamma /= sum;
}

void fill_rows(auto& rng, std::span<double> out, std::span<const double> concentrations) {
  check(out, concentrations);
  const std::size_t width = concentrations.size();
  const std::size_t batch = std::min(out.size(), std::max<std::size_t>(1, 512 / width) * width);
  const bool is_lowered = std::ranges::min(concentrations) < 1;
  std::vector<double> uniforms(is_lowered ? batch : 0);
  const Stoppable stoppable(rng, out.size());
  const std::vector<StandardGamma> shapes(concentrations.begin(), concentrations.end());
  Gammas gammas(rng);
  for (std::size_t done = 0; done < out.size(); done += batch) {
    const std::span rows = out.subspan(done, std::min(batch, out.size() - done));
    for (std::size_t i = 0; i < rows.size();) {
      for (const StandardGamma& shape : shapes) {
        if (i % 1024 == 0) stoppable.reached(done + i);
        const GammaParts parts = gammas.draw(shape, out.size() - done - i);
        if (is_lowered) uniforms[i] = parts.uniform;
        rows[i++] = parts.main;
      }
    }
    if (is_lowered) lower(rows, uniforms.data(), concentrations);
    for (std::size_t i = 0; i < rows.size(); i += width) normalise(rows.subspan(i, width));
  }
}

}  // namespace

void by_name::fill_dirichlet(Engine& rng, std::span<double> out,
                             std::span<const double> concentrations, Threads) {
  with_subnormals([&] { fill_rows(rng, out, concentrations); });
}

void by_name::fill_dirichlet(Engine64& rng, std::span<double> out,
                             std::span<const double> concentrations, Threads) {
  with_subnormals([&] { fill_rows(rng, out, concentrations); });
}

}  // namespace twistate
