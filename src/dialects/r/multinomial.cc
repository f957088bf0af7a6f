// rmultinom: each category takes a binomial share of the trials that are left.
#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "base/fail.h"
#include "dialects/r/binomial.h"
#include "dialects/r/binomial_quantile.h"
#include "dialects/r/rough_binomials.h"
#include "dialects/r/variates.h"
#include "dialects/r/weighted_sample.h"
#include "engine/words.h"
#include "twistate/r.h"
#include "variates/attempts.h"

namespace twistate::r {
namespace {

// A table's verdict on one attempt at a time.
struct LookedUpInversion {
  static constexpr std::size_t uniforms_per_attempt = 1;

  explicit LookedUpInversion(const Trials& trials) : table(Inversion(trials), 128) {}

  [[gnu::always_inline]] std::int64_t attempt(const double* uniform) const {
    double verdict = 0;
    table.judge(uniform, 1, &verdict);
    return verdict == kernel::doubtful ? table.attempt(uniform)
                                       : static_cast<std::int64_t>(verdict);
  }

  TabledInversion<Inversion> table;
};

// The binomials of one category. The same numbers of trials reach it again and again, so it can
// keep their set-up.
class Category {
 public:
  // `chance` is its share of those that are left, and `slots` 0 or a power of two.
  Category(double chance, std::size_t slots)
      : chance_(chance), trials_(0, chance), log_q_(std::log(trials_.q)), slots_(slots) {}

  std::int64_t draw(Engine& rng, std::int64_t size) {
    if (chance_ == 0) return 0;
    if (chance_ >= 1) return size;
    const auto uniform = [&rng] { return draw_uniform(rng); };
    const auto successes = [&](const auto& method) __attribute__((always_inline)) {
      const std::int64_t count = draw_count(method, uniform);
      return trials_.counts_failures ? size - count : count;
    };
    trials_.n = static_cast<double>(size);
    if (!slots_.empty()) {
      Slot& slot = slots_[static_cast<std::size_t>(size) & (slots_.size() - 1)];
      if (slot.size == 0) set_up(slot, size);
      if (slot.size == size) return slot.btpe ? successes(*slot.btpe) : successes(*slot.inversion);
    }
    if (trials_.needs_quantile()) {
      return static_cast<std::int64_t>(upper_binomial_quantile(uniform(), trials_.n, chance_));
    }
    if (trials_.is_inverted()) return successes(RoughInversion{trials_, log_q_});
    const RoughBtpe btpe(trials_, triangle_share_);
    if (triangle_share_ == 0) triangle_share_ = btpe.triangle_share();
    return successes(btpe);
  }

 private:
  // It belongs to the first size that asks for it, which is probably a common one.
  struct Slot {
    std::int64_t size = 0;
    std::unique_ptr<LookedUpInversion> inversion;
    std::optional<Btpe<BtpeRules>> btpe;
  };

  void set_up(Slot& slot, std::int64_t size) const {
    if (trials_.needs_quantile()) return;
    if (trials_.is_inverted()) {
      slot.inversion = std::make_unique<LookedUpInversion>(trials_);
    } else {
      slot.btpe.emplace(size, trials_.p);
    }
    slot.size = size;
  }

  double chance_;
  Trials trials_;
  double log_q_;
  double triangle_share_ = 0;
  std::vector<Slot> slots_;
};

// Enough for the usual numbers of trials that reach a category, if they would repay their set-up.
std::size_t slots_for(double size, double reach, double share, std::size_t draws) {
  const double deviation = std::sqrt(size * std::max(0.0, reach * (1 - reach)));
  const std::size_t slots = std::bit_ceil(static_cast<std::size_t>(5 * deviation) + 1);
  const std::size_t uses_needed = Trials(size, share).is_inverted() ? 64 : 8;
  return size * share >= 1 && slots * uses_needed <= draws ? slots : 0;
}

// All but the last, which takes what is left. R sums the shares in long doubles.
std::vector<Category> categories_of(std::span<const double> prob, double size, std::size_t draws) {
  const double total = checked_total("rmultinom", prob, 1);
  require(std::isfinite(total), "rmultinom: prob must have a finite sum");
  long double left = 0;
  for (const double weight : prob) left += weight / total;

  std::vector<Category> categories;
  categories.reserve(prob.size() - 1);
  for (const double weight : prob.first(prob.size() - 1)) {
    const double share = weight / total;
    const std::size_t slots = slots_for(size, static_cast<double>(left), share, draws);
    // All of them must fit the processor's caches.
    categories.emplace_back(share == 0 ? 0 : static_cast<double>(share / left),
                            slots <= 16384 / prob.size() ? slots : 0);
    left -= share;
  }
  return categories;
}

}  // namespace

void Generator::rmultinom(std::span<std::int64_t> out, double size, std::span<const double> prob) {
  require(size > -1 && size < 0x1p31, "rmultinom: size must be from 0 to 2^31 - 1, not ", size);
  require(!prob.empty(), "rmultinom: prob must not be empty");
  const std::size_t width = prob.size();
  require(out.size() % width == 0, "rmultinom: 'out' has ", out.size(),
          " elements, which is no multiple of prob's ", width);
  detail::require_apart("rmultinom", out, "prob", prob);
  std::vector<Category> categories = categories_of(prob, std::trunc(size), out.size() / width);

  const Stoppable stoppable(engine_, out.size());
  for (std::size_t done = 0; done < out.size(); done += width) {
    stoppable.reached(done);
    const std::span counts = out.subspan(done, width);
    auto left = static_cast<std::int64_t>(size);
    std::size_t i = 0;
    for (; i + 1 < width && left > 0; ++i) left -= counts[i] = categories[i].draw(engine_, left);
    for (; i + 1 < width; ++i) counts[i] = 0;
    counts.back() = left;
  }
}

}  // namespace twistate::r
