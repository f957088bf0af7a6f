// Python values as plain data, from a pickle, JSON or printed text. Nothing here can run.
// A pickle's values may be shared or cyclic, so a Heap owns them all and a Value only points.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace twistate::python {

struct Node;
struct None {};

// An integer beyond 64 bits is held as the nearest double. A double that is whole counts as an
// integer wherever one is needed.
using Value = std::variant<None, bool, std::int64_t, double, Node*>;

// A str, or a short bytes object.
struct Text {
  std::string text;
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

// The result of a call that a pickle asks for and we never make.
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

struct ElementType {
  char kind = '?';  // NumPy's letter: 'u', 'i' or 'f'; '?' for any other
  std::size_t bytes = 1;
  bool big_endian = false;
};

// Elements that stay in the file until they are asked for. Both calls may throw Error.
class Storage {
 public:
  virtual ~Storage() = default;
  virtual ElementType element_type() = 0;
  // The bytes of `count` elements, `stride` elements apart.
  virtual std::string read(std::uint64_t first, std::uint64_t count, std::uint64_t stride) = 0;
};

// A tensor, an ndarray or a long bytes object: rows of `length` elements.
struct Array {
  std::shared_ptr<Storage> storage;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::uint64_t stride = 1;
  std::optional<std::uint64_t> rows{};  // set if there are two dimensions
  std::uint64_t row_stride = 0;
};

struct Node {
  std::variant<Text, Sequence, Dict, Object, Global, Array> content;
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

// Makes and owns nodes. Throws Error (limit_exceeded) once they take more than `max_bytes`.
class Heap {
 public:
  explicit Heap(std::uint64_t max_bytes = std::uint64_t{4} << 30) : max_bytes_(max_bytes) {}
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

  // `sequence` came from sequence(), and `dict` from dict().
  void append(const Value& sequence, const Value& item);
  void insert(const Value& dict, const Value& key, const Value& value);

  // Counts memory that a reader holds beside the nodes.
  void charge(std::uint64_t bytes);
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  std::deque<Node> nodes_;
  std::uint64_t bytes_ = 0;
  std::uint64_t max_bytes_;
};

// `value` if it is an integer or a double.
std::optional<double> number_of(const Value& value);

// The value under a text key; the last one wins, as in Python.
std::optional<Value> member(const Dict& dict, std::string_view key);

// Element `index` of bytes that a Storage gave. Only kinds 'u', 'i' and 'f' are numbers.
Value element_at(std::string_view bytes, const ElementType& type, std::size_t index);

// Whether `bytes` can be a str. Those of a bytes object or of a damaged pickle may not.
bool is_utf8(std::string_view bytes);

// For a message: "None", "-1", "'PCG64'", "a sequence of 3 items".
std::string describe(const Value& value);

}  // namespace twistate::python
