// Checkpoints of any size: streams, arrays and user JSON in one checksummed safetensors file,
// written from your memory and read into it. Every Error names the file, once there is one.
//
// An array's elements are bool, integers, float, double, std::complex of those two, Bookmark, or
// streams: engines, states or snapshots. Stream i of the array "agents" is also called "agents/i".
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "twistate/arrays.h"
#include "twistate/detail/elements.h"
#include "twistate/export.h"
#include "twistate/formats.h"
#include "twistate/snapshot.h"

namespace twistate {

template <class T>
inline constexpr ElementType element_type_of = detail::element_type<std::remove_cv_t<T>>();

// Lists what to save. Arrays are not copied but read at each save, so they must outlive it. Names
// are UTF-8, differ from each other, and for arrays do not start with "twistate.".
class TWISTATE_API CheckpointWriter {
 public:
  CheckpointWriter();
  ~CheckpointWriter();
  // A copy refers to the same arrays. Moving copies.
  CheckpointWriter(const CheckpointWriter& other);
  CheckpointWriter& operator=(const CheckpointWriter& other);

  // An engine, a state or a snapshot, which is copied now.
  template <class Stream>
  void add_stream(const std::string& name, const Stream& stream) {
    add_snapshot(name, detail::snapshot_of(stream));
  }

  // Anything with data() and size(). A container is looked at anew by each save, so it may be
  // resized or swapped meanwhile. A shape must have as many elements as it has.
  template <class Array, class = detail::ElementOf<Array>>
  void add_array(const std::string& name, Array&& array) {
    add_elements(name, detail::locator_of(std::forward<Array>(array), std::nullopt));
  }
  template <class Array, class = detail::ElementOf<Array>>
  void add_array(const std::string& name, Array&& array, const Shape& shape) {
    add_elements(name, detail::locator_of(std::forward<Array>(array), shape));
  }

  template <class T>
  void add_array(const std::string& name, T* data, std::size_t count) {
    add_elements(name, [data, count] { return detail::elements_at(data, count); });
  }

  // `count` elements of a type that is known only at run time, and is no stream.
  void add_array(const std::string& name, const ArrayInfo& info, const void* data,
                 std::size_t count) {
    add_elements(name, [=] { return detail::Elements{info, count, data}; });
  }

  // An array of streams that do not lie side by side. Each save calls `stream_at(i)` in order.
  template <class StreamAt>
  void add_streams(const std::string& name, std::size_t count, const StreamAt& stream_at) {
    add_elements(name, [=] { return detail::streams_at(count, stream_at); });
  }

  // Throws unless it is JSON, or empty for none.
  void set_user_json(std::string_view json);
  // Keys that start with "series." are reserved for Series.
  void set_label(const std::string& key, const std::string& value);

  // Atomic and guarded as in files.h, except that any binary checkpoint may be replaced.
  void save(const std::string& path) const { save(path, {}); }
  // The format of the options is ignored.
  void save(const std::string& path, const SaveOptions& options) const;
  // An invalid stream in an array is found only when its turn comes.
  void encode(const ByteSink& sink) const;

 private:
  void add_snapshot(const std::string& name, const Snapshot& snapshot);
  void add_snapshot(const std::string& name, const Snapshot64& snapshot);
  void add_elements(const std::string& name, std::function<detail::Elements()> locate);

  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// A range of an array's first dimension.
struct Rows {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

class TWISTATE_API CheckpointReader;

namespace detail {
// verify() for some of `of` equal parts of every array, so that ranks can share the work.
void verify_parts(const CheckpointReader& file, Rows parts, std::uint64_t of);
}  // namespace detail

// Keeps the file open, so a later save does not change what it reads. Every read checks the
// checksums of what it reads and no more. Any number of threads may read at once.
//
// Types and sizes must be those of the file, and are checked first. Damage is Error
// (invalid_format), and may be found with the destination partly overwritten: verify() beforehand
// where that matters.
class TWISTATE_API CheckpointReader {
 public:
  // Reads the header and the streams' names. Another program's safetensors file, or a later
  // version of ours, is Error (unsupported).
  explicit CheckpointReader(const std::string& path);
  // The same for what CheckpointWriter::encode gave.
  [[nodiscard]] static CheckpointReader decode(std::string bytes);
  // Copies share the file. Moving copies.
  CheckpointReader(const CheckpointReader&) = default;
  CheckpointReader& operator=(const CheckpointReader&) = default;

