// A flat list of whole numbers, however it was laid out: the text of R, C++ and Octave.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/findings.h"
#include "formats/io/skipped.h"
#include "mt/recurrence.h"

namespace twistate {

struct NumberList {
  std::vector<std::int64_t> numbers{};  // R's NA is -2^31, which has the same bits
  std::vector<std::uint64_t> wide{};    // in their stead, if they are words of 64 bits
  bool may_be_cut = false;              // nothing follows the last digit
  bool is_one_plain_line = false;       // as C++ writes it
  bool ends_apart = false;              // all but the last number are as C++ writes them
  bool holds_more = false;              // data in a title, a comment or another column
  SkippedText skipped{};
};

inline constexpr std::string_view other_data_advice =
    "; if an engine's text is wrapped over lines among other data, name its form (--from libstdc++ "
    "or --from std); if the recurrence cannot prove it, cut it out first";

// Skips titles, labels, comments and other columns. Throws, naming the line, at anything else.
NumberList read_number_list(const ByteSource& text);

// The first block of what must be `count` numbers.
template <class Word = std::uint32_t>
BlockOf<Word> block_from(const NumberList& list, std::size_t count, std::string_view format);

Findings findings_of(const NumberList& list, const EitherSnapshot& snapshot, Format format);

}  // namespace twistate
