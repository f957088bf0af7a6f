#include "twistate/binary_checkpoint.h"

#include <algorithm>
#include <cstring>

#include "base/unsigned128.h"
#include "files/bulk_store.h"
#include "files/descriptor.h"
#include "files/file_source.h"
#include "files/save.h"
#include "formats/checkpoint/reader.h"
#include "formats/checkpoint/writer.h"
#include "formats/io/limits.h"
#include "formats/json/checkpoint.h"
#include "formats/json/user_data.h"

namespace twistate {
namespace {

static_assert(sizeof(Bookmark) == 24 && std::is_trivially_copyable_v<Bookmark>);

using checkpoint::Column, checkpoint::naming_array;

template <class AnySnapshot>
auto packing(std::string_view name, std::function<AnySnapshot(std::size_t)> snapshot_at) {
  return [name, snapshot_at = std::move(snapshot_at)](std::uint64_t first, std::size_t count,
                                                      char* into) {
    for (std::size_t i = 0; i < count; ++i) {
      try {
        const AnySnapshot snapshot = snapshot_at(first + i);
        validate(snapshot);
        pack_record(snapshot, into + i * record_bytes);
      } catch (const Error& error) {
        fail(error.code(), "stream ", quote(checkpoint::row_name(name, first + i)), ": ",
             error.what());
      }
    }
  };
}

Column column_of(std::string_view name, const detail::Elements& elements) {
  Column column{elements.info};
  naming_array(name, [&] {
    checkpoint::tensor_of(column);
    require(column.elements() == elements.count, to_string(column), " has ", column.elements(),
            " elements, but there are ", elements.count);
    if (elements.snapshot_at) {
      column.fill = packing(name, elements.snapshot_at);
    } else if (elements.snapshot64_at) {
      column.fill = packing(name, elements.snapshot64_at);
    } else {
      require(!is_stream(column.type), "streams cannot be added as plain memory");
      require(elements.data != nullptr || elements.count == 0, "its data is null");
      column.fill = [data = static_cast<const char*>(elements.data),
                     size = checkpoint::element_bytes(column.type)](std::uint64_t first,
                                                                    std::size_t count, char* into) {
        std::memcpy(into, data + first * size, count * size);
      };
    }
  });
  return column;
}

}  // namespace

struct CheckpointWriter::Parts {
  void refuse_taken(const std::string& name) const {
    require(!streams.contains(name) && !streams64.contains(name) && !arrays.contains(name),
            "the checkpoint already has a stream or an array ", quote(name));
  }

  template <class AnySnapshot>
  void add(const std::string& name, const AnySnapshot& snapshot) {
    validate_stream_name(name, ErrorCode::invalid_argument);
    refuse_taken(name);
    check_limit(AllStreams::of(*this).size() + 1, max_streams, "named streams");
    naming_stream(name, [&] { validate(snapshot); });
    streams_in<AnySnapshot>(*this).emplace(name, snapshot);
  }

