#include "formats/io/archive.h"

#include "base/fail.h"
#include "base/names.h"
#include "base/progress.h"
#include "formats/io/zip_edit.h"

#if TWISTATE_HAVE_ZIP

#include <zip.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <exception>
#include <unordered_set>
#include <utility>

namespace twistate {
namespace {

// Smaller entries are held whole while they are in use.
constexpr std::uint64_t max_held_bytes = 1 << 20;
// Checking a CRC means reading the whole entry, which for larger ones would take seconds.
constexpr std::uint64_t max_checked_bytes = 256 << 20;

template <auto release>
struct Releaser {
  template <class Handle>
  void operator()(Handle* handle) const {
    release(handle);
  }
};
using ZipHandle = std::unique_ptr<zip_t, Releaser<zip_discard>>;
using FileHandle = std::unique_ptr<zip_file_t, Releaser<zip_fclose>>;
using SourceHandle = std::unique_ptr<zip_source_t, Releaser<zip_source_free>>;

struct ZipError : zip_error_t {
  ZipError() : zip_error_t() { zip_error_init(this); }
  ZipError(const ZipError&) = delete;
  ~ZipError() { zip_error_fini(this); }
};

// Lets libzip read a ByteSource. An exception must not cross its C frames, so it waits here.
class Bridge {
 public:
  explicit Bridge(const ByteSource& source) : source_(source) {}

  static zip_int64_t callback(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& bridge = *static_cast<Bridge*>(self);
    try {
      return bridge.answer(data, size, command);
    } catch (...) {
      bridge.pending_ = std::current_exception();
      zip_error_set(&bridge.error_, ZIP_ER_READ, 0);
      return -1;
    }
  }

  // Throws the real cause of a failure, if that is not the archive. libzip and zlib have several
  // codes for a lack of memory, and some of them also mean damage.
  void rethrow() const {
    if (pending_) std::rethrow_exception(pending_);
    if (errno == ENOMEM) throw std::bad_alloc();
  }

 private:
  zip_int64_t answer(void* data, zip_uint64_t size, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_OPEN:
      case ZIP_SOURCE_CLOSE:
      case ZIP_SOURCE_FREE:
        position_ = 0;
        return 0;
      case ZIP_SOURCE_READ:
        size = std::min<std::uint64_t>(size, source_.size() - position_);
        source_.read(position_, {static_cast<char*>(data), static_cast<std::size_t>(size)});
        position_ += size;
        return static_cast<zip_int64_t>(size);
      case ZIP_SOURCE_SEEK: {
        const auto to =
            zip_source_seek_compute_offset(position_, source_.size(), data, size, &error_);
        if (to < 0) return -1;
        position_ = static_cast<std::uint64_t>(to);
        return 0;
      }
      case ZIP_SOURCE_TELL:
        return static_cast<zip_int64_t>(position_);
      case ZIP_SOURCE_STAT: {
        auto* stat = static_cast<zip_stat_t*>(data);
        zip_stat_init(stat);
        stat->valid = ZIP_STAT_SIZE;
        stat->size = source_.size();
        return sizeof *stat;
      }
      case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&error_, data, size);
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      default:
        zip_error_set(&error_, ZIP_ER_OPNOTSUPP, 0);
        return -1;
    }
  }

  const ByteSource& source_;
  std::uint64_t position_ = 0;
  ZipError error_;
  std::exception_ptr pending_;
};

class ZipArchive final : public Archive {
 public:
  ZipArchive(const ByteSource& source, Budget& budget)
      : bridge_(source), edited_(borrowed(source)), budget_(budget) {
    ZipError error;
    zip_source_t* const input = zip_source_function_create(Bridge::callback, &bridge_, &error);
    if (!input) throw std::bad_alloc();
    errno = 0;
    zip_.reset(zip_open_from_source(input, ZIP_RDONLY, &error));
    if (zip_) return;
    zip_source_free(input);
    bridge_.rethrow();
    fail(ErrorCode::invalid_format, "the ZIP archive is damaged: ", zip_error_strerror(&error));
  }

  [[nodiscard]] std::vector<std::string> paths() const override {
    std::vector<std::string> all(static_cast<std::size_t>(zip_get_num_entries(zip_.get(), 0)));
    for (std::size_t i = 0; i < all.size(); ++i) {
      const char* const path = zip_get_name(zip_.get(), i, 0);
      if (path == nullptr) throw std::bad_alloc();
      all[i] = path;
    }
    return all;
  }

