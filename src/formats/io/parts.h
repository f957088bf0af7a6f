// Parts of a file as sources of their own, so that a value can say where its bytes are and leave
// them there.
#pragma once

#include <memory>
#include <string>

#include "formats/io/budget.h"
#include "formats/io/source.h"

namespace twistate {

using SharedSource = std::shared_ptr<const ByteSource>;

// Must not outlive `source`.
inline SharedSource borrowed(const ByteSource& source) { return {SharedSource(), &source}; }
SharedSource owned_source(std::string bytes);
// The range must lie within `source`.
SharedSource slice(SharedSource source, std::uint64_t offset, std::uint64_t size);
// One byte for each code point of UTF-8 text, which is how pickle protocol 2 spells bytes. Even
// size() reads the text.
SharedSource latin1_source(SharedSource text, Budget& budget);

}  // namespace twistate
