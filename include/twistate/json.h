// nlohmann_json conversions, for keeping a state inside a document of your own:
//
//   document["rng"] = rng;
//   document["rng"].get_to(rng);
//
// The object is that of a JSON state file, checksum included. from_json throws Error, and leaves
// its target as it was, if the object is damaged, invalid or of the other engine.
#pragma once

#include <nlohmann/json.hpp>

#include "twistate/engine.h"
#include "twistate/error.h"
#include "twistate/export.h"
#include "twistate/snapshot.h"

#if TWISTATE_CXX20
#include <concepts>

#include "twistate/batches.h"
#include "twistate/crop.h"
#include "twistate/log_transform.h"
#endif

namespace twistate {

TWISTATE_API void to_json(nlohmann::json& json, const Snapshot& snapshot);
TWISTATE_API void to_json(nlohmann::ordered_json& json, const Snapshot& snapshot);
TWISTATE_API void from_json(const nlohmann::json& json, Snapshot& snapshot);
TWISTATE_API void from_json(const nlohmann::ordered_json& json, Snapshot& snapshot);

// A State or an Engine cannot hold a spare normal or R's old sample kind, so an object with one is
// Error (would_lose_data). get<Snapshot>().state takes the words alone.
template <class Json>
void to_json(Json& json, const State& state) {
  json = Snapshot{state};
}

template <class Json>
void from_json(const Json& json, State& state) {
  const auto snapshot = json.template get<Snapshot>();
  if (snapshot != Snapshot{snapshot.state}) {
    throw Error(ErrorCode::would_lose_data,
                "the object has a spare normal or R's old sample kind, and only its words would be "
                "kept; read it as a Snapshot");
  }
  state = snapshot.state;
}

template <class Json>
void to_json(Json& json, const Engine& engine) {
  json = engine.snapshot();
}

template <class Json>
void from_json(const Json& json, Engine& engine) {
  engine.restore(json.template get<State>());
}

TWISTATE_API void to_json(nlohmann::json& json, const Snapshot64& snapshot);
TWISTATE_API void to_json(nlohmann::ordered_json& json, const Snapshot64& snapshot);
TWISTATE_API void from_json(const nlohmann::json& json, Snapshot64& snapshot);
TWISTATE_API void from_json(const nlohmann::ordered_json& json, Snapshot64& snapshot);

template <class Json>
void to_json(Json& json, const State64& state) {
  json = Snapshot64{state};
}

template <class Json>
void from_json(const Json& json, State64& state) {
  state = json.template get<Snapshot64>().state;
}

template <class Json>
void to_json(Json& json, const Engine64& engine) {
  json = engine.snapshot();
}

template <class Json>
void from_json(const Json& json, Engine64& engine) {
  engine.restore(json.template get<State64>());
}

#if TWISTATE_CXX20
// Option structs are objects under their field names, and an absent key takes its default; a
// BatchPosition needs all of its keys. An unknown key or a bad value is an Error that names it.
// BatchOptions may be incomplete: they are checked when batches are made from them.
TWISTATE_API void to_json(nlohmann::json& json, const CropOptions& options);
TWISTATE_API void to_json(nlohmann::json& json, const BatchOptions& options);
TWISTATE_API void to_json(nlohmann::json& json, const BatchPosition& position);
TWISTATE_API void to_json(nlohmann::json& json, const LogOptions& options);
TWISTATE_API void from_json(const nlohmann::json& json, CropOptions& options);
TWISTATE_API void from_json(const nlohmann::json& json, BatchOptions& options);
TWISTATE_API void from_json(const nlohmann::json& json, BatchPosition& position);
TWISTATE_API void from_json(const nlohmann::json& json, LogOptions& options);

namespace detail {
template <class T>
concept JsonRecord = std::same_as<T, CropOptions> || std::same_as<T, BatchOptions> ||
    std::same_as<T, BatchPosition> || std::same_as<T, LogOptions>;
}  // namespace detail

template <detail::JsonRecord Record>
void to_json(nlohmann::ordered_json& json, const Record& record) {
  json = nlohmann::json(record);
}

template <detail::JsonRecord Record>
void from_json(const nlohmann::ordered_json& json, Record& record) {
  from_json(nlohmann::json(json), record);
}
#endif

}  // namespace twistate
