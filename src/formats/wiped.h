// A valid state that no generator gives: a crash or a bad disk has overwritten some of its words.
#pragma once

#include <string>

#include "base/fail.h"
#include "mt/window.h"

namespace twistate {

// A clause, or empty. Chance gives either sign to about one state in four billion.
template <class AnyState>
std::string sign_of_wiping(const AnyState& state) {
  const auto& words = state.state;
  for (std::size_t first = 0, end = 1; first < words.size(); first = end++) {
    while (end < words.size() && words[end] == words[first]) ++end;
    if (end - first >= 3) {
      return concat("field 'state' has ", words[first], " at every index from ", first, " to ",
                    end - 1, ", which no generator gives: these words were overwritten");
    }
  }
  if (words.back() != 0 || follows_recurrence(words)) return "";
  return "field 'state' ends in a 0 that does not follow from the other words";
}

}  // namespace twistate
