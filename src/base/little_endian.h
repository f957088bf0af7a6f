// Fixed-width fields of binary formats, whatever this machine's byte order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "base/fail.h"

namespace twistate {

template <class Unsigned>
Unsigned load_little_endian(const char* bytes) noexcept {
  static_assert(std::is_unsigned_v<Unsigned>);
  std::uint64_t value = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < sizeof(Unsigned); ++i) {
    value |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  }
  return static_cast<Unsigned>(value);
}

template <class Unsigned>
void store_little_endian(char* bytes, std::type_identity_t<Unsigned> value) noexcept {
  static_assert(std::is_unsigned_v<Unsigned>);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < sizeof(Unsigned); ++i) bytes[i] = static_cast<char>(value >> (8 * i));
}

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
