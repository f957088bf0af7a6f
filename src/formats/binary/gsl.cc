// What gsl_rng_fwrite writes for gsl_rng_mt19937: 624 unsigned longs and an int, with no header.
#include <algorithm>

#include "formats/binary/pytorch.h"
#include "formats/binary/widened.h"
#include "formats/position.h"
#include "formats/repair/repair.h"
#include "formats/table.h"
#include "mt/seeding.h"

namespace twistate {
namespace {

constexpr std::size_t state_bytes = 5000;
// Where a long has 32 bits, as on Windows. Read only.
constexpr std::size_t narrow_state_bytes = 2500;

// libc++'s engine has the same bytes, but its words are a ring whose oldest is at the index. The
// recurrence ties the first word of a block to the last, and so shows where the words begin.
bool is_ring(const State& state) {
  Block oldest_first;
  const auto oldest = state.state.begin() + position_of(state) % block_words;
  std::rotate_copy(state.state.begin(), oldest, state.state.end(), oldest_first.begin());
  if (position_of(state) == 0) return oldest_first == state_from_seed(oldest_first[0]).state;
  return follows_recurrence(oldest_first) && !follows_recurrence(state.state);
}

bool is_narrow(std::string_view bytes) {
  return bytes.size() == narrow_state_bytes && !has_widened_fields(bytes);
}

// Its first word may be a magic number, as the seeds 93 and 376 are, but the others settle it.
bool is_evident_narrow_state(std::string_view bytes) {
  if (!is_narrow(bytes)) return false;
  Block block;
  for (std::size_t i = 0; i < block_words; ++i)
    block[i] = load_little_endian<std::uint32_t>(&bytes[4 * i]);
  const auto position = load_little_endian<std::uint32_t>(&bytes[4 * block_words]);
  // Zeros follow the recurrence too.
  return position > 0 && position <= block_words && block.back() != 0 &&
         (follows_recurrence(block) || block == state_from_seed(block[0]).state);
}

Fit detect(Input& input) {
  const std::string& head = input.head;
  if (head.size() == state_bytes && has_widened_fields(head) && !has_pytorch_header(head)) {
    return Fit::by_shape;
  }
  if (is_evident_narrow_state(head)) return Fit::certain;
  return fit_if(is_narrow(head) && head.ends_with(std::string(2, '\0')) && !input.is_text(),
                Fit::by_size);
}

Findings read(Input& input) {
  const std::string_view bytes = input.whole(Format::gsl);
  const std::size_t width = is_narrow(bytes) ? 4 : 8;
  if (width == 8 && bytes.size() != state_bytes) {
    fail(ErrorCode::invalid_format, "GSL's state of mt19937 has ", state_bytes,
         " bytes, but this has ", bytes.size());
  }
  Block block;
  for (std::size_t i = 0; i < block_words; ++i) {
    block[i] = width == 8 ? load_widened(&bytes[8 * i], "mt")
                          : load_little_endian<std::uint32_t>(&bytes[4 * i]);
  }
  const auto position = load_little_endian<std::uint32_t>(&bytes[width * block_words]);
  const State state = checked_state_at(block, static_cast<std::int32_t>(position), "mti");
  Findings found = Findings::lone(Finding::of(Snapshot{state}, Format::gsl));
  if (input.declared) return found;
  if (is_ring(state)) {
    fail(ErrorCode::unsupported,
         "these bytes are laid out as GSL's state, but their words are a ring, as in the memory of "
         "libc++'s std::mt19937; write that engine with <<, or if they are a state from NumPy's "
         "jumped() in GSL's form, name the format (--from gsl)");
  }
  if (position == 0) {
    found.warn(
        "read position 0 as GSL's, whose next word is the block's first; the memory of libc++'s "
        "std::mt19937 looks the same, and is 624 words further on (--from gsl confirms the form)");
    forbid_repair(found.named[0].second, ErrorCode::invalid_format, found.warnings.back());
  }
  return found;
}

std::string write(const Snapshot& snapshot) {
  // NumPy's jumped() leaves a ring too. The same stream at a block's end does not look like one.
  const bool moves = position_of(snapshot.state) != 0 && is_ring(snapshot.state);
  const State state = moves ? at_block_end(snapshot.state, "gsl") : snapshot.state;
  std::string bytes(state_bytes, '\0');
  for (std::size_t i = 0; i < block_words; ++i) {
    store_little_endian<std::uint64_t>(&bytes[8 * i], state.state[i]);
  }
  store_little_endian<std::uint64_t>(&bytes[8 * block_words], position_of(state));
  return bytes;
}

}  // namespace

extern constexpr FormatRow gsl_format{.name = "gsl",
                                      .is_binary = true,
                                      .fixed_bytes = state_bytes,
                                      .detect = detect,
                                      .read = read,
                                      .write = write};

}  // namespace twistate
