#include <fcntl.h>

#include <optional>

#include "files/paths.h"
#include "files/temporary_file.h"
#include "twistate/files.h"

namespace twistate {
namespace {

constexpr std::size_t buffer_bytes = 1 << 16;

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

  void pass_on(std::string_view bytes) {
    if (temporary_) return temporary_->write(bytes);
    write_all(stream_.number(), bytes);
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
};

AtomicFile::AtomicFile(const std::string& path) : writer_(std::make_unique<Writer>(path)) {}
AtomicFile::~AtomicFile() = default;
void AtomicFile::write(std::string_view bytes) { writer_->write(bytes); }
void AtomicFile::commit() { writer_->commit(); }

}  // namespace twistate
