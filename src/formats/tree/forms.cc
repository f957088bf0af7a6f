#include "formats/tree/forms.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "base/little_endian.h"
#include "base/names.h"
#include "formats/binary/pytorch.h"
#include "mt/window.h"

namespace twistate::python {
namespace {

using Kind = Finding::Kind;

constexpr std::size_t old_pytorch_state_bytes = 5048;
// No state's dictionary is larger, and a bound keeps look-ups in shared ones cheap.
constexpr std::size_t max_state_entries = 64;
constexpr double max_word = std::numeric_limits<std::uint32_t>::max();

template <class... Parts>
[[noreturn]] void refuse(std::string_view field, const Parts&... cause) {
  fail(ErrorCode::invalid_state, "field '", field, "' ", cause...);
}

template <class... Parts>
Finding remark(Kind kind, const Parts&... reason) {
  return {.kind = kind, .reason = concat(reason...)};
}

Finding stream(const Snapshot& snapshot) {
  validate(snapshot);
  return {.kind = Kind::stream, .snapshot = std::make_unique<Snapshot>(snapshot)};
}

std::optional<Value> field_of(const Value& value, std::string_view key) {
  const Dict* dict = as<Dict>(value);
  return dict && dict->entries.size() <= max_state_entries ? member(*dict, key) : std::nullopt;
}

Value required_field(const Value& value, std::string_view key) {
  const std::optional<Value> field = field_of(value, key);
  if (!field) refuse(key, "is missing");
  return *field;
}

// Empty unless `value` is a sequence or an array of one dimension.
std::optional<std::uint64_t> length_of(const Value& value) {
  if (const Sequence* items = as<Sequence>(value)) return items->size;
  if (const Array* array = as<Array>(value); array && !array->rows) return array->length;
  return std::nullopt;
}

bool is_about_a_block(const Value& value) {
  const std::uint64_t length = length_of(value).value_or(0);
  return length >= block_words - 4 && length <= block_words + 4;
}

// Most words of a block are large, unlike labels, indices and counts.
bool has_random_words(const Value& value) {
  const Sequence* items = as<Sequence>(value);
  constexpr std::ptrdiff_t sample = 32;
  if (!items || items->words.size() < sample || items->size > 2 * block_words) return false;
  return std::count_if(items->words.begin(), items->words.begin() + sample,
                       [](std::uint32_t word) { return word >> 28 != 0; }) > sample * 3 / 4;
}

std::vector<Value> items_of(const Value& value, std::string_view field, std::size_t count) {
  const std::optional<std::uint64_t> length = length_of(value);
  if (!length) refuse(field, "is ", describe(value), "; it must be a list of ", count, " numbers");
  if (*length != count) refuse(field, "has ", *length, " numbers; it must have ", count);
  std::vector<Value> items(count);
  if (const Array* array = as<Array>(value)) {
    const ElementType type = array->storage->element_type();
    if (type.kind == '?' || type.bytes < (type.kind == 'f' ? 8 : 4)) {
      refuse(field, "is an array whose type cannot hold 32-bit words");
    }
    const std::string bytes = array->storage->read(array->offset, count, array->stride);
    for (std::size_t i = 0; i < count; ++i) items[i] = element_at(bytes, type, i);
  } else {
    const Sequence& sequence = *as<Sequence>(value);
    for (std::size_t i = 0; i < count; ++i) items[i] = sequence.at(i);
  }
  return items;
}

std::optional<std::int64_t> whole_number(const Value& value, double low, double high) {
  const std::optional<double> number = number_of(value);
  if (!number || !(*number >= low && *number <= high)) return std::nullopt;
  const auto whole = static_cast<std::int64_t>(*number);
  return static_cast<double>(whole) == *number ? std::optional(whole) : std::nullopt;
}

State state_from(const std::vector<Value>& words, std::string_view field, const Value& pos,
                 double lowest_word = 0) {
  Block block;
  for (std::size_t i = 0; i < block_words; ++i) {
    const auto word = whole_number(words[i], lowest_word, max_word);
    if (!word) {
      refuse(field, "has ", describe(words[i]), " at index ", i,
             "; a word is a whole number from 0 to 4294967295");
    }
    block[i] = static_cast<std::uint32_t>(*word);
  }
  if (is_all_zero(block)) refuse(field, "is all zeros, which would give zeros for ever");
  const auto position = whole_number(pos, 0, block_words);
  if (!position) refuse("pos", "is ", describe(pos), "; it must be from 0 to 624");
  return state_at(block, static_cast<std::size_t>(*position));
}

double spare_from(const Value& value, std::string_view field) {
  const std::optional<double> spare = number_of(value);
  if (!spare || !std::isfinite(*spare)) {
    refuse(field, "is ", describe(value), "; it must be a finite number");
  }
  return *spare;
}

State numpy_state(const Value& key, const Value& pos) {
  return state_from(items_of(key, "key", block_words), "key", pos);
}

Finding random_state(const State& state, const Value& has_gauss, const Value& gauss) {
  const bool* flag = std::get_if<bool>(&has_gauss);
  const auto has_spare = flag ? std::optional<std::int64_t>(*flag) : whole_number(has_gauss, 0, 1);
  if (!has_spare) refuse("has_gauss", "is ", describe(has_gauss), "; it must be 0 or 1");
  Snapshot snapshot{.state = state, .dialect = Dialect::numpy};
  if (*has_spare != 0) snapshot.spare_normal = spare_from(gauss, "gauss");
  return stream(snapshot);
}

Finding numpy_tuple(const Sequence& items) {
  if (items.size != 3 && items.size != 5) {
    fail(ErrorCode::invalid_state, "NumPy's tuple has ", items.size,
         " items; it must have 5: 'MT19937', key, pos, has_gauss and gauss");
  }
  const State state = numpy_state(items.at(1), items.at(2));
  return items.size == 3 ? random_state(state, false, None{})
                         : random_state(state, items.at(3), items.at(4));
}

// RandomState's dictionary has the Gaussian fields, and a bit generator's does not.
Finding numpy_dict(const Value& outer, const Value& inner) {
  const Value key = required_field(inner, "key");
  const State state = numpy_state(key, required_field(inner, "pos"));
  if (!field_of(outer, "has_gauss") && !field_of(outer, "gauss")) {
    return stream({.state = state, .dialect = Dialect::numpy_generator});
  }
  const Value has_gauss = required_field(outer, "has_gauss");
  return random_state(state, has_gauss, field_of(outer, "gauss").value_or(None{}));
}

Finding recognise_dict(const Value& dict, bool expected) {
  const Value generator = field_of(dict, "bit_generator").value_or(None{});
  const Value state = field_of(dict, "state").value_or(None{});
  if (const std::string_view name = text_of(generator); name == "MT19937") {
    // Settings name a generator too, but hold no state.
    const bool has_state = field_of(dict, "state") || field_of(dict, "has_gauss");
    if (has_state) return numpy_dict(dict, required_field(dict, "state"));
    if (expected && !field_of(dict, "key")) {
      return remark(Kind::doubtful, "it names MT19937, but field 'state' is missing");
    }
  } else if (!name.empty() && as<Dict>(state)) {
    return remark(Kind::unsupported, "it is the state of ", printable(name.substr(0, 40)),
                  ", not MT19937");
  }
  const auto has_block = [&](const Value& value) {
    const Value key = field_of(value, "key").value_or(None{});
    return field_of(value, "pos") ? is_about_a_block(key) || has_random_words(key)
                                  : is_about_a_block(key) && (expected || has_random_words(key));
  };
  if (has_block(dict)) return numpy_dict(dict, dict);
  if (field_of(dict, "has_gauss") && has_block(state)) return numpy_dict(dict, state);
  return {};
}

Finding cpython_tuple(const Sequence& items) {
  const auto version = whole_number(items.at(0), 2, 3);
  if (!version) refuse("version", "is ", describe(items.at(0)), "; CPython's is 3");
  if (items.size != 3) {
    fail(ErrorCode::invalid_state, "CPython's tuple has ", items.size,
         " items; it must have 3: version, state and gauss_next");
  }
  const std::vector<Value> words = items_of(items.at(1), "state", block_words + 1);
  // Version 2 kept the words as signed integers.
  const double lowest_word = version == 2 ? std::numeric_limits<std::int32_t>::min() : 0;
  Snapshot snapshot{.state = state_from(words, "state", words.back(), lowest_word),
                    .dialect = Dialect::cpython};
  if (!std::holds_alternative<None>(items.at(2))) {
    snapshot.spare_normal = spare_from(items.at(2), "gauss_next");
  }
  return stream(snapshot);
}

bool is_cpython_tuple(const Sequence& items, bool expected) {
  if (items.size < 2 || items.size > 4 || !number_of(items.at(0))) return false;
  const Value words = items.at(1);
  const bool is_random = has_random_words(words);
  const bool has_version = whole_number(items.at(0), 2, 3).has_value();
  if (!has_version || items.size != 3) return is_random && length_of(words) == block_words + 1;
  if (is_random) return true;
  const bool has_no_spare = std::holds_alternative<None>(items.at(2));
  if (expected) return is_about_a_block(words) || (has_no_spare && length_of(words));
  return length_of(words) == block_words + 1 && (has_no_spare || as<Sequence>(words)) &&
         (has_no_spare || std::holds_alternative<double>(items.at(2))) &&
         (!as<Sequence>(words) || whole_number(as<Sequence>(words)->at(0), -max_word, max_word));
}

// PyTorch widens each word to 64 bits, a pattern that other data is unlikely to have.
bool has_widened_words(std::string_view bytes) {
  std::size_t count = 0;
  for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) {
    count += bytes[at + 3] != 0 && bytes.substr(at + 4, 4) == std::string_view("\0\0\0\0", 4);
  }
  return count > block_words / 2;
}

Finding pytorch_bytes(std::string_view bytes, bool expected) {
  try {
    return stream(read_pytorch(bytes));
  } catch (const Error& error) {
    if (expected || has_widened_words(bytes)) throw;
    return remark(Kind::doubtful, "it has the size of a PyTorch state, but ", error.what());
  }
}

Finding recognise_sequence(const Value& value, bool expected) {
  const Sequence& items = *as<Sequence>(value);
  if (items.size >= 2 && text_of(items.at(0)) == "MT19937") {
    const bool has_key = length_of(items.at(1)).value_or(0) > 8;
    const bool has_cursor = items.size == 5 && number_of(items.at(2)) && number_of(items.at(4));
    if (has_key || has_cursor || (expected && items.size > 2 && length_of(items.at(1)))) {
      return numpy_tuple(items);
    }
  }
  if (is_cpython_tuple(items, expected)) return cpython_tuple(items);
  if (is_about_a_block(value) && has_random_words(value)) {
    return remark(Kind::doubtful, "it has ", items.size,
                  " words, like MT19937's state, but is in no library's form");
  }
  if (items.size == pytorch_state_bytes && items.words.size() == items.size &&
      *std::max_element(items.words.begin(), items.words.end()) <= 0xff) {
    const std::string bytes(items.words.begin(), items.words.end());
    if (expected || has_widened_words(bytes)) return pytorch_bytes(bytes, true);
  }
  return {};
}

// Its two fields let a reader compare GPU states, which twistate itself does not.
std::string describe_philox(const Array& row) {
  const std::string bytes = row.storage->read(row.offset, row.length, row.stride);
  return concat("seed ", load_little_endian<std::uint64_t>(bytes.data()), ", offset ",
                load_little_endian<std::uint64_t>(bytes.data() + 8));
}

}  // namespace

