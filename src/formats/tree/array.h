// Tensors and ndarrays, whose elements stay in the file until they are asked for.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "formats/io/parts.h"

namespace twistate::tree {

struct ElementType {
  char kind = '?';  // NumPy's letter: 'u', 'i' or 'f'; '?' for any other
  std::size_t bytes = 1;
  bool big_endian = false;

  [[nodiscard]] bool is_byte() const { return kind == 'u' && bytes == 1; }
};

// Both calls may throw Error.
class Storage {
 public:
  virtual ~Storage() = default;
  virtual ElementType element_type() = 0;
  // The bytes of `count` elements, `stride` elements apart.
  virtual std::string read(std::uint64_t first, std::uint64_t count, std::uint64_t stride) = 0;
  // Where the elements lie one after another, if they do.
  virtual const ByteSource* source() { return nullptr; }
};

// Elements that lie one after another in a source.
class SourceStorage final : public Storage {
 public:
  SourceStorage(SharedSource source, ElementType type) : source_(std::move(source)), type_(type) {}

  ElementType element_type() override { return type_; }
  std::string read(std::uint64_t first, std::uint64_t count, std::uint64_t stride) override;
  const ByteSource* source() override { return source_.get(); }

 private:
  SharedSource source_;
  ElementType type_;
};

// Rows of `length` elements: one, or one for each index of the outer axes.
struct Array {
  struct Axis {
    std::uint64_t length;
    std::uint64_t stride;
  };

  std::shared_ptr<Storage> storage;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::uint64_t stride = 1;
  std::vector<Axis> outer{};

  // The first elements of the first row.
  [[nodiscard]] std::string read(std::uint64_t count) const {
    return count == 0 ? "" : storage->read(offset, count, stride);
  }
  // What puts these elements into the first row, in storage->source(). Throws if there is none.
  [[nodiscard]] Splices splices(std::uint64_t first, const std::string& bytes) const;
  // The bytes of the first row, which can be changed.
  [[nodiscard]] SharedSource row_source() const;
};

// About what a source and a storage take, with their control blocks.
inline constexpr std::size_t storage_overhead = 160;

// Elements that follow each other without gaps, as NumPy writes them.
Array dense_array(SharedSource bytes, ElementType type, const std::vector<std::uint64_t>& shape,
                  bool is_column_major);

}  // namespace twistate::tree
