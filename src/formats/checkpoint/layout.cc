#include "formats/checkpoint/layout.h"

#include <charconv>

#include "base/crc64.h"
#include "formats/binary/portable.h"
#include "formats/io/limits.h"

namespace twistate {
namespace {

struct TypeRow {
  std::string_view name;
  std::string_view dtype;
  std::size_t bytes;
  std::uint64_t parts = 1;  // if more, the tensor has them as one more dimension
};

// In the order of ElementType.
constexpr TypeRow types[] = {{"bool", "BOOL", 1},
                             {"int8", "I8", 1},
                             {"uint8", "U8", 1},
                             {"int16", "I16", 2},
                             {"uint16", "U16", 2},
                             {"int32", "I32", 4},
                             {"uint32", "U32", 4},
                             {"int64", "I64", 8},
                             {"uint64", "U64", 8},
                             {"float16", "F16", 2},
                             {"float32", "F32", 4},
                             {"float64", "F64", 8},
                             {"complex64", "F32", 8, 2},
                             {"complex128", "F64", 16, 2},
                             {"bookmark", "U64", 24, 3},
                             {"mt19937", "U8", record_bytes, record_bytes},
                             {"mt19937_64", "U8", record_bytes, record_bytes}};
static_assert(std::size(types) == static_cast<std::size_t>(ElementType::mt19937_64) + 1);

const TypeRow& type_row(ElementType type) {
  const auto index = static_cast<std::size_t>(type);
  require(index < std::size(types), "there is no element type number ", static_cast<int>(type));
  return types[index];
}

// A clause, or empty.
std::string fault_of(const ArrayInfo& array) {
  const TypeRow& row = type_row(array.type);
  if ((is_stream(array.type) || array.type == ElementType::bookmark) && array.shape.size() != 1)
    return concat("an array of ", row.name, " has one dimension, not ", array.shape.size());
  if (array.shape.size() > max_array_dimensions)
    return concat("it has more than ", max_array_dimensions, " dimensions");
  if (!safetensors::bytes_in(array.shape, row.bytes))
    return concat(to_string(array), " is too large for any file");
  return "";
}

}  // namespace

std::string_view to_string(ElementType type) noexcept {
  const auto index = static_cast<std::size_t>(type);
  return index < std::size(types) ? types[index].name : no_such_name;
}

ElementType parse_element_type(std::string_view name) {
  std::vector<std::string_view> names;
  for (const TypeRow& row : types) names.push_back(row.name);
  return static_cast<ElementType>(index_of_name("element type", names, name));
}

std::string to_string(const ArrayInfo& array) {
  std::vector<std::string> lengths;
  lengths.reserve(array.shape.size());
  for (const std::uint64_t length : array.shape) lengths.push_back(concat(length));
  return concat(to_string(array.type), "[", join(lengths), "]");
}

namespace checkpoint {

bool is_ours(std::string_view head) {
  if (head.size() < checksum_at) return false;
  std::size_t differences = 0;
  for (std::size_t i = 0; i < opening.size(); ++i)
    differences += head[safetensors::length_bytes + i] != opening[i] ? 1 : 0;
  // With a space for the line break, it is what some other writer of JSON would give.
  return differences <= 1 && head[safetensors::length_bytes + opening.find('\n')] != ' ';
}

std::uint64_t header_checksum(std::string_view bytes) {
  return crc64(bytes.substr(checksum_at + checksum_digits), crc64(bytes.substr(0, checksum_at)));
}

std::size_t element_bytes(ElementType type) { return type_row(type).bytes; }

bool needs_type_entry(ElementType type) { return type_row(type).parts > 1; }

safetensors::Tensor tensor_of(const ArrayInfo& array) {
  const std::string fault = fault_of(array);
  require(fault.empty(), fault);
  const TypeRow& row = type_row(array.type);
  safetensors::Tensor tensor{std::string(row.dtype), array.shape, 0, array.elements() * row.bytes};
  if (row.parts > 1) tensor.shape.push_back(row.parts);
  return tensor;
}

ArrayInfo array_of(const safetensors::Tensor& tensor, std::string_view type_entry) {
  const TypeRow* row = std::find_if(std::begin(types), std::end(types), [&](const TypeRow& one) {
    return type_entry.empty() ? one.dtype == tensor.dtype : one.name == type_entry;
  });
  if (row == std::end(types)) {
    fail(ErrorCode::unsupported, "its type, ",
         quote(type_entry.empty() ? tensor.dtype : type_entry), ", needs a newer twistate");
  }
  ArrayInfo array{static_cast<ElementType>(row - types), tensor.shape};
  if (row->parts > 1 && !array.shape.empty()) array.shape.pop_back();
  if (const std::string fault = fault_of(array); !fault.empty())
    fail(ErrorCode::invalid_format, fault);
  const safetensors::Tensor expected = tensor_of(array);
  if (tensor.dtype != expected.dtype || tensor.shape != expected.shape ||
      tensor.bytes != expected.bytes) {
    fail(ErrorCode::invalid_format, "its dtype, its shape and its ", tensor.bytes,
         " bytes do not make ", to_string(array));
  }
  return array;
}

void validate_array_name(std::string_view name, ErrorCode code) {
  check_limit(name.size(), max_array_name_bytes, "bytes in an array's name");
  if (name.empty() || !is_utf8(name)) fail(code, "its name must be UTF-8, and not empty");
  if (name.starts_with(own_prefix) || name == safetensors::metadata_key)
    fail(code, "the format keeps this name for itself");
}

std::string row_name(std::string_view array, std::uint64_t row) { return concat(array, "/", row); }

std::optional<RowName> parse_row_name(std::string_view name) {
  const std::size_t slash = name.rfind('/');
  if (slash == name.npos) return std::nullopt;
  const std::string_view digits = name.substr(slash + 1);
  const char* const end = name.data() + name.size();
  std::uint64_t row = 0;
  const auto [stop, error] = std::from_chars(end - digits.size(), end, row);
  if (error != std::errc() || stop != end || (digits.size() > 1 && digits[0] == '0'))
    return std::nullopt;
  return RowName{name.substr(0, slash), row};
}

}  // namespace checkpoint
}  // namespace twistate
