// nlohmann_json conversions, for keeping a state inside a document of your own:
//
//   document["rng"] = rng;
//   document["rng"].get_to(rng);
//
// The object is that of a JSON state file, checksum included. from_json throws Error, and leaves
// its target as it was, if the object is damaged or the state invalid.
#pragma once

#include <nlohmann/json.hpp>

#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/snapshot.h"

namespace twistate {

TWISTATE_API void to_json(nlohmann::json& json, const Snapshot& snapshot);
TWISTATE_API void to_json(nlohmann::ordered_json& json, const Snapshot& snapshot);
TWISTATE_API void from_json(const nlohmann::json& json, Snapshot& snapshot);
TWISTATE_API void from_json(const nlohmann::ordered_json& json, Snapshot& snapshot);

// A State or an Engine takes the words alone: a dialect's extras need a Snapshot.
template <class Json>
void to_json(Json& json, const State& state) {
  json = Snapshot{state};
}

template <class Json>
void from_json(const Json& json, State& state) {
  state = json.template get<Snapshot>().state;
}

template <class Json>
void to_json(Json& json, const Engine& engine) {
  json = engine.snapshot();
}

template <class Json>
void from_json(const Json& json, Engine& engine) {
  engine.restore(json.template get<State>());
}

}  // namespace twistate
