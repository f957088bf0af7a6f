#include "formats/checkpoint/reader.h"

#include <algorithm>

#include "base/byte_order.h"
#include "base/hex.h"
#include "formats/io/limits.h"
#include "formats/io/short_list.h"
#include "formats/json/checkpoint.h"
#include "formats/json/user_data.h"

namespace twistate::checkpoint {
namespace {

using safetensors::Header;

std::string_view entry_of(const Header& header, std::string_view key) {
  const auto found = header.metadata.find(key);
  return found == header.metadata.end() ? std::string_view() : found->second;
}

std::uint64_t stated_checksum(const Header& header) {
  const std::string_view text = entry_of(header, checksum_key);
  std::uint64_t checksum = 0;
  const char* const end = text.data() + text.size();
  std::from_chars(end - std::min(text.size(), checksum_digits), end, checksum, 16);
  return checksum;
}

// One of our own tensors, which is bytes: a list of them or, given a width, rows.
std::uint64_t rows_of(const Header& header, std::string_view name, std::uint64_t width = 0) {
  const auto found = header.tensors.find(name);
  if (found == header.tensors.end()) fail(ErrorCode::invalid_format, "it has no ", quote(name));
  const ArrayInfo array = naming_array(name, [&] { return array_of(found->second, ""); });
  const Shape shape = width == 0 ? Shape{array.rows()} : Shape{array.rows(), width};
  if (array.type != ElementType::uint8 || array.shape != shape)
    fail(ErrorCode::invalid_format, quote(name), " cannot be ", to_string(array));
  return array.rows();
}

}  // namespace

Header read_header(const ByteSource& file) {
  if (const std::string head = file.head(checksum_at); !is_ours(head)) {
    if (!safetensors::has_header(head, file.size()))
      fail(ErrorCode::invalid_format, "these ", file.size(),
           " bytes are no binary checkpoint; 'twistate inspect' says what they are");
    fail(ErrorCode::unsupported,
         "it is a safetensors file that twistate did not write, or that another program has saved "
         "again, and so no binary checkpoint");
  }
  const std::string bytes = safetensors::read_header_bytes(file);
  if (bytes.size() < checksum_at + checksum_digits ||
      bytes.substr(checksum_at, checksum_digits) != hex_digits(header_checksum(bytes))) {
    fail(ErrorCode::invalid_format, "the header's checksum does not match: the file is damaged");
  }
  Header header = safetensors::parse_header(bytes);
  const std::string_view version = entry_of(header, version_key);
  if (version.empty()) fail(ErrorCode::invalid_format, "the header has no ", quote(version_key));
  if (version != current_version) {
    fail(ErrorCode::unsupported, "binary checkpoint version ", quote(version),
         " needs a newer twistate; this one reads version ", current_version);
  }
  return header;
}

Reader::Reader(const SharedSource& file) {
  const Header header = read_header(*file);
  safetensors::check_length(header, file->size());
  read_metadata(header);
  place_tensors(header, file);
  read_names();
}

void Reader::read_metadata(const Header& header) {
  for (const auto& [key, value] : header.metadata) {
    const bool is_type = key.starts_with(type_prefix) && !value.empty() &&
                         header.tensors.contains(key.substr(type_prefix.size()));
    if (key.starts_with(label_prefix)) {
      labels[key.substr(label_prefix.size())] = value;
    } else if (key == user_key) {
      user_json = read_user_data(value, ErrorCode::invalid_format).json;
      if (user_json == "null") user_json.clear();
    } else if (key == lone_state_key) {
      is_lone_state = true;
    } else if (!is_type && key != checksum_key && key != version_key) {
      fail(ErrorCode::unsupported, "the metadata ", quote(key), " needs a newer twistate");
    }
  }
}

void Reader::place_tensors(const Header& header, const SharedSource& file) {
  const auto place = [&](std::string_view name, std::uint64_t elements, std::size_t size) {
    bytes_[std::string(name)] = {.file = file,
                                 .offset = header.tensors.find(name)->second.offset,
                                 .elements = elements,
                                 .element_bytes = size,
                                 .header_checksum = stated_checksum(header)};
  };
  place(streams_tensor, rows_of(header, streams_tensor, record_bytes), record_bytes);
  place(names_tensor, rows_of(header, names_tensor), 1);
  for (const auto& entry : header.tensors) {
    const std::string& name = entry.first;
    if (name == checksums_tensor || bytes_.contains(name)) continue;
    const ArrayInfo& array = arrays[name] = naming_array(name, [&] {
      validate_array_name(name, ErrorCode::invalid_format);
      return array_of(entry.second, entry_of(header, concat(type_prefix, name)));
    });
    place(name, array.elements(), element_bytes(array.type));
  }

  const std::uint64_t checksums = rows_of(header, checksums_tensor, 8);
  const std::uint64_t checksums_at = header.tensors.find(checksums_tensor)->second.offset;
  std::uint64_t blocks = 0;
  for (auto& [name, bytes] : bytes_) {
    bytes.checksums_at = checksums_at + 8 * blocks;
    blocks += blocks_in(bytes.elements, bytes.element_bytes);
  }
  if (blocks != checksums)
    fail(ErrorCode::invalid_format, "it has ", checksums, " checksums for ", blocks, " blocks");
}

void Reader::read_names() {
  const detail::ArrayBytes& bytes = bytes_of(names_tensor);
  const std::uint64_t count = bytes_of(streams_tensor).elements;
  check_limit(count, max_streams, "named streams");
  const auto refuse = [&] {
    fail(ErrorCode::invalid_format, quote(names_tensor), " does not hold ", count,
         " names in order");
  };
  if (bytes.elements > count * (2 + max_name_bytes)) refuse();
  names_.resize(bytes.elements);
  naming("the streams' names: ", [&] { bytes.read(0, names_.size(), names_.data()); });
  stream_names.reserve(count);
  std::string_view rest = names_;
  while (rest.size() >= 2 && stream_names.size() < count) {
    const std::size_t length = load_little_endian<std::uint16_t>(&rest.front());
    const std::string_view name = rest.substr(2, length);
    if (name.size() < length || (!stream_names.empty() && name <= stream_names.back())) refuse();
    validate_stream_name(name, ErrorCode::invalid_format);
    if (!arrays.empty()) refuse_clash(arrays, name, ErrorCode::invalid_format);
    stream_names.push_back(name);
    rest.remove_prefix(2 + length);
  }
  if (!rest.empty() || stream_names.size() < count) refuse();
}

const ArrayInfo& Reader::array(std::string_view name) const {
  if (const auto found = arrays.find(name); found != arrays.end()) return found->second;
  ShortList names(", ");
  for (const auto& entry : arrays) names.add(quote(entry.first));
  fail(ErrorCode::not_found, "there is no array ", quote(name),
       arrays.empty() ? ", nor any other" : "; the arrays are ", names.text());
}

EitherSnapshot Reader::stream(std::string_view name) const {
  EitherSnapshot result;
  const auto keep = [&](auto /*which*/, const auto& snapshot) { result = snapshot; };
  const auto named = std::lower_bound(stream_names.begin(), stream_names.end(), name);
  const std::optional<RowName> row = find_row(arrays, name);
  if (named != stream_names.end() && *named == name) {
    read_named_streams(static_cast<std::size_t>(named - stream_names.begin()), 1, keep);
  } else if (!row || !is_stream(array(row->array).type)) {
    refuse_stream(name);
  } else if (array(row->array).type == ElementType::mt19937) {
    for_each_stream<Snapshot>(row->array, bytes_of(row->array), row->row, 1, keep);
  } else {
    for_each_stream<Snapshot64>(row->array, bytes_of(row->array), row->row, 1, keep);
  }
  return result;
}

void Reader::refuse_stream(std::string_view name) const {
  if (find_row(arrays, name)) {
    fail(ErrorCode::unsupported, quote(name),
         " is a bookmark, which does not say which engine it belongs to; read it from its array");
  }
  ShortList names(", ");
  for (const auto& [array, info] : arrays) {
    if (is_stream(info.type) && info.rows() > 0)
      names.add(concat(quote(row_name(array, 0)), " to ", quote(row_name(array, info.rows() - 1))));
  }
  for (const std::string_view other : stream_names) names.add(quote(other));
  fail(ErrorCode::not_found, "there is no stream ", quote(name),
       names.text().empty() ? ", nor any other" : "; the streams are ", names.text());
}

void Reader::read_named_streams(std::size_t first, std::size_t count,
                                const TakeStream& take) const {
  const auto take_piece = [&](std::uint64_t index, std::string_view records) {
    for (; !records.empty(); records.remove_prefix(record_bytes)) {
      const std::string_view name = stream_names[index++];
      take(name, naming_stream(name, [&] { return unpack_record(&records.front()); }));
    }
  };
  naming_array(streams_tensor,
               [&] { bytes_of(streams_tensor).for_each_piece(first, count, take_piece); });
}

void Reader::verify_array(std::string_view name, std::uint64_t first, std::uint64_t count) const {
  const detail::ArrayBytes& bytes = bytes_of(name);
  const auto ignore = [](std::uint64_t /*row*/, const auto& /*snapshot*/) {};
  if (array(name).type == ElementType::mt19937) {
    for_each_stream<Snapshot>(name, bytes, first, count, ignore);
  } else if (array(name).type == ElementType::mt19937_64) {
    for_each_stream<Snapshot64>(name, bytes, first, count, ignore);
  } else {
    naming_array(name, [&] { bytes.for_each_piece(first, count, ignore); });
  }
}

}  // namespace twistate::checkpoint
