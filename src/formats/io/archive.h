// ZIP archives, through libzip. Without it, both calls throw Error (unsupported).
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/io/parts.h"

namespace twistate {

class Archive {
 public:
  virtual ~Archive() = default;

  [[nodiscard]] virtual std::vector<std::string> paths() const = 0;
  // From the directory: equal for equal entries, and empty if the archive has no CRCs.
  [[nodiscard]] virtual std::string digest(const std::string& path) const = 0;
  // Looks for the entry only when it is first used, and then checks it against its CRC unless it is
  // huge. Must not outlive the archive.
  virtual SharedSource entry(std::string path) = 0;
  // The same, for a look at how an entry starts: a large one is neither read through nor checked.
  virtual SharedSource front(const std::string& path) = 0;
};

// Reads the directory and nothing else.
std::unique_ptr<Archive> open_archive(const ByteSource& source, Budget& budget);

struct ArchiveEntry {
  std::string path;
  std::string bytes;
};

// Uncompressed, and the same bytes at any time.
std::string write_archive(const std::vector<ArchiveEntry>& entries);

}  // namespace twistate
