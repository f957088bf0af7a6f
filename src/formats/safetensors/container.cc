#include "formats/safetensors/container.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/byte_order.h"
#include "base/names.h"
#include "base/progress.h"
#include "formats/io/limits.h"
#include "formats/io/text.h"
#include "formats/json/user_data.h"

namespace twistate::safetensors {
namespace {

using Json = nlohmann::json;

constexpr std::uint64_t beyond_any_file = std::uint64_t{1} << 62;

// Builds no nlohmann::json tree, and stops at the first value that has no place in a header.
class HeaderParser final : public Json::json_sax_t {
 public:
  explicit HeaderParser(std::uint64_t data_at) : data_at_(data_at) {}

  Header result() { return std::move(header_); }

  bool start_object(std::size_t /*size*/) override { return expect(++depth_ <= 2); }
  bool key(std::string& key) override {
    (depth_ == 1 ? name_ : field_) = std::move(key);
    return true;
  }
  bool string(std::string& value) override {
    expect(depth_ == 2);
    if (is_metadata()) return expect(header_.metadata.emplace(field_, std::move(value)).second);
    expect(field_ == "dtype" && !dtype_);
    dtype_ = std::move(value);
    return true;
  }
  bool start_array(std::size_t /*size*/) override {
    expect(depth_++ == 2 && !is_metadata() && (field_ == "shape" || field_ == "data_offsets"));
    std::optional<Shape>& list = field_ == "shape" ? shape_ : offsets_;
    expect(!list);
    numbers_ = &list.emplace();
    return true;
  }
  bool number_unsigned(std::uint64_t value) override {
    expect(depth_ == 3 && numbers_->size() < max_dimensions && value < beyond_any_file);
    numbers_->push_back(value);
    return true;
  }
  bool end_array() override { return expect(--depth_ == 2); }
  bool end_object() override {
    if (--depth_ == 1 && !is_metadata()) add_tensor();
    return true;
  }

  bool null() override { return expect(depth_ == 1 && is_metadata()); }
  bool boolean(bool /*value*/) override { return expect(false); }
  bool number_integer(std::int64_t /*value*/) override { return expect(false); }
  bool number_float(double /*value*/, const std::string& /*text*/) override {
    return expect(false);
  }
  bool binary(Json::binary_t& /*value*/) override { return expect(false); }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    fail(ErrorCode::invalid_format, "the header is not valid JSON at its byte ", position);
  }

 private:
  [[nodiscard]] bool is_metadata() const { return name_ == metadata_key; }

  [[noreturn]] void refuse() const {
    fail(ErrorCode::invalid_format, "the header's entry ", quote(name_), " is malformed");
  }
  bool expect(bool holds) const {  // NOLINT(modernize-use-nodiscard)
    if (!holds) refuse();
    return true;
  }

  void add_tensor() {
    if (!dtype_ || !shape_ || !offsets_ || offsets_->size() != 2) refuse();
    const std::uint64_t begin = offsets_->front(), end = offsets_->back();
    Tensor tensor{*dtype_, *shape_, data_at_ + begin, end - begin};
    expect(begin <= end && header_.tensors.emplace(name_, std::move(tensor)).second);
    dtype_.reset();
    shape_.reset();
    offsets_.reset();
    report_progress("reading the header", header_.tensors.size(), 0);
  }

  std::uint64_t data_at_;
  Header header_;
  int depth_ = 0;
  std::string name_, field_;
  std::optional<std::string> dtype_;
  std::optional<Shape> shape_, offsets_;
  Shape* numbers_ = nullptr;
};

std::string list_text(const Shape& numbers) {
  std::string text;
  for (const std::uint64_t number : numbers) text += concat(text.empty() ? "" : ",", number);
  return concat("[", text, "]");
}

}  // namespace

std::optional<std::uint64_t> bytes_in(const Shape& shape, std::uint64_t element_bytes) {
  std::uint64_t bytes = element_bytes;
  for (const std::uint64_t length : shape) {
    if (length >= beyond_any_file / bytes) return std::nullopt;
    bytes *= std::max<std::uint64_t>(length, 1);
  }
  return std::count(shape.begin(), shape.end(), 0) == 0 ? bytes : 0;
}

bool has_header(std::string_view head, std::uint64_t file_bytes) {
  if (head.size() < length_bytes + 2) return false;
  const auto length = load_little_endian<std::uint64_t>(&head.front());
  return length >= 2 && length <= file_bytes - length_bytes && head[length_bytes] == '{' &&
         is_one_of(head[length_bytes + 1], "\"} \t\r\n");
}

std::string read_header_bytes(const ByteSource& file) {
  char field[length_bytes];
  file.read(0, field);
  const auto length = load_little_endian<std::uint64_t>(field);
  if (length > file.size() - length_bytes) {
    fail(ErrorCode::invalid_format, "it is cut short or damaged: it has ", file.size(),
         " bytes, but its header alone claims ", length);
  }
  if (length > max_header_bytes) {
    fail(ErrorCode::invalid_format, "its header claims ", length, " bytes, but none has more than ",
         max_header_bytes);
  }
  return file.head(length_bytes + length);
}

Header parse_header(std::string_view bytes) {
  HeaderParser parser(bytes.size());
  Json::sax_parse(bytes.substr(length_bytes), &parser);
  Header header = parser.result();

  std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges;
  ranges.reserve(header.tensors.size());
  for (const auto& [name, tensor] : header.tensors)
    ranges.emplace_back(tensor.offset, tensor.bytes);
  std::sort(ranges.begin(), ranges.end());
  header.file_bytes = bytes.size();
  for (const auto& [offset, size] : ranges) {
    if (offset != header.file_bytes) {
      fail(ErrorCode::invalid_format, "the header's tensors overlap or leave a gap at byte ",
           header.file_bytes);
    }
    header.file_bytes += size;
  }
  return header;
}

void check_length(const Header& header, std::uint64_t file_bytes) {
  if (file_bytes == header.file_bytes) return;
  fail(ErrorCode::invalid_format, "it has ", file_bytes, " bytes, but its header calls for ",
       header.file_bytes, file_bytes < header.file_bytes ? ": it is cut short" : "");
}

std::string header_bytes(const std::vector<std::pair<std::string, std::string>>& metadata,
                         const std::vector<std::pair<std::string, Tensor>>& tensors) {
  std::string bytes = concat(std::string(length_bytes, '\0'), "{\"", metadata_key, "\":{");
  for (const auto& [key, value] : metadata) {
    bytes += concat(bytes.back() == '{' ? "\n" : ",\n", json_string(key), ":", json_string(value));
  }
  bytes += "}";
  std::uint64_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    bytes += concat(",\n", json_string(name), R"(:{"dtype":")", tensor.dtype, R"(","shape":)",
                    list_text(tensor.shape), R"(,"data_offsets":)",
                    list_text({offset, offset + tensor.bytes}), "}");
    offset += tensor.bytes;
  }
  bytes += "}";
  bytes.resize((bytes.size() + 7) / 8 * 8, ' ');
  check_limit(bytes.size() - length_bytes, max_header_bytes,
              "bytes of header, which holds the user data and the arrays' names");
  store_little_endian<std::uint64_t>(bytes.data(), bytes.size() - length_bytes);
  return bytes;
}

}  // namespace twistate::safetensors
