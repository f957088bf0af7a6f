#include "formats/pickle/unpickler.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/file_marks.h"
#include "formats/io/edits.h"
#include "formats/pickle/literals.h"
#include "formats/pickle/opcodes.h"
#include "formats/pickle/spelling.h"

namespace twistate::tree {
namespace {

class Unpickler {
 public:
  // `outer` is the same bytes, as seen by the pickle that this one lies in.
  Unpickler(Cursor& cursor, Rebuilder& rebuilder, const SharedSource& outer = nullptr)
      : cursor_(cursor), rebuilder_(rebuilder), heap_(rebuilder.heap()) {
    if (rebuilder.budget().repair == nullptr) return;
    counted_ = std::make_shared<CountedRanges>(outer ? outer : cursor.source());
    spelling_ = std::make_shared<Spelling>(
        Spelling{counted_, false, [protocol = protocol_](const Value& value, std::string_view) {
                   return pickled_number(value, *protocol);
                 }});
  }

  Value run() {
    for (Opcode previous = Opcode::stop;;) {
      opcode_at_ = cursor_.position();
      const auto opcode = static_cast<Opcode>(cursor_.byte());
      if (opcode == Opcode::stop) break;
      step(opcode, std::exchange(previous, opcode));
      if (spelling_) note_place(opcode);
    }
    const Value result = pop();
    // Python would ignore leftovers, but they mean damage, and may be parts of a state.
    if (!stack_.empty() || !marks_.empty()) damaged("it stops with values left over");
    return result;
  }

 private:
  template <class... Parts>
  [[noreturn]] void damaged(const Parts&... cause) const {
    fail(ErrorCode::invalid_format, "the pickle is damaged at byte ", opcode_at_, ": ", cause...);
  }

  template <class Result>
  Result well_formed(std::optional<Result> literal) const {
    if (!literal) damaged("a literal is malformed");
    return std::move(*literal);
  }

  template <class Item>
  void grow(std::vector<Item>& items, const Item& item) {
    if (items.size() == items.capacity()) heap_.charge((items.size() + 1) * sizeof item);
    items.push_back(item);
  }

  void push(Value value) {
    grow(stack_, value);
    if (!spelling_) return;
    spans_.resize(stack_.size());
    spans_.back() = {};
  }

  // A number can be written over if one opcode gives it, and nothing else refers to it.
  void note_place(Opcode opcode) {
    const auto is_among = [&](std::initializer_list<Opcode> opcodes) {
      return std::find(opcodes.begin(), opcodes.end(), opcode) != opcodes.end();
    };
    using enum Opcode;
    if (is_among({none, newtrue, newfalse, text_int, text_long, binint, binint1, binint2, long1,
                  long4, text_float, binfloat})) {
      spans_.back() = {opcode_at_, cursor_.position() - opcode_at_};
    }
    if (is_among({put, binput, long_binput, memoize})) spans_[top(1)] = {};
    if (opcode == dup) spans_[top(2)] = {};
    if (opcode == binput) *protocol_ = std::max(*protocol_, 1U);
  }

  void note_item(const Value& container, std::size_t index) {
    if (spelling_) heap_.note(container, spelling_, spans_[index]);
  }

  // The next `size` bytes have their length in the opcode's argument.
  void note_length(std::uint64_t size) {
    cursor_.require(size);
    if (counted_) counted_->add(cursor_.position(), size, cursor_.position() - opcode_at_ - 1);
  }

  // Where the top `count` values start. Values below the last mark are out of reach.
  [[nodiscard]] std::size_t top(std::size_t count) const {
    if (stack_.size() - (marks_.empty() ? 0 : marks_.back()) < count) damaged("a value is missing");
    return stack_.size() - count;
  }

  Value pop() {
    const Value value = stack_[top(1)];
    stack_.pop_back();
    return value;
  }

