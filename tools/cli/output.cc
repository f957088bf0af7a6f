#include "output.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "messages.h"
#include "result_guard.h"

namespace twistate::cli {
namespace {

constexpr std::size_t buffer_bytes = 1 << 15;

// The signal tells a closed pipe from other failures, whoever made the write.
volatile std::sig_atomic_t pipe_closed = 0;

volatile std::sig_atomic_t interrupt = 0;

template <class Write>
void watch_pipe(const Write& write) {
  check_interrupt();
  pipe_closed = 0;
  try {
    write();
  } catch (const Error&) {
    if (pipe_closed != 0) throw PipeClosed();
    throw;
  }
}

void write_standard_output(std::string_view bytes) {
  while (!bytes.empty()) {
    check_interrupt();
    const ssize_t written = ::write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd waiting{STDOUT_FILENO, POLLOUT, 0};
      poll(&waiting, 1, -1);
    } else if (errno != EINTR) {
      refuse(std::string("cannot write to standard output: ") + std::strerror(errno),
             ErrorCode::io);
    }
  }
}

bool names_terminal(const std::string& path) {
  if (path == standard_stream) return isatty(STDOUT_FILENO) == 1;
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISCHR(status.st_mode)) return false;
  const int descriptor = open(path.c_str(), O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool is_terminal = isatty(descriptor) == 1;
  close(descriptor);
  return is_terminal;
}

}  // namespace

void hold_back_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = [](int number) { interrupt = number; };
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(signal, &action, nullptr);
  }
}

void check_interrupt() {
  if (interrupt != 0) throw Interrupted();
}

void obey_interrupt() {
  if (interrupt != 0) std::raise(interrupt);
}

void handle_output_signals() {
  std::signal(SIGPIPE, [](int) { pipe_closed = 1; });
  std::signal(SIGXFSZ, SIG_IGN);
}

Output::Output(const std::string& path) : is_terminal_(names_terminal(path)) {
  if (path == standard_stream) return;
  // Pipes and devices have no temporary file to remove, and may block for good.
  std::error_code failure;
  if (!std::filesystem::is_other(path, failure)) hold_back_interrupts();
  file_.emplace(path);
}

void Output::refuse_terminal(std::string_view binary_format) const {
  if (is_terminal_) {
    refuse("format " + std::string(binary_format) +
           " is binary and would garble the terminal; write it to a file or a pipe");
  }
}

void Output::write(std::string_view bytes) {
  if (pending_.size() + bytes.size() > buffer_bytes) {
    deliver(pending_);
    pending_.clear();
  }
  if (bytes.size() > buffer_bytes) {
    deliver(bytes);
  } else {
    pending_ += bytes;
  }
}

void Output::finish() {
  deliver(pending_);
  pending_.clear();
  if (file_) watch_pipe([&] { file_->commit(); });
}

void Output::deliver(std::string_view bytes) {
  if (!file_ || is_terminal_) end_tasks();
  watch_pipe([&] { file_ ? file_->write(bytes) : write_standard_output(bytes); });
}

bool is_same_file(const std::string& input, const std::string& output) {
  namespace fs = std::filesystem;
  if (output == standard_stream) return false;
  const fs::path source = input == standard_stream ? "/dev/stdin" : input;
  std::error_code failure;
  if (fs::exists(output, failure) && !fs::is_regular_file(output, failure)) return false;
  // Another command may replace the file between the two looks that this takes, so names count too.
  if (fs::equivalent(source, output, failure)) return true;
  const auto resolve = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, failure), failure);
  };
  return resolve(source) == resolve(output) && !failure;
}

std::string result_path(const Arguments& arguments) {
  std::string path = arguments.text("--output", standard_stream);
  for (const char* name : {"FILE", "A", "B", "--state", "--save"}) {
    for (const std::string& state_path : arguments.all(name)) {
      if (is_same_file(state_path, path)) {
        refuse("-o and " + std::string(name) + " are the same file, " + quote(path) +
               "; the result would take the place of the state");
      }
    }
  }
  if (!arguments.has("--allow-loss") && is_more_than_a_result(path)) {
    refuse(quote(path) +
               " is an archive, a pickle, a checkpoint, a trace, a safetensors, HDF5 or R file, a "
               ".npy file that is no earlier result, or a document with states, and the result "
               "would take its place; write to another file, or remove it first",
           ErrorCode::would_lose_data);
  }
  return path;
}

void print_result(const Arguments& arguments, std::string_view text) {
  Output output(result_path(arguments));
  try {
    output.write(text);
    output.finish();
  } catch (const PipeClosed&) {
    return;
  }
}

}  // namespace twistate::cli
