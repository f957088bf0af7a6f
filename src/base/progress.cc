#include "base/progress.h"

#include <utility>

#include "twistate/progress.h"

namespace twistate {
namespace {

thread_local ProgressWatcher* innermost = nullptr;

struct Unwatched {
  ProgressWatcher* watcher = std::exchange(innermost, nullptr);
  ~Unwatched() { innermost = watcher; }
};

}  // namespace

ProgressWatcher::ProgressWatcher(Callback callback, std::chrono::milliseconds interval)
    : callback_(std::move(callback)), interval_(interval), outer_(innermost) {
  innermost = callback_ ? this : nullptr;
}

ProgressWatcher::~ProgressWatcher() { innermost = outer_; }

bool is_watched() noexcept { return innermost != nullptr; }

void report_progress(std::string_view task, std::uint64_t done, std::uint64_t total) {
  ProgressWatcher* const watcher = innermost;
  if (watcher == nullptr) return;
  const auto now = std::chrono::steady_clock::now();
  if (watcher->due_ == decltype(now){}) watcher->due_ = now + watcher->interval_;
  if (now < watcher->due_) return;
  const Unwatched during_callback;
  watcher->callback_({task, done, total});
  watcher->due_ = std::chrono::steady_clock::now() + watcher->interval_;
}

}  // namespace twistate
