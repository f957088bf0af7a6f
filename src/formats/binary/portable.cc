#include "formats/binary/portable.h"

#include <algorithm>
#include <bit>

#include "base/byte_order.h"
#include "base/crc64.h"
#include "base/fail.h"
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
static_assert(checksum_at + 8 == portable_size && sizeof State::state == sizeof State64::state);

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
Characters pack(const AnySnapshot& snapshot) noexcept {
  using Word = WordOf<decltype(snapshot.state)>;
  const auto& state = snapshot.state;
  Characters bytes{};
  char* const data = bytes.data();
  std::copy(portable_magic.begin(), portable_magic.end(), data);
  store_little_endian<std::uint32_t>(data + version_at, version_for<AnySnapshot>);
  store_little_endian<std::uint64_t>(data + seed_at, state.seed);
  store_little_endian<std::uint32_t>(data + left_at, static_cast<std::uint32_t>(state.left));
  store_little_endian<std::uint32_t>(data + next_at, state.next);
  pack_extras(snapshot, data);
  for (std::size_t i = 0; i < state.state.size(); ++i) {
    store_little_endian<Word>(data + words_at + sizeof(Word) * i, state.state[i]);
  }
  store_little_endian<std::uint64_t>(data + checksum_at, crc64({data, checksum_at}));
  return bytes;
}

std::uint64_t checksum_in(const Characters& bytes) noexcept {
  return load_little_endian<std::uint64_t>(bytes.data() + checksum_at);
}

template <class AnySnapshot>
std::string write_portable(const AnySnapshot& snapshot) {
  return {pack(snapshot).data(), portable_size};
}

template <class Word>
StateOf<Word> unpack_state(const char* data) {
  StateOf<Word> state;
  state.seed = load_little_endian<std::uint64_t>(data + seed_at);
  state.left = static_cast<std::int32_t>(load_little_endian<std::uint32_t>(data + left_at));
  state.seeded = true;
  state.next = load_little_endian<std::uint32_t>(data + next_at);
  for (std::size_t i = 0; i < state.state.size(); ++i) {
    state.state[i] = load_little_endian<Word>(data + words_at + sizeof(Word) * i);
  }
  validate(state);
  return state;
}

void check_envelope(std::string_view bytes) {
  if (!bytes.starts_with(portable_magic)) {
    fail(ErrorCode::invalid_format, "these are not the portable bytes of a snapshot");
  }
  if (bytes.size() >= dialect_at)
    check_version(load_little_endian<std::uint32_t>(&bytes[version_at]));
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
  const char* const data = bytes.data();
  const auto dialect = load_little_endian<std::uint32_t>(data + dialect_at);
  const auto flags = load_little_endian<std::uint32_t>(data + flags_at);
  const auto version = load_little_endian<std::uint32_t>(data + version_at);
  if (flags == has_wide_words && dialect == 0 && version >= version_for<Snapshot64>) {
    return Snapshot64{unpack_state<std::uint64_t>(data)};
  }
  if (dialect >= all_dialects().size()) {
    fail(ErrorCode::unsupported, "field 'dialect' is ", dialect, ", which needs a newer twistate");
  }
  if (flags > (has_spare | has_spare_float32 | has_rounding)) {
    fail(ErrorCode::unsupported, "field 'flags' is ", flags, ", which needs a newer twistate");
  }
  Snapshot snapshot{unpack_state<std::uint32_t>(data), static_cast<Dialect>(dialect)};
  if ((flags & has_spare) != 0) {
    snapshot.spare_normal =
        std::bit_cast<double>(load_little_endian<std::uint64_t>(data + spare_at));
  }
  if ((flags & has_spare_float32) != 0) {
    snapshot.spare_normal_float32 =
        std::bit_cast<float>(load_little_endian<std::uint32_t>(data + spare_float32_at));
  }
  if ((flags & has_rounding) != 0) snapshot.sample_kind = SampleKind::rounding;
  validate(snapshot);
  return snapshot;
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
    .read =
        [](Input& input) {
          const EitherSnapshot snapshot = read_portable(input.whole(Format::portable));
          return Findings::lone(Finding::of(snapshot, Format::portable));
        },
    .write = write_portable,
    .write64 = write_portable};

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
