#include "formats/io/parts.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "formats/io/cursor.h"
#include "formats/io/text.h"

namespace twistate {
namespace {

class OwnedSource final : public ByteSource, public std::enable_shared_from_this<OwnedSource> {
 public:
  explicit OwnedSource(std::string bytes) : bytes_(std::move(bytes)) {}
  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
  [[nodiscard]] SharedSource shared() const override { return shared_from_this(); }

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
  [[nodiscard]] const ByteSource* holder() const override { return source_.get(); }
  [[nodiscard]] Splices in_holder(Splices splices) const override {
    for (Splice& splice : splices) splice.offset += offset_;
    return splices;
  }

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

  [[nodiscard]] const ByteSource* holder() const override { return text_.get(); }
  [[nodiscard]] Splices in_holder(Splices splices) const override {
    Cursor cursor(text_);
    std::uint64_t decoded = 0;
    const auto place_of = [&](std::uint64_t offset) {
      for (; decoded < offset; ++decoded) next_byte(cursor);
      return cursor.position();
    };
    for (Splice& splice : splices) {
      std::string text;
      for (const unsigned char byte : splice.bytes) append_utf8(text, byte);
      const std::uint64_t start = place_of(splice.offset);
      splice = {start, place_of(splice.offset + splice.count) - start, std::move(text)};
    }
    return splices;
  }

 private:
  static char next_byte(Cursor& cursor) {
    const unsigned char lead = cursor.byte();
    if (lead < 0x80) return static_cast<char>(lead);
    const unsigned char tail = cursor.byte();
    if ((lead & 0xfe) != 0xc2 || (tail & 0xc0) != 0x80) {
      fail(ErrorCode::invalid_format, "bytes that are stored as text are not Latin-1");
    }
    return static_cast<char>(lead << 6 | (tail & 0x3f));
  }

  // Carries on from the last read, or from the last mark before `offset` if that is nearer.
  void read_within(std::uint64_t offset, std::span<char> bytes) const override {
    const std::uint64_t mark = std::min<std::uint64_t>(offset / mark_spacing, marks_.size() - 1);
    if (offset < decoded_ || decoded_ < mark * mark_spacing) {
      decoded_ = mark * mark_spacing;
      consumed_ = marks_[mark];
    }
    const std::uint64_t count = offset - decoded_ + bytes.size();
    budget_.spend(count);
    Cursor cursor(slice(text_, consumed_, std::min(2 * count, text_->size() - consumed_)));
    for (std::uint64_t i = decoded_; i < decoded_ + count; ++i) {
      if (i == marks_.size() * mark_spacing) marks_.push_back(consumed_ + cursor.position());
      const char byte = next_byte(cursor);
      if (i >= offset) bytes[i - offset] = byte;
    }
    decoded_ += count;
    consumed_ += cursor.position();
  }

  static constexpr std::uint64_t mark_spacing = 1024;

  SharedSource text_;
  Budget& budget_;
  mutable std::optional<std::uint64_t> size_;
  mutable std::uint64_t decoded_ = 0;
  mutable std::uint64_t consumed_ = 0;
  mutable std::vector<std::uint64_t> marks_{0};  // places in the text
};

}  // namespace

SharedSource ByteSource::shared() const { return owned_source(head(size())); }

SharedSource owned_source(std::string bytes) {
  return std::make_shared<OwnedSource>(std::move(bytes));
}

SharedSource slice(SharedSource source, std::uint64_t offset, std::uint64_t size) {
  return std::make_shared<Slice>(std::move(source), offset, size);
}

SharedSource latin1_source(SharedSource text, Budget& budget) {
  return std::make_shared<Latin1Source>(std::move(text), budget);
}

}  // namespace twistate
