// Writes a state over the values that tree/forms.cc recognised. Only numbers that differ are
// written, and each keeps its type.
#include "formats/binary/portable.h"
#include "formats/binary/pytorch.h"
#include "formats/json/state.h"
#include "formats/repair/repair.h"
#include "formats/table.h"
#include "mt/window.h"

namespace twistate::tree {
namespace {

using Numbers = std::vector<std::int64_t>;

Numbers words_of(const State& state) { return {state.state.begin(), state.state.end()}; }

Value position_value(const State& state) { return static_cast<std::int64_t>(position_of(state)); }

template <class Real>
Value spare_value(const std::optional<Real>& spare) {
  return spare ? Value(static_cast<double>(*spare)) : Value();
}

class Editor {
 public:
  Editor(const Heap& heap, Edits& edits) : heap_(heap), edits_(edits) {}

  void pytorch(const Value& value, std::size_t index, const Snapshot& to) {
    const std::string bytes = write_pytorch(to);
    const std::size_t first = index * bytes.size();
    if (const Text* text = as<Text>(value)) {
      if (!text->whole) refuse_edit("its bytes are printed with escapes");
      return edits_.add(*text->whole, {first, bytes.size(), bytes});
    }
    Numbers numbers;
    for (const unsigned char byte : bytes) numbers.push_back(byte);
    set_all(value, numbers, first);
  }

  void numpy(const Value& value, const Snapshot& to) {
    const Value has_gauss = std::int64_t{to.spare_normal.has_value()};
    const Value gauss = to.spare_normal.value_or(0);
    if (const Sequence* items = as<Sequence>(value)) {
      set_all(items->at(1), words_of(to.state));
      set(value, 2, position_value(to.state));
      if (items->size == 3 && to.spare_normal) refuse_spare();
      if (items->size == 3) return;
      set(value, 3, has_gauss);
      if (to.spare_normal || is_set(items->at(3))) set(value, 4, gauss);
      return;
    }
    const Value state = field(value, "state");
    const Value inner = as<Dict>(state) && is_block(field(state, "key")) ? state : value;
    set_all(field(inner, "key"), words_of(to.state));
    set(inner, "pos", position_value(to.state));
    set(value, "has_gauss", has_gauss);
    if (to.spare_normal || is_set(field(value, "has_gauss"))) {
      if (!set(value, "gauss", gauss)) refuse_spare();
    }
  }

  void cpython(const Value& value, const Snapshot& to) {
    Numbers numbers = words_of(to.state);
    numbers.push_back(static_cast<std::int64_t>(position_of(to.state)));
    set_all(as<Sequence>(value)->at(1), numbers);
    set(value, 2, spare_value(to.spare_normal));
  }

  // The first number also has kinds that a snapshot does not hold.
  void r(const Value& value, const Snapshot& to) {
    constexpr std::int64_t sample_kind_unit = 10000;
    Numbers numbers = read_number_list(MemorySource(row_of(Format::r).write(to))).numbers;
    const std::int64_t code = whole_number(as<Sequence>(value)->at(0), 0, 1e9).value_or(0);
    numbers[0] =
        code + (numbers[0] / sample_kind_unit - code / sample_kind_unit % 10) * sample_kind_unit;
    set_all(value, numbers);
  }

  template <class AnySnapshot>
  void own(const Value& object, const AnySnapshot& to) {
    const Value words = field(object, "state");
    for (std::size_t i = 0; i < to.state.state.size(); ++i)
      set(words, i, made_.integer(concat(to.state.state[i])));
    set(object, "seed", made_.integer(concat(to.state.seed)));
    set(object, "left", std::int64_t{to.state.left});
    set(object, "next", std::int64_t{to.state.next});
    checksum(object, checksum_of(to));
    if constexpr (!is_wide<AnySnapshot>) extras(object, to);
  }

  void checksum(const Value& object, std::uint64_t checksum) {
    if (!is_none(field(object, "checksum")))
      set(object, "checksum", made_.text(checksum_text(checksum)));
  }

 private:
  [[noreturn]] static void refuse_spare() {
    fail(ErrorCode::would_lose_data, "it has no field for the spare normal");
  }

  static Value field(const Value& dict, std::string_view key) {
    return member(*as<Dict>(dict), key).value_or(None{});
  }

  static bool is_block(const Value& words) {
    if (const Array* array = as<Array>(words)) return array->length == block_words;
    return as<Sequence>(words) && as<Sequence>(words)->size == block_words;
  }

  static bool is_set(const Value& flag) { return spell(flag) == "True" || number_of(flag) == 1.0; }

