#include "formats/io/zip_bounds.h"

#include <optional>

#include "base/byte_order.h"
#include "base/file_marks.h"
#include "base/progress.h"

namespace twistate {
namespace {

constexpr std::size_t end_record_bytes = 22;
// ZIP64's end record and its locator, which come just before.
constexpr std::size_t zip64_bytes = 76;

struct Range {
  std::uint64_t start;
  std::uint64_t end;
};

// An end record says how far its directory lies from the archive's start, and so gives that start.
std::optional<Range> archive_ended_by(const ByteSource& source, std::uint64_t record_at) {
  const std::string record = source.bytes(record_at, end_record_bytes);
  if (record.size() < end_record_bytes) return std::nullopt;
  const std::uint64_t end =
      record_at + end_record_bytes + load_little_endian<std::uint16_t>(&record[20]);
  std::uint64_t directory_bytes = load_little_endian<std::uint32_t>(&record[12]);
  std::uint64_t directory_at = load_little_endian<std::uint32_t>(&record[16]);
  if (record_at >= zip64_bytes && source.bytes(record_at - zip64_bytes, 4) == "PK\x06\x06") {
    const std::string wide = source.bytes(record_at -= zip64_bytes, zip64_bytes);
    directory_bytes = load_little_endian<std::uint64_t>(&wide[40]);
    directory_at = load_little_endian<std::uint64_t>(&wide[48]);
  }
  if (directory_bytes > record_at || directory_at > record_at - directory_bytes) {
    return std::nullopt;
  }
  const std::uint64_t start = record_at - directory_bytes - directory_at;
  return looks_like_zip(source.bytes(start, 4)) ? std::optional(Range{start, end}) : std::nullopt;
}

// The last archive that ends by `end`: right there, before a comment, or before other data.
std::optional<Range> last_archive(const ByteSource& source, std::uint64_t end) {
  for (const std::uint64_t reach : {end_record_bytes, std::size_t{1} << 17, std::size_t{1} << 26}) {
    const std::uint64_t from = end - std::min(end, reach);
    const std::string tail = source.bytes(from, end - from);
    for (auto at = tail.size(); at > 0 && (at = tail.rfind("PK\x05\x06", at - 1)) != tail.npos;) {
      const std::optional<Range> archive = archive_ended_by(source, from + at);
      if (archive && archive->end <= end) return archive;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<ZipPiece> split_archives(const SharedSource& source) {
  std::vector<ZipPiece> pieces;
  for (std::uint64_t end = source->size(); end > 0;) {
    report_progress("finding archives", source->size() - end, source->size());
    const Range archive = last_archive(*source, end).value_or(Range{0, 0});
    if (archive.end < end) pieces.push_back({slice(source, archive.end, end - archive.end), false});
    if (archive.end > 0) {
      pieces.push_back({slice(source, archive.start, archive.end - archive.start), true});
    }
    end = archive.start;
  }
  std::reverse(pieces.begin(), pieces.end());
  return pieces;
}

}  // namespace twistate
