// Makes those who read, change and save one file take turns, so that every change lands.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace twistate {

class UpdateLock {
 public:
  using Listener = std::function<void(std::string_view message)>;

  // Waits until nobody else is updating the file. A file that cannot be opened for writing is not
  // locked, since its save fails anyway. `on_signal` may throw to end the wait. Each may be empty.
  UpdateLock(const std::string& path, const Listener& on_wait, const Listener& on_failure,
             const std::function<void()>& on_signal = {});
  ~UpdateLock();

  UpdateLock(const UpdateLock&) = delete;
  UpdateLock& operator=(const UpdateLock&) = delete;

 private:
  UpdateLock() = default;  // so that a listener that throws leaves no lock behind

  int file_ = -1;
};

}  // namespace twistate
