// Snapshots and text edits that the tests of the formats and of checkpoints share.
#pragma once

#include <string>
#include <string_view>

#include "support/support.h"
#include "twistate/formats.h"

namespace twistate::test {

inline Snapshot only_stream(std::string_view bytes) { return pick_stream(decode(bytes)); }

inline std::string state_file(std::string_view name) {
  return read_fixture("states/" + std::string(name));
}

// The same fields and extras, not just the same stream.
inline bool identical(const Snapshot& a, const Snapshot& b) {
  return a == b && a.dialect == b.dialect && same_fields(a.state, b.state);
}

// Fails the test if there is nothing to replace.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  REQUIRE_MESSAGE(text.find(from) != text.npos, "no ", std::string(from));
  for (std::size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

inline void check_refused(std::string_view bytes, ErrorCode code, std::string_view fragment) {
  check_error(code, fragment, [&] { static_cast<void>(decode(bytes)); });
}

inline void check_undecoded(std::string_view bytes, const LoadOptions& options, ErrorCode code,
                            std::string_view fragment) {
  check_error(code, fragment, [&] { static_cast<void>(decode(bytes, options)); });
}

inline LoadOptions both_engines_in(Format format) { return {format, false, true}; }

// A 64-bit seed, a mid-block position and both spare normals.
inline Snapshot full_snapshot() {
  return {.state = engine_after((std::uint64_t{1} << 63) + 12345, 700).snapshot(),
          .dialect = Dialect::pytorch,
          .spare_normal = -0.7910269524243271,
          .spare_normal_float32 = 0.1F};
}

}  // namespace twistate::test
