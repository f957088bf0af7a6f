#include "formats/checkpoint/contents.h"

#include "base/file_marks.h"
#include "formats/checkpoint/reader.h"
#include "formats/checkpoint/writer.h"
#include "formats/io/limits.h"
#include "formats/printed/document.h"
#include "formats/safetensors/foreign.h"
#include "formats/table.h"

namespace twistate {
namespace checkpoint {
namespace {

using detail::ArrayBytes;

// Calls take(name, snapshot).
template <class Take>
void for_each_row(std::string_view name, ElementType type, const ArrayBytes& bytes,
                  const Take& take) {
  const auto take_row = [&](std::uint64_t row, const auto& one) { take(row_name(name, row), one); };
  if (type == ElementType::mt19937) {
    for_each_stream<Snapshot>(name, bytes, 0, bytes.elements, take_row);
  } else {
    for_each_stream<Snapshot64>(name, bytes, 0, bytes.elements, take_row);
  }
}

Fit detect(Input& input) {
  if (is_ours(input.head)) return Fit::certain;
  if (safetensors::has_header(input.head, input.source.size())) return Fit::by_shape;
  return fit_if(looks_like_safetensors(input.head), Fit::by_magic);  // and cut short
}

// One of ours that another program has saved again is left for the Reader to refuse.
std::optional<Findings> read_if_foreign(Input& input) {
  if (is_ours(input.head) || detect(input) == Fit::none) return std::nullopt;
  const auto header = safetensors::parse_header(safetensors::read_header_bytes(input.source));
  if (header.tensors.contains(checksums_tensor) || header.metadata.contains(checksum_key))
    return std::nullopt;
  return safetensors::read_foreign(input.source, header, input.budget);
}

Findings read(Input& input) {
  if (std::optional<Findings> foreign = read_if_foreign(input)) return std::move(*foreign);
  const Reader reader(borrowed(input.source));
  Findings found{.format = Format::safetensors,
                 .is_one_state = reader.is_lone_state && reader.arrays.empty() &&
                                 reader.stream_names == std::vector{default_stream},
                 .is_checkpoint = true,
                 .user_json = reader.user_json,
                 .kept = states_in_user_data(reader.user_json, input.budget),
                 .labels = reader.labels};
  const auto add = [&](std::string_view name, const EitherSnapshot& snapshot) {
    found.add(std::string(name), Finding::of(snapshot, Format::safetensors));
  };
  reader.read_named_streams(0, reader.stream_names.size(), add);
  const std::string_view wanted = input.wanted_stream;
  if (!wanted.empty() && !reader.arrays.empty() && !found.kept.contains(wanted)) {
    const EitherSnapshot snapshot = reader.stream(wanted);  // or its account of what there is
    if (find_row(reader.arrays, wanted)) add(wanted, snapshot);
  }

  SharedSource file;
  for (const auto& entry : reader.arrays) {
    const auto& [name, info] = entry;
    StoredArray& array = found.arrays[name] = {info};
    ArrayBytes bytes = reader.bytes_of(name);
    if (wanted.empty() && is_stream(info.type) && found.named.size() + info.rows() <= max_streams) {
      for_each_row(name, info.type, bytes, add);
      continue;
    }
    found.holds_more = true;
    if (wanted.empty() && info.type == ElementType::bookmark) {
      // An audit holds those of all its files at once, which may be more than can be open.
      bytes = naming_array(name, [&] { return bytes.in_memory(); });
    } else {
      if (wanted.empty()) reader.verify_array(name, 0, bytes.elements);
      if (wanted.empty() && is_stream(info.type)) {
        found.warn(concat("array ", quote(name), " would make more than ", max_streams,
                          " streams, so they can be had only by name"));
      }
      if (!file) file = input.source.shared();
      bytes.file = file;
    }
    array.bytes = std::make_shared<ArrayBytes>(std::move(bytes));
  }
  return found;
}

template <class AnySnapshot>
bool lists_every_row(const Contents& contents, std::string_view name, std::uint64_t rows) {
  for (std::uint64_t row = 0; row < rows; ++row) {
    if (!streams_in<AnySnapshot>(contents).contains(row_name(name, row))) return false;
  }
  return true;
}

// A row that is among the streams is written as it is there.
template <class AnySnapshot>
void add_stream_column(Columns& columns, const Contents& contents, const std::string& name,
                       Column copied) {
  // If the caller has taken some away, the rest are named streams.
  if (!copied.fill && !lists_every_row<AnySnapshot>(contents, name, copied.rows())) return;
  const auto& streams = streams_in<AnySnapshot>(contents);
  copied.fill = [&, copy = copied.fill](std::uint64_t first, std::size_t count, char* into) {
    if (copy) copy(first, count, into);
    for (std::size_t i = 0; i < count; ++i) {
      if (const auto found = streams.find(row_name(name, first + i)); found != streams.end())
        pack_record(found->second, into + i * record_bytes);
    }
  };
  columns[name] = std::move(copied);
}

void write_contents(const Contents& contents, const ByteSink& sink) {
  Columns columns;
  for (const auto& [name, array] : contents.arrays) {
    Column column{array};
    if (array.bytes || !is_stream(array.type)) {
      column.fill = [&bytes = bytes_of(name, array),
                     where = concat("array ", quote(name), ", where it was loaded from: ")](
                        std::uint64_t first, std::size_t count, char* into) {
        naming(where, [&] { bytes.read(first, count, into); });
      };
    }
    if (array.type == ElementType::mt19937) {
      add_stream_column<Snapshot>(columns, contents, name, std::move(column));
    } else if (array.type == ElementType::mt19937_64) {
      add_stream_column<Snapshot64>(columns, contents, name, std::move(column));
    } else {
      columns[name] = std::move(column);
    }
  }
  write({AllStreams::of(contents), columns, contents.user_json, contents.labels}, sink);
}

template <class AnySnapshot>
std::string write_state(const AnySnapshot& snapshot) {
  Contents one;
  streams_in<AnySnapshot>(one).emplace(default_stream, snapshot);
  std::string bytes;
  write({AllStreams::of(one), {}, "", {}, true}, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

}  // namespace

const ArrayBytes& bytes_of(const std::string& name, const StoredArray& array) {
  require(array.bytes && array.bytes->elements == array.elements() &&
              array.bytes->element_bytes == element_bytes(array.type),
          "array ", quote(name), " is not as it was loaded; CheckpointWriter writes new arrays");
  return *array.bytes;
}

void list_all_streams(Contents& contents) {
  for (auto& [name, array] : contents.arrays) {
    if (!is_stream(array.type) || !array.bytes) continue;
    check_limit(array.rows(), max_streams, "streams");
    for_each_row(name, array.type, bytes_of(name, array),
                 [&]<class AnySnapshot>(std::string row, const AnySnapshot& snapshot) {
                   streams_in<AnySnapshot>(contents).try_emplace(std::move(row), snapshot);
                   check_limit(AllStreams::of(contents).size(), max_streams, "streams");
                 });
    array.bytes = nullptr;
  }
}

}  // namespace checkpoint

extern constexpr FormatRow safetensors_format{.name = "safetensors",
                                              .holds = {.spare_normal = true,
                                                        .spare_normal_float32 = true,
                                                        .sample_kind = true,
                                                        .user_data = true,
                                                        .arrays = true},
                                              .is_binary = true,
                                              .detect = checkpoint::detect,
                                              .read = checkpoint::read,
                                              .write = checkpoint::write_state,
                                              .write64 = checkpoint::write_state,
                                              .write_named = checkpoint::write_contents};

}  // namespace twistate
