// The records are those of PKWARE's ZIP format. PyTorch aligns an entry's bytes with an extra field
// "FB", the last of its local header.
#include "formats/io/zip_edit.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/byte_order.h"
#include "base/names.h"
#include "base/progress.h"
#include "formats/io/text.h"

namespace twistate {
namespace {

constexpr std::uint64_t see_zip64 = 0xffffffff;
constexpr std::uint64_t zip64_extra = 1;
constexpr std::uint64_t padding_extra = 'F' | 'B' << 8;

[[noreturn]] void refuse_layout() { refuse_edit("its ZIP archive is laid out in an unknown way"); }

// Eight bytes at a step.
std::uint32_t crc32(std::string_view bytes, std::uint32_t crc) {
  static constexpr auto tables = [] {
    std::array<std::array<std::uint32_t, 256>, 8> all{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t value = byte;
      for (auto& table : all) {
        for (int bit = 0; bit < 8; ++bit) value = value >> 1 ^ (value & 1 ? 0xedb88320 : 0);
        table[byte] = value;
      }
    }
    return all;
  }();
  crc = ~crc;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const std::uint64_t word = load_little_endian<std::uint64_t>(&bytes.front()) ^ crc;
    crc = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) crc ^= tables[7 - i][word >> 8 * i & 0xff];
  }
  for (const unsigned char byte : bytes) crc = crc >> 8 ^ tables[0][(crc ^ byte) & 0xff];
  return ~crc;
}

std::uint32_t crc_of(const ByteSource& zip, std::uint64_t at, std::uint64_t end,
                     std::span<const Splice> splices) {
  constexpr std::uint64_t piece = 1 << 18;
  std::uint32_t crc = 0;
  const auto read_to = [&](std::uint64_t stop) {
    for (; at < stop; at += piece) {
      report_progress("checking", at, end);
      crc = crc32(zip.bytes(at, std::min(piece, stop - at)), crc);
    }
  };
  for (const Splice& splice : splices) {
    read_to(splice.offset);
    crc = crc32(splice.bytes, crc);
    at = splice.offset + splice.count;
  }
  read_to(end);
  return crc;
}

struct Field {
  std::size_t at;
  std::size_t width;
};

// Records of the archive, to be read and changed.
struct Records {
  Records(const ByteSource& zip, std::uint64_t from, std::uint64_t size)
      : offset(from), bytes(zip.bytes(from, size)), old_size(bytes.size()) {}

  [[nodiscard]] std::uint64_t get(Field field) const {
    if (field.at + field.width > bytes.size()) refuse_layout();
    return load_unsigned(std::string_view(bytes).substr(field.at, field.width), false);
  }
  void set(Field field, std::uint64_t value) {
    if (field.width == 4 && value >> 32 != 0)
      refuse_edit("an entry of its ZIP archive would move or grow past 4 GiB");
    for (std::size_t i = 0; i < field.width; ++i)
      bytes.at(field.at + i) = static_cast<char>(value >> 8 * i);
  }
  // Writers leave a field 0, or full, when another one has the value.
  void update(Field field, std::uint64_t old, std::uint64_t value) {
    if (get(field) == old) set(field, value);
  }
  [[nodiscard]] bool has(std::size_t at, std::string_view signature) const {
    return at <= bytes.size() && std::string_view(bytes).substr(at).starts_with(signature);
  }
  // The data of an extra field.
  [[nodiscard]] std::optional<Field> extra(Field extras, std::uint64_t id) const {
    for (std::size_t at = extras.at; at + 4 <= extras.at + extras.width;) {
      const Field data{at + 4, get({at + 2, 2})};
      at = data.at + data.width;
      if (get({data.at - 4, 2}) == id && at <= extras.at + extras.width) return data;
    }
    return std::nullopt;
  }
  [[nodiscard]] Splice splice() const { return {offset, old_size, bytes}; }

