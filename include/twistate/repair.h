// Changes one state inside a file of another program, and keeps all else in it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "twistate/export.h"
#include "twistate/formats.h"
#include "twistate/jump.h"
#include "twistate/snapshot.h"

namespace twistate {

struct RepairOptions {
  std::optional<Format> format{};  // detected from the bytes unless set
  // Instead of throwing Error (would_lose_data), leave out a dialect or a spare normal that the
  // place cannot hold.
  bool allow_loss = false;
  // Hears the file's warnings, and that the call waits for another update or cannot lock the file.
  std::function<void(std::string_view message)> notify{};
};

// These take the stream of that name or, if `stream` is empty, the only one. They take turns with
// each other and with the command's updates. The new file is read back, and replaces the old one as
// an AtomicFile does only if that stream has changed and nothing else that a load finds.
//
// What cannot be done so is an Error that names the cause: a state that shares its bytes with
// another, one in compressed data, one of the other engine.

// Moves it on, or back. A spare normal is kept.
TWISTATE_API void advance_in_place(const std::string& path, const Distance& distance,
                                   std::string_view stream = {}, const RepairOptions& options = {});

// Replaces it. Another library's state keeps its dialect, and takes that or a native snapshot.
TWISTATE_API void put_in_place(const std::string& path, const Snapshot& snapshot,
                               std::string_view stream = {}, const RepairOptions& options = {});
TWISTATE_API void put_in_place(const std::string& path, const Snapshot64& snapshot,
                               std::string_view stream = {}, const RepairOptions& options = {});

}  // namespace twistate