  [[nodiscard]] std::string digest(const std::string& path) const override {
    zip_stat_t stat;
    if (zip_stat(zip_.get(), path.c_str(), 0, &stat) != 0) return "";
    return stat.crc == 0 && stat.size > 0 ? "" : concat(stat.size, ":", stat.crc);
  }

  SharedSource entry(std::string path) override {
    return std::make_shared<Entry>(*this, std::move(path));
  }

  SharedSource front(const std::string& path) override {
    constexpr std::uint64_t small = 64 << 10;
    OpenEntry located = locate(path);
    if (located.stat.size <= small) return entry(path);
    rewind(located);
    return std::make_shared<Front>(*this, std::move(located));
  }

 private:
  class Entry final : public ByteSource {
   public:
    Entry(ZipArchive& archive, std::string path) : archive_(archive), path_(std::move(path)) {}
    [[nodiscard]] std::uint64_t size() const override { return archive_.open(path_).stat.size; }
    [[nodiscard]] const ByteSource* holder() const override { return &archive_.edited_; }
    [[nodiscard]] Splices in_holder(Splices splices) const override {
      const std::uint64_t start = archive_.edited_.data_offset(archive_.open(path_).stat.index);
      for (Splice& splice : splices) splice.offset += start;
      return splices;
    }

   private:
    void read_within(std::uint64_t offset, std::span<char> bytes) const override {
      archive_.read_at(archive_.open(path_), offset, bytes);
    }

    ZipArchive& archive_;
    std::string path_;
  };

  struct OpenEntry {
    std::string path;
    zip_stat_t stat{};
    FileHandle file;  // null if `bytes` has the whole entry
    std::uint64_t position = 0;
    std::string bytes;  // those just before `position`, since going back means inflating anew
  };

  class Front final : public ByteSource {
   public:
    Front(ZipArchive& archive, OpenEntry entry) : archive_(archive), entry_(std::move(entry)) {}
    [[nodiscard]] std::uint64_t size() const override { return entry_.stat.size; }

   private:
    void read_within(std::uint64_t offset, std::span<char> bytes) const override {
      archive_.read_at(entry_, offset, bytes);
    }

    ZipArchive& archive_;
    mutable OpenEntry entry_;
  };

  [[noreturn]] void damaged(const OpenEntry& entry, std::string_view cause) const {
    bridge_.rethrow();
    fail(ErrorCode::invalid_format, "ZIP entry ", quote(entry.path), " is damaged: ", cause);
  }

  void rewind(OpenEntry& entry) {
    entry.file.reset(zip_fopen_index(zip_.get(), entry.stat.index, 0));
    entry.position = 0;
    entry.bytes.clear();
    if (!entry.file) damaged(entry, zip_strerror(zip_.get()));
  }

  std::size_t read_some(OpenEntry& entry, std::span<char> bytes) {
    const zip_int64_t count = zip_fread(entry.file.get(), bytes.data(), bytes.size());
    if (count < 0) damaged(entry, zip_file_strerror(entry.file.get()));
    entry.position += static_cast<std::uint64_t>(count);
    return static_cast<std::size_t>(count);
  }

  void read_next(OpenEntry& entry, std::span<char> bytes) {
    if (read_some(entry, bytes) != bytes.size()) damaged(entry, "it is cut short");
  }

  void read_up_to(OpenEntry& entry, std::uint64_t offset) {
    budget_.spend(offset - entry.position);
    std::array<char, 16 << 10> scratch;
    while (entry.position < offset) {
      report_progress("reading", entry.position, offset);
      const auto count = std::min<std::uint64_t>(scratch.size(), offset - entry.position);
      read_next(entry, std::span(scratch).first(count));
    }
  }

  // libzip compares the CRC on meeting the end. torch.save can be told to leave it 0.
  void check_crc(OpenEntry& entry) {
    if (entry.stat.crc == 0) return;
    read_up_to(entry, entry.stat.size);
    char extra = 0;
    if (read_some(entry, {&extra, 1}) != 0) damaged(entry, "it is longer than it claims");
  }

  OpenEntry locate(const std::string& path) {
    OpenEntry entry;
    entry.path = path;
    errno = 0;
    if (zip_stat(zip_.get(), path.c_str(), 0, &entry.stat) != 0) {
      bridge_.rethrow();
      fail(ErrorCode::invalid_format, "ZIP entry ", quote(path), " is missing");
    }
    const auto method = entry.stat.comp_method;
    if ((method != ZIP_CM_STORE && method != ZIP_CM_DEFLATE) || entry.stat.encryption_method != 0) {
      fail(ErrorCode::unsupported, "ZIP entry ", quote(path),
           " is encrypted, or compressed in a way that PyTorch and NumPy do not write");
    }
    return entry;
  }

