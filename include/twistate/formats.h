// Snapshots to and from bytes, in our own formats and those of other libraries. Opens no files.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "twistate/arrays.h"
#include "twistate/detail/bindings.h"
#include "twistate/export.h"
#include "twistate/snapshot.h"

#if TWISTATE_CXX20
#include <span>
#endif

namespace twistate {

enum class Format {
  json,         // twistate's own: a state or a checkpoint
  pytorch,      // the 5056 bytes of torch.get_rng_state()
  pt,           // a torch.save file
  pickle,       // a Python pickle; read only
  numpy,        // NumPy's state, as JSON or as Python prints it
  cpython,      // random.getstate(), as JSON or as Python prints it
  r,            // .Random.seed, from write, dput or print
  libstdcxx,    // either engine as libstdc++ writes it: a block of words and a position
  std,          // either engine as the standard, libc++ and Boost write it: a block of words
  gsl,          // gsl_rng_fwrite
  portable,     // to_bytes; several records end to end are read too
  octave,       // Octave's rand("twister"): 624 words, then 625 minus the position
  safetensors,  // twistate's binary checkpoint; other programs' files are read too
  rds,          // R's saveRDS and serialize; read only
  rdata,        // R's save and save.image; read only
  npy,          // np.save; read only
  npz,          // np.savez; read only
};

struct FormatInfo {
  Format format;
  std::string_view name;
  bool is_binary;
  bool holds_names;  // and so several streams
  bool is_writable;
  bool writes_streams64;  // MT19937-64 states; more formats are read with them
};

#if TWISTATE_CXX20
// Every format, in the order of Format.
TWISTATE_API std::span<const FormatInfo> all_formats();
#endif

// The enumerator's name, except that libstdcxx is "libstdc++".
TWISTATE_API std::string_view to_string(Format format) noexcept;
// The inverse of to_string. An unknown name is an Error that lists the choices.
TWISTATE_API Format parse_format(std::string_view name);

// The most streams that one file may hold.
inline constexpr std::size_t max_streams = 1'000'000;

// The name of the stream in a file that holds a lone state.
inline constexpr std::string_view default_stream = "default";

struct SaveOptions {
  Format format = Format::json;
  // Instead of throwing Error (would_lose_data), drop a spare normal, R's sample kind, user data
  // or arrays that the format cannot hold, and replace a file that holds more than states. The
  // words that follow are never altered.
  bool allow_loss = false;
};

struct LoadOptions {
  std::optional<Format> format{};  // detected from the bytes unless set
  bool allow_no_streams = false;   // a file without a state of either engine is no error
  // The caller looks at `streams64`. Otherwise a file that needs it is Error (unsupported), so that
  // no program takes `streams` for all that there is.
  bool allow_streams64 = false;
  // If set, a binary checkpoint's arrays are neither read nor checked, but for this stream. The
  // text is not copied, so it must outlive the load.
  std::string_view wanted_stream{};
};

inline constexpr LoadOptions both_engines{std::nullopt, false, true};

// A generator state that a file holds but twistate cannot continue, such as a GPU's or PCG64's.
struct UnsupportedEntry {
  std::string name;
  std::string reason;  // a printable clause: "it is the state of PCG64, not MT19937"
};

// What it takes to compare such a state.
struct OtherState {
  std::string generator;  // "GPU", or the library's name for it, such as "PCG64"
  // The library's own fields, such as "seed" and "offset", with numbers in decimal.
  std::map<std::string, std::string, std::less<>> fields{};

