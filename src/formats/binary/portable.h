// The fixed-size form of to_bytes, whose checksum is also that of a JSON state.
#pragma once

#include <cstdint>
#include <string_view>

#include "formats/engines.h"
#include "twistate/formats.h"

namespace twistate {

inline constexpr std::string_view portable_magic = "\x89twist\r\n";

// Of JSON and of the portable bytes. Each file has the first version that can express it.
template <class AnySnapshot>
inline constexpr std::uint32_t version_for = is_wide<AnySnapshot> ? 2 : 1;
inline constexpr std::uint32_t latest_version = 2;

// Refuses a later version by name.
void check_version(std::uint64_t version);

std::uint64_t checksum_of(const Snapshot& snapshot) noexcept;
std::uint64_t checksum_of(const Snapshot64& snapshot) noexcept;

}  // namespace twistate