bool may_be_state_length(std::uint64_t length) {
  return length == pytorch_state_bytes || length == old_pytorch_state_bytes ||
         is_gpu_state_size(length);
}

Finding recognise_row(const Array& row, bool expected) {
  const std::uint64_t length = row.length;
  const bool is_near = length > pytorch_state_bytes / 2 && length < pytorch_state_bytes * 2;
  if (!may_be_state_length(length) && !(expected && is_near)) return {};
  const ElementType type = row.storage->element_type();
  if (type.kind != 'u' || type.bytes != 1) {
    if (!expected || length != pytorch_state_bytes) return {};
    return remark(Kind::doubtful, "it has the length of a PyTorch state, but is not of type uint8");
  }
  if (is_gpu_state_size(length)) {
    if (!expected && (length != 16 || row.rows)) return {};
    return remark(Kind::unsupported, "it is a GPU state (Philox, ",
                  expected && length == 16 ? describe_philox(row) : concat(length, " bytes"),
                  "), not MT19937");
  }
  const std::string bytes = row.storage->read(row.offset, length, row.stride);
  if (length == pytorch_state_bytes) return pytorch_bytes(bytes, expected);
  if (!has_widened_words(bytes)) {
    if (!expected) return {};
    return remark(Kind::doubtful, "it has ", length, " bytes, and a PyTorch state has 5056");
  }
  if (length == old_pytorch_state_bytes) {
    return remark(Kind::unsupported, "it is the 5048-byte state that PyTorch no longer loads");
  }
  return stream(read_pytorch(bytes));  // throws, naming the size
}

Finding recognise(const Value& value, bool expected) {
  if (as<Sequence>(value)) return recognise_sequence(value, expected);
  if (as<Dict>(value)) return recognise_dict(value, expected);
  if (const Array* array = as<Array>(value); array && !array->rows) {
    return recognise_row(*array, expected);
  }
  return {};
}

}  // namespace twistate::python
