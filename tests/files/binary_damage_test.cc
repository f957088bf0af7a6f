// Binary checkpoints that are damaged, malformed, newer or another program's.
#include "files/binary_samples.h"
#include "formats/checkpoint/reader.h"
#include "fuzz/sealed.h"

namespace twistate::test {
namespace {

using enum ErrorCode;

constexpr std::array<std::int32_t, 6> numbers{1, 2, 3, 4, 5, 6};
constexpr Bookmark marks[] = {{1, 2, 3}};

CheckpointWriter small_checkpoint() {
  CheckpointWriter writer;
  writer.add_stream("rng", full_snapshot());
  writer.add_array("numbers", numbers, {2, 3});
  writer.add_array("marks", marks);
  writer.set_user_json("[1]");
  return writer;
}

// With checksums that match.
std::string edited(const std::string& file, std::string_view from, std::string_view to) {
  const std::size_t length = load_little_endian<std::uint64_t>(file.data());
  return sealed(replaced(file.substr(8, length), from, to), file.substr(8 + length));
}

std::string foreign_file(std::string_view header, std::string_view data) {
  std::string file;
  append_unsigned(file, header.size(), 8, false);
  return concat(file, header, data);
}

std::optional<ErrorCode> refusal_of(std::string_view bytes, const LoadOptions& options = {}) {
  try {
    static_cast<void>(decode(bytes, options));
    return std::nullopt;
  } catch (const Error& error) {
    return error.code();
  }
}

TEST_CASE("every flipped bit and every cut is refused") {
  std::string file = BinaryFile::encoded(small_checkpoint());
  REQUIRE(!refusal_of(file));
  for (std::size_t at = 0; at < file.size(); ++at) {
    INFO("byte ", at);
    const std::string_view cut(file.data(), at);
    REQUIRE(refusal_of(cut).has_value());
    REQUIRE(refusal_of(cut, {Format::safetensors}) == invalid_format);
    for (int bit = 0; bit < 8; ++bit) {
      file[at] = static_cast<char>(file[at] ^ 1 << bit);
      REQUIRE(refusal_of(file) == invalid_format);
      file[at] = static_cast<char>(file[at] ^ 1 << bit);
    }
  }
  CHECK(refusal_of(file + '\0') == invalid_format);
}

TEST_CASE_FIXTURE(BinaryFile, "damage costs only the block that it is in") {
  const std::vector<Engine> agents = some_engines(100);
  CheckpointWriter writer = small_checkpoint();
  writer.add_array("agents", agents);
  std::string file = encoded(writer);
  const PortableBytes sixty = to_bytes(Snapshot{agents[60].snapshot()});
  file.at(file.find(reinterpret_cast<const char*>(sixty.data()), 0, 100) + 500) ^= 4;
  put(file);

  const CheckpointReader reader(path);
  CHECK(std::ranges::equal(reader.read<std::int32_t>("numbers"), numbers));
  CHECK(reader.stream("rng") == full_snapshot());
  CHECK(reader.read<Engine>("agents", {0, 50}).back() == agents[49]);
  CHECK(load_snapshot(path, "agents/75").state == agents[75].snapshot());
  const std::string message = path + ": array 'agents': the checksum of its elements 50 to 74";
  check_error(invalid_format, message, [&] { (void)reader.stream("agents/50"); });
  check_error(invalid_format, message, [&] { reader.verify(); });
  check_error(invalid_format, message, [&] { (void)load(path); });
  for (const std::uint64_t part : {0, 1, 3}) twistate::detail::verify_parts(reader, {part, 1}, 4);
  check_error(invalid_format, message, [&] { twistate::detail::verify_parts(reader, {2, 1}, 4); });
  const Contents partly = load(path, {.wanted_stream = "rng"});
  check_error(invalid_format, "where it was loaded from",
              [&] { save(path, partly, {Format::safetensors}); });
  CHECK(bytes() == file);
}

TEST_CASE("a header with a good checksum is still checked against the file") {
  const std::string file = BinaryFile::encoded(small_checkpoint());
  CHECK(edited(file, "numbers", "numbers") == file);
  const auto check = [&](const char* from, const char* to, ErrorCode code, const char* fragment) {
    check_refused(edited(file, from, to), code, fragment);
  };
  check("[2,3]", "[2000000000000,3]", invalid_format, "do not make int32[2000000000000, 3]");
  check("[2,3]", "[4294967296,4294967296,6]", invalid_format, "too large");
  check("[2,3]", "[0,4294967296,4294967296]", invalid_format, "too large");
  check("[2,3]", "[2,-3]", invalid_format, "entry 'numbers' is malformed");
  check("[2,3]", "[[2,3]]", invalid_format, "malformed");
  check("[1,3]", "[3,1]", invalid_format, "array 'marks'");
  check("[1,2544]", "[2544,1]", invalid_format, "'twistate.streams' cannot be");
  check("[0,24]", "[1,24]", invalid_format, "overlap or leave a gap");
  check("[0,24]", "[0,18446744073709551615]", invalid_format, "malformed");
  check("\"numbers\"", "\"marks\"", invalid_format, "malformed");
  check("\"numbers\"", "\"rng\"", invalid_format, "has this name too");
  check("twistate.names", "names", invalid_format, "it has no 'twistate.names'");
  check("\"[1]\"", "\"[1\"", invalid_format, "user data");
  check("I32", "F8_E4M3", unsupported, "needs a newer twistate");
  check("twistate.user", "twistate.more", unsupported, "needs a newer twistate");
  check("version\":\"1", "version\":\"2", unsupported, "version '2' needs a newer twistate");
  check_refused(
      edited(replaced(file, std::string("\3\0rng", 5), std::string("\4\0rng", 5)), "{", "{"),
      invalid_format, "does not hold 1 names");
}

TEST_CASE_FIXTURE(BinaryFile, "what a binary checkpoint may replace, and what may replace it") {
  const CheckpointWriter writer = small_checkpoint();
  const std::string ours = encoded(writer);
  const std::string weights = foreign_file(
      R"({"__metadata__":{"format":"pt"},"w":{"dtype":"U8","shape":[2],"data_offsets":[0,2]}})",
      "ab");
  const std::string header = ours.substr(8, load_little_endian<std::uint64_t>(ours.data()));
  const std::string data = ours.substr(8 + header.size());
  for (const std::string& other :
       {weights, foreign_file("{}", ""), foreign_file(replaced(header, "\n", ""), data),
        foreign_file(replaced(header, "\n", " "), data),
        edited(ours, "version\":\"1", "version\":\"2")}) {
    put(other);
    if (other.find("twistate") == other.npos) {
      CHECK(load(path, {.allow_no_streams = true}).holds_more);
    } else {
      check_error(unsupported, "twistate", [&] { (void)load(path); });
    }
    check_error(unsupported, "twistate", [&] { CheckpointReader{path}; });
    check_error(would_lose_data, path, [&] { writer.save(path); });
    check_error(would_lose_data, path, [&] { save(path, full_snapshot()); });
    CHECK(bytes() == other);
  }
  put(ours + "more");
  check_error(would_lose_data, path, [&] { writer.save(path); });
  writer.save(path, {.allow_loss = true});

  for (const std::string& old : {ours, ours.substr(0, 100), ours.substr(0, 2000)}) {
    put(old);
    check_error(would_lose_data, path, [&] { save(path, full_snapshot()); });
    writer.save(path);
    CHECK(bytes() == ours);
  }
  const std::vector<Engine> agents = some_engines(2);
  CheckpointWriter only_streams;
  only_streams.add_array("agents", agents);
  put(encoded(only_streams));
  check_error(would_lose_data, "its array 'agents'", [&] { save(path, full_snapshot()); });
  CheckpointWriter no_arrays;
  no_arrays.add_stream("main", agents[0]);
  no_arrays.save(path);
  save(path, full_snapshot());
  writer.save(path);
}

}  // namespace
}  // namespace twistate::test
