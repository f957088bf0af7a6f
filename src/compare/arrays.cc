#include "compare/arrays.h"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "base/progress.h"
#include "formats/checkpoint/contents.h"
#include "formats/checkpoint/reader.h"
#include "twistate/engine.h"

namespace twistate {
namespace {

using checkpoint::bytes_of, checkpoint::naming_array;

std::string bookmark_change(const char* a_bytes, const char* b_bytes) {
  Bookmark a, b;
  std::memcpy(&a, a_bytes, sizeof a);
  std::memcpy(&b, b_bytes, sizeof b);
  const auto text = [](const Bookmark& mark) {
    return concat("seed ", mark.seed, ", id ", mark.id, ", word ", mark.words);
  };
  return concat(": ", text(a), " in A and ", text(b), " in B");
}

// Empty if they have the same bits.
std::string difference(const std::string& name, const StoredArray& a, const StoredArray& b) {
  if (a.type != b.type || a.shape != b.shape)
    return concat("it is ", to_string(a), " in A and ", to_string(b), " in B");
  if (!a.bytes != !b.bytes) return "its streams are listed on one side only";
  const detail::ArrayBytes &first = bytes_of(name, a), &second = bytes_of(name, b);
  const std::size_t size = first.element_bytes;
  std::uint64_t differing = 0;
  std::string other, where;
  naming_array(name, [&] {
    first.for_each_piece(0, first.elements, [&](std::uint64_t index, std::string_view piece) {
      other.resize(piece.size());
      second.read(index, piece.size() / size, other.data());
      if (piece == other) return;
      for (std::size_t at = 0; at < piece.size(); at += size) {
        if (std::memcmp(&piece[at], &other[at], size) == 0 || differing++ > 0) continue;
        where =
            concat((index + at / size) / a.row_elements(),
                   a.type == ElementType::bookmark ? bookmark_change(&piece[at], &other[at]) : "");
      }
    });
  });
  if (differing == 0) return "";
  return concat(differing, " of ", first.elements, " elements, the first in row ", where);
}

struct Mark {
  Bookmark at;
  const std::string* array;
  std::uint64_t row;

  [[nodiscard]] std::string name() const { return checkpoint::row_name(*array, row); }
};

void add_collisions(Audit& result, std::vector<Mark>& marks) {
  std::uint64_t comparisons = 0;
  std::sort(marks.begin(), marks.end(), [&](const Mark& a, const Mark& b) {
    if (++comparisons % (1 << 20) == 0) report_progress("sorting bookmarks", comparisons, 0);
    return std::tie(a.at.seed, a.at.id, a.at.words) < std::tie(b.at.seed, b.at.id, b.at.words);
  });
  const auto share_key = [](const Mark& a, const Mark& b) {
    return a.at.seed == b.at.seed && a.at.id == b.at.id;
  };
  std::string behind;  // the first name of the group before
  for (auto group = marks.begin(), end = group; group != marks.end(); group = end) {
    end = std::find_if(group, marks.end(), [&](const Mark& mark) { return mark.at != group->at; });
    const bool follows = group != marks.begin() && share_key(group[-1], *group);
    if (!follows && end == group + 1 && (end == marks.end() || !share_key(*group, *end))) continue;
    std::vector<std::string> names;
    std::transform(group, end, std::back_inserter(names), std::mem_fn(&Mark::name));
    std::sort(names.begin(), names.end());
    if (follows && group->at.words - group[-1].at.words <= result.within)
      result.overlaps.push_back({behind, names[0], group->at.words - group[-1].at.words});
    behind = names[0];
    if (names.size() > 1) result.duplicates.push_back(std::move(names));
  }
}

}  // namespace

void diff_arrays(Diff& result, const StoredArrays& a, const StoredArrays& b) {
  for (const auto& [name, array] : b) {
    if (array.bytes && !a.contains(name)) result.arrays[name].presence = Presence::only_in_b;
  }
  for (const auto& [name, array] : a) {
    const auto twin = b.find(name);
    if (twin == b.end()) {
      if (array.bytes) result.arrays[name].presence = Presence::only_in_a;
    } else if (array.bytes || twin->second.bytes) {
      std::string detail = difference(name, array, twin->second);
      result.arrays[name] = {.differs = !detail.empty(), .detail = std::move(detail)};
    }
  }
}

void audit_arrays(Audit& result, const StoredArrays& arrays) {
  std::vector<Mark> marks;
  for (const auto& entry : arrays) {
    const std::string& name = entry.first;
    if (is_stream(entry.second.type) && entry.second.bytes)
      result.unread[name] = "its streams were left in the file";
    if (entry.second.type != ElementType::bookmark) continue;
    const detail::ArrayBytes& bytes = bytes_of(name, entry.second);
    bytes.for_each_piece(0, bytes.elements, [&](std::uint64_t row, std::string_view piece) {
      for (std::size_t at = 0; at < piece.size(); at += sizeof(Bookmark)) {
        marks.push_back({{}, &name, row++});
        std::memcpy(&marks.back().at, &piece[at], sizeof(Bookmark));
      }
    });
  }
  add_collisions(result, marks);
}

}  // namespace twistate
