#include <limits>

#include "support/support.h"
#include "twistate/json.h"

namespace twistate::test {
namespace {

using nlohmann::json;

template <class Record>
void check_round_trip(const Record& record) {
  CHECK(json::parse(json(record).dump()).get<Record>() == record);
}

// The target starts as `record`, and must stay so.
template <class Record>
void check_refused(const Record& record, const json& document, std::string_view fragment,
                   ErrorCode code = ErrorCode::invalid_format) {
  Record target = record;
  check_error(code, fragment, [&] { document.get_to(target); });
  CHECK(target == record);
}

const CropOptions crop{0.3F, {7.038531e-26F, 3.4028235e38F}, {1e-45F, 1.0F / 3}, 0x7fffffff, true};
const BatchOptions batch{0xffffffff, 3, 5, 7, true, LastBatch::wrap, 2, 9};
const BatchPosition position{4, 17, 1000, 0xfedcba9876543210, batch};
const LogOptions logarithm{10, 0.1, -1e-300};

TEST_CASE("options have TensorFlow's and Caffe's names and defaults") {
  CHECK(json(CropOptions{}) == R"({"min_object_covered": 0.1, "aspect_ratio_range": [0.75, 1.33],
      "area_range": [0.05, 1], "max_attempts": 100, "use_image_if_no_bounding_boxes": false})"_json);
  CHECK(json(BatchOptions{}) == R"({"batch_size": 0, "channels": 0, "height": 0, "width": 0,
      "shuffle": false, "last_batch": "keep", "rank": 0, "world_size": 1})"_json);
  CHECK(json(LogOptions{}) == R"({"base": -1, "scale": 1, "shift": 0})"_json);
}

TEST_CASE("options and positions come back from JSON text to the bit") {
  check_round_trip(crop);
  check_round_trip(batch);
  check_round_trip(BatchOptions{});
  check_round_trip(position);
  check_round_trip(logarithm);
  CHECK(json(position)["data_digest"] == "fedcba9876543210");
  CHECK(nlohmann::ordered_json(position).get<BatchPosition>() == position);
}

TEST_CASE("an absent key takes its default, not the target's old value") {
  CropOptions target = crop;
  json{{"max_attempts", 5}}.get_to(target);
  CHECK(target == CropOptions{.max_attempts = 5});
  CHECK(json::object().get<BatchOptions>() == BatchOptions{});
  CHECK(json::object().get<LogOptions>() == LogOptions{});
}

TEST_CASE("bad JSON options are refused by field") {
  check_refused(crop, json::array(), "crop options must be a JSON object");
  check_refused(crop, {{"max_atempts", 5}}, "unknown field 'max_atempts'");
  check_refused(crop, {{"max_attempts", 1.5}}, "'max_attempts'");
  check_refused(crop, {{"max_attempts", 0x80000000}}, "'max_attempts'");
  check_refused(crop, {{"area_range", {0.1, 0.2, 0.3}}}, "'area_range'");
  check_refused(crop, {{"area_range", {0.1, "1"}}}, "'area_range'");
  check_refused(crop, {{"min_object_covered", 1e39}}, "'min_object_covered'");
  check_refused(crop, {{"use_image_if_no_bounding_boxes", 1}}, "true or false");
  check_refused(crop, {{"area_range", {0, 1}}}, "area_range", ErrorCode::invalid_argument);
  check_refused(batch, {{"width", -1}}, "'width'");
  check_refused(batch, {{"height", 0x100000000}}, "'height'");
  check_refused(batch, {{"last_batch", "pad"}}, "unknown last_batch 'pad'");
  check_refused(logarithm, {{"shift", nullptr}}, "'shift'");
  check_refused(logarithm, {{"base", 1}}, "base", ErrorCode::invalid_argument);
  check_error(ErrorCode::invalid_argument, "'scale'", [] {
    const json unwritten = LogOptions{.scale = std::numeric_limits<double>::infinity()};
  });
}

TEST_CASE("a position needs every key") {
  const json whole = position;
  for (const auto& item : whole.items()) {
    json partial = whole;
    partial.erase(item.key());
    check_refused(position, partial, "'" + item.key() + "' is missing");
  }
  for (const json& digest : {json(5), json(""), json("12x"), json("10000000000000000")}) {
    json damaged = whole;
    damaged["data_digest"] = digest;
    check_refused(position, damaged, "'data_digest'");
  }
}

}  // namespace
}  // namespace twistate::test
