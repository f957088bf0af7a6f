// The ways that samplers take words from an engine.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>

#include "base/progress.h"
#include "twistate/detail/draw_bits.h"
#include "twistate/detail/stoppable.h"
#include "twistate/engine.h"

namespace twistate {

using detail::BitsOf;
using detail::draw_64_bits;
using detail::draw_bits;
using detail::words_for;

// Two words as one number, from words already drawn.
inline std::uint64_t pair_at(const std::uint32_t* words, std::size_t i) {
  const std::uint32_t* const pair = words + 2 * i;
  return std::rotl(std::uint64_t{pair[1]} << 32 | pair[0], 32);  // compiles to one load
}
inline std::uint64_t pair_at(const std::uint64_t* words, std::size_t i) { return words[i]; }

using detail::EngineAccess;

// Lets a rejection sampler look at words before it knows how many it will use.
template <class Rng>
std::span<const typename Rng::result_type> peek_words(Rng& rng) noexcept {
  const auto* words = EngineAccess::peek(rng);
  return {words, EngineAccess::buffered_words(rng)};
}

// A call of several steps holds one of these too, with a total at least as large as any step's.
using detail::Stoppable;

// For `for (Value& value : Watched(rng, out))`: a loop over `out` that a watcher can stop. It
// compiles to a plain loop over each stride.
template <class Value>
class Watched {
 public:
  template <class Rng>
  Watched(Rng& rng, std::span<Value> out, std::optional<double>* spare = nullptr,
          std::size_t stride = Stoppable::default_stride)
      : stoppable_(rng, out.size(), spare, stride), out_(out), stride_(stride) {}

  struct Iterator {
    Value& operator*() const { return *at; }
    void operator++() { ++at; }
    bool operator!=(const Value* end) {
      if (at != pause) [[likely]] {
        return true;
      }
      if (at == end) return false;
      range.stoppable_.reached(static_cast<std::size_t>(at - range.out_.data()));
      pause = at + std::min(static_cast<std::size_t>(end - at), range.stride_);
      return true;
    }

    const Watched& range;
    Value* at;
    Value* pause;
  };

  [[nodiscard]] Iterator begin() const {
    return {*this, out_.data(), out_.data() + std::min(out_.size(), stride_)};
  }
  [[nodiscard]] const Value* end() const { return out_.data() + out_.size(); }

 private:
  Stoppable stoppable_;
  std::span<Value> out_;
  std::size_t stride_;
};

// Kernels are so quick that they report more seldom.
inline constexpr std::size_t bulk_stride = 1 << 17;

// Engine::fill, which a watcher can stop.
template <class Rng>
void draw_words(Rng& rng, std::span<typename Rng::result_type> out) {
  const Stoppable stoppable(rng, out.size(), nullptr, bulk_stride);
  for (std::size_t done = 0; done < out.size();) {
    stoppable.reached(done);
    const std::size_t count =
        std::min(out.size() - done, EngineAccess::buffered_words(rng) + 512 * Rng::state_size);
    rng.fill(out.subspan(done, count));
    done += count;
  }
}

// std::iota, which a watcher can stop: it is the first touch of a permutation's memory. Call it
// before drawing.
template <class Indices>
void number_from(int first, Indices& out) {
  using Index = typename Indices::value_type;
  for (std::size_t done = 0; done < out.size(); done += bulk_stride) {
    if (done != 0) report_progress("numbering", done, out.size());
    Index* const start = out.data() + done;
    const std::size_t count = std::min(bulk_stride, out.size() - done);
    Index next = static_cast<Index>(done) + static_cast<Index>(first);
    std::size_t i = 0;
    // GCC vectorises only loops of a fixed length, and only if it has not unrolled them whole.
    for (; i + 32 <= count; i += 32) {
#pragma GCC unroll 4
      for (std::size_t lane = 0; lane < 32; ++lane) start[i + lane] = next++;
    }
    std::iota(start + i, start + count, next);
  }
}

// The most 32-bit words that draw_in_chunks hands over at once. They stay in the first-level cache.
inline constexpr std::size_t chunk_words = 4 * block_words;

// Draws `WordsPerValue` words for each of `count` values, and calls
// `convert(const Word* words, std::size_t first_value, std::size_t values)` on each chunk.
template <std::size_t WordsPerValue, class Rng, class Convert>
void draw_in_chunks(Rng& rng, std::size_t count, const Convert& convert) {
  using Word = typename Rng::result_type;
  constexpr std::size_t length = chunk_words / block_words * Rng::state_size;
  alignas(64) Word words[length];
  const Stoppable stoppable(rng, count, nullptr, bulk_stride);
  for (std::size_t done = 0; done < count;) {
    stoppable.reached(done);
    // Ending on a block boundary lets later chunks be generated in place, with no copy.
    const std::size_t buffered = EngineAccess::buffered_words(rng);
    const std::size_t room = buffered == 0 ? length : length - Rng::state_size + buffered;
    const std::size_t values = std::min(count - done, room / WordsPerValue);
    rng.fill(words, values * WordsPerValue);
    convert(static_cast<const Word*>(words), done, values);
    done += values;
  }
}

// The scalar form of a bulk call.
template <class T, class Fill>
T one_value(const Fill& fill) {
  T value{};
  fill(std::span(&value, 1));
  return value;
}

// For rejection samplers. Every value needs at least one attempt, so drawing as many attempts as
// there are values missing never draws a word too many. `keep(words, attempts, done)` returns how
// many values it added.
template <std::size_t WordsPerAttempt, class Rng, class Keep>
void draw_until_full(Rng& rng, std::size_t count, const Keep& keep) {
  const Stoppable stoppable(rng, count, nullptr, bulk_stride);
  std::size_t done = 0;
  while (done < count) {
    draw_in_chunks<WordsPerAttempt>(rng, count - done,
                                    [&](const auto* words, std::size_t, std::size_t attempts) {
                                      done += keep(words, attempts, done);
                                    });
  }
}

}  // namespace twistate
