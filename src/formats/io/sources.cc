#include "formats/io/sources.h"

#include <algorithm>
#include <optional>

#include "formats/io/limits.h"

namespace twistate::python {
namespace {

constexpr std::uint64_t free_bytes = std::uint64_t{64} << 20;
// A list of empty lists, the worst of honest pickles, takes about this much for each byte.
constexpr std::uint64_t bytes_per_file_byte = 64;
constexpr std::uint64_t max_heap_bytes = std::uint64_t{4} << 30;
constexpr std::uint64_t buffer_bytes = 16 << 10;
constexpr std::uint64_t max_span_bytes = 4 << 20;

class OwnedSource final : public ByteSource {
 public:
  explicit OwnedSource(std::string bytes) : bytes_(std::move(bytes)) {}
  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }

 private:
  void read_within(std::uint64_t offset, std::span<char> bytes) const override {
    MemorySource(bytes_).read(offset, bytes);
  }

  std::string bytes_;
};

class Slice final : public ByteSource {
 public:
  Slice(SharedSource source, std::uint64_t offset, std::uint64_t size)
      : source_(std::move(source)), offset_(offset), size_(size) {}
  [[nodiscard]] std::uint64_t size() const override { return size_; }

 private:
  void read_within(std::uint64_t offset, std::span<char> bytes) const override {
    source_->read(offset_ + offset, bytes);
  }

  SharedSource source_;
  std::uint64_t offset_;
  std::uint64_t size_;
};

class Latin1Source final : public ByteSource {
 public:
  Latin1Source(SharedSource text, Budget& budget) : text_(std::move(text)), budget_(budget) {}

  [[nodiscard]] std::uint64_t size() const override {
    if (!size_) {
      budget_.spend(text_->size());
      std::uint64_t count = 0;
      for (Cursor cursor(text_); cursor.remaining() > 0;) count += (cursor.byte() & 0xc0) != 0x80;
      size_ = count;
    }
    return *size_;
  }

 private:
  static char next_byte(Cursor& cursor) {
    const unsigned char lead = cursor.byte();
    if (lead < 0x80) return static_cast<char>(lead);
    if ((lead & 0xfe) != 0xc2 || (cursor.peek() & 0xc0) != 0x80) {
      fail(ErrorCode::invalid_format, "bytes that are stored as text are not Latin-1");
    }
    return static_cast<char>(lead << 6 | (cursor.byte() & 0x3f));
  }

  // Carries on from the last read if it can, since only the start of the text is known otherwise.
  void read_within(std::uint64_t offset, std::span<char> bytes) const override {
    if (offset < decoded_) decoded_ = consumed_ = 0;
    const std::uint64_t count = offset - decoded_ + bytes.size();
    budget_.spend(count);
    Cursor cursor(slice(text_, consumed_, std::min(2 * count, text_->size() - consumed_)));
    for (std::uint64_t i = decoded_; i < offset; ++i) next_byte(cursor);
    for (char& byte : bytes) byte = next_byte(cursor);
    decoded_ += count;
    consumed_ += cursor.position();
  }

  SharedSource text_;
  Budget& budget_;
  mutable std::optional<std::uint64_t> size_;
  mutable std::uint64_t decoded_ = 0;
  mutable std::uint64_t consumed_ = 0;
};

}  // namespace

void Budget::spend(std::uint64_t bytes) {
  const std::uint64_t limit = free_bytes + bytes_per_file_byte * file_bytes_;
  spent_ += std::min(bytes, limit + 1);
  check_limit(spent_, limit, "bytes to inflate or decode from a file of this size");
}

std::uint64_t Budget::heap_bytes(std::uint64_t pickle_bytes) const {
  const std::uint64_t bytes = std::min({file_bytes_, pickle_bytes, max_heap_bytes});
  return std::min(max_heap_bytes, free_bytes + bytes_per_file_byte * bytes);
}

SharedSource owned_source(std::string bytes) {
  return std::make_shared<OwnedSource>(std::move(bytes));
}

SharedSource slice(SharedSource source, std::uint64_t offset, std::uint64_t size) {
  return std::make_shared<Slice>(std::move(source), offset, size);
}

SharedSource latin1_source(SharedSource text, Budget& budget) {
  return std::make_shared<Latin1Source>(std::move(text), budget);
}

std::string SourceStorage::read(std::uint64_t first, std::uint64_t count, std::uint64_t stride) {
  const std::uint64_t width = type_.bytes;
  const std::uint64_t available = source_->size() / width;
  if (first >= available || (count > 1 && stride > (available - 1 - first) / (count - 1))) {
    fail(ErrorCode::invalid_format, "the array is cut short: it reaches beyond the ", available,
         " elements that are stored");
  }
  std::string bytes(count * width, '\0');
  if (stride == 1) {
    source_->read(first * width, bytes);
    return bytes;
  }
  // Elements that lie close together come in one read, gaps and all.
  const std::uint64_t span_bytes = ((count - 1) * stride + 1) * width;
  SharedSource span = slice(source_, first * width, span_bytes);
  if (span_bytes <= max_span_bytes) span = owned_source(span->head(span_bytes));
  for (std::uint64_t i = 0; i < count; ++i) {
    span->read(i * stride * width, std::span(bytes).subspan(i * width, width));
  }
  return bytes;
}

void Cursor::require(std::uint64_t count) const {
  if (count > remaining()) {
    fail(ErrorCode::invalid_format, "the pickle is cut short: it ends at byte ", size_);
  }
}

void Cursor::refill() {
  require(1);
  start_ = position();
  next_ = 0;
  buffer_.resize(std::min(buffer_bytes, remaining()));
  source_->read(start_, buffer_);
}

std::string Cursor::bytes(std::size_t count) {
  require(count);
  std::string result(count, '\0');
  for (char& c : result) c = static_cast<char>(byte());
  return result;
}

SharedSource Cursor::skip(std::uint64_t count) {
  require(count);
  const std::uint64_t offset = position();
  if (count <= buffer_.size() - next_) {
    next_ += count;
  } else {
    start_ = offset + count;
    next_ = 0;
    buffer_.clear();
  }
  return slice(source_, offset, count);
}

}  // namespace twistate::python