  friend bool operator==(const OtherState& a, const OtherState& b) {
    return a.generator == b.generator && a.fields == b.fields;
  }
  friend bool operator!=(const OtherState& a, const OtherState& b) { return !(a == b); }
};

// A part of a file that may hold a state, but could not be read.
struct UnreadPart {
  std::string reason;  // a printable clause
  // Within one release, equal for parts with equal contents. Empty if not even that is known.
  std::string digest{};
};

// What a file holds.
struct Contents {
  Format format = Format::json;
  Streams streams{};
  std::vector<UnsupportedEntry> unsupported{};
  std::vector<std::string> warnings{};  // printable; what was assumed where the file did not say
  bool lone_state = false;              // one state without a name, held as default_stream
  std::string user_json{};              // a checkpoint's user data as JSON text; empty if none
  // The unsupported entries by name, and any states in the user data.
  std::map<std::string, OtherState, std::less<>> others{};
  std::map<std::string, UnreadPart, std::less<>> unread{};
  bool holds_more = false;  // the file has anything besides its streams and `user_json`
  Streams64 streams64{};    // MT19937-64; no name is in both maps
  StoredArrays arrays{};    // of a binary checkpoint; CheckpointReader gives their elements
  Labels labels{};
  // "gzip", "bzip2", "xz", "lzma" or "zlib" if `format` is wrapped in that; `holds_more` is then
  // set.
  std::string compression{};
};

// Every stream of the result is valid. Throws if the bytes are damaged or ambiguous. Without
// allow_no_streams only a checkpoint may have no stream, and a file with nothing but
// unsupported entries gives Error (unsupported), naming them.
[[nodiscard]] TWISTATE_API Contents decode(std::string_view bytes, const LoadOptions& options = {});

// The stream with that name or, if `name` is empty, the only one. Otherwise throws an Error that
// lists the streams, or says why the entry of that name is unsupported or of the other engine.
[[nodiscard]] TWISTATE_API const Snapshot& pick_stream(const Contents& contents,
                                                       std::string_view name = {});
[[nodiscard]] TWISTATE_API const Snapshot64& pick_stream64(const Contents& contents,
                                                           std::string_view name = {});

// Text formats end with a newline. Throws if the snapshot is invalid or the format cannot hold it.
// Only json, safetensors, portable, libstdcxx and std hold MT19937-64, whatever loss is allowed.
[[nodiscard]] TWISTATE_API std::string encode(const Snapshot& snapshot,
                                              const SaveOptions& options = {});
[[nodiscard]] TWISTATE_API std::string encode(const Snapshot64& snapshot,
                                              const SaveOptions& options = {});

// Takes the pieces of an encoding in order.
using ByteSink = std::function<void(std::string_view)>;

// Encodes the streams, user data, arrays and labels of `contents`: as one state if it is a lone
// state, else under their names. Only json, safetensors and pt hold names; the other formats take
// exactly one stream. Whatever is refused is refused before the first piece, but for damage in the
// file that an array is copied from. A checkpoint is never held in memory whole.
TWISTATE_API void encode(const Contents& contents, const ByteSink& sink,
                         const SaveOptions& options = {});

// A whole snapshot of either engine in a fixed size, for MPI messages and HDF5 attributes:
// versioned, checksummed and the same on every machine.
inline constexpr std::size_t portable_size = 2552;
using PortableBytes = std::array<std::byte, portable_size>;

// None allocates. All throw if the snapshot is invalid, and the readers if the bytes are damaged or
// those of the other engine.
[[nodiscard]] TWISTATE_API PortableBytes to_bytes(const Snapshot& snapshot);
[[nodiscard]] TWISTATE_API PortableBytes to_bytes(const Snapshot64& snapshot);
[[nodiscard]] TWISTATE_API Snapshot from_bytes(const std::byte* bytes, std::size_t size);
[[nodiscard]] TWISTATE_API Snapshot64 from_bytes64(const std::byte* bytes, std::size_t size);
#if TWISTATE_CXX20
[[nodiscard]] inline Snapshot from_bytes(std::span<const std::byte> bytes) {
  return from_bytes(bytes.data(), bytes.size());
}
[[nodiscard]] inline Snapshot64 from_bytes64(std::span<const std::byte> bytes) {
  return from_bytes64(bytes.data(), bytes.size());
}
#endif

}  // namespace twistate

TWISTATE_DETAIL_BINDS(LoadOptions, &LoadOptions::format);
TWISTATE_DETAIL_BINDS(Contents, &Contents::format, &Contents::streams, &Contents::unsupported,
                      &Contents::warnings, &Contents::lone_state, &Contents::user_json);
