// Whether every rank left its file, and whether one is a copy of another's.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace twistate::cli {

// The files of one save, whose paths differ only in the rank.
struct RankFiles {
  std::string pattern;  // with * for the rank
  std::size_t found;
  std::optional<std::uint64_t> expected;  // empty if a missing last rank would not show
};

struct RankReport {
  std::vector<RankFiles> saves{};
  std::map<std::string, std::string> incomplete{};  // messages, by path or pattern
  // By path, the ranks in the names of its streams. They count where no file is named for a rank.
  std::map<std::string, std::set<std::uint64_t>> inner_ranks{};
  std::set<std::string> gathered{};  // the files of which they did
};

// `names` are all files below `root`, and `holders` those that have or should have a state.
// `ranks` is the user's count; without it, what Trainer or torch.distributed.checkpoint recorded.
void check_ranks(RankReport& report, const std::string& root, const std::set<std::string>& names,
                 const std::set<std::string>& holders, std::optional<std::uint64_t> ranks);

// Reports each of the `folders` below `root` that is a step without a state, though others have
// one.
void check_steps(RankReport& report, const std::string& root, const std::set<std::string>& folders,
                 const std::set<std::string>& holders);

// A rank of torch.distributed.checkpoint with nothing to save leaves an empty file, which the
// metadata does not name.
bool is_idle_distcp(const std::string& path);

using Paths = std::vector<std::string>;

// The groups of files that have the same bytes: within a step, or as different ranks of any steps.
// A rank that stays the same while half of them move on may be idle, and only gets a warning.
std::vector<Paths> find_copies(const std::vector<Paths>& steps);

}  // namespace twistate::cli
