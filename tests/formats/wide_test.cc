// MT19937-64 in our own formats and in comparisons, alone and beside MT19937.
#include <cstdio>
#include <random>

#include "base/byte_order.h"
#include "base/fail.h"
#include "formats/samples.h"
#include "twistate/checkpoint.h"
#include "twistate/compare.h"
#include "twistate/random.h"

namespace twistate::test {
namespace {

using Json = nlohmann::json;

constexpr std::uint64_t kept_seed = (std::uint64_t{1} << 63) + 12345;
constexpr ErrorCode damaged = ErrorCode::invalid_format;
constexpr ErrorCode unsupported = ErrorCode::unsupported;

Snapshot64 wide_after(std::uint64_t words, std::uint64_t seed = kept_seed) {
  Engine64 rng(seed);
  rng.discard(words);
  return {rng.snapshot()};
}

Snapshot64 only_wide(std::string_view bytes) { return pick_stream64(decode(bytes, both_engines)); }

Checkpoint mixed_checkpoint() {
  return {{{"b", full_snapshot()}},
          {{"step", 1200}},
          {{"a", wide_after(700)}, {"c", wide_after(0, 42)}}};
}

std::string bytes_of(const Contents& contents, const SaveOptions& options = {}) {
  std::string bytes;
  encode(
      contents, [&](std::string_view piece) { bytes += piece; }, options);
  return bytes;
}

// A pickled list of bytes objects.
std::string pickled(const std::vector<std::string>& items) {
  std::string bytes = "\x80\x03]";
  for (const std::string& item : items) {
    append_unsigned(bytes += 'B', item.size(), 4, false);
    bytes += item + 'a';
  }
  return bytes + '.';
}

TEST_CASE("the kept files of format version 2 open, and are still written") {
  std::mt19937_64 reference(kept_seed);
  reference.discard(700);
  const std::uint64_t next = reference();
  for (const auto& [name, format] :
       {std::pair("state.json", Format::json), {"portable.bin", Format::portable}}) {
    const std::string bytes = read_fixture(concat("format-v2/", name));
    const Snapshot64 snapshot = only_wide(bytes);
    CHECK(Engine64(snapshot.state)() == next);
    CHECK(snapshot.state.seed == kept_seed);
    CHECK(encode(wide_after(700), {format}) == bytes);
  }
  const std::string text = read_fixture("format-v2/checkpoint.json");
  const Checkpoint kept = decode_checkpoint(text);
  CHECK(Engine64(kept.stream64("a").state)() == next);
  CHECK(identical(kept.stream("b"), full_snapshot()));
  CHECK(kept.user["step"] == 1200);
  CHECK(encode(mixed_checkpoint()) == text);
  CHECK(bytes_of(decode(text, both_engines)) == text);
}

TEST_CASE("what version 1 can express is written as it always was") {
  for (const char* name : {"checkpoint.json", "native.json", "pytorch.json", "r.json"}) {
    const std::string text = read_fixture(concat("format-v1/", name));
    CHECK(bytes_of(decode(text, both_engines)) == text);
  }
}

TEST_CASE("a format holds every position of a 64-bit state, or refuses it whatever is allowed") {
  int holders = 0;
  for (const FormatInfo& info : all_formats()) {
    const SaveOptions options{info.format, true};
    if (!info.writes_streams64) {
      check_error(unsupported, "json, libstdc++, std, portable",
                  [&] { static_cast<void>(encode(wide_after(1), options)); });
      check_error(unsupported, info.name, [&] {
        bytes_of({.streams64 = {{"a", wide_after(1)}}}, options);
      });
      continue;
    }
    ++holders;
    for (const std::uint64_t words : {0, 1, 311, 312, 313, 1000})
      CHECK(only_wide(encode(wide_after(words, 403), options)) == wide_after(words, 403));
    CHECK_THROWS_AS(static_cast<void>(encode(Snapshot64{}, options)), Error);
  }
  CHECK(holders == 5);
}

TEST_CASE("asking for the other engine says what to call") {
  const Checkpoint checkpoint = mixed_checkpoint();
  const Contents contents = decode(encode(checkpoint), both_engines);
  const Json wide = wide_after(1);
  const Json narrow = Engine(1);
  const std::pair<const char*, std::function<void()>> mistakes[] = {
      {"use pick_stream64", [&] { static_cast<void>(pick_stream(contents, "a")); }},
      {"not MT19937-64; use pick_stream", [&] { static_cast<void>(pick_stream64(contents, "b")); }},
      {"use Checkpoint::stream64", [&] { static_cast<void>(checkpoint.stream("a")); }},
      {"'b' is MT19937,", [&] { static_cast<void>(checkpoint.stream64("b")); }},
      {"use from_bytes64", [] { static_cast<void>(from_bytes(to_bytes(wide_after(1)))); }},
      {"is MT19937,", [] { static_cast<void>(from_bytes64(to_bytes(full_snapshot()))); }},
      {"use an Engine64", [&] { wide.get<mt19937>(); }},
      {"is MT19937,", [&] { narrow.get<State64>(); }}};
  for (const auto& [advice, mistake] : mistakes) check_error(unsupported, advice, mistake);
  check_error(ErrorCode::invalid_argument, "3 streams; choose one of 'a', 'b', 'c'",
              [&] { static_cast<void>(pick_stream(contents)); });
}

TEST_CASE("a name cannot be in both maps") {
  const Contents both{.streams = {{"a", full_snapshot()}}, .streams64 = {{"a", wide_after(1)}}};
  constexpr ErrorCode invalid = ErrorCode::invalid_argument;
  check_error(invalid, "in both", [&] { bytes_of(both); });
  check_error(invalid, "in both", [&] { static_cast<void>(audit(both)); });
  check_error(invalid, "in both", [&] { static_cast<void>(diff(both, both)); });
  check_undecoded(replaced(encode(mixed_checkpoint()), R"("a":)", R"("b":)"), both_engines, damaged,
                  "two streams");
}

TEST_CASE("a caller that knows one engine is never given part of a file for the whole") {
  const std::string wide = encode(wide_after(1));
  const std::string portable = encode(wide_after(1), {Format::portable});
  const std::string narrow = encode(full_snapshot());
  for (const std::string& bytes : {wide, portable, encode(mixed_checkpoint()), pickled({portable}),
                                   concat("[", narrow, ",", wide, "]")}) {
    check_refused(bytes, unsupported, "both_engines");
    check_undecoded(bytes, {.allow_no_streams = true}, unsupported, "both_engines");
    CHECK(decode(bytes, both_engines).streams64.begin()->second.state.seed == kept_seed);
  }
  // Release 1.0 opened this one.
  const auto beside = [&](std::uint64_t words) {
    return pickled({state_file("pytorch_spare.bin"), encode(wide_after(words), {Format::std})});
  };
  CHECK(decode(beside(1)).unsupported.at(0).name == "1");
  CHECK_FALSE(diff(decode(beside(1)), decode(beside(2))).identical());
  CHECK(diff(decode(beside(1), both_engines), decode(beside(3), both_engines))
            .streams.at("1")
            .distance == 2);
}

TEST_CASE_TEMPLATE("an engine embeds in the caller's document", Rng, Engine64, mt19937,
                   mt19937_64) {
  Rng rng(5);
  rng.discard(1000);
  Json document;
  document["rng"] = rng;
  Rng restored;
  Json::parse(document.dump())["rng"].get_to(restored);
  CHECK(restored == rng);
  CHECK(document["rng"].template get<Rng>() == rng);
  CHECK(nlohmann::ordered_json(rng).template get<Rng>() == rng);
  CHECK(Json(rng.snapshot()).template get<typename Rng::state_type>() == rng.snapshot());
  const Contents contents = decode(document.dump(), both_engines);
  CHECK(contents.streams.contains("rng") == (Rng::word_size == 32));
  CHECK(contents.streams64.contains("rng") == (Rng::word_size == 64));
}

TEST_CASE("a mixed checkpoint embeds too, and 64-bit states in user data are compared") {
  CHECK(Json(mixed_checkpoint()).get<Checkpoint>().streams64 == mixed_checkpoint().streams64);
  const auto holding = [](std::uint64_t words) {
    return encode(Checkpoint{{{"a", full_snapshot()}}, {{"rng", wide_after(words)}}});
  };
  CHECK(Json::parse(holding(1))["version"] == 1);
  CHECK(diff(decode(holding(1)), decode(holding(1))).identical());
  CHECK_FALSE(diff(decode(holding(1)), decode(holding(2))).identical());
}

TEST_CASE("a refused 64-bit object names its field") {
  Json plain = wide_after(3);
  for (const char* key : {"format", "version", "checksum"}) plain.erase(key);
  CHECK(only_wide(plain.dump()) == wide_after(3));
  const auto words = [](std::size_t count, const Json& word) { return Json(count, word); };
  const std::pair<std::string, Json> faults[] = {{"state", words(624, "7")},
                                                 {"state", words(312, "18446744073709551616")},
                                                 {"state", words(312, -1)},
                                                 {"state", words(312, 1e19)},
                                                 {"state", words(312, "0")},
                                                 {"left", 314},
                                                 {"next", 313},
                                                 {"engine", nullptr},
                                                 {"dialect", "numpy"},
                                                 {"spare_normal", 0.5}};
  for (const auto& fault : faults) {
    Json json = plain;
    json[fault.first] = fault.second;
    check_undecoded(json.dump(), both_engines, ErrorCode::invalid_state, "'" + fault.first + "'");
  }
  const std::string text = encode(wide_after(3));
  check_undecoded(replaced(text, "mt19937_64", "sfmt"), both_engines, unsupported, "'sfmt'");
  check_undecoded(replaced(text, "788153", "788154"), both_engines, damaged, "checksum");
  // In version 1 the key is the user's own.
  CHECK(decode(R"({"engine": "v8", )" + encode(full_snapshot()).substr(1)).holds_more);
}

TEST_CASE("64-bit words may be spelled in any exact way, and rounded ones are refused") {
  const Snapshot64 snapshot = wide_after(700);
  const auto spelled = [&](const char* format, const auto& convert) {
    std::string text;
    for (const std::uint64_t word : snapshot.state.state) {
      char digits[40];
      std::snprintf(digits, sizeof digits, format, convert(word));
      text += digits;
    }
    return text;
  };
  const auto exact = [](unsigned long long word) { return word; };
  const auto rounded = [](std::uint64_t word) { return static_cast<double>(word); };
  const auto object = [](const std::string& words) {
    return concat(R"({"engine": "mt19937_64", "seed": 0, "left": 237, "seeded": true, "next": 76,)",
                  R"("state": [)", words, "]}");
  };
  for (const char* format : {"%llu,", "\"%llu\",\r\n", "0x%llX, ", "%lluULL,"}) {
    CHECK(only_wide(spelled(format, exact) + "76\n") == snapshot);
    if (format[4] != 'U') CHECK(only_wide(object(spelled(format, exact))) == snapshot);
  }
  CHECK(only_wide("word\n" + spelled("%016llx\n", exact) + "0x4c\n") == snapshot);
  CHECK(only_wide(spelled("%llu;x\n", exact) + "76;x\n") == snapshot);

  for (const auto& [format, cause] : {std::pair("%.0f,", "rounded"), {"%.5E,", "all its digits"}}) {
    for (const std::string& text : {spelled(format, rounded), object(spelled(format, rounded))}) {
      CHECK_THROWS_WITH_AS(only_wide(text), doctest::Contains(cause), Error);
    }
  }
  const std::string text = encode(snapshot, {Format::std});
  check_undecoded(text.substr(0, text.size() - 3), both_engines, damaged, "cut short");
  check_undecoded(text.substr(0, 4000), both_engines, damaged, "312 (libc++, Boost)");
  check_undecoded(text, both_engines_in(Format::octave), damaged, "these have 64");
  const std::string bare = R"({"key": [)" + spelled("%llu,", exact) + "]}";
  CHECK(decode(bare, {.allow_no_streams = true}).unread.contains("key"));
}

TEST_CASE("diff pairs both engines by name, and tells when a name changes engine") {
  CHECK(diff(wide_after(5), wide_after(1'000'005)).distance == 1'000'000);
  CHECK(diff(wide_after(0), wide_after(9)).hint.find("freshly seeded") != std::string::npos);
  const Contents a{
      .streams = {{"narrow", full_snapshot()}, {"x", full_snapshot()}},
      .streams64 = {{"a", wide_after(1)}, {"wide", wide_after(9)}, {"y", wide_after(1)}}};
  const Contents b{
      .streams = {{"narrow", full_snapshot()}, {"y", full_snapshot()}},
      .streams64 = {{"b", wide_after(1)}, {"wide", wide_after(2)}, {"x", wide_after(1)}}};
  const Diff found = diff(a, b);
  CHECK(found.streams.at("narrow").identical());
  CHECK(found.streams.at("wide").distance == -7);
  CHECK(found.streams.at("a").presence == Presence::only_in_a);
  CHECK(found.streams.at("b").presence == Presence::only_in_b);
  for (const char* name : {"x", "y"}) {
    const StreamDiff& changed = found.streams.at(name);
    CHECK((changed.engine_differs && changed.presence == Presence::both && !changed.identical()));
  }
  CHECK(found.streams.at("y").hint.ends_with("from MT19937-64 in A to MT19937 in B"));
  CHECK(diff(a, a).identical());
  CHECK(diff(a.streams64, b.streams64).streams.at("wide").distance == -7);
}

TEST_CASE("audit finds the collisions and the damage of both engines") {
  Snapshot64 wiped = wide_after(1, 9);
  std::fill(wiped.state.state.begin() + 200, wiped.state.state.end(), 0);
  const Contents contents{
      .streams = {{"m", full_snapshot()}, {"n", full_snapshot()}},
      .streams64 = {
          {"a", wide_after(5)}, {"b", wide_after(5)}, {"c", wide_after(9005)}, {"d", wiped}}};
  const Audit found = audit(contents, 1 << 20);
  CHECK(found.duplicates == std::vector<std::vector<std::string>>{{"a", "b"}, {"m", "n"}});
  REQUIRE(found.overlaps.size() == 1);
  CHECK((found.overlaps[0].behind == "a" && found.overlaps[0].words == 9000));
  CHECK(found.damaged.contains("d"));
  CHECK(audit(contents.streams64, 1 << 20).duplicates.size() == 1);
  CHECK(audit({}).clean());
}

}  // namespace
}  // namespace twistate::test
