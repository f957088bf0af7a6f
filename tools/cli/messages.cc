#include "messages.h"

#include <unistd.h>

#include <charconv>
#include <cstdio>

namespace twistate::cli {
namespace {

constexpr const char* wipe_line = "\r\x1b[K";

void say(std::string_view label, std::string_view message) {
  const std::string line = "twistate: " + std::string(label) + ": " + printable(message) + "\n";
  std::fputs(line.c_str(), stderr);
}

}  // namespace

void refuse(const std::string& message, ErrorCode code) { throw Error(code, message); }

void note(std::string_view message) { say("note", message); }
void warn(std::string_view message) { say("warning", message); }
void report_error(std::string_view message) { say("error", message); }

std::string quote(std::string_view text) { return "'" + printable(text) + "'"; }

std::string join(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) {
    if (&item != items.data()) text += separator;
    text += item;
  }
  return text;
}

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
  return (bound < 0 ? "-" : "") +
         std::to_string(static_cast<std::uint64_t>(bound < 0 ? -bound : bound));
}

std::string real_text(double value) {
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof digits, value).ptr};
}

Progress::Progress(std::uint64_t total, std::string_view noun, bool results_on_terminal)
    : total_(total), noun_(noun), enabled_(!results_on_terminal && isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
  if (shown_) std::fputs(wipe_line, stderr);
}

void Progress::update(std::uint64_t done) {
  if (!enabled_ || done == 0) return;
  const Clock::time_point now = Clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(200);
  const double share = static_cast<double>(done) / static_cast<double>(total_);
  const double elapsed = std::chrono::duration<double>(now - start_).count();
  std::fprintf(stderr, "%s%.1f%% of %s %s, about %.0f s left", wipe_line, 100 * share,
               std::to_string(total_).c_str(), noun_.c_str(), elapsed / share - elapsed);
  shown_ = true;
}

}  // namespace twistate::cli
