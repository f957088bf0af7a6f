// How long work reports to this thread's ProgressWatcher.
#pragma once

#include <cstdint>
#include <string_view>

namespace twistate {

[[nodiscard]] bool is_watched() noexcept;

// Throws whatever the watcher throws, so no caller may swallow that. It costs a thread-local load,
// and a reading of the clock if someone watches: call it every 10 us to 100 ms of work.
void report_progress(std::string_view task, std::uint64_t done, std::uint64_t total);

}  // namespace twistate