  std::size_t pop_mark() {
    if (marks_.empty()) damaged("a mark is missing");
    const std::size_t start = marks_.back();
    marks_.pop_back();
    return start;
  }

  void append_from(std::size_t start, const Value& sequence) {
    for (std::size_t i = start; i < stack_.size(); ++i) {
      heap_.append(sequence, stack_[i]);
      note_item(sequence, i);
    }
    stack_.resize(start);
  }

  void insert_from(std::size_t start, const Value& dict) {
    if ((stack_.size() - start) % 2 != 0) damaged("a key has no value");
    for (std::size_t i = start; i < stack_.size(); i += 2) {
      heap_.insert(dict, stack_[i], stack_[i + 1]);
      note_item(dict, i + 1);
    }
    stack_.resize(start);
  }

  Value sequence_from(std::size_t start) {
    const Value sequence = heap_.sequence();
    append_from(start, sequence);
    return sequence;
  }

  // The container that lies below stack_[start], or the one that stands in for an object's own.
  template <class Container>
  Value container_below(std::size_t start, Value Object::*part) {
    const Value target = stack_[top(stack_.size() - start + 1)];
    if (as<Container>(target)) return target;
    Object* object = as<Object>(target);
    if (!object) damaged("items are added to ", describe(target));
    if (!as<Container>(object->*part)) object->*part = heap_.make(Container{});
    return object->*part;
  }

  void extend(std::size_t start) {
    append_from(start, container_below<Sequence>(start, &Object::items));
  }
  void update(std::size_t start) {
    insert_from(start, container_below<Dict>(start, &Object::entries));
  }

  std::string line() {
    std::string text;
    for (char c = 0; (c = static_cast<char>(cursor_.byte())) != '\n'; text += c) heap_.charge(1);
    return text;
  }

  std::uint64_t index_line() {
    const Value index = well_formed(parse_integer_line(line(), heap_));
    if (!std::holds_alternative<std::int64_t>(index)) damaged("a literal is malformed");
    return static_cast<std::uint64_t>(std::get<std::int64_t>(index));
  }

  void push_string(std::uint64_t size, bool is_text) {
    constexpr std::size_t held = Rebuilder::max_held_bytes;
    if (size <= held) return push_held_string(cursor_.bytes(size), is_text);
    std::string start(cursor_.ahead(held).substr(0, held));
    note_length(size);
    SharedSource whole = cursor_.skip(size);
    if (counted_) whole = slice(counted_, cursor_.position() - size, size);
    push(rebuilder_.text({std::move(start), std::move(whole), size, !is_text}));
  }

  void push_line(bool is_text) {
    const std::string spelled = line();
    Text text{.text = well_formed((is_text ? parse_unicode_line : parse_quoted_line)(spelled)),
              .is_bytes = !is_text};
    if (counted_ && text.text.size() > Rebuilder::max_held_bytes) {
      text.stored_bytes = text.text.size();
      text.whole = spelled_source(text.text, slice(counted_, opcode_at_ + 1, spelled.size()),
                                  is_text ? unicode_line : quoted_line);
    }
    push(rebuilder_.text(std::move(text)));
  }

  void push_held_string(std::string bytes, bool is_text) {
    push(rebuilder_.text({.text = std::move(bytes), .is_bytes = !is_text}));
  }

  void push_integer(std::uint64_t size) {
    if (size <= Rebuilder::max_held_bytes)
      return push(integer_from_bytes(cursor_.bytes(size), heap_));
    cursor_.skip(size);
    push(std::numeric_limits<double>::infinity());
  }

  Value global(std::string_view module, std::string_view name) {
    heap_.charge(module.size() + name.size());
    if (module.ends_with("joblib.numpy_pickle") && name.ends_with("NDArrayWrapper")) {
      fail(ErrorCode::unsupported,
           "it is from joblib before 0.10, which kept arrays in other files");
    }
    return heap_.make(Global{concat(module, ".", name.substr(0, Rebuilder::max_held_bytes))});
  }

