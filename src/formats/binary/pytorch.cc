#include "formats/binary/pytorch.h"

#include <bit>

#include "base/fail.h"
#include "base/little_endian.h"
#include "formats/position.h"

namespace twistate {
namespace {

// Byte offsets. The gaps are padding and fields that PyTorch no longer uses, and hold zeros.
constexpr std::size_t seed_at = 0;
constexpr std::size_t left_at = 8;
constexpr std::size_t seeded_at = 12;
constexpr std::size_t next_at = 16;
constexpr std::size_t words_at = 24;
constexpr std::size_t spare_at = 5024;
constexpr std::size_t has_spare_at = 5040;
constexpr std::size_t spare_float32_at = 5048;
constexpr std::size_t has_spare_float32_at = 5052;

void check_size(std::size_t size) {
  if (is_gpu_state_size(size)) {
    fail(ErrorCode::unsupported, "a PyTorch state of ", size,
         " bytes is a GPU state (Philox), not MT19937; torch.get_rng_state() gives the CPU's");
  }
  if (size != pytorch_state_bytes) {
    fail(ErrorCode::invalid_format, "a PyTorch state has ", pytorch_state_bytes,
         " bytes, but this has ", size, size < pytorch_state_bytes ? ": it is cut short" : "");
  }
}

}  // namespace

Snapshot read_pytorch(std::string_view bytes) {
  check_size(bytes.size());
  const char* const data = bytes.data();
  Snapshot snapshot{.dialect = Dialect::pytorch};
  State& state = snapshot.state;
  state.seed = load_little_endian<std::uint64_t>(data + seed_at);
  state.left = static_cast<std::int32_t>(load_little_endian<std::uint32_t>(data + left_at));
  state.seeded = load_little_endian<std::uint32_t>(data + seeded_at) != 0;
  state.next = load_widened(data + next_at, "next");
  for (std::size_t i = 0; i < block_words; ++i) {
    state.state[i] = load_widened(data + words_at + 8 * i, "state");
  }
  if (load_little_endian<std::uint32_t>(data + has_spare_at) != 0) {
    snapshot.spare_normal =
        std::bit_cast<double>(load_little_endian<std::uint64_t>(data + spare_at));
  }
  if (data[has_spare_float32_at] != 0) {
    snapshot.spare_normal_float32 =
        std::bit_cast<float>(load_little_endian<std::uint32_t>(data + spare_float32_at));
  }
  validate(snapshot);
  return snapshot;
}

std::string write_pytorch(const Snapshot& snapshot) {
  const State state = without_position_zero(snapshot.state, "pytorch");
  std::string bytes(pytorch_state_bytes, '\0');
  char* const data = bytes.data();
  store_little_endian<std::uint64_t>(data + seed_at, state.seed);
  store_little_endian<std::uint32_t>(data + left_at, static_cast<std::uint32_t>(state.left));
  data[seeded_at] = 1;
  store_little_endian<std::uint64_t>(data + next_at, state.next);
  for (std::size_t i = 0; i < block_words; ++i) {
    store_little_endian<std::uint64_t>(data + words_at + 8 * i, state.state[i]);
  }
  if (const auto& spare = snapshot.spare_normal) {
    store_little_endian<std::uint64_t>(data + spare_at, std::bit_cast<std::uint64_t>(*spare));
    data[has_spare_at] = 1;
  }
  if (const auto& spare = snapshot.spare_normal_float32) {
    store_little_endian<std::uint32_t>(data + spare_float32_at,
                                       std::bit_cast<std::uint32_t>(*spare));
    data[has_spare_float32_at] = 1;
  }
  return bytes;
}

}  // namespace twistate
