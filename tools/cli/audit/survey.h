// What audit reads: the streams of each moment of a run, and what is missing or unreadable.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "arguments.h"
#include "folders/folder.h"
#include "folders/ranks.h"
#include "twistate/series.h"

namespace twistate::cli {

// One step of a folder, and what a resume that went no further would do.
struct SeriesReport {
  std::string folder;
  std::uint64_t step;
  std::optional<SavedStep> resumed;
  std::vector<SkippedStep> skipped;

  [[nodiscard]] bool is_complete() const { return resumed && resumed->step() == step; }
};

// The streams of one moment of a run. Those of another would only repeat them.
struct Moment {
  Contents all{};  // named "file", or "file:stream" if the file has names
  std::vector<std::string> paths{};
  // The index in `paths` of each name's file, and of each array's.
  std::map<std::string, std::size_t, std::less<>> owners{};

  [[nodiscard]] std::size_t owner(const std::string& name) const {
    const auto found = owners.find(name);
    return found != owners.end() ? found->second : owners.at(name.substr(0, name.rfind('/')));
  }
};

struct Survey {
  const Arguments& arguments;
  bool has_streams;  // or only whether files are whole
  std::optional<std::uint64_t> ranks;
  std::size_t files = 0, streams = 0, streams64 = 0, others = 0, bookmarks = 0;
  std::map<std::string, Moment> moments{};
  std::set<std::string> used_patterns{};
  Failures failures{};
  std::vector<SeriesReport> series{};
  RankReport rank_report{};
  std::vector<std::string> passed_over{};
  std::vector<std::vector<std::string>> copies{};
};

// Reads each FILE, be it a file, a folder or a series.
Survey read_files(const Arguments& arguments);

}  // namespace twistate::cli
