// Moves a state of either engine along its stream by any distance, and finds the distance between
// two. Every function here throws Error (invalid_state) if given an invalid state.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "twistate/export.h"
#include "twistate/snapshot.h"
#include "twistate/state.h"

namespace twistate {

// A signed count of words, of any size.
//
// Words and block boundaries repeat together after C = 624 * (2^19937 - 1) words. A magnitude of 2C
// or more is held as the one in [C, 2C) that moves a state alike; smaller ones are exact.
class TWISTATE_API Distance {
 public:
  Distance() = default;

  template <class Integer,
            std::enable_if_t<std::is_scalar_v<Integer> && !std::is_same_v<Integer, bool>, int> = 0,
            std::enable_if_t<std::numeric_limits<Integer>::is_integer, int> = 0>
  Distance(Integer words) {
    if constexpr (std::numeric_limits<Integer>::is_signed) negative_ = words < 0;
    using Unsigned = std::make_unsigned_t<std::common_type_t<Integer, std::int64_t>>;
    const auto bits = static_cast<Unsigned>(+words);
    for (Unsigned rest = negative_ ? 0 - bits : bits; rest != 0; rest >>= 32) {
      magnitude_.push_back(static_cast<std::uint32_t>(rest));
    }
  }

  // Reads sums and products of whole numbers, exactly: "-5", "1e12", "2.5e9", "2^64-1", "3*2^128".
  // An exponent must fit in 64 bits. Anything else is an Error (invalid_argument).
  [[nodiscard]] static Distance parse(std::string_view text);

  [[nodiscard]] static Distance power_of_two(std::uint64_t exponent);

  // Empty if the distance is negative or 2^64 or more.
  [[nodiscard]] std::optional<std::uint64_t> to_uint64() const noexcept;

  friend bool operator==(const Distance& a, const Distance& b) {
    return a.negative_ == b.negative_ && a.magnitude_ == b.magnitude_;
  }
  friend bool operator!=(const Distance& a, const Distance& b) { return !(a == b); }

 private:
  friend struct DistanceAccess;

  bool negative_ = false;
  std::vector<std::uint32_t> magnitude_;  // lowest digit first, with no leading zero
};

TWISTATE_API Distance operator-(const Distance& distance);
TWISTATE_API Distance operator+(const Distance& a, const Distance& b);
TWISTATE_API Distance operator-(const Distance& a, const Distance& b);
TWISTATE_API Distance operator*(const Distance& a, const Distance& b);

// In decimal.
TWISTATE_API std::string to_string(const Distance& distance);

// A distance prepared once, to be applied many times, to either engine. Copies share their data,
// and any number of threads may apply one at once.
class TWISTATE_API Jump {
 public:
  explicit Jump(const Distance& distance);

  // No moves: they would leave an empty Jump behind.
  Jump(const Jump& other) = default;
  Jump& operator=(const Jump& other) = default;

  [[nodiscard]] const Distance& distance() const noexcept;

 private:
  friend struct JumpAccess;
  struct Plan;

  std::shared_ptr<const Plan> plan_;
};

// The state that many words on, or back if the distance is negative.
//
// Going forward leaves every field as drawing would. The stream is a cycle, so going back may pass
// the seed. A state at position 0 whose first word the recurrence cannot have made, as NumPy's
// jumped() may leave, has nothing before it: going back from it is an Error (invalid_state).
[[nodiscard]] TWISTATE_API State advance(const State& state, const Distance& distance);
[[nodiscard]] TWISTATE_API State advance(const State& state, const Jump& jump);
[[nodiscard]] TWISTATE_API State64 advance(const State64& state, const Distance& distance);
[[nodiscard]] TWISTATE_API State64 advance(const State64& state, const Jump& jump);

// Bounds on a search, in words. A search that finds nothing takes time in proportion to the square
// root of its bound: some tenths of a second for the default, and a sixteenth of that for `quick`.
inline constexpr std::uint64_t quick_search_words = std::uint64_t{1} << 32;
inline constexpr std::uint64_t default_search_words = std::uint64_t{1} << 40;
inline constexpr std::uint64_t max_search_words = std::uint64_t{1} << 62;

// How many words `to` is ahead of `from`; negative if it is behind. Any answer is exact. Empty
// means "not within that many words", and nothing more. Near states are answered at once.
[[nodiscard]] TWISTATE_API std::optional<std::int64_t> distance_between(
    const State& from, const State& to, std::uint64_t within = default_search_words);
[[nodiscard]] TWISTATE_API std::optional<std::int64_t> distance_between(
    const State64& from, const State64& to, std::uint64_t within = default_search_words);

// How many words have been drawn since the dialect's seeding rule was given `state.seed`. Empty
// unless that is proven: the seed may be unrecorded, or the state more than `within` words on.
[[nodiscard]] TWISTATE_API std::optional<std::uint64_t> words_since_seed(
    const Snapshot& snapshot, std::uint64_t within = default_search_words);
[[nodiscard]] TWISTATE_API std::optional<std::uint64_t> words_since_seed(
    const Snapshot64& snapshot, std::uint64_t within = default_search_words);

// Sixteen hex digits that name a stream position, whatever format or seed it came with: the 64-bit
// FNV-1a hash of the next block's worth of words as little-endian bytes. The same in every release.
[[nodiscard]] TWISTATE_API std::string fingerprint(const State& state);
[[nodiscard]] TWISTATE_API std::string fingerprint(const State64& state);

}  // namespace twistate
