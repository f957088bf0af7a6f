// The block generator: twisting and tempering on plain arrays.
#pragma once

#include "mt/parameters.h"

namespace twistate::kernel {

// The words in the widest vector that a block kernel uses.
template <class Word>
inline constexpr std::size_t max_lanes = 64 / sizeof(Word);

// A block being twisted needs scratch words after its own. Align it to 64 bytes for speed.
template <class Word>
inline constexpr std::size_t padded_block_words = Mt<Word>::block_words + max_lanes<Word>;

// Twists `block` in place `blocks` times, writing each result, tempered, to `words`.
template <class Word>
void generate_blocks(Word* block, Word* words, std::size_t blocks);

// One block, for single draws, between which scalar code runs.
template <class Word>
void generate_lone_block(Word* block, Word* words);

// Twists `block` in place `blocks` times.
template <class Word>
void skip_blocks(Word* block, std::size_t blocks);

template <class Word>
void temper_block(const Word* block, Word* words);

// Whether any word of the block is at least `threshold`.
template <class Word>
bool has_word_from(const Word* block, Word threshold);

}  // namespace twistate::kernel
