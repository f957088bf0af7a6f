// What a compressed file holds, as a source of its own.
#pragma once

#include "formats/compressed/codecs.h"
#include "formats/io/parts.h"

namespace twistate {

// Inflates all of it once, for its size and its checksums, but holds no more than 32 MiB. The
// result must not outlive the arguments.
SharedSource inflated(const ByteSource& packed, const Codec& codec, Budget& budget);

}  // namespace twistate
