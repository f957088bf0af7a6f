// ZIP archives, through libzip. Without it, both calls throw Error (unsupported).
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/io/sources.h"

namespace twistate::python {

class Archive {
 public:
  virtual ~Archive() = default;

  // The folder, with its slash, of the first entry called `name` at the top or one level down.
  [[nodiscard]] virtual std::optional<std::string> folder_of(std::string_view name) const = 0;
  [[nodiscard]] virtual bool has(const std::string& path) const = 0;
  // Looks for the entry only when it is first used, and then checks it against its CRC unless it is
  // huge. Must not outlive the archive.
  virtual SharedSource entry(std::string path) = 0;
};

// Reads the directory and nothing else.
std::unique_ptr<Archive> open_archive(const ByteSource& source, Budget& budget);

struct ArchiveEntry {
  std::string path;
  std::string bytes;
};

// Uncompressed, and the same bytes at any time.
std::string write_archive(const std::vector<ArchiveEntry>& entries);

}  // namespace twistate::python
