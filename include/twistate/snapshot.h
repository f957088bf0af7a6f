// A State together with what a dialect keeps beside it.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "twistate/export.h"
#include "twistate/state.h"

namespace twistate {

// Whose seeding rules and samplers a stream belongs to.
enum class Dialect { native, pytorch, numpy, numpy_generator, cpython, r };

// R's `sample.kind`: "Rejection" since R 3.6, "Rounding" before.
enum class SampleKind { rejection, rounding };

struct Snapshot {
  State state{};
  Dialect dialect = Dialect::native;
  std::optional<double> spare_normal{};            // pytorch, numpy and cpython
  std::optional<float> spare_normal_float32{};     // pytorch
  SampleKind sample_kind = SampleKind::rejection;  // r
};

// No dialect runs on MT19937-64, so it has no extras.
struct Snapshot64 {
  State64 state{};
};

// Snapshots by name, as a file or a checkpoint holds them.
using Streams = std::map<std::string, Snapshot, std::less<>>;
using Streams64 = std::map<std::string, Snapshot64, std::less<>>;

// Throws Error (invalid_state) if the state is invalid, a spare normal is not finite, an enumerator
// is out of range, or an extra is set that the dialect does not have.
TWISTATE_API void validate(const Snapshot& snapshot);
inline void validate(const Snapshot64& snapshot) { validate(snapshot.state); }

// True for the same stream with the same extras, to the bit. The dialect is a label and is ignored.
TWISTATE_API bool operator==(const Snapshot& a, const Snapshot& b) noexcept;
inline bool operator==(const Snapshot64& a, const Snapshot64& b) noexcept {
  return a.state == b.state;
}
#if !TWISTATE_CXX20
inline bool operator!=(const Snapshot& a, const Snapshot& b) noexcept { return !(a == b); }
inline bool operator!=(const Snapshot64& a, const Snapshot64& b) noexcept { return !(a == b); }
#endif

// "native", "pytorch", "numpy", "numpy-generator", "cpython" or "r".
TWISTATE_API std::string_view to_string(Dialect dialect) noexcept;
// "rejection" or "rounding".
TWISTATE_API std::string_view to_string(SampleKind kind) noexcept;

// The inverses of to_string. An unknown name is an Error that lists the choices.
TWISTATE_API Dialect parse_dialect(std::string_view name);
TWISTATE_API SampleKind parse_sample_kind(std::string_view name);

}  // namespace twistate
