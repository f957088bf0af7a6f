// The steps of two series, compared whatever ranks and tries saved them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "folders/folder.h"
#include "twistate/compare.h"
#include "twistate/series.h"

namespace twistate::cli {

// By name, such as "run/step-0000000050.*", with the step's number.
std::map<std::string, std::uint64_t> steps_in(const Folder& folder);

struct FoundStep {
  std::optional<SavedStep> saved{};  // its newest whole try
  bool has_failed = false;           // some try is not whole
  std::set<std::string> files{};     // the names of those that these two account for
};

FoundStep find_step(const Folder& folder, const std::string& name, std::uint64_t step,
                    Failures& failures);

// The streams and other generators that are left to compare, and the verdicts on the arrays.
struct StepPair {
  Contents a{}, b{};
  std::map<std::string, ArrayDiff, std::less<>> arrays{};
};

// Of an array of streams, only the first row that differs is among the streams. Empty if neither
// step has anything that `patterns` select.
std::optional<StepPair> pair_steps(const SavedStep& a, const SavedStep& b,
                                   const std::vector<std::string>& patterns);

}  // namespace twistate::cli