  // `value` in the type of `old`, where that can hold it.
  static Value like(const Value& old, const Value& value) {
    const auto* integer = std::get_if<std::int64_t>(&value);
    if (integer && std::holds_alternative<bool>(old)) return *integer != 0;
    const bool fits = integer && *integer >> 53 == *integer >> 63;
    return fits && std::holds_alternative<double>(old) ? static_cast<double>(*integer) : value;
  }

  [[nodiscard]] std::pair<const Spelling&, Span> place_of(const Value& container,
                                                          std::size_t index) const {
    const Written* written = heap_.written(container, index);
    if (!written) refuse_edit("a field that must change is not stored as a plain number");
    return {*written->spelling, written->span};
  }

  void set(const Value& container, std::size_t index, const Value& value) {
    const Dict* dict = as<Dict>(container);
    const Value old = dict ? dict->entries[index].second : as<Sequence>(container)->at(index);
    const Value wanted = like(old, value);
    if (spell(old) == spell(wanted)) return;
    const auto [spelling, span] = place_of(container, index);
    edits_.add(*spelling.source,
               {span.offset, span.count,
                spelling.spell(wanted, spelling.source->bytes(span.offset, span.count))});
  }

  // Of the last entry with that key.
  static std::optional<std::size_t> index_of(const Value& dict, std::string_view key) {
    const auto& entries = as<Dict>(dict)->entries;
    for (std::size_t i = entries.size(); i-- > 0;) {
      if (text_of(entries[i].first) == key) return i;
    }
    return std::nullopt;
  }

  // False if there is no such key.
  bool set(const Value& dict, std::string_view key, const Value& value) {
    const std::optional<std::size_t> index = index_of(dict, key);
    if (index) set(dict, *index, value);
    return index.has_value();
  }

  void set_all(const Value& value, const Numbers& numbers, std::size_t first = 0) {
    if (const Array* array = as<Array>(value)) {
      const ElementType type = array->storage->element_type();
      std::string bytes;
      for (const std::int64_t number : numbers) bytes += element_bytes(number, type);
      for (Splice& splice : array->splices(first, bytes))
        edits_.add(*array->storage->source(), std::move(splice));
      return;
    }
    for (std::size_t i = 0; i < numbers.size(); ++i) set(value, i, numbers[i]);
  }

  // Those that are absent, and are needed now, go after "next".
  void extras(const Value& object, const Snapshot& to) {
    std::string added;
    const auto put = [&](std::string_view key, const Value& value, bool is_default) {
      if (is_default && is_none(field(object, key))) return;
      if (set(object, key, value)) return;
      const Spelling& spelling = place_of(object, index_of(object, "next").value_or(0)).first;
      if (!spelling.is_text) refuse_edit("it has no field '", key, "'");
      added += concat(", \"", key, "\": ", spelling.spell(value, ""));
    };
    put("dialect", made_.text(concat(to_string(to.dialect))), to.dialect == Dialect::native);
    put("spare_normal", spare_value(to.spare_normal), !to.spare_normal);
    put("spare_normal_float32", spare_value(to.spare_normal_float32), !to.spare_normal_float32);
    put("sample_kind", made_.text(concat(to_string(to.sample_kind))),
        to.sample_kind == SampleKind::rejection);
    if (added.empty()) return;
    const auto [spelling, span] = place_of(object, index_of(object, "next").value_or(0));
    edits_.add(*spelling.source, {span.offset + span.count, 0, added});
  }

  const Heap& heap_;
  Edits& edits_;
  Heap made_;
};

}  // namespace

void edit_state(const Heap& heap, const Value& value, Format form, std::size_t index,
                const EitherSnapshot& to, Edits& edits) {
  Editor editor(heap, edits);
  if (const Found* found = as<Found>(value))
    return edit_state(heap, found->object, form, index, to, edits);
  if (form == Format::json && as<Dict>(value))
    return std::visit([&](const auto& snapshot) { editor.own(value, snapshot); }, to);
  if (form == Format::pytorch) return editor.pytorch(value, index, std::get<Snapshot>(to));
  if (form == Format::numpy) return editor.numpy(value, std::get<Snapshot>(to));
  if (form == Format::cpython) return editor.cpython(value, std::get<Snapshot>(to));
  if (form == Format::r && as<Sequence>(value)) return editor.r(value, std::get<Snapshot>(to));
  refuse_edit("twistate does not write the form that it has there");
}

void edit_checksum(const Heap& heap, const Value& object, std::uint64_t checksum, Edits& edits) {
  Editor(heap, edits).checksum(object, checksum);
}

}  // namespace twistate::tree
