// The frame of a sampler that spends 32 bits on a float and 64 on a double.
//
// Each is a small struct whose constructor checks the parameters, with `convert` for arrays of
// words and, if draw_one takes it, `draw` for a single value.
#pragma once

#include <bit>

#include "engine/words.h"
#include "kernels/uniform.h"
#include "sampling/parallel.h"
#include "variates/subnormals.h"

namespace twistate {

// True for zero and for sizes from 2^-40 to 2^40, with which no sampler meets a subnormal number.
template <class T>
bool is_moderate(T parameter) {
  const BitsOf<T> size = std::bit_cast<BitsOf<T>>(parameter) << 1;
  return size == 0 || (size >= std::bit_cast<BitsOf<T>>(T{0x1p-40}) << 1 &&
                       size <= std::bit_cast<BitsOf<T>>(T{0x1p40}) << 1);
}

template <template <class> class Sampler, class T, class... Rest>
auto draw_one(auto& rng, T first, Rest... rest) {
  // Reading the processor's mode costs more than a uniform draw, so skip it where it can't matter.
  if ((is_moderate(first) && ... && is_moderate(rest))) [[likely]] {
    return Sampler<T>(first, rest...).draw(rng);
  }
  return with_subnormals([=, &rng] { return Sampler<T>(first, rest...).draw(rng); });
}

// Calls `use` with `count` draws for values of type T, as the 32-bit words that kernels take.
template <class T>
auto with_narrow_words(const std::uint32_t* words, std::size_t, const auto& use) {
  return use(words);
}
template <class T>
auto with_narrow_words(const std::uint64_t* words, std::size_t count, const auto& use) {
  alignas(64) std::uint32_t halves[chunk_words];
  (sizeof(T) == 4 ? kernel::high_halves : kernel::both_halves)(words, halves, count);
  return use(halves);
}

// A sampler with no use for 64-bit words gets their halves.
template <class T, class Word, class Value>
void convert(const auto& sampler, const Word* words, Value* out, std::size_t count) {
  if constexpr (requires { sampler.convert(words, out, count); }) {
    sampler.convert(words, out, count);
  } else {
    with_narrow_words<T>(words, count,
                         [&](const std::uint32_t* narrow) { sampler.convert(narrow, out, count); });
  }
}

template <template <class> class Sampler, class Rng, class Value, class T, class... Rest>
void fill_with(Rng& rng, std::span<Value> out, Threads threads, T first, Rest... rest) {
  constexpr std::size_t cost = words_for<T, Rng>;
  // New threads inherit the floating-point mode.
  with_subnormals([&] {
    const Sampler<T> sampler(first, rest...);
    fill_in_parallel(rng, out, cost, threads, [&](Rng& own, std::span<Value> share) {
      draw_in_chunks<cost>(own, share.size(), [&](auto words, std::size_t done, std::size_t count) {
        convert<T>(sampler, words, share.data() + done, count);
      });
    });
  });
}

}  // namespace twistate
