#include "formats/replacing.h"

#include "formats/checkpoint/reader.h"
#include "formats/io/cursor.h"
#include "formats/io/text.h"
#include "formats/json/checkpoint.h"
#include "formats/json/state.h"
#include "formats/r/scanner.h"
#include "formats/read.h"

namespace twistate {
namespace {

// Any spelling of a state has hundreds of numbers, and so has what is left of a damaged one.
bool has_many_numbers(const ByteSource& text) {
  constexpr std::size_t many = 100;
  std::size_t numbers = 0;
  bool is_in_number = false;
  for (Cursor cursor(borrowed(text)); cursor.remaining() > 0 && numbers < many;) {
    const bool was_in_number =
        std::exchange(is_in_number, is_digit(static_cast<char>(cursor.byte())));
    numbers += is_in_number && !was_in_number ? 1 : 0;
  }
  return numbers == many;
}

// Protocol 0 is text.
bool is_pickle(Input& input) {
  try {
    Input declared(input.source, input.budget, Format::pickle);
    read_findings(declared);
    return true;
  } catch (const Error& error) {
    return error.code() != ErrorCode::invalid_format;
  }
}

bool is_plain_text(Input& input) {
  return input.is_text() && !rds::opening_of(input.head) && !is_pickle(input);
}

bool contains(const ByteSource& source, std::string_view part) {
  for (Cursor cursor(borrowed(source)); cursor.remaining() >= part.size();) {
    const std::string_view piece = cursor.ahead(part.size());
    if (piece.find(part) != piece.npos) return true;
    cursor.drop(piece.size() - part.size() + 1);
  }
  return false;
}

// Whether bytes that cannot be read are no more than the remains of what we may replace.
bool is_wreck(Input& input) {
  const std::string& head = input.head;
  if (opens_as_checkpoint(head)) return !contains(input.source, checkpoint_closing);
  if (head.size() < input.source.size()) return false;
  if (head.find_first_not_of('\0') == head.npos) return true;
  if (opens_as_state(head)) return head.find('}') >= head.find_last_not_of(" \r\n");
  if (input.is_text()) return false;
  const auto [format, fit] = detect(input);
  return fit > Fit::by_size && head.size() <= row_of(format).fixed_bytes;
}

// One that a program has extended, or that has something after it, differs at one end.
bool is_checkpoint_as_written(const Input& input) {
  const std::uint64_t size = input.source.size();
  const std::uint64_t tail = checkpoint_closing.size() + checksum_text(0).size() + 3;
  return opens_as_checkpoint(input.head) && size > tail &&
         input.source.bytes(size - tail, tail).starts_with(checkpoint_closing);
}

// Goes by the header alone.
void protect_binary_checkpoint(const ByteSource& old, Replacement replacement) {
  safetensors::Header header;
  try {
    header = checkpoint::read_header(old);
  } catch (const Error& error) {
    if (replacement == Replacement::states || error.code() != ErrorCode::invalid_format) throw;
    return;
  }
  if (old.size() > header.file_bytes) safetensors::check_length(header, old.size());
  if (replacement == Replacement::binary_checkpoint) return;
  for (const auto& [name, tensor] : header.tensors) {
    if (!name.starts_with(checkpoint::own_prefix))
      fail(ErrorCode::would_lose_data, "its array ", quote(name));
  }
}

}  // namespace

bool would_lose_by_replacing(const ByteSource& old, Replacement replacement) {
  Budget budget(old.size());
  Input input(old, budget, std::nullopt);
  if (is_checkpoint_as_written(input)) return false;
  if (checkpoint::is_ours(input.head)) {
    protect_binary_checkpoint(old, replacement);
    return false;
  }
  try {
    const Findings found = read_findings(input);
    // No save writes these, so they are another program's.
    if (found.format == Format::portable && !found.is_one_state)
      fail(ErrorCode::would_lose_data, "its ", found.named.size(), " portable records");
    if (found.named.empty() && !found.is_checkpoint) return !is_plain_text(input);
    return found.holds_more ||
           std::any_of(found.named.begin(), found.named.end(),
                       [](const auto& one) { return one.second.kind != Finding::Kind::state; });
  } catch (const Error& error) {
    if (error.code() == ErrorCode::io) throw;
    if (is_wreck(input)) return false;
    if (error.code() == ErrorCode::unsupported || !input.is_text() ||
        has_many_numbers(input.text()))
      throw;
    return !is_plain_text(input);
  }
}

}  // namespace twistate
