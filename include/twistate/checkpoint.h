// Named streams and your own data, saved as one file so that they can never be out of step.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "twistate/detail/bindings.h"
#include "twistate/export.h"
#include "twistate/files.h"
#include "twistate/json.h"
#include "twistate/snapshot.h"

namespace twistate {

// NOLINTNEXTLINE(bugprone-exception-escape): the check misreads nlohmann::json's constructor
struct TWISTATE_API Checkpoint {
  Streams streams{};
  nlohmann::json user{};
  Streams64 streams64{};  // MT19937-64; no name may be in both maps

  // Both throw Error (not_found), listing the streams, if there is none of that name, and Error
  // (unsupported) if it is of the other engine.
  [[nodiscard]] const Snapshot& stream(std::string_view name) const;
  [[nodiscard]] const Snapshot64& stream64(std::string_view name) const;
};

// Writing refuses what JSON cannot bring back: NaN, infinity or binary values in `user`, and text
// that is not UTF-8. Stream names must not be empty. Saves are guarded and atomic, as in files.h.
TWISTATE_API void save(const std::string& path, const Checkpoint& checkpoint);
TWISTATE_API void save(const std::string& path, const Checkpoint& checkpoint,
                       const SaveOptions& options);
[[nodiscard]] TWISTATE_API std::string encode(const Checkpoint& checkpoint);

// Any format that load reads, and both engines; `user` is null unless it is a checkpoint. A binary
// one's arrays of numbers and bookmarks are left to CheckpointReader. nlohmann_json rounds integers
// beyond 64 bits, which load keeps. To compare files, use load too: it has their other generators.
[[nodiscard]] TWISTATE_API Checkpoint load_checkpoint(const std::string& path,
                                                      const LoadOptions& options = {});
[[nodiscard]] TWISTATE_API Checkpoint decode_checkpoint(std::string_view bytes,
                                                        const LoadOptions& options = {});

TWISTATE_API void to_json(nlohmann::json& json, const Checkpoint& checkpoint);
TWISTATE_API void from_json(const nlohmann::json& json, Checkpoint& checkpoint);

}  // namespace twistate

TWISTATE_DETAIL_BINDS(Checkpoint, &Checkpoint::streams, &Checkpoint::user);
