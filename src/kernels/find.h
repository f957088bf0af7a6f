// Searches a block for rare words.
#pragma once

#include <cstdint>

namespace twistate::kernel {

// Whether any of the 624 words is at least `threshold`.
bool has_word_from(const std::uint32_t* block, std::uint32_t threshold);

}  // namespace twistate::kernel
