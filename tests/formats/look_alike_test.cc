// Layouts that look alike, files with more than a state, and messages that claim no unknown cause.
#include "base/fail.h"
#include "formats/io/source.h"
#include "formats/read.h"
#include "formats/samples.h"
#include "mt/window.h"
#include "twistate/compare.h"

namespace twistate::test {
namespace {

std::string only_warning(std::string_view bytes) {
  const Contents contents = decode(bytes);
  REQUIRE(contents.warnings.size() == 1);
  return contents.warnings[0];
}

bool has(const std::string& text, std::string_view part) { return text.find(part) != text.npos; }

TEST_CASE("Octave's numbers are told from libstdc++'s, or both readings are named") {
  const Snapshot octave = only_stream(state_file("octave_save.txt"));
  const std::string saved = state_file("octave_save.txt");
  for (const std::string& text :
       {"\n" + saved, "Run A\n" + saved, replaced(saved, " by ", "\u00a0by ")})
    CHECK(only_stream(text) == octave);
  const std::string column = state_file("octave_column.txt");
  CHECK(has(only_warning(column), "two readings"));
  CHECK(has(only_warning("[" + replaced(column + "]", "\n", " ")), "--from octave"));
  CHECK(pick_stream(decode(column, {Format::octave})) == octave);
  CHECK(decode(column, {Format::libstdcxx}).warnings.empty());
  check_error(ErrorCode::invalid_state, "'left' is 0", [&] {
    static_cast<void>(
        decode(replaced(state_file("libstdcxx.txt") + ";", " 127;", " 0"), {Format::octave}));
  });
}

TEST_CASE("the memory of libc++'s engine is not read as GSL's state") {
  for (const char* name : {"libcxx_memory.bin", "libcxx_memory_fresh.bin"}) {
    check_refused(state_file(name), ErrorCode::unsupported, "libc++");
    CHECK(decode(state_file(name), {Format::gsl}).warnings.empty());
  }
  const Snapshot at_zero{state_at(engine_after(1, 1).snapshot().state, 0)};
  CHECK(has(only_warning(encode(at_zero, {Format::gsl})), "libc++"));

  // What we write reads back, even a state that is itself a ring.
  const Snapshot ring = pick_stream(decode(state_file("libcxx_memory.bin"), {Format::gsl}));
  CHECK(only_stream(encode(ring, {Format::gsl})) == ring);
}

TEST_CASE("overwritten words bring a warning, and an audit finds them") {
  const std::string whole = encode({engine_after(1, 700).snapshot()}, {Format::pytorch});
  for (const std::size_t kept : {512, 4608, 5008}) {
    const std::string wiped = whole.substr(0, kept) + std::string(whole.size() - kept, '\0');
    CHECK(has(only_warning(wiped), "field 'state'"));
    const Audit found = audit(decode(wiped).streams);
    CHECK(found.damaged.contains("default"));
    CHECK_FALSE(found.clean());
  }
  CHECK(audit(decode(whole)).clean());
}

TEST_CASE("bytes of an unknown kind are not said to be cut short") {
  const std::string gsl = state_file("gsl.bin");
  const std::string pytorch = state_file("pytorch_spare.bin");
  const std::string mixmax =
      "mixmax state, file version 1.0\nN=3; V[N]={905, 1125899906842624, 77}; counter=2; sumtot=9";
  for (const std::string& bytes : {gsl.substr(0, 216), gsl.substr(0, 4996), pytorch.substr(0, 5048),
                                   mixmax, std::string("0\n9876\n54321\n")}) {
    try {
      static_cast<void>(decode(bytes));
      FAIL("it was read");
    } catch (const Error& error) {
      CHECK_MESSAGE(!has(error.what(), "cut"), error.what());
    }
  }
  check_refused(pytorch.substr(0, 5048), ErrorCode::unsupported, "no longer loads");
}

TEST_CASE("a seed with R's binomial kind opens with a warning") {
  const std::string text = state_file("r_write.txt");
  const std::string newer = replaced(text, "10403 ", "110403 ");
  CHECK(has(only_warning(newer), "rbinom"));
  CHECK(identical(only_stream(newer), only_stream(text)));
}

TEST_CASE("every value of a log is read, whatever stands between") {
  const std::string first = state_file("cpython.txt");
  const std::string second = state_file("numpy_tuple.txt");
  const std::string preamble = std::string(2 << 20, 'x') + "\n";
  for (const std::string& log :
       {concat("step 1: ", first, "step 2: ", second),
        concat("[INFO] start\n[12:00:01] a=", first,
               "[12:00:02] loss (mean) 0.5\n[12:00:03] b=", second, "done\n"),
        concat(preamble, first, preamble, second)}) {
    const Contents contents = decode(log);
    CHECK(contents.streams == Streams{{"0", only_stream(first)}, {"1", only_stream(second)}});
    CHECK(contents.holds_more);
  }
  const std::string stamped = concat("[12:00:00] ", first, "[1/10] [==>  ]\n[12:00:01] ", second);
  CHECK(decode(stamped).streams.size() == 2);
}

TEST_CASE("a state in text that is passed over makes that text unread") {
  const std::string first = state_file("cpython.txt");
  const auto words = [](std::uint64_t seed) {
    return encode({Engine(seed).snapshot()}, {Format::std});
  };
  for (const std::string& frame :
       {first + "and\n@", first + "# @", concat("[", first, ", <State @>]")}) {
    const Contents one = decode(replaced(frame, "@", words(1)));
    CHECK(one.unread.size() == 1);
    CHECK(diff(one, one).identical());
    CHECK_FALSE(diff(one, decode(replaced(frame, "@", words(2)))).identical());
    for (std::uint64_t seed = 3; seed < 40; ++seed) {
      CHECK(decode(replaced(frame, "@", words(seed))).unread.size() == 1);
    }
  }
}

TEST_CASE("states in a log's prefixed lines, and in user data, are compared") {
  const std::string pcg = R"({"bit_generator": "PCG64", "state": {"state": @, "inc": 3}})";
  const std::string streams = R"({"streams": {"a": )" + encode(full_snapshot()) + "}, ";
  const std::string cpython = replaced(state_file("cpython.json"), ", 4]", ", @]");
  for (const std::string& frame :
       {concat("[INFO] py ", state_file("cpython.txt"), "[INFO] np ", pcg, "\n"),
        concat(streams, R"("user": [)", pcg, "]}"), concat(streams, R"("user": )", cpython, "}"),
        concat(streams, R"("state": )", cpython, "}")}) {
    const Contents one = decode(replaced(frame, "@", "1"));
    CHECK(one.streams.size() == 1);
    CHECK(diff(one, one).identical());
    CHECK_FALSE(diff(one, decode(replaced(frame, "@", "2"))).identical());
  }
}

TEST_CASE("a reader says whether a file holds more than its states") {
  const std::string cpython = state_file("cpython.json");
  const std::string numpy = state_file("numpy_dict.json");
  const std::string own = encode(full_snapshot());
  const std::string words = state_file("libstdcxx.txt");
  for (const std::string& bytes :
       {cpython, own, words, "state = " + cpython, state_file("numpy_tuple.txt"),
        state_file("r_table.csv"), state_file("octave_save.txt"), state_file("r_rounding.txt"),
        concat(R"({"a": [)", own, ",", numpy, "]}")}) {
    CHECK_MESSAGE(!decode(bytes).holds_more, bytes.substr(0, 40));
  }
  for (const std::string& bytes :
       {concat(R"({"step": 1, "rng": )", cpython, "}"), concat("[", own, ", null]"),
        R"({"seed": 7, )" + numpy.substr(1), R"({"step": 7, )" + own.substr(1),
        replaced(numpy, R"("pos")", R"("step": 3, "pos")"), "step 1200\n" + words,
        "# loss 0.25\n" + cpython, concat("Run(", cpython, ", name='best')")}) {
    CHECK_MESSAGE(decode(bytes).holds_more, bytes.substr(0, 40));
  }
}

TEST_CASE("a long list of numbers is refused by its start") {
  struct Endless final : ByteSource {
    [[nodiscard]] std::uint64_t size() const override { return 900'000'000; }
    void read_within(std::uint64_t offset, std::span<char> bytes) const override {
      CHECK(offset + bytes.size() <= 2 << 20);
      for (char& byte : bytes) byte = ++offset % 11 == 0 ? ' ' : '1';
    }
  };
  check_error(ErrorCode::limit_exceeded, "list of numbers", [] { decode(Endless(), {}); });
}

}  // namespace
}  // namespace twistate::test
