// Snapshots to and from files. Every Error and warning names the file.
// A std::filesystem::path converts to the `path` parameters by itself.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "twistate/export.h"
#include "twistate/formats.h"
#include "twistate/snapshot.h"

namespace twistate {

// As decode. Reads only the parts that it needs of a torch.save file; pipes and /dev/stdin work.
// A missing file is Error (not_found).
[[nodiscard]] TWISTATE_API Contents load(const std::string& path, const LoadOptions& options = {});

// The stream with that name or, if `stream` is empty, the engine's only one. The file may hold both
// engines, whatever the options. Of a binary checkpoint, only a stream that is named is read.
// These drop the warnings, so open a file that another program wrote with load.
[[nodiscard]] TWISTATE_API Snapshot load_snapshot(const std::string& path,
                                                  std::string_view stream = {},
                                                  const LoadOptions& options = {});
[[nodiscard]] TWISTATE_API Snapshot64 load_snapshot64(const std::string& path,
                                                      std::string_view stream = {},
                                                      const LoadOptions& options = {});

// Not part of the API: load and decode for a binding whose result has no place for warnings. They
// refuse what load_snapshot refuses.
namespace detail {
[[nodiscard]] TWISTATE_API Contents load_unheard(const std::string& path,
                                                 const LoadOptions& options);
[[nodiscard]] TWISTATE_API Contents decode_unheard(std::string_view bytes,
                                                   const LoadOptions& options);
}  // namespace detail

// Throws Error (would_lose_data) if there is a file at `path` that a state file must not replace: a
// ZIP, a pickle, other binary data or a document with states in it, if that holds more than states
// of the two engines or cannot be read. One of our own checkpoints passes without being read,
// unless it has arrays.
TWISTATE_API void check_overwrite(const std::string& path);

// As encode, through an AtomicFile, and after check_overwrite unless the loss is allowed. Of a
// Contents, only the streams, the user data, the arrays and the labels are written.
TWISTATE_API void save(const std::string& path, const State& state,
                       const SaveOptions& options = {});
TWISTATE_API void save(const std::string& path, const Snapshot& snapshot,
                       const SaveOptions& options = {});
TWISTATE_API void save(const std::string& path, const State64& state,
                       const SaveOptions& options = {});
TWISTATE_API void save(const std::string& path, const Snapshot64& snapshot,
                       const SaveOptions& options = {});
TWISTATE_API void save(const std::string& path, const Contents& contents,
                       const SaveOptions& options = {});

// Replaces a file whole or not at all, whenever the process is killed and however many write at
// once. The bytes go to a temporary file in the same folder, which commit() flushes to the disk and
// renames. The old file's permissions are kept and symbolic links are followed.
//
// Pipes, devices and /dev/stdout cannot be replaced, so they are written as the bytes arrive.
class TWISTATE_API AtomicFile {
 public:
  // Throws Error (io) at once if the file or its folder cannot be written.
  explicit AtomicFile(const std::string& path);
  // Without a commit, leaves the old file as it was.
  ~AtomicFile();

  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  // Buffered. Both throw Error (io), after which the file is abandoned and further calls throw.
  void write(std::string_view bytes);
  void commit();

 private:
  class Writer;
  std::unique_ptr<Writer> writer_;
};

}  // namespace twistate
