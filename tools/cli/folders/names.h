// What the name of a file in a folder says of it. Paths are relative to the folder.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace twistate::cli {

// Hidden, temporary or a backup, and so no part of a checkpoint. Files and folders alike.
bool is_ignored(const std::string& name);

// Whether a file holds a state.
enum class Prospect {
  never,     // a tokenizer, an image, source code: not even opened
  log,       // or a table, or settings: it counts only if it is a state and no more
  unlikely,  // weights, an optimizer: if it cannot be read, nothing is amiss
  unknown,   // its bytes must tell
  possible,  // it is named for a state, or is a container that may hold one
  certain,   // Trainer and Accelerate give that name to nothing else
};
Prospect prospect_of(const std::string& path);

// With "#" for each number, so that the files of all ranks and steps come out alike.
std::string without_numbers(std::string_view path);

// Which moment of a run the path belongs to, such as "checkpoint-500"; empty if it does not say.
struct Step {
  std::string label;
  std::string folder;  // that is named for it; empty if only the file is
};
Step step_of(const std::string& path);

bool is_series_shard(const std::string& path);
// Of torch.distributed.checkpoint.
bool is_distcp(const std::string& path);

// A path, cut at a number.
struct NumberedPath {
  std::string before;
  std::uint64_t number;
  std::string after;
};
std::optional<NumberedPath> rank_in(const std::string& path);
// Of a file that is not named for a step.
std::optional<NumberedPath> last_number_in(const std::string& path);

// Where one file has the states of all ranks: the 2 of "rng/2/numpy" or of "rng/rank_2/numpy".
std::optional<std::uint64_t> rank_of_stream(const std::string& stream);

}  // namespace twistate::cli
