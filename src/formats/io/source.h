// Bytes that a reader takes piece by piece, so that a large file is never held whole.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/fail.h"

namespace twistate {

// `bytes` take the place of `count` bytes.
struct Splice {
  std::uint64_t offset;
  std::uint64_t count;
  std::string bytes;
};
using Splices = std::vector<Splice>;

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  [[nodiscard]] virtual std::uint64_t size() const = 0;

  // Fills all of `bytes`. Throws Error: invalid_format beyond the end, io if the read fails.
  void read(std::uint64_t offset, std::span<char> bytes) const {
    if (offset > size() || bytes.size() > size() - offset) {
      fail(ErrorCode::invalid_format, "the data is cut short: it ends at byte ", size());
    }
    read_within(offset, bytes);
  }

  // `count` bytes, or as many as there are.
  [[nodiscard]] std::string bytes(std::uint64_t offset, std::uint64_t count) const {
    std::string result(std::min(count, size() - std::min(offset, size())), '\0');
    read(offset, result);
    return result;
  }
  [[nodiscard]] std::string head(std::uint64_t count) const { return bytes(0, count); }

  // The same bytes, in a source that may outlive this one. By default they are copied.
  [[nodiscard]] virtual std::shared_ptr<const ByteSource> shared() const;

  // The source that these bytes are part of, if a change to them can be made there.
  [[nodiscard]] virtual const ByteSource* holder() const { return nullptr; }
  // That change. The splices come in order and do not overlap. May throw Error.
  [[nodiscard]] virtual Splices in_holder(Splices splices) const { return splices; }

 private:
  virtual void read_within(std::uint64_t offset, std::span<char> bytes) const = 0;
};

// Does not own the bytes.
class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }

 private:
  void read_within(std::uint64_t offset, std::span<char> bytes) const override {
    std::copy_n(bytes_.data() + offset, bytes.size(), bytes.data());
  }

  std::string_view bytes_;
};

}  // namespace twistate
