#include "formats/tree/value.h"

#include <bit>
#include <limits>

#include "base/byte_order.h"
#include "base/names.h"
#include "formats/io/limits.h"
#include "formats/io/text.h"

namespace twistate::tree {
namespace {

// False if `value` has no spelling, or the text has grown beyond any state's.
bool spell_onto(std::string& text, const Value& value, std::size_t depth) {
  if (depth > 4 || text.size() > 1 << 16) return false;
  if (const Array* array = as<Array>(value)) {
    const ElementType type = array->storage->element_type();
    if (!array->outer.empty() || array->length > Sequence::max_plain_items) return false;
    const std::string bytes = array->read(array->length);
    for (std::size_t i = 0; i < array->length; ++i) {
      const std::string_view item = std::string_view(bytes).substr(i * type.bytes, type.bytes);
      text += i == 0 ? "[" : ", ";
      text += type.kind == 'u' ? concat(load_unsigned(item, type.big_endian))
                               : describe(element_at(item, type, 0));
    }
    text += "]";
    return type.kind != '?';
  }
  if (const Sequence* items = as<Sequence>(value)) {
    for (std::size_t i = 0; i < items->size; ++i) {
      text += i == 0 ? "[" : ", ";
      if (i == Sequence::max_plain_items || !spell_onto(text, items->at(i), depth + 1))
        return false;
    }
    text += "]";
  } else if (const Dict* dict = as<Dict>(value)) {
    for (const auto& [key, item] : dict->entries) {
      text += "{";
      if (!spell_onto(text, key, depth + 1)) return false;
      text += ": ";
      if (!spell_onto(text, item, depth + 1)) return false;
      text += "}";
    }
  } else if (const Text* string = as<Text>(value)) {
    text += string->text;
    return !string->whole;
  } else if (const Digits* digits = as<Digits>(value)) {
    text += digits->text;
  } else {
    text += describe(value);
    return !std::holds_alternative<Node*>(value);
  }
  return true;
}

}  // namespace

Value Heap::integer(std::string_view digits) {
  if (const std::optional<std::int64_t> small = parse_integer(digits)) return *small;
  charge(digits.size());
  return make(Digits{std::string(digits)});
}

void Heap::release(const Mark& mark) {
  for (; nodes_.size() > mark.nodes; nodes_.pop_back()) written_.erase(&nodes_.back());
  bytes_ = mark.bytes;
}

void Heap::append(const Value& sequence, const Value& item) {
  Sequence& items = *as<Sequence>(sequence);
  const auto* integer = std::get_if<std::int64_t>(&item);
  const bool is_kept = items.size < Sequence::max_plain_items;
  if (is_kept && items.rest.empty() && integer && *integer >= 0 &&
      *integer <= std::numeric_limits<std::uint32_t>::max()) {
    charge(sizeof items.words[0]);
    items.words.push_back(static_cast<std::uint32_t>(*integer));
  } else if (is_kept || std::holds_alternative<Node*>(item)) {
    charge(sizeof items.rest[0]);
    items.rest.emplace_back(items.size, item);
  }
  ++items.size;
}

void Heap::insert(const Value& dict, const Value& key, const Value& value) {
  charge(sizeof key + sizeof value);
  as<Dict>(dict)->entries.emplace_back(key, value);
}

void Heap::note(const Value& container, const std::shared_ptr<const Spelling>& spelling,
                Span span) {
  const Dict* dict = as<Dict>(container);
  const std::size_t size = dict ? dict->entries.size() : as<Sequence>(container)->size;
  if (!spelling || span.count == 0 || size > Sequence::max_plain_items) return;
  std::vector<Written>& written = written_[std::get<Node*>(container)];
  written.resize(size);
  written.back() = {spelling, span};
}

const Written* Heap::written(const Value& container, std::size_t index) const {
  const auto found = written_.find(std::get<Node*>(container));
  if (found == written_.end() || index >= found->second.size()) return nullptr;
  return found->second[index].spelling ? &found->second[index] : nullptr;
}

void Heap::charge(std::uint64_t bytes) {
  bytes_ += bytes;
  check_limit(bytes_, max_bytes_, "bytes of Python objects from input of this size");
}

std::optional<double> number_of(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  const Digits* digits = as<Digits>(value);
  return digits ? parse_real(digits->text) : std::nullopt;
}

std::optional<std::int64_t> whole_number(const Value& value, double low, double high) {
  const std::optional<double> number = number_of(value);
  return number && *number >= low && *number <= high ? exact_integer(*number) : std::nullopt;
}

std::optional<std::uint64_t> unsigned_of(const Value& value) {
  if (const Digits* digits = as<Digits>(value)) return parse_unsigned(digits->text);
  if (const Text* text = as<Text>(value)) return parse_unsigned(text->text);
  const auto* integer = std::get_if<std::int64_t>(&value);
  const std::int64_t whole = integer ? *integer : whole_number(value, 0, 0x1p53).value_or(-1);
  return whole < 0 ? std::nullopt : std::optional<std::uint64_t>(whole);
}

std::optional<Value> member(const Dict& dict, std::string_view key) {
  for (auto entry = dict.entries.rbegin(); entry != dict.entries.rend(); ++entry) {
    if (text_of(entry->first) == key) return entry->second;
  }
  return std::nullopt;
}

Value element_at(std::string_view bytes, const ElementType& type, std::size_t index) {
  const std::uint64_t bits =
      load_unsigned(bytes.substr(index * type.bytes, type.bytes), type.big_endian);
  if (type.kind == 'i') {
    const std::size_t unused = (8 - type.bytes) * 8 % 64;
    return static_cast<std::int64_t>(bits << unused) >> unused;
  }
  if (type.kind == 'u') {
    return bits >> 63 ? Value(static_cast<double>(bits)) : Value(static_cast<std::int64_t>(bits));
  }
  if (type.kind == 'f' && type.bytes == 8) return std::bit_cast<double>(bits);
  if (type.kind == 'f' && type.bytes == 4) {
    return double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))};
  }
  return None{};
}

std::string element_bytes(const Value& number, const ElementType& type) {
  const std::optional<double> real = number_of(number);
  auto bits = static_cast<std::uint64_t>(whole_number(number, -0x1p53, 0x1p53).value_or(0));
  if (real && type.kind == 'f') {
    bits = type.bytes == 8 ? std::bit_cast<std::uint64_t>(*real)
                           : std::bit_cast<std::uint32_t>(static_cast<float>(*real));
  }
  std::string bytes;
  append_unsigned(bytes, bits, type.bytes, type.big_endian);
  if (!real || number_of(element_at(bytes, type, 0)) != real)
    fail(ErrorCode::unsupported, "the type of its array cannot hold ", describe(number));
  return bytes;
}

std::string describe(const Value& value) {
  if (std::holds_alternative<None>(value)) return "None";
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "True" : "False";
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return concat(*integer);
  if (const auto* real = std::get_if<double>(&value)) return concat(*real);
  if (const Digits* digits = as<Digits>(value)) return digits->text.substr(0, 100);
  if (const Text* text = as<Text>(value)) return quote(text->text);
  if (const Sequence* items = as<Sequence>(value)) {
    return concat("a sequence of ", items->size, " items");
  }
  if (as<Dict>(value)) return "a dictionary";
  return as<Array>(value) ? "an array" : "an object";
}

std::optional<std::string> spell(const Value& value) {
  std::string text;
  return spell_onto(text, value, 0) ? std::optional(text) : std::nullopt;
}

}  // namespace twistate::tree
