// The checkpoint object of twistate's JSON: named streams and user data.
#pragma once

#include <string>
#include <string_view>

#include "formats/findings.h"
#include "formats/tree/value.h"

namespace twistate {

// Whether it says so, or has the look of one.
bool is_checkpoint(const tree::Value& object);

// `user_json` is the text of its user data, or empty.
Findings read_checkpoint(const tree::Value& object, std::string_view user_json);

// What every checkpoint that we write starts with, and what comes just before its checksum.
std::string checkpoint_opening();
inline constexpr std::string_view checkpoint_closing = ",\n \"checksum\": \"";
void write_checkpoint(const Streams& streams, std::string_view user_json, const ByteSink& sink);

}  // namespace twistate
