// The real peers' files, and every format converted to every other.
#include <bit>
#include <cmath>
#include <random>
#include <sstream>

#include "base/crc64.h"
#include "formats/io/text.h"
#include "formats/samples.h"
#include "mt/window.h"

namespace twistate::test {
namespace {

constexpr Format written_formats[] = {
    Format::json,      Format::pytorch, Format::numpy, Format::cpython,  Format::r,
    Format::libstdcxx, Format::std,     Format::gsl,   Format::portable, Format::octave};

bool holds_spare(Format format) {
  return format != Format::r && format != Format::libstdcxx && format != Format::std &&
         format != Format::gsl && format != Format::octave;
}

TEST_CASE("each peer's file continues with that peer's words and spare normal") {
  std::istringstream table(state_file("expected.txt"));
  int files = 0;
  for (std::string line; std::getline(table, line);) {
    if (line.starts_with('#')) continue;
    INFO(line);
    std::istringstream row(line);
    std::string name, format, dialect, spare;
    row >> name >> format >> dialect >> spare;
    const Contents contents = decode(state_file(name));
    const Snapshot& snapshot = pick_stream(contents, "default");
    CHECK(contents.lone_state);
    CHECK(contents.format == parse_format(format));
    CHECK(contents.warnings.size() == (format == "std" ? 1 : 0));
    CHECK(snapshot.dialect == parse_dialect(dialect));
    CHECK(snapshot.spare_normal == parse_real(spare));
    CHECK((snapshot.sample_kind == SampleKind::rounding) == (name == "r_rounding.txt"));
    const std::vector<std::uint32_t> words = next_words(Engine(snapshot.state), 2000);
    for (const std::size_t offset : {0, 1, 623, 624, 1999}) {
      std::uint32_t expected = 0;
      row >> expected;
      CHECK(words[offset] == expected);
    }
    const Contents named = decode(state_file(name), {contents.format});
    CHECK(identical(pick_stream(named), snapshot));
    CHECK(named.warnings.empty());
    ++files;
  }
  CHECK(files == 21);
}

TEST_CASE("through JSON and back gives the peer's own bytes") {
  for (const char* name :
       {"pytorch_fresh.bin", "pytorch_spare.bin", "gsl.bin", "libstdcxx.txt", "libcxx.txt",
        "numpy_dict.json", "numpy_generator.json", "numpy_pos0.json", "cpython.json"}) {
    INFO(std::string(name));
    const std::string bytes = state_file(name);
    const Contents contents = decode(bytes);
    const std::string again = encode(only_stream(encode(pick_stream(contents))), {contents.format});
    CHECK(again == (std::string_view(name).ends_with(".bin") ? bytes : bytes + "\n"));
  }
  CHECK(only_stream(state_file("pytorch_fresh.bin")).state.seed == 9223372036854788153U);
  CHECK(encode(only_stream(state_file("libstdcxx.txt")), {Format::std}) ==
        state_file("libcxx.txt") + "\n");
}

TEST_CASE("random states pass through any two formats") {
  std::mt19937_64 random(6);
  for (int trial = 0; trial < 40; ++trial) {
    constexpr std::size_t edges[] = {0, 1, 623, 624, 625};
    const std::uint64_t seed = random();
    Snapshot original{engine_after(seed, trial < 5 ? edges[trial] : random() % 2000).snapshot(),
                      Dialect::numpy};
    if (trial == 5) original.state = state_at(engine_after(seed, 1).snapshot().state, 0);
    const auto spare = std::bit_cast<double>(random());
    if (trial % 2 == 1 && std::isfinite(spare)) original.spare_normal = spare;
    for (const Format first : written_formats) {
      const Format second = written_formats[random() % std::size(written_formats)];
      INFO(trial, " ", std::string(to_string(first)), " ", std::string(to_string(second)));
      const Contents between = decode(encode(original, {first, true}));
      CHECK(between.format == first);
      const Snapshot result = only_stream(encode(pick_stream(between), {second, true}));
      CHECK(next_words(Engine(result.state), 700) == next_words(Engine(original.state), 700));
      const bool keeps_spare = holds_spare(first) && holds_spare(second);
      CHECK(result.spare_normal == (keeps_spare ? original.spare_normal : std::nullopt));
    }
  }
}

TEST_CASE("spare normals are exact to the bit") {
  Snapshot snapshot = full_snapshot();
  for (const double spare : {-0.0, 0.0, 1.0, 5e-324, 1e22, 1.7976931348623157e308, 0.1}) {
    snapshot.spare_normal = spare;
    snapshot.spare_normal_float32 = static_cast<float>(std::fmod(spare, 7.0));
    for (const Format format : {Format::json, Format::pytorch, Format::portable}) {
      CHECK(identical(only_stream(encode(snapshot, {format})), snapshot));
    }
    snapshot.spare_normal_float32.reset();
    for (const Format format : {Format::numpy, Format::cpython}) {
      CHECK(only_stream(encode(snapshot, {format})) == snapshot);
    }
  }
}

TEST_CASE("a seed that looks like a magic number does not mislead detection") {
  for (const std::uint64_t seed : {0x0280ULL, 0x8a0280ULL, 0x04034b50ULL, 0xfeffULL, 0x8b1fULL,
                                   0x7bULL, 403ULL, 10403ULL, 0x0a0d747369777489ULL}) {
    const Snapshot snapshot{Engine(seed).snapshot()};
    for (const Format format : written_formats)
      CHECK(only_stream(encode(snapshot, {format})) == snapshot);
  }
}

TEST_CASE("what a format cannot hold is refused unless the loss is allowed") {
  const auto check_loss = [](const Snapshot& snapshot, Format format, std::string_view what) {
    check_error(ErrorCode::would_lose_data, what,
                [&] { static_cast<void>(encode(snapshot, {format})); });
  };
  for (const Format format : {Format::r, Format::libstdcxx, Format::std, Format::gsl}) {
    check_loss(only_stream(state_file("cpython.json")), format, "spare normal");
  }
  check_loss(full_snapshot(), Format::numpy, "float32 spare normal");
  const Snapshot rounding = only_stream(state_file("r_rounding.txt"));
  check_loss(rounding, Format::pytorch, "sample kind");
  CHECK(encode(rounding, {Format::r}).starts_with("403 76 "));
  CHECK(encode(rounding, {Format::r}).find(" NA ") != std::string::npos);

  const Snapshot jumped = only_stream(state_file("numpy_pos0.json"));
  for (const Format format : {Format::pytorch, Format::r, Format::std}) {
    check_error(ErrorCode::would_lose_data, "position 0", [&] {
      static_cast<void>(encode(jumped, {format, true}));
    });
  }
  check_error(ErrorCode::unsupported, "read only",
              [&] { static_cast<void>(encode(jumped, {Format::pickle})); });
  check_error(ErrorCode::invalid_state, "'seeded'", [] { static_cast<void>(encode(Snapshot{})); });
  check_error(ErrorCode::invalid_argument, "libstdc++, std, gsl", [] { parse_format("boost"); });
}

TEST_CASE("damaged binary states are refused with the cause") {
  const std::string pytorch = state_file("pytorch_spare.bin");
  const auto with_byte = [](std::string bytes, std::size_t offset, char value) {
    bytes[offset] = value;
    return bytes;
  };
  check_refused("", ErrorCode::invalid_format, "empty");
  check_refused(std::string(5056, '\0'), ErrorCode::invalid_state, "'seeded'");
  check_refused("*" + std::string(15, '\0'), ErrorCode::unsupported, "GPU");
  check_refused(pytorch.substr(0, 2500), ErrorCode::invalid_format, "cut short");
  check_refused(pytorch.substr(0, 5000), ErrorCode::invalid_format, "cut short");
  check_refused(with_byte(pytorch, 16, 99), ErrorCode::invalid_state, "'left'");
  check_refused(with_byte(pytorch, 28, 1), ErrorCode::invalid_state, "'state'");
  check_refused(state_file("gsl.bin").substr(0, 2500), ErrorCode::invalid_format, "GSL (5000)");
  check_refused(with_byte(state_file("gsl.bin"), 4993, 3), ErrorCode::invalid_state, "'mti'");
  check_refused("\x28\xb5\x2f\xfd\x04", ErrorCode::unsupported, "zstd");
  check_refused("\x01\x02\x03", ErrorCode::invalid_format, "no format");
}

TEST_CASE("GSL's file is read where a long has 32 bits") {
  const std::string wide = state_file("gsl.bin");
  std::string narrow;
  for (std::size_t at = 0; at < wide.size(); at += 8) narrow += wide.substr(at, 4);
  CHECK(identical(only_stream(narrow), only_stream(wide)));
}

TEST_CASE("portable bytes notice any changed byte and any other size") {
  CHECK(crc64("123456789") == 0x995dc9bbdf1939fa);  // CRC-64/XZ's check value
  PortableBytes bytes = to_bytes(full_snapshot());
  CHECK(identical(from_bytes(bytes), full_snapshot()));
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] ^= std::byte{4};
    CHECK_THROWS_AS(static_cast<void>(from_bytes(bytes)), Error);
    bytes[i] ^= std::byte{4};
    CHECK_THROWS_AS(static_cast<void>(from_bytes(std::span(bytes).first(i))), Error);
  }
  bytes[8] = std::byte{3};
  check_error(ErrorCode::unsupported, "version 3", [&] { static_cast<void>(from_bytes(bytes)); });
}

TEST_CASE("the kept states of format version 1 still open") {
  const auto kept = [](const std::string& name) {
    return only_stream(read_fixture("format-v1/" + name));
  };
  const std::pair<const char*, const char*> origins[] = {
      {"native.json", "gsl.bin"},
      {"numpy.json", "numpy_dict.json"},
      {"numpy-generator.json", "numpy_pos0.json"},
      {"cpython.json", "cpython.json"},
      {"r.json", "r_rounding.txt"}};
  for (const auto& [name, origin] : origins)
    CHECK(identical(kept(name), only_stream(state_file(origin))));
  CHECK(identical(kept("pytorch.json"), full_snapshot()));
  CHECK(identical(kept("portable.bin"), full_snapshot()));
  CHECK(encode(full_snapshot(), {Format::portable}) == read_fixture("format-v1/portable.bin"));
}

}  // namespace
}  // namespace twistate::test