  Value global_lines() {
    const std::string module = line().substr(0, Rebuilder::max_held_bytes);
    return global(module, line());
  }

  void remember(std::uint64_t index) {
    // Picklers count up from 0 or 1, so that the memo is never longer than the pickle.
    if (index > cursor_.position() + 0xff) damaged("memo index ", index, " is out of range");
    const Value value = stack_[top(1)];
    while (memo_.size() <= index) grow(memo_, {});
    memo_count_ += !memo_[index];
    memo_[index] = value;
  }

  void recall(std::uint64_t index) {
    const std::optional<Value> value = index < memo_.size() ? memo_[index] : std::nullopt;
    if (!value) damaged("memo index ", index, " was never set");
    push(*value);
  }

  void call() {
    const Value arguments = pop();
    push(rebuilder_.call(pop(), arguments));
  }

  // cloudpickle and dill fill in functions, cells and classes by calls whose results they drop.
  void drop(bool follows_call) {
    if (!marks_.empty() && marks_.back() == stack_.size()) return marks_.pop_back();
    const Value value = pop();
    if (follows_call) rebuilder_.keep_effect(value);
  }

  void call_with_keywords() {
    const Value keywords = pop();
    call();
    // Named like attributes, and kept apart from those that a BUILD may bring.
    if (Object* object = as<Object>(stack_.back()); object && as<Dict>(keywords)) {
      object->entries = keywords;
    }
  }

  void build() {
    const Value state = pop();
    const Value target = stack_[top(1)];
    if (as<Sequence>(target) || as<Dict>(target)) damaged(describe(target), " is given a state");
    rebuilder_.set_state(target, state);
    const std::uint64_t array_at = cursor_.position();
    rebuilder_.take_inline_array(target, cursor_, [&] {
      if (is_inline_) damaged("a joblib array lies inside another");
      Unpickler inner(cursor_, rebuilder_, counted_);
      inner.is_inline_ = true;
      return inner.run();
    });
    if (counted_ && cursor_.position() > array_at && as<Array>(target) &&
        !is_none(member(*as<Dict>(state), "numpy_array_alignment_bytes").value_or(None{}))) {
      counted_->add_padding(array_at);
    }
  }

  void check_protocol(unsigned protocol) {
    *protocol_ = protocol;
    if (protocol <= highest_pickle_protocol) return;
    fail(ErrorCode::unsupported, "pickle protocol ", protocol, " is newer than ",
         highest_pickle_protocol);
  }

  std::uint64_t number(std::size_t bytes) { return cursor_.little_endian(bytes); }

