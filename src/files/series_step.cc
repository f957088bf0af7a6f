#include "files/series_step.h"

#include <algorithm>
#include <set>

#include "base/names.h"

namespace twistate {
namespace {

// The shape of a row.
Shape row_of(const ArrayInfo& array) {
  return {array.shape.begin() + (array.shape.empty() ? 0 : 1), array.shape.end()};
}

}  // namespace

std::string SavedStep::Index::place(std::string_view array) const {
  return concat(printable(folder), ": step ", save.step, ": array ", quote(array), ": ");
}

SavedStep::SavedStep(std::shared_ptr<const Index> index) : index_(std::move(index)) {}

std::uint64_t SavedStep::step() const noexcept { return index_->save.step; }
int SavedStep::shards() const noexcept { return index_->save.shards; }

std::string SavedStep::path(int shard) const {
  require(shard >= 0 && shard < shards(), printable(index_->folder), ": step ", step(),
          " has shards 0 to ", shards() - 1, ", not ", shard);
  return index_->save.path(index_->folder, shard);
}

CheckpointReader SavedStep::shard(int shard) const { return CheckpointReader(path(shard)); }

ArrayInfo SavedStep::array(std::string_view name) const {
  std::optional<ArrayInfo> joined;
  for (std::size_t shard = 0; shard < index_->arrays.size(); ++shard) {
    const auto found = index_->arrays[shard].find(name);
    if (found == index_->arrays[shard].end()) continue;
    const ArrayInfo& part = found->second;
    // A rank without rows may not know their shape.
    if (!joined || joined->rows() == 0) {
      joined = part;
    } else if (part.rows() != 0) {
      const std::uint64_t rows = joined->rows() + part.rows();
      if (part.type != joined->type || row_of(part) != row_of(*joined) || rows < part.rows()) {
        fail(ErrorCode::unsupported, index_->place(name), to_string(part), " of shard ", shard,
             " does not join ", to_string(*joined), " of those before; read each shard by itself");
      }
      joined->shape = row_of(part);
      joined->shape.insert(joined->shape.begin(), rows);
    }
  }
  if (joined) return *joined;
  std::set<std::string> names;
  for (const ShardArrays& arrays : index_->arrays) {
    for (const auto& entry : arrays) names.insert(quote(entry.first));
  }
  fail(ErrorCode::not_found, index_->place(name), "no shard has it; the arrays are ",
       names.empty() ? "none" : join(std::vector(names.begin(), names.end())));
}

std::vector<detail::Piece> detail::pieces_of(const SavedStep& saved, std::string_view name,
                                             Rows rows, ElementType type, std::size_t count) {
  const SavedStep::Index& index = *saved.index_;
  const ArrayInfo joined = saved.array(name);
  const std::uint64_t all = joined.rows();
  const std::uint64_t width = joined.row_elements();
  require(type == joined.type, index.place(name), "it is ", to_string(joined), ", not ",
          to_string(type));
  require(rows.first <= all && rows.count <= all - rows.first, index.place(name), "it has ", all,
          " rows, too few for ", rows.count, " from row ", rows.first);
  require(count == rows.count * width, index.place(name), rows.count, " rows have ",
          rows.count * width, " elements, not ", count);
  std::vector<Piece> found;
  for (int shard = 0; rows.count != 0; ++shard) {
    const ShardArrays& arrays = index.arrays[static_cast<std::size_t>(shard)];
    const auto part = arrays.find(name);
    const std::uint64_t held = part == arrays.end() ? 0 : part->second.rows();
    const std::uint64_t passed = std::min(rows.first, held);
    const std::uint64_t taken = std::min(rows.count, held - passed);
    if (taken != 0)
      found.push_back({shard, {passed, taken}, static_cast<std::size_t>(taken * width)});
    rows = {rows.first - passed, rows.count - taken};
  }
  return found;
}

}  // namespace twistate
