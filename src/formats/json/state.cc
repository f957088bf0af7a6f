// The state object.
#include <algorithm>
#include <cmath>
#include <limits>

#include "base/hex.h"
#include "base/names.h"
#include "formats/binary/portable.h"
#include "formats/io/text.h"
#include "formats/json/file.h"
#include "formats/json/objects.h"
#include "twistate/json.h"

namespace twistate {
namespace {

constexpr std::array<std::string_view, 12> state_keys = {
    "format",      "version", "dialect", "seed",         "left",
    "seeded",      "next",    "state",   "spare_normal", "spare_normal_float32",
    "sample_kind", "checksum"};
constexpr std::size_t max_warnings = 20;
constexpr std::int64_t max_word = std::numeric_limits<std::uint32_t>::max();

// JavaScript and jq lose the sign of the number -0.
constexpr std::string_view negative_zero = "-0.0";
bool is_negative_zero(double value) { return value == 0 && std::signbit(value); }

std::string describe(const Json& value) {
  if (value.is_string()) return quote(value.get_ref<const std::string&>());
  if (value.is_number_float()) return concat(value.get<double>());
  if (value.is_number() || value.is_boolean() || value.is_null()) return value.dump();
  return concat("a JSON ", value.type_name());
}

[[noreturn]] void refuse(std::string_view field, const Json& value, std::string_view wanted) {
  fail(ErrorCode::invalid_state, "field '", field, "' is ", describe(value), "; it must be ",
       wanted);
}

// A null counts as absent.
const Json* optional_field(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

const Json& required_field(const Json& object, const char* key) {
  const Json* field = optional_field(object, key);
  if (field == nullptr) fail(ErrorCode::invalid_state, "field '", key, "' is missing");
  return *field;
}

// Takes 42, 42.0, 4.2e1, "42" and "0x2a".
std::optional<std::int64_t> whole_number(const Json& value, std::int64_t low, std::int64_t high) {
  std::optional<std::int64_t> number;
  if (value.is_number()) number = exact_integer(value.get<double>());
  if (value.is_string()) number = parse_integer(value.get_ref<const std::string&>());
  return number && *number >= low && *number <= high ? number : std::nullopt;
}

std::int64_t whole_field(const Json& object, const char* key, std::int64_t low, std::int64_t high) {
  const Json& field = required_field(object, key);
  const std::optional<std::int64_t> number = whole_number(field, low, high);
  if (!number) refuse(key, field, concat("a whole number from ", low, " to ", high));
  return *number;
}

std::uint64_t read_seed(const Json& seed) {
  if (seed.is_number_unsigned()) return seed.get<std::uint64_t>();
  if (seed.is_number_integer() && seed.get<std::int64_t>() >= 0) return seed.get<std::uint64_t>();
  if (const auto small = whole_number(seed, 0, std::numeric_limits<std::int64_t>::max())) {
    return static_cast<std::uint64_t>(*small);
  }
  if (seed.is_string()) {
    const auto& digits = seed.get_ref<const std::string&>();
    const char* const end = digits.data() + digits.size();
    std::uint64_t value = 0;
    const auto [stop, error] = std::from_chars(digits.data(), end, value);
    if (error == std::errc() && stop == end) return value;
  }
  refuse("seed", seed, "a whole number from 0 to 18446744073709551615 with all its digits");
}

bool read_seeded(const Json& seeded) {
  if (seeded.is_boolean()) return seeded.get<bool>();
  const std::optional<std::int64_t> flag = whole_number(seeded, 0, 1);
  if (!flag) refuse("seeded", seeded, "true");
  return *flag == 1;
}

void read_words(const Json& words, State& state) {
  if (!words.is_array()) refuse("state", words, "an array of 624 words");
  if (words.size() != block_words) {
    fail(ErrorCode::invalid_state, "field 'state' has ", words.size(), " words; it must have 624");
  }
  RoundingCheck rounding;
  for (std::size_t i = 0; i < block_words; ++i) {
    const Json& item = words[i];
    const std::optional<std::int64_t> word = whole_number(item, 0, max_word);
    if (!word) {
      fail(ErrorCode::invalid_state, "field 'state' has ", describe(item), " at index ", i,
           "; a word is a whole number from 0 to 4294967295");
    }
    if (item.is_number_float()) rounding.note_real(item.get<double>());
    state.state[i] = static_cast<std::uint32_t>(*word);
  }
  rounding.refuse_if_rounded();
}

template <class Real>
std::optional<Real> read_spare(const Json& object, const char* key) {
  const Json* field = optional_field(object, key);
  if (field == nullptr) return std::nullopt;
  std::optional<double> spare;
  if (field->is_number()) spare = field->get<double>();
  if (field->is_string()) spare = parse_real(field->get_ref<const std::string&>());
  if (!spare || !(std::abs(*spare) <= std::numeric_limits<Real>::max()))
    refuse(key, *field, "a finite number");
  return static_cast<Real>(*spare);
}

template <class Enum>
void read_name(const Json& object, const char* key, Enum (*parse)(std::string_view), Enum& target) {
  const Json* field = optional_field(object, key);
  if (field == nullptr) return;
  if (!field->is_string()) refuse(key, *field, "a name");
  try {
    target = parse(field->get_ref<const std::string&>());
  } catch (const Error& error) {
    fail(ErrorCode::invalid_state, "field '", key, "': ", error.what());
  }
}

std::string spare_text(double spare) {
  return is_negative_zero(spare) ? concat('"', negative_zero, '"') : real_text(spare);
}

// A field's value, or the words of "state". Anything deeper is not part of a state.
Json json_of(const python::Value& value, bool is_field) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return *integer;
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (python::as<python::Text>(value)) return python::text_of(value);
  if (std::holds_alternative<python::None>(value)) return nullptr;
  const auto* items = python::as<python::Sequence>(value);
  if (items == nullptr || !is_field) return Json::object();
  Json array = Json::array();
  for (std::size_t i = 0; i < std::min(items->size, items->max_plain_items); ++i) {
    array.push_back(json_of(items->at(i), false));
  }
  return array;
}

template <class HasKey>
bool has_state_fields(const HasKey& has) {
  return has("state") + has("left") + has("next") + has("seeded") + has("seed") >= 4;
}

template <class AnyJson>
AnyJson state_object(const Snapshot& snapshot) {
  validate(snapshot);
  std::string text;
  append_state_object(text, snapshot, " ");
  return AnyJson::parse(text);
}

}  // namespace

bool claims_our_format(const Json& object) {
  const Json* format = optional_field(object, "format");
  return format != nullptr && *format == "twistate";
}

bool is_state_object(const Json& object) {
  if (claims_our_format(object)) return !object.contains("streams");
  return has_state_fields([&](const char* key) { return object.contains(key); });
}

bool is_state_object(const python::Dict& dict) {
  const auto has = [&](const char* key) { return python::member(dict, key).has_value(); };
  const python::Value format = python::member(dict, "format").value_or(python::None{});
  return python::text_of(format) == "twistate" ? !has("streams") : has_state_fields(has);
}

void check_header(const Json& object) {
  if (!object.is_object())
    fail(ErrorCode::invalid_format, "expected a JSON object, but found ", describe(object));
  const Json* format = optional_field(object, "format");
  if (format != nullptr && !claims_our_format(object)) {
    fail(ErrorCode::invalid_format, "field 'format' is ", describe(*format),
         "; it must be 'twistate'");
  }
  if (optional_field(object, "version") != nullptr) {
    check_version(static_cast<std::uint64_t>(whole_field(object, "version", 0, max_word)));
  }
}

std::string checksum_text(std::uint64_t checksum) { return "crc64:" + hex_digits(checksum); }

void check_checksum(const Json& object, std::uint64_t checksum, std::string_view advice) {
  const Json* written = optional_field(object, "checksum");
  if (written != nullptr && *written != checksum_text(checksum)) {
    fail(ErrorCode::invalid_format,
         "the checksum does not match: a value has changed since it was written", advice);
  }
}

bool is_state_key(std::string_view key) {
  return std::find(state_keys.begin(), state_keys.end(), key) != state_keys.end();
}

void warn_of_unknown_key(std::string_view key, std::vector<std::string>& warnings) {
  if (warnings.size() >= max_warnings) return;
  std::string warning = concat("ignored the unknown key ", quote(key));
  if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end())
    warnings.push_back(std::move(warning));
}

