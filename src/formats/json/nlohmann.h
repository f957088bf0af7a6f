// Between a caller's nlohmann::json and our checkpoints.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "twistate/formats.h"

namespace twistate {

// Throws, naming the place, unless JSON can bring all of `user` back.
std::string dump_user_data(const nlohmann::json& user);
// `text` is valid JSON. If memory runs out, `user` is left null.
void parse_user_data(const std::string& text, nlohmann::json& user);

// Only the streams, once the whole object has been checked.
Contents streams_of_checkpoint(const nlohmann::json& object);

}  // namespace twistate
