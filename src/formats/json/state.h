// The state object of twistate's JSON, which docs/json.md defines.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/findings.h"
#include "formats/tree/value.h"

namespace twistate {

bool claims_our_format(const tree::Dict& object);
bool claims_wide_engine(const tree::Dict& object);
// Whether `object` says that it is one or, saying nothing, has the fields of one.
bool is_state_object(const tree::Dict& object);
bool is_state_key(std::string_view key);

// Checks that it is an object, and "format" and "version" if they are there.
const tree::Dict& check_header(const tree::Value& object);
// Checks "checksum", if it is there. `advice` ends the message.
void check_checksum(const tree::Dict& object, std::uint64_t checksum, std::string_view advice = {});
std::string checksum_text(std::uint64_t checksum);
void warn_of_unknown_key(Findings& found, const tree::Value& key);

// One finding, with a warning for each unknown key.
Findings read_state_object(const tree::Value& object);
// Empty unless `object` is a valid state and no more.
std::optional<Finding> plain_state_object(const tree::Value& object);

// What every state object and checkpoint that we write starts with.
std::string header_text(std::uint32_t version);
// Whether `text` starts as a state object that we write.
bool opens_as_state(std::string_view text);
// `separator` goes between the groups of fields.
std::string state_object_text(const Snapshot& snapshot, std::string_view separator);
std::string state_object_text(const Snapshot64& snapshot, std::string_view separator);

}  // namespace twistate
