#include "files/temporary_file.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cstdio>

#include "base/crc64.h"
#include "files/access.h"

namespace twistate {
namespace {

constexpr int max_slots = 100'000;
constexpr std::uint64_t writeback_bytes = 4 << 20;

Descriptor open_folder(const std::string& path) {
  Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
#ifdef O_PATH
  // A drop folder can be written but not read.
  if (!folder && errno == EACCES)
    folder = Descriptor(::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
#endif
  if (!folder) fail_with_errno("cannot open its folder");
  return folder;
}

// Locks on a network file system may not reach other machines, so each has names of its own.
std::string name_prefix(std::string_view target_name) {
  char host[256] = {};
  ::gethostname(host, sizeof host - 1);
  // Leave room within the longest name that a file system takes, and split no UTF-8 character.
  std::size_t length = std::min<std::size_t>(target_name.size(), 100);
  while (length > 0 && length < target_name.size() && (target_name[length] & 0xc0) == 0x80)
    --length;
  return concat(".", target_name.substr(0, length), ".", crc64(host) >> 16, "-");
}

bool lock(const Descriptor& file) {
  return uninterrupted([&] { return ::flock(file.number(), LOCK_EX | LOCK_NB); }) == 0;
}

// False on a real failure. Some file systems, and a folder opened as a path, cannot be flushed.
bool flush(const Descriptor& file) {
  return uninterrupted([&] { return ::fsync(file.number()); }) == 0 || errno == EINVAL ||
         errno == ENOTSUP || errno == EBADF;
}

}  // namespace

TemporaryFile::TemporaryFile(const std::string& target, const struct stat* old) {
  const std::size_t slash = target.rfind('/');
  folder_ = open_folder(slash == target.npos ? "." : target.substr(0, slash + 1));
  target_name_ = target.substr(slash + 1);
  create(old != nullptr ? old->st_mode & S_IRWXU : 0666);
  if (old != nullptr) copy_access(file_.number(), target, *old);
}

TemporaryFile::~TemporaryFile() {
  if (!name_.empty()) ::unlinkat(folder_.number(), name_.c_str(), 0);
}

bool TemporaryFile::is_named(const Descriptor& file, const std::string& name) const {
  struct stat opened {};
  struct stat named {};
  return ::fstat(file.number(), &opened) == 0 &&
         ::fstatat(folder_.number(), name.c_str(), &named, AT_SYMLINK_NOFOLLOW) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

// A name is only ever removed or renamed by whoever holds the lock of the file that it names.
bool TemporaryFile::remove_if_stale(const std::string& name) const {
  const Descriptor file(
      ::openat(folder_.number(), name.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  return file && lock(file) && is_named(file, name) &&
         ::unlinkat(folder_.number(), name.c_str(), 0) == 0;
}

void TemporaryFile::create(mode_t mode) {
  const std::string prefix = name_prefix(target_name_);
  const auto name_of = [&](int slot) { return concat(prefix, slot, ".tmp"); };
  for (int slot = 0; slot < max_slots; ++slot) {
    std::string name = name_of(slot);
    remove_if_stale(name);
    Descriptor file(uninterrupted([&] {
      return ::openat(folder_.number(), name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }));
    if (!file && errno != EEXIST) break;
    // Another writer may take the new file for a stale one before it is locked. Where there are no
    // locks, none can.
    if (!file || (lock(file) ? !is_named(file, name) : errno == EWOULDBLOCK)) continue;
    while (remove_if_stale(name_of(++slot))) {
    }
    file_ = std::move(file);
    name_ = std::move(name);
    return;
  }
  fail_with_errno("cannot create a file in its folder");
}

void TemporaryFile::write(std::string_view bytes) {
  write_all(descriptor(), bytes);
  written_ += bytes.size();
  if (written_ - sent_ < writeback_bytes) return;
  // The disk works while the rest is made. This is only advice: the flush hears of any failure.
  const std::uint64_t end = written_ / writeback_bytes * writeback_bytes;
#ifdef SYNC_FILE_RANGE_WRITE
  ::sync_file_range(descriptor(), static_cast<off_t>(sent_), static_cast<off_t>(end - sent_),
                    SYNC_FILE_RANGE_WRITE);
#endif
  sent_ = end;
}

void TemporaryFile::replace_target(const std::function<void()>& last_check) {
  // Some file systems report a lost write only on a close. The lock lasts until the last copy of
  // the descriptor is closed, so a second one can ask.
  if (!flush(file_) || !duplicate(file_.number()).close()) fail_with_errno("cannot write");
  if (last_check) last_check();
  if (::renameat(folder_.number(), name_.c_str(), folder_.number(), target_name_.c_str()) != 0) {
    fail_with_errno("cannot replace it");
  }
  name_.clear();
  if (!flush(folder_))
    fail_with_errno("it was replaced, but its folder cannot be flushed to the disk");
}

}  // namespace twistate
