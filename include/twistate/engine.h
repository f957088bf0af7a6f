// The MT19937 and MT19937-64 engines, with bulk fills, snapshots and jumps.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <type_traits>
#include <utility>

#include "twistate/error.h"
#include "twistate/export.h"
#include "twistate/jump.h"
#include "twistate/state.h"

#if TWISTATE_CXX20
#include <span>
#endif

namespace twistate {

// The position `words` on from `keyed(seed, {id})`, in 24 bytes. It does not say of which engine.
struct Bookmark {
  std::uint64_t seed = 0;
  std::uint64_t id = 0;
  std::uint64_t words = 0;

  friend bool operator==(const Bookmark& a, const Bookmark& b) noexcept {
    return a.seed == b.seed && a.id == b.id && a.words == b.words;
  }
  friend bool operator!=(const Bookmark& a, const Bookmark& b) noexcept { return !(a == b); }
};

namespace detail {

struct EngineAccess;

// Values that a sampler worked out from the block's coming words; see detail/engine_access.h. They
// only save time, and are no part of the state.
struct Ahead {
  static constexpr std::size_t capacity = 40;

  union {
    double doubles[2 * capacity];
    float floats[2 * capacity];
  };
  std::uint16_t starts[capacity + 1];
  std::uint16_t run;
  std::uint32_t next;
  // Only for values of fixed cost; see detail/single_draws.h.
  std::uint32_t count;
  std::uint32_t run_end;
};

// What an engine needs to give its bookmark, kept up once a block. It is no part of the state.
struct Tally {
  std::uint64_t is_kept;
  std::uint64_t id;
  std::uint64_t words;        // the bookmark's, when the tally began
  std::uint64_t block_start;  // words from then to the start of this block, modulo 2^64
};

// Apart from the rest, which an unqualified call would otherwise find through its engine.
namespace engines {

template <class Sequence>
using IfSeedSequence = decltype(std::declval<Sequence&>().generate(
    std::declval<std::uint32_t*&>(), std::declval<std::uint32_t*&>()));

// The members of Engine and Engine64. Both meet the standard's random number engine requirements,
// and are trivially copyable. Use one engine per thread.
template <class Self, class AnyState>
class TWISTATE_API BasicEngine {
  using Word = typename decltype(AnyState::state)::value_type;

 public:
  using result_type = Word;
  using state_type = AnyState;
  static constexpr std::size_t word_size = 8 * sizeof(Word);
  static constexpr std::size_t state_size = sizeof(AnyState::state) / sizeof(Word);
  static constexpr Word default_seed = 5489;
  static constexpr Word min() noexcept { return 0; }
  static constexpr Word max() noexcept { return ~Word{0}; }

  // NOLINTBEGIN(bugprone-crtp-constructor-accessibility): Self inherits them
  BasicEngine() : BasicEngine(default_seed) {}

  // The words of std's engine with that seed. For Engine the low 32 bits choose the stream; all 64
  // are recorded.
  explicit BasicEngine(std::uint64_t value) { seed(value); }

  // The words of std's engine, for std::seed_seq and its like.
  template <class Sequence, class = IfSeedSequence<Sequence>>
  explicit BasicEngine(Sequence& sequence) {
    seed(sequence);
  }

  // Continues from `state`. Throws if it is invalid.
  explicit BasicEngine(const AnyState& state) { restore(state); }

  // Goes to a bookmark. A template, so that a list in braces still means a state.
  template <class Mark, std::enable_if_t<std::is_same_v<Mark, Bookmark>, int> = 0>
  explicit BasicEngine(const Mark& bookmark) {
    go_to(bookmark);
  }
  // NOLINTEND(bugprone-crtp-constructor-accessibility)

  // The reference init_by_array. The key must not be empty.
  [[nodiscard]] static Self from_key(const Word* key, std::size_t count);

  // Takes a 64-bit seed from the operating system. snapshot().seed records it, and seeding with
  // that repeats the run.
  [[nodiscard]] static Self from_os();

  // One stream for each (seed, ids), such as an event or walker number, by NumPy's
  // SeedSequence(seed, spawn_key=ids).
  [[nodiscard]] static Self keyed(std::uint64_t seed, const std::uint64_t* ids, std::size_t count);
  [[nodiscard]] static Self keyed(std::uint64_t seed, std::initializer_list<std::uint64_t> ids) {
    return keyed(seed, ids.begin(), ids.size());
  }

  void seed(std::uint64_t value = default_seed);

  template <class Sequence, class = IfSeedSequence<Sequence>>
  void seed(Sequence& sequence) {
    std::array<std::uint32_t, block_words> generated;
    sequence.generate(generated.data(), generated.data() + generated.size());
    seed_with(generated);
  }

  Word operator()() noexcept {
    std::size_t position = position_;
    if (__builtin_expect(position == state_size, 0)) {
      refill();
      position = 0;
    }
    position_ = static_cast<Position>(position + 1);
    return words_[position];
  }

  // The same words as single draws. Allocates nothing.
  void fill(Word* words, std::size_t count) noexcept;

