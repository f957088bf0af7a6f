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

// A record is the portable bytes without their checksum. Packing takes a valid snapshot; unpacking
// throws unless it gives one, of that engine or of either.
inline constexpr std::size_t record_bytes = portable_size - 8;
void pack_record(const Snapshot& snapshot, char* record) noexcept;
void pack_record(const Snapshot64& snapshot, char* record) noexcept;
void unpack_record(const char* record, Snapshot& snapshot);
void unpack_record(const char* record, Snapshot64& snapshot);
EitherSnapshot unpack_record(const char* record);

std::uint64_t checksum_of(const Snapshot& snapshot) noexcept;
std::uint64_t checksum_of(const Snapshot64& snapshot) noexcept;

}  // namespace twistate
