#include "files/file_source.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/progress.h"
#include "files/descriptor.h"
#include "formats/io/limits.h"

namespace twistate {
namespace {

class FileSource final : public ByteSource, public std::enable_shared_from_this<FileSource> {
 public:
  FileSource(Descriptor file, std::uint64_t size) : file_(std::move(file)), size_(size) {}

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] SharedSource shared() const override { return shared_from_this(); }

 private:
  void read_within(std::uint64_t offset, std::span<char> bytes) const override {
    while (!bytes.empty()) {
      const ssize_t count = uninterrupted([&] {
        return ::pread(file_.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
      });
      if (count < 0) fail_with_errno("cannot read");
      if (count == 0) fail(ErrorCode::io, "it became shorter while it was being read");
      offset += static_cast<std::uint64_t>(count);
      bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
  }

  Descriptor file_;
  std::uint64_t size_;
};

std::string read_to_end(int file) {
  std::string bytes;
  std::string piece(1 << 16, '\0');
  while (true) {
    const ssize_t count = uninterrupted([&] { return ::read(file, piece.data(), piece.size()); });
    if (count < 0) fail_with_errno("cannot read");
    if (count == 0) return bytes;
    report_progress("reading", bytes.size(), 0);
    const auto size = static_cast<std::size_t>(count);
    check_limit(bytes.size() + size, max_buffered_bytes, "bytes from a pipe or a device");
    bytes.append(piece, 0, size);
  }
}

}  // namespace

SharedSource open_source(const std::string& path) {
  Descriptor file(
      uninterrupted([&] { return ::open(path.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC); }));
  if (!file)
    fail_with_errno("cannot open",
                    errno == ENOENT || errno == ENOTDIR ? ErrorCode::not_found : ErrorCode::io);
  return source_of(std::move(file));
}

SharedSource source_of(Descriptor file) {
  struct stat status {};
  if (::fstat(file.number(), &status) != 0) fail_with_errno("cannot read");
  if (!S_ISREG(status.st_mode) || status.st_size == 0)
    return owned_source(read_to_end(file.number()));
  return std::make_shared<FileSource>(std::move(file), static_cast<std::uint64_t>(status.st_size));
}

}  // namespace twistate
