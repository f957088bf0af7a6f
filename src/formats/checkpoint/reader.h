// Reads a binary checkpoint, part by part.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/naming.h"
#include "formats/binary/portable.h"
#include "formats/checkpoint/array_bytes.h"
#include "formats/checkpoint/layout.h"

namespace twistate::checkpoint {

// Checked against its checksum and for its version, but not against the file's length.
safetensors::Header read_header(const ByteSource& file);

template <class Call>
decltype(auto) naming_array(std::string_view name, const Call& call) {
  return naming(concat("array ", quote(name), ": "), call);
}

// Calls take(row, snapshot) for those rows of the array `name`.
template <class AnySnapshot, class Take>
void for_each_stream(std::string_view name, const detail::ArrayBytes& bytes, std::uint64_t first,
                     std::uint64_t count, const Take& take) {
  AnySnapshot snapshot;
  std::optional<std::uint64_t> row;  // while it is at one
  try {
    bytes.for_each_piece(first, count, [&](std::uint64_t at, std::string_view records) {
      for (std::size_t offset = 0; offset < records.size(); offset += record_bytes, ++at) {
        row = at;
        unpack_record(&records[offset], snapshot);
        take(at, std::as_const(snapshot));
      }
      row.reset();
    });
  } catch (const Error& error) {
    fail(error.code(), row ? "stream " + quote(row_name(name, *row)) : "array " + quote(name), ": ",
         error.what());
  }
}

class Reader {
 public:
  // Reads and checks the header and the names.
  explicit Reader(const SharedSource& file);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  // Both throw if there is none.
  [[nodiscard]] const ArrayInfo& array(std::string_view name) const;
  [[nodiscard]] EitherSnapshot stream(std::string_view name) const;

  // `caller` is the public function, in its name for MT19937.
  template <class AnySnapshot>
  [[nodiscard]] AnySnapshot stream_of(std::string_view name, std::string_view caller) const {
    const EitherSnapshot snapshot = stream(name);
    if (const AnySnapshot* wanted = std::get_if<AnySnapshot>(&snapshot)) return *wanted;
    refuse_other_engine<AnySnapshot>("stream " + quote(name), caller);
  }

  [[nodiscard]] const detail::ArrayBytes& bytes_of(std::string_view array) const {
    return bytes_.find(array)->second;
  }

  using TakeStream = std::function<void(std::string_view name, const EitherSnapshot& snapshot)>;
  void read_named_streams(std::size_t first, std::size_t count, const TakeStream& take) const;

  void verify_array(std::string_view name, std::uint64_t first, std::uint64_t count) const;

  std::string user_json;
  Labels labels;
  bool is_lone_state = false;
  std::map<std::string, ArrayInfo, std::less<>> arrays;
  std::vector<std::string_view> stream_names;  // in order

 private:
  void read_metadata(const safetensors::Header& header);
  void place_tensors(const safetensors::Header& header, const SharedSource& file);
  void read_names();
  [[noreturn]] void refuse_stream(std::string_view name) const;

  std::map<std::string, detail::ArrayBytes, std::less<>> bytes_;
  std::string names_;
};

}  // namespace twistate::checkpoint
