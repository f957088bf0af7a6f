// Weighted choice by Walker's alias method.
#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "twistate/shuffle.h"
#include "variates/alias.h"
#include "variates/bounded.h"
#include "variates/subnormals.h"

namespace twistate {

struct WeightTableAccess {
  using Columns = std::vector<WeightTable::Column>;

  // Each weight as a multiple of the average. Every alias starts as the heaviest index, so that a
  // column which rounding leaves without a partner can never yield a zero weight.
  static Columns unpaired_columns(std::span<const double> weights) {
    require(!weights.empty(), "choice: 'weights' is empty");
    for (std::size_t i = 0; i < weights.size(); ++i) {
      require(weights[i] >= 0 && std::isfinite(weights[i]), "choice: 'weights'[", i, "] is ",
              weights[i], "; it must be finite and not negative");
    }
    const auto heaviest = std::max_element(weights.begin(), weights.end());
    require(*heaviest > 0, "choice: 'weights' are all zero");

    double total = 0;  // in units of the heaviest, so that it cannot overflow
    for (const double weight : weights) total += weight / *heaviest;
    const double scale = static_cast<double>(weights.size()) / total;
    Columns columns;
    columns.reserve(weights.size());
    for (const double weight : weights) {
      columns.push_back(
          {weight / *heaviest * scale, static_cast<std::uint64_t>(heaviest - weights.begin())});
    }
    return columns;
  }

  static Columns build(std::span<const double> weights) {
    Columns columns = unpaired_columns(weights);
    pair_columns<AliasOrder::last_first>(
        columns, [](double giver, double taker) { return (giver + taker) - 1; });
    // A share below the coin's resolution must not depend on whether subnormals are flushed.
    for (WeightTable::Column& column : columns) {
      if (column.own_share < 0x1p-54) column.own_share = 0;
    }
    return columns;
  }

  // Without a branch, which would be wrong half the time.
  static std::uint64_t toss(const WeightTable::Column* columns, std::uint64_t index, double u) {
    const WeightTable::Column& column = columns[index];
    return column.alias ^ ((column.alias ^ index) & (0 - std::uint64_t{u < column.own_share}));
  }

  static std::uint64_t choose(auto& rng, const WeightTable& table) {
    const std::uint64_t index = draw_up_to(rng, table.size() - 1);
    return toss(table.columns_.data(), index, twistate::uniform(rng));
  }
};

WeightTable::WeightTable(std::span<const double> weights)
    : columns_(with_subnormals([&] { return WeightTableAccess::build(weights); })) {}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_CHOICE(Rng)                                                                \
  std::uint64_t choice(Rng& rng, const WeightTable& table) {                                       \
    return WeightTableAccess::choose(rng, table);                                                  \
  }                                                                                                \
  void fill_choice(Rng& rng, std::span<std::uint64_t> out, const WeightTable& table, Threads) {    \
    for (std::uint64_t & index : Watched(rng, out)) index = WeightTableAccess::choose(rng, table); \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_CHOICE(Engine)
TWISTATE_DEFINE_CHOICE(Engine64)

}  // namespace twistate
