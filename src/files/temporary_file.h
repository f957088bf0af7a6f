// A file that is written beside its target and then takes its place.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <functional>
#include <string>

#include "files/descriptor.h"

namespace twistate {

// It is named .<target>.<host>-<slot>.tmp and locked for as long as its writer lives. So a later
// save finds what a killed one left, and knows it to be dead, without listing the folder.
class TemporaryFile {
 public:
  // `target` is not a link. `old` describes the file there, if there is one.
  TemporaryFile(const std::string& target, const struct stat* old);
  // Removes the file unless it replaced the target.
  ~TemporaryFile();

  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  [[nodiscard]] int descriptor() const { return file_.number(); }

  void write(std::string_view bytes);

  // Flushes the file to the disk, checks that it closes, renames it, and flushes the folder.
  // `last_check` comes just before the rename, and may throw.
  void replace_target(const std::function<void()>& last_check = {});

 private:
  void create(mode_t mode);
  bool remove_if_stale(const std::string& name) const;
  [[nodiscard]] bool is_named(const Descriptor& file, const std::string& name) const;

  Descriptor folder_;
  std::string target_name_;
  std::string name_;  // empty once renamed
  Descriptor file_;
  std::uint64_t written_ = 0;
  std::uint64_t sent_ = 0;  // on their way to the disk
};

}  // namespace twistate
