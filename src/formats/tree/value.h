// Values as plain data, from a pickle, JSON or printed text. Nothing here can run.
// A pickle's values may be shared or cyclic, so a Heap owns them all and a Value only points.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "formats/findings.h"
#include "formats/io/parts.h"
#include "formats/tree/array.h"

namespace twistate::tree {

struct Node;
struct None {};

// A double that is whole counts as an integer wherever one is needed.
using Value = std::variant<None, bool, std::int64_t, double, Node*>;

// An integer beyond std::int64_t, in decimal.
struct Digits {
  std::string text;
};

// A str or a bytes object.
struct Text {
  std::string text;
  // A long one may stay in the file, and `text` is then only its start.
  SharedSource whole{};
  std::uint64_t stored_bytes = 0;  // no fewer than `whole` has, and known without reading it
  bool is_bytes = false;

  [[nodiscard]] SharedSource source() const { return whole ? whole : owned_source(text); }
};

// A list, tuple, set or printed array.
struct Sequence {
  // No state has this many items, so later ones are kept only if they might lead to a state.
  static constexpr std::size_t max_plain_items = 8192;

  std::size_t size = 0;
  std::vector<std::uint32_t> words;                 // the first items, while each fits in a word
  std::vector<std::pair<std::size_t, Value>> rest;  // the others, with their indices

  // `index` is below both size and max_plain_items.
  [[nodiscard]] Value at(std::size_t index) const {
    return index < words.size() ? Value(std::int64_t{words[index]})
                                : rest[index - words.size()].second;
  }
};

struct Dict {
  std::vector<std::pair<Value, Value>> entries;
};

// The result of a call that a file asks for and we never make.
struct Object {
  Value callable{};
  Value arguments{};
  Value state{};    // what __setstate__ would get
  Value items{};    // a Sequence, if the pickle appends to the object
  Value entries{};  // a Dict, if it assigns to it
};

// A class or function, as "module.name".
struct Global {
  std::string name;
};

// What a reader made of a value at once, to keep no more of it.
struct Found {
  std::unique_ptr<Finding> finding;
  Value object{};  // kept only for a repair
};

struct Node {
  std::variant<Digits, Text, Sequence, Dict, Object, Global, Array, Found> content;
};

// The Text, Sequence or other content that `value` points to; null if it is something else.
template <class Content>
Content* as(const Value& value) {
  Node* const* node = std::get_if<Node*>(&value);
  return node ? std::get_if<Content>(&(*node)->content) : nullptr;
}

// Empty unless `value` is a Text.
inline std::string_view text_of(const Value& value) {
  const Text* text = as<Text>(value);
  return text ? std::string_view(text->text) : std::string_view();
}

// Empty unless `value` is a Global.
inline std::string_view name_of(const Value& value) {
  const Global* global = as<Global>(value);
  return global ? std::string_view(global->name) : std::string_view();
}

inline bool is_none(const Value& value) { return std::holds_alternative<None>(value); }

// How a reader's source writes None, bools and numbers.
struct Spelling {
  SharedSource source;
  bool is_text;  // which has strings too
  std::function<std::string(const Value& value, std::string_view old)> spell;
};

// Bytes of a source. None if a value cannot simply be written over.
struct Span {
  std::uint64_t offset = 0;
  std::uint64_t count = 0;
};

// Where an item of a Sequence, or a value of a Dict, is written.
struct Written {
  std::shared_ptr<const Spelling> spelling;
  Span span;
};

// Makes and owns nodes. Throws Error (limit_exceeded) once they take more than `max_bytes`.
class Heap {
 public:
  explicit Heap(std::uint64_t max_bytes = max_heap_bytes) : max_bytes_(max_bytes) {}
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  template <class Content>
  Value make(Content content) {
    charge(sizeof(Node));
    return &nodes_.emplace_back(Node{std::move(content)});
  }
  Value text(std::string text) {
    charge(text.size());
    return make(Text{std::move(text)});
  }
  Value sequence() { return make(Sequence{}); }
  Value dict() { return make(Dict{}); }
  // From an optional minus sign and decimal digits.
  Value integer(std::string_view digits);

  // `sequence` came from sequence(), and `dict` from dict().
  void append(const Value& sequence, const Value& item);
  void insert(const Value& dict, const Value& key, const Value& value);

  // For a repair, a reader notes where it read what it has just appended or inserted.
  void note(const Value& container, const std::shared_ptr<const Spelling>& spelling, Span span);
  // Null if nothing was noted.
  [[nodiscard]] const Written* written(const Value& container, std::size_t index) const;

  // Counts memory that a reader holds beside the nodes.
  void charge(std::uint64_t bytes);
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  // Frees all that was made since a mark.
  struct Mark {
    std::size_t nodes;
    std::uint64_t bytes;
  };
  [[nodiscard]] Mark mark() const { return {nodes_.size(), bytes_}; }
  void release(const Mark& mark);

  // Calls whose results a pickle drops. They fill in other values, so they may hold states.
  std::vector<Value> side_effects;
  // A call was taken for one of its arguments, though it may stand for more.
  bool drops_data = false;

 private:
  std::deque<Node> nodes_;
  std::unordered_map<const Node*, std::vector<Written>> written_;
  std::uint64_t bytes_ = 0;
  std::uint64_t max_bytes_;
};

// The nearest double, if `value` is a number.
std::optional<double> number_of(const Value& value);
// Empty unless `value` is a whole number in that range.
std::optional<std::int64_t> whole_number(const Value& value, double low, double high);
// Empty unless `value` is exactly a whole number of 64 bits, or the text of one.
std::optional<std::uint64_t> unsigned_of(const Value& value);

// The value under a text key; the last one wins, as in Python.
std::optional<Value> member(const Dict& dict, std::string_view key);

// Element `index` of bytes that a Storage gave. Only kinds 'u', 'i' and 'f' are numbers.
Value element_at(std::string_view bytes, const ElementType& type, std::size_t index);

// The inverse, for a number. Throws Error (unsupported) if the type cannot hold it.
std::string element_bytes(const Value& number, const ElementType& type);

// For a message: "None", "-1", "'PCG64'", "a sequence of 3 items".
std::string describe(const Value& value);

// All of a small value, exactly, and alike whether it was pickled or printed. Empty for an object
// and for what is long or deep.
std::optional<std::string> spell(const Value& value);

}  // namespace twistate::tree
