#include <zip.h>

#include "formats/binary/pytorch.h"
#include "formats/io/archive.h"
#include "pickles.h"

namespace twistate::test {
namespace {

Snapshot sample() {
  return {.state = engine_after(5, 10).snapshot(),
          .dialect = Dialect::pytorch,
          .spare_normal = -0.25,
          .spare_normal_float32 = 0.5F};
}

std::string tensor(const std::string& key, std::int64_t length, std::int64_t offset = 0,
                   std::int64_t stride = 1) {
  const std::string storage =
      tuple(text("storage") + "ctorch\nByteStorage\n" + text(key) + text("cpu") + integer(length));
  return "ctorch._utils\n_rebuild_tensor_v2\n" +
         tuple(storage + "Q" + integer(offset) + tuple(integer(length)) + tuple(integer(stride))) +
         "R";
}

std::string archive(const std::string& value, const std::string& storage) {
  return write_archive({{"a/data.pkl", pickle(value)}, {"a/data/0", storage}});
}

// The same archive with every entry deflated.
std::string deflated(const std::string& stored) {
  zip_source_t* source = zip_source_buffer_create(stored.data(), stored.size(), 0, nullptr);
  zip_t* zip = zip_open_from_source(source, 0, nullptr);
  zip_source_keep(source);
  for (zip_int64_t i = 0; i < zip_get_num_entries(zip, 0); ++i) {
    zip_set_file_compression(zip, static_cast<zip_uint64_t>(i), ZIP_CM_DEFLATE, 6);
  }
  REQUIRE(zip_close(zip) == 0);
  std::string result(stored.size(), '\0');
  zip_source_open(source);
  result.resize(static_cast<std::size_t>(zip_source_read(source, result.data(), result.size())));
  zip_source_free(source);
  return result;
}

TEST_CASE("recorded archives continue as their libraries did") { check_recorded_files(true); }

TEST_CASE("what is written reads back") {
  const Contents lone = read(write_torch_save(sample()));
  CHECK(lone.lone_state);
  CHECK(lone.streams.at("default") == sample());
  CHECK(same_fields(lone.streams.at("default").state, sample().state));

  const Streams streams = {
      {"a", sample()},
      {"a/b/c", {.state = Engine(1).snapshot(), .dialect = Dialect::numpy, .spare_normal = -0.0}},
      {"rng.x", {.state = Engine(2).snapshot(), .dialect = Dialect::numpy_generator}},
      {"rng/0",
       {.state = Engine(3).snapshot(), .dialect = Dialect::cpython, .spare_normal = 1e-310}},
      {"rng//", {.state = Engine(4).snapshot(), .dialect = Dialect::cpython}},
      {"rng0", sample()},
      {repeated("d/", 2040), sample()}};
  const Contents contents = read(write_torch_save(streams));
  REQUIRE(contents.streams == streams);
  for (const auto& entry : streams) {
    CHECK(contents.streams.at(entry.first).dialect == entry.second.dialect);
  }
}

TEST_CASE("a name that Python could not load is refused") {
  for (const char* name : {"\xff", "\xc0\x80", "\xe2\x82", "\xed\xa0\x80"}) {
    check_error(ErrorCode::invalid_argument, "not UTF-8", [&] {
      write_torch_save(Streams{{name, sample()}});
    });
  }
}

TEST_CASE("only the entries of states are read") {
  const std::string weights(8 << 20, 'w');
  const std::string file =
      archive(tuple(tensor("0", 8 << 20) + tensor("absent", 1000) + cpython_state()), weights);
  const CountingSource source(file);
  CHECK(names(read(source)) == "2");
  CHECK(source.bytes_read < 200'000);
}

TEST_CASE("a state is found inside a large storage, stored or deflated") {
  const std::string state = write_pytorch(sample());
  const std::string file = archive(tuple(tensor("0", 5056, 5056 + (2 << 20)) + tensor("0", 5056)),
                                   state + std::string(2 << 20, 'w') + state);
  const Streams expected = {{"0", sample()}, {"1", sample()}};
  CHECK(read(file).streams == expected);
  CHECK(read(deflated(file)).streams == expected);
}

TEST_CASE("a damaged archive is refused") {
  const auto check = [](std::string_view fragment, const std::string& file) {
    check_error(ErrorCode::invalid_format, fragment, [&] { read(file); });
  };
  const std::string state = write_pytorch(sample());
  std::string file = archive(tensor("0", 5056), state);
  check("cut short", file.substr(0, file.size() - 30));
  file[file.find(state) + 800] ^= 1;
  check("'a/data/0' is damaged: CRC", file);
  check("stream 'x': ZIP entry 'a/data/1' is missing",
        archive(dict(text("x") + tensor("1", 5056)), state));
  check("reaches beyond", archive(tensor("0", 5056, 1), state));
  check("reaches beyond", archive(tensor("0", 5056, 0, std::int64_t{1} << 62), state));
  check("malformed", archive(tensor("0", 5056, -1), state));
  check("has 5000", archive(dict(text("rng") + tensor("0", 5000)), state));
  check_error(ErrorCode::unsupported, "no data.pkl", [] {
    read(write_archive({{"arr_0.npy", "x"}}));
  });
}

TEST_CASE("a compressed entry cannot take unbounded time or memory") {
  const std::string state = write_pytorch(sample());
  const std::string far_and_near = tensor("0", 5056, 5056 + (4 << 20)) + tensor("0", 5056);
  const std::string rewinding = deflated(
      archive(tuple(repeated(far_and_near, 1000)), state + std::string(4 << 20, '\0') + state));
  check_error(ErrorCode::limit_exceeded, "inflate", [&] { read(rewinding); });
  const std::string copies = deflated(archive(tuple(cpython_state() + repeated("2", 200'000)), ""));
  check_error(ErrorCode::limit_exceeded, "streams in input of this size", [&] { read(copies); });
  const std::string lists = deflated(archive(repeated("]", 4 << 20), ""));
  check_error(ErrorCode::limit_exceeded, "Python objects", [&] { read(lists); });
}

TEST_CASE("a failed read keeps its own error") {
  struct Failing final : ByteSource {
    [[nodiscard]] std::uint64_t size() const override { return 1000; }
    void read_within(std::uint64_t offset, std::span<char> bytes) const override {
      if (bytes.size() > 4) fail(ErrorCode::io, "the disk is gone");
      MemorySource("PK\x03\x04").read(offset, bytes);
    }
  };
  check_error(ErrorCode::io, "the disk is gone", [] { read(Failing()); });
}

}  // namespace
}  // namespace twistate::test
