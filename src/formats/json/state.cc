#include "formats/json/state.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/hex.h"
#include "base/names.h"
#include "formats/binary/portable.h"
#include "formats/io/text.h"
#include "formats/tree/forms.h"
#include "variates/subnormals.h"

namespace twistate {
namespace {

using tree::as, tree::Dict, tree::Value;

// "engine" is one too, if it names an engine.
constexpr std::array<std::string_view, 12> state_keys = {
    "format",      "version", "dialect", "seed",         "left",
    "seeded",      "next",    "state",   "spare_normal", "spare_normal_float32",
    "sample_kind", "checksum"};
constexpr double max_word = std::numeric_limits<std::uint32_t>::max();

[[noreturn]] void refuse(std::string_view field, const Value& value, std::string_view wanted) {
  fail(ErrorCode::invalid_state, "field '", field, "' is ", describe(value), "; it must be ",
       wanted);
}

// A null counts as absent.
Value optional_field(const Dict& object, std::string_view key) {
  return member(object, key).value_or(tree::None{});
}

Value required_field(const Dict& object, std::string_view key) {
  const Value field = optional_field(object, key);
  if (is_none(field)) fail(ErrorCode::invalid_state, "field '", key, "' is missing");
  return field;
}

// Takes "42" and "0x2a" too.
Value unquoted(const Value& value) {
  const std::optional<std::int64_t> integer = parse_integer(text_of(value));
  return integer ? Value(*integer) : value;
}

std::int64_t whole_field(const Dict& object, std::string_view key, double low, double high) {
  const Value field = required_field(object, key);
  const std::optional<std::int64_t> number = whole_number(unquoted(field), low, high);
  if (!number) refuse(key, field, concat("a whole number from ", low, " to ", high));
  return *number;
}

std::uint64_t read_seed(const Value& field) {
  if (const std::optional<std::uint64_t> seed = unsigned_of(field)) return *seed;
  refuse("seed", field, "a whole number from 0 to 18446744073709551615 with all its digits");
}

bool read_seeded(const Value& seeded) {
  if (const bool* flag = std::get_if<bool>(&seeded)) return *flag;
  const std::optional<std::int64_t> flag = whole_number(unquoted(seeded), 0, 1);
  if (!flag) refuse("seeded", seeded, "true");
  return *flag == 1;
}

template <class Word>
BlockOf<Word> read_words(const Value& field) {
  constexpr std::size_t length = Mt<Word>::block_words;
  const tree::Sequence* items = as<tree::Sequence>(field);
  if (items == nullptr) refuse("state", field, concat("an array of ", length, " words"));
  if (items->size != length) {
    fail(ErrorCode::invalid_state, "field 'state' has ", items->size, " words; it must have ",
         length, items->size == block_words64 ? ", unless field 'engine' is 'mt19937_64'" : "");
  }
  std::vector<Value> words(length);
  for (std::size_t i = 0; i < length; ++i) words[i] = unquoted(items->at(i));
  if constexpr (is_wide<SnapshotOf<Word>>) {
    return tree::wide_block_of(words, "state");
  } else {
    return tree::block_of(words, "state");
  }
}

template <class Word>
StateOf<Word> read_state(const Dict& object) {
  constexpr double length = Mt<Word>::block_words;
  StateOf<Word> state;
  state.state = read_words<Word>(required_field(object, "state"));
  state.seed = read_seed(required_field(object, "seed"));
  state.left = static_cast<std::int32_t>(whole_field(object, "left", 1, length + 1));
  state.seeded = read_seeded(required_field(object, "seeded"));
  state.next = static_cast<std::uint32_t>(whole_field(object, "next", 0, length));
  return state;
}

template <class Real>
std::optional<Real> read_spare(const Dict& object, std::string_view key) {
  const Value field = optional_field(object, key);
  if (is_none(field)) return std::nullopt;
  const std::optional<double> spare =
      as<tree::Text>(field) ? parse_real(text_of(field)) : number_of(field);
  if (!spare || !(std::abs(*spare) <= std::numeric_limits<Real>::max()))
    refuse(key, field, "a finite number");
  return with_subnormals([&] { return static_cast<Real>(*spare); });
}

template <class Enum>
void read_name(const Dict& object, std::string_view key, Enum (*parse)(std::string_view),
               Enum& target) {
  const Value field = optional_field(object, key);
  if (is_none(field)) return;
  if (!as<tree::Text>(field)) refuse(key, field, "a name");
  try {
    target = parse(text_of(field));
  } catch (const Error& error) {
    fail(ErrorCode::invalid_state, "field '", key, "': ", error.what());
  }
}

Snapshot read_narrow(const Dict& object) {
  Snapshot snapshot{read_state<std::uint32_t>(object)};
  read_name(object, "dialect", parse_dialect, snapshot.dialect);
  read_name(object, "sample_kind", parse_sample_kind, snapshot.sample_kind);
  snapshot.spare_normal = read_spare<double>(object, "spare_normal");
  snapshot.spare_normal_float32 = read_spare<float>(object, "spare_normal_float32");
  return snapshot;
}

Snapshot64 read_wide(const Dict& object) {
  for (const char* extra : {"dialect", "sample_kind", "spare_normal", "spare_normal_float32"}) {
    const Value field = optional_field(object, extra);
    if (!is_none(field)) refuse(extra, field, "absent: no dialect runs on MT19937-64");
  }
  return {read_state<std::uint64_t>(object)};
}

// Version 1 has no such key, so there it may be the user's own.
bool has_foreign_engine_key(const Dict& object) {
  const Value engine = optional_field(object, "engine");
  if (is_none(engine) || text_of(engine) == "mt19937" || claims_wide_engine(object)) return false;
  if (whole_number(unquoted(optional_field(object, "version")), 2, max_word)) {
    fail(ErrorCode::unsupported, "field 'engine' is ", describe(engine),
         "; this twistate reads 'mt19937' and 'mt19937_64'");
  }
  return true;
}

std::string opening_of_narrow() { return header_text(version_for<Snapshot>) + R"("dialect": ")"; }

std::string opening_of_wide() {
  return header_text(version_for<Snapshot64>) + R"("engine": "mt19937_64")";
}

// `extras` are whole fields, and `words` the items of the array.
template <class AnySnapshot>
std::string object_text(const AnySnapshot& snapshot, std::string_view separator,
                        std::string_view opening, std::string_view extras, std::string_view words) {
  const auto& state = snapshot.state;
  return concat(opening, ",", separator, R"("seed": ")", state.seed, R"(", "left": )", state.left,
                R"(, "seeded": true, "next": )", state.next, ",", extras, separator,
                R"("state": [)", words, "],", separator, R"("checksum": ")",
                checksum_text(checksum_of(snapshot)), R"("})");
}

