#include "result_guard.h"

#include <algorithm>
#include <array>

#include "base/damaged_data.h"
#include "base/file_marks.h"
#include "file_head.h"
#include "output.h"
#include "streams.h"
#include "traces.h"

namespace twistate::cli {
namespace {

// The marks of zlib and lzma are so short that raw values start with them too, as 93 does.
bool starts_compressed(std::string_view head) {
  constexpr std::size_t too_short_to_tell = 32;
  const std::string_view codec = compression_of(head);
  if (codec != "zlib" && codec != "lzma") return !codec.empty();
  if (head.size() < too_short_to_tell) return false;
  // The upper half of the dictionary's size.
  if (codec == "lzma" && head[3] == 0 && head[4] == 0) return false;
  try {
    static_cast<void>(decode(head));
  } catch (const Error& error) {
    return !is_damaged_data(error);
  }
  return true;
}

// As save() starts a file, or saveRDS(): the encoding, then version 2 or 3.
bool looks_like_r_file(std::string_view head) {
  using namespace std::string_view_literals;
  const auto has_version_after = [&](std::string_view mark) {
    return head.starts_with(mark) && head.find_first_of("23\2\3", mark.size()) == mark.size();
  };
  return std::ranges::any_of(
      std::array{"RDX"sv, "RDA"sv, "RDB"sv, "X\n\0\0\0"sv, "A\n"sv, "A\r\n"sv, "B\n"sv},
      has_version_after);
}

// A result is one array of numbers, even if those resemble a state.
bool is_one_plain_array(std::string_view head, const Contents& contents) {
  const auto is_the_array = [](const auto& entry) { return entry.first == default_stream; };
  return head.find("'descr': '") != head.npos && head.find("'|O'") == head.npos &&
         std::ranges::all_of(contents.unread, is_the_array);
}

// JSON or a portable record, which may be damaged or of a later version.
bool looks_like_ours(std::string_view head) {
  return head.starts_with("\x89twist") || head.find(R"("format": "twistate")") != head.npos ||
         head.find(R"("format":"twistate")") != head.npos;
}

// It is written as it stands, and never replaced. Other files under /dev, as in /dev/shm, are.
bool names_descriptor(std::string_view path) {
  const std::string_view folder = path.substr(0, path.find_last_not_of("0123456789") + 1);
  return path == standard_stream || path == "/dev/stdout" || path == "/dev/stderr" ||
         folder == "/dev/fd/" || folder == "/proc/self/fd/";
}

}  // namespace

bool is_more_than_a_result(const std::string& path) {
  if (names_descriptor(path)) return false;
  const std::string head = file_head(path, 256);
  if (head.empty()) return false;
  if (looks_like_safetensors(head) || looks_like_zip(head) || starts_compressed(head) ||
      starts_as_trace(head) || head.starts_with("\x89HDF\r\n")) {
    return true;
  }
  try {
    const Contents old = load(path, {.allow_no_streams = true, .allow_streams64 = true});
    if (stream_count(old) != 0 && (old.holds_more || !old.lone_state)) return true;
    if (old.format == Format::npy) return !is_one_plain_array(head, old);
    const FormatInfo& format = all_formats()[static_cast<std::size_t>(old.format)];
    return !format.is_writable || (format.is_binary && format.holds_names);
  } catch (const Error&) {
    return looks_like_pickle(head) || looks_like_npy(head) || looks_like_r_file(head) ||
           looks_like_ours(head);
  }
}

}  // namespace twistate::cli