  std::uint64_t offset;
  std::string bytes;
  std::uint64_t old_size;
};

struct Entry {
  std::string path;
  bool is_stored;
  Field crc, size, stored_size, header_offset;  // in the directory
};

// The directory and the records that end the archive.
class Directory {
 public:
  explicit Directory(const ByteSource& zip) : records(zip, 0, 0) {
    const std::uint64_t reach = std::min<std::uint64_t>(zip.size(), 0xffff + 22 + 76);
    const Records tail(zip, zip.size() - reach, reach);
    const std::size_t end = tail.bytes.rfind("PK\x05\x06");
    if (end == std::string::npos) refuse_layout();
    const bool is_wide = end >= 76 && tail.has(end - 76, "PK\x06\x06");
    const std::uint64_t start = tail.get(is_wide ? Field{end - 28, 8} : Field{end + 16, 4});
    if (start > tail.offset + end - (is_wide ? 76 : 0)) refuse_layout();
    records = Records(zip, start, zip.size() - start);
    const std::size_t end_at = tail.offset + end - start;
    if (records.get({end_at + 16, 4}) != see_zip64) own_offsets_.push_back({end_at + 16, 4});
    if (is_wide) own_offsets_.insert(own_offsets_.end(), {{end_at - 28, 8}, {end_at - 12, 8}});
    for (std::size_t at = 0; records.has(at, "PK\x01\x02");) at = read_entry(at);
  }

  void move(std::int64_t shift) {
    for (const Field& field : own_offsets_) records.set(field, records.get(field) + shift);
  }

  Records records;
  std::vector<Entry> entries;

 private:
  std::size_t read_entry(std::size_t at) {
    const Field extras{at + 46 + records.get({at + 28, 2}), records.get({at + 30, 2})};
    const std::size_t end = extras.at + extras.width + records.get({at + 32, 2});
    if (end > records.bytes.size()) refuse_layout();
    Entry entry{.path = records.bytes.substr(at + 46, extras.at - at - 46),
                .is_stored = records.get({at + 10, 2}) == 0,
                .crc = {at + 16, 4},
                .size = {at + 24, 4},
                .stored_size = {at + 20, 4},
                .header_offset = {at + 42, 4}};
    std::optional<Field> wide = records.extra(extras, zip64_extra);
    for (Field* field : {&entry.size, &entry.stored_size, &entry.header_offset}) {
      if (!wide || records.get(*field) != see_zip64) continue;
      *field = {wide->at, 8};
      wide->at += 8;
    }
    entries.push_back(std::move(entry));
    return end;
  }

  std::vector<Field> own_offsets_;
};

struct LocalHeader : Records {
  LocalHeader(const ByteSource& zip, std::uint64_t from) : Records(zip, from, 30) {
    if (!has(0, "PK\x03\x04")) refuse_layout();
    extras = {30 + get({26, 2}), get({28, 2})};
    bytes = zip.bytes(from, extras.at + extras.width);
    old_size = bytes.size();
  }

  [[nodiscard]] std::uint64_t data_offset() const { return offset + old_size; }

  // Pads as PyTorch would if the header lay at `place`, if it is padded at all.
  void align(std::uint64_t place, std::uint64_t alignment) {
    const std::optional<Field> padding = extra(extras, padding_extra);
    if (!padding || padding->at + padding->width != bytes.size()) return;
    const std::size_t length = (alignment - (place + padding->at) % alignment) % alignment;
    if (padding->at + length - extras.at > 0xffff) refuse_layout();
    bytes.resize(padding->at + length, 'Z');
    set({padding->at - 2, 2}, length);
    set({28, 2}, bytes.size() - extras.at);
  }

  Field extras{};
};

