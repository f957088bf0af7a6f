#include "messages.h"

#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <utility>

#include "base/natural.h"

namespace twistate::cli {
namespace {

using Clock = std::chrono::steady_clock;

bool line_is_shown = false;
bool tasks_are_shown = true;
bool counts_own_work = false;  // A command's own Progress says more than the library's tasks.

void wipe_line() {
  if (std::exchange(line_is_shown, false)) std::fputs("\r\x1b[K", stderr);
}

void show_line(const std::string& text) {
  std::fprintf(stderr, "\r\x1b[K%s", text.c_str());
  line_is_shown = true;
}

std::string percent(std::uint64_t done, std::uint64_t total) {
  char text[32];
  std::snprintf(text, sizeof text, "%.1f%%",
                100 * static_cast<double>(done) / static_cast<double>(total));
  return text;
}

void say(std::string_view label, std::string_view message) {
  const std::string line = "twistate: " + std::string(label) + ": " + printable(message) + "\n";
  wipe_line();
  std::fputs(line.c_str(), stderr);
}

}  // namespace

void refuse(const std::string& message, ErrorCode code) { throw Error(code, message); }

void note(std::string_view message) { say("note", message); }
void warn(std::string_view message) { say("warning", message); }
void report_error(std::string_view message) { say("error", message); }

std::string quote(std::string_view text) { return twistate::quote(text, text.size()); }

std::string count_of(std::uint64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string bound_text(AnyInteger::Value bound) {
  for (int exponent = 20; exponent <= 64; ++exponent) {
    const AnyInteger::Value power = AnyInteger::Value{1} << exponent;
    if (bound == power) return "2^" + std::to_string(exponent);
    if (bound == power - 1) return "2^" + std::to_string(exponent) + "-1";
    if (bound == -power) return "-2^" + std::to_string(exponent);
  }
  return concat(AnyInteger(bound));
}

std::string real_text(double value) { return concat(value); }

Progress::Progress(std::uint64_t total, std::string_view noun, bool results_on_terminal)
    : total_(total), noun_(noun), enabled_(!results_on_terminal && isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
  wipe_line();
  counts_own_work = false;
}

void Progress::update(std::uint64_t done) {
  if (!enabled_ || done == 0) return;
  counts_own_work = true;
  const Clock::time_point now = Clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(200);
  const double share = static_cast<double>(done) / static_cast<double>(total_);
  const double elapsed = std::chrono::duration<double>(now - start_).count();
  show_line(percent(done, total_) + " of " + std::to_string(total_) + " " + noun_ + ", about " +
            std::to_string(std::llround(elapsed / share - elapsed)) + " s left");
}

void show_task(const ProgressReport& report) {
  static const Clock::time_point first = Clock::now() + std::chrono::milliseconds(900);
  if (!tasks_are_shown || counts_own_work || Clock::now() < first || isatty(STDERR_FILENO) != 1)
    return;
  show_line(printable(report.task) + ": " +
            (report.total != 0 ? percent(report.done, report.total) : std::to_string(report.done)));
}

void end_tasks() {
  if (std::exchange(tasks_are_shown, false) && !counts_own_work) wipe_line();
}

}  // namespace twistate::cli
