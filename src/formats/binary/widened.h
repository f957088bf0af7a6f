// Words that a C struct keeps in fields of 64 bits.
#pragma once

#include "base/byte_order.h"
#include "base/fail.h"

namespace twistate {

// PyTorch and GSL widen 32-bit fields to 64 bits, so anything in the upper half is damage.
inline std::uint32_t load_widened(const char* bytes, std::string_view field) {
  const auto value = load_little_endian<std::uint64_t>(bytes);
  if (value >> 32 != 0) {
    fail(ErrorCode::invalid_state, "field '", field, "' holds ", value,
         ", which does not fit in 32 bits");
  }
  return static_cast<std::uint32_t>(value);
}

// Whether the bytes are nearly all such fields.
inline bool has_widened_fields(std::string_view bytes) {
  const std::size_t fields = bytes.size() / 8;
  std::size_t widened = 0;
  for (std::size_t i = 0; i < fields; ++i) {
    widened += load_little_endian<std::uint32_t>(&bytes[8 * i + 4]) == 0 ? 1 : 0;
  }
  return fields >= 16 && widened > fields * 3 / 4;
}

}  // namespace twistate
