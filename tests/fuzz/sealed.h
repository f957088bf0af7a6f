// Puts the right checksums into a binary checkpoint, so that a reader meets what lies behind them.
#pragma once

#include <string>
#include <string_view>

#include "base/byte_order.h"
#include "base/crc64.h"
#include "base/hex.h"
#include "formats/checkpoint/layout.h"

namespace twistate::test {

inline void seal_blocks(std::string& file, std::size_t header_end, std::uint64_t checksum) {
  using namespace checkpoint;
  safetensors::Header header = safetensors::parse_header({file.data(), header_end});
  safetensors::check_length(header, file.size());
  const safetensors::Tensor table = header.tensors[std::string(checksums_tensor)];
  std::uint64_t at = 0;
  for (const auto& [name, tensor] : header.tensors) {
    if (name == checksums_tensor) continue;
    const std::string type =
        name == streams_tensor ? "mt19937" : header.metadata[concat(type_prefix, name)];
    const std::size_t size = element_bytes(array_of(tensor, type).type);
    const std::size_t block = block_elements(size) * size;
    const std::string bytes = file.substr(tensor.offset, tensor.bytes);
    for (std::size_t i = 0; i < bytes.size() && at + 8 <= table.bytes; i += block, at += 8) {
      store_little_endian<std::uint64_t>(&file[table.offset + at],
                                         crc64(bytes.substr(i, block), checksum));
    }
  }
}

// The file with this JSON header and these tensors' bytes.
inline std::string sealed(std::string_view header, std::string_view data) {
  using namespace checkpoint;
  std::string file;
  append_unsigned(file, header.size(), safetensors::length_bytes, false);
  file += header;
  const std::size_t header_end = file.size();
  if (header_end < checksum_at + checksum_digits) return file;
  const std::uint64_t checksum = header_checksum(file);
  file.replace(checksum_at, checksum_digits, hex_digits(checksum));
  file += data;
  try {
    seal_blocks(file, header_end, checksum);
  } catch (const Error&) {
    return file;  // the reader should not get as far as the blocks either
  }
  return file;
}

}  // namespace twistate::test
