// The elements of one tensor of a binary checkpoint. Nothing leaves here unchecked.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "formats/io/parts.h"

namespace twistate::detail {

struct ArrayBytes {
  // Takes whole elements, the first of which has this index.
  using Take = std::function<void(std::uint64_t first, std::string_view bytes)>;

  // The ranges lie within the array.
  void read(std::uint64_t first, std::uint64_t count, char* into) const;
  void for_each_piece(std::uint64_t first, std::uint64_t count, const Take& take) const;

  // The same elements in memory, so that the file can be closed.
  [[nodiscard]] ArrayBytes in_memory() const;

  SharedSource file{};
  std::uint64_t offset = 0;
  std::uint64_t elements = 0;
  std::size_t element_bytes = 1;
  std::uint64_t checksums_at = 0;
  std::uint64_t header_checksum = 0;  // which those of the blocks continue
};

}  // namespace twistate::detail
