#include "formats/tree/named_arrays.h"

#include <algorithm>
#include <map>

#include "mt/recurrence.h"

namespace twistate::tree {
namespace {

bool has_length(const Value& value, std::uint64_t length) {
  const Array* array = as<Array>(value);
  return array && array->outer.empty() && array->length == length;
}

Value as_number(const Value& value) {
  if (!has_length(value, 1)) return value;
  const ElementType type = as<Array>(value)->storage->element_type();
  const std::string element = as<Array>(value)->read(1);
  return type.kind == '?' ? Value(element[0] != 0) : element_at(element, type, 0);
}

class Gatherer {
 public:
  Gatherer(Heap& heap, const NamedArrays& arrays)
      : heap_(heap), left_(arrays.begin(), arrays.end()) {}

  // NumPy's tuple or CPython's.
  void gather_tuple(const Value& dict) {
    const bool is_numpy = text_of(at("arr_0")) == "MT19937" && has_length(at("arr_1"), block_words);
    const bool is_cpython = number_of(at("arr_0")) == 3 &&
                            has_length(at("arr_1"), block_words + 1) &&
                            (is_none(at("arr_2")) || std::holds_alternative<double>(at("arr_2")));
    if (!is_numpy && !is_cpython) return;
    const std::size_t size = is_numpy ? 5 : 3;
    for (std::size_t i = 0; i < size; ++i) {
      if (!is_left(concat("arr_", i))) return;
    }
    const Value tuple = heap_.sequence();
    for (std::size_t i = 0; i < size; ++i)
      add_array(heap_, tuple, left_.extract(concat("arr_", i)).mapped());
    heap_.insert(dict, heap_.text(""), tuple);
  }

  // By the names in NumPy's dictionary, or those that its manual gives to the items of its tuple.
  void gather_fields(const Value& dict, const std::string& key) {
    if (!(key.ends_with("key") || key.ends_with("keys")) || !has_length(at(key), block_words))
      return;
    const std::string prefix = key.substr(0, key.rfind("key"));
    if (!number_of(at(prefix + "pos"))) return;
    const Value fields = heap_.dict();
    const auto take = [&](const std::string& name, const char* field) {
      const auto entry = left_.extract(name);
      if (entry) add_array(heap_, fields, entry.mapped(), field);
      return !entry.empty();
    };
    take(key, "key");
    take(prefix + "pos", "pos");
    // RandomState's dictionary has the Gaussian fields beside "state", and the others within it.
    const std::string stem = prefix.substr(0, prefix.find_last_not_of("_./") + 1);
    const bool is_nested = stem.ends_with("state") && !is_left(prefix + "has_gauss");
    const std::string outer = is_nested ? stem.substr(0, stem.rfind("state")) : prefix;
    take(outer + "has_gauss", "has_gauss");
    for (const char* name : {"gauss", "cached_gaussian", "cached_gauss"}) {
      if (take(outer + name, "gauss")) break;
    }
    heap_.insert(dict, heap_.text(stem), fields);
  }

  [[nodiscard]] bool is_left(const std::string& name) const { return left_.contains(name); }

 private:
  [[nodiscard]] Value at(const std::string& name) const {
    const auto found = left_.find(name);
    return found == left_.end() ? Value() : as_number(found->second);
  }

  Heap& heap_;
  std::map<std::string, Value> left_;
};

}  // namespace

Value make_array(Heap& heap, SharedSource bytes, ElementType type, const Shape& shape,
                 bool is_column_major) {
  const bool is_one = std::ranges::all_of(shape, [](std::uint64_t length) { return length == 1; });
  heap.charge(storage_overhead + shape.size() * sizeof(Array::Axis));
  return heap.make(dense_array(std::move(bytes), type, is_one ? Shape{1} : shape, is_column_major));
}

void add_array(Heap& heap, const Value& container, const Value& value, std::string key) {
  if (as<Dict>(container)) {
    heap.insert(container, heap.text(std::move(key)), as_number(value));
  } else {
    heap.append(container, as_number(value));
  }
  if (!has_length(value, 1)) return;
  const ElementType type = as<Array>(value)->storage->element_type();
  const auto spell = [type](const Value& number, std::string_view /*old*/) {
    const bool* flag = std::get_if<bool>(&number);
    return flag ? std::string(1, static_cast<char>(*flag)) : element_bytes(number, type);
  };
  heap.charge(2 * storage_overhead);
  heap.note(container,
            std::make_shared<Spelling>(Spelling{as<Array>(value)->row_source(), false, spell}),
            {0, type.bytes});
}

Value dict_of(Heap& heap, NamedArrays arrays) {
  const Value dict = heap.dict();
  Gatherer gatherer(heap, arrays);
  gatherer.gather_tuple(dict);
  for (const auto& [name, value] : arrays) gatherer.gather_fields(dict, name);
  for (auto& [name, value] : arrays) {
    if (gatherer.is_left(name)) add_array(heap, dict, value, std::move(name));
  }
  return dict;
}

}  // namespace twistate::tree