  // Reads all of the file, and throws if any of it is damaged.
  void verify() const;

  [[nodiscard]] const std::string& user_json() const noexcept;  // empty if there is none
  [[nodiscard]] const Labels& labels() const noexcept;
  [[nodiscard]] const std::map<std::string, ArrayInfo, std::less<>>& arrays() const noexcept;
  // Throws Error (not_found), listing the arrays, if there is none of that name.
  [[nodiscard]] const ArrayInfo& array(std::string_view name) const;

  // In order, without the streams of arrays.
  [[nodiscard]] std::vector<std::string> stream_names() const;
  // Calls `take(name, snapshot)` for each of those, with a Snapshot or a Snapshot64. Far quicker
  // than asking for them one by one.
  template <class Take>
  void read_named_streams(Take&& take) const {
    read_named_snapshots(std::ref(take), std::ref(take));
  }
  // These take "agents/17" too. The first gives mt19937 or mt19937_64.
  [[nodiscard]] ElementType stream_type(std::string_view name) const;
  [[nodiscard]] Snapshot stream(std::string_view name) const;
  [[nodiscard]] Snapshot64 stream64(std::string_view name) const;

  // `count` is the number of elements in those rows. An engine or a state refuses a stream that has
  // a dialect's extras, with Error (would_lose_data).
  template <class T>
  void read(std::string_view name, Rows rows, T* data, std::size_t count) const {
    if constexpr (is_stream(element_type_of<T>)) {
      check_read(name, element_type_of<T>, rows, count);
      static_assert(sizeof(T) == sizeof(detail::StreamBase<T>),
                    "use read_streams for a class that adds members to an engine");
      restore_all(name, rows, static_cast<detail::StreamBase<T>*>(data));
    } else {
      read(name, rows, element_type_of<T>, data, count);
    }
  }
  template <class T>
  void read(std::string_view name, T* data, std::size_t count) const {
    read(name, Rows{0, array(name).rows()}, data, count);
  }

  // Into anything with data() and size(), which is not resized.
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
    const std::uint64_t count = rows.count * array(name).row_elements();
    check_read(name, element_type_of<T>, rows, count);
    std::vector<T> values(static_cast<std::size_t>(count));
    read(name, rows, values);
    return values;
  }
  template <class T>
  [[nodiscard]] std::vector<T> read(std::string_view name) const {
    return read<T>(name, Rows{0, array(name).rows()});
  }

  // For a type that is known only at run time, and is no stream.
  void read(std::string_view name, Rows rows, ElementType type, void* data,
            std::size_t count) const;

  // Calls `take(row, snapshot)` in order, with a Snapshot or a Snapshot64.
  template <class AnySnapshot = Snapshot, class Take>
  void read_streams(std::string_view name, Rows rows, Take&& take) const {
    read_snapshots(name, rows, Taker<AnySnapshot>(std::ref(take)));
  }

 private:
  friend void detail::verify_parts(const CheckpointReader& file, Rows parts, std::uint64_t of);

  template <class AnySnapshot>
  using Taker = std::function<void(std::uint64_t, const AnySnapshot&)>;

  void read_named_snapshots(
      const std::function<void(std::string_view, const Snapshot&)>& take,
      const std::function<void(std::string_view, const Snapshot64&)>& take64) const;
  template <class Stream>
  void restore_all(std::string_view name, Rows rows, Stream* streams) const;
  void check_read(std::string_view name, ElementType type, Rows rows, std::uint64_t count) const;
  void read_snapshots(std::string_view name, Rows rows, const Taker<Snapshot>& take) const;
  void read_snapshots(std::string_view name, Rows rows, const Taker<Snapshot64>& take) const;

  struct File;
  explicit CheckpointReader(std::shared_ptr<const File> file) : file_(std::move(file)) {}

  std::shared_ptr<const File> file_;
};

}  // namespace twistate
