#include "dialects/r/weighted_sample.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/progress.h"
#include "dialects/r/index.h"
#include "dialects/r/variates.h"
#include "engine/words.h"
#include "variates/alias.h"
#include "variates/sum_search.h"

namespace twistate::r {
namespace {

struct Outcome {
  double share;
  std::int64_t number;
};
using Outcomes = std::vector<Outcome>;

Outcomes normalise(std::span<const double> weights, std::size_t positives_needed) {
  const double total = checked_total("sample", weights, positives_needed);
  Outcomes outcomes(weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    outcomes[i] = {weights[i] / total, static_cast<std::int64_t>(i + 1)};
  }
  return outcomes;
}

// The heap has its smallest share on top. Ties go to the parent, then to the left child.
void sift_down(std::span<Outcome> heap, std::size_t parent) {
  for (std::size_t child = 2 * parent + 1; child < heap.size(); child = 2 * parent + 1) {
    if (child + 1 < heap.size()) child += heap[child + 1].share < heap[child].share ? 1 : 0;
    if (heap[parent].share <= heap[child].share) return;
    std::swap(heap[parent], heap[child]);
    parent = child;
  }
}

// The textbook heapsort. No other sort, std::sort_heap included, leaves equal shares in R's order.
void sort_largest_first(std::span<Outcome> outcomes) {
  for (std::size_t parent = outcomes.size() / 2; parent-- > 0;) sift_down(outcomes, parent);
  for (std::size_t end = outcomes.size() - 1; end > 0; --end) {
    if (end % bulk_stride == 0) report_progress("sorting", outcomes.size() - end, outcomes.size());
    std::swap(outcomes[0], outcomes[end]);
    sift_down(outcomes.first(end), 0);
  }
}

// The first outcome whose running sum reaches the target, or else the last. Those with the number 0
// are gone, and have no share.
std::size_t first_to_reach(std::span<const Outcome> outcomes, double target) {
  double sum = 0;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    sum += outcomes[i].share;
    if (sum >= target && outcomes[i].number != 0) return i;
  }
  std::size_t last = outcomes.size() - 1;
  while (outcomes[last].number == 0) --last;
  return last;
}

void by_inversion(Engine& rng, std::span<std::int64_t> out, Outcomes outcomes) {
  sort_largest_first(outcomes);
  if (out.size() < 4) {
    for (std::int64_t& value : out)
      value = outcomes[first_to_reach(outcomes, draw_uniform(rng))].number;
    return;
  }
  std::vector<double> sums(outcomes.size(), outcomes[0].share);
  for (std::size_t i = 1; i < sums.size(); ++i) sums[i] = sums[i - 1] + outcomes[i].share;
  const SumSearch<std::less<>> search(sums, out.size());
  for (std::int64_t& value : Watched(rng, out)) value = outcomes[search(draw_uniform(rng))].number;
}

// A binary tree of the shares' sums. It rounds otherwise than R does, so it answers only where the
// target is clear of both ends of a share.
class ShareTree {
 public:
  explicit ShareTree(const Outcomes& outcomes)
      : leaves_(std::bit_ceil(outcomes.size())), sums_(2 * leaves_) {
    for (std::size_t i = 0; i < outcomes.size(); ++i) sums_[leaves_ + i] = outcomes[i].share;
    for (std::size_t node = leaves_; --node > 0;)
      sums_[node] = sums_[2 * node] + sums_[2 * node + 1];
  }

  [[nodiscard]] std::optional<std::size_t> find(double target) const {
    const double margin = static_cast<double>(leaves_) * 0x1p-50 * sums_[1];
    std::size_t node = 1;
    while (node < leaves_) {
      const double passed[] = {0, sums_[2 * node]};
      const std::size_t side = passed[1] < target ? 1 : 0;
      target -= passed[side];
      node = 2 * node + side;
    }
    if (target > margin && sums_[node] - target > margin) return node - leaves_;
    return std::nullopt;
  }

