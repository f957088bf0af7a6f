// The streams of a file, whichever engine each belongs to.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "twistate/engine.h"
#include "twistate/formats.h"

namespace twistate::cli {

using AnySnapshot = std::variant<Snapshot, Snapshot64>;

template <class Stream>
struct EngineOf;
template <>
struct EngineOf<Snapshot> {
  using Type = Engine;
  static constexpr std::string_view name = "mt19937";
  static constexpr auto streams = &Contents::streams;
};
template <>
struct EngineOf<Snapshot64> {
  using Type = Engine64;
  static constexpr std::string_view name = "mt19937_64";
  static constexpr auto streams = &Contents::streams64;
};

std::string engine_name(const AnySnapshot& stream);

// MT19937-64 has only our own samplers, and so is native.
Dialect dialect_of(const AnySnapshot& stream);

// `what` is the subject of "... for mt19937 only", with its verb. `path` may be empty.
[[noreturn]] void refuse_mt19937_64(const std::string& what, const std::string& path = {});

std::size_t stream_count(const Contents& contents);
std::uint64_t bookmark_count(const Contents& contents);
// " and 5 bookmarks", to follow a count of streams; empty if there are none.
std::string and_bookmarks(std::uint64_t count);
bool has_stream(const Contents& contents, std::string_view name);
// Whether it names a stream of an array, which may have been left in the file.
bool has_row(const Contents& contents, std::string_view name);

// In order.
std::vector<std::string> stream_names(const Contents& contents);

// There must be one of that name.
AnySnapshot stream_at(const Contents& contents, const std::string& name);

// The name must be free, or belong to a stream of the same engine.
void put_stream(Contents& contents, const std::string& name, const AnySnapshot& stream);

// Leaves no stream but this one.
void put_only_stream(Contents& contents, const std::string& name, const AnySnapshot& stream);

}  // namespace twistate::cli
