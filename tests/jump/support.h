// What the jump tests share.
#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "support/support.h"

namespace twistate::test {

// The rows of a table in tests/fixtures/jump, without its heading.
inline std::vector<std::istringstream> recorded_rows(const std::string& name) {
  std::istringstream lines(read_fixture("jump/" + name));
  std::vector<std::istringstream> rows;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('#')) rows.emplace_back(line);
  }
  REQUIRE(!rows.empty());
  return rows;
}

inline State state_after(std::uint64_t seed, std::size_t words) {
  return engine_after(seed, words).snapshot();
}

// A state at position 0 whose first word no earlier state leads to.
inline State orphan_state() {
  State state = state_after(9, 1);
  state.left = 625;
  state.next = 0;
  state.state[0] ^= 0x12345;
  return state;
}

}  // namespace twistate::test
