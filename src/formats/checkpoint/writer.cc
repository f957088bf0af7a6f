#include "formats/checkpoint/writer.h"

#include <algorithm>
#include <vector>

#include "base/byte_order.h"
#include "base/crc64.h"
#include "base/hex.h"
#include "base/progress.h"
#include "formats/checkpoint/reader.h"
#include "formats/io/limits.h"
#include "formats/json/checkpoint.h"
#include "formats/json/user_data.h"

namespace twistate::checkpoint {
namespace {

using Metadata = std::vector<std::pair<std::string, std::string>>;

Metadata metadata_of(const Parts& parts) {
  Metadata metadata;
  metadata.emplace_back(checksum_key, "crc64:" + hex_digits(0));
  metadata.emplace_back(version_key, current_version);
  if (parts.is_lone_state) metadata.emplace_back(lone_state_key, "true");
  for (const auto& [key, value] : parts.labels) {
    validate_label(key, value);
    metadata.emplace_back(concat(label_prefix, key), value);
  }
  for (const auto& [name, array] : parts.arrays) {
    if (needs_type_entry(array.type))
      metadata.emplace_back(concat(type_prefix, name), to_string(array.type));
  }
  std::string user = read_user_data(parts.user_json, ErrorCode::invalid_argument).json;
  if (user != "null") metadata.emplace_back(user_key, std::move(user));
  return metadata;
}

struct NamedStreams {
  explicit NamedStreams(const Parts& parts) {
    parts.streams.for_each([&]<class AnySnapshot>(const std::string& name, const AnySnapshot& one) {
      const std::optional<RowName> row = find_row(parts.arrays, name);
      if (row && parts.arrays.find(row->array)->second.type == type_of<AnySnapshot>) return;
      validate_stream_name(name, ErrorCode::invalid_argument);
      refuse_clash(parts.arrays, name, ErrorCode::invalid_argument);
      append_unsigned(names, name.size(), 2, false);
      names += name;
      snapshots.emplace_back(&one);
    });
    check_limit(snapshots.size(), max_streams, "named streams");
  }

  [[nodiscard]] Column records_column() const {
    return {{ElementType::mt19937, {snapshots.size()}},
            [this](std::uint64_t first, std::size_t count, char* into) {
              for (std::size_t i = 0; i < count; ++i) {
                std::visit([&](const auto* one) { pack_record(*one, into + i * record_bytes); },
                           snapshots[first + i]);
              }
            }};
  }
  [[nodiscard]] Column names_column() const {
    return {{ElementType::uint8, {names.size()}},
            [this](std::uint64_t first, std::size_t count, char* into) {
              names.copy(into, count, first);
            }};
  }

  std::string names;
  std::vector<std::variant<const Snapshot*, const Snapshot64*>> snapshots;
};

struct Placed {
  std::string_view name;
  const Column* column;
  std::size_t element_bytes;
  std::uint64_t first_block;
};

// The largest power of two, up to 8, that divides it.
std::size_t alignment_of(std::size_t bytes) {
  return std::size_t{1} << std::countr_zero(bytes | 8);
}

}  // namespace

void validate_label(std::string_view key, std::string_view value) {
  require(is_utf8(key) && is_utf8(value), "label ", quote(key), " is not UTF-8");
}

void write(const Parts& parts, const ByteSink& sink) {
  const NamedStreams named(parts);
  const Column records = named.records_column(), names = named.names_column();
  std::map<std::string_view, const Column*> by_name{{streams_tensor, &records},
                                                    {names_tensor, &names}};
  for (const auto& entry : parts.arrays) {
    naming_array(entry.first, [&] {
      validate_array_name(entry.first, ErrorCode::invalid_argument);
      tensor_of(entry.second);
    });
    by_name[entry.first] = &entry.second;
  }

  // Checksums go by name. The tensors go by alignment, so that each is aligned without a gap.
  std::vector<Placed> placed;
  std::uint64_t blocks = 0;
  for (const auto& [name, column] : by_name) {
    placed.push_back({name, column, element_bytes(column->type), blocks});
    blocks += blocks_in(column->elements(), placed.back().element_bytes);
  }
  std::sort(placed.begin(), placed.end(), [](const Placed& a, const Placed& b) {
    return std::pair(alignment_of(b.element_bytes), a.name) <
           std::pair(alignment_of(a.element_bytes), b.name);
  });
  std::vector<std::pair<std::string, safetensors::Tensor>> tensors;
  tensors.reserve(placed.size() + 1);
  for (const Placed& one : placed) tensors.emplace_back(one.name, tensor_of(*one.column));
  tensors.emplace_back(checksums_tensor, tensor_of({ElementType::uint8, {blocks, 8}}));

  std::string header = safetensors::header_bytes(metadata_of(parts), tensors);
  const std::uint64_t checksum = header_checksum(header);
  header.replace(checksum_at, checksum_digits, hex_digits(checksum));
  std::string checksums(8 * blocks, '\0');
  sink(header);

  // What is summed and written is a copy, so the two agree even if the caller's array changes.
  std::string buffer;
  std::uint64_t blocks_done = 0;
  for (const auto& [name, column, size, first_block] : placed) {
    const std::size_t block = block_elements(size), step = block * blocks_at_once;
    const std::uint64_t elements = column->elements();
    char* next_checksum = checksums.data() + 8 * first_block;
    for (std::uint64_t first = 0; first < elements; first += step) {
      report_progress("writing", blocks_done, blocks);
      const std::size_t count = std::min<std::uint64_t>(step, elements - first);
      buffer.resize(count * size);
      column->fill(first, count, buffer.data());
      for (std::size_t at = 0; at < count; at += block, next_checksum += 8, ++blocks_done) {
        const std::string_view piece = std::string_view(buffer).substr(at * size, block * size);
        store_little_endian<std::uint64_t>(next_checksum, crc64(piece, checksum));
      }
      sink(buffer);
    }
  }
  sink(checksums);
}

}  // namespace twistate::checkpoint
