// Engines' texts as real programs write them: alone, and inside a checkpoint of their own.
#include <random>
#include <sstream>

#include "base/fail.h"
#include "base/names.h"
#include "formats/samples.h"
#include "twistate/checkpoint.h"
#include "twistate/compare.h"

namespace twistate::test {
namespace {

using Words = std::vector<std::uint64_t>;

// What the recorded program drew from each of a file's engines: its bits, then three words.
std::vector<Words> recorded(const std::string& file) {
  std::istringstream table(read_fixture("cpp/expected.txt"));
  std::vector<Words> engines;
  for (std::string line; std::getline(table, line);) {
    if (!line.starts_with(file + " ")) continue;
    std::istringstream row(line.substr(file.size()));
    engines.emplace_back(4);
    for (std::uint64_t& word : engines.back()) row >> word;
  }
  REQUIRE(!engines.empty());
  return engines;
}

template <class AnyEngine>
Words drawn_from(AnyEngine rng) {
  Words words{AnyEngine::word_size, rng(), rng()};
  rng.discard(997);
  words.push_back(rng());
  return words;
}

std::vector<Words> drawn(const Contents& contents) {
  std::map<std::string, Words> named;
  for (const auto& [name, one] : contents.streams) named[name] = drawn_from(Engine(one.state));
  for (const auto& [name, one] : contents.streams64) named[name] = drawn_from(Engine64(one.state));
  std::vector<Words> all;
  all.reserve(named.size());
  for (const auto& entry : named) all.push_back(entry.second);
  return all;
}

bool warns(const Contents& contents, std::string_view part) {
  return join(contents.warnings, "\n").find(part) != std::string::npos;
}

constexpr std::pair<const char*, Format> peers[] = {
    {"libstdcxx", Format::libstdcxx}, {"libcxx", Format::std}, {"boost", Format::std}};

TEST_CASE("each library's 64-bit text gives its words, and is written back as it was") {
  for (const auto& [peer, form] : peers) {
    const std::string text = read_fixture(concat("cpp/", peer, "_64.txt"));
    const Contents contents = decode(text, both_engines);
    CHECK(drawn(contents) == recorded(concat(peer, "_64.txt")));
    CHECK(contents.format == form);
    CHECK(contents.lone_state);
    CHECK_FALSE(contents.holds_more);
    CHECK(decode(text, both_engines_in(form)).warnings.empty());
    const Snapshot64 snapshot = pick_stream64(contents);
    CHECK(encode(snapshot, {form}) == text + "\n");
    CHECK(encode(snapshot, {Format::std}) == read_fixture("cpp/libcxx_64.txt") + "\n");
  }
}

TEST_CASE("each library's checkpoint gives all its engines, and the reading of each") {
  for (const auto& [peer, form] : peers) {
    const std::string text = read_fixture(concat("cpp/", peer, "_run.txt"));
    for (const std::string& saved : {text, "\xef\xbb\xbf" + replaced(text, "\n", "\r\n"),
                                     replaced(replaced(text, " ", "\t"), "\n", "\r")}) {
      const Contents contents = decode(saved, both_engines);
      std::vector<Words> expected = recorded(concat(peer, "_run.txt"));
      // Without a position, the die's "1 6" misleads until the form is named.
      if (form == Format::std) expected[1] = drawn(contents).at(1);
      CHECK(drawn(contents) == expected);
      CHECK(contents.format == form);
      CHECK(contents.holds_more);
      CHECK(contents.unread.empty());
      CHECK(contents.warnings.size() == 5);
      CHECK(contents.warnings.at(1).starts_with("line 3: found stream '1', MT19937-64 in"));
      CHECK(contents.warnings.at(1).find("two readings") != std::string::npos);
    }
    const Contents declared = decode(text, both_engines_in(form));
    CHECK(drawn(declared) == recorded(concat(peer, "_run.txt")));
    CHECK_FALSE(warns(declared, "two readings"));
    check_refused(text, ErrorCode::unsupported, "both_engines");
  }
}

TEST_CASE("the number after the words is a position only if it can be one, or is declared so") {
  const std::string words = state_file("libcxx.txt");
  const Snapshot whole = only_stream(words);
  for (const char* after : {"", "\n5", " 625", " 1200", " 624", " 0.5", " 1e+00", " -3", ",5"}) {
    const Contents contents = decode(concat("step 7 rng ", words, after, "\nend\n"));
    CHECK_MESSAGE(pick_stream(contents) == whole, after);
    CHECK(warns(contents, "line 1: found MT19937 in the form of"));
    CHECK_FALSE(warns(contents, "two readings"));
  }
  const Contents zero = decode(words + " 0 9\n");
  CHECK(pick_stream(zero) == whole);
  CHECK(warns(zero, "the 0 after its words has two readings, and is taken as the program's own"));

  for (const std::string& text :
       {words + " 100 7", words + "\n100\n", words + ",100", "step 7\nrng: " + words + " 100"}) {
    CHECK(warns(decode(text), "--from std"));
    CHECK(decode(text).holds_more);
    CHECK(only_stream(text).state.next == 100);
    CHECK(pick_stream(decode(text, {Format::libstdcxx})).state.next == 100);
    CHECK(pick_stream(decode(text, {Format::std})) == whole);
  }
  check_undecoded("step 7\nrng " + words + " end", {Format::libstdcxx}, ErrorCode::invalid_format,
                  "line 2: no position follows");
  check_undecoded("rng " + words, {Format::octave}, ErrorCode::invalid_format, "line 1");
}

TEST_CASE("a call that cannot warn refuses two readings") {
  const std::string path = fixture_path("cpp/libcxx_run.txt");
  constexpr ErrorCode code = ErrorCode::invalid_format;
  check_error(code, "line 3: the 1 after", [&] { static_cast<void>(load_snapshot64(path, "1")); });
  check_error(code, "two readings", [&] { static_cast<void>(load_checkpoint(path)); });
  CHECK(drawn_from(Engine64(load_snapshot64(path, "1", {Format::std}).state)) ==
        recorded("libcxx_run.txt")[1]);
  CHECK(decode_checkpoint("rng " + state_file("libcxx.txt") + " 0.5").streams.size() == 1);
  const std::string nested = concat(R"({"cpp": ")", state_file("libcxx.txt"), R"( 1 6", "py": )",
                                    state_file("cpython.json"), "}");
  CHECK(decode(nested).streams.size() == 2);
  CHECK_FALSE(decode_checkpoint(nested).streams.contains("cpp"));
}

TEST_CASE("a 64-bit engine and one more number have two readings too") {
  const std::string words = read_fixture("cpp/libcxx_64.txt");
  for (const std::string& text : {words + "\n100\n", "step=3\nrng=" + words + " 100\n"}) {
    check_error(ErrorCode::invalid_format, "two readings",
                [&] { static_cast<void>(decode_checkpoint(text)); });
    const Snapshot64 named = decode_checkpoint(text, {Format::std}).stream64(default_stream);
    CHECK(drawn_from(Engine64(named.state)) == recorded("libcxx_64.txt")[0]);
  }
  CHECK(decode_checkpoint(words + "\n312\n").streams64.size() == 1);
}

TEST_CASE("engines of different libraries may share a file") {
  std::string text;
  for (const auto& peer : peers)
    text += "rng " + read_fixture(concat("cpp/", peer.first, "_64.txt")) + "\n";
  CHECK(drawn(decode(text, both_engines)) == std::vector(3, recorded("boost_64.txt")[0]));
}

TEST_CASE("an engine is found at every position of a block, whatever its seed") {
  const auto check_at = [](auto reference, auto ours) {
    for (int drawn_words = 0; drawn_words < 700; ++drawn_words, reference(), ours()) {
      std::ostringstream text;
      text << "1200 " << reference << " 0.5\n";
      REQUIRE(drawn(decode(text.str(), both_engines)) == std::vector(1, drawn_from(ours)));
    }
  };
  for (const unsigned seed : {0U, 403U}) {
    check_at(std::mt19937(seed), Engine(seed));
    check_at(std::mt19937_64(seed), Engine64(seed));
  }
}

TEST_CASE("an engine is found among brackets, in a string, and after a large lattice") {
  const std::string text = state_file("libstdcxx.txt");
  std::string lattice;
  for (int site = 0; site < 400'000; ++site) lattice += site % 7 < 3 ? "1.25000e+01 " : "0 ";
  for (const std::string& frame :
       {std::string("[run]\nsizes = [[1, 2], [3]]\nrng = @\n"), std::string("<rng>@</rng>"),
        std::string("params {a: 1; b: 2}\nrng @\n"), std::string("step,rng\n5,\"@\"\n"),
        std::string(R"({"step": 5, "rng": "seed 1 @ 0.5"})"), concat(lattice, "@ ", lattice)}) {
    INFO(frame.substr(0, 30));
    const Contents contents = decode(replaced(frame, "@", text));
    CHECK(pick_stream(contents) == only_stream(text));
    CHECK(contents.unread.empty());
    CHECK(contents.holds_more);
  }
}

TEST_CASE("wrapped words are found once their form is named") {
  for (const auto& [peer, form] : peers) {
    const std::string words = read_fixture(concat("cpp/", peer, "_64.txt"));
    const std::string text = "step 3\nrng " + replaced(words, " ", "\r\n  ") + "\nenergy 0.5\n";
    check_undecoded(text, both_engines, ErrorCode::invalid_format, "wrapped over lines");
    const Contents contents = decode(text, both_engines_in(form));
    CHECK(drawn(contents) == recorded(concat(peer, "_64.txt")));
    CHECK(warns(contents, "line 2: found MT19937-64"));
    CHECK(contents.unread.empty());
    CHECK(contents.holds_more);
  }
}

TEST_CASE("what the recurrence does not prove is never taken for an engine") {
  std::mt19937_64 random(1);
  const std::function<std::uint64_t(int)> sources[] = {
      [](int) { return 0; },
      [](int) { return 0x80000000; },
      [](int i) { return 1'700'000'000 + i; },
      [&](int) { return random() % 2; },
      [&](int) { return random() % 256 << 24; },
      [&](int) { return random() % 40 * 0x9e3779b9 % 0x100000000; },
      [&](int) { return random() >> 32; },
      [&](int) { return random(); }};
  for (const auto& source : sources) {
    std::string text = "step 1\ndata";
    for (int i = 0; i < 20'000; ++i) text += concat(" ", source(i));
    check_undecoded(text, both_engines, ErrorCode::invalid_format, "line 2");
  }
}

TEST_CASE("an engine that cannot be proven is not dropped in silence") {
  const std::string sound = "step 1\nrng " + state_file("libstdcxx.txt") + "\nnext ";
  const std::string wide = read_fixture("cpp/libcxx_64.txt");
  std::seed_seq sequence{1, 2};
  std::ostringstream sequenced;
  sequenced << std::mt19937(sequence);
  for (const std::string& rest : {sequenced.str() + "\n", wide.substr(0, 400),
                                  wide.substr(wide.find(' ')) + "\n", state_file("r_write.txt")}) {
    const Contents contents = decode(sound + rest, both_engines);
    CHECK(contents.streams.size() == 1);
    CHECK(contents.unread.contains("other text"));
    CHECK_FALSE(audit(contents).clean());
  }
  CHECK(decode(state_file("libstdcxx.txt") + "\n# " + wide).unread.contains("other text"));
}

TEST_CASE("an engine's text does not excuse a damaged document") {
  const std::string text = '"' + state_file("libstdcxx.txt") + '"';
  const std::string checkpoint = read_fixture("format-v1/checkpoint.json");
  check_refused("// saved\n" + replaced(checkpoint, ":1200", ":" + text), ErrorCode::invalid_format,
                "checksum");
  check_refused(R"({"rng": )" + text + R"(, "step": )", ErrorCode::invalid_format, "cut short");
}

TEST_CASE("many engines are all read, and an audit finds the copies among them") {
  std::string text;
  for (int rank = 0; rank < 30; ++rank)
    text += concat("rank ", rank, " ", state_file("libstdcxx.txt"), "\n");
  const Contents contents = decode(text);
  CHECK(audit(contents).duplicates.at(0).size() == 30);
  CHECK(warns(contents, "20 more engines; after 20 of them is a number with two readings"));
}

}  // namespace
}  // namespace twistate::test