  void step(Opcode opcode, Opcode previous) {
    // clang-format off
    switch (opcode) {
      case Opcode::proto: return check_protocol(cursor_.byte());
      case Opcode::frame: return note_length(number(8));
      case Opcode::mark: return grow(marks_, stack_.size());
      case Opcode::dup: return push(stack_[top(1)]);
      case Opcode::pop_mark: return stack_.resize(pop_mark());
      case Opcode::pop: return drop(previous == Opcode::reduce);

      case Opcode::put: return remember(index_line());
      case Opcode::binput: return remember(number(1));
      case Opcode::long_binput: return remember(number(4));
      case Opcode::memoize: return remember(memo_count_);
      case Opcode::get: return recall(index_line());
      case Opcode::binget: return recall(number(1));
      case Opcode::long_binget: return recall(number(4));

      case Opcode::none: return push(None{});
      case Opcode::newtrue: return push(true);
      case Opcode::newfalse: return push(false);
      case Opcode::text_int:
      case Opcode::text_long: return push(well_formed(parse_integer_line(line(), heap_)));
      case Opcode::binint: return push(std::int64_t{static_cast<std::int32_t>(number(4))});
      case Opcode::binint1: return push(static_cast<std::int64_t>(number(1)));
      case Opcode::binint2: return push(static_cast<std::int64_t>(number(2)));
      case Opcode::long1: return push_integer(number(1));
      case Opcode::long4: return push_integer(number(4));
      case Opcode::text_float: return push(well_formed(parse_float_line(line())));
      case Opcode::binfloat: return push(element_at(cursor_.bytes(8), {'f', 8, true}, 0));

      case Opcode::string: return push_line(false);
      case Opcode::unicode: return push_line(true);
      case Opcode::short_binunicode: return push_string(number(1), true);
      case Opcode::binunicode: return push_string(number(4), true);
      case Opcode::binunicode8: return push_string(number(8), true);
      case Opcode::short_binstring:
      case Opcode::short_binbytes: return push_string(number(1), false);
      case Opcode::binstring:
      case Opcode::binbytes: return push_string(number(4), false);
      case Opcode::binbytes8:
      case Opcode::bytearray8: return push_string(number(8), false);
      case Opcode::next_buffer: return push(heap_.make(Object{}));  // its bytes are not in the file
      case Opcode::readonly_buffer: return push(pop());

      case Opcode::empty_tuple:
      case Opcode::empty_list:
      case Opcode::empty_set: return push(heap_.sequence());
      case Opcode::tuple1: return push(sequence_from(top(1)));
      case Opcode::tuple2: return push(sequence_from(top(2)));
      case Opcode::tuple3: return push(sequence_from(top(3)));
      case Opcode::tuple:
      case Opcode::list:
      case Opcode::frozenset: return push(sequence_from(pop_mark()));
      case Opcode::append: return extend(top(1));
      case Opcode::appends:
      case Opcode::additems: return extend(pop_mark());
      case Opcode::empty_dict: return push(heap_.dict());
      case Opcode::dict: {
        const Value dict = heap_.dict();
        insert_from(pop_mark(), dict);
        return push(dict);
      }
      case Opcode::setitem: return update(top(2));
      case Opcode::setitems: return update(pop_mark());

      case Opcode::global: return push(global_lines());
      case Opcode::stack_global: {
        const Value name = pop();
        return push(global(text_of(pop()), text_of(name)));
      }
      case Opcode::ext1: return push(global("extension", concat(number(1))));
      case Opcode::ext2: return push(global("extension", concat(number(2))));
      case Opcode::ext4: return push(global("extension", concat(number(4))));
      case Opcode::reduce:
      case Opcode::newobj: return call();
      case Opcode::newobj_ex: return call_with_keywords();
      case Opcode::inst: {
        const Value type = global_lines();
        return push(rebuilder_.call(type, sequence_from(pop_mark())));
      }
      case Opcode::obj: {
        const std::size_t start = pop_mark();
        if (start == stack_.size()) damaged("a value is missing");
        push(sequence_from(start + 1));
        return call();
      }
      case Opcode::build: return build();
      case Opcode::persid: return push(rebuilder_.persistent(heap_.text(line())));
      case Opcode::binpersid: return push(rebuilder_.persistent(pop()));
      case Opcode::stop: return;
    }
    // clang-format on
    damaged("there is no opcode ", static_cast<unsigned>(opcode));
  }

  Cursor& cursor_;
  Rebuilder& rebuilder_;
  Heap& heap_;
  std::vector<Value> stack_;
  std::vector<std::size_t> marks_;
  std::vector<std::optional<Value>> memo_;
  std::uint64_t memo_count_ = 0;
  std::uint64_t opcode_at_ = 0;
  bool is_inline_ = false;
  std::shared_ptr<unsigned> protocol_ = std::make_shared<unsigned>(0);
  // Only for a repair: frames and long strings, and where the values on the stack are written.
  std::shared_ptr<CountedRanges> counted_;
  std::shared_ptr<const Spelling> spelling_;
  std::vector<Span> spans_;
};

}  // namespace

Value unpickle(Cursor& cursor, Rebuilder& rebuilder) { return Unpickler(cursor, rebuilder).run(); }

}  // namespace twistate::tree
