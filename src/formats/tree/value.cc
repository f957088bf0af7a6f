#include "formats/tree/value.h"

#include <bit>
#include <limits>

#include "base/names.h"
#include "formats/io/limits.h"
#include "formats/io/text.h"

namespace twistate::python {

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

void Heap::charge(std::uint64_t bytes) {
  bytes_ += bytes;
  check_limit(bytes_, max_bytes_, "bytes of Python objects from input of this size");
}

std::optional<double> number_of(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return std::nullopt;
}

std::optional<Value> member(const Dict& dict, std::string_view key) {
  for (auto entry = dict.entries.rbegin(); entry != dict.entries.rend(); ++entry) {
    if (text_of(entry->first) == key) return entry->second;
  }
  return std::nullopt;
}

Value element_at(std::string_view bytes, const ElementType& type, std::size_t index) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < type.bytes; ++i) {
    const char byte = bytes[index * type.bytes + (type.big_endian ? i : type.bytes - 1 - i)];
    bits = bits << 8 | static_cast<unsigned char>(byte);
  }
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

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto lead = static_cast<unsigned char>(bytes[0]);
    const int ones = std::countl_one(lead);
    const std::string_view character = bytes.substr(0, static_cast<std::size_t>(std::max(ones, 1)));
    char32_t code = lead & (0x7fU >> ones);
    for (const char c : character.substr(1)) code = code << 6 | (c & 0x3f);
    if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return false;
    // Whatever else is wrong with the bytes makes them differ from the code's true spelling.
    std::string spelling;
    append_utf8(spelling, code);
    if (spelling != character) return false;
    bytes.remove_prefix(character.size());
  }
  return true;
}

std::string describe(const Value& value) {
  if (std::holds_alternative<None>(value)) return "None";
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "True" : "False";
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return concat(*integer);
  if (const auto* real = std::get_if<double>(&value)) return concat(*real);
  if (const Text* text = as<Text>(value)) return quote(text->text);
  if (const Sequence* items = as<Sequence>(value)) {
    return concat("a sequence of ", items->size, " items");
  }
  if (as<Dict>(value)) return "a dictionary";
  return as<Array>(value) ? "an array" : "an object";
}

}  // namespace twistate::python
