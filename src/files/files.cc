#include "twistate/files.h"

#include <sys/stat.h>

#include <optional>

#include "files/descriptor.h"
#include "files/file_source.h"
#include "files/load.h"
#include "files/paths.h"
#include "files/save.h"
#include "formats/checkpoint/reader.h"
#include "formats/pick.h"
#include "formats/replacing.h"

namespace twistate {
namespace {

void check_overwrite(const std::string& path, Replacement replacement) {
  naming_file(path, [&] {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        descriptor_named(follow_links(path))) {
      return;
    }
    std::string loss = "everything in it but the Mersenne Twister states";
    try {
      if (!would_lose_by_replacing(*open_source(path), replacement)) return;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::not_found) return;
      loss = error.code() == ErrorCode::would_lose_data
                 ? error.what()
                 : concat("what twistate cannot read in it (", error.what(), ")");
    }
    fail(ErrorCode::would_lose_data, "replacing it would lose ", loss,
         "; write to another file, or allow the loss (--allow-loss); 'advance --in-place' and "
         "'put' change one state and keep the rest");
  });
}

// Reads no more of a binary checkpoint than that stream.
template <class AnySnapshot>
AnySnapshot load_one(const std::string& path, std::string_view stream, LoadOptions options) {
  options.allow_streams64 = true;
  return naming_file(path, [&]() -> AnySnapshot {
    const SharedSource file = open_source(path);
    if (!stream.empty() && options.format.value_or(Format::safetensors) == Format::safetensors &&
        checkpoint::is_ours(file->head(checkpoint::checksum_at))) {
      return checkpoint::Reader(file).stream_of<AnySnapshot>(stream, "load_snapshot");
    }
    const Contents contents = decode(*file, options, Warnings::unheard);
    const auto& candidates = streams_in<AnySnapshot>(contents);
    if (stream.empty() && candidates.size() == 1) return candidates.begin()->second;
    return pick<AnySnapshot>(contents, stream, "load_snapshot");
  });
}

}  // namespace

Contents read_file(const std::string& path, const LoadOptions& options, Warnings warnings) {
  Contents contents =
      naming_file(path, [&] { return decode(*open_source(path), options, warnings); });
  for (std::string& warning : contents.warnings) warning = concat(printable(path), ": ", warning);
  return contents;
}

Contents load(const std::string& path, const LoadOptions& options) {
  return read_file(path, options, Warnings::heard);
}

Snapshot load_snapshot(const std::string& path, std::string_view stream,
                       const LoadOptions& options) {
  return load_one<Snapshot>(path, stream, options);
}

Snapshot64 load_snapshot64(const std::string& path, std::string_view stream,
                           const LoadOptions& options) {
  return load_one<Snapshot64>(path, stream, options);
}

Contents detail::load_unheard(const std::string& path, const LoadOptions& options) {
  return read_file(path, options, Warnings::unheard);
}

Contents detail::decode_unheard(std::string_view bytes, const LoadOptions& options) {
  return decode(MemorySource(bytes), options, Warnings::unheard);
}

void check_overwrite(const std::string& path) { check_overwrite(path, Replacement::states); }

void save_pieces(const std::string& path, const SaveOptions& options,
                 const std::function<void(const ByteSink&)>& produce, Replacement replacement) {
  std::optional<AtomicFile> file;
  bool is_writing = false;
  try {
    produce([&](std::string_view piece) {
      is_writing = true;
      if (!file) {
        if (!options.allow_loss) check_overwrite(path, replacement);
        file.emplace(path);
      }
      file->write(piece);
      is_writing = false;
    });
  } catch (const Error& error) {
    if (is_writing) throw;  // the file has been named
    fail(error.code(), printable(path), ": ", error.what());
  }
  if (file) file->commit();
}

void save(const std::string& path, const State& state, const SaveOptions& options) {
  save(path, Snapshot{state}, options);
}

void save(const std::string& path, const Snapshot& snapshot, const SaveOptions& options) {
  save_pieces(path, options, [&](const ByteSink& sink) { sink(encode(snapshot, options)); });
}

void save(const std::string& path, const State64& state, const SaveOptions& options) {
  save(path, Snapshot64{state}, options);
}

void save(const std::string& path, const Snapshot64& snapshot, const SaveOptions& options) {
  save_pieces(path, options, [&](const ByteSink& sink) { sink(encode(snapshot, options)); });
}

void save(const std::string& path, const Contents& contents, const SaveOptions& options) {
  const bool has_arrays = options.format == Format::safetensors && !contents.arrays.empty();
  save_pieces(
      path, options, [&](const ByteSink& sink) { encode(contents, sink, options); },
      has_arrays ? Replacement::binary_checkpoint : Replacement::states);
}

}  // namespace twistate
