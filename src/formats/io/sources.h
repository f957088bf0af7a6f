// Parts of a file as sources of their own, so that a value can say where its bytes are and leave
// them there.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "formats/io/source.h"
#include "formats/tree/value.h"

namespace twistate::python {

using SharedSource = std::shared_ptr<const ByteSource>;

// Bounds the bytes that reading one file may inflate or decode, however often they are referred to.
class Budget {
 public:
  explicit Budget(std::uint64_t file_bytes) : file_bytes_(file_bytes) {}

  void spend(std::uint64_t bytes);
  // What the values of one of the file's pickles may take.
  [[nodiscard]] std::uint64_t heap_bytes(std::uint64_t pickle_bytes) const;

 private:
  std::uint64_t file_bytes_;
  std::uint64_t spent_ = 0;
};

SharedSource owned_source(std::string bytes);
// The range must lie within `source`.
SharedSource slice(SharedSource source, std::uint64_t offset, std::uint64_t size);
// One byte for each code point of UTF-8 text, which is how protocol 2 spells bytes. Even size()
// reads the text.
SharedSource latin1_source(SharedSource text, Budget& budget);

// Elements that lie one after another in a source.
class SourceStorage final : public Storage {
 public:
  SourceStorage(SharedSource source, ElementType type) : source_(std::move(source)), type_(type) {}

  ElementType element_type() override { return type_; }
  std::string read(std::uint64_t first, std::uint64_t count, std::uint64_t stride) override;
  [[nodiscard]] const SharedSource& source() const { return source_; }

 private:
  SharedSource source_;
  ElementType type_;
};

// Goes through a source from front to back. Every call throws if the source ends too soon.
class Cursor {
 public:
  explicit Cursor(SharedSource source) : source_(std::move(source)), size_(source_->size()) {}

  [[nodiscard]] std::uint64_t position() const { return start_ + next_; }
  [[nodiscard]] std::uint64_t remaining() const { return size_ - position(); }

  unsigned char peek() {
    if (next_ == buffer_.size()) refill();
    return static_cast<unsigned char>(buffer_[next_]);
  }
  unsigned char byte() {
    const unsigned char value = peek();
    ++next_;
    return value;
  }
  std::uint64_t little_endian(std::size_t count) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < count; ++i) value |= std::uint64_t{byte()} << (8 * i);
    return value;
  }
  std::string bytes(std::size_t count);
  // Passes over `count` bytes without reading them, and returns where they are.
  SharedSource skip(std::uint64_t count);
  void require(std::uint64_t count) const;

 private:
  void refill();

  SharedSource source_;
  std::uint64_t size_;
  std::uint64_t start_ = 0;  // of the buffer in the source
  std::size_t next_ = 0;
  std::string buffer_;
};

}  // namespace twistate::python
