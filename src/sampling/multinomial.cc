// Multinomial counts. A row of few trials draws a category for each. Any other is split in two by a
// binomial draw, and so are its parts, down a balanced tree.
#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

#include "engine/words.h"
#include "sampling/counts.h"
#include "twistate/detail/overlap.h"
#include "twistate/sampling/counts.h"

namespace twistate {
namespace {

// A binomial draw costs about as much as this many categories.
constexpr std::size_t trials_for_a_split = 12;

// Node 1 is the root, and node i has children 2 i and 2 i + 1. Of n categories, category j is node
// n + j. Weights are in units of the heaviest, so that no sum overflows.
std::vector<double> weigh_nodes(std::span<const double> weights) {
  const std::size_t size = weights.size();
  for (std::size_t i = 0; i < size; ++i) {
    require(weights[i] >= 0 && weights[i] <= std::numeric_limits<double>::max(),
            "multinomial: 'weights'[", i, "] is ", weights[i],
            "; it must be finite and not negative");
  }
  const double heaviest = *std::max_element(weights.begin(), weights.end());
  require(heaviest > 0, "multinomial: 'weights' are all zero");
  std::vector<double> nodes(2 * size);
  for (std::size_t i = 0; i < size; ++i) nodes[size + i] = weights[i] / heaviest;
  for (std::size_t i = size - 1; i > 0; --i) nodes[i] = nodes[2 * i] + nodes[2 * i + 1];
  return nodes;
}

// Gives each category, in order, its share of the numbers below 2^63.
class Categories {
 public:
  explicit Categories(std::span<const double> nodes)
      : ends_(nodes.size() / 2),
        shift_(63 - std::min<unsigned>(std::bit_width(ends_.size()) + 2, 22)),
        guide_(whole >> shift_) {
    const auto weights = nodes.subspan(ends_.size());
    const double scale = static_cast<double>(whole) / nodes[1];
    std::uint64_t end = 0;
    for (std::size_t i = 0; i < ends_.size(); ++i) {
      ends_[i] = end += static_cast<std::uint64_t>(weights[i] * scale);
    }
    // The heaviest takes up the rounding, so that a weight of zero stays impossible.
    const auto heaviest = std::max_element(weights.begin(), weights.end()) - weights.begin();
    for (std::uint64_t& later : std::span(ends_).subspan(heaviest)) later += whole - end;
    std::size_t category = 0;
    for (std::size_t cell = 0; cell < guide_.size(); ++cell) {
      while (ends_[category] <= std::uint64_t{cell} << shift_) ++category;
      guide_[cell] = category;
    }
  }

  // Adds `count` trials to `row`.
  void tally(const auto* words, std::size_t count, std::int64_t* row) const {
    const std::uint64_t* const ends = ends_.data();
    const std::size_t* const guide = guide_.data();
    const unsigned shift = shift_;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t point = pair_at(words, i) >> 1;
      std::size_t category = guide[point >> shift];
      category += point >= ends[category] ? 1 : 0;  // a first step without a branch
      while (point >= ends[category]) [[unlikely]] {
          ++category;
        }
      ++row[category];
    }
  }

 private:
  static constexpr std::uint64_t whole = std::uint64_t{1} << 63;

