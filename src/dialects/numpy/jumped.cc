// NumPy jumps by applying the polynomial x^(2^128) mod the characteristic one to the block, read as
// a ring that starts at the position. Mid-block, that ring is not 624 consecutive words.
#include <algorithm>

#include "jump/substream.h"
#include "mt/window.h"
#include "twistate/numpy.h"

namespace twistate::numpy {
namespace {

// Each term of the polynomial after the first turns the ring by one word.
constexpr std::size_t jump_degree = 19933;

// How the low 31 bits of the first word differ from those that the recurrence implies. They affect
// no later word, but the polynomial's constant term carries them through every jump.
std::uint32_t stray_bits(const Block& ring) {
  return (ring[0] ^ spliced_ancestors(ring.back(), ring[middle_offset - 1])) & ~top_bit;
}

}  // namespace

State jumped(const State& state, std::int64_t jumps) {
  validate(state);
  if (jumps <= 0) return state;
  const std::size_t start = position_of(state) % block_words;
  Block ring;
  std::rotate_copy(state.state.begin(), state.state.begin() + start, state.state.end(),
                   ring.begin());

  const auto count = static_cast<std::uint64_t>(jumps);
  Block moved = advance_window_by_substreams(ring, count);
  moved[0] ^= stray_bits(ring);

  const std::size_t turns = count % block_words * jump_degree;
  const std::size_t position = (start + turns) % block_words;
  std::rotate(moved.begin(), moved.end() - position, moved.end());
  return state_at(moved, position, state.seed);
}

Generator Generator::jumped(std::int64_t jumps) const {
  return Generator(Snapshot{.state = numpy::jumped(engine_.snapshot(), jumps)});
}

}  // namespace twistate::numpy
