// The MT19937 engine: a drop-in for std::mt19937 with bulk fills, snapshots and jumps.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <span>

#include "twistate/error.h"
#include "twistate/export.h"
#include "twistate/jump.h"
#include "twistate/state.h"

namespace twistate {

// Meets the standard's random number engine requirements. Use one engine per thread.
class TWISTATE_API Engine {
 public:
  using result_type = std::uint32_t;
  static constexpr std::size_t word_size = 32;
  static constexpr std::size_t state_size = block_words;
  static constexpr result_type default_seed = 5489;
  static constexpr result_type min() noexcept { return 0; }
  static constexpr result_type max() noexcept { return 0xffffffff; }

  Engine() : Engine(default_seed) {}

  // The words of std::mt19937(value). The low 32 bits choose the stream; all 64 are recorded.
  explicit Engine(std::uint64_t value) { seed(value); }

  // The words of std::mt19937(sequence), for std::seed_seq and its like.
  template <class Sequence>
  requires requires(Sequence& sequence, std::uint32_t* words) { sequence.generate(words, words); }
  explicit Engine(Sequence& sequence) { seed(sequence); }

  // Continues from `state`. Throws if it is invalid.
  explicit Engine(const State& state) { restore(state); }

  // Out of line, so that passing this over-aligned type by value draws no ABI note from GCC.
  Engine(const Engine& other) noexcept;
  Engine& operator=(const Engine& other) noexcept = default;

  // The reference init_by_array. The key must not be empty.
  [[nodiscard]] static Engine from_key(std::span<const std::uint32_t> key);

  // Takes a 64-bit seed from the operating system. snapshot().seed records it, and Engine(that)
  // repeats the run.
  [[nodiscard]] static Engine from_os();

  // One stream for each (seed, ids), such as an event or walker number. Equal to NumPy's
  // MT19937(SeedSequence(seed, spawn_key=ids)).
  [[nodiscard]] static Engine keyed(std::uint64_t seed, std::span<const std::uint64_t> ids);
  [[nodiscard]] static Engine keyed(std::uint64_t seed, std::initializer_list<std::uint64_t> ids) {
    return keyed(seed, std::span(ids.begin(), ids.size()));
  }

  void seed(std::uint64_t value = default_seed);

  template <class Sequence>
  requires requires(Sequence& sequence, std::uint32_t* words) { sequence.generate(words, words); }
  void seed(Sequence& sequence) {
    std::array<std::uint32_t, block_words> block;
    sequence.generate(block.data(), block.data() + block.size());
    seed_with_block(block);
  }

  result_type operator()() noexcept {
    std::size_t position = position_;
    if (position == block_words) [[unlikely]] {
      refill();
      position = 0;
    }
    position_ = position + 1;
    return words_[position];
  }

  // The same words as single draws. Allocates nothing.
  void fill(std::span<std::uint32_t> words) noexcept;

  // Neither allocates. restore() throws, and changes nothing, if the state is invalid.
  [[nodiscard]] State snapshot() const noexcept;
  void restore(const State& state);

  // Skips `words` words, leaving the state that drawing them would have left. This and the next
  // three step or jump, whichever is faster; twistate::advance gives the details.
  void discard(unsigned long long words);
  void rewind(unsigned long long words);
  void advance(const Distance& distance);
  void advance(const Jump& jump);

  // An engine exactly `index * 2^128` words ahead of this one, so 0 gives a copy. Quickest when a
  // thread asks one parent for evenly rising indices. Substreams do not nest: substream 1 of
  // substream 1 is substream 2.
  [[nodiscard]] Engine substream(std::uint64_t index) const;

 private:
  friend struct EngineAccess;

  void refill() noexcept;
  void seed_with_block(const std::array<std::uint32_t, block_words>& block);

  alignas(64) std::uint32_t block_[block_words + 16];  // untempered, and scratch for the kernel
  alignas(64) std::uint32_t words_[block_words];       // block_, tempered from position_ on
  std::size_t position_;
  std::uint64_t seed_;
  std::uint32_t next_when_spent_;  // State::next while State::left is 1
};

// True if both give the same words from here on.
TWISTATE_API bool operator==(const Engine& a, const Engine& b) noexcept;

// `<<` writes the text of this standard library's std::mt19937: 624 words and a position with
// libstdc++, 624 words elsewhere. `>>` reads both forms; on bad input it sets failbit and leaves
// the engine as it was. The stream's locale and flags have no effect.
TWISTATE_API std::ostream& operator<<(std::ostream& out, const Engine& engine);
TWISTATE_API std::istream& operator>>(std::istream& in, Engine& engine);
TWISTATE_API std::wostream& operator<<(std::wostream& out, const Engine& engine);
TWISTATE_API std::wistream& operator>>(std::wistream& in, Engine& engine);

// The two texts of a std::mt19937, named as in Format.
enum class TextForm {
  libstdcxx,  // the words of the block, then a position
  std,        // the last words generated, and no position: libc++ and Boost
};

// As `>>` and `<<`, in the form that you name whatever the standard library. read_text takes
// exactly that form's numbers, across any white space, and leaves what follows in the stream.
TWISTATE_API std::istream& read_text(std::istream& in, Engine& engine, TextForm form);
TWISTATE_API std::ostream& write_text(std::ostream& out, const Engine& engine, TextForm form);
TWISTATE_API std::wistream& read_text(std::wistream& in, Engine& engine, TextForm form);
TWISTATE_API std::wostream& write_text(std::wostream& out, const Engine& engine, TextForm form);

}  // namespace twistate