  void remove(std::size_t index) {
    double sum = 0;
    for (std::size_t node = leaves_ + index; node > 0; node /= 2) {
      sums_[node] = sum;
      sum += sums_[node ^ 1];
    }
  }

 private:
  std::size_t leaves_;
  std::vector<double> sums_;
};

// R adds the shares up afresh for each draw.
void without_replacement(Engine& rng, std::span<std::int64_t> out, Outcomes outcomes) {
  sort_largest_first(outcomes);
  std::optional<ShareTree> tree;
  if (out.size() >= 64) tree.emplace(outcomes);
  std::span<Outcome> left = outcomes;
  double left_share = 1;
  for (std::int64_t& value : Watched(rng, out, nullptr, 1 + bulk_stride / left.size())) {
    const double target = left_share * draw_uniform(rng);
    const std::optional<std::size_t> found = tree ? tree->find(target) : std::nullopt;
    const std::size_t chosen = found ? *found : first_to_reach(left, target);
    value = left[chosen].number;
    left_share -= left[chosen].share;
    if (tree) {
      tree->remove(chosen);
      left[chosen] = {};
    } else {
      std::copy_backward(left.data(), &left[chosen], &left[chosen] + 1);
      left = left.subspan(1);
    }
  }
}

// A unit column of Walker's table: its own outcome up to `own_share`, and `alias` above.
struct Column {
  double own_share;
  std::size_t alias;
};

void by_alias(Engine& rng, SampleKind kind, std::span<std::int64_t> out, const Outcomes& outcomes) {
  std::vector<Column> columns(outcomes.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i] = {outcomes[i].share * static_cast<double>(columns.size()), i};
  }
  pair_columns<AliasOrder::first_first>(
      columns, [](double giver, double taker) { return giver + (taker - 1); });
  for (std::int64_t& value : Watched(rng, out)) {
    double point = 0;
    std::size_t column = 0;
    if (kind == SampleKind::rounding) {
      point = draw_uniform(rng) * static_cast<double>(columns.size());
      column = static_cast<std::size_t>(point);
    } else {
      column = draw_index(rng, kind, columns.size());
      point = static_cast<double>(column) + draw_uniform(rng);
    }
    const bool is_own = point < columns[column].own_share + static_cast<double>(column);
    value = static_cast<std::int64_t>((is_own ? column : columns[column].alias) + 1);
  }
}

// R's rule: over 200 outcomes have more than a tenth of an even share.
bool suits_alias_method(const Outcomes& outcomes) {
  const auto count = static_cast<double>(outcomes.size());
  return std::count_if(outcomes.begin(), outcomes.end(), [count](const Outcome& outcome) {
           return count * outcome.share > 0.1;
         }) > 200;
}

}  // namespace

double checked_total(const char* call, std::span<const double> weights,
                     std::size_t positives_needed) {
  require(weights.size() <= std::numeric_limits<std::int32_t>::max(), call,
          ": prob must have fewer than 2^31 weights, not ", weights.size());
  double total = 0;
  std::size_t positives = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    require(std::isfinite(weights[i]) && weights[i] >= 0, call, ": prob[", i,
            "] must be finite and at least 0, not ", weights[i]);
    total += weights[i];
    positives += weights[i] > 0 ? 1 : 0;
  }
  require(positives >= positives_needed, call, ": prob has ", positives,
          " positive weights, but needs ", positives_needed);
  return total;
}

void sample_by_weight(Engine& rng, SampleKind kind, std::span<std::int64_t> out, bool replace,
                      std::span<const double> weights) {
  Outcomes outcomes = normalise(weights, replace || out.empty() ? 1 : out.size());
  if (!replace) {
    without_replacement(rng, out, std::move(outcomes));
  } else if (suits_alias_method(outcomes)) {
    by_alias(rng, kind, out, outcomes);
  } else {
    by_inversion(rng, out, std::move(outcomes));
  }
}

}  // namespace twistate::r