  Streams streams;
  Streams64 streams64;
  std::map<std::string, std::function<detail::Elements()>, std::less<>> arrays;
  std::string user_json;
  Labels labels;
};

CheckpointWriter::CheckpointWriter() : parts_(std::make_unique<Parts>()) {}
CheckpointWriter::~CheckpointWriter() = default;
CheckpointWriter::CheckpointWriter(const CheckpointWriter& other)
    : parts_(std::make_unique<Parts>(*other.parts_)) {}

CheckpointWriter& CheckpointWriter::operator=(const CheckpointWriter& other) {
  if (this != &other) parts_ = std::make_unique<Parts>(*other.parts_);
  return *this;
}

void CheckpointWriter::add_snapshot(const std::string& name, const Snapshot& snapshot) {
  parts_->add(name, snapshot);
}

void CheckpointWriter::add_snapshot(const std::string& name, const Snapshot64& snapshot) {
  parts_->add(name, snapshot);
}

void CheckpointWriter::add_elements(const std::string& name,
                                    std::function<detail::Elements()> locate) {
  naming_array(name, [&] { checkpoint::validate_array_name(name, ErrorCode::invalid_argument); });
  parts_->refuse_taken(name);
  column_of(name, locate());
  parts_->arrays.emplace(name, std::move(locate));
}

void CheckpointWriter::set_user_json(std::string_view json) {
  parts_->user_json = read_user_data(json, ErrorCode::invalid_argument).json;
}

void CheckpointWriter::set_label(const std::string& key, const std::string& value) {
  checkpoint::validate_label(key, value);
  parts_->labels[key] = value;
}

void CheckpointWriter::encode(const ByteSink& sink) const {
  checkpoint::Columns columns;
  for (const auto& [name, locate] : parts_->arrays) columns[name] = column_of(name, locate());
  const AllStreams streams = AllStreams::of(*parts_);
  streams.for_each([&](const std::string& name, const auto& /*snapshot*/) {
    checkpoint::refuse_clash(columns, name, ErrorCode::invalid_argument);
  });
  checkpoint::write({streams, columns, parts_->user_json, parts_->labels}, sink);
}

void CheckpointWriter::save(const std::string& path, const SaveOptions& options) const {
  save_pieces(
      path, options, [&](const ByteSink& sink) { encode(sink); }, Replacement::binary_checkpoint);
}

struct CheckpointReader::File {
  template <class Call>
  decltype(auto) naming(const Call& call) const {
    return path.empty() ? call() : naming_file(path, call);
  }

  template <class AnySnapshot>
  [[nodiscard]] AnySnapshot stream(std::string_view name) const {
    return naming([&] { return reader.stream_of<AnySnapshot>(name, "CheckpointReader::stream"); });
  }

  template <class AnySnapshot>
  void read(std::string_view name, Rows rows, const Taker<AnySnapshot>& take) const {
    naming([&] {
      checkpoint::for_each_stream<AnySnapshot>(name, reader.bytes_of(name), rows.first, rows.count,
                                               take);
    });
  }

  File(std::string path, const SharedSource& bytes) : path(std::move(path)), reader(bytes) {}

