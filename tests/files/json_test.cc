// Our JSON: states, checkpoints and their checksums.
#include <limits>

#include "formats/samples.h"
#include "twistate/checkpoint.h"

namespace twistate::test {
namespace {

using Json = nlohmann::json;

Checkpoint sample_checkpoint() {
  return {.streams = {{"rank0", full_snapshot()}, {"rank1 \u00e9\n", {Engine(2).snapshot()}}},
          .user = {{"step", 1200},
                   {"sum", {1.0, -0.25, 1e300, nullptr, true}},
                   {"id", 18446744073709551615U},
                   {"run", "\u03b2 7"}}};
}

bool same(const Checkpoint& a, const Checkpoint& b) {
  return a.user == b.user && std::equal(a.streams.begin(), a.streams.end(), b.streams.begin(),
                                        b.streams.end(), [](const auto& x, const auto& y) {
                                          return x.first == y.first &&
                                                 identical(x.second, y.second);
                                        });
}

// Whether `damaged` is refused, or holds just what the whole file did.
bool is_harmless(std::string_view damaged, const Checkpoint& whole) {
  try {
    return same(decode_checkpoint(damaged), whole);
  } catch (const Error&) {
    return true;
  }
}

Json five_keys() {
  const State state = engine_after(42, 3).snapshot();
  return {{"seed", 42},
          {"left", state.left},
          {"seeded", true},
          {"next", state.next},
          {"state", state.state}};
}

TEST_CASE("no truncation and no changed digit loads as something else") {
  const Checkpoint one_stream{{{"rank0", full_snapshot()}}, sample_checkpoint().user};
  for (std::string text : {encode(full_snapshot()), encode(one_stream)}) {
    const Checkpoint whole = decode_checkpoint(text);
    const std::size_t words_begin = text.find("\"state\"") + 50;
    const std::size_t words_end = text.find(']', words_begin) - 50;
    for (std::size_t at = 0; at < text.size(); ++at) {
      // The words are alike, so a sample of them will do; every other byte gets every change.
      const bool is_among_words = at > words_begin && at < words_end;
      if (is_among_words && at % 13 != 0) continue;
      INFO("offset ", at);
      CHECK(is_harmless(std::string_view(text).substr(0, at), whole));
      const char digit = text[at];
      if (digit < '0' || digit > '9') continue;
      for (int step = is_among_words ? 9 : 1; step < 10; ++step) {
        text[at] = static_cast<char>('0' + (digit - '0' + step) % 10);
        CHECK(is_harmless(text, whole));
      }
      text[at] = digit;
    }
  }
}

TEST_CASE("the checksum covers values and not layout") {
  const Checkpoint checkpoint = sample_checkpoint();
  const std::string text = encode(checkpoint);
  const Json json = Json::parse(text);
  for (const std::string& layout :
       {json.dump(), json.dump(2, ' ', true), replaced(text, "\n", "\r\n"),
        replaced(text, "[1.0,", "[1,"), replaced(text, ":1200", ":1.2e3"), "// saved\n" + text}) {
    CHECK(same(decode_checkpoint(layout), checkpoint));
  }
  CHECK(identical(only_stream(json["streams"]["rank0"].dump()), full_snapshot()));
  for (const std::string& changed :
       {replaced(text, "rank0", "rank2"), replaced(text, "\"native\"", "\"numpy\""),
        replaced(text, "\"step\"", "\"stop\""),
        replaced(text, "18446744073709551615", "18446744073709552000"),
        replaced(text, "float32", "float33")}) {
    check_refused(changed, ErrorCode::invalid_format, "checksum does not match");
  }
  Json fewer = json;
  fewer["streams"].erase("rank0");
  check_refused(fewer.dump(), ErrorCode::invalid_format, "checksum does not match");
  fewer.erase("checksum");
  CHECK(decode(fewer.dump()).streams.size() == 1);
  check_refused(replaced(text, "rank1 \u00e9\\n", "rank0"), ErrorCode::invalid_format,
                "two streams");
  check_refused(text.substr(0, text.size() / 2), ErrorCode::invalid_format, "cut short");
  check_refused(replaced(text, "\"left\"", "left"), ErrorCode::invalid_format, "line 2");
}

TEST_CASE("a newer version is refused by name, whatever else it holds") {
  for (const char* text : {R"({"format": "twistate", "version": 3})",
                           R"({"format": "twistate", "version": 3, "streams": {"a": 1}})",
                           R"({"streams": {"a": 1}, "version": 3, "format": "twistate"})"}) {
    check_refused(text, ErrorCode::unsupported, "version 3");
  }
}

TEST_CASE("the five keys of the POD are enough") {
  Json json = five_keys();
  CHECK(identical(only_stream(json.dump()), {engine_after(42, 3).snapshot()}));
  CHECK(pick_stream(decode(Json{{"streams", {{"a", json}}}}.dump()), "a").state.seed == 42);
  json["seed"] = 9223372036854788153U;
  CHECK(only_stream(json.dump()).state.seed == 9223372036854788153U);
  CHECK(only_stream(replaced(json.dump(), "\"", "'")).state.seed == 9223372036854788153U);
  json["spare_nomral"] = 1;
  CHECK(decode(json.dump()).warnings ==
        std::vector<std::string>{"ignored the unknown key 'spare_nomral'"});
}

TEST_CASE("a refused object names its field and leaves the engine alone") {
  const auto words = [](std::size_t count, std::uint64_t word) {
    return Json(std::vector(count, word));
  };
  const std::pair<std::string, Json> faults[] = {{"state", words(623, 7)},
                                                 {"state", words(624, 1ULL << 32)},
                                                 {"state", words(624, 0)},
                                                 {"state", nullptr},
                                                 {"left", -1},
                                                 {"left", 626},
                                                 {"left", 2},
                                                 {"next", 1.5},
                                                 {"seeded", false},
                                                 {"seed", -1},
                                                 {"seed", 1e19},
                                                 {"seed", "18446744073709551616"},
                                                 {"dialect", "ruby"},
                                                 {"spare_normal", 0.5},
                                                 {"spare_normal_float32", 1e39},
                                                 {"sample_kind", "rounding"}};
  for (const auto& fault : faults) {
    Json json = five_keys();
    json[fault.first] = fault.second;
    Engine rng(1);
    check_error(ErrorCode::invalid_state, "'" + fault.first + "'", [&] { json.get_to(rng); });
    check_refused(json.dump(), ErrorCode::invalid_state, "'" + fault.first + "'");
    CHECK(same_fields(rng.snapshot(), Engine(1).snapshot()));
  }
  check_error(ErrorCode::invalid_format, "object", [] { static_cast<void>(Json(7).get<State>()); });
}

TEST_CASE("states and checkpoints embed in the caller's document") {
  const Engine rng = engine_after(5, 1000);
  const Json document = Json::parse(Json{
      {"engine", rng},
      {"state", rng.snapshot()},
      {"snapshot", full_snapshot()},
      {"all", sample_checkpoint()}}.dump());
  CHECK(document["engine"].get<Engine>() == rng);
  CHECK(same_fields(document["state"].get<State>(), rng.snapshot()));
  CHECK(identical(document["snapshot"].get<Snapshot>(), full_snapshot()));
  CHECK(same(document["all"].get<Checkpoint>(), sample_checkpoint()));
  CHECK(identical(pick_stream(decode(document.dump()), "snapshot"), full_snapshot()));
  const nlohmann::ordered_json ordered = rng;
  CHECK(ordered.begin().key() == "format");
  CHECK(ordered.get<Engine>() == rng);
}

TEST_CASE("an Engine refuses an object whose extras it would drop") {
  const State words = Engine(1).snapshot();
  Engine rng(2);
  for (const Snapshot& snapshot : {Snapshot{words, Dialect::numpy, 0.25},
                                   Snapshot{words, Dialect::r, {}, {}, SampleKind::rounding}}) {
    check_error(ErrorCode::would_lose_data, "Snapshot", [&] { Json(snapshot).get_to(rng); });
  }
  CHECK(rng == Engine(2));
  CHECK(Json(Snapshot{words, Dialect::numpy}).get<Engine>() == Engine(1));
}

TEST_CASE("a checkpoint keeps its user data through Contents") {
  Checkpoint checkpoint = sample_checkpoint();
  checkpoint.user["streams"] = {{"inner", full_snapshot()}};
  const std::string text = encode(checkpoint);
  std::string again;
  Contents contents = decode(text);
  encode(contents, [&](std::string_view piece) { again += piece; });
  CHECK(again == text);
  contents.streams.erase("rank0");
  check_error(ErrorCode::would_lose_data, "user data",
              [&] { encode(contents, [](std::string_view) {}, {Format::gsl}); });
  check_error(ErrorCode::not_found, "'rank7'; the streams are 'rank0', ",
              [&] { static_cast<void>(checkpoint.stream("rank7")); });
  CHECK(same(decode_checkpoint(encode(Checkpoint{})), {}));
}

TEST_CASE("user data may hold many objects") {
  const Checkpoint checkpoint{.user = Json(100'000, Json::object())};
  CHECK(decode_checkpoint(encode(checkpoint)).user == checkpoint.user);
}

TEST_CASE("what JSON would not bring back is refused") {
  const auto check_unwritten = [](const Checkpoint& checkpoint, ErrorCode code,
                                  std::string_view fragment) {
    check_error(code, fragment, [&] { static_cast<void>(encode(checkpoint)); });
  };
  constexpr ErrorCode invalid = ErrorCode::invalid_argument;
  check_unwritten({.user = {{"loss", {1.0, std::numeric_limits<double>::quiet_NaN()}}}}, invalid,
                  "'user/loss/1' is nan");
  check_unwritten({.user = {{"name", "\xff"}}}, invalid, "UTF-8");
  check_unwritten({.user = {{"\xff", 1}}}, invalid, "UTF-8");
  check_unwritten({.user = Json::binary({1, 2})}, invalid, "binary");
  check_unwritten({{{"\xff", full_snapshot()}}}, invalid, "UTF-8");
  check_unwritten({{{"", full_snapshot()}}}, invalid, "empty");
  check_unwritten({{{"a", Snapshot{}}}}, ErrorCode::invalid_state, "stream 'a': field 'seeded'");

  Checkpoint deep;
  for (int depth = 0; depth < 199; ++depth) deep.user = Json::array({deep.user});
  CHECK(same(decode_checkpoint(encode(deep)), deep));
  check_unwritten({.user = Json::array({deep.user})}, ErrorCode::limit_exceeded, "nesting");
}

TEST_CASE("the kept checkpoint of format version 1 still opens") {
  CHECK(same(load_checkpoint(fixture_path("format-v1/checkpoint.json")), sample_checkpoint()));
}

}  // namespace
}  // namespace twistate::test