  // Two entries stay open, because a search goes back and forth between the pickle and the tensors.
  OpenEntry& open(const std::string& path) {
    if (recent_[0].path != path) std::swap(recent_[0], recent_[1]);
    if (recent_[0].path == path) return recent_[0];
    if (recent_[0].file && !recent_[1].file) std::swap(recent_[0], recent_[1]);  // keep a large one

    OpenEntry entry = locate(path);
    rewind(entry);
    if (entry.stat.size <= max_held_bytes) {
      budget_.spend(entry.stat.size);
      entry.bytes.resize(entry.stat.size);
      read_next(entry, entry.bytes);
      check_crc(entry);
      entry.file.reset();
    } else if (entry.stat.size <= max_checked_bytes && checked_.insert(entry.stat.index).second) {
      check_crc(entry);
      rewind(entry);
    }
    return recent_[0] = std::move(entry);
  }

  void read_at(OpenEntry& entry, std::uint64_t offset, std::span<char> bytes) {
    const std::uint64_t held_from = entry.position - entry.bytes.size();
    if (offset >= held_from && offset + bytes.size() <= entry.position) {
      return MemorySource(entry.bytes).read(offset - held_from, bytes);
    }
    if (entry.stat.comp_method != ZIP_CM_STORE) {
      if (offset < entry.position) rewind(entry);
      read_up_to(entry, offset);
    } else if (offset != entry.position) {
      if (zip_fseek(entry.file.get(), static_cast<zip_int64_t>(offset), SEEK_SET) != 0) {
        damaged(entry, zip_file_strerror(entry.file.get()));
      }
      entry.position = offset;
    }
    budget_.spend(bytes.size());
    read_next(entry, bytes);
    entry.bytes.assign(bytes.data(), bytes.size());
  }

  Bridge bridge_;
  EditedArchive edited_;
  Budget& budget_;
  ZipHandle zip_;
  std::array<OpenEntry, 2> recent_;
  std::unordered_set<zip_uint64_t> checked_;
};

// Writing to memory fails only for want of it.
void check_written(bool succeeded) {
  if (!succeeded) throw std::bad_alloc();
}

void add_entry(zip_t* zip, const ArchiveEntry& entry) {
  zip_source_t* const bytes = zip_source_buffer(zip, entry.bytes.data(), entry.bytes.size(), 0);
  check_written(bytes != nullptr);
  const zip_int64_t added = zip_file_add(zip, entry.path.c_str(), bytes, 0);
  if (added < 0) zip_source_free(bytes);
  const auto index = static_cast<zip_uint64_t>(added);
  constexpr zip_uint16_t first_dos_date = 1 << 5 | 1;  // 1 January 1980
  check_written(added >= 0 && zip_set_file_compression(zip, index, ZIP_CM_STORE, 0) == 0 &&
                zip_file_set_dostime(zip, index, 0, first_dos_date, 0) == 0);
}

}  // namespace

std::unique_ptr<Archive> open_archive(const ByteSource& source, Budget& budget) {
  return std::make_unique<ZipArchive>(source, budget);
}

std::string write_archive(const std::vector<ArchiveEntry>& entries) {
  const SourceHandle output(zip_source_buffer_create(nullptr, 0, 0, nullptr));
  check_written(output != nullptr);
  ZipHandle zip(zip_open_from_source(output.get(), ZIP_TRUNCATE, nullptr));
  check_written(zip != nullptr);
  zip_source_keep(output.get());  // the archive owns the first reference now
  for (const ArchiveEntry& entry : entries) add_entry(zip.get(), entry);
  zip_t* const closing = zip.release();
  if (zip_close(closing) != 0) zip.reset(closing);
  check_written(zip == nullptr);

  zip_stat_t stat;
  check_written(zip_source_stat(output.get(), &stat) == 0 && zip_source_open(output.get()) == 0);
  std::string bytes(stat.size, '\0');
  const zip_int64_t count = zip_source_read(output.get(), bytes.data(), bytes.size());
  check_written(std::cmp_equal(count, bytes.size()));
  return bytes;
}

}  // namespace twistate

#else

namespace twistate {
namespace {

[[noreturn]] void refuse() {
  fail(ErrorCode::unsupported,
       "torch.save and .npz files are ZIP archives, and this twistate was built without libzip");
}

}  // namespace

std::unique_ptr<Archive> open_archive(const ByteSource& /*source*/, Budget& /*budget*/) {
  refuse();
}

std::string write_archive(const std::vector<ArchiveEntry>& /*entries*/) { refuse(); }

}  // namespace twistate

#endif