Snapshot read_state_object(const Json& object, std::vector<std::string>& warnings) {
  check_header(object);
  Snapshot snapshot;
  State& state = snapshot.state;
  read_words(required_field(object, "state"), state);
  state.seed = read_seed(required_field(object, "seed"));
  state.left = static_cast<std::int32_t>(whole_field(object, "left", 1, block_words + 1));
  state.seeded = read_seeded(required_field(object, "seeded"));
  state.next = static_cast<std::uint32_t>(whole_field(object, "next", 0, block_words));
  read_name(object, "dialect", parse_dialect, snapshot.dialect);
  read_name(object, "sample_kind", parse_sample_kind, snapshot.sample_kind);
  snapshot.spare_normal = read_spare<double>(object, "spare_normal");
  snapshot.spare_normal_float32 = read_spare<float>(object, "spare_normal_float32");
  validate(snapshot);
  check_checksum(object, checksum_of(snapshot));
  for (auto field = object.begin(); field != object.end(); ++field) {
    if (!is_state_key(field.key())) warn_of_unknown_key(field.key(), warnings);
  }
  return snapshot;
}

Snapshot read_state_object(const python::Dict& dict, std::vector<std::string>& warnings) {
  Json object = Json::object();
  for (const auto& [key, value] : dict.entries)
    object[std::string(python::text_of(key))] = json_of(value, true);
  return read_state_object(object, warnings);
}

