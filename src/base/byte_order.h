// Fixed-width fields of binary formats, whatever this machine's byte order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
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

// Up to eight bytes, in either order.
inline std::uint64_t load_unsigned(std::string_view bytes, bool big_endian) noexcept {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

inline void append_unsigned(std::string& bytes, std::uint64_t value, std::size_t count,
                            bool big_endian) {
  for (std::size_t i = 0; i < count; ++i)
    bytes += static_cast<char>(value >> 8 * (big_endian ? count - 1 - i : i));
}

template <class Unsigned>
void store_little_endian(char* bytes, std::type_identity_t<Unsigned> value) noexcept {
  static_assert(std::is_unsigned_v<Unsigned>);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < sizeof(Unsigned); ++i) bytes[i] = static_cast<char>(value >> (8 * i));
}

}  // namespace twistate
