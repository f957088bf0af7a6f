#include "streams.h"

#include <algorithm>
#include <cstdlib>

#include "messages.h"

namespace twistate::cli {

std::string engine_name(const AnySnapshot& stream) {
  return std::string(
      std::visit([]<class Stream>(const Stream&) { return EngineOf<Stream>::name; }, stream));
}

Dialect dialect_of(const AnySnapshot& stream) {
  const Snapshot* snapshot = std::get_if<Snapshot>(&stream);
  return snapshot != nullptr ? snapshot->dialect : Dialect::native;
}

void refuse_mt19937_64(const std::string& what, const std::string& path) {
  refuse((path.empty() ? "" : path + ": ") + what + " for mt19937 only, not mt19937_64",
         ErrorCode::unsupported);
}

std::size_t stream_count(const Contents& contents) {
  return contents.streams.size() + contents.streams64.size();
}

std::uint64_t bookmark_count(const Contents& contents) {
  std::uint64_t count = 0;
  for (const auto& [name, array] : contents.arrays)
    count += array.type == ElementType::bookmark ? array.rows() : 0;
  return count;
}

std::string and_bookmarks(std::uint64_t count) {
  return count == 0 ? "" : " and " + count_of(count, "bookmark");
}

bool has_stream(const Contents& contents, std::string_view name) {
  return contents.streams.contains(name) || contents.streams64.contains(name);
}

bool has_row(const Contents& contents, std::string_view name) {
  const std::size_t slash = name.rfind('/');
  const auto array = contents.arrays.find(name.substr(0, slash));
  if (slash == name.npos || array == contents.arrays.end()) return false;
  const std::string digits(name.substr(slash + 1));
  const std::uint64_t row = std::strtoull(digits.c_str(), nullptr, 10);
  return is_stream(array->second.type) && row < array->second.rows() &&
         std::to_string(row) == digits;
}

std::vector<std::string> stream_names(const Contents& contents) {
  std::vector<std::string> names;
  names.reserve(stream_count(contents));
  for (const auto& stream : contents.streams) names.push_back(stream.first);
  for (const auto& stream : contents.streams64) names.push_back(stream.first);
  std::ranges::inplace_merge(names, names.begin() + std::ssize(contents.streams));
  return names;
}

AnySnapshot stream_at(const Contents& contents, const std::string& name) {
  const auto found = contents.streams.find(name);
  if (found != contents.streams.end()) return found->second;
  return contents.streams64.at(name);
}

void put_stream(Contents& contents, const std::string& name, const AnySnapshot& stream) {
  std::visit(
      [&]<class Stream>(const Stream& held) { (contents.*EngineOf<Stream>::streams)[name] = held; },
      stream);
}

void put_only_stream(Contents& contents, const std::string& name, const AnySnapshot& stream) {
  contents.streams.clear();
  contents.streams64.clear();
  put_stream(contents, name, stream);
}

}  // namespace twistate::cli
