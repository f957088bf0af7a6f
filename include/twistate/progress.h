// Hearing of long calls, and stopping them.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string_view>

#include "twistate/export.h"

namespace twistate {

// A call may go through several tasks, and through one task several times.
struct ProgressReport {
  std::string_view task;  // for people, such as "searching"; valid during the callback
  std::uint64_t done;     // in the task's own unit
  std::uint64_t total;    // 0 if unknown
};

// While it lives, searches, loads, saves and long fills that this thread calls report to
// `callback`, on this thread. The first report comes after `interval` of such work, and the others
// at least as far apart. Of nested watchers only the innermost hears, and none hears what its
// callback calls. An empty callback leaves the thread unwatched.
//
// The callback may throw to stop the call, which passes the exception on and leaves its generator
// and files as they were. An array that it was filling or shuffling is left partly done.
class TWISTATE_API ProgressWatcher {
 public:
  using Callback = std::function<void(const ProgressReport&)>;

  explicit ProgressWatcher(Callback callback,
                           std::chrono::milliseconds interval = std::chrono::milliseconds(100));
  ~ProgressWatcher();
  ProgressWatcher(const ProgressWatcher&) = delete;
  ProgressWatcher& operator=(const ProgressWatcher&) = delete;

 private:
  friend void report_progress(std::string_view task, std::uint64_t done, std::uint64_t total);

  Callback callback_;
  std::chrono::milliseconds interval_;
  std::chrono::steady_clock::time_point due_{};  // zero until long work begins
  ProgressWatcher* outer_;
};

}  // namespace twistate
