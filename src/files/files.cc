#include "twistate/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <optional>

#include "base/progress.h"
#include "files/descriptor.h"
#include "files/load.h"
#include "files/paths.h"
#include "files/save.h"
#include "formats/io/limits.h"
#include "formats/pick.h"
#include "formats/replacing.h"

namespace twistate {
namespace {

class FileSource final : public ByteSource {
 public:
  FileSource(int file, std::uint64_t size) : file_(file), size_(size) {}

  [[nodiscard]] std::uint64_t size() const override { return size_; }

 private:
  void read_within(std::uint64_t offset, std::span<char> bytes) const override {
    while (!bytes.empty()) {
      const ssize_t count = uninterrupted(
          [&] { return ::pread(file_, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
      if (count < 0) fail_with_errno("cannot read");
      if (count == 0) fail(ErrorCode::io, "it became shorter while it was being read");
      offset += static_cast<std::uint64_t>(count);
      bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
  }

  int file_;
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

Descriptor open_to_read(const std::string& path, struct stat& status) {
  Descriptor file(
      uninterrupted([&] { return ::open(path.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC); }));
  if (!file)
    fail_with_errno("cannot open",
                    errno == ENOENT || errno == ENOTDIR ? ErrorCode::not_found : ErrorCode::io);
  if (::fstat(file.number(), &status) != 0) fail_with_errno("cannot read");
  return file;
}

template <class AnySnapshot>
AnySnapshot load_one(const std::string& path, std::string_view stream, LoadOptions options) {
  options.allow_streams64 = true;
  const Contents contents = read_file(path, options, Warnings::unheard);
  const auto& candidates = streams_in<AnySnapshot>(contents);
  if (stream.empty() && candidates.size() == 1) return candidates.begin()->second;
  return naming_file(
      path, [&]() -> AnySnapshot { return pick<AnySnapshot>(contents, stream, "load_snapshot"); });
}

}  // namespace

Contents read_file(const std::string& path, const LoadOptions& options, Warnings warnings) {
  return naming_file(path, [&] {
    struct stat status {};
    const Descriptor file = open_to_read(path, status);
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
      return decode(MemorySource(read_to_end(file.number())), options, warnings);
    const FileSource source(file.number(), static_cast<std::uint64_t>(status.st_size));
    return decode(source, options, warnings);
  });
}

Contents load(const std::string& path, const LoadOptions& options) {
  Contents contents = read_file(path, options, Warnings::heard);
  for (std::string& warning : contents.warnings) warning = concat(printable(path), ": ", warning);
  return contents;
}

Snapshot load_snapshot(const std::string& path, std::string_view stream,
                       const LoadOptions& options) {
  return load_one<Snapshot>(path, stream, options);
}

Snapshot64 load_snapshot64(const std::string& path, std::string_view stream,
                           const LoadOptions& options) {
  return load_one<Snapshot64>(path, stream, options);
}

Contents detail::load_unheard(const std::string& path, const LoadOptions& options) {
  return read_file(path, options, Warnings::unheard);
}

Contents detail::decode_unheard(std::string_view bytes, const LoadOptions& options) {
  return decode(MemorySource(bytes), options, Warnings::unheard);
}

void check_overwrite(const std::string& path) {
  naming_file(path, [&] {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        descriptor_named(follow_links(path))) {
      return;
    }
    std::string loss = "everything in it but the Mersenne Twister states";
    try {
      const Descriptor file = open_to_read(path, status);
      const FileSource old(file.number(), static_cast<std::uint64_t>(status.st_size));
      if (!would_lose_by_replacing(old)) return;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::not_found) return;
      loss = concat("what twistate cannot read in it (", error.what(), ")");
    }
    fail(ErrorCode::would_lose_data, "replacing it would lose ", loss,
         "; write to another file, or allow the loss (--allow-loss)");
  });
}

void save_pieces(const std::string& path, const SaveOptions& options,
                 const std::function<void(const ByteSink&)>& produce) {
  std::optional<AtomicFile> file;
  bool has_begun = false;
  try {
    produce([&](std::string_view piece) {
      if (!std::exchange(has_begun, true)) {
        if (!options.allow_loss) check_overwrite(path);
        file.emplace(path);
      }
      file->write(piece);
    });
  } catch (const Error& error) {
    if (has_begun) throw;  // AtomicFile has named the file
    fail(error.code(), printable(path), ": ", error.what());
  }
  if (file) file->commit();
}

void save(const std::string& path, const State& state, const SaveOptions& options) {
  save(path, Snapshot{state}, options);
}

void save(const std::string& path, const Snapshot& snapshot, const SaveOptions& options) {
  save_pieces(path, options, [&](const ByteSink& sink) { sink(encode(snapshot, options)); });
}

void save(const std::string& path, const State64& state, const SaveOptions& options) {
  save(path, Snapshot64{state}, options);
}

void save(const std::string& path, const Snapshot64& snapshot, const SaveOptions& options) {
  save_pieces(path, options, [&](const ByteSink& sink) { sink(encode(snapshot, options)); });
}

void save(const std::string& path, const Contents& contents, const SaveOptions& options) {
  save_pieces(path, options, [&](const ByteSink& sink) { encode(contents, sink, options); });
}

}  // namespace twistate
