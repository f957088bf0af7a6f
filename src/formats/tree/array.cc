#include "formats/tree/array.h"

#include "formats/io/edits.h"

namespace twistate::tree {
namespace {

class RowSource final : public ByteSource {
 public:
  explicit RowSource(const Array& row) : row_(row), bytes_(row.read(row.length)) {}

  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
  [[nodiscard]] const ByteSource* holder() const override { return row_.storage->source(); }
  [[nodiscard]] Splices in_holder(Splices splices) const override {
    if (growth_of(splices) != 0)
      refuse_edit("the new state takes another number of bytes, and it lies in an array");
    if (splices.empty()) return splices;
    std::string bytes = bytes_;
    for (auto one = splices.rbegin(); one != splices.rend(); ++one)
      bytes.replace(one->offset, one->count, one->bytes);
    return row_.splices(0, bytes);
  }

 private:
  void read_within(std::uint64_t offset, std::span<char> bytes) const override {
    MemorySource(bytes_).read(offset, bytes);
  }

  Array row_;
  std::string bytes_;
};

}  // namespace

Splices Array::splices(std::uint64_t first, const std::string& bytes) const {
  if (storage->source() == nullptr) refuse_edit("its array is not stored element by element");
  const std::size_t width = storage->element_type().bytes;
  const std::size_t step = stride == 1 ? bytes.size() : width;
  Splices all;
  for (std::size_t at = 0; at < bytes.size(); at += step)
    all.push_back({offset * width + (first * width + at) * stride, step, bytes.substr(at, step)});
  return all;
}

SharedSource Array::row_source() const { return std::make_shared<RowSource>(*this); }

std::string SourceStorage::read(std::uint64_t first, std::uint64_t count, std::uint64_t stride) {
  constexpr std::uint64_t max_span_bytes = 4 << 20;
  const std::uint64_t width = type_.bytes;
  const std::uint64_t available = source_->size() / width;
  if (first >= available || (count > 1 && stride > (available - 1 - first) / (count - 1))) {
    fail(ErrorCode::invalid_format, "the array is cut short: it reaches beyond the ", available,
         " elements that are stored");
  }
  std::string bytes(count * width, '\0');
  if (stride == 1) {
    source_->read(first * width, bytes);
    return bytes;
  }
  // Elements that lie close together come in one read, gaps and all.
  const std::uint64_t span_bytes = ((count - 1) * stride + 1) * width;
  SharedSource span = slice(source_, first * width, span_bytes);
  if (span_bytes <= max_span_bytes) span = owned_source(span->head(span_bytes));
  for (std::uint64_t i = 0; i < count; ++i) {
    span->read(i * stride * width, std::span(bytes).subspan(i * width, width));
  }
  return bytes;
}

Array dense_array(SharedSource bytes, ElementType type, const std::vector<std::uint64_t>& shape,
                  bool is_column_major) {
  Array array{.storage = std::make_shared<SourceStorage>(std::move(bytes), type)};
  if (shape.empty()) return array;
  array.outer.resize(shape.size());
  for (std::uint64_t i = 0, stride = 1; i < shape.size(); ++i) {
    const std::size_t axis = is_column_major ? i : shape.size() - 1 - i;
    array.outer[axis] = {shape[axis], stride};
    stride *= shape[axis];
  }
  array.length = array.outer.back().length;
  array.stride = array.outer.back().stride;
  array.outer.pop_back();
  return array;
}

}  // namespace twistate::tree
