#pragma once

#include <filesystem>
#include <fstream>
#include <string>

namespace twistate::cli {

// Up to `count` first bytes of a regular file. A pipe gives none, since looking would take them.
inline std::string file_head(const std::filesystem::path& path, std::size_t count) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return "";
  std::string head(count, '\0');
  head.resize(std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head)).gcount());
  return head;
}

}  // namespace twistate::cli
