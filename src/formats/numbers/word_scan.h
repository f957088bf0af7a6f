// Finds the words of engines in any text, as `<<` writes them: in decimal, with blanks between.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/engines.h"
#include "formats/io/source.h"

namespace twistate {

struct ProvenWords {
  std::variant<BlockOf<std::uint32_t>, BlockOf<std::uint64_t>> block;
  bool is_fresh;        // from an integer seed, and never twisted
  std::uint64_t line;   // of the first word
  std::uint64_t begin;  // offsets in the text
  std::uint64_t end;
};

struct WordScan {
  std::vector<ProvenWords> engines{};
  bool ends_among_words = false;  // the text stops in what may be another engine's
};

enum class Wrapping { refused, allowed };

// One pass. Random numbers pass for an engine's words with a chance of 2^-31 at each place.
WordScan scan_for_words(const ByteSource& text, Wrapping wrapping);

}  // namespace twistate
