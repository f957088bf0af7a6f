#include "formats/pickle/rebuilder.h"

#include <algorithm>
#include <utility>

#include "formats/io/limits.h"
#include "formats/io/text.h"
#include "formats/numpy/elements.h"
#include "formats/safetensors/container.h"
#include "mt/recurrence.h"

namespace twistate::tree {
namespace {

struct NamedType {
  std::string_view name;
  ElementType type;
};

// Storage classes, then the dtypes that have none and come with an untyped storage.
constexpr NamedType torch_types[] = {{"ByteStorage", {'u', 1}},
                                     {"UntypedStorage", {'u', 1}},
                                     {"CharStorage", {'i', 1}},
                                     {"ShortStorage", {'i', 2}},
                                     {"IntStorage", {'i', 4}},
                                     {"LongStorage", {'i', 8}},
                                     {"FloatStorage", {'f', 4}},
                                     {"DoubleStorage", {'f', 8}},
                                     {"HalfStorage", {'?', 2}},
                                     {"BFloat16Storage", {'?', 2}},
                                     {"BoolStorage", {'?', 1}},
                                     {"ComplexFloatStorage", {'?', 8}},
                                     {"ComplexDoubleStorage", {'?', 16}},
                                     {"QInt32Storage", {'?', 4}},
                                     {"uint8", {'u', 1}},
                                     {"uint32", {'u', 4}},
                                     {"uint64", {'u', 8}}};

std::string_view last_part(std::string_view name) { return name.substr(name.rfind('.') + 1); }

// NumPy 2 renamed numpy.core to numpy._core.
bool is_numpy(std::string_view name, std::string_view function) {
  return name.starts_with("numpy.") && last_part(name) == function;
}

// The types left out have elements of one byte.
ElementType torch_type(const Value& storage_class_or_dtype) {
  for (const auto& [name, type] : torch_types) {
    if (name == last_part(name_of(storage_class_or_dtype))) return type;
  }
  return {};
}

// A dtype is called with a code such as 'u4', and the second item of its state is the byte order.
ElementType numpy_type(const Value& dtype) {
  const Object* object = as<Object>(dtype);
  const Sequence* arguments = object ? as<Sequence>(object->arguments) : nullptr;
  const Sequence* state = object ? as<Sequence>(object->state) : nullptr;
  if (!arguments || arguments->size < 1 || !state || state->size < 2) return {};
  const std::string_view code = text_of(arguments->at(0));
  if (code.size() != 2 || code.find_first_of("uifb") != 0 || code.find_first_of("1248") != 1) {
    return {};
  }
  return {code[0] == 'b' ? '?' : code[0], static_cast<std::size_t>(code[1] - '0'),
          text_of(state->at(1)) == ">"};
}

std::optional<std::uint64_t> count_of(const Value& value) {
  const auto* integer = std::get_if<std::int64_t>(&value);
  return integer && *integer >= 0 ? std::optional<std::uint64_t>(*integer) : std::nullopt;
}

// Empty if the elements are pickled. Where the code does not give the size, the sixth item of the
// state does, and the eighth has a flag for objects. A dtype of a newer kind has no such state.
std::optional<std::uint64_t> numpy_element_bytes(const Value& dtype) {
  const Object* object = as<Object>(dtype);
  const Sequence* arguments = object ? as<Sequence>(object->arguments) : nullptr;
  const Sequence* state = object ? as<Sequence>(object->state) : nullptr;
  if (!arguments || arguments->size < 1 || !state || state->size < 8) return std::nullopt;
  const std::string_view code = text_of(arguments->at(0));
  if (code.empty() || code[0] == 'O' || count_of(state->at(7)).value_or(0) % 2 != 0)
    return std::nullopt;
  const std::optional<std::uint64_t> size = count_of(state->at(5));
  return size ? size : parse_unsigned(code.substr(1));
}

// Protocols 0 and 1 pass the class to a function.
bool is_joblib_array(const Object& object) {
  const Sequence* arguments = as<Sequence>(object.arguments);
  const Value type = arguments && arguments->size > 0 ? arguments->at(0) : object.callable;
  return name_of(type).ends_with("joblib.numpy_pickle.NumpyArrayWrapper");
}

using Counts = std::vector<std::uint64_t>;

std::optional<Counts> counts_of(const Value& value) {
  const Sequence* items = as<Sequence>(value);
  if (!items || items->size > safetensors::max_dimensions) return std::nullopt;
  Counts counts;
  for (std::size_t i = 0; i < items->size; ++i) {
    const std::optional<std::uint64_t> count = count_of(items->at(i));
    if (!count) return std::nullopt;
    counts.push_back(*count);
  }
  return counts;
}

// Empty for objects, and for what NumPy would not write. After the byte order, a dtype's state has
// its base and shape if it is an array, then the names of its members, and each one's dtype and
// offset by name.
std::optional<Field> numpy_field(const Value& dtype, const Value& shape, Budget& budget,
                                 std::size_t depth = 0) {
  constexpr std::size_t max_depth = 16;
  const std::uint64_t bytes = numpy_element_bytes(dtype).value_or(0);
  const std::optional<Counts> lengths = is_none(shape) ? Counts() : counts_of(shape);
  if (bytes == 0 || !lengths || depth > max_depth) return std::nullopt;
  const std::optional<std::uint64_t> total = safetensors::bytes_in(*lengths, bytes);
  if (!total) return std::nullopt;
  const Sequence& state = *as<Sequence>(as<Object>(dtype)->state);
  if (const Sequence* base = as<Sequence>(state.at(2)); base && base->size == 2 && is_none(shape))
    return numpy_field(base->at(0), base->at(1), budget, depth + 1);
  const char letter = text_of(as<Sequence>(as<Object>(dtype)->arguments)->at(0))[0];
  Field field{"", {letter, bytes, text_of(state.at(1)) == ">", false, {}}, *lengths, *total};
  const Dict* members = as<Dict>(state.at(4));
  if (!members) return field;
  for (const auto& [name, description] : members->entries) {
    budget.step(4);  // members may share a dtype, at every level
    const Sequence* parts = as<Sequence>(description);
    if (!parts || parts->size < 2) return std::nullopt;
    std::optional<Field> part = numpy_field(parts->at(0), None{}, budget, depth + 1);
    const std::uint64_t offset = count_of(parts->at(1)).value_or(bytes);
    if (!part || offset > bytes || part->bytes > bytes - offset) continue;
    part->name = text_of(name);
    part->offset = offset;
    field.dtype.fields.push_back(std::move(*part));
  }
  return field;
}

// Empty unless they are records that may hold a state. `open` gives their bytes, or null.
template <class Open>
std::optional<Object> records_of(const Value& dtype, const Value& shape, const Open& open,
                                 Heap& heap, Budget& budget) {
  if (numpy_element_bytes(dtype) < sizeof(Block)) return std::nullopt;
  const std::optional<Field> array = numpy_field(dtype, shape, budget);
  if (!array || array->dtype.fields.empty() || !has_room_for_words(array->dtype))
    return std::nullopt;
  const SharedSource bytes = open();
  if (!bytes || array->bytes > bytes->size()) return std::nullopt;
  return Object{.items = read_elements(*array, bytes, false, heap, budget)};
}

Array shaped(std::shared_ptr<Storage> storage, std::uint64_t offset, const Counts& shape,
             const Counts& strides) {
  Array array{.storage = std::move(storage), .offset = offset};
  if (shape.empty()) return array;
  array.length = shape.back();
  array.stride = strides.back();
  for (std::size_t i = 0; i + 1 < shape.size(); ++i) array.outer.push_back({shape[i], strides[i]});
  return array;
}

// The bytes of an untyped storage, as elements of a tensor's dtype.
class TypedView final : public Storage {
 public:
  TypedView(std::shared_ptr<Storage> bytes, ElementType type)
      : bytes_(std::move(bytes)), type_(type) {}

