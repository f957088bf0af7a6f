// A folder of binary checkpoints, by step, that one process or many ranks save and resume from. A
// kill at any moment leaves the last whole step. Only one job at a time may save to a folder.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "twistate/binary_checkpoint.h"
#include "twistate/export.h"

namespace twistate {

inline constexpr int max_ranks = 1 << 20;

// The processes, or threads, that share a series. All must see the same folder.
struct TWISTATE_API Ranks {
  int rank = 0;
  int count = 1;
  // Takes `bytes` bytes from every rank, and gives each all of them in the order of the ranks, as
  // MPI_Allgather does. One rank needs none.
  std::function<void(const void* mine, void* all, std::size_t bytes)> all_gather{};

  // This rank's rows, if that many are dealt out evenly and in order.
  [[nodiscard]] Rows share(std::uint64_t rows) const;
};

struct SeriesOptions {
  std::size_t keep = 2;  // steps, at least 1
  Ranks ranks{};
};

struct SkippedStep {
  std::uint64_t step;
  std::string reason;  // printable; it names a file that is missing, damaged or of another run
};

class TWISTATE_API SavedStep;

namespace detail {

struct Piece {
  int shard;
  Rows rows;  // within that shard
  std::size_t elements;
};

// Where rows of a joined array lie. Throws unless they are `count` elements of that type.
[[nodiscard]] TWISTATE_API std::vector<Piece> pieces_of(const SavedStep& saved,
                                                        std::string_view name, Rows rows,
                                                        ElementType type, std::size_t count);

}  // namespace detail

// A whole step. Its arrays are those of its shards, joined along their first dimension in the order
// of the ranks that saved them. Each call opens the files that it needs, so read before you save.
class TWISTATE_API SavedStep {
 public:
  // Moving copies.
  SavedStep(const SavedStep&) = default;
  SavedStep& operator=(const SavedStep&) = default;

  [[nodiscard]] std::uint64_t step() const noexcept;
  [[nodiscard]] int shards() const noexcept;
  [[nodiscard]] std::string path(int shard = 0) const;
  // One rank's file, for its named streams and user JSON.
  [[nodiscard]] CheckpointReader shard(int shard = 0) const;

  // Throws if no shard has the array, or if its type or the shape of its rows varies.
  [[nodiscard]] ArrayInfo array(std::string_view name) const;

  // As those of CheckpointReader.
  template <class T>
  void read(std::string_view name, Rows rows, T* data, std::size_t count) const {
    for (const auto& piece : detail::pieces_of(*this, name, rows, element_type_of<T>, count)) {
      shard(piece.shard).read(name, piece.rows, data, piece.elements);
      data += piece.elements;
    }
  }
  template <class T>
  void read(std::string_view name, T* data, std::size_t count) const {
    read(name, Rows{0, array(name).rows()}, data, count);
  }
  template <class Array, class = detail::ElementOf<Array>>
  void read(std::string_view name, Array&& into) const {
    read(name, std::data(into), std::size(into));
  }
  template <class Array, class = detail::ElementOf<Array>>
  void read(std::string_view name, Rows rows, Array&& into) const {
    read(name, rows, std::data(into), std::size(into));
  }
  template <class T>
  [[nodiscard]] std::vector<T> read(std::string_view name, Rows rows) const {
    const auto count = static_cast<std::size_t>(rows.count * array(name).row_elements());
    // Refuse before allocating.
    static_cast<void>(detail::pieces_of(*this, name, rows, element_type_of<T>, count));
    std::vector<T> values(count);
    read(name, rows, values);
    return values;
  }
  template <class T>
  [[nodiscard]] std::vector<T> read(std::string_view name) const {
    return read<T>(name, Rows{0, array(name).rows()});
  }
  template <class AnySnapshot = Snapshot, class Take>
  void read_streams(std::string_view name, Rows rows, Take&& take) const {
    const auto count = static_cast<std::size_t>(rows.count);
    std::uint64_t row = rows.first;
    for (const auto& piece :
         detail::pieces_of(*this, name, rows, element_type_of<AnySnapshot>, count)) {
      shard(piece.shard)
          .template read_streams<AnySnapshot>(
              name, piece.rows, [&](std::uint64_t, const AnySnapshot& one) { take(row++, one); });
    }
  }

 private:
  friend class Series;
  friend std::vector<detail::Piece> detail::pieces_of(const SavedStep& saved, std::string_view name,
                                                      Rows rows, ElementType type,
                                                      std::size_t count);
  struct Index;

  explicit SavedStep(std::shared_ptr<const Index> index);

  std::shared_ptr<const Index> index_;
};

// Every rank makes the same calls, and all get the same result. If one fails, all throw.
class TWISTATE_API Series {
 public:
  using OnSkip = std::function<void(const SkippedStep&)>;

  // Touches no file. The first save makes the folder.
  explicit Series(const std::string& folder, const SeriesOptions& options = {});
  ~Series();
  // Moving copies.
  Series(const Series& other);
  Series& operator=(const Series& other);

  // Writes this rank's shard to a new file. Once every shard is on the disk, removes any earlier
  // save of that step, and the steps before the last `keep`. A step that was skipped does not count
  // as kept. Throws Error (would_lose_data) if a later step is whole, since resume() would take it.
  void save(std::uint64_t step, const CheckpointWriter& checkpoint);

  // The newest whole step, up to `latest` if that is set. Each rank checks its share of the bytes.
  // `on_skip` hears of every newer save that is not whole, newest first, and may throw to refuse.
  // A file that may be sound but cannot be read is not skipped: that is Error (io or unsupported).
  //
  // Empty only if the folder is missing or no save to it ever finished. If it has steps and none
  // will do, throws Error: invalid_format, or not_found if all are after `latest`.
  [[nodiscard]] std::optional<SavedStep> resume(const OnSkip& on_skip,
                                                std::optional<std::uint64_t> latest = {});

 private:
  class Member;
  std::unique_ptr<Member> member_;
};

}  // namespace twistate
