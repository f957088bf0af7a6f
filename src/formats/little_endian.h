// Fixed-width fields of binary formats, whatever this machine's byte order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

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

}  // namespace twistate
