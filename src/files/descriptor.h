// A file descriptor that closes itself, and the operating system's errors as ours.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/fail.h"

namespace twistate {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    const int error = errno;
    if (number_ >= 0) ::close(number_);
    errno = error;
  }

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

  // False, with errno set, if it was not open or the system reports a failure. A signal is none:
  // the descriptor is closed all the same.
  [[nodiscard]] bool close() {
    return number_ >= 0 && (::close(std::exchange(number_, -1)) == 0 || errno == EINTR);
  }

 private:
  int number_ = -1;
};

inline Descriptor duplicate(int number) { return Descriptor(::fcntl(number, F_DUPFD_CLOEXEC, 0)); }

// Repeats a system call that a signal interrupted.
template <class Call>
auto uninterrupted(const Call& call) {
  while (true) {
    const auto result = call();
    if (result >= 0 || errno != EINTR) return result;
  }
}

// Throws "<action>: <what errno says>".
[[noreturn]] inline void fail_with_errno(std::string_view action, ErrorCode code = ErrorCode::io) {
  const int error = errno;
  fail(code, action, ": ", std::generic_category().message(error));
}

inline void write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written =
        uninterrupted([&] { return ::write(file, bytes.data(), bytes.size()); });
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {  // an inherited pipe may be non-blocking
      pollfd ready{.fd = file, .events = POLLOUT, .revents = 0};
      ::poll(&ready, 1, -1);
    } else {
      fail_with_errno("cannot write");
    }
  }
}

// Calls `call`, and starts the message of any Error with the path.
template <class Call>
decltype(auto) naming_file(const std::string& path, const Call& call) {
  require(!path.empty(), "the file name is empty");
  try {
    require(path.find('\0') == path.npos, "a file name cannot hold a zero byte");
    return call();
  } catch (const Error& error) {
    fail(error.code(), printable(path), ": ", error.what());
  }
}

}  // namespace twistate
