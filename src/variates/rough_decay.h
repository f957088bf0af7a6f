// exp(-x) from a table, for tests that seldom need its last digits.
#pragma once

#include <array>
#include <cstddef>

namespace twistate {

inline constexpr int decay_steps = 64;  // to a unit of x
inline constexpr int decay_reach = 10;

// exp(-i / decay_steps), and a billionth more.
inline constexpr auto decay_table = [] {
  std::array<double, decay_reach * decay_steps + 2> table{1 + 1e-9};
  for (std::size_t i = 1; i < table.size(); ++i) table[i] = table[i - 1] * 0.9844964370054085;
  return table;
}();

// Right to 1.3 parts in 10,000, for x above -1 / decay_steps and below decay_reach.
inline double rough_decay(double x) {
  const int step = static_cast<int>(x * decay_steps);
  return decay_table[static_cast<unsigned>(step)] * (1 - x + step * (1.0 / decay_steps));
}

}  // namespace twistate
