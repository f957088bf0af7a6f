// Weighted choice by Walker's alias method.
#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/unsigned128.h"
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

  // The values that the engine's block holds whole, up to one whose column may be drawn again.
  template <class Rng>
  static std::size_t choose_buffered(Rng& rng, std::span<std::uint64_t> out,
                                     const WeightTable& table) {
    using Word = typename Rng::result_type;
    using Product = std::conditional_t<sizeof(Word) == 4, std::uint64_t, Unsigned128>;
    constexpr std::size_t cost = 1 + words_for<double, Rng>;
    const std::uint64_t size = table.size();
    if (size == 1 || size > Rng::max() || EngineAccess::buffered_words(rng) == 0) return 0;
    const WeightTable::Column* const columns = table.columns_.data();
    const auto words = peek_words(rng);
    const std::size_t count = std::min(out.size(), words.size() / cost);
    std::size_t done = 0;
    for (const Word* at = words.data(); done < count; ++done, at += cost) {
      const Product product = Product{at[0]} * size;
      if (static_cast<Word>(product) < size) break;
      const std::uint64_t steps =
          cost == 3 ? std::uint64_t{at[1]} >> 5 << 26 | at[cost - 1] >> 6 : at[1] >> 11;
      out[done] = toss(columns, static_cast<std::uint64_t>(product >> Rng::word_size),
                       static_cast<double>(static_cast<std::int64_t>(steps)) * 0x1p-53);
    }
    EngineAccess::consume(rng, done * cost);
    return done;
  }

  static void fill(auto& rng, std::span<std::uint64_t> out, const WeightTable& table) {
    const Stoppable stoppable(rng, out.size());
    for (std::size_t done = 0; done < out.size();) {
      stoppable.reached(done);
      out[done++] = choose(rng, table);
      done += choose_buffered(rng, out.subspan(done), table);
    }
  }
};

WeightTable::WeightTable(std::span<const double> weights)
    : columns_(with_subnormals([&] { return WeightTableAccess::build(weights); })) {}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_CHOICE(Rng)                                                             \
  std::uint64_t choice(Rng& rng, const WeightTable& table) {                                    \
    return WeightTableAccess::choose(rng, table);                                               \
  }                                                                                             \
  void fill_choice(Rng& rng, std::span<std::uint64_t> out, const WeightTable& table, Threads) { \
    WeightTableAccess::fill(rng, out, table);                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_CHOICE(Engine)
TWISTATE_DEFINE_CHOICE(Engine64)

}  // namespace twistate
