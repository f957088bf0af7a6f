// Dirichlet: a gamma for each concentration, over their sum.
#include <algorithm>
#include <vector>

#include "base/fail.h"
#include "kernels/dirichlet.h"
#include "kernels/logarithm.h"
#include "sampling/gamma.h"
#include "twistate/detail/overlap.h"
#include "twistate/sampling/gamma.h"
#include "variates/subnormals.h"

namespace twistate {
namespace {

// Gammas of the shapes in turn. Unlike those of `gamma`, all attempts cost the same, so each one's
// normal can be worked out before it is known which shape it serves.
template <class Rng>
class Gammas {
 public:
  // At most `batch` values, in whole rows, are drawn at once.
  Gammas(Rng& rng, std::span<const double> shapes, std::size_t batch, bool is_lowered)
      : source_(rng), shapes_(shapes.begin(), shapes.end()), cost_(is_lowered ? 3 : 2) {
    if (batch < 16) return;
    tiled_.resize(2 * batch);
    for (std::size_t i = 0; i < batch;) {
      for (const StandardGamma& shape : shapes_) {
        tiled_[i] = shape.d;
        tiled_[batch + i++] = shape.c;
      }
    }
  }

  // `later` gammas follow these. `uniforms` gets the ones that lower them, if any is lowered.
  void draw(std::span<double> out, double* uniforms, std::size_t later, const auto& reached) {
    for (std::size_t i = 0; i < out.size();) {
      if (next_ == end_) {
        reached(i);
        prepare(out.size() - i + later);
      }
      std::size_t taken = 0;
      if (!tiled_.empty()) {
        taken = kernel::squeeze_gammas(normals_ + next_, dealt_[1] + 2 * next_, &tiled_[i],
                                       &tiled_[tiled_.size() / 2 + i], &out[i],
                                       std::min(end_ - next_, out.size() - i));
      }
      std::size_t used = taken;
      if (next_ + used < end_ && i + taken < out.size()) {
        const double u = scalar::open_unit(pair_at(dealt_[1], next_ + used));
        const StandardGamma& shape = shape_at(i + taken);
        if (shape.attempt(normals_[next_ + used++], u, out[i + taken])) ++taken;
      }
      if (cost_ == 3) std::copy_n(lowering_ + next_, taken, uniforms + i);
      next_ += used;
      i += taken;
    }
  }

 private:
  static constexpr std::size_t capacity = DrawnAhead<Rng>::capacity / 2;

  // A batch of several rows is short, and a narrow division is much quicker.
  [[nodiscard]] const StandardGamma& shape_at(std::size_t i) const {
    if (i < shapes_.size()) return shapes_[i];
    return shapes_[static_cast<std::uint32_t>(i) % static_cast<std::uint32_t>(shapes_.size())];
  }

  void prepare(std::size_t needed) {
    next_ = 0;
    source_.draw(needed * cost_);
    end_ = source_.left() / cost_;
    const std::uint32_t* words = source_.words();
    const std::size_t in_lanes = end_ / 8 * 8;
    const std::size_t paired = cost_ == 2 ? in_lanes : 0;
    if (paired != 0) kernel::deal_pairs(words, dealt_[0], dealt_[1], paired);
    for (std::size_t i = paired; i < end_; ++i) {
      std::copy_n(words + 2 * cost_ * i, 2, dealt_[0] + 2 * i);
      std::copy_n(words + 2 * cost_ * i + 2, 2, dealt_[1] + 2 * i);
      if (cost_ == 3) lowering_[i] = scalar::open_unit(pair_at(words, 3 * i + 2));
    }
    if (in_lanes != 0) kernel::normal(dealt_[0], normals_, in_lanes, 0, 1);
    for (std::size_t i = in_lanes; i < end_; ++i)
      normals_[i] = scalar::normal(pair_at(dealt_[0], i));
    source_.skip(end_ * cost_);
  }

  DrawnAhead<Rng> source_;
  // The bits of the normals, and of the uniforms.
  alignas(64) std::uint32_t dealt_[2][2 * capacity];
  alignas(64) double normals_[capacity];
  double lowering_[capacity];
  std::vector<StandardGamma> shapes_;
  std::vector<double> tiled_;  // d for each value of a batch, then c
  std::size_t cost_;           // in runs of 64 bits
  std::size_t next_ = 0;
  std::size_t end_ = 0;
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

// Multiplies each gamma by uniform^power, over the largest such factor of its row, so that a row
// never underflows as a whole.
void lower(std::span<double> rows, double* uniforms, std::span<const double> powers) {
  kernel::scaled_log(uniforms, uniforms, rows.size(), 1, 0, 1);
  const std::size_t width = powers.size();
  for (double* row = uniforms; row != uniforms + rows.size(); row += width) {
    double largest = -HUGE_VAL;
    for (std::size_t i = 0; i < width; ++i) largest = std::max(largest, row[i] *= powers[i]);
    for (std::size_t i = 0; i < width; ++i) row[i] -= largest;
  }
  kernel::times_exp(rows.data(), uniforms, rows.size());
}

void fill_rows(auto& rng, std::span<double> out, std::span<const double> concentrations) {
  check(out, concentrations);
  const std::size_t width = concentrations.size();
  const std::size_t batch = std::min(out.size(), std::max<std::size_t>(1, 512 / width) * width);
  const bool is_lowered = std::ranges::min(concentrations) < 1;
  std::vector<double> uniforms(is_lowered ? batch : 0), powers(is_lowered ? width : 0);
  for (std::size_t i = 0; i < powers.size(); ++i) {
    powers[i] = concentrations[i] < 1 ? 1 / concentrations[i] : 0;
  }
  const Stoppable stoppable(rng, out.size());
  Gammas gammas(rng, concentrations, batch, is_lowered);
  for (std::size_t done = 0; done < out.size(); done += batch) {
    const std::span rows = out.subspan(done, std::min(batch, out.size() - done));
    gammas.draw(rows, uniforms.data(), out.size() - done - rows.size(),
                [&](std::size_t i) { stoppable.reached(done + i); });
    if (is_lowered) lower(rows, uniforms.data(), powers);
    kernel::divide_by_sums(rows.data(), rows.size(), width);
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
