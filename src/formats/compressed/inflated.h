// What a compressed file holds, as a source of its own.
#pragma once

#include "formats/io/parts.h"

namespace twistate {

// Inflates all of it once, for its size and its checksums, but holds no more than 32 MiB.
// `codec` is from compression_of. The result must not outlive the arguments.
SharedSource inflated(const ByteSource& packed, std::string_view codec, Budget& budget);

// Its first `count` bytes at most, for which the rest is neither decompressed nor checked.
std::string inflated_head(const ByteSource& packed, std::string_view codec, Budget& budget,
                          std::size_t count);

// Whether inflated() gave it.
bool is_inflated(const ByteSource& source);

}  // namespace twistate
