// CRC-64/XZ, which detects every change that stays within 64 consecutive bits.
#pragma once

#include <cstdint>
#include <string_view>

namespace twistate {

// `crc` is the result for the bytes that came before.
std::uint64_t crc64(std::string_view bytes, std::uint64_t crc = 0) noexcept;

}  // namespace twistate
