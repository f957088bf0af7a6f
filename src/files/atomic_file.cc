#include <fcntl.h>
#include <poll.h>

#include <optional>

#include "files/paths.h"
#include "files/temporary_file.h"
#include "twistate/files.h"

namespace twistate {
namespace {

constexpr std::size_t buffer_bytes = 1 << 16;
constexpr std::uint64_t writeback_bytes = 4 << 20;

void write_all(int file, std::string_view bytes) {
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

}  // namespace

class AtomicFile::Writer {
 public:
  explicit Writer(const std::string& path) : path_(path) {
    naming_file(path_, [&] { open(); });
  }

  void write(std::string_view bytes) {
    step([&] {
      if (buffer_.size() + bytes.size() > buffer_bytes) flush();
      if (bytes.size() >= buffer_bytes) return pass_on(bytes);
      buffer_ += bytes;
    });
  }

  void commit() {
    step([&] {
      flush();
      if (temporary_) temporary_->replace_target();
      if (stream_ && !stream_.close()) fail_with_errno("cannot write");
      close();
    });
  }

 private:
  void open() {
    const std::string target = follow_links(path_);
    struct stat old {};
    if (const std::optional<int> number = descriptor_named(target)) {
      stream_ = duplicate(*number);
    } else if (::stat(path_.c_str(), &old) != 0) {
      if (errno == ENOENT) temporary_.emplace(target, nullptr);
    } else if (!S_ISREG(old.st_mode)) {
      stream_ = Descriptor(
          uninterrupted([&] { return ::open(path_.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC); }));
    } else if (::faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS) == 0) {
      temporary_.emplace(target, &old);  // a rename alone would ignore a read-only file
    }
    if (!temporary_ && !stream_) fail_with_errno("cannot write");
  }

  template <class Step>
  void step(const Step& body) {
    naming_file(path_, [&] {
      if (!temporary_ && !stream_) fail(ErrorCode::io, "cannot write after a commit or a failure");
      try {
        body();
      } catch (...) {
        close();
        throw;
      }
    });
  }

  [[nodiscard]] int descriptor() const {
    return temporary_ ? temporary_->descriptor() : stream_.number();
  }

  void pass_on(std::string_view bytes) {
    write_all(descriptor(), bytes);
    written_ += bytes.size();
    if (!temporary_ || written_ - sent_ < writeback_bytes) return;
    // The disk works while the rest is made. This is only advice: commit() hears of any failure.
    const std::uint64_t end = written_ / writeback_bytes * writeback_bytes;
#ifdef SYNC_FILE_RANGE_WRITE
    ::sync_file_range(descriptor(), static_cast<off_t>(sent_), static_cast<off_t>(end - sent_),
                      SYNC_FILE_RANGE_WRITE);
#endif
    sent_ = end;
  }

  void flush() {
    pass_on(buffer_);
    buffer_.clear();
  }

  void close() {
    temporary_.reset();
    stream_ = Descriptor();
  }

  std::string path_;
  std::optional<TemporaryFile> temporary_;
  Descriptor stream_;  // what cannot be replaced
  std::string buffer_;
  std::uint64_t written_ = 0;
  std::uint64_t sent_ = 0;  // on their way to the disk
};

AtomicFile::AtomicFile(const std::string& path) : writer_(std::make_unique<Writer>(path)) {}
AtomicFile::~AtomicFile() = default;
void AtomicFile::write(std::string_view bytes) { writer_->write(bytes); }
void AtomicFile::commit() { writer_->commit(); }

}  // namespace twistate