  std::vector<std::uint64_t> ends_;
  unsigned shift_;
  std::vector<std::size_t> guide_;  // the first category in each cell of 2^shift_ numbers
};

template <class Rng>
void fill_by_trials(Rng& rng, std::span<std::int64_t> out, std::size_t trials,
                    std::span<const double> nodes) {
  constexpr std::size_t stride = words_for<double, Rng>;
  const std::size_t size = nodes.size() / 2;
  const Categories categories(nodes);
  std::int64_t* row = out.data();
  std::size_t made = 0;  // of this row's trials
  const auto tally = [&](const auto* words, std::size_t, std::size_t count) {
    while (count > 0) {
      const std::size_t now = std::min(count, trials - made);
      categories.tally(words, now, row);
      words += stride * now;
      count -= now;
      made += now;
      if (made == trials) {
        made = 0;
        row += size;
      }
    }
  };
  // Clearing a row may be more work than its trials.
  const std::size_t work = std::max(size, trials);
  const std::size_t rows = out.size() / size;
  const std::size_t rows_at_once = Stoppable::default_stride / work + 1;
  const Stoppable stoppable(rng, rows * work);
  for (std::size_t done = 0; done < rows; done += rows_at_once) {
    stoppable.reached(done * work);
    const std::size_t now = std::min(rows_at_once, rows - done);
    std::fill_n(&out[done * size], now * size, 0);
    draw_in_chunks<stride>(rng, now * trials, tally);
  }
}

// Each node in turn draws the count of its lighter child, whose chance keeps all its digits.
[[gnu::flatten]] void fill_by_splits(auto& rng, std::span<std::int64_t> out, std::int64_t trials,
                                     std::span<const double> nodes) {
  const std::size_t size = nodes.size() / 2;
  std::vector<double> chances(size);
  std::vector<std::size_t> lighter(size);
  for (std::size_t i = 1; i < size; ++i) {
    lighter[i] = nodes[2 * i + 1] < nodes[2 * i] ? 2 * i + 1 : 2 * i;
    chances[i] = nodes[i] > 0 ? nodes[lighter[i]] / nodes[i] : 0;
  }
  std::vector<std::int64_t> totals(2 * size, trials);
  const auto split = [&](std::size_t node, std::int64_t drawn) {
    totals[lighter[node]] = drawn;
    totals[lighter[node] ^ 1] = totals[node] - drawn;
  };
  // From this node on, a level is drawn at once, into the row.
  constexpr std::size_t first_wide = std::bit_ceil(counts::least_for_batch);
  const Stoppable stoppable(rng, out.size());
  for (std::size_t done = 0; done < out.size(); done += size) {
    stoppable.reached(done);
    const std::span row = out.subspan(done, size);
    for (std::size_t i = 1; i < std::min(size, first_wide); ++i) {
      split(i, counts::draw_count(rng, counts::Binomial{totals[i], chances[i]}));
    }
    for (std::size_t first = first_wide; first < size; first *= 2) {
      const std::span drawn = row.first(std::min(first, size - first));
      counts::fill_valid_binomials(rng, drawn, &totals[first], &chances[first]);
      for (std::size_t i = 0; i < drawn.size(); ++i) split(first + i, drawn[i]);
    }
    std::copy_n(&totals[size], size, row.begin());
  }
}

void fill_rows(auto& rng, std::span<std::int64_t> out, std::int64_t trials,
               std::span<const double> weights) {
  require(!weights.empty(), "multinomial: 'weights' is empty");
  require(trials >= 0 && trials <= counts::most_trials, "multinomial: 'trials' is ", trials,
          "; it must be from 0 to 2^52");
  require(out.size() % weights.size() == 0, "multinomial: 'out' has ", out.size(),
          " elements; it must hold whole rows of ", weights.size());
  detail::require_apart("multinomial", out, "weights", weights);
  with_subnormals([&] {
    const std::vector<double> nodes = weigh_nodes(weights);
    if (static_cast<std::uint64_t>(trials) <= trials_for_a_split * (weights.size() - 1)) {
      fill_by_trials(rng, out, static_cast<std::size_t>(trials), nodes);
    } else {
      fill_by_splits(rng, out, trials, nodes);
    }
  });
}

}  // namespace

void by_name::fill_multinomial(Engine& rng, std::span<std::int64_t> out, std::int64_t trials,
                               std::span<const double> weights, Threads) {
  fill_rows(rng, out, trials, weights);
}

void by_name::fill_multinomial(Engine64& rng, std::span<std::int64_t> out, std::int64_t trials,
                               std::span<const double> weights, Threads) {
  fill_rows(rng, out, trials, weights);
}

}  // namespace twistate
