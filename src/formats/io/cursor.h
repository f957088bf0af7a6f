// Goes through a source from front to back.
#pragma once

#include <string>
#include <string_view>

#include "formats/io/parts.h"

namespace twistate {

// Every call but ahead() throws if the source ends too soon.
class Cursor {
 public:
  explicit Cursor(SharedSource source) : source_(std::move(source)), size_(source_->size()) {}

  [[nodiscard]] const SharedSource& source() const { return source_; }
  [[nodiscard]] std::uint64_t position() const { return start_ + next_; }
  [[nodiscard]] std::uint64_t remaining() const { return size_ - position(); }

  // At least the next `count` bytes, or all that are left. Valid until the next call.
  std::string_view ahead(std::size_t count) {
    if (buffer_.size() - next_ < count) refill(count);
    return std::string_view(buffer_).substr(next_);
  }
  // Passes over bytes that ahead() has shown.
  void drop(std::size_t count) { next_ += count; }

  unsigned char byte() {
    if (ahead(1).empty()) require(1);
    return static_cast<unsigned char>(buffer_[next_++]);
  }
  std::string bytes(std::size_t count);
  std::uint64_t little_endian(std::size_t count);
  // Passes over `count` bytes without reading them, and returns where they are.
  SharedSource skip(std::uint64_t count);
  void require(std::uint64_t count) const;

 private:
  void refill(std::size_t count);

  SharedSource source_;
  std::uint64_t size_;
  std::uint64_t start_ = 0;  // of the buffer in the source
  std::size_t next_ = 0;
  std::string buffer_;
};

}  // namespace twistate
