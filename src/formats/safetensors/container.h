// The safetensors container, whoever wrote it: a length, a JSON header, then the tensors' bytes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/io/source.h"
#include "twistate/arrays.h"

namespace twistate::safetensors {

inline constexpr std::size_t length_bytes = 8;
inline constexpr std::uint64_t max_header_bytes = 100'000'000;  // as in the reference reader
inline constexpr std::size_t max_dimensions = 64;
inline constexpr std::string_view metadata_key = "__metadata__";

struct Tensor {
  std::string dtype{};
  Shape shape{};
  std::uint64_t offset = 0;  // from the start of the file
  std::uint64_t bytes = 0;
};

struct Header {
  std::map<std::string, std::string, std::less<>> metadata{};
  std::map<std::string, Tensor, std::less<>> tensors{};
  std::uint64_t file_bytes = 0;  // that it calls for
};

// Empty if the bytes, or those of the dimensions that are not 0, are beyond any file.
std::optional<std::uint64_t> bytes_in(const Shape& shape, std::uint64_t element_bytes);

// `head` is the start of a file of `file_bytes` bytes.
bool has_header(std::string_view head, std::uint64_t file_bytes);

// The start of the file up to the first tensor.
std::string read_header_bytes(const ByteSource& file);

// The tensors must follow each other without gaps. Their dtypes are for the caller to judge.
Header parse_header(std::string_view bytes);

// Throws unless the file ends with its last tensor.
void check_length(const Header& header, std::uint64_t file_bytes);

// The inverse of parse_header, with the tensors laid in this order whatever their offsets. Each
// entry of the metadata starts a line. The result is padded to a multiple of 8 bytes.
std::string header_bytes(const std::vector<std::pair<std::string, std::string>>& metadata,
                         const std::vector<std::pair<std::string, Tensor>>& tensors);

}  // namespace twistate::safetensors
