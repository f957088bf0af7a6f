#include "base/crc64.h"

#include <array>

#include "base/byte_order.h"

namespace twistate {
namespace {

constexpr std::uint64_t polynomial = 0xc96c5795d7870f42;

// tables[k][b] is the remainder of byte b followed by k zero bytes, so a step takes eight bytes.
constexpr auto tables = [] {
  std::array<std::array<std::uint64_t, 256>, 8> result{};
  for (std::size_t byte = 0; byte < 256; ++byte) {
    std::uint64_t remainder = byte;
    for (auto& table : result) {
      for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1) ^ (remainder & 1) * polynomial;
      table[byte] = remainder;
    }
  }
  return result;
}();

}  // namespace

std::uint64_t crc64(std::string_view bytes, std::uint64_t crc) noexcept {
  crc = ~crc;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const std::uint64_t mixed = crc ^ load_little_endian<std::uint64_t>(&bytes.front());
    crc = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) crc ^= tables[7 - i][(mixed >> (8 * i)) & 0xff];
  }
  for (const char byte : bytes)
    crc = (crc >> 8) ^ tables[0][static_cast<unsigned char>(crc ^ byte)];
  return ~crc;
}

}  // namespace twistate
