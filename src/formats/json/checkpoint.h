// The checkpoint object of twistate's JSON: named streams and user data.
#pragma once

#include <string>
#include <string_view>

#include "formats/findings.h"
#include "formats/tree/value.h"

namespace twistate {

void validate_stream_name(std::string_view name, ErrorCode code);

// Whether it says so, or has the look of one.
bool is_checkpoint(const tree::Value& object);

// `user_json` is the text of its user data, or empty.
Findings read_checkpoint(const tree::Value& object, std::string_view user_json);
// The checksum of what that gave, if `stream` were `snapshot`.
std::uint64_t checksum_with(const Findings& checkpoint, std::string_view stream,
                            const EitherSnapshot& snapshot);

// Whether `text` starts as a checkpoint that we write.
bool opens_as_checkpoint(std::string_view text);
// What comes just before its checksum.
inline constexpr std::string_view checkpoint_closing = ",\n \"checksum\": \"";
void write_checkpoint(const AllStreams& all, std::string_view user_json, const ByteSink& sink);

}  // namespace twistate
