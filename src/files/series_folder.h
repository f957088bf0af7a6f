// The files of a series: their names, and which may be removed.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "twistate/binary_checkpoint.h"

namespace twistate {

// One try at saving a step. Each has files of its own, so no shard is ever written over, and none
// that a killed job left can complete a later try.
struct Save {
  std::uint64_t step;
  std::uint64_t attempt;
  int shards;

  auto operator<=>(const Save&) const = default;

  // Such as step-0000000100.try-1.shard-2-of-4.safetensors.
  [[nodiscard]] std::string name(int shard) const;
  [[nodiscard]] std::string path(const std::string& folder, int shard) const;
};

// A shard holds the name that it was written under, and what sets its save apart from one of the
// same name in another folder.
inline constexpr const char* name_label = "series.file";
inline constexpr const char* run_label = "series.run";

// Empty if there is none.
std::string label_of(const CheckpointReader& shard, const std::string& key);

struct ListedSave {
  Save save;
  std::string missing;  // says which shards are; empty if none is
  bool is_false_start;  // it lacks shards, and is marked as a first save
};

struct Listing {
  std::vector<ListedSave> saves;        // newest first
  std::vector<std::string> unfinished;  // paths of the temporary files of shards
  std::vector<std::string> marks;       // paths of the marks of first saves
};

// A missing folder is empty.
Listing list_series(const std::string& folder);

void make_folder(const std::string& folder);

// An empty file marks a save that had no other to build on, until all its shards are on the disk.
// So a loss of files can never make a folder look as if it had had no whole step.
// Gives the path of the mark.
std::string mark_as_first(const std::string& folder, const Save& save);
void remove_marks(const std::string& folder, const std::vector<std::string>& paths);

// Leaves a link, and a file that may be sound but is not that shard.
void remove_shard(const std::string& folder, const Save& save, int shard);

}  // namespace twistate