  std::string path;  // empty for bytes in memory
  checkpoint::Reader reader;
};

CheckpointReader::CheckpointReader(const std::string& path)
    : file_(naming_file(path,
                        [&] { return std::make_shared<const File>(path, open_source(path)); })) {}

CheckpointReader CheckpointReader::decode(std::string bytes) {
  return CheckpointReader(std::make_shared<const File>("", owned_source(std::move(bytes))));
}

void CheckpointReader::verify() const { detail::verify_parts(*this, {0, 1}, 1); }

void detail::verify_parts(const CheckpointReader& file, Rows parts, std::uint64_t of) {
  const checkpoint::Reader& reader = file.file_->reader;
  const auto share_of = [&](std::uint64_t all) {
    const auto edge = [&](std::uint64_t part) {
      return static_cast<std::uint64_t>(Unsigned128{all} * part / of);
    };
    return Rows{edge(parts.first), edge(parts.first + parts.count) - edge(parts.first)};
  };
  file.file_->naming([&] {
    require(of > 0 && parts.first <= of && parts.count <= of - parts.first, "there are no ",
            parts.count, " parts from part ", parts.first, " of ", of);
    const Rows named = share_of(reader.stream_names.size());
    reader.read_named_streams(named.first, named.count, [](auto /*name*/, const auto& /*one*/) {});
    for (const auto& [name, array] : reader.arrays) {
      const Rows share = share_of(array.elements());
      reader.verify_array(name, share.first, share.count);
    }
  });
}

const std::string& CheckpointReader::user_json() const noexcept { return file_->reader.user_json; }

const Labels& CheckpointReader::labels() const noexcept { return file_->reader.labels; }

const std::map<std::string, ArrayInfo, std::less<>>& CheckpointReader::arrays() const noexcept {
  return file_->reader.arrays;
}

const ArrayInfo& CheckpointReader::array(std::string_view name) const {
  return *file_->naming([&] { return &file_->reader.array(name); });
}

std::vector<std::string> CheckpointReader::stream_names() const {
  return {file_->reader.stream_names.begin(), file_->reader.stream_names.end()};
}

void CheckpointReader::read_named_snapshots(
    const std::function<void(std::string_view, const Snapshot&)>& take,
    const std::function<void(std::string_view, const Snapshot64&)>& take64) const {
  const checkpoint::Reader& reader = file_->reader;
  const auto take_either = [&](std::string_view name, const EitherSnapshot& either) {
    const Snapshot* narrow = std::get_if<Snapshot>(&either);
    narrow != nullptr ? take(name, *narrow) : take64(name, std::get<Snapshot64>(either));
  };
  file_->naming([&] { reader.read_named_streams(0, reader.stream_names.size(), take_either); });
}

ElementType CheckpointReader::stream_type(std::string_view name) const {
  return std::visit(
      []<class AnySnapshot>(const AnySnapshot&) { return checkpoint::type_of<AnySnapshot>; },
      file_->naming([&] { return file_->reader.stream(name); }));
}

Snapshot CheckpointReader::stream(std::string_view name) const {
  return file_->stream<Snapshot>(name);
}

Snapshot64 CheckpointReader::stream64(std::string_view name) const {
  return file_->stream<Snapshot64>(name);
}

void CheckpointReader::check_read(std::string_view name, ElementType type, Rows rows,
                                  std::uint64_t count) const {
  const ArrayInfo& info = array(name);
  const auto refuse = [&](const auto&... cause) {
    file_->naming(
        [&] { require(false, "array ", quote(name), " is ", to_string(info), cause...); });
  };
  if (info.type != type) refuse(", not ", to_string(type));
  if (rows.first > info.rows() || rows.count > info.rows() - rows.first)
    refuse(", so it has no ", rows.count, " rows from row ", rows.first);
  if (const std::uint64_t needed = rows.count * info.row_elements(); count != needed) {
    refuse(", so ", rows.count, " rows need room for ", needed, " elements, not ", count);
  }
}

void CheckpointReader::read(std::string_view name, Rows rows, ElementType type, void* data,
                            std::size_t count) const {
  check_read(name, type, rows, count);
  char* const bytes = static_cast<char*>(data);
  file_->naming([&] {
    naming_array(name, [&] {
      require(!is_stream(type), "streams cannot be read as plain memory");
      require(data != nullptr || count == 0, "the place to read it into is null");
      file_->reader.bytes_of(name).read(rows.first * array(name).row_elements(), count, bytes);
    });
  });
  // NumPy takes any byte but 0 for true, and C++ only 1.
  if (type == ElementType::boolean)
    std::transform(bytes, bytes + count, bytes, [](char byte) { return byte != 0; });
}

template <class Stream>
void CheckpointReader::restore_all(std::string_view name, Rows rows, Stream* streams) const {
  using AnySnapshot = decltype(detail::snapshot_of(*streams));
  const BulkStore<Stream> store(streams, rows.count);
  Stream staged{};
  read_streams<AnySnapshot>(name, rows, [&](std::uint64_t row, const AnySnapshot& snapshot) {
    if constexpr (std::is_same_v<Stream, AnySnapshot>) {
      store.put(row - rows.first, snapshot);
    } else if constexpr (std::is_same_v<Stream, decltype(snapshot.state)>) {
      store.put(row - rows.first, detail::bare_state(snapshot));
    } else {
      staged.restore(detail::bare_state(snapshot));
      store.put(row - rows.first, staged);
    }
  });
}

template void CheckpointReader::restore_all(std::string_view, Rows, Engine*) const;
template void CheckpointReader::restore_all(std::string_view, Rows, Engine64*) const;
template void CheckpointReader::restore_all(std::string_view, Rows, State*) const;
template void CheckpointReader::restore_all(std::string_view, Rows, State64*) const;
template void CheckpointReader::restore_all(std::string_view, Rows, Snapshot*) const;
template void CheckpointReader::restore_all(std::string_view, Rows, Snapshot64*) const;

void CheckpointReader::read_snapshots(std::string_view name, Rows rows,
                                      const Taker<Snapshot>& take) const {
  check_read(name, ElementType::mt19937, rows, rows.count);
  file_->read(name, rows, take);
}

void CheckpointReader::read_snapshots(std::string_view name, Rows rows,
                                      const Taker<Snapshot64>& take) const {
  check_read(name, ElementType::mt19937_64, rows, rows.count);
  file_->read(name, rows, take);
}

}  // namespace twistate
