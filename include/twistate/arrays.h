// What describes an array of a binary checkpoint.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "twistate/export.h"

namespace twistate {

enum class ElementType {
  boolean,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  float32,
  float64,
  complex64,
  complex128,
  bookmark,
  mt19937,     // a Snapshot
  mt19937_64,  // a Snapshot64
};

// The enumerator's name, except that boolean is "bool". So those of numbers are NumPy's.
TWISTATE_API std::string_view to_string(ElementType type) noexcept;
// The inverse of to_string. An unknown name is an Error that lists the choices.
TWISTATE_API ElementType parse_element_type(std::string_view name);

constexpr bool is_stream(ElementType type) noexcept {
  return type == ElementType::mt19937 || type == ElementType::mt19937_64;
}

// In row-major order. Arrays of streams and of bookmarks have one dimension.
using Shape = std::vector<std::uint64_t>;

struct ArrayInfo {
  ElementType type = ElementType::uint8;
  Shape shape{};

  // The first dimension. An array without dimensions is one row of one element.
  [[nodiscard]] std::uint64_t rows() const noexcept { return shape.empty() ? 1 : shape[0]; }
  [[nodiscard]] std::uint64_t row_elements() const noexcept {
    std::uint64_t elements = 1;
    for (std::size_t i = 1; i < shape.size(); ++i) elements *= shape[i];
    return elements;
  }
  [[nodiscard]] std::uint64_t elements() const noexcept { return rows() * row_elements(); }
};

// Such as "float64[100, 3]".
TWISTATE_API std::string to_string(const ArrayInfo& array);

// Short texts by key, for what manages a checkpoint rather than for the program's own data.
using Labels = std::map<std::string, std::string, std::less<>>;

namespace detail {
struct ArrayBytes;
}

// An array as `load` gives it, to be compared or saved again. It may keep its file open.
struct StoredArray : ArrayInfo {
  // Null for streams that are all among the file's streams, as "NAME/0", "NAME/1" and so on.
  std::shared_ptr<const detail::ArrayBytes> bytes{};
};

using StoredArrays = std::map<std::string, StoredArray, std::less<>>;

}  // namespace twistate
