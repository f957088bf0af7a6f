// Strings of bytes that are states, or files that may hold some.
#include <algorithm>

#include "base/byte_order.h"
#include "base/file_marks.h"
#include "base/hex.h"
#include "formats/binary/portable.h"
#include "formats/binary/pytorch.h"
#include "formats/checkpoint/layout.h"
#include "formats/compressed/inflated.h"
#include "formats/io/afford.h"
#include "formats/io/cursor.h"
#include "formats/io/skipped.h"
#include "formats/io/text.h"
#include "formats/read.h"
#include "formats/repair/repair.h"
#include "formats/tree/forms.h"

namespace twistate::tree {
namespace {

using Kind = Finding::Kind;

constexpr std::size_t opening_bytes = 64;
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
    const bool is_mask = bytes.find_first_not_of(std::string_view("\0\1", 2)) == bytes.npos;
    if (!is_certain && (is_mask || offset % 4 != 0 || offset >> 48 != 0)) return {};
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
         opening.starts_with(portable_magic) || checkpoint::is_ours(opening);
}

// One of arrays, or of a kind that has no reader.
bool opens_other_file(std::string_view opening) {
  return looks_like_npy(opening) || looks_like_safetensors(opening) ||
         !foreign_container(opening).empty();
}

bool opens_printed_values(std::string_view opening) {
  const std::string_view start = strip_marks(opening);
  return !start.empty() && (is_digit(start[0]) || is_one_of(start[0], "{[(\n"));
}

bool is_base64(std::string_view text) {
  const auto is_allowed = [](char c) {
    return is_digit(c) || is_letter(c) || is_one_of(c, "+/-_\n");
  };
  return std::all_of(text.begin(), text.end(), is_allowed) &&
         std::any_of(text.begin(), text.end(), is_digit) &&
         std::any_of(text.begin(), text.end(), is_letter);
}

bool spells_state(const SharedSource& text) {
  SkippedText seen;
  for (Cursor cursor(text); cursor.remaining() > 0 && !seen.may_hold_state();) {
    seen.add(cursor.bytes(cursor.ahead(1).size()));
  }
  return seen.may_hold_state();
}

// Only the outermost checkpoint has a place for arrays, and for the states in its user data.
void name_other_parts(Findings& checkpoint, const ByteSource& bytes) {
  for (auto& [name, state] : std::exchange(checkpoint.kept, {})) {
    checkpoint.add(name, Finding::of(std::move(state), "it is in the user data of a checkpoint"));
  }
  const Error cause(ErrorCode::unsupported, "it is an array of a checkpoint inside the file");
  std::string digest;
  for (const auto& [name, array] : std::exchange(checkpoint.arrays, {})) {
    if (!array.bytes) continue;
    if (digest.empty()) digest = digest_of(bytes);
    checkpoint.add(name, Finding::of(Kind::unread, cause, digest));
  }
}

// A damaged file within a file does not cost the outer one its states.
Findings read_within(const ByteSource& bytes, Budget& budget) {
  const std::size_t depth = budget.depth;
  Findings found;
  try {
    check_limit(++budget.depth, max_files_within_files, "files inside each other");
    budget.spend(std::min(bytes.size(), max_number_list_bytes));
    Input input(bytes, budget, std::nullopt);
    found = read_findings(input);
    if (budget.repair) patch_plain_states(found, input);
    name_other_parts(found, bytes);
    for (auto& entry : found.named) entry.second.is_enclosed = true;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::io) throw;
    const bool is_in_doubt = bytes.size() > 100;
    const bool is_cheap = is_in_doubt && error.code() != ErrorCode::limit_exceeded;
    found.add("", Finding::of(is_in_doubt ? Kind::unread : Kind::resemblance, error,
                              is_cheap ? digest_of(bytes) : ""));
  }
  budget.depth = depth;
  return found;
}

// Without a telling name, compressed bytes count only if they would as they were before.
Findings read_unexpected_packed(const ByteSource& packed, std::string_view codec, Budget& budget,
                                std::size_t wrappers = 1) {
  std::string opening;
  SharedSource bytes;
  try {
    opening = inflated_head(packed, codec, budget, opening_bytes);
    if (const std::string_view inner = compression_of(opening); !inner.empty()) {
      check_limit(wrappers + 1, max_wrappers, "wrappers inside each other");
      return read_unexpected_packed(*inflated(packed, codec, budget), inner, budget, wrappers + 1);
    }
    const bool is_file =
        opens_a_binary_file(opening) || opens_other_file(opening) || has_pytorch_header(opening);
    if (!is_file && !opens_printed_values(opening)) return {};
    bytes = inflated(packed, codec, budget);
    if (!is_file && !spells_state(bytes)) return {};
    if (!can_afford(budget, bytes->size())) {
      fail(ErrorCode::limit_exceeded, "its ", codec, " data has ", bytes->size(),
           " bytes, too many to search in a file of this size");
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::io) throw;
    // Weights and pixels may start with zlib's two bytes. Taken for lzma, they fail in any way.
    const bool is_mistaken =
        codec == "lzma" || (codec == "zlib" && error.code() == ErrorCode::invalid_format);
    if (is_mistaken && opening.empty()) return {};
    return Findings::lone(Finding::of(Kind::unread, error, digest_of(packed)));
  }
  Findings found = read_within(*bytes, budget);
  found.holds_more = true;  // no save would put the wrapper back
  return found;
}

