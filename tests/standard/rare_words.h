// Words that a generator would take far too long to give.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "dice.h"

namespace script {

// A seed sequence after which an engine gives 150 words that reach rare branches: uniforms of 0, a
// half and 1. With its first words zero, a twist only moves later words to the front.
template <class Mt>
struct RareWords {
  using result_type = std::uint32_t;
  using Word = std::conditional_t<Mt::word_size == 32, std::uint32_t, std::uint64_t>;

  static Word untempered(Word word) {
    const auto undo = [&word](auto step) {
      const Word tempered = word;
      for (int i = 0; i < 8; ++i) word = tempered ^ static_cast<Word>(step(word));
    };
    undo([](Word x) { return x >> Mt::tempering_l; });
    undo([](Word x) { return x << Mt::tempering_t & Mt::tempering_c; });
    undo([](Word x) { return x << Mt::tempering_s & Mt::tempering_b; });
    undo([](Word x) { return x >> Mt::tempering_u & Mt::tempering_d; });
    return word;
  }

  template <class Iterator>
  void generate(Iterator out, Iterator) {
    constexpr Word ones = ~Word{0};
    for (std::size_t i = 0; i < Mt::state_size; ++i) {
      const auto any = static_cast<Word>(dice->bits());
      const Word small = any >> dice->between(1, Mt::word_size - 1);
      const Word rare[] = {0, 0, ones, ones / 2 + 1, small, Word(ones - small), any, any};
      Word word = i <= 150 ? 0 : any;
      if (i >= Mt::shift_size && i < Mt::shift_size + 150)
        word = untempered(rare[dice->between(0, 7)]);
      *out++ = static_cast<std::uint32_t>(word);
      if (Mt::word_size == 64) *out++ = static_cast<std::uint32_t>(std::uint64_t{word} >> 32);
    }
  }

  Dice* dice;
};

}  // namespace script
