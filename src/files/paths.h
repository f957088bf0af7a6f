// What a path to write to really names.
#pragma once

#include <climits>
#include <optional>
#include <string>

#include "files/descriptor.h"

namespace twistate {

// The descriptor that a path such as /dev/stdout or /dev/fd/3 stands for. The file behind it must
// not be replaced: the shell may have opened it for appending, or for several commands.
inline std::optional<int> descriptor_named(std::string_view path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  for (const std::string& folder :
       {concat("/dev/fd/"), concat("/proc/self/fd/"), concat("/proc/", ::getpid(), "/fd/")}) {
    if (!path.starts_with(folder)) continue;
    int number = 0;
    const char* const end = path.data() + path.size();
    const auto [stop, error] = std::from_chars(path.data() + folder.size(), end, number);
    if (error == std::errc() && stop == end) return number;
  }
  return std::nullopt;
}

// Unlike realpath, this also follows a link to a file that is yet to be made.
inline std::string follow_links(std::string path) {
  constexpr int max_links = 40;
  for (int links = 0; links < max_links; ++links) {
    if (descriptor_named(path)) return path;
    char target[PATH_MAX];
    const ssize_t length = ::readlink(path.c_str(), target, sizeof target);
    if (length <= 0) return path;
    path.resize(target[0] == '/' ? 0 : path.rfind('/') + 1);
    path.append(target, static_cast<std::size_t>(length));
  }
  errno = ELOOP;
  fail_with_errno("cannot write");
}

}  // namespace twistate
