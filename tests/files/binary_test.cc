// Writing and reading binary checkpoints.
#include <cmath>
#include <random>
#include <span>

#include "base/crc64.h"
#include "files/binary_samples.h"
#include "twistate/checkpoint.h"
#include "twistate/compare.h"
#include "twistate/progress.h"
#include "twistate/random.h"

namespace twistate::test {
namespace {

using enum ErrorCode;

TEST_CASE("the checksum is CRC-64/XZ at every length and alignment") {
  CHECK(crc64("123456789") == 0x995dc9bbdf1939fa);
  std::mt19937 rng(1);
  std::string bytes(1200, '\0');
  for (char& byte : bytes) byte = static_cast<char>(rng());
  for (const std::size_t start : {0, 1, 7}) {
    std::uint64_t remainder = ~std::uint64_t{start};
    for (std::size_t end = start; end < bytes.size(); ++end) {
      REQUIRE(crc64({&bytes[start], end - start}, start) == ~remainder);
      remainder ^= static_cast<unsigned char>(bytes[end]);
      for (int bit = 0; bit < 8; ++bit)
        remainder = remainder >> 1 ^ (remainder % 2 == 1 ? 0xc96c5795d7870f42 : 0);
    }
  }
}

TEST_CASE_FIXTURE(BinaryFile, "streams, user data and labels come back") {
  CheckpointWriter writer;
  writer.add_stream("torch", full_snapshot());
  writer.add_stream(std::string("a\0\xc3\xa9", 4), engine_after(3, 5));
  writer.add_stream("wide", mt19937_64(9));
  writer.set_user_json(R"({"step": 123456789012345678901234567890})");
  writer.set_label("rank", "3 \"of\" 4");
  writer.save(path);

  const CheckpointReader reader(path);
  reader.verify();
  CHECK(reader.stream_names() == std::vector<std::string>{{"a\0\xc3\xa9", 4}, "torch", "wide"});
  CHECK(identical(reader.stream("torch"), full_snapshot()));
  CHECK(Engine64(reader.stream64("wide").state)() == std::mt19937_64(9)());
  CHECK(reader.stream_type("wide") == ElementType::mt19937_64);
  CHECK(reader.user_json() == R"({"step":123456789012345678901234567890})");
  CHECK(reader.labels() == Labels{{"rank", "3 \"of\" 4"}});
  check_error(unsupported, "use CheckpointReader::stream64", [&] { (void)reader.stream("wide"); });
  check_error(not_found, path + ": there is no stream 'x'", [&] { (void)reader.stream("x"); });
  CHECK(identical(load_checkpoint(path).stream("torch"), full_snapshot()));
  check_error(unsupported, "both_engines", [&] { (void)load(path); });

  save(path, Checkpoint{{{"a", full_snapshot()}}, {{"step", 2}}}, {Format::safetensors});
  CHECK(identical(CheckpointReader(path).stream("a"), full_snapshot()));
  CHECK(load_checkpoint(path).user == nlohmann::json{{"step", 2}});
}

TEST_CASE_FIXTURE(BinaryFile, "arrays keep their types, shapes and bits") {
  const std::vector<double> field{INFINITY, -0.0, std::nan("7"), 5e-324, 1, 2};
  const std::complex<float> waves[] = {{1, 2}, {3, 4}};
  const bool flags[] = {true, false, true};
  const std::vector<Bookmark> marks{{1, 2, 3}, {UINT64_MAX, 5, 6}};
  const std::vector<std::int16_t> none, one{-7};
  CheckpointWriter writer;
  writer.add_array("field", field, {3, 2});
  writer.add_array("waves", waves);
  writer.add_array("flags", std::span(flags));
  writer.add_array("marks", marks.data(), marks.size());
  writer.add_array("none", none, {4, 0});
  writer.add_array("scalar", one, Shape{});

  const CheckpointReader reader = reopen(writer);
  CHECK(to_string(reader.array("field")) == "float64[3, 2]");
  CHECK(to_string(reader.array("waves")) == "complex64[2]");
  CHECK(std::memcmp(reader.read<double>("field").data(), &field[0], 48) == 0);  // NOLINT: bits
  CHECK(reader.read<double>("field", {2, 1}) == std::vector<double>{1, 2});
  CHECK(reader.read<std::complex<float>>("waves")[1] == waves[1]);
  CHECK(reader.read<Bookmark>("marks") == marks);
  CHECK(reader.read<std::int16_t>("none", {1, 2}).empty());
  CHECK(reader.read<std::int16_t>("scalar") == one);
  bool again[3];
  reader.read("flags", again);
  CHECK(std::ranges::equal(again, flags));

  std::vector<double> room(5, 9);
  check_error(invalid_argument, "room for 6 elements, not 5", [&] { reader.read("field", room); });
  CHECK(room == std::vector<double>(5, 9));
  check_error(invalid_argument, "not float32", [&] { (void)reader.read<float>("field"); });
  check_error(invalid_argument, "has no", [&] {
    (void)reader.read<double>("field", {1, UINT64_MAX});
  });
  check_error(not_found, "the arrays are 'field'", [&] { (void)reader.array("x"); });
  check_error(unsupported, "is a bookmark", [&] { (void)reader.stream("marks/1"); });
}

TEST_CASE_FIXTURE(BinaryFile, "any range of rows reads as that part of the array") {
  std::vector<std::uint64_t> values(3 * 30'000);
  std::iota(values.begin(), values.end(), 0);
  CheckpointWriter writer;
  writer.add_array("values", values, {30'000, 3});
  const CheckpointReader reader = reopen(writer);
  const std::uint64_t edges[] = {0, 1, 2730, 2731, 8191, 8192, 8193, 16384, 24576, 29'999, 30'000};
  for (const std::uint64_t first : edges) {
    for (const std::uint64_t end : edges) {
      if (end < first) continue;
      REQUIRE(std::ranges::equal(reader.read<std::uint64_t>("values", {first, end - first}),
                                 std::span(values).subspan(3 * first, 3 * (end - first))));
    }
  }
}

TEST_CASE_FIXTURE(BinaryFile, "arrays of streams come back whole, in ranges and by name") {
  const std::vector<Engine> agents = some_engines(130);
  const std::vector<mt19937_64> wide = some_engines<mt19937_64>(30);
  CheckpointWriter writer;
  writer.add_array("agents", agents);
  writer.add_array("wide", wide);
  writer.add_streams("torch", 2, [](std::size_t i) {
    return i == 0 ? full_snapshot() : Snapshot{Engine(1).snapshot()};
  });
  const CheckpointReader reader = reopen(writer);

  std::vector<Engine> again = reader.read<Engine>("agents");
  const std::vector<State> states = reader.read<State>("agents", {24, 103});
  for (std::size_t i = 0; i < agents.size(); ++i) {
    std::mt19937 expected(static_cast<std::uint32_t>(i));
    expected.discard(37 * i);
    REQUIRE(again[i]() == expected());
    if (i < states.size()) REQUIRE(same_fields(states[i], agents[24 + i].snapshot()));
  }
  CHECK(reader.read<mt19937_64>("wide") == wide);
  CHECK(load_snapshot(path, "agents/129").state == agents[129].snapshot());
  CHECK(load_snapshot64(path, "wide/0").state == wide[0].snapshot());
  for (const char* name : {"agents/130", "agents/01", "agents/", "agents/-1", "agents"})
    check_error(not_found, "'agents/0' to 'agents/129'", [&] { (void)reader.stream(name); });

  const std::vector<Snapshot> snapshots = reader.read<Snapshot>("torch");
  CHECK(identical(snapshots[0], full_snapshot()));
  CHECK(identical(snapshots[1], {Engine(1).snapshot()}));
  check_error(would_lose_data, "stream 'torch/0'", [&] { (void)reader.read<Engine>("torch"); });
  check_error(invalid_argument, "not mt19937_64", [&] { (void)reader.read<Engine64>("agents"); });
  CHECK(load(path, both_engines).streams.size() == 132);
  // A Checkpoint has no way to tell of streams that were left in the file.
  CHECK(load_checkpoint(path, {.wanted_stream = "agents/0"}).streams.size() == 132);
}

TEST_CASE_FIXTURE(BinaryFile, "an array that is stored past the cache comes back to the byte") {
  const std::vector<Engine> agents = some_engines(3400);
  CheckpointWriter writer;
  writer.add_array("agents", agents);
  const CheckpointReader reader = reopen(writer);
  std::vector<Engine> engines(agents.size() + 1, Engine(1));
  reader.read("agents", engines.data(), agents.size());
  CHECK(engines.back() == Engine(1));
  const std::vector<State> states = reader.read<State>("agents");
  for (std::size_t i = 0; i < agents.size(); ++i) {
    REQUIRE(same_fields(states[i], agents[i].snapshot()));
    const Engine expected(states[i]);
    REQUIRE(std::memcmp(&engines[i], &expected, sizeof expected) == 0);  // NOLINT: bytes
  }
}

TEST_CASE_FIXTURE(BinaryFile, "each save looks at a container anew") {
  std::vector<int> now{1}, next{2, 3};
  CheckpointWriter writer;
  writer.add_array("u", now);
  const CheckpointReader before = reopen(writer);
  now.swap(next);
  writer.save(path);
  CHECK(CheckpointReader(path).read<int>("u") == std::vector{2, 3});
  CHECK(before.read<int>("u") == std::vector{1});
  writer.add_array("shaped", now, {2, 1});
  now.push_back(4);
  check_error(invalid_argument, path + ": array 'shaped'", [&] { writer.save(path); });
}

TEST_CASE_FIXTURE(BinaryFile, "a refused or stopped save leaves the old file") {
  std::vector<State> states(300, Engine(1).snapshot());
  CheckpointWriter writer;
  writer.add_array("states", states);
  for (const char* name : {"", "states", "twistate.x", "__metadata__", "\xff"})
    check_error(invalid_argument, "", [&] { writer.add_array(name, states); });
  check_error(invalid_argument, "one dimension", [&] { writer.add_array("x", states, {2, 150}); });
  check_error(invalid_argument, "too large", [&] {
    writer.add_array("x", {ElementType::int8, {1ULL << 32, 1ULL << 32}}, nullptr, 0);
  });
  check_error(invalid_argument, "not valid JSON", [&] { writer.set_user_json("{"); });
  writer.save(path);
  const std::string old = bytes();

  states[0] = Engine(2).snapshot();
  {
    const ProgressWatcher watcher([](const ProgressReport&) { throw std::range_error("stop"); },
                                  {});
    CHECK_THROWS_AS(writer.save(path), std::range_error);
  }
  states[250].left = 0;
  check_error(invalid_state, path + ": stream 'states/250': field 'left'",
              [&] { writer.save(path); });
  writer.add_stream("states/7", Engine(1));
  check_error(invalid_argument, "has this name too", [&] { writer.save(path); });
  CHECK(bytes() == old);
}

TEST_CASE_FIXTURE(BinaryFile, "arrays survive a load and a save, or their loss is refused") {
  const std::vector<Engine> agents = some_engines(3);
  const std::vector<float> field{1, 2};
  CheckpointWriter writer;
  writer.add_array("agents", agents);
  writer.add_array("field", field);
  writer.set_label("step", "4");
  writer.save(path);
  const std::string old = bytes();

  for (const std::string_view wanted : {"", "agents/1"}) {
    put(old);
    Contents contents = load(path, {.wanted_stream = wanted});
    CHECK(contents.holds_more);
    CHECK(contents.streams.size() == (wanted.empty() ? 3 : 1));
    CHECK(encoded(contents) == old);
    contents.streams["agents/1"] = full_snapshot();
    check_error(would_lose_data, "the array 'field'", [&] { encoded(contents, {}); });
    const Contents json = decode(encoded(contents, {Format::json, true}));
    CHECK(json.streams.size() == 3);
    CHECK(json.streams.at("agents/1") == full_snapshot());

    save(path, contents, {Format::safetensors});
    const CheckpointReader reader(path);
    CHECK(reader.read<Snapshot>("agents") ==
          std::vector<Snapshot>{{agents[0].snapshot()}, full_snapshot(), {agents[2].snapshot()}});
    CHECK(reader.read<float>("field") == field);
  }

  Contents fewer = decode(old);
  fewer.streams.erase("agents/0");
  put(encoded(fewer));
  CHECK(CheckpointReader(path).stream_names() == std::vector<std::string>{"agents/1", "agents/2"});
  fewer.arrays.at("field").shape = {3};
  check_error(invalid_argument, "not as it was loaded", [&] { encoded(fewer); });

  check_error(would_lose_data, "would lose its array 'field'",
              [&] { save(path, load_checkpoint(path)); });
  check_error(would_lose_data, "would lose",
              [&] { save(path, full_snapshot(), {Format::safetensors}); });
}

TEST_CASE_FIXTURE(BinaryFile, "diff compares arrays, and audit bookmarks") {
  // Portable records have the same CRC whatever their states, so a digest would not tell.
  PortableBytes record = to_bytes(full_snapshot());
  std::vector<Bookmark> marks{{1, 1, 5}, {1, 2, 5}, {2, 1, 5}, {1, 3, 0}, {1, 4, 0}};
  CheckpointWriter writer;
  writer.add_array("record", record);
  writer.add_array("marks", marks);
  const Contents a = decode(encoded(writer));
  CHECK(diff(a, decode(encoded(writer))).identical());
  CHECK(audit(a).clean());

  record = to_bytes(Snapshot{Engine(1).snapshot()});
  marks[3] = {1, 1, 12};
  marks[4] = {1, 1, 5};
  const Contents b = decode(encoded(writer));
  const Diff found = diff(a, b);
  CHECK_FALSE(found.identical());
  CHECK_FALSE(found.arrays.at("record").identical());
  CHECK(found.arrays.at("marks").detail ==
        "2 of 5 elements, the first in row 3: seed 1, id 3, word 0 in A and seed 1, id 1, word 12 "
        "in B");
  CHECK(diff(a, Contents{}).arrays.at("marks").presence == Presence::only_in_a);
  CHECK_FALSE(diff(Contents{}, a).identical());

  const Audit collisions = audit(b);
  CHECK(collisions.duplicates == std::vector<std::vector<std::string>>{{"marks/0", "marks/4"}});
  REQUIRE(collisions.overlaps.size() == 1);
  const auto& [behind, ahead, words] = collisions.overlaps[0];
  CHECK(concat(behind, " ", ahead, " ", words) == "marks/0 marks/3 7");
  CHECK(audit(b, 6).overlaps.empty());
}

TEST_CASE_FIXTURE(BinaryFile, "a header of any length is known for what it is") {
  // The length comes first, and may spell the magic number of zlib or of a pickle.
  CheckpointWriter writer;
  writer.add_stream("rng", Engine(1));
  for (std::size_t length = 0; length < 2400; length += 8) {
    writer.set_label("", std::string(length, 'x'));
    REQUIRE(decode(encoded(writer)).format == Format::safetensors);
  }
}

TEST_CASE("portable records end to end are streams 0, 1 and so on") {
  const Snapshot64 wide{Engine64(3).snapshot()};
  const std::string both =
      encode(full_snapshot(), {Format::portable}) + encode(wide, {Format::portable});
  const Contents contents = decode(both + both, both_engines);
  CHECK_FALSE(contents.lone_state);
  CHECK(identical(contents.streams.at("2"), full_snapshot()));
  CHECK(contents.streams64 == Streams64{{"1", wide}, {"3", wide}});
  check_undecoded(both.substr(0, 5000), both_engines, invalid_format, "stream '1'");
  std::string changed = both;
  changed[4000] ^= 1;
  check_undecoded(changed, both_engines, invalid_format, "stream '1': the checksum");
}

}  // namespace
}  // namespace twistate::test
