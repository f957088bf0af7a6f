#include "formats/numpy/npy.h"

#include "base/byte_order.h"
#include "base/file_marks.h"
#include "base/naming.h"
#include "formats/io/text.h"
#include "formats/numpy/elements.h"
#include "formats/pickle/unpickler.h"
#include "formats/printed/literal.h"
#include "formats/safetensors/container.h"
#include "formats/table.h"
#include "formats/tree/named_arrays.h"
#include "formats/tree/search.h"

namespace twistate {
namespace tree {
namespace {

constexpr std::uint64_t max_header_bytes = 1 << 20;

[[noreturn]] void malformed(std::string_view key) {
  fail(ErrorCode::invalid_format, "field '", key, "' of the .npy header is missing or malformed");
}

Field field_of(const Value& descr, const Value& shape);

// A code such as "<u4" or "<M8[ns]", or a list of (name, dtype) and (name, dtype, shape).
Dtype dtype_of(const Value& descr) {
  Dtype dtype;
  if (const Sequence* members = as<Sequence>(descr)) {
    for (const auto& [index, member] : members->rest) {
      const Sequence* parts = as<Sequence>(member);
      if (!parts || parts->size < 2 || parts->size > 3) malformed("descr");
      Field field = field_of(parts->at(1), parts->size == 3 ? parts->at(2) : Value());
      field.name = text_of(parts->at(0));
      field.offset = dtype.bytes;
      dtype.has_objects |= field.dtype.has_objects;
      dtype.bytes += field.bytes;
      if (!safetensors::bytes_in({dtype.bytes}, 1)) malformed("descr");
      dtype.fields.push_back(std::move(field));
    }
    return dtype;
  }
  const std::string_view code = text_of(descr).substr(0, text_of(descr).find('['));
  if (code.size() < 2 || !is_one_of(code[0], "<>|=")) malformed("descr");
  if (!is_one_of(code[1], "biufcmMOSUV"))
    fail(ErrorCode::unsupported, "twistate does not know the dtype ", quote(code));
  const std::optional<std::uint64_t> count = code[1] == 'O' ? 8 : parse_unsigned(code.substr(2));
  if (!count || *count >> 32 != 0) malformed("descr");
  return {code[1], *count * (code[1] == 'U' ? 4 : 1), code[0] == '>', code[1] == 'O', {}};
}

Field field_of(const Value& descr, const Value& shape) {
  Field field{"", dtype_of(descr), {}};
  if (!is_none(shape)) {
    const Sequence* lengths = as<Sequence>(shape);
    if (!lengths || lengths->size > safetensors::max_dimensions) malformed("shape");
    for (std::size_t i = 0; i < lengths->size; ++i) {
      const auto length = whole_number(lengths->at(i), 0, 0x1p62);
      if (!length) malformed("shape");
      field.shape.push_back(static_cast<std::uint64_t>(*length));
    }
  }
  const auto bytes =
      field.dtype.bytes == 0 ? 0 : safetensors::bytes_in(field.shape, field.dtype.bytes);
  if (!bytes) malformed("shape");
  field.bytes = *bytes;
  return field;
}

// What several saves into one file leave reads as a list of their values.
Findings read_file(Input& input) {
  const SharedSource file = borrowed(input.source);
  Heap heap(input.budget.heap_bytes(file->size()));
  const Value arrays = heap.sequence();
  SharedSource rest = file;
  NpyArray last{};
  do {
    last = read_npy(*rest, rest, heap, input.budget);
    add_array(heap, arrays, last.value);
    const std::uint64_t left = rest->size() - last.file_bytes;
    rest = slice(file, file->size() - left, left);
  } while (looks_like_npy(rest->head(8)));
  const bool is_one = as<Sequence>(arrays)->size == 1;
  Findings found = find_states(heap, is_one ? last.value : arrays, is_one, input.budget);
  if (rest->size() > 0) {
    const Error cause(ErrorCode::invalid_format,
                      concat("these ", rest->size(), " bytes are not from np.save"));
    found.add("after the arrays", Finding::of(Finding::Kind::unread, cause, digest_of(*rest)));
  }
  found.format = Format::npy;
  found.holds_more = true;
  return found;
}

}  // namespace

NpyArray read_npy(const ByteSource& front, const SharedSource& file, Heap& heap, Budget& budget,
                  const std::string& digest) {
  if (!looks_like_npy(front.head(8))) fail(ErrorCode::invalid_format, "it is not from np.save");
  char start[10];
  front.read(0, start);
  const unsigned version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3)
    fail(ErrorCode::unsupported, "version ", version, " of .npy is none of 1, 2 and 3");
  const std::size_t header_at = version == 1 ? 10 : 12;
  const std::uint64_t length = load_unsigned(front.bytes(8, header_at - 8), false);
  check_limit(length, max_header_bytes, "bytes in a .npy header");
  budget.spend(length);
  std::string text(length, '\0');
  front.read(header_at, text);

  Heap header_heap;
  const MemorySource text_source(text);
  const Dict* header = as<Dict>(naming("the .npy header is damaged: ", [&] {
    return LiteralReader(text_source, header_heap).read_value();
  }));
  const auto required = [&](std::string_view key) {
    const Value value = header ? member(*header, key).value_or(None{}) : None{};
    if (is_none(value)) malformed(key);
    return value;
  };
  const Value descr = required("descr");
  const Field array = field_of(descr, required("shape"));
  const Value order = required("fortran_order");
  if (!std::holds_alternative<bool>(order)) malformed("fortran_order");

  const std::uint64_t data_at = header_at + length, room = front.size() - data_at;
  if (array.dtype.has_objects) {
    Cursor cursor(slice(file, data_at, room));
    Rebuilder rebuilder(heap, budget, embedded_tensors(budget));
    const Value root = unpickle(cursor, rebuilder);
    const Object* object = as<Object>(root);
    const bool is_array = object && name_of(object->callable).ends_with("._reconstruct");
    return {is_array ? object->state : root, data_at + cursor.position()};
  }
  if (array.bytes > room) {
    fail(ErrorCode::invalid_format, "the array is cut short: it has ", room,
         " bytes, but its header calls for ", array.bytes);
  }
  const SharedSource data = slice(file, data_at, array.bytes);
  return {read_elements(array, data, std::get<bool>(order), heap, budget, digest),
          data_at + array.bytes};
}

}  // namespace tree

extern constexpr FormatRow npy_format{
    .name = "npy",
    .is_binary = true,
    .detect = [](Input& input) { return fit_if(looks_like_npy(input.head), Fit::certain); },
    .read = tree::read_file};

}  // namespace twistate
