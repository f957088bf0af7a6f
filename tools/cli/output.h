// Where results go: standard output, or a file that is replaced whole or not at all.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "arguments.h"
#include "twistate/files.h"

namespace twistate::cli {

// The path that stands for standard input or output.
inline constexpr std::string_view standard_stream = "-";

// Thrown when nobody reads the output any more.
struct PipeClosed : std::exception {};

// Thrown after Ctrl-C and its like, so that unfinished files are removed on the way out.
struct Interrupted : std::exception {};
void check_interrupt();

// From now on they only make check_interrupt() throw. A second one of the kind kills at once.
void hold_back_interrupts();

// Ends the process by the signal that was held back, if there was one.
void obey_interrupt();

// Makes a closed pipe and a file size limit fail the write, instead of killing the process.
void handle_output_signals();

class Output {
 public:
  explicit Output(const std::string& path);

  [[nodiscard]] bool is_terminal() const { return is_terminal_; }
  void refuse_terminal(std::string_view binary_format) const;

  void write(std::string_view bytes);

  // Once this returns, everything has been delivered. Without it, a file stays as it was.
  void finish();

 private:
  void deliver(std::string_view bytes);

  std::optional<AtomicFile> file_;
  std::string pending_;
  bool is_terminal_;
};

// Whether writing `output` would replace `input`, by whatever names.
bool is_same_file(const std::string& input, const std::string& output);

// The path of -o, for a result that is not a state and so must not replace a state file in use.
std::string result_path(const Arguments& arguments);

// Writes a whole result to result_path. A closed pipe is ignored, so that the exit code stands.
void print_result(const Arguments& arguments, std::string_view text);

}  // namespace twistate::cli
