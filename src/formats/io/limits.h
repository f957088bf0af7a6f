// How much a file may ask of us. docs/formats.md states these; max_streams is in formats.h.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/fail.h"
#include "twistate/formats.h"

namespace twistate {

// Our own JSON is read piece by piece, and has room for max_streams however it is indented.
inline constexpr std::uint64_t max_json_bytes = std::uint64_t{32} << 30;
// Input that must be held whole: a pipe, or UTF-16 text.
inline constexpr std::uint64_t max_buffered_bytes = std::uint64_t{2} << 30;
// Other libraries' text and JSON, and a checkpoint's user data.
inline constexpr std::uint64_t max_text_bytes = std::uint64_t{1} << 30;
// The text of R and of C++, which holds one state.
inline constexpr std::uint64_t max_number_list_bytes = std::uint64_t{1} << 20;
// Any other text, which is searched for engines' words.
inline constexpr std::uint64_t max_searched_bytes = std::uint64_t{256} << 20;
// The values of a pickle, or of text that is not a checkpoint.
inline constexpr std::uint64_t max_heap_bytes = std::uint64_t{4} << 30;
// What an xz stream may ask for. The highest preset needs 65 MiB.
inline constexpr std::uint64_t max_decoder_bytes = std::uint64_t{256} << 20;
inline constexpr std::size_t max_wrappers = 4;
inline constexpr std::size_t max_nesting = 200;
inline constexpr std::size_t max_name_bytes = 4096;
inline constexpr std::size_t max_array_name_bytes = 1024;
inline constexpr std::size_t max_array_dimensions = 32;

// Throws Error (limit_exceeded): "more than <limit> <what>, which is the limit".
inline void check_limit(std::uint64_t count, std::uint64_t limit, const char* what) {
  if (count > limit) [[unlikely]] {
    fail(ErrorCode::limit_exceeded, "more than ", limit, " ", what, ", which is the limit");
  }
}

}  // namespace twistate