  ElementType element_type() override { return type_; }
  const ByteSource* source() override { return bytes_->source(); }
  std::string read(std::uint64_t first, std::uint64_t count, std::uint64_t stride) override {
    const std::uint64_t width = type_.bytes;
    std::string bytes;
    for (std::uint64_t i = 0; i < count; ++i) {
      bytes += bytes_->read((first + i * stride) * width, width, 1);
    }
    bytes.resize(count * width);  // in case the storage was not untyped
    return bytes;
  }

 private:
  std::shared_ptr<Storage> bytes_;
  ElementType type_;
};

}  // namespace

Value Rebuilder::text(Text text) {
  heap_.charge(text.text.size() + (text.whole ? storage_overhead : 0));
  return heap_.make(std::move(text));
}

SharedSource Rebuilder::bytes_of(const Value& value) {
  const Text* text = as<Text>(value);
  if (!text) return nullptr;
  heap_.charge(storage_overhead + (text->whole ? 0 : text->text.size()));
  return text->source();
}

std::optional<Value> Rebuilder::encoded(const Value& value, const Value& encoding) {
  const Text* utf8 = as<Text>(value);
  if (!utf8 || utf8->is_bytes ||
      (text_of(encoding) != "latin1" && text_of(encoding) != "latin-1")) {
    return std::nullopt;
  }
  const SharedSource held = latin1_source(owned_source(utf8->text), budget_);
  if (!utf8->whole) return text({.text = held->head(utf8->text.size()), .is_bytes = true});
  return text({held->head(max_held_bytes / 4), latin1_source(utf8->whole, budget_),
               utf8->stored_bytes, true});
}

std::optional<Array> Rebuilder::ndarray(const Value& data, const Value& dtype, const Value& shape,
                                        bool is_column_major) {
  const std::optional<Counts> sizes = counts_of(shape);
  SharedSource bytes = bytes_of(data);
  if (!sizes || !bytes) return std::nullopt;
  heap_.charge(sizes->size() * sizeof(Array::Axis));
  return dense_array(std::move(bytes), numpy_type(dtype), *sizes, is_column_major);
}

// The arguments are storage, offset, shape, strides, requires_grad, hooks and perhaps a dtype.
std::optional<Value> Rebuilder::tensor(const Sequence& arguments, bool has_dtype) {
  if (arguments.size < (has_dtype ? 7 : 4)) return std::nullopt;
  const Array* whole = as<Array>(arguments.at(0));
  if (!whole) return std::nullopt;
  const std::optional<std::uint64_t> offset = count_of(arguments.at(1));
  const std::optional<Counts> shape = counts_of(arguments.at(2));
  const std::optional<Counts> strides = counts_of(arguments.at(3));
  if (!offset || !shape || !strides || shape->size() != strides->size()) {
    fail(ErrorCode::invalid_format, "a tensor's offset, shape or strides are malformed");
  }
  heap_.charge(shape->size() * sizeof(Array::Axis));
  std::shared_ptr<Storage> storage = whole->storage;
  if (has_dtype) {
    // A view of a view is nothing that PyTorch writes, and a long chain would exhaust the stack.
    if (dynamic_cast<const TypedView*>(storage.get())) return std::nullopt;
    heap_.charge(storage_overhead);
    storage = std::make_shared<TypedView>(std::move(storage), torch_type(arguments.at(6)));
  }
  return heap_.make(shaped(std::move(storage), *offset, *shape, *strides));
}

std::optional<Value> Rebuilder::known_call(std::string_view name, const Sequence& arguments) {
  if (arguments.size == 0) return std::nullopt;
  const Value first = arguments.at(0);
  if (name.starts_with("torch._utils._rebuild_tensor")) {
    return tensor(arguments, name.ends_with("_v3"));
  }
  if (name.starts_with("torch._utils._rebuild_parameter") && as<Array>(first)) return first;
  // A subclass of Tensor: the function for a plain one, the class, then that function's arguments.
  if (name.starts_with("torch._tensor._rebuild_from_type") && arguments.size >= 3) {
    const Sequence* inner = as<Sequence>(arguments.at(2));
    if (inner && name_of(first).starts_with("torch._utils._rebuild_tensor")) {
      return tensor(*inner, name_of(first).ends_with("_v3"));
    }
  }
  if (name == "torch.storage._load_from_bytes" && tensors_.embedded) {
    if (SharedSource bytes = bytes_of(first)) {
      return heap_.make(Array{.storage = tensors_.embedded(std::move(bytes))});
    }
  }
  const bool is_bytearray = name == "builtins.bytearray" || name == "__builtin__.bytearray";
  if ((name == "_codecs.encode" || is_bytearray) && arguments.size == 2) {
    return encoded(first, arguments.at(1));
  }
  if (is_bytearray && as<Text>(first)) return first;
  // The parts of an ndarray's own call and state, then the attributes that a subclass may have.
  if (name == "dill._dill._create_array" && arguments.size >= 3) {
    heap_.drops_data = true;
    const Value array = heap_.make(Object{.callable = first, .arguments = arguments.at(1)});
    set_state(array, arguments.at(2));
    return array;
  }
  if (is_numpy(name, "_frombuffer") && arguments.size >= 4) {
    const auto open = [&] { return bytes_of(first); };
    if (const auto records = records_of(arguments.at(1), arguments.at(2), open, heap_, budget_))
      return heap_.make(*records);
    const bool is_column_major = text_of(arguments.at(3)) == "F";
    if (auto array = ndarray(first, arguments.at(1), arguments.at(2), is_column_major)) {
      return heap_.make(std::move(*array));
    }
  }
  if (is_numpy(name, "scalar") && arguments.size == 2) {
    const ElementType type = numpy_type(first);
    const std::string_view bytes = text_of(arguments.at(1));
    if (type.kind != '?' && bytes.size() == type.bytes) return element_at(bytes, type, 0);
  }
  return std::nullopt;
}

Value Rebuilder::call(const Value& callable, const Value& arguments) {
  if (const Sequence* items = as<Sequence>(arguments)) {
    if (const std::optional<Value> result = known_call(name_of(callable), *items)) return *result;
  }
  return heap_.make(Object{.callable = callable, .arguments = arguments});
}

void Rebuilder::keep_effect(const Value& call) {
  const Object* effect = as<Object>(call);
  const Sequence* arguments = effect ? as<Sequence>(effect->arguments) : nullptr;
  if (!arguments || arguments->size == 0) return;
  Object* target = arguments->size <= 3 ? as<Object>(arguments->at(0)) : nullptr;
  heap_.charge(sizeof call);
  if (!target) return heap_.side_effects.push_back(call);
  if (!as<Sequence>(target->items)) target->items = heap_.sequence();
  for (std::size_t i = 1; i < arguments->size; ++i) heap_.append(target->items, arguments->at(i));
}

void Rebuilder::set_state(const Value& object, const Value& state) {
  Object* target = as<Object>(object);
  if (!target) return;  // a tensor's attributes
  target->state = state;

  // An ndarray's state is a version, the shape, the dtype, whether it is column-major, and the
  // data.
  const Sequence* parts = as<Sequence>(state);
  if (!is_numpy(name_of(target->callable), "_reconstruct") || !parts || parts->size != 5) return;
  const Value data = parts->at(4);
  if (const Sequence* objects = as<Sequence>(data)) {
    const bool is_scalar = objects->size == 1 && counts_of(parts->at(1)) == Counts{};
    target->state = is_scalar ? objects->at(0) : data;
    return;
  }
  const auto open = [&] { return bytes_of(data); };
  if (const auto records = records_of(parts->at(2), parts->at(1), open, heap_, budget_))
    return void(*target = *records);
  const Value order = parts->at(3);
  const bool* is_column_major = std::get_if<bool>(&order);
  if (auto array = ndarray(data, parts->at(2), parts->at(1), is_column_major && *is_column_major)) {
    std::get<Node*>(object)->content = std::move(*array);
  }
}

void Rebuilder::take_inline_array(const Value& wrapper, Cursor& cursor,
                                  const std::function<Value()>& read_pickle) {
  Object* object = as<Object>(wrapper);
  const Dict* fields = object && is_joblib_array(*object) ? as<Dict>(object->state) : nullptr;
  if (!fields) return;
  if (fields->entries.size() > 64) fail(ErrorCode::invalid_format, "a joblib array is malformed");
  heap_.drops_data = true;  // no save would write joblib's layout
  const auto field = [&](std::string_view key) { return member(*fields, key).value_or(None{}); };
  const std::optional<std::uint64_t> element_bytes = numpy_element_bytes(field("dtype"));
  if (!element_bytes) {
    if (cursor.remaining() > 0 && !cursor.ahead(1).starts_with('\x80'))
      fail(ErrorCode::unsupported, "a joblib array has a dtype that twistate does not know");
    return void(object->state = read_pickle());
  }
  const std::optional<Counts> shape = counts_of(field("shape"));
  const auto size = !shape                ? std::nullopt
                    : *element_bytes == 0 ? std::optional<std::uint64_t>(0)
                                          : safetensors::bytes_in(*shape, *element_bytes);
  if (!size) fail(ErrorCode::invalid_format, "a joblib array's shape is malformed");
  if (!is_none(field("numpy_array_alignment_bytes"))) cursor.skip(cursor.byte());
  heap_.charge(storage_overhead + shape->size() * sizeof(Array::Axis));
  const SharedSource bytes = cursor.skip(*size);
  const auto open = [&] { return SharedSource(bytes); };
  if (const auto records = records_of(field("dtype"), field("shape"), open, heap_, budget_))
    return void(*object = *records);
  std::get<Node*>(wrapper)->content =
      dense_array(bytes, numpy_type(field("dtype")), *shape, text_of(field("order")) == "F");
}

// torch.save's id is 'storage', the class, the key, the device and the length. The legacy format
// adds None, or a key, an offset and a length if only part of the storage is meant.
Value Rebuilder::persistent(const Value& id) {
  const Sequence* parts = as<Sequence>(id);
  if (!tensors_.filed || !parts || parts->size < 5 || text_of(parts->at(0)) != "storage") {
    return heap_.make(Object{.arguments = id});
  }
  const ElementType type = torch_type(parts->at(1));
  const std::string key(text_of(parts->at(2)));
  heap_.charge(storage_overhead + key.size());
  if (parts->size > 5 && as<Sequence>(parts->at(5))) {
    fail(ErrorCode::unsupported, "views of storages, from before PyTorch 0.4, are not read");
  }
  return heap_.make(
      Array{.storage = std::make_shared<SourceStorage>(tensors_.filed(key, type.bytes), type),
            .length = count_of(parts->at(4)).value_or(0)});
}

}  // namespace twistate::tree