std::uint64_t alignment_of(const ByteSource& zip, const Directory& directory) {
  constexpr std::uint64_t usual = 64;
  for (const Entry& entry : directory.entries) {
    if (!entry.path.ends_with("/.storage_alignment") || !entry.is_stored) continue;
    const LocalHeader header(zip, directory.records.get(entry.header_offset));
    const std::uint64_t size = std::min<std::uint64_t>(directory.records.get(entry.size), 6);
    const std::uint64_t stated = parse_unsigned(zip.bytes(header.data_offset(), size)).value_or(0);
    if (stated > 0) return stated;
  }
  return usual;
}

// An entry's CRC and sizes stand in the directory, and in its header or after its bytes.
void follow_changes(const ByteSource& zip, std::span<const Splice> changes, const Entry& entry,
                    Records& directory, LocalHeader& header, Splices& all) {
  const std::uint64_t size = directory.get(entry.size), new_size = size + growth_of(changes);
  const std::uint64_t start = header.data_offset(), crc = directory.get(entry.crc);
  // A new CRC must not hide damage. torch.save can be told to leave it 0.
  if (crc != 0 && crc != crc_of(zip, start, start + size, {}))
    fail(ErrorCode::invalid_format, "ZIP entry ", quote(entry.path), " is damaged: CRC error");
  const std::uint64_t new_crc = crc == 0 ? 0 : crc_of(zip, start, start + size, changes);
  const auto update = [&](Records& records, Field crc_field, Field one, Field other) {
    records.update(crc_field, crc, new_crc);
    records.update(one, size, new_size);
    records.update(other, size, new_size);
  };
  update(directory, entry.crc, entry.size, entry.stored_size);
  update(header, {14, 4}, {18, 4}, {22, 4});
  if (const auto wide = header.extra(header.extras, zip64_extra); wide && wide->width >= 16)
    update(header, {14, 4}, {wide->at, 8}, {wide->at + 8, 8});
  if (const bool has_descriptor = (header.get({6, 2}) & 8) != 0; !has_descriptor) return;
  const std::uint64_t at = start + size + (zip.bytes(start + size, 4) == "PK\x07\x08" ? 4 : 0);
  const std::size_t width = Records(zip, at, 12).get({8, 4}) == size ? 4 : 8;
  Records descriptor(zip, at, 4 + 2 * width);
  update(descriptor, {0, 4}, {4, width}, {4 + width, width});
  all.push_back(descriptor.splice());
}

}  // namespace

std::uint64_t EditedArchive::data_offset(std::uint64_t index) const {
  const Directory directory(*this);
  if (index >= directory.entries.size()) refuse_layout();
  const Entry& entry = directory.entries[index];
  if (!entry.is_stored) refuse_edit("its ZIP entry ", quote(entry.path), " is compressed");
  return LocalHeader(*this, directory.records.get(entry.header_offset)).data_offset();
}

Splices EditedArchive::in_holder(Splices splices) const {
  Directory directory(*this);
  Records& records = directory.records;
  const std::uint64_t alignment = alignment_of(*this, directory);
  const auto offset_of = [&](const Entry& entry) { return records.get(entry.header_offset); };
  std::ranges::sort(directory.entries, {}, offset_of);
  Splices all = splices;
  std::int64_t shift = 0;
  for (const Entry& entry : directory.entries) {
    report_progress("checking", offset_of(entry), size());
    LocalHeader header(*this, offset_of(entry));
    const std::string before = header.bytes;
    const std::uint64_t place = header.offset + shift;
    records.set(entry.header_offset, place);
    const auto changes =
        splices_within(splices, header.data_offset(), records.get(entry.stored_size));
    if (!changes.empty()) follow_changes(*this, changes, entry, records, header, all);
    if (place % alignment != header.offset % alignment) header.align(place, alignment);
    shift += growth_of(changes) + std::ssize(header.bytes) - std::ssize(before);
    if (header.bytes != before) all.push_back(header.splice());
  }
  directory.move(shift);
  all.push_back(records.splice());
  return all;
}

}  // namespace twistate
