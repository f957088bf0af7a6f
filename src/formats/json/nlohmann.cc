#include "formats/json/nlohmann.h"

#include <cmath>
#include <sstream>

#include "base/names.h"
#include "formats/json/checkpoint.h"
#include "formats/json/state.h"
#include "twistate/json.h"
#include "variates/subnormals.h"

namespace twistate {
namespace {

using Json = nlohmann::json;

// `path` is a JSON pointer to `value`, and `depth` counts the brackets around it.
void validate_user(const Json& value, std::string& path, std::size_t depth) {
  const auto refuse = [&](const auto& cause) {
    fail(ErrorCode::invalid_argument, "the user data at ", quote(path), " ", cause,
         ", which JSON cannot hold");
  };
  if (value.is_number_float() && !std::isfinite(value.get<double>()))
    refuse(concat("is ", value.get<double>()));
  if (value.is_binary() || value.is_discarded())
    refuse(concat("is a ", value.type_name(), " value"));
  if (value.is_string() && !is_utf8(value.get_ref<const std::string&>()))
    refuse("is text that is not UTF-8");
  if (!value.is_structured()) return;
  check_limit(depth + 1, max_nesting, "levels of nesting");
  const std::size_t length = path.size();
  std::size_t index = 0;
  for (auto item = value.begin(); item != value.end(); ++item, ++index) {
    path += concat("/", value.is_object() ? item.key() : concat(index));
    if (value.is_object() && !is_utf8(item.key())) refuse("has a key that is not UTF-8");
    validate_user(*item, path, depth + 1);
    path.resize(length);
  }
}

// nlohmann's destructor allocates unless its containers are empty.
void dismantle(Json& value) noexcept {
  if (auto* items = value.get_ptr<Json::array_t*>()) {
    for (Json& item : *items) dismantle(item);
    items->clear();
  } else if (auto* members = value.get_ptr<Json::object_t*>()) {
    for (auto& member : *members) dismantle(member.second);
    members->clear();
  }
}

// Containers below `levels` are left empty, since no field of ours lies that deep.
tree::Value value_of(const Json& json, std::size_t levels, tree::Heap& heap) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_float()) return json.get<double>();
  if (json.is_number_unsigned()) return heap.integer(concat(json.get<std::uint64_t>()));
  if (json.is_number()) return json.get<std::int64_t>();
  if (json.is_string()) return heap.text(json.get<std::string>());
  if (!json.is_structured()) return json.is_null() ? tree::Value() : heap.make(tree::Object{});
  const tree::Value container = json.is_array() ? heap.sequence() : heap.dict();
  for (auto item = json.begin(); levels > 0 && item != json.end(); ++item) {
    const tree::Value value = value_of(*item, levels - 1, heap);
    json.is_array() ? heap.append(container, value)
                    : heap.insert(container, heap.text(item.key()), value);
  }
  return container;
}

template <class AnyJson, class AnySnapshot>
AnyJson state_object(const AnySnapshot& snapshot) {
  validate(snapshot);
  return AnyJson::parse(state_object_text(snapshot, " "));
}

template <class AnySnapshot>
AnySnapshot snapshot_from(const Json& json) {
  tree::Heap heap;
  return expect_engine<AnySnapshot>(
      *read_state_object(value_of(json, 2, heap)).named[0].second.snapshot, "an Engine");
}

}  // namespace

std::string dump_user_data(const Json& user) {
  std::string path = "user";
  validate_user(user, path, 1);
  return with_subnormals([&] { return user.dump(); });
}

void parse_user_data(const std::string& text, Json& user) {
  try {
    std::istringstream(text) >> user;
  } catch (...) {
    dismantle(user);
    throw;
  }
}

Contents streams_of_checkpoint(const Json& object) {
  tree::Heap heap(UINT64_MAX);
  const auto user = object.find("user");
  return contents_of(
      read_checkpoint(value_of(object, 4, heap), user == object.end() ? "" : dump_user_data(*user)),
      both_engines);
}

void to_json(nlohmann::json& json, const Snapshot& snapshot) {
  json = state_object<nlohmann::json>(snapshot);
}

void to_json(nlohmann::ordered_json& json, const Snapshot& snapshot) {
  json = state_object<nlohmann::ordered_json>(snapshot);
}

void from_json(const nlohmann::json& json, Snapshot& snapshot) {
  snapshot = snapshot_from<Snapshot>(json);
}

void from_json(const nlohmann::ordered_json& json, Snapshot& snapshot) {
  from_json(Json(json), snapshot);
}

void to_json(nlohmann::json& json, const Snapshot64& snapshot) {
  json = state_object<nlohmann::json>(snapshot);
}

void to_json(nlohmann::ordered_json& json, const Snapshot64& snapshot) {
  json = state_object<nlohmann::ordered_json>(snapshot);
}

void from_json(const nlohmann::json& json, Snapshot64& snapshot) {
  snapshot = snapshot_from<Snapshot64>(json);
}

void from_json(const nlohmann::ordered_json& json, Snapshot64& snapshot) {
  from_json(Json(json), snapshot);
}

}  // namespace twistate
