// The files below a folder: those with states, those without, and those that cannot be read.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "arguments.h"
#include "json_text.h"
#include "state_file.h"

namespace twistate::cli {

bool is_folder(const std::string& path);

// Whether one of `patterns` names it, exactly or with wildcards, or there are none.
bool is_selected(const std::string& name, const std::vector<std::string>& patterns);

// Leaves the generators that `patterns` name, exactly or with wildcards, and tells `used` which
// patterns did. A lone state needs no name. Returns whether any is left.
bool select_streams(Contents& contents, const std::vector<std::string>& patterns,
                    std::set<std::string>& used);

// Files that may hold a state but were not read: path and message.
struct Failures {
  // One that may be sound is not called damaged.
  void add(const std::string& path, const Error& error);
  [[nodiscard]] bool empty() const { return damaged.empty() && unread.empty(); }
  [[nodiscard]] std::string text() const;

  JsonMembers damaged{};
  JsonMembers unread{};
};

// A file's name is its path relative to the folder.
class Folder {
 public:
  // Lists it, at every depth. Honours --from and --stream.
  Folder(std::string root, const Arguments& arguments);

  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] const std::set<std::string>& names() const { return names_; }
  // Those of the folders, each with a slash at its end.
  [[nodiscard]] const std::set<std::string>& folders() const { return folders_; }
  [[nodiscard]] std::string path(const std::string& name) const;

  // Empty if there is no such file, it has no state of those selected, or it cannot be read.
  std::optional<StateFile> read(const std::string& name);

  // The rest is about the files that read() was given. Call this once, after the last: it adds
  // those that should hold a state, by their names, their bytes, or their likes here or in `twin`.
  void settle(Failures& failures, const Folder* twin = nullptr);

  // Those that have, or should have, a state.
  [[nodiscard]] const std::set<std::string>& holders() const { return holders_; }
  [[nodiscard]] bool has_failed(const std::string& name) const { return errors_.contains(name); }
  // The paths of the others.
  [[nodiscard]] std::vector<std::string> passed_over() const;
  [[nodiscard]] const std::set<std::string>& used_patterns() const { return used_patterns_; }

  // It has states, but none of those selected.
  [[nodiscard]] bool lacks_selection() const { return has_unselected_ && used_patterns_.empty(); }

 private:
  void list(const std::string& prefix, std::vector<std::filesystem::path>& way,
            std::set<std::filesystem::path>& links);
  std::optional<StateFile> open(const std::string& name);
  [[nodiscard]] bool is_suspect(const std::string& name, const Error& error) const;

  std::string root_;
  LoadOptions options_;
  std::vector<std::string> patterns_;
  std::string output_;
  std::set<std::string> names_, folders_, holders_, stateless_, unlisted_, used_patterns_;
  std::set<std::string> holder_patterns_;  // without their numbers
  std::map<std::string, Error> errors_;
  bool has_unselected_ = false;
};

// Throws, for a command that found nothing to report on in `where`.
[[noreturn]] void refuse_stateless(const std::string& where, std::size_t files);
// Throws if a --stream is not among `used`.
void require_streams(const Arguments& arguments, const std::set<std::string>& used);

}  // namespace twistate::cli
