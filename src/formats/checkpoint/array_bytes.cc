#include "formats/checkpoint/array_bytes.h"

#include <algorithm>

#include "base/byte_order.h"
#include "base/crc64.h"
#include "base/progress.h"
#include "formats/checkpoint/layout.h"

namespace twistate::detail {
namespace {

using checkpoint::block_elements, checkpoint::blocks_at_once, checkpoint::blocks_in;

// From the start of a block to the end of one, and at most blocks_at_once of them.
std::string_view read_blocks(const ArrayBytes& array, std::uint64_t first, std::uint64_t end,
                             char* into) {
  const std::size_t size = array.element_bytes, block = block_elements(size);
  const std::uint64_t at = array.offset + first * size;
  const std::string_view bytes(into, (end - first) * size);
  char checksums[8 * blocks_at_once];
  const std::size_t blocks = blocks_in(end - first, size);
  array.file->read(array.checksums_at + 8 * (first / block), {checksums, 8 * blocks});
  array.file->read(at, {into, bytes.size()});
  for (std::size_t i = 0; i < blocks; ++i) {
    const std::string_view piece = bytes.substr(i * block * size, block * size);
    if (crc64(piece, array.header_checksum) !=
        load_little_endian<std::uint64_t>(checksums + 8 * i)) {
      std::fill_n(into, bytes.size(), 0);
      const std::uint64_t from = first + i * block;
      fail(ErrorCode::invalid_format, "the checksum of its elements ", from, " to ",
           from + piece.size() / size - 1, " does not match: the file is damaged");
    }
  }
  return bytes;
}

}  // namespace

void ArrayBytes::for_each_piece(std::uint64_t first, std::uint64_t count, const Take& take) const {
  if (count == 0) return;
  const std::size_t block = block_elements(element_bytes), step = block * blocks_at_once;
  const std::uint64_t begin = first / block * block, end = first + count;
  const std::uint64_t blocks_end = std::min(elements, blocks_in(end, element_bytes) * block);
  std::string buffer(std::min<std::uint64_t>(step, blocks_end - begin) * element_bytes, '\0');
  for (std::uint64_t at = begin; at < end; at += step) {
    report_progress("reading", at - begin, end - begin);
    const std::uint64_t from = std::max(at, first);
    take(from, read_blocks(*this, at, std::min(at + step, blocks_end), buffer.data())
                   .substr((from - at) * element_bytes, (end - from) * element_bytes));
  }
}

void ArrayBytes::read(std::uint64_t first, std::uint64_t count, char* into) const {
  const std::size_t block = block_elements(element_bytes), step = block * blocks_at_once;
  const std::uint64_t end = first + count;
  // Whole blocks go straight to their place.
  const std::uint64_t whole_begin = std::min(end, blocks_in(first, element_bytes) * block);
  const std::uint64_t whole_end =
      end == elements ? end : std::max(whole_begin, end / block * block);
  const auto place_of = [&](std::uint64_t at) { return into + (at - first) * element_bytes; };
  const auto copy = [&](std::uint64_t at, std::string_view bytes) {
    std::copy(bytes.begin(), bytes.end(), place_of(at));
  };
  for_each_piece(first, whole_begin - first, copy);
  for (std::uint64_t at = whole_begin; at < whole_end; at += step) {
    report_progress("reading", at - first, count);
    read_blocks(*this, at, std::min(at + step, whole_end), place_of(at));
  }
  for_each_piece(whole_end, end - whole_end, copy);
}

ArrayBytes ArrayBytes::in_memory() const {
  ArrayBytes held = *this;
  held.offset = 0;
  held.checksums_at = elements * element_bytes;
  std::string bytes(held.checksums_at + 8 * blocks_in(elements, element_bytes), '\0');
  read(0, elements, bytes.data());
  file->read(checksums_at, std::span(bytes).subspan(held.checksums_at));
  held.file = owned_source(std::move(bytes));
  return held;
}

}  // namespace twistate::detail
