#include <cstdlib>
#include <map>
#include <sstream>

#include "base/file_marks.h"
#include "formats/binary/pytorch.h"
#include "pickles.h"

namespace twistate::test {

using namespace std::string_literals;

void check_recorded_files(bool zipped) {
  std::istringstream table(read_fixture("pickle/numpy1.tsv") + read_fixture("pickle/numpy2.tsv") +
                           read_fixture("pickle/python.tsv") + read_fixture("pickle/torch.tsv"));
  std::map<std::string, std::size_t> counts;
  for (std::string line; std::getline(table, line);) {
    if (line.starts_with('#')) continue;
    INFO(line);
    std::string file, name, kind, first, last, spare;
    std::istringstream(line) >> file >> name >> kind >> first >> last >> spare;
    const std::string data = read_fixture("pickle/" + file);
    if (looks_like_zip(data) != zipped) continue;
    ++counts[file];
    const Contents contents = read(data);
    CHECK(contents.format == (file.ends_with(".pkl") ? Format::pickle : Format::pt));
    CHECK(contents.lone_state == (name == "default"));
    if (kind == "unsupported") {
      std::string reason;
      for (const auto& entry : contents.unsupported)
        reason += entry.name == name ? entry.reason : "";
      CHECK(reason.find(first) != std::string::npos);
      continue;
    }
    REQUIRE(contents.streams.contains(name));
    const Snapshot& snapshot = contents.streams.at(name);
    Engine rng;
    rng.restore(snapshot.state);
    const std::vector<std::uint32_t> drawn = next_words(rng, 701);
    const std::uint32_t mask = kind == "pytorch" ? 0x7fffffff : 0xffffffff;
    CHECK(to_string(snapshot.dialect) == kind);
    CHECK(concat(drawn.front() & mask, " ", drawn.back() & mask) == concat(first, " ", last));
    CHECK(snapshot.spare_normal.has_value() == (spare != "-"));
    CHECK(snapshot.spare_normal.value_or(0) == std::strtod(spare.c_str(), nullptr));
  }
  CHECK(counts.size() >= 4);
  for (const auto& entry : counts) {
    INFO(entry.first);
    const Contents contents = read(read_fixture("pickle/" + entry.first));
    CHECK(contents.streams.size() + contents.unsupported.size() == entry.second);
    CHECK(contents.warnings.empty());
  }
}

namespace {

void check_refused(ErrorCode code, std::string_view fragment, const std::string& value) {
  check_error(code, fragment, [&] { read(pickle(value)); });
}

std::string numpy_state(const std::string& key, const std::string& rest) {
  return tuple(text("MT19937") + "](" + key + "e" + rest);
}

TEST_CASE("recorded pickles continue as their libraries did") { check_recorded_files(false); }

TEST_CASE("pickles are told from other bytes") {
  for (const char* file : {"cpython.pkl", "objects_p3.pkl", "numpy1_p2.pkl", "legacy.pt"}) {
    CHECK(looks_like_pickle(read_fixture("pickle/"s + file)));
  }
  CHECK_FALSE(looks_like_pickle(write_pytorch({.state = Engine(0x0280).snapshot()})));
  CHECK_FALSE(looks_like_pickle("\x80"));
  check_error(ErrorCode::unsupported, "protocol 6", [] { read("\x80\x06N."); });
}

TEST_CASE("a pickle is detected however the PyTorch bytes in it are aligned") {
  const State state = Engine(3).snapshot();
  for (std::size_t length = 1; length <= 8; ++length) {
    const std::string key(length, 'k');
    const Contents contents = decode(pickle(dict(text(key) + bytes(write_pytorch({state})))));
    CHECK(pick_stream(contents, key).state == state);
  }
}

TEST_CASE("opcodes that today's picklers seldom write") {
  const std::string state = cpython_state();
  const std::map<std::string, std::string> name_by_value = {
      {"(" + state + "imodule\nClass\n", "0"},
      {"(\x82\x01N" + state + "o", "1"},
      {"\x83\x01\x01)" + dict(text("rng") + state) + "\x92", "rng"},
      {"\x84\x01\x01\x01\x01)R" + state + "b", "default"},
      {"(S'a\\x41\\n'\n" + state + "d", "aA\n"},
      {"(V\xe9\\u20ac\\U0001f600\n" + state + "d", "\u00e9\u20ac\U0001f600"},
      {"}U\x01k" + state + "s", "k"},
      {"}T" + little_endian(1, 4) + "k" + state + "s", "k"},
      {"}\x8d" + little_endian(1, 8) + "k" + state + "s", "k"},
      {"}\x8e" + little_endian(1, 8) + "k" + state + "s", "k"},
      {"}\x8b" + little_endian(2, 4) + "\xfe\xff" + state + "s", "-2"},
      {dict("F0.5\n" + state + "L7L\n" + state + "I01\n" + state), "0.5 7 True"},
      {"(Pid\n\x97\x98NQ(NN1(0N0" + state + "2l", "3 4"},
  };
  for (const auto& entry : name_by_value) {
    const Contents contents = read(pickle(entry.first));
    CHECK(names(contents) == entry.second);
    for (const auto& stream : contents.streams) CHECK(stream.second.state == Engine(1).snapshot());
  }
}

TEST_CASE("a call is data, whatever it names") {
  const Contents contents =
      read(pickle("cno_such_module\nfunction\n" + tuple(text("argument") + cpython_state()) + "R"));
  CHECK(names(contents) == "1");
}

TEST_CASE("names are unique, and as long as their keys") {
  const std::string state = cpython_state();
  CHECK(names(read(pickle(dict(text("a/b") + state + text("a") + dict(text("b") + state) +
                               text("a/b#2") + state)))) == "a/b a/b#2 a/b#3");
  CHECK(names(read(pickle(dict(integer(1) + state + text("1") + state)))) == "1 1#2");
  CHECK(names(read(pickle(dict(bytes("\xff") + state)))) == "\\xff");
  const std::string long_key(4096, 'k');
  CHECK(names(read(pickle(dict(text(long_key) + state)))) == long_key);
  check_refused(ErrorCode::limit_exceeded, "name", dict(text(long_key + "k") + state));
  CHECK(names(read(pickle("](" + repeated("N", 9000) + state + "e"))) == "9000");
}

TEST_CASE("a damaged state is refused by path, field and cause") {
  const auto check = [](std::string_view fragment, const std::string& state) {
    const std::string value = dict(text("good") + cpython_state() + text("x") + tuple(state));
    check_refused(ErrorCode::invalid_state, concat("stream 'x/0': ", fragment), value);
  };
  const std::string rest = integer(624) + integer(0) + "F0.0\n";
  check("field 'key' has 623 numbers", numpy_state(words(623), rest));
  check("field 'pos' is -1", numpy_state(words(), integer(-1)));
  check("field 'pos' is 626", cpython_state(words() + integer(626)));
  check("field 'key' has 4294967296 at index 623", numpy_state(words(623) + "I4294967296\n", rest));
  check("field 'key' has 0.5 at index 623", numpy_state(words(623) + "F0.5\n", rest));
  check("field 'key' is all zeros", numpy_state(repeated(integer(0), 624), rest));
  check("field 'state' is all zeros", cpython_state(repeated(integer(0), 625)));
  check("field 'gauss' is nan", numpy_state(words(), integer(1) + integer(1) + "Fnan\n"));
  check("field 'state' has 300 numbers", cpython_state(words(300)));
  check("field 'version' is 4", tuple(integer(4) + tuple(words() + integer(1)) + "N"));
  check("field 'pos' is missing", dict(text("bit_generator") + text("MT19937") + text("state") +
                                       dict(text("key") + tuple(words()))));
  std::string pytorch = write_pytorch({.state = Engine(1).snapshot()});
  pytorch[12] = 0;
  check("field 'seeded'", bytes(pytorch));
}

TEST_CASE("data that only resembles a state is passed over, or reported if in doubt") {
  const std::string settings = dict(text("bit_generator") + text("MT19937"));
  const std::string choices = tuple(text("MT19937") + text("PCG64") + text("SFC64"));
  const std::string shape = tuple(integer(3) + tuple(integer(224) + integer(224)) + "N");
  const Contents unrelated = read(pickle(tuple(settings + choices + shape)));
  CHECK(unrelated.streams.size() + unrelated.unsupported.size() + unrelated.warnings.size() == 0);

  const std::string zeros = bytes(std::string(pytorch_state_bytes, '\0'));
  const Contents doubtful = read(pickle(dict(text("mask") + zeros + text("k") + tuple(words()))));
  REQUIRE(doubtful.warnings.size() == 2);
  CHECK(doubtful.warnings[0].starts_with("left out 'mask'"));
  check_error(ErrorCode::invalid_state, "'rng_state': field 'seeded'",
              [&] { static_cast<void>(decode(pickle(dict(text("rng_state") + zeros)))); });
  const Contents beside =
      read(pickle(dict(text("rng_state") + zeros + text("a") + cpython_state())));
  CHECK(names(beside) == "a");
  check_error(ErrorCode::invalid_state, "'rng_state': field 'seeded'",
              [&] { static_cast<void>(pick_stream(beside, "rng_state")); });
}

TEST_CASE("a pickle that is cut short or malformed is refused") {
  for (const char* file : {"numpy2_p5.pkl", "objects_p0.pkl", "legacy.pt"}) {
    const std::string data = read_fixture("pickle/"s + file);
    for (std::size_t lost = 1; lost < data.size(); lost += 97) {
      check_error(ErrorCode::invalid_format, "cut short",
                  [&] { read(data.substr(0, data.size() - lost)); });
    }
  }
  const std::map<std::string, std::string> cause_by_value = {
      {"\xff", "at byte 2: there is no opcode 255"},
      {"N(\x85", "a value is missing"},
      {"t", "a mark is missing"},
      {"NN", "left over"},
      {get(3), "never set"},
      {"N" + put(0xffffffff), "out of range"},
      {"}(Nu", "a key has no value"},
      {"NNa", "items are added to None"},
      {"I1x\n", "malformed"},
      {"\x8e" + little_endian(~0ULL, 8), "cut short"},
  };
  for (const auto& [value, cause] : cause_by_value) {
    check_refused(ErrorCode::invalid_format, cause, value);
  }
}

TEST_CASE("shared references, cycles and nesting cost little") {
  const auto doubled = [](const std::string& value) { return value + repeated("2\x86", 200); };
  CHECK(names(read(pickle(tuple(doubled("]") + cpython_state())))) == "1");
  check_refused(ErrorCode::limit_exceeded, "input of this size", doubled(cpython_state()));

  // Forty lists that each hold all forty, and the first a state as well.
  std::string lists, all, links;
  for (std::uint64_t i = 0; i < 40; ++i) {
    lists += "]" + put(i) + "0";
    all += get(i);
  }
  for (std::uint64_t i = 0; i < 40; ++i) links += concat(get(i), "(", all, "e0");
  CHECK(names(read(pickle(lists + links + get(0) + cpython_state() + "a"))) == "40");

  CHECK(read(pickle(cpython_state() + repeated("\x85", 900))).streams.size() == 1);
  check_refused(ErrorCode::limit_exceeded, "nesting", "N" + repeated("\x85", 100'000));
  check_refused(ErrorCode::limit_exceeded, "Python objects", repeated("]", 3'000'000));
}

TEST_CASE("long byte strings are not read") {
  const std::string large(4 << 20, 'x');
  const std::string as_text = "c_codecs\nencode\n" + tuple(text(large) + text("latin1")) + "R";
  const std::string file = pickle(tuple(bytes(large) + as_text + cpython_state()));
  const CountingSource source(file);
  CHECK(names(read(source)) == "2");
  CHECK(source.bytes_read < 100'000);
}

TEST_CASE("100,000 streams load") {
  const Contents contents = read(pickle(tuple(cpython_state() + repeated("2", 99'999))));
  CHECK(contents.streams.size() == 100'000);
  CHECK(contents.streams.at("99999").state == Engine(1).snapshot());
}

}  // namespace
}  // namespace twistate::test
