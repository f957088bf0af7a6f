#include "formats/numpy/elements.h"

#include <algorithm>
#include <bit>

#include "base/byte_order.h"
#include "formats/io/afford.h"
#include "formats/io/edits.h"
#include "formats/io/text.h"
#include "formats/pickle/rebuilder.h"
#include "formats/tree/named_arrays.h"
#include "mt/recurrence.h"

namespace twistate::tree {
namespace {

constexpr std::uint64_t max_string_bytes = 4 << 20;

class ElementReader {
 public:
  ElementReader(Heap& heap, Budget& budget) : heap_(heap), budget_(budget) {}

  // None for what cannot be or hold a state.
  Value read(const Field& field, const SharedSource& bytes, bool is_column_major = false) {
    const Dtype& dtype = field.dtype;
    if (field.bytes == 0) return None{};
    if (is_one_of(dtype.letter, "biuf") && std::has_single_bit(dtype.bytes) && dtype.bytes <= 8) {
      const ElementType type{dtype.letter == 'b' ? '?' : dtype.letter, dtype.bytes,
                             dtype.big_endian};
      return make_array(heap_, bytes, type, field.shape, is_column_major);
    }
    if (!is_one_of(dtype.letter, "SUV")) return None{};
    if (field.bytes == dtype.bytes) return element(dtype, bytes);
    if (!has_room_for_words(dtype) || field.bytes > max_searched_bytes) return None{};
    const Value items = heap_.sequence();
    for (std::uint64_t at = 0; at < field.bytes; at += dtype.bytes)
      heap_.append(items, element(dtype, slice(bytes, at, dtype.bytes)));
    return items;
  }

 private:
  Value element(const Dtype& dtype, const SharedSource& bytes) {
    if (dtype.fields.empty()) return dtype.letter == 'U' ? string(dtype, *bytes) : blob(bytes);
    NamedArrays members;
    for (const Field& field : dtype.fields)
      members.emplace_back(field.name, read(field, slice(bytes, field.offset, field.bytes)));
    return unnested(dict_of(heap_, std::move(members)));
  }

  // Members called "key" and "pos" are gathered under no name, and then the record is the state.
  Value unnested(const Value& record) {
    const auto& entries = as<Dict>(record)->entries;
    const auto state = std::ranges::find_if(entries, [](const auto& entry) {
      return text_of(entry.first).empty() && as<Dict>(entry.second);
    });
    if (state == entries.end()) return record;
    for (const auto& entry : entries) {
      if (&entry != &*state) heap_.insert(state->second, entry.first, entry.second);
    }
    return state->second;
  }

  Value blob(const SharedSource& bytes) {
    constexpr std::size_t held = Rebuilder::max_held_bytes;
    heap_.charge(2 * held);
    return heap_.make(
        Text{bytes->head(held),
             bytes->size() > held ? fixed_length(bytes, "it lies in an array") : nullptr,
             bytes->size(), true});
  }

  // UTF-32, padded with zeros. A state is spelled in ASCII.
  Value string(const Dtype& dtype, const ByteSource& bytes) {
    if (dtype.bytes > max_string_bytes) return None{};
    budget_.spend(dtype.bytes);
    const std::string wide = bytes.head(dtype.bytes);
    std::string text;
    for (std::size_t at = 0; at < wide.size(); at += 4) {
      const auto code = load_unsigned(std::string_view(wide).substr(at, 4), dtype.big_endian);
      text += code < 0x80 ? static_cast<char>(code) : '?';
    }
    text.erase(text.find_last_not_of('\0') + 1);
    return heap_.text(std::move(text));
  }

  Heap& heap_;
  Budget& budget_;
};

}  // namespace

bool has_room_for_words(const Dtype& dtype) {
  if (dtype.fields.empty()) return dtype.bytes >= sizeof(Block);
  return std::ranges::any_of(dtype.fields,
                             [](const Field& field) { return field.bytes >= sizeof(Block); });
}

Value read_elements(const Field& array, const SharedSource& bytes, bool is_column_major, Heap& heap,
                    Budget& budget, const std::string& digest) {
  if (!has_room_for_words(array.dtype) || array.bytes > max_searched_bytes ||
      can_afford(budget, array.bytes)) {
    return ElementReader(heap, budget).read(array, bytes, is_column_major);
  }
  if (digest.empty()) budget.inflate_again(bytes->size());
  const Error cause(ErrorCode::limit_exceeded,
                    concat("its ", array.bytes,
                           " bytes of strings or records are too many to search in a file of this "
                           "size; save it uncompressed"));
  return heap.make(Found{std::make_unique<Finding>(
      Finding::of(Finding::Kind::unread, cause, digest.empty() ? digest_of(*bytes) : digest))});
}

}  // namespace twistate::tree
