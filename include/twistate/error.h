// The one way that twistate fails. Unless it says otherwise, a call that throws Error has changed
// nothing: no word is drawn, and no generator or file is altered.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "twistate/export.h"

namespace twistate {

enum class ErrorCode {
  invalid_argument = 1,  // a parameter is outside its domain
  invalid_state = 2,     // the fields do not describe an MT19937 stream
  invalid_format = 3,    // the bytes are damaged, cut short or in no known format
  unsupported = 4,       // well formed, but another generator, a newer version or a missing feature
  not_found = 5,         // no such file or stream
  io = 6,                // the operating system refused a read or a write
  limit_exceeded = 7,    // beyond a documented limit on size, nesting or count
  would_lose_data = 8,   // the target cannot hold all of the snapshot
};

// what() names the file, the field and the cause, as far as each applies.
class TWISTATE_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

// `text` with control characters and malformed UTF-8 written as \xNN. Stream names come from files,
// so pass them through this before printing them. Error messages are already printable.
TWISTATE_API std::string printable(std::string_view text);

}  // namespace twistate