  // Into other unsigned types that hold a word, such as std::mt19937::result_type.
  template <class T, std::enable_if_t<std::is_unsigned_v<T> && sizeof(T) >= sizeof(Word), int> = 0>
  void fill(T* words, std::size_t count) noexcept {
    for (std::size_t i = 0; i < count; ++i) words[i] = (*this)();
  }

#if TWISTATE_CXX20
  [[nodiscard]] static Self from_key(std::span<const Word> key) {
    return from_key(key.data(), key.size());
  }
  [[nodiscard]] static Self keyed(std::uint64_t seed, std::span<const std::uint64_t> ids) {
    return keyed(seed, ids.data(), ids.size());
  }
  void fill(std::span<Word> words) noexcept { fill(words.data(), words.size()); }
#endif

  // Neither allocates. restore() throws, and changes nothing, if the state is invalid.
  [[nodiscard]] AnyState snapshot() const noexcept;
  void restore(const AnyState& state);

  // An engine made from a bookmark, or keyed with one id, has one, and so have its copies. It loses
  // it for good when it is seeded, restored or read into, or moved outside words 0 to 2^64 - 1.
  // bookmark() then throws Error (would_lose_data).
  [[nodiscard]] bool has_bookmark() const noexcept;
  [[nodiscard]] Bookmark bookmark() const;

  // Skips `words` words, leaving the state that drawing them would have left. This and the next
  // three step or jump, whichever is faster; twistate::advance gives the details.
  void discard(unsigned long long words);
  void rewind(unsigned long long words);
  void advance(const Distance& distance);
  void advance(const Jump& jump);

  // An engine exactly `index * 2^128` words ahead of this one, so 0 gives a copy. Quickest when a
  // thread asks one parent for evenly rising indices. Substreams do not nest: substream 1 of
  // substream 1 is substream 2.
  [[nodiscard]] Self substream(std::uint64_t index) const;

 private:
  friend struct detail::EngineAccess;

  // A type of its own, so that a loop which stores integers can keep it in a register.
  enum Position : std::uint64_t {};

  void refill() noexcept;
  void seed_with(const std::array<std::uint32_t, block_words>& generated);
  void go_to(const Bookmark& bookmark);
  void begin_tally(std::uint64_t id, std::uint64_t words) noexcept;
  void move_by(const Distance& distance, const AnyState& moved);

  Word block_[state_size + 64 / sizeof(Word)];  // untempered, and scratch for the kernel
  Word words_[state_size];                      // block_, tempered from position_ on
  std::uint64_t seed_;
  Position position_;
  std::uint64_t next_when_spent_;  // State::next while State::left is 1
  Ahead ahead_;
  Tally tally_;
};

}  // namespace engines
}  // namespace detail

// The words of std::mt19937.
class TWISTATE_API Engine : public detail::engines::BasicEngine<Engine, State> {
 public:
  using BasicEngine::BasicEngine;
};

// The words of std::mt19937_64.
class TWISTATE_API Engine64 : public detail::engines::BasicEngine<Engine64, State64> {
 public:
  using BasicEngine::BasicEngine;
};

// True if both give the same words from here on.
TWISTATE_API bool operator==(const Engine& a, const Engine& b) noexcept;
TWISTATE_API bool operator==(const Engine64& a, const Engine64& b) noexcept;
#if !TWISTATE_CXX20
inline bool operator!=(const Engine& a, const Engine& b) noexcept { return !(a == b); }
inline bool operator!=(const Engine64& a, const Engine64& b) noexcept { return !(a == b); }
#endif

// `<<` writes the text of this standard library's engine: a block of words and a position with
// libstdc++, the words alone elsewhere. `>>` reads both forms; on bad input it sets failbit and
// leaves the engine as it was. The stream's locale and flags have no effect.
TWISTATE_API std::ostream& operator<<(std::ostream& out, const Engine& engine);
TWISTATE_API std::istream& operator>>(std::istream& in, Engine& engine);
TWISTATE_API std::wostream& operator<<(std::wostream& out, const Engine& engine);
TWISTATE_API std::wistream& operator>>(std::wistream& in, Engine& engine);
TWISTATE_API std::ostream& operator<<(std::ostream& out, const Engine64& engine);
TWISTATE_API std::istream& operator>>(std::istream& in, Engine64& engine);
TWISTATE_API std::wostream& operator<<(std::wostream& out, const Engine64& engine);
TWISTATE_API std::wistream& operator>>(std::wistream& in, Engine64& engine);

// The two texts of std's engines, named as in Format.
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
TWISTATE_API std::istream& read_text(std::istream& in, Engine64& engine, TextForm form);
TWISTATE_API std::ostream& write_text(std::ostream& out, const Engine64& engine, TextForm form);
TWISTATE_API std::wistream& read_text(std::wistream& in, Engine64& engine, TextForm form);
TWISTATE_API std::wostream& write_text(std::wostream& out, const Engine64& engine, TextForm form);

}  // namespace twistate
