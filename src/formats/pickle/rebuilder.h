// What a pickle's calls stand for. The few that spell bytes, arrays and tensors become plain data,
// and every other one an opaque Object.
#pragma once

#include <functional>

#include "formats/io/cursor.h"
#include "formats/tree/value.h"

namespace twistate::tree {

// Where the kind of file being read keeps the elements of its tensors.
struct TensorData {
  // The bytes that torch.save filed under `key`. Unset in a plain pickle.
  std::function<SharedSource(const std::string& key, std::size_t element_bytes)> filed{};
  // The storage in `bytes`, which are a legacy torch.save file: plain pickles hold tensors so.
  std::function<std::shared_ptr<Storage>(SharedSource bytes)> embedded{};
};

// For a pickle that is not from torch.save.
TensorData embedded_tensors(Budget& budget);

class Rebuilder {
 public:
  // Longer strings and bytes objects stay in the file, but for their start.
  static constexpr std::size_t max_held_bytes = 256;

  Rebuilder(Heap& heap, Budget& budget, TensorData tensors)
      : heap_(heap), budget_(budget), tensors_(std::move(tensors)) {}

  Heap& heap() { return heap_; }
  Budget& budget() { return budget_; }

  Value text(Text text);

  Value call(const Value& callable, const Value& arguments);
  void set_state(const Value& object, const Value& state);
  // joblib writes an array's elements just after the object that describes it, in mid-pickle, and
  // objects as a pickle of their own. Does nothing for any other object.
  void take_inline_array(const Value& wrapper, Cursor& cursor,
                         const std::function<Value()>& read_pickle);
  Value persistent(const Value& id);
  // Keeps the arguments of a call within reach of a search, though its result is dropped.
  void keep_effect(const Value& call);

 private:
  std::optional<Value> known_call(std::string_view name, const Sequence& arguments);
  std::optional<Value> encoded(const Value& text, const Value& encoding);
  std::optional<Value> tensor(const Sequence& arguments, bool has_dtype);
  std::optional<Array> ndarray(const Value& data, const Value& dtype, const Value& shape,
                               bool is_column_major);
  SharedSource bytes_of(const Value& value);

  Heap& heap_;
  Budget& budget_;
  TensorData tensors_;
};

}  // namespace twistate::tree
