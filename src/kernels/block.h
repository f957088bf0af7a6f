// The block generator: twisting and tempering on plain arrays.
#pragma once

#include <cstddef>
#include <cstdint>

#include "twistate/state.h"

namespace twistate::kernel {

// A block being twisted needs scratch words after its 624. Align it to 64 bytes for speed.
inline constexpr std::size_t padded_block_words = block_words + 16;

// Twists `block` in place `blocks` times, writing each result, tempered, to `words`.
void generate_blocks(std::uint32_t* block, std::uint32_t* words, std::size_t blocks);

// Twists `block` in place `blocks` times.
void skip_blocks(std::uint32_t* block, std::size_t blocks);

// Tempers 624 words.
void temper_block(const std::uint32_t* block, std::uint32_t* words);

}  // namespace twistate::kernel