void append_state_object(std::string& text, const Snapshot& snapshot, std::string_view separator) {
  const State& state = snapshot.state;
  text += concat(R"({"format": "twistate", "version": )", format_version, R"(, "dialect": ")",
                 to_string(snapshot.dialect), R"(",)", separator, R"("seed": ")", state.seed,
                 R"(", "left": )", state.left, R"(, "seeded": true, "next": )", state.next, ",");
  if (snapshot.spare_normal)
    text += concat(separator, R"("spare_normal": )", spare_text(*snapshot.spare_normal), ",");
  if (snapshot.spare_normal_float32) {
    text += concat(separator, R"("spare_normal_float32": )",
                   spare_text(*snapshot.spare_normal_float32), ",");
  }
  if (snapshot.sample_kind != SampleKind::rejection) {
    text += concat(separator, R"("sample_kind": ")", to_string(snapshot.sample_kind), R"(",)");
  }
  text += concat(separator, R"("state": [)");
  append_words(text, state.state, ", ");
  text +=
      concat("],", separator, R"("checksum": ")", checksum_text(checksum_of(snapshot)), R"("})");
}

std::string write_json(const Snapshot& snapshot) {
  std::string text;
  append_state_object(text, snapshot, "\n ");
  return text + "\n";
}

void to_json(nlohmann::json& json, const Snapshot& snapshot) {
  json = state_object<nlohmann::json>(snapshot);
}

void to_json(nlohmann::ordered_json& json, const Snapshot& snapshot) {
  json = state_object<nlohmann::ordered_json>(snapshot);
}

void from_json(const nlohmann::json& json, Snapshot& snapshot) {
  std::vector<std::string> warnings;
  snapshot = read_state_object(json, warnings);
}

void from_json(const nlohmann::ordered_json& json, Snapshot& snapshot) {
  from_json(Json(json), snapshot);
}

}  // namespace twistate
