#include "formats/binary/pytorch.h"

#include <algorithm>
#include <bit>

#include "formats/binary/widened.h"
#include "formats/position.h"
#include "formats/table.h"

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

void check_size(std::string_view bytes) {
  const std::size_t size = bytes.size();
  if (is_gpu_state_size(size)) {
    fail(ErrorCode::unsupported, "these ", size,
         " bytes are no MT19937 state, but have the size of "
         "PyTorch's GPU state (Philox); torch.get_rng_state() gives the CPU's");
  }
  if (size == old_pytorch_state_bytes && has_pytorch_header(bytes)) {
    fail(ErrorCode::unsupported, "it has the 5048 bytes of the state that PyTorch no longer loads");
  }
  if (size != pytorch_state_bytes) {
    fail(ErrorCode::invalid_format, "a PyTorch state has ", pytorch_state_bytes,
         " bytes, but this has ", size,
         size < pytorch_state_bytes && has_pytorch_header(bytes) ? ": it is cut short" : "");
  }
}

bool is_list_of_bytes(Input& input) {
  const std::vector<std::int64_t>& numbers = input.numbers().numbers;
  return numbers.size() == pytorch_state_bytes &&
         std::all_of(numbers.begin(), numbers.end(), [](std::int64_t n) { return n >> 8 == 0; });
}

Fit detect(Input& input) {
  const std::string& head = input.head;
  const bool has_size = head.size() == pytorch_state_bytes;
  if (has_widened_fields(head) && (has_size || has_pytorch_header(head))) return Fit::by_shape;
  if (input.is_text()) return fit_if(is_list_of_bytes(input), Fit::by_shape);
  return fit_if(has_size || is_gpu_state_size(head.size()), Fit::by_size);
}

Findings read(Input& input) {
  if (!input.is_text()) {
    return Findings::lone(Finding::of(read_pytorch(input.whole(Format::pytorch)), Format::pytorch));
  }
  if (!is_list_of_bytes(input))
    fail(ErrorCode::invalid_format, "this text is no list of 5056 bytes");
  const NumberList& list = input.numbers();
  return findings_of(list, read_pytorch(std::string(list.numbers.begin(), list.numbers.end())),
                     Format::pytorch);
}

}  // namespace

extern constexpr FormatRow pytorch_format{
    .name = "pytorch",
    .holds = {.spare_normal = true, .spare_normal_float32 = true},
    .is_binary = true,
    .fixed_bytes = pytorch_state_bytes,
    .detect = detect,
    .read = read,
    .write = write_pytorch};

bool has_pytorch_header(std::string_view bytes) {
  return bytes.size() >= words_at && load_little_endian<std::uint32_t>(&bytes[seeded_at]) == 1 &&
         load_little_endian<std::uint32_t>(&bytes[left_at]) - 1 <= block_words &&
         load_little_endian<std::uint64_t>(&bytes[next_at]) <= block_words;
}

Snapshot read_pytorch(std::string_view bytes) {
  check_size(bytes);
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