// An all-gather leaves the states of all ranks end to end.
Findings pytorch_states(const ByteSource& bytes, bool expected) {
  if (bytes.size() < 2 * pytorch_state_bytes)
    return recognise_bytes(bytes.head(bytes.size()), expected);
  Findings found;
  if (!has_widened_words(bytes.head(pytorch_state_bytes))) return found;
  if (bytes.size() % pytorch_state_bytes != 0) {
    const Error cause(ErrorCode::unsupported,
                      "it starts with a PyTorch state, but is no whole number of them");
    found.add("", Finding::of(Kind::unread, cause, digest_of(bytes)));
    return found;
  }
  for (std::uint64_t i = 0; i * pytorch_state_bytes < bytes.size(); ++i) {
    found.add(concat(i),
              recognise_bytes(bytes.bytes(i * pytorch_state_bytes, pytorch_state_bytes), true));
  }
  return found;
}

// `most_bytes` is at least their size, and `open` gives them all.
template <class Open>
Findings recognise_opening(std::string_view opening, std::uint64_t most_bytes, bool is_bytes,
                           bool expected, Budget& budget, const Open& open) {
  if (opens_a_binary_file(opening)) return read_within(*open(), budget);
  if (most_bytes < 1200) return {};
  const bool may_fit = may_fit_one_state(most_bytes);
  if (is_bytes &&
      (has_pytorch_header(opening) || (may_fit && open()->size() == pytorch_state_bytes))) {
    return pytorch_states(*open(), expected);
  }
  const std::string_view codec = compression_of(opening);
  const bool is_packed = !codec.empty() || (may_fit && (is_bytes || is_base64(opening)));
  if ((expected && is_packed) || ((expected || is_bytes) && opens_other_file(opening)) ||
      (opens_printed_values(opening) && spells_state(open()))) {
    return read_within(*open(), budget);
  }
  return is_bytes && !codec.empty() ? read_unexpected_packed(*open(), codec, budget) : Findings();
}

// A cast to another type keeps the values.
bool is_cast_pytorch_state(const Array& row) {
  const std::string elements = row.read(opening_bytes);
  std::string bytes;
  for (std::size_t i = 0; i < opening_bytes; ++i) {
    const auto byte = whole_number(element_at(elements, row.storage->element_type(), i), -128, 255);
    if (byte) bytes += static_cast<char>(*byte);
  }
  return bytes.size() == opening_bytes && has_pytorch_header(bytes);
}

Findings recognise_row(const Value& value, bool expected, Budget& budget) {
  const Array& row = *as<Array>(value);
  const std::uint64_t length = row.length;
  if (Findings words = recognise_bare_words(value); !words.named.empty()) return words;
  // Opening a tensor means checking all of it, so only a telling name is worth a long one.
  const bool is_worth_reading =
      length <= (expected ? 4 << 20 : 64 << 10) || length % pytorch_state_bytes == 0;
  if (!is_gpu_state_size(length) && (length < 1200 || !is_worth_reading)) return {};
  if (!row.storage->element_type().is_byte()) {
    if (!expected || length != pytorch_state_bytes || !is_cast_pytorch_state(row)) return {};
    return doubt(
        Kind::unread,
        Error(ErrorCode::invalid_format, "it is a PyTorch state that is no longer of type uint8"),
        value);
  }
  if (is_gpu_state_size(length)) {
    return expected || length == 16 ? gpu_state(row.read(length), expected) : Findings();
  }
  if (length == pytorch_state_bytes) return recognise_bytes(row.read(length), expected);
  return recognise_opening(row.read(opening_bytes), length, true, expected, budget, [&] {
    budget.spend(length);
    return row.row_source();
  });
}

}  // namespace

Findings recognise_bytes(std::string_view bytes, bool expected) {
  if (is_gpu_state_size(bytes.size())) return expected ? gpu_state(bytes, false) : Findings();
  try {
    return Findings::lone(Finding::of(read_pytorch(bytes), Format::pytorch));
  } catch (const Error& error) {
    const bool is_evident = has_widened_words(bytes);
    const bool is_old = is_evident && error.code() == ErrorCode::unsupported;
    const bool is_damaged =
        bytes.size() == pytorch_state_bytes || (expected && bytes.size() < pytorch_state_bytes);
    if (is_evident && is_damaged && !is_old) throw;
    const std::string digest = digest_of(MemorySource(bytes));
    if (is_old)
      return Findings::lone(
          Finding::of({"PyTorch's old CPU state", {{"digest", digest}}}, error.what()));
    return Findings::lone(
        Finding::of(expected || is_evident ? Kind::unread : Kind::resemblance, error, digest));
  }
}

Findings recognise_bytes(const Value& value, bool expected, Budget& budget) {
  const Text* text = as<Text>(value);
  if (text == nullptr) return recognise_row(value, expected, budget);
  if (text->is_bytes && text->text.size() == 16 && !text->whole) {
    return recognise_bytes(text->text, expected);
  }
  return recognise_opening(std::string_view(text->text).substr(0, opening_bytes),
                           std::max<std::uint64_t>(text->stored_bytes, text->text.size()),
                           text->is_bytes, expected, budget, [&] { return text->source(); });
}

bool may_be_stacked_states(const Array& array, bool expected) {
  constexpr double most_gpus = 65536;
  double rows = 1;
  for (const Array::Axis& axis : array.outer) rows *= static_cast<double>(axis.length);
  if (is_gpu_state_size(array.length)) return expected && rows <= most_gpus;
  // Words, with or without a position and R's code.
  if (array.length - block_words <= 2 || array.length - block_words64 <= 1) return expected;
  return array.length == pytorch_state_bytes || array.length == old_pytorch_state_bytes ||
         array.length == portable_size;
}

}  // namespace twistate::tree
