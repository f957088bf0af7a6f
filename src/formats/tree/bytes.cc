// Strings of bytes that are states, or files that may hold some.
#include <algorithm>

#include "base/hex.h"
#include "base/little_endian.h"
#include "formats/binary/portable.h"
#include "formats/binary/pytorch.h"
#include "formats/io/text.h"
#include "formats/io/zip_bounds.h"
#include "formats/pickle/torch_save.h"
#include "formats/read.h"
#include "formats/tree/forms.h"

namespace twistate::tree {
namespace {

using Kind = Finding::Kind;

constexpr std::size_t opening_bytes = 16;
constexpr std::size_t max_files_within_files = 4;

// One state takes this much room, in any spelling or compression.
constexpr bool may_fit_one_state(std::uint64_t bytes) { return bytes >= 2496 && bytes <= 32768; }

// PyTorch widens each word to 64 bits, a pattern that other data is unlikely to have.
bool has_widened_words(std::string_view bytes) {
  std::size_t count = 0;
  for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) {
    count += bytes[at + 3] != 0 && bytes.substr(at + 4, 4) == std::string_view("\0\0\0\0", 4);
  }
  return count > block_words / 2;
}

// CUDA's state ends in a seed and an offset. MPS's is compared whole.
Findings gpu_state(std::string_view bytes, bool is_certain) {
  OtherState gpu{"GPU"};
  std::string details = concat(bytes.size(), " bytes");
  if (bytes.size() % 16 == 0) {
    const std::string_view fields = bytes.substr(bytes.size() - 16);
    const std::uint64_t seed = load_unsigned(fields.substr(0, 8), false);
    const std::uint64_t offset = load_unsigned(fields.substr(8), false);
    if (!is_certain && (offset % 4 != 0 || offset >> 48 != 0)) return {};
    gpu.fields = {{"seed", concat(seed)}, {"offset", concat(offset)}};
    details = concat("seed ", seed, ", offset ", offset);
  } else {
    if (!is_certain) return {};
    for (const unsigned char byte : bytes) gpu.fields["bytes"] += hex_digits(byte).substr(14);
  }
  return Findings::lone(
      Finding::of(gpu, concat("it is a GPU state (Philox, ", details, "), not MT19937")));
}

bool opens_a_binary_file(std::string_view opening) {
  return looks_like_zip(opening) || looks_like_pickle(opening) ||
         opening.starts_with(portable_magic);
}

// A damaged file within a file does not cost the outer one its states. Without `must_open`, bytes
// that fail to are just data.
Findings read_within(const ByteSource& bytes, bool must_open, Budget& budget) {
  const std::size_t depth = budget.depth;
  Findings found;
  try {
    check_limit(++budget.depth, max_files_within_files, "files inside each other");
    budget.spend(std::min(bytes.size(), max_number_list_bytes));
    Input input(bytes, budget, std::nullopt);
    found = read_findings(input);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::io) throw;
    if (must_open || error.code() == ErrorCode::invalid_state) {
      const bool is_cheap = error.code() != ErrorCode::limit_exceeded;
      found.add("", Finding::of(Kind::unread, error, is_cheap ? digest_of(bytes) : ""));
    }
  }
  budget.depth = depth;
  return found;
}

// `most_bytes` is at least their size, and `open` gives them all.
template <class Open>
Findings recognise_opening(std::string_view opening, std::uint64_t most_bytes, bool is_bytes,
                           bool expected, Budget& budget, const Open& open) {
  if (opens_a_binary_file(opening)) return read_within(*open(), most_bytes > 100, budget);
  if (most_bytes < 1200) return {};
  if (is_bytes && may_fit_one_state(most_bytes) && open()->size() == pytorch_state_bytes) {
    return recognise_bytes(open()->head(pytorch_state_bytes), expected);
  }
  const std::string_view start = strip_marks(opening);
  const bool is_spelled = !start.empty() && (is_digit(start[0]) || is_one_of(start[0], "{[(\n"));
  const bool is_prose = !is_bytes && !is_spelled && opening.find(' ') != opening.npos;
  const bool is_packed = !foreign_container(opening).empty();
  const bool is_suspect = expected && !is_prose && (is_packed || may_fit_one_state(most_bytes));
  return is_suspect || is_spelled ? read_within(*open(), is_suspect, budget) : Findings();
}

Findings recognise_row(const Array& row, bool expected, Budget& budget) {
  const std::uint64_t length = row.length;
  const bool is_key = expected && length >= block_words && length <= block_words + 2;
  // Opening a tensor means checking all of it, so only a telling name is worth a long one.
  const std::uint64_t longest = expected ? 4 << 20 : 64 << 10;
  if (!is_gpu_state_size(length) && !is_key && (length < 1200 || length > longest)) return {};
  const ElementType type = row.storage->element_type();
  if (!type.is_byte()) {
    const bool has_integers = type.kind == 'i' || type.kind == 'u';
    if (!expected || !(length == pytorch_state_bytes || (is_key && has_integers))) return {};
    const Error cause(ErrorCode::invalid_format,
                      is_key
                          ? "it has as many words as MT19937's state, but is in no library's form"
                          : "it has the length of a PyTorch state, but is not of type uint8");
    return Findings::lone(
        Finding::of(Kind::unread, cause, digest_of(MemorySource(row.read(length)))));
  }
  if (is_gpu_state_size(length)) {
    return expected || length == 16 ? gpu_state(row.read(length), expected) : Findings();
  }
  if (length == pytorch_state_bytes) return recognise_bytes(row.read(length), expected);
  const std::string opening = row.read(std::min<std::uint64_t>(length, 2 * opening_bytes));
  if (has_pytorch_header(opening) && may_fit_one_state(length)) {
    return recognise_bytes(row.read(length), expected);
  }
  return recognise_opening(opening, length, true, expected, budget,
                           [&] { return owned_source(row.read(length)); });
}

}  // namespace

Findings recognise_bytes(std::string_view bytes, bool expected) {
  if (is_gpu_state_size(bytes.size())) return expected ? gpu_state(bytes, false) : Findings();
  try {
    return Findings::lone(Finding::of(read_pytorch(bytes), Format::pytorch));
  } catch (const Error& error) {
    const bool is_evident = has_widened_words(bytes);
    if (is_evident && error.code() != ErrorCode::unsupported) throw;
    const std::string digest = digest_of(MemorySource(bytes));
    if (is_evident)
      return Findings::lone(
          Finding::of({"PyTorch's old CPU state", {{"digest", digest}}}, error.what()));
    return Findings::lone(Finding::of(expected ? Kind::unread : Kind::resemblance, error, digest));
  }
}

Findings recognise_bytes(const Value& value, bool expected, Budget& budget) {
  const Text* text = as<Text>(value);
  if (text == nullptr) return recognise_row(*as<Array>(value), expected, budget);
  if (text->is_bytes && text->text.size() == 16 && !text->whole) {
    return recognise_bytes(text->text, expected);
  }
  return recognise_opening(std::string_view(text->text).substr(0, 2 * opening_bytes),
                           std::max<std::uint64_t>(text->stored_bytes, text->text.size()),
                           text->is_bytes, expected, budget, [&] { return text->source(); });
}

bool may_be_stacked_states(const Array& array, bool expected) {
  constexpr double most_gpus = 65536;
  double rows = 1;
  for (const Array::Axis& axis : array.outer) rows *= static_cast<double>(axis.length);
  if (is_gpu_state_size(array.length)) return expected && rows <= most_gpus;
  return array.length == pytorch_state_bytes || array.length == old_pytorch_state_bytes ||
         array.length == portable_size;
}

}  // namespace twistate::tree
