// Makes commands that read, change and save one file take turns, so that every change lands.
#pragma once

#include <string>

namespace twistate::cli {

class UpdateLock {
 public:
  // Waits until no other command is updating the file. A file that cannot be opened for writing is
  // not locked, since its save fails anyway.
  explicit UpdateLock(const std::string& path);
  ~UpdateLock();

  UpdateLock(const UpdateLock&) = delete;
  UpdateLock& operator=(const UpdateLock&) = delete;

 private:
  int file_ = -1;
};

}  // namespace twistate::cli
