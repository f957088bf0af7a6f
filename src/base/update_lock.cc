#include "base/update_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "base/names.h"

namespace twistate {
namespace {

// Not flock where there is a choice: a script may run the command under flock(1) on the same file.
bool lock(int file, bool waits) {
#ifdef F_OFD_SETLKW
  struct flock whole {};
  whole.l_type = F_WRLCK;
  return fcntl(file, waits ? F_OFD_SETLKW : F_OFD_SETLK, &whole) == 0;
#else
  return flock(file, LOCK_EX | (waits ? 0 : LOCK_NB)) == 0;
#endif
}

bool is_at(int file, const std::string& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(file, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

}  // namespace

// A save puts a new file in the old one's place, so whoever has waited starts again.
UpdateLock::UpdateLock(const std::string& path, const Listener& on_wait, const Listener& on_failure,
                       const std::function<void()>& on_signal)
    : UpdateLock() {
  bool has_waited = false;
  while ((file_ = open(path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) >= 0) {
    bool is_locked = lock(file_, false);
    if (!is_locked && (errno == EAGAIN || errno == EACCES)) {
      if (!std::exchange(has_waited, true) && on_wait)
        on_wait("waiting for another update of " + quote(path, path.size()));
      is_locked = lock(file_, true);
    }
    if (is_locked && is_at(file_, path)) return;
    if (!is_locked && errno != EINTR) {
      const std::string cause = std::strerror(errno);
      if (on_failure)
        on_failure(concat(printable(path), ": cannot lock it (", cause,
                          "), so another update at this time may be lost"));
      return;
    }
    if (!is_locked && on_signal) on_signal();
    close(file_);
  }
}

UpdateLock::~UpdateLock() {
  if (file_ >= 0) close(file_);
}

}  // namespace twistate
