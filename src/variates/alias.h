// The table of Walker's alias method, by Vose's construction (IEEE TSE 17(9), 1991).
#pragma once

#include <cstddef>
#include <vector>

namespace twistate {

enum class AliasOrder { last_first, first_first };

// Tops up each column whose `own_share` is below 1, in that order, from the last column that has
// more, which becomes its `alias`. `left_over(giver, taker)` rounds giver + taker - 1.
template <AliasOrder Order, class Column, class LeftOver>
void pair_columns(std::vector<Column>& columns, const LeftOver& left_over) {
  std::vector<std::size_t> light;
  std::vector<std::size_t> heavy;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    (columns[i].own_share < 1 ? light : heavy).push_back(i);
  }
  for (std::size_t first = 0; first < light.size() && !heavy.empty();) {
    Column& taker = columns[Order == AliasOrder::last_first ? light.back() : light[first++]];
    if (Order == AliasOrder::last_first) light.pop_back();
    taker.alias = heavy.back();
    double& share = columns[heavy.back()].own_share;
    share = left_over(share, taker.own_share);
    if (share < 1) {
      light.push_back(heavy.back());
      heavy.pop_back();
    }
  }
}

}  // namespace twistate
