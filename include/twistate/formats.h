// Snapshots to and from bytes, in our own formats and those of other libraries. Opens no files.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "twistate/export.h"
#include "twistate/snapshot.h"

namespace twistate {

enum class Format {
  json,       // twistate's own: a state or a checkpoint
  pytorch,    // the 5056 bytes of torch.get_rng_state()
  pt,         // a torch.save file
  pickle,     // a Python pickle; read only
  numpy,      // NumPy's state, as JSON or as Python prints it
  cpython,    // random.getstate(), as JSON or as Python prints it
  r,          // .Random.seed, from write, dput or print
  libstdcxx,  // std::mt19937 as libstdc++ writes it: 624 words and a position
  std,        // std::mt19937 as the standard, libc++ and Boost write it: 624 words
  gsl,        // gsl_rng_fwrite
  portable,   // to_bytes
};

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
  // Drop a spare normal, R's sample kind or user data that the format cannot hold, instead of
  // throwing Error (would_lose_data). The words that follow are never altered.
  bool allow_loss = false;
};

struct LoadOptions {
  std::optional<Format> format{};  // detected from the bytes unless set
};

// A generator state that a file holds but twistate cannot continue, such as a GPU's or PCG64's.
struct UnsupportedEntry {
  std::string name;
  std::string reason;  // a printable clause: "it is the state of PCG64, not MT19937"
};

// What a file holds.
struct Contents {
  Format format = Format::json;
  Streams streams{};
  std::vector<UnsupportedEntry> unsupported{};
  std::vector<std::string> warnings{};  // printable; what was assumed where the file did not say
  bool lone_state = false;              // one state without a name, held as default_stream
  std::string user_json{};              // a checkpoint's user data as JSON text; empty if none
};

// Every stream of the result is valid, and only a JSON checkpoint may have none. Throws if the
// bytes are damaged, ambiguous or hold no generator state; a file with nothing but unsupported
// entries gives Error (unsupported), naming them.
[[nodiscard]] TWISTATE_API Contents decode(std::string_view bytes, const LoadOptions& options = {});

// The stream with that name or, if `name` is empty, the only one. Otherwise throws an Error that
// lists the streams, or says why the entry of that name is unsupported.
[[nodiscard]] TWISTATE_API const Snapshot& pick_stream(const Contents& contents,
                                                       std::string_view name = {});

// Text formats end with a newline. Throws if the snapshot is invalid or the format cannot hold it.
[[nodiscard]] TWISTATE_API std::string encode(const Snapshot& snapshot,
                                              const SaveOptions& options = {});

// Takes the pieces of an encoding in order.
using ByteSink = std::function<void(std::string_view)>;

// Encodes the streams and user data of `contents`: as one state if it is a lone state, else under
// their names. Only json and pt hold names; the other formats take exactly one stream. Whatever is
// refused is refused before the first piece, and JSON is never held in memory whole.
TWISTATE_API void encode(const Contents& contents, const ByteSink& sink,
                         const SaveOptions& options = {});

// A whole snapshot in a fixed size, for MPI messages and HDF5 attributes: versioned, checksummed
// and the same on every machine.
inline constexpr std::size_t portable_size = 2552;
using PortableBytes = std::array<std::byte, portable_size>;

// Neither allocates. Both throw if the snapshot is invalid, and from_bytes if the bytes are
// damaged.
[[nodiscard]] TWISTATE_API PortableBytes to_bytes(const Snapshot& snapshot);
[[nodiscard]] TWISTATE_API Snapshot from_bytes(std::span<const std::byte> bytes);

}  // namespace twistate
