// The inside of a SavedStep.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "files/series_folder.h"
#include "twistate/series.h"

namespace twistate {

using ShardArrays = std::map<std::string, ArrayInfo, std::less<>>;

struct SavedStep::Index {
  std::string folder;
  Save save;
  std::vector<ShardArrays> arrays;  // of each shard

  // Starts a message.
  [[nodiscard, gnu::visibility("hidden")]] std::string place(std::string_view array) const;
};

}  // namespace twistate