// JavaScript and jq lose the sign of the number -0.
template <class Real>
std::string spare_text(const Real& spare) {
  const std::string text = with_subnormals([&] { return real_text(spare); });
  return text == "-0.0" ? concat('"', text, '"') : text;
}

}  // namespace

bool claims_our_format(const Dict& object) {
  return text_of(optional_field(object, "format")) == "twistate";
}

bool claims_wide_engine(const Dict& object) {
  return text_of(optional_field(object, "engine")) == "mt19937_64";
}

bool is_state_object(const Dict& object) {
  const auto has = [&](const char* key) { return member(object, key).has_value(); };
  if (claims_our_format(object)) return !has("streams");
  return has("state") + has("left") + has("next") + has("seeded") + has("seed") >= 4;
}

bool is_state_key(std::string_view key) {
  return std::find(state_keys.begin(), state_keys.end(), key) != state_keys.end();
}

const Dict& check_header(const Value& value) {
  const Dict* object = as<Dict>(value);
  if (!object)
    fail(ErrorCode::invalid_format, "expected a JSON object, but found ", describe(value));
  const Value format = optional_field(*object, "format");
  if (!is_none(format) && !claims_our_format(*object)) {
    fail(ErrorCode::invalid_format, "field 'format' is ", describe(format),
         "; it must be 'twistate'");
  }
  if (!is_none(optional_field(*object, "version"))) {
    check_version(static_cast<std::uint64_t>(whole_field(*object, "version", 0, max_word)));
  }
  return *object;
}

std::string checksum_text(std::uint64_t checksum) { return "crc64:" + hex_digits(checksum); }

void check_checksum(const Dict& object, std::uint64_t checksum, std::string_view advice) {
  const Value written = optional_field(object, "checksum");
  if (!is_none(written) && text_of(written) != checksum_text(checksum)) {
    fail(ErrorCode::invalid_format,
         "the checksum does not match: a value has changed since it was written", advice);
  }
}

void warn_of_unknown_key(Findings& found, const Value& key) {
  found.holds_more = true;
  found.warn(concat("ignored the unknown key ", describe(key)));
}

Findings read_state_object(const Value& value) {
  const Dict& object = check_header(value);
  const bool ignores_engine = has_foreign_engine_key(object);
  const EitherSnapshot snapshot =
      claims_wide_engine(object) ? EitherSnapshot(read_wide(object)) : read_narrow(object);
  Findings found = Findings::lone(Finding::of(snapshot, Format::json));
  check_checksum(object, std::visit([](const auto& one) { return checksum_of(one); }, snapshot));
  for (const auto& [key, item] : object.entries) {
    if (text_of(key) == "engine" ? ignores_engine : !is_state_key(text_of(key)))
      warn_of_unknown_key(found, key);
  }
  return found;
}

std::optional<Finding> plain_state_object(const Value& value) {
  const Dict& object = *as<Dict>(value);
  if (object.entries.size() > state_keys.size() || !is_state_object(object)) return std::nullopt;
  try {
    Findings found = read_state_object(value);
    if (!found.holds_more) return std::move(found.named[0].second);
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // whoever needs this state reads it again, and knows its name
  }
}

std::string header_text(std::uint32_t version) {
  return concat(R"({"format": "twistate", "version": )", version, ", ");
}

bool opens_as_state(std::string_view text) {
  return text.starts_with(opening_of_narrow()) || text.starts_with(opening_of_wide());
}

std::string state_object_text(const Snapshot& snapshot, std::string_view separator) {
  std::string text;
  if (snapshot.spare_normal)
    text += concat(separator, R"("spare_normal": )", spare_text(*snapshot.spare_normal), ",");
  if (snapshot.spare_normal_float32) {
    text += concat(separator, R"("spare_normal_float32": )",
                   spare_text(*snapshot.spare_normal_float32), ",");
  }
  if (snapshot.sample_kind != SampleKind::rejection) {
    text += concat(separator, R"("sample_kind": ")", to_string(snapshot.sample_kind), R"(",)");
  }
  return object_text(snapshot, separator,
                     concat(opening_of_narrow(), to_string(snapshot.dialect), '"'), text,
                     words_text(snapshot.state.state, ", "));
}

// The words are strings, since JavaScript and jq round numbers beyond 2^53.
std::string state_object_text(const Snapshot64& snapshot, std::string_view separator) {
  return object_text(snapshot, separator, opening_of_wide(), "",
                     concat('"', words_text(snapshot.state.state, R"(", ")"), '"'));
}

}  // namespace twistate
