#include "jump/substream.h"

#include <bit>
#include <optional>
#include <vector>

#include "jump/advance.h"

namespace twistate {
namespace {

// Beyond this many set bits in the count, one new polynomial costs less than a jump for each.
constexpr int max_cached_jumps = 28;

Distance substream_words(std::uint64_t count) {
  static const Distance spacing = Distance::power_of_two(128);
  return spacing * count;
}

// Element i is t^(2^(128 + i)).
template <class Word>
const std::vector<Polynomial<Word>>& doubling_polynomials() {
  static const std::vector<Polynomial<Word>> table = [] {
    std::vector<Polynomial<Word>> powers(64, power_of_t<Word>(substream_words(1)));
    for (std::size_t i = 1; i < powers.size(); ++i) (powers[i] = powers[i - 1]).square();
    return powers;
  }();
  return table;
}

// Calls `jump(part, polynomial)` for parts that add up to `count` substreams.
template <class Word, class Apply>
void for_each_part(std::uint64_t count, const Apply& jump) {
  if (std::popcount(count) > max_cached_jumps) {
    jump(count, power_of_t<Word>(substream_words(count)));
    return;
  }
  for (; count != 0; count &= count - 1) {
    const auto bit = static_cast<std::size_t>(std::countr_zero(count));
    jump(std::uint64_t{1} << bit, doubling_polynomials<Word>()[bit]);
  }
}

}  // namespace

template <class AnyState>
AnyState substream_of(const AnyState& state, std::uint64_t index) {
  struct Substream {
    AnyState parent;
    std::uint64_t index;
    AnyState state;
  };
  // Loops ask for rising indices of one parent, so this thread's last answer is usually one jump
  // short of the next. It changes only the time taken.
  thread_local std::optional<Substream> last;
  AnyState result = state;
  std::uint64_t remaining = index;
  if (last && last->index <= index && std::popcount(index - last->index) < std::popcount(index) &&
      last->parent.left == state.left && last->parent.state == state.state) {
    result = last->state;
    result.seed = state.seed;
    remaining -= last->index;
  }
  for_each_part<WordOf<AnyState>>(remaining, [&](std::uint64_t part, const auto& polynomial) {
    result = moved_by(result, substream_words(part), &polynomial);
  });
  last = Substream{state, index, result};
  return result;
}
TWISTATE_FOR_STATES(substream_of);

Block advance_window_by_substreams(const Block& window, std::uint64_t count) {
  Block result = window;
  for_each_part<std::uint32_t>(count, [&](std::uint64_t, const auto& polynomial) {
    result = apply_to_window(polynomial, result);
  });
  return result;
}

}  // namespace twistate
