// How a binary checkpoint lies in a safetensors file, which docs/checkpoints.md defines.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/engines.h"
#include "formats/safetensors/container.h"
#include "twistate/arrays.h"

namespace twistate::checkpoint {

static_assert(std::endian::native == std::endian::little, "arrays are stored as they lie");

inline constexpr std::string_view current_version = "1";

inline constexpr std::string_view own_prefix = "twistate.";
inline constexpr std::string_view checksum_key = "twistate.checksum";
inline constexpr std::string_view version_key = "twistate.version";
inline constexpr std::string_view user_key = "twistate.user";
inline constexpr std::string_view lone_state_key = "twistate.lone_state";
inline constexpr std::string_view label_prefix = "twistate.label.";
inline constexpr std::string_view type_prefix = "twistate.type.";

inline constexpr std::string_view streams_tensor = "twistate.streams";
inline constexpr std::string_view names_tensor = "twistate.names";
inline constexpr std::string_view checksums_tensor = "twistate.checksums";

// How the header of every version starts. The line break sets it apart from that of a file which
// another program has loaded and saved again, perhaps with more in it.
inline constexpr std::string_view opening = "{\"__metadata__\":{\n\"twistate.checksum\":\"crc64:";
inline constexpr std::size_t checksum_at = safetensors::length_bytes + opening.size();
inline constexpr std::size_t checksum_digits = 16;

// Also if one byte of the opening is damaged.
bool is_ours(std::string_view head);

// Of the length and the header, without the checksum's own digits.
std::uint64_t header_checksum(std::string_view bytes);

std::size_t element_bytes(ElementType type);

template <class AnySnapshot>
inline constexpr ElementType type_of =
    is_wide<AnySnapshot> ? ElementType::mt19937_64 : ElementType::mt19937;

// Each block of a tensor has a checksum. Several are read or written at once, while they fit in a
// core's cache.
constexpr std::size_t block_elements(std::size_t element_bytes) { return 65536 / element_bytes; }
constexpr std::uint64_t blocks_in(std::uint64_t elements, std::size_t element_bytes) {
  return (elements + block_elements(element_bytes) - 1) / block_elements(element_bytes);
}
inline constexpr std::size_t blocks_at_once = 4;

// Whether its dtype alone does not tell the type, so that the metadata must.
bool needs_type_entry(ElementType type);
// Throws if the format cannot hold such an array.
safetensors::Tensor tensor_of(const ArrayInfo& array);
// The inverse. `type_entry` is empty if the metadata has none.
ArrayInfo array_of(const safetensors::Tensor& tensor, std::string_view type_entry);

void validate_array_name(std::string_view name, ErrorCode code);

std::string row_name(std::string_view array, std::uint64_t row);

struct RowName {
  std::string_view array;
  std::uint64_t row;
};
// The inverse, whether or not there is such an array.
std::optional<RowName> parse_row_name(std::string_view name);

// The row of an array of streams or bookmarks that has this name.
template <class Arrays>
std::optional<RowName> find_row(const Arrays& arrays, std::string_view name) {
  const std::optional<RowName> row = parse_row_name(name);
  const auto found = row ? arrays.find(row->array) : arrays.end();
  if (!row || found == arrays.end() || row->row >= found->second.rows()) return std::nullopt;
  const ElementType type = found->second.type;
  return is_stream(type) || type == ElementType::bookmark ? row : std::nullopt;
}

// Throws if an array, or a row of one, has this stream's name.
template <class Arrays>
void refuse_clash(const Arrays& arrays, std::string_view name, ErrorCode code) {
  if (arrays.contains(name) || find_row(arrays, name))
    fail(code, "stream ", quote(name), ": an array, or a row of one, has this name too");
}

}  // namespace twistate::checkpoint
