// What lets the file layer treat MT19937 and MT19937-64 alike.
#pragma once

#include <string_view>
#include <type_traits>
#include <variant>

#include "base/fail.h"
#include "base/names.h"
#include "mt/parameters.h"
#include "twistate/snapshot.h"

namespace twistate {

using EitherSnapshot = std::variant<Snapshot, Snapshot64>;

template <class AnySnapshot>
inline constexpr bool is_wide = std::is_same_v<AnySnapshot, Snapshot64>;

template <class Word>
using SnapshotOf = std::conditional_t<sizeof(Word) == 8, Snapshot64, Snapshot>;

template <class AnySnapshot>
inline constexpr std::string_view engine_title = is_wide<AnySnapshot> ? "MT19937-64" : "MT19937";
template <class AnySnapshot>
inline constexpr std::string_view other_engine_title =
    is_wide<AnySnapshot> ? engine_title<Snapshot> : engine_title<Snapshot64>;

// The map of one engine in a Contents or a Checkpoint.
template <class AnySnapshot, class File>
auto& streams_in(File& file) {
  if constexpr (is_wide<AnySnapshot>) {
    return file.streams64;
  } else {
    return file.streams;
  }
}

// The streams of a Contents or a Checkpoint, of both engines.
struct AllStreams {
  const Streams& streams;
  const Streams64& streams64;

  template <class File>
  static AllStreams of(const File& file) {
    return {file.streams, file.streams64};
  }

  [[nodiscard]] std::size_t size() const { return streams.size() + streams64.size(); }

  // Calls visit(name, snapshot) in order of name. Throws at a name that both maps have.
  template <class Visit>
  void for_each(const Visit& visit) const {
    auto wide = streams64.begin();
    for (const auto& [name, snapshot] : streams) {
      for (; wide != streams64.end() && wide->first <= name; ++wide) {
        if (wide->first == name) {
          fail(ErrorCode::invalid_argument, "stream ", quote(name),
               " is in both streams and streams64; each needs a name of its own");
        }
        visit(wide->first, wide->second);
      }
      visit(name, snapshot);
    }
    for (; wide != streams64.end(); ++wide) visit(wide->first, wide->second);
  }
};

// `sibling` is what takes the other engine, in its name for MT19937: the other name ends in 64.
template <class Wanted>
[[noreturn]] void refuse_other_engine(std::string_view subject, std::string_view sibling) {
  fail(ErrorCode::unsupported, subject, " is ", other_engine_title<Wanted>, ", not ",
       engine_title<Wanted>, "; use ", sibling, is_wide<Wanted> ? "" : "64");
}

template <class Wanted>
const Wanted& expect_engine(const EitherSnapshot& snapshot, std::string_view sibling) {
  const Wanted* wanted = std::get_if<Wanted>(&snapshot);
  if (wanted == nullptr) refuse_other_engine<Wanted>("the state", sibling);
  return *wanted;
}

}  // namespace twistate
