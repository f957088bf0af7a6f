// The fixed-size form of to_bytes, whose checksum is also that of a JSON state.
#pragma once

#include <cstdint>
#include <string_view>

#include "twistate/formats.h"

namespace twistate {

inline constexpr std::string_view portable_magic = "\x89twist\r\n";

// Of JSON and of the portable bytes.
inline constexpr std::uint32_t format_version = 1;

// Refuses any other version by name.
void check_version(std::uint64_t version);

std::uint64_t checksum_of(const Snapshot& snapshot) noexcept;

}  // namespace twistate
