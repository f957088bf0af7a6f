// What the command says on standard error, and the pieces of its sentences.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/names.h"
#include "twistate/any_integer.h"
#include "twistate/error.h"
#include "twistate/progress.h"

namespace twistate::cli {

[[noreturn]] void refuse(const std::string& message, ErrorCode code = ErrorCode::invalid_argument);

void note(std::string_view message);
void warn(std::string_view message);
void report_error(std::string_view message);

// Printable, and in single quotes.
std::string quote(std::string_view text);

// "1 word", "2 words".
std::string count_of(std::uint64_t count, std::string_view noun);

// "1000", "2^40" or "2^64-1", whichever reads best.
std::string bound_text(AnyInteger::Value bound);

// The shortest text that reads back exactly.
std::string real_text(double value);

// A line on the terminal that shows how far long work has come, and is wiped at the end.
class Progress {
 public:
  // Stays silent if the results go to a terminal too, since they would mix.
  Progress(std::uint64_t total, std::string_view noun, bool results_on_terminal);
  ~Progress();

  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void update(std::uint64_t done);

 private:
  using Clock = std::chrono::steady_clock;

  std::uint64_t total_;
  std::string noun_;
  bool enabled_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_ + std::chrono::seconds(1);
};

// The same line for the library's long work, from its first second on, until end_tasks() makes way
// for the results.
void show_task(const ProgressReport& report);
void end_tasks();

}  // namespace twistate::cli
