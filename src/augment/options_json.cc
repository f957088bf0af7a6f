// The option structs and the batch position as JSON. Each lists its fields once, for both ways.
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <limits>
#include <string>
#include <vector>

#include "base/fail.h"
#include "base/names.h"
#include "twistate/json.h"

namespace twistate {
namespace {

using nlohmann::json;

// Written in hexadecimal as a string, because JavaScript and jq round 64-bit numbers.
struct Digest {
  std::uint64_t* value;
};

template <class Visit>
void visit_fields(CropOptions& options, const Visit& visit) {
  visit("min_object_covered", options.min_object_covered);
  visit("aspect_ratio_range", options.aspect_ratio_range);
  visit("area_range", options.area_range);
  visit("max_attempts", options.max_attempts);
  visit("use_image_if_no_bounding_boxes", options.use_image_if_no_bounding_boxes);
}

template <class Visit>
void visit_fields(BatchOptions& options, const Visit& visit) {
  visit("batch_size", options.batch_size);
  visit("channels", options.channels);
  visit("height", options.height);
  visit("width", options.width);
  visit("shuffle", options.shuffle);
  visit("last_batch", options.last_batch);
  visit("rank", options.rank);
  visit("world_size", options.world_size);
}

template <class Visit>
void visit_fields(BatchPosition& position, const Visit& visit) {
  Digest digest{&position.data_digest};
  visit("epoch", position.epoch);
  visit("batch", position.batch);
  visit("samples", position.samples);
  visit("data_digest", digest);
  visit("options", position.options);
}

template <class Visit>
void visit_fields(LogOptions& options, const Visit& visit) {
  visit("base", options.base);
  visit("scale", options.scale);
  visit("shift", options.shift);
}

template <class Value>
json write_value(std::string_view, const Value& value) {
  return value;
}

json write_value(std::string_view field, double value) {
  require(std::isfinite(value), "field '", field, "' is ", value, ", which JSON cannot hold");
  return value;
}

// 0.1F is written as 0.1, not as the double that it equals, wherever that reads back the same.
json write_value(std::string_view field, float value) {
  json exact = write_value(field, double{value});
  const double shortest = json::parse(concat(value)).get<double>();
  return value != 0 && static_cast<float>(shortest) == value ? json(shortest) : exact;
}

json write_value(std::string_view field, const std::array<float, 2>& range) {
  return json::array({write_value(field, range[0]), write_value(field, range[1])});
}

json write_value(std::string_view, LastBatch last_batch) { return to_string(last_batch); }

json write_value(std::string_view, Digest digest) {
  char digits[16];
  return std::string(digits, std::to_chars(digits, digits + sizeof digits, *digest.value, 16).ptr);
}

template <class Struct>
json write_object(Struct source) {
  json object = json::object();
  visit_fields(source, [&](const char* field, const auto& value) {
    object[field] = write_value(field, value);
  });
  return object;
}

template <class... Parts>
void expect(bool holds, std::string_view field, const json& found, const Parts&... wanted) {
  if (holds) return;
  const std::string shown = found.is_string()       ? quote(found.get<std::string>())
                            : found.is_array()      ? concat("an array of ", found.size())
                            : found.is_structured() ? "an object"
                                                    : found.dump();
  fail(ErrorCode::invalid_format, "field '", field, "' must be ", wanted..., ", not ", shown);
}

void read_value(std::string_view field, const json& found, bool& flag) {
  expect(found.is_boolean(), field, found, "true or false");
  flag = found.get<bool>();
}

template <std::integral Count>
void read_value(std::string_view field, const json& found, Count& count) {
  constexpr std::uint64_t largest = std::numeric_limits<Count>::max();
  const bool is_natural =
      found.is_number_unsigned() || (found.is_number_integer() && found.get<std::int64_t>() >= 0);
  expect(is_natural && found.get<std::uint64_t>() <= largest, field, found, "an integer from 0 to ",
         largest);
  count = found.get<Count>();
}

template <std::floating_point Real>
void read_value(std::string_view field, const json& found, Real& real) {
  expect(found.is_number() && std::isfinite(found.get<Real>()), field, found, "a finite float",
         8 * sizeof(Real));
  real = found.get<Real>();
}

void read_value(std::string_view field, const json& found, std::array<float, 2>& range) {
  expect(found.is_array() && found.size() == 2, field, found, "an array of 2 numbers");
  read_value(field, found[0], range[0]);
  read_value(field, found[1], range[1]);
}

void read_value(std::string_view field, const json& found, LastBatch& last_batch) {
  expect(found.is_string(), field, found, "a string");
  last_batch = parse_last_batch(found.get<std::string>());
}

void read_value(std::string_view field, const json& found, Digest digest) {
  const std::string text = found.is_string() ? found.get<std::string>() : "";
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, *digest.value, 16);
  expect(error == std::errc() && stop == end, field, found, "up to 16 hex digits in a string");
}

void read_value(std::string_view field, const json& found, BatchOptions& options) {
  expect(found.is_object(), field, found, "an object");
  from_json(found, options);
}

enum class IfAbsent { use_default, refuse };

template <class Struct>
Struct read_object(std::string_view what, const json& object, IfAbsent if_absent) {
  if (!object.is_object()) {
    fail(ErrorCode::invalid_format, what, " must be a JSON object, not ", object.type_name());
  }
  Struct result;
  std::vector<std::string_view> fields;
  visit_fields(result, [&](const char* field, const auto&) { fields.emplace_back(field); });
  try {
    for (const auto& item : object.items()) index_of_name("field", fields, item.key());
    visit_fields(result, [&](const char* field, auto& value) {
      if (const auto found = object.find(field); found != object.end()) {
        read_value(field, *found, value);
      } else if (if_absent == IfAbsent::refuse) {
        fail(ErrorCode::invalid_format, "field '", field, "' is missing");
      }
    });
  } catch (const Error& error) {
    fail(ErrorCode::invalid_format, what, ": ", error.what());
  }
  return result;
}

template <class Options>
Options validated(const Options& options) {
  validate(options);
  return options;
}

}  // namespace

void to_json(json& json, const CropOptions& options) { json = write_object(options); }
void to_json(json& json, const BatchOptions& options) { json = write_object(options); }
void to_json(json& json, const BatchPosition& position) { json = write_object(position); }
void to_json(json& json, const LogOptions& options) { json = write_object(options); }

void from_json(const json& json, CropOptions& options) {
  options = validated(read_object<CropOptions>("crop options", json, IfAbsent::use_default));
}

void from_json(const json& json, BatchOptions& options) {
  options = read_object<BatchOptions>("batch options", json, IfAbsent::use_default);
}

void from_json(const json& json, BatchPosition& position) {
  position = read_object<BatchPosition>("batch position", json, IfAbsent::refuse);
}

void from_json(const json& json, LogOptions& options) {
  options = validated(read_object<LogOptions>("log options", json, IfAbsent::use_default));
}

}  // namespace twistate
