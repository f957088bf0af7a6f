// A checkpoint's user data, which is strict JSON and passes through as text.
#pragma once

#include <string>
#include <string_view>

#include "twistate/error.h"

namespace twistate {

struct UserData {
  // As nlohmann_json would dump it, except that a number too long for it keeps its digits.
  std::string json;
  std::string canonical;  // what the checksum covers
};

// Empty text is null. Throws Error (`code`) if it is not JSON.
UserData read_user_data(std::string_view text, ErrorCode code);

std::string canonical_string(std::string_view text);
// `text` is UTF-8.
std::string json_string(const std::string& text);

}  // namespace twistate
