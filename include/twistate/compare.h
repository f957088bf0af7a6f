// Why do two runs differ, and do any streams of one run collide?
// An invalid snapshot is an Error (invalid_state) that names its stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "twistate/detail/bindings.h"
#include "twistate/export.h"
#include "twistate/formats.h"
#include "twistate/jump.h"
#include "twistate/snapshot.h"

namespace twistate {

enum class Presence { both, only_in_a, only_in_b };

// How one stream changes from A to B. As with ==, seeds and dialects are not compared.
struct StreamDiff {
  Presence presence = Presence::both;
  // Words that B is ahead of A; negative if behind. Empty if not within the bound, or one-sided.
  std::optional<std::int64_t> distance{};
  bool spare_differs = false;
  bool sample_kind_differs = false;
  // A likely cause, or empty. It is a guess, and its text begins "guess: ". The wording may change.
  std::string hint{};
  bool engine_differs = false;  // one side is MT19937 and the other MT19937-64, so no distance

  [[nodiscard]] bool identical() const noexcept {
    return distance == 0 && !spare_differs && !sample_kind_differs;
  }
};

// How another generator's state changes from A to B.
struct OtherDiff {
  Presence presence = Presence::both;
  std::string generator{};
  bool differs = false;  // never set if one-sided
  // Steps that B is ahead of A, for PCG64 with one increment and for GPU states with one seed.
  std::optional<Distance> distance{};
  std::string detail{};  // printable; the fields that differ. The wording may change.

  [[nodiscard]] bool identical() const noexcept { return presence == Presence::both && !differs; }
};

// How an array of a binary checkpoint changes from A to B. Elements are compared as bits.
struct ArrayDiff {
  Presence presence = Presence::both;
  bool differs = false;  // never set if one-sided
  std::string detail{};  // printable; where it differs. The wording may change.

  [[nodiscard]] bool identical() const noexcept { return presence == Presence::both && !differs; }
};

struct Diff {
  std::uint64_t within = 0;                                  // the bound that was searched
  std::map<std::string, StreamDiff, std::less<>> streams{};  // every name in A or B
  // One that only one side has does not count against identical().
  std::map<std::string, OtherDiff, std::less<>> others{};
  // Why each part that may hold a state could not be compared. Those with equal bytes are left out.
  std::map<std::string, std::string, std::less<>> unread{};
  // But for those whose streams are compared one by one.
  std::map<std::string, ArrayDiff, std::less<>> arrays{};

  [[nodiscard]] bool identical() const noexcept {
    for (const auto& entry : arrays) {
      if (!entry.second.identical()) return false;
    }
    for (const auto& entry : streams) {
      if (!entry.second.identical()) return false;
    }
    for (const auto& entry : others) {
      if (entry.second.differs) return false;
    }
    return unread.empty();
  }
};

[[nodiscard]] TWISTATE_API StreamDiff diff(const Snapshot& a, const Snapshot& b,
                                           std::uint64_t within = default_search_words);
[[nodiscard]] TWISTATE_API StreamDiff diff(const Snapshot64& a, const Snapshot64& b,
                                           std::uint64_t within = default_search_words);

// Pairs the streams by name. Much faster than comparing the pairs one at a time.
[[nodiscard]] TWISTATE_API Diff diff(const Streams& a, const Streams& b,
                                     std::uint64_t within = default_search_words);
[[nodiscard]] TWISTATE_API Diff diff(const Streams64& a, const Streams64& b,
                                     std::uint64_t within = default_search_words);

// Two files' streams of both engines, arrays, other generators and unread parts. Labels are not
// compared, and of user data only the states in it are.
[[nodiscard]] TWISTATE_API Diff diff(const Contents& a, const Contents& b,
                                     std::uint64_t within = default_search_words);

// After `words` more words, the stream `behind` starts to repeat what `ahead` gives from now on.
// For other generators it counts their own steps.
struct Overlap {
  std::string behind;
  std::string ahead;
  std::uint64_t words;
};

struct Audit {
  std::uint64_t within = 0;  // the bound that was searched
  // Each group names streams at one position, whatever their spare normals. In order of name.
  std::vector<std::vector<std::string>> duplicates{};
  // For each stream, the nearest one ahead of it within the bound, in order of `behind`. A group of
  // duplicates goes by its first name.
  std::vector<Overlap> overlaps{};
  // By name and with the cause: valid states whose words were overwritten, and unread parts.
  std::map<std::string, std::string, std::less<>> damaged{};
  std::map<std::string, std::string, std::less<>> unread{};

  [[nodiscard]] bool clean() const noexcept {
    return duplicates.empty() && overlaps.empty() && damaged.empty() && unread.empty();
  }
};

// The bound that keeps an audit of that many streams to seconds: 2^40 words for up to 16 streams,
// a quarter as many each time the count doubles, and never under 2^20.
[[nodiscard]] TWISTATE_API std::uint64_t default_audit_words(std::size_t streams) noexcept;

// Finds duplicates, and streams within `within` words of each other. The time grows with the number
// of streams, not of pairs. To audit several files, merge them under names such as "file:stream".
[[nodiscard]] TWISTATE_API Audit audit(const Streams& streams,
                                       std::optional<std::uint64_t> within = std::nullopt);

namespace detail {
[[nodiscard]] TWISTATE_API Audit audit_file(const Contents& contents,
                                            std::optional<std::uint64_t> within);
[[nodiscard]] TWISTATE_API Audit audit_streams64(const Streams64& streams,
                                                 std::optional<std::uint64_t> within);
}  // namespace detail

// A template, so that empty braces still mean Streams.
template <class = void>
[[nodiscard]] Audit audit(const Streams64& streams,
                          std::optional<std::uint64_t> within = std::nullopt) {
  return detail::audit_streams64(streams, within);
}

// A file whole: its streams of both engines, bookmarks, other generators and unread parts. A
// template, so that braces still mean Streams.
template <class File, std::enable_if_t<std::is_same_v<File, Contents>, int> = 0>
[[nodiscard]] Audit audit(const File& contents,
                          std::optional<std::uint64_t> within = std::nullopt) {
  return detail::audit_file(contents, within);
}

}  // namespace twistate

TWISTATE_DETAIL_BINDS(StreamDiff, &StreamDiff::presence, &StreamDiff::distance,
                      &StreamDiff::spare_differs, &StreamDiff::sample_kind_differs,
                      &StreamDiff::hint);
TWISTATE_DETAIL_BINDS(Diff, &Diff::within, &Diff::streams);
TWISTATE_DETAIL_BINDS(Audit, &Audit::within, &Audit::duplicates, &Audit::overlaps);
