#include "formats/binary/portable.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/byte_order.h"
#include "base/crc64.h"
#include "base/fail.h"
#include "base/naming.h"
#include "base/progress.h"
#include "formats/io/limits.h"
#include "formats/table.h"
#include "twistate/dialects.h"

namespace twistate {
namespace {

constexpr std::size_t version_at = 8;
constexpr std::size_t dialect_at = 12;
constexpr std::size_t seed_at = 16;
constexpr std::size_t left_at = 24;
constexpr std::size_t next_at = 28;
constexpr std::size_t flags_at = 32;
constexpr std::size_t spare_float32_at = 36;
constexpr std::size_t spare_at = 40;
constexpr std::size_t words_at = 48;
constexpr std::size_t checksum_at = words_at + 4 * block_words;
static_assert(checksum_at == record_bytes && sizeof State::state == sizeof State64::state);
static_assert(std::endian::native == std::endian::little, "words are copied as they lie");

constexpr std::uint32_t has_spare = 1;
constexpr std::uint32_t has_spare_float32 = 2;
constexpr std::uint32_t has_rounding = 4;
constexpr std::uint32_t has_wide_words = 8;

using Characters = std::array<char, portable_size>;

void pack_extras(const Snapshot& snapshot, char* data) noexcept {
  store_little_endian<std::uint32_t>(data + dialect_at,
                                     static_cast<std::uint32_t>(snapshot.dialect));
  store_little_endian<std::uint32_t>(
      data + flags_at, (snapshot.spare_normal ? has_spare : 0) |
                           (snapshot.spare_normal_float32 ? has_spare_float32 : 0) |
                           (snapshot.sample_kind == SampleKind::rounding ? has_rounding : 0));
  store_little_endian<std::uint32_t>(
      data + spare_float32_at,
      std::bit_cast<std::uint32_t>(snapshot.spare_normal_float32.value_or(0)));
  store_little_endian<std::uint64_t>(
      data + spare_at, std::bit_cast<std::uint64_t>(snapshot.spare_normal.value_or(0)));
}

void pack_extras(const Snapshot64& /*snapshot*/, char* data) noexcept {
  store_little_endian<std::uint32_t>(data + flags_at, has_wide_words);
}

template <class AnySnapshot>
void pack_fields(const AnySnapshot& snapshot, char* data) noexcept {
  const auto& state = snapshot.state;
  std::fill_n(data, words_at, 0);
  std::copy(portable_magic.begin(), portable_magic.end(), data);
  store_little_endian<std::uint32_t>(data + version_at, version_for<AnySnapshot>);
  store_little_endian<std::uint64_t>(data + seed_at, state.seed);
  store_little_endian<std::uint32_t>(data + left_at, static_cast<std::uint32_t>(state.left));
  store_little_endian<std::uint32_t>(data + next_at, state.next);
  pack_extras(snapshot, data);
  std::memcpy(data + words_at, state.state.data(), sizeof state.state);
}

template <class AnySnapshot>
Characters pack(const AnySnapshot& snapshot) noexcept {
  Characters bytes;
  pack_fields(snapshot, bytes.data());
  store_little_endian<std::uint64_t>(&bytes[checksum_at], crc64({bytes.data(), checksum_at}));
  return bytes;
}

std::uint64_t checksum_in(const Characters& bytes) noexcept {
  return load_little_endian<std::uint64_t>(bytes.data() + checksum_at);
}

template <class AnySnapshot>
std::string write_portable(const AnySnapshot& snapshot) {
  return {pack(snapshot).data(), portable_size};
}

template <class AnyState>
void unpack_state(const char* data, AnyState& state) {
  state.seed = load_little_endian<std::uint64_t>(data + seed_at);
  state.left = static_cast<std::int32_t>(load_little_endian<std::uint32_t>(data + left_at));
  state.seeded = true;
  state.next = load_little_endian<std::uint32_t>(data + next_at);
  std::memcpy(state.state.data(), data + words_at, sizeof state.state);
}

bool is_wide_record(const char* data) {
  return load_little_endian<std::uint32_t>(data + flags_at) == has_wide_words &&
         load_little_endian<std::uint32_t>(data + dialect_at) == 0 &&
         load_little_endian<std::uint32_t>(data + version_at) >= version_for<Snapshot64>;
}

void check_opening(std::string_view bytes) {
  if (!bytes.starts_with(portable_magic)) {
    fail(ErrorCode::invalid_format, "these are not the portable bytes of a snapshot");
  }
  if (bytes.size() >= dialect_at)
    check_version(load_little_endian<std::uint32_t>(&bytes[version_at]));
}

template <class AnySnapshot>
void check_record(const char* data) {
  check_opening({data, record_bytes});
  if (is_wide_record(data) != is_wide<AnySnapshot>)
    fail(ErrorCode::invalid_format, "it is no record of ", engine_title<AnySnapshot>);
}

void check_envelope(std::string_view bytes) {
  check_opening(bytes);
  if (bytes.size() != portable_size) {
    fail(ErrorCode::invalid_format, "a portable snapshot has ", portable_size,
         " bytes, but this has ", bytes.size(),
         bytes.size() < portable_size ? ": it is cut short" : "");
  }
  if (crc64(bytes.substr(0, checksum_at)) !=
      load_little_endian<std::uint64_t>(&bytes[checksum_at])) {
    fail(ErrorCode::invalid_format, "the checksum does not match: the bytes have been changed");
  }
}

EitherSnapshot read_portable(std::string_view bytes) {
  check_envelope(bytes);
  return unpack_record(&bytes.front());
}

// One state or, as a gather leaves them, several end to end.
Findings read_records(Input& input) {
  const auto finding_at = [&](std::uint64_t offset) {
    return Finding::of(read_portable(input.source.bytes(offset, portable_size)), Format::portable);
  };
  const std::uint64_t size = input.source.size();
  if (size <= portable_size) return Findings::lone(finding_at(0));
  check_limit(size / portable_size, max_streams, "streams");
  Findings found{.format = Format::portable};
  for (std::uint64_t offset = 0; offset < size; offset += portable_size) {
    report_progress("reading", offset, size);
    const std::string name = concat(offset / portable_size);
    found.add(name, naming_stream(name, [&] { return finding_at(offset); }));
  }
  return found;
}

template <class AnySnapshot>
AnySnapshot snapshot_from(const std::byte* bytes, std::size_t size) {
  return expect_engine<AnySnapshot>(read_portable({reinterpret_cast<const char*>(bytes), size}),
                                    "from_bytes");
}

}  // namespace

extern constexpr FormatRow portable_format{
    .name = "portable",
    .holds = {.spare_normal = true, .spare_normal_float32 = true, .sample_kind = true},
    .is_binary = true,
    .fixed_bytes = portable_size,
    .detect =
        [](Input& input) { return fit_if(input.head.starts_with(portable_magic), Fit::by_magic); },
    .read = read_records,
    .write = write_portable,
    .write64 = write_portable};

void pack_record(const Snapshot& snapshot, char* record) noexcept { pack_fields(snapshot, record); }

void pack_record(const Snapshot64& snapshot, char* record) noexcept {
  pack_fields(snapshot, record);
}

void unpack_record(const char* record, Snapshot& snapshot) {
  check_record<Snapshot>(record);
  const auto dialect = load_little_endian<std::uint32_t>(record + dialect_at);
  const auto flags = load_little_endian<std::uint32_t>(record + flags_at);
  if (dialect >= all_dialects().size()) {
    fail(ErrorCode::unsupported, "field 'dialect' is ", dialect, ", which needs a newer twistate");
  }
  if (flags > (has_spare | has_spare_float32 | has_rounding)) {
    fail(ErrorCode::unsupported, "field 'flags' is ", flags, ", which needs a newer twistate");
  }
  unpack_state(record, snapshot.state);
  snapshot.dialect = static_cast<Dialect>(dialect);
  snapshot.spare_normal.reset();
  snapshot.spare_normal_float32.reset();
  if ((flags & has_spare) != 0) {
    snapshot.spare_normal =
        std::bit_cast<double>(load_little_endian<std::uint64_t>(record + spare_at));
  }
  if ((flags & has_spare_float32) != 0) {
    snapshot.spare_normal_float32 =
        std::bit_cast<float>(load_little_endian<std::uint32_t>(record + spare_float32_at));
  }
  snapshot.sample_kind = (flags & has_rounding) != 0 ? SampleKind::rounding : SampleKind::rejection;
  validate(snapshot);
}

void unpack_record(const char* record, Snapshot64& snapshot) {
  check_record<Snapshot64>(record);
  unpack_state(record, snapshot.state);
  validate(snapshot);
}

EitherSnapshot unpack_record(const char* record) {
  EitherSnapshot either;
  if (is_wide_record(record)) either.emplace<Snapshot64>();
  std::visit([&](auto& snapshot) { unpack_record(record, snapshot); }, either);
  return either;
}

void check_version(std::uint64_t version) {
  if (version == 0) fail(ErrorCode::invalid_format, "field 'version' is 0; the first version is 1");
  if (version > latest_version) {
    fail(ErrorCode::unsupported, "format version ", version,
         " needs a newer twistate; this one reads up to version ", latest_version);
  }
}

std::uint64_t checksum_of(const Snapshot& snapshot) noexcept { return checksum_in(pack(snapshot)); }

std::uint64_t checksum_of(const Snapshot64& snapshot) noexcept {
  return checksum_in(pack(snapshot));
}

PortableBytes to_bytes(const Snapshot& snapshot) {
  validate(snapshot);
  return std::bit_cast<PortableBytes>(pack(snapshot));
}

PortableBytes to_bytes(const Snapshot64& snapshot) {
  validate(snapshot);
  return std::bit_cast<PortableBytes>(pack(snapshot));
}

Snapshot from_bytes(const std::byte* bytes, std::size_t size) {
  return snapshot_from<Snapshot>(bytes, size);
}

Snapshot64 from_bytes64(const std::byte* bytes, std::size_t size) {
  return snapshot_from<Snapshot64>(bytes, size);
}

}  // namespace twistate
