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
const std::vector<Polynomial>& doubling_polynomials() {
  static const std::vector<Polynomial> table = [] {
    std::vector<Polynomial> powers(64, power_of_t(substream_words(1)));
    for (std::size_t i = 1; i < powers.size(); ++i) square(powers[i] = powers[i - 1]);
    return powers;
  }();
  return table;
}

// Calls `jump(part, polynomial)` for parts that add up to `count` substreams.
template <class Apply>
void for_each_part(std::uint64_t count, const Apply& jump) {
  if (std::popcount(count) > max_cached_jumps) {
    jump(count, power_of_t(substream_words(count)));
    return;
  }
  for (; count != 0; count &= count - 1) {
    const auto bit = static_cast<std::size_t>(std::countr_zero(count));
    jump(std::uint64_t{1} << bit, doubling_polynomials()[bit]);
  }
}

struct Substream {
  State parent;
  std::uint64_t index;
  State state;
};

}  // namespace

State substream_of(const State& state, std::uint64_t index) {
  // Loops ask for rising indices of one parent, so this thread's last answer is usually one jump
  // short of the next. It changes only the time taken.
  thread_local std::optional<Substream> last;
  State result = state;
  std::uint64_t remaining = index;
  if (last && last->index <= index && std::popcount(index - last->index) < std::popcount(index) &&
      last->parent.left == state.left && last->parent.state == state.state) {
    result = last->state;
    result.seed = state.seed;
    remaining -= last->index;
  }
  for_each_part(remaining, [&](std::uint64_t part, const Polynomial& polynomial) {
    result = advance_by_polynomial(result, substream_words(part), polynomial);
  });
  last = Substream{state, index, result};
  return result;
}

Block advance_window_by_substreams(const Block& window, std::uint64_t count) {
  Block result = window;
  for_each_part(count, [&](std::uint64_t, const Polynomial& polynomial) {
    result = apply_to_window(polynomial, result);
  });
  return result;
}

}  // namespace twistate
