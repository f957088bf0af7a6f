// The two objects of twistate's JSON: a state and a checkpoint.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "twistate/formats.h"

namespace twistate {

using Json = nlohmann::json;

// Whether `object` says that it is ours or, saying nothing, has the fields of a state.
bool claims_our_format(const Json& object);
bool is_state_object(const Json& object);

// Checks "format" and "version", if they are there.
void check_header(const Json& object);
// Checks "checksum", if it is there. `advice` ends the message.
void check_checksum(const Json& object, std::uint64_t checksum, std::string_view advice = {});
std::string checksum_text(std::uint64_t checksum);

bool is_state_key(std::string_view key);
void warn_of_unknown_key(std::string_view key, std::vector<std::string>& warnings);

Snapshot read_state_object(const Json& object, std::vector<std::string>& warnings);
// The same, with the stream named in any Error.
void add_stream(Streams& streams, const std::string& name, const Json& object,
                std::vector<std::string>& warnings);

// `separator` goes between the groups of fields.
void append_state_object(std::string& text, const Snapshot& snapshot, std::string_view separator);

// Throws unless JSON can bring all of this back.
void validate_checkpoint(const Streams& streams, const Json& user);
std::uint64_t checksum_of(const Streams& streams, const Json& user);

// Checks all of a checkpoint object but the streams, which were read already. Returns its user
// data.
const Json& check_checkpoint(const Json& object, const Streams& streams);
void write_checkpoint(const Streams& streams, const Json& user, const ByteSink& sink);

}  // namespace twistate
