#include "formats/tree/forms.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/names.h"
#include "formats/binary/pytorch.h"
#include "formats/io/text.h"
#include "formats/json/state.h"
#include "formats/numbers/r_seed.h"
#include "mt/window.h"

namespace twistate::tree {
namespace {

using Kind = Finding::Kind;

// No state's dictionary is larger, and a bound keeps look-ups in shared ones cheap.
constexpr std::size_t max_state_entries = 64;
constexpr double max_word = std::numeric_limits<std::uint32_t>::max();

template <class... Parts>
[[noreturn]] void refuse(std::string_view field, const Parts&... cause) {
  fail(ErrorCode::invalid_state, "field '", field, "' ", cause...);
}

std::optional<Value> field_of(const Value& value, std::string_view key) {
  const Dict* dict = as<Dict>(value);
  return dict && dict->entries.size() <= max_state_entries ? member(*dict, key) : std::nullopt;
}

Value field_or_none(const Value& value, std::string_view key) {
  return field_of(value, key).value_or(None{});
}

Value required_field(const Value& value, std::string_view key) {
  const std::optional<Value> field = field_of(value, key);
  if (!field) refuse(key, "is missing");
  return *field;
}

// Empty unless `value` is a sequence or an array of one dimension.
std::optional<std::uint64_t> length_of(const Value& value) {
  if (const Sequence* items = as<Sequence>(value)) return items->size;
  if (const Array* array = as<Array>(value); array && array->outer.empty()) return array->length;
  return std::nullopt;
}

bool is_near(std::uint64_t length, std::size_t words) {
  return length >= words - 4 && length <= words + 4;
}

bool is_about_a_block(const Value& value) {
  return is_near(length_of(value).value_or(0), block_words);
}

// The first items of what has that many.
std::vector<Value> first_items(const Value& value, std::size_t count) {
  std::vector<Value> items(count);
  if (const Array* array = as<Array>(value)) {
    const ElementType type = array->storage->element_type();
    const std::string bytes = array->read(count);
    for (std::size_t i = 0; i < count; ++i) items[i] = element_at(bytes, type, i);
  } else {
    for (std::size_t i = 0; i < count; ++i) items[i] = as<Sequence>(value)->at(i);
  }
  return items;
}

// Most words of a block are large, and they rise and fall, unlike labels, counts and times.
template <class Measure>
bool looks_random(const Value& value, double least_large, const Measure& measure) {
  constexpr std::size_t sample = 32;
  const std::uint64_t length = length_of(value).value_or(0);
  if (length < sample || length > 2 * block_words) return false;
  std::size_t large = 0;
  std::size_t falls = 0;
  double last = 0;
  for (const Value& item : first_items(value, sample)) {
    const double word = measure(item);
    large += std::abs(word) >= least_large ? 1 : 0;
    falls += word < std::exchange(last, word) ? 1 : 0;
  }
  return large > sample * 3 / 4 && falls > 2;
}

bool has_random_words(const Value& value) {
  return looks_random(value, 0x1p26, [](const Value& item) {
    return static_cast<double>(whole_number(item, -max_word, max_word).value_or(0));
  });
}

bool has_random_wide_words(const Value& value) {
  return looks_random(value, 0x1p58, [&](const Value& item) {
    // An array's element beyond std::int64_t comes as a double.
    return as<Array>(value) ? number_of(item).value_or(0)
                            : static_cast<double>(unsigned_of(item).value_or(0));
  });
}

std::vector<Value> items_of(const Value& value, std::string_view field, std::size_t count) {
  const std::optional<std::uint64_t> length = length_of(value);
  if (!length) refuse(field, "is ", describe(value), "; it must be a list of ", count, " numbers");
  if (*length != count) refuse(field, "has ", *length, " numbers; it must have ", count);
  if (const Array* array = as<Array>(value)) {
    const ElementType type = array->storage->element_type();
    if (type.kind == '?' || type.bytes < (type.kind == 'f' ? 8 : 4)) {
      refuse(field, "is an array whose type cannot hold 32-bit words");
    }
  }
  return first_items(value, count);
}

State state_from(const std::vector<Value>& words, std::string_view field, const Value& pos,
                 double lowest_word = 0) {
  const Block block = block_of(words, field, lowest_word);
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

// Calls `read`, whose failure is damage only if `value` is evidently a state.
template <class Read>
Findings attempt(const Value& value, bool is_evident, const Read& read,
                 Kind otherwise = Kind::unread) {
  try {
    return read();
  } catch (const Error& error) {
    if (is_evident || error.code() == ErrorCode::io) throw;
    return doubt(otherwise, error, value);
  }
}

Findings numpy_state(const Value& key, const Value& pos, std::optional<Value> has_gauss,
                     const Value& gauss) {
  Snapshot snapshot{.state = state_from(items_of(key, "key", block_words), "key", pos),
                    .dialect = has_gauss ? Dialect::numpy : Dialect::numpy_generator};
  if (has_gauss) {
    const bool* flag = std::get_if<bool>(&*has_gauss);
    const auto has = flag ? std::optional<std::int64_t>(*flag) : whole_number(*has_gauss, 0, 1);
    if (!has) refuse("has_gauss", "is ", describe(*has_gauss), "; it must be 0 or 1");
    if (*has != 0) snapshot.spare_normal = spare_from(gauss, "gauss");
  }
  return Findings::lone(Finding::of(snapshot, Format::numpy));
}

Findings numpy_tuple(const Sequence& items) {
  if (items.size == 3) return numpy_state(items.at(1), items.at(2), false, None{});
  if (items.size == 5) return numpy_state(items.at(1), items.at(2), items.at(3), items.at(4));
  fail(ErrorCode::invalid_state, "NumPy's tuple has ", items.size,
       " items; it must have 5: 'MT19937', key, pos, has_gauss and gauss");
}

// RandomState's dictionary has the Gaussian fields, and a bit generator's does not.
Findings numpy_dict(const Value& outer, const Value& inner) {
  const Value key = required_field(inner, "key");
  const Value pos = required_field(inner, "pos");
  const bool is_legacy = field_of(outer, "has_gauss") || field_of(outer, "gauss");
  Findings found = numpy_state(
      key, pos, is_legacy ? std::optional(required_field(outer, "has_gauss")) : std::nullopt,
      field_or_none(outer, "gauss"));
  found.holds_more = as<Dict>(inner) != as<Dict>(outer) && as<Dict>(inner)->entries.size() > 2;
  return found;
}

// Every entry counts but other dictionaries, since a bit generator may name its fields freely.
Findings other_bit_generator(std::string_view name, const Value& outer, const Value& inner) {
  OtherState other{printable(name.substr(0, 40))};
  const std::string reason = concat("it is the state of ", other.generator, ", not MT19937");
  for (const Value& dict : {outer, inner}) {
    for (const auto& [key, value] : as<Dict>(dict)->entries) {
      if (as<Dict>(dict) == as<Dict>(outer) && (as<Dict>(value) || text_of(key) == "bit_generator"))
        continue;
      const std::optional<std::string> text = spell(value);
      if (!text) return doubt(Kind::unread, Error(ErrorCode::unsupported, reason), outer);
      other.fields[printable(text_of(key))] = printable(*text);
    }
  }
  // A spent half of an output, or a spent normal, stays behind and affects nothing.
  for (const auto& [flag, spent] : {std::pair("has_uint32", "uinteger"), {"has_gauss", "gauss"}}) {
    const auto found = other.fields.find(flag);
    if (found != other.fields.end() && found->second == "0") other.fields.erase(spent);
  }
  return Findings::lone(Finding::of(std::move(other), reason, Format::numpy));
}

Findings recognise_dict(const Value& dict, bool expected) {
  const Value state = field_or_none(dict, "state");
  if (as<Dict>(dict)->entries.size() <= max_state_entries && is_state_object(*as<Dict>(dict))) {
    const bool is_evident = claims_our_format(*as<Dict>(dict)) || is_about_a_block(state) ||
                            claims_wide_engine(*as<Dict>(dict));
    return attempt(
        dict, is_evident, [&] { return read_state_object(dict); },
        length_of(state) ? Kind::unread : Kind::resemblance);
  }
  if (const std::string_view name = text_of(field_or_none(dict, "bit_generator"));
      name == "MT19937") {
    // Settings name a generator too, but hold no state.
    if (field_of(dict, "state") || field_of(dict, "has_gauss") ||
        (expected && !field_of(dict, "key"))) {
      return attempt(
          dict, length_of(field_or_none(state, "key")).has_value(),
          [&] { return numpy_dict(dict, required_field(dict, "state")); },
          as<Dict>(state) ? Kind::unread : Kind::resemblance);
    }
  } else if (!name.empty() && as<Dict>(state)) {
    return other_bit_generator(name, dict, state);
  } else if (name == "MT19937_64" && whole_number(field_or_none(dict, "has_gauss"), 1, 1)) {
    // A RandomState over our own bit generator, whose words alone would pass for all of it.
    const Error cause(ErrorCode::unsupported, "it has a spare normal beside an MT19937-64 state");
    return doubt(Kind::unread, cause, dict);
  }
  for (const Value& inner : {dict, field_of(dict, "has_gauss") ? state : Value()}) {
    const Value key = field_or_none(inner, "key");
    const bool has_pos = field_of(inner, "pos").has_value();
    const bool is_block = is_about_a_block(key);
    if (!has_pos && !is_block) continue;
    const bool is_random = has_random_words(key);
    if (is_random || (is_block && (has_pos || expected))) {
      return attempt(
          dict, is_random && is_block && has_pos, [&] { return numpy_dict(dict, inner); },
          is_random ? Kind::unread : Kind::resemblance);
    }
  }
  return {};
}

Findings cpython_tuple(const Sequence& items) {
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
  if (!is_none(items.at(2))) snapshot.spare_normal = spare_from(items.at(2), "gauss_next");
  return Findings::lone(Finding::of(snapshot, Format::cpython));
}

Findings recognise_cpython(const Value& value, bool expected) {
  const Sequence& items = *as<Sequence>(value);
  if (items.size < 2 || items.size > 4 || !number_of(items.at(0))) return {};
  const Value words = items.at(1);
  const bool has_length = length_of(words) == block_words + 1;
  const bool has_frame = items.size == 3 && whole_number(items.at(0), 2, 3) && length_of(words);
  if (!has_frame && !has_length) return {};
  const bool is_random = has_random_words(words);
  const auto read = [&] { return cpython_tuple(items); };
  // A step number beside CPython's inner tuple is no damaged state, and the tuple is found itself.
  if (!has_frame) return is_random && items.size == 3 && is_none(items.at(2)) ? read() : Findings();
  const bool has_no_spare = is_none(items.at(2));
  const bool has_integers =
      has_length && whole_number(first_items(words, 1)[0], -max_word, max_word);
  const bool has_spare = std::holds_alternative<double>(items.at(2));
  const bool is_cut = has_no_spare && as<Sequence>(words) && length_of(words) > block_words / 4;
  if ((is_random && (is_about_a_block(words) || is_cut)) || (has_integers && has_no_spare))
    return read();
  if ((has_integers && has_spare) || (expected && (is_about_a_block(words) || has_no_spare))) {
    return attempt(value, false, read, is_about_a_block(words) ? Kind::unread : Kind::resemblance);
  }
  return {};
}

// Only the kinds that R has today count here: a short list of anything may start with a small code.
Findings recognise_r(const Value& value) {
  const Sequence& items = *as<Sequence>(value);
  if (items.size < 3 || items.size > block_words + 2) return {};
  const std::int64_t code = whole_number(items.at(0), 0, max_word).value_or(0);
  if (items.size < block_words + 2 ? code != 10407 && code != 407 : !has_random_words(value))
    return {};
  NumberList list;
  for (const Value& item : first_items(value, items.size)) {
    const auto number = is_none(item) || text_of(item) == "NA"
                            ? std::numeric_limits<std::int32_t>::min()
                            : whole_number(item, -max_word, max_word);
    if (!number) return {};
    list.numbers.push_back(*number);
  }
  if (!looks_like_r_seed(list)) return {};
  return attempt(value, false, [&] { return read_r_seed(list); });
}

Findings recognise_sequence(const Value& value, bool expected) {
  const Sequence& items = *as<Sequence>(value);
  if (items.size >= 2 && text_of(items.at(0)) == "MT19937") {
    const Value key = items.at(1);
    const bool has_cursor = items.size == 5 && number_of(items.at(2)) && number_of(items.at(4));
    if (length_of(key).value_or(0) > 8 || has_cursor ||
        (expected && items.size > 2 && length_of(key))) {
      return attempt(
          value, is_about_a_block(key) || has_random_words(key), [&] { return numpy_tuple(items); },
          has_cursor ? Kind::unread : Kind::resemblance);
    }
  }
  if (Findings found = recognise_cpython(value, expected); !found.named.empty()) return found;
  if (Findings found = recognise_r(value); !found.named.empty()) return found;
  if (Findings found = recognise_bare_words(value); !found.named.empty()) return found;
  if ((items.size == pytorch_state_bytes || items.size == 16) && items.words.size() == items.size &&
      *std::max_element(items.words.begin(), items.words.end()) <= 0xff) {
    Findings found = recognise_bytes(std::string(items.words.begin(), items.words.end()), expected);
    if (!found.named.empty() && found.named[0].second.kind != Kind::resemblance) return found;
  }
  return {};
}

}  // namespace

Block block_of(const std::vector<Value>& words, std::string_view field, double lowest_word) {
  Block block;
  RoundingCheck rounding;
  for (std::size_t i = 0; i < block_words; ++i) {
    const auto word = whole_number(words[i], lowest_word, max_word);
    if (!word) {
      refuse(field, "has ", describe(words[i]), " at index ", i,
             "; a word is a whole number from 0 to 4294967295");
    }
    if (const auto* real = std::get_if<double>(&words[i])) rounding.note_real(*real);
    block[i] = static_cast<std::uint32_t>(*word);
  }
  rounding.refuse_if_rounded();
  return block;
}

BlockOf<std::uint64_t> wide_block_of(const std::vector<Value>& words, std::string_view field) {
  BlockOf<std::uint64_t> block;
  RoundingCheck rounding;
  for (std::size_t i = 0; i < block.size(); ++i) {
    const std::optional<std::uint64_t> word = unsigned_of(words[i]);
    if (!word) {
      refuse(field, "has ", describe(words[i]), " at index ", i,
             "; a word is a whole number from 0 to 18446744073709551615 with all its digits");
    }
    if (as<Digits>(words[i])) rounding.note_wide(*word);
    block[i] = *word;
  }
  rounding.refuse_if_rounded();
  return block;
}

Findings doubt(Kind kind, const Error& cause, const Value& value) {
  const std::optional<std::string> text = kind == Kind::unread ? spell(value) : std::nullopt;
  return Findings::lone(Finding::of(kind, cause, text ? digest_of(MemorySource(*text)) : ""));
}

Findings recognise_bare_words(const Value& value) {
  const Array* array = as<Array>(value);
  const std::uint64_t length = length_of(value).value_or(0);
  const bool is_narrow = is_about_a_block(value);
  if (!is_narrow && !is_near(length, block_words64)) return {};
  if (array && !is_one_of(array->storage->element_type().kind, "ui")) return {};
  if (!(is_narrow ? has_random_words(value) : has_random_wide_words(value))) return {};
  const std::string cause = concat("it has ", length, " words, like ",
                                   is_narrow ? engine_title<Snapshot> : engine_title<Snapshot64>,
                                   "'s state, but is in no library's form");
  return doubt(Kind::unread, Error(ErrorCode::invalid_format, cause), value);
}

Findings recognise_container(const Value& value, bool expected) {
  return as<Dict>(value) ? recognise_dict(value, expected) : recognise_sequence(value, expected);
}

bool is_field_of(const Finding& finding, std::string_view key) {
  if (finding.kind == Kind::other) return key == "state" || key == "bit_generator";
  if (finding.form == Format::json) return is_state_key(key) || key == "engine";
  return key == "bit_generator" || key == "state" || key == "key" || key == "pos" ||
         key == "has_gauss" || key == "gauss";
}

}  // namespace twistate::tree
