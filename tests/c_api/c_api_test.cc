// The C API against std::mt19937 and the C++ API, which the other tests check against the peers.
#include "twistate/c_api.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <memory>
#include <random>
#include <thread>

#include "c_api/handles.h"
#include "twistate/twistate.h"

namespace twistate::test {
namespace {

TEST_CASE("every seeding") {
  check_words(seeded(42), std::mt19937(42));
  const std::vector<std::uint32_t> key = {0x123, 0x234, 0x345, 0x456};
  std::seed_seq sequence(key.begin(), key.end());
  check_words(make(twistate_engine_from_seed_seq, key.data(), key.size()), std::mt19937(sequence));
  CHECK(holds(make(twistate_engine_from_key, key.data(), key.size()), Engine::from_key(key)));
  const std::vector<std::uint64_t> ids = {3, 1ULL << 50};
  CHECK(holds(make(twistate_engine_keyed, 9, ids.data(), ids.size()), Engine::keyed(9, ids)));

  const Handle rng = make(twistate_engine_from_os);
  CHECK(holds(rng, Engine(state_of(rng).seed)));
  CHECK(state_of(rng).seed != state_of(make(twistate_engine_from_os)).seed);
  OK(twistate_seed(rng.get(), 5));
  check_words(rng, std::mt19937(5));
}

TEST_CASE("snapshots, and what an invalid one leaves alone") {
  const Handle rng = seeded(3);
  OK(twistate_discard(rng.get(), 700));
  const twistate_state saved = state_of(rng);
  std::mt19937 expected(3);
  expected.discard(700);
  check_words(rng, expected);
  check_words(make(twistate_engine_from_state, &saved), expected);
  OK(twistate_restore(rng.get(), &saved));

  twistate_state bad = saved;
  bad.left = 700;
  check_failure(twistate_restore(rng.get(), &bad), TWISTATE_ERROR_INVALID_STATE, "left");
  bad = saved;
  for (const std::uint8_t flag : {0, 2}) {
    bad.seeded = flag;
    check_failure(twistate_validate(&bad), TWISTATE_ERROR_INVALID_STATE, "seeded");
  }
  OK(twistate_validate(&saved));
  check_words(rng, expected);
}

TEST_CASE("jumps, substreams and distances") {
  const Handle rng = seeded(3);
  const twistate_state start = state_of(rng);
  twistate_jump* jump = nullptr;
  OK(twistate_jump_create(&jump, "2^128+5000"));
  OK(twistate_apply_jump(rng.get(), jump));
  twistate_jump_destroy(jump);
  OK(twistate_rewind(rng.get(), 5000));
  const twistate_state far = state_of(rng);
  const twistate_state child = state_of(make(twistate_engine_substream, seeded(3).get(), 1));
  int yes = -1;
  OK(twistate_equal(&far, &child, &yes));
  CHECK(yes == 1);
  OK(twistate_equal(&far, &start, &yes));
  CHECK(yes == 0);

  OK(twistate_advance(rng.get(), "1234-2^128"));
  const twistate_state near = state_of(rng);
  std::mt19937 expected(3);
  expected.discard(1234);
  check_words(rng, expected);
  std::int64_t words = 1;
  OK(twistate_distance_between(&near, &start, 10'000, &words, &yes));
  CHECK((yes == 1 && words == -1234));
  OK(twistate_distance_between(&near, &start, 1233, &words, &yes));
  CHECK((yes == 0 && words == 0));

  char text[TWISTATE_FINGERPRINT_SIZE];
  OK(twistate_fingerprint(&start, text));
  CHECK(std::string(text) == fingerprint(Engine(3).snapshot()));
}

TEST_CASE("files and portable bytes") {
  const ScratchFile file;
  const char* path = file.path.c_str();
  const twistate_state saved = state_of(seeded(11));
  twistate_state state{};
  check_failure(twistate_load(path, &state, nullptr), TWISTATE_ERROR_NOT_FOUND, path);
  OK(twistate_save(path, &saved, nullptr));
  CHECK(load(path).format == Format::json);
  OK(twistate_save(path, &saved, "pytorch"));
  CHECK(load(path).format == Format::pytorch);
  OK(twistate_load(path, &state, ""));
  CHECK(holds(state, Engine(11)));
  check_failure(twistate_save(path, &saved, "yaml"), TWISTATE_ERROR_INVALID_ARGUMENT, "yaml");
  check_failure(twistate_save(path, &saved, "pickle"), TWISTATE_ERROR_UNSUPPORTED, "read only");
  check_failure(twistate_save((file.path + "/x").c_str(), &saved, ""), TWISTATE_ERROR_IO, path);
  std::ofstream(file.path) << "{\"format\": \"twi";
  check_failure(twistate_load(path, &state, nullptr), TWISTATE_ERROR_INVALID_FORMAT, path);

  unsigned char bytes[TWISTATE_PORTABLE_SIZE];
  OK(twistate_to_bytes(&saved, bytes));
  CHECK(std::memcmp(bytes, to_bytes({Engine(11).snapshot()}).data(), sizeof bytes) == 0);
  state = {};
  OK(twistate_from_bytes(bytes, sizeof bytes, &state));
  bytes[100] ^= 1;
  check_failure(twistate_from_bytes(bytes, sizeof bytes, &state), TWISTATE_ERROR_INVALID_FORMAT,
                "checksum");
  CHECK(holds(state, Engine(11)));
}

TEST_CASE("a spare normal is not dropped on the way into a twistate_state") {
  const ScratchFile file;
  const char* path = file.path.c_str();
  const Snapshot spare{Engine(1).snapshot(), Dialect::numpy, 0.25};
  save(path, spare);
  const PortableBytes bytes = to_bytes(spare);
  twistate_state state = state_of(seeded(2));
  check_failure(twistate_load(path, &state, nullptr), TWISTATE_ERROR_WOULD_LOSE_DATA, path);
  check_failure(twistate_from_bytes(reinterpret_cast<const unsigned char*>(bytes.data()),
                                    bytes.size(), &state),
                TWISTATE_ERROR_WOULD_LOSE_DATA, "spare normal");
  CHECK(holds(state, Engine(2)));
}

TEST_CASE("a checkpoint keeps the streams and extras that C did not touch") {
  const ScratchFile file;
  const char* path = file.path.c_str();
  const Snapshot spare{Engine(1).snapshot(), Dialect::numpy, 0.25};
  save(path, Contents{.streams = {{"numpy", spare}}, .user_json = "7"});

  twistate_checkpoint* checkpoint = nullptr;
  OK(twistate_checkpoint_load(&checkpoint, path));
  const char* text = nullptr;
  OK(twistate_checkpoint_user_json(checkpoint, &text));
  CHECK(std::string(text) == "7");
  twistate_state state{};
  for (const std::uint64_t seed : {2, 3}) {
    state = state_of(seeded(seed));
    OK(twistate_checkpoint_set_stream(checkpoint, "added", &state));
  }
  std::size_t count = 0;
  OK(twistate_checkpoint_stream_count(checkpoint, &count));
  CHECK(count == 2);
  OK(twistate_checkpoint_stream_name(checkpoint, 1, &text));
  CHECK(std::string(text) == "added");
  check_failure(twistate_checkpoint_stream_name(checkpoint, 2, &text),
                TWISTATE_ERROR_INVALID_ARGUMENT, "'index'");
  OK(twistate_checkpoint_stream(checkpoint, "numpy", &state));
  CHECK(holds(state, Engine(1)));
  check_failure(twistate_checkpoint_stream(checkpoint, "lost", &state), TWISTATE_ERROR_NOT_FOUND,
                "added");

  OK(twistate_checkpoint_set_user_json(checkpoint, "[8]"));
  OK(twistate_checkpoint_save(checkpoint, path));
  OK(twistate_checkpoint_set_user_json(checkpoint, "[9"));
  check_failure(twistate_checkpoint_save(checkpoint, path), TWISTATE_ERROR_INVALID_ARGUMENT,
                "JSON");
  twistate_checkpoint_destroy(checkpoint);

  const Contents contents = load(path);
  CHECK(contents.user_json == "[8]");
  CHECK(contents.streams == Streams{{"added", {Engine(3).snapshot()}}, {"numpy", spare}});
}

TEST_CASE("a null pointer is an error that changes nothing") {
  const Handle owner = seeded(1);
  twistate_engine* rng = owner.get();
  twistate_state s = state_of(owner);
  twistate_checkpoint* c = nullptr;
  OK(twistate_checkpoint_create(&c));
  twistate_jump* jump = nullptr;
  twistate_weight_table* table = nullptr;
  const char* text = nullptr;
  char digits[TWISTATE_FINGERPRINT_SIZE];
  unsigned char bytes[TWISTATE_PORTABLE_SIZE];
  OK(twistate_to_bytes(&s, bytes));
  std::int64_t words = 0;
  std::uint64_t index = 0;
  std::size_t count = 0;
  int flag = 0;
  constexpr auto null = nullptr;
  for (const twistate_status status : {
           twistate_active_kernel(null),
           twistate_use_kernel(null),
           twistate_validate(null),
           twistate_equal(null, &s, &flag),
           twistate_equal(&s, null, &flag),
           twistate_equal(&s, &s, null),
           twistate_fingerprint(null, digits),
           twistate_fingerprint(&s, null),
           twistate_distance_between(null, &s, 1, &words, &flag),
           twistate_distance_between(&s, &s, 1, null, &flag),
           twistate_distance_between(&s, &s, 1, &words, null),
           twistate_engine_create(null, 1),
           twistate_engine_from_key(&rng, null, 1),
           twistate_engine_from_seed_seq(&rng, null, 1),
           twistate_engine_from_os(null),
           twistate_engine_keyed(&rng, 1, null, 1),
           twistate_engine_from_state(&rng, null),
           twistate_engine_substream(&rng, null, 1),
           twistate_seed(null, 1),
           twistate_snapshot(null, &s),
           twistate_snapshot(rng, null),
           twistate_restore(null, &s),
           twistate_restore(rng, null),
           twistate_discard(null, 1),
           twistate_rewind(null, 1),
           twistate_advance(rng, null),
           twistate_jump_create(&jump, null),
           twistate_apply_jump(rng, null),
           twistate_weight_table_create(&table, null, 1),
           twistate_choice(rng, &index, null),
           twistate_save(null, &s, null),
           twistate_save("x", null, null),
           twistate_load(null, &s, null),
           twistate_load("x", null, null),
           twistate_to_bytes(&s, null),
           twistate_from_bytes(null, sizeof bytes, &s),
           twistate_from_bytes(bytes, sizeof bytes, null),
           twistate_checkpoint_create(null),
           twistate_checkpoint_load(&c, null),
           twistate_checkpoint_save(c, null),
           twistate_checkpoint_save(null, "x"),
           twistate_checkpoint_set_stream(c, null, &s),
           twistate_checkpoint_set_stream(c, "x", null),
           twistate_checkpoint_stream(c, null, &s),
           twistate_checkpoint_stream_count(null, &count),
           twistate_checkpoint_stream_name(null, 0, &text),
           twistate_checkpoint_set_user_json(c, null),
           twistate_checkpoint_user_json(c, null),
       }) {
    check_failure(status, TWISTATE_ERROR_INVALID_ARGUMENT, "is a null pointer");
  }
  CHECK(rng == owner.get());
  CHECK(holds(owner, Engine(1)));
  twistate_checkpoint_destroy(c);
  twistate_engine_destroy(nullptr);
}

TEST_CASE("statuses and messages") {
  const Handle rng = seeded(1);
  double value = 5;
  check_failure(twistate_normal_f64(rng.get(), &value, 0, -1), TWISTATE_ERROR_INVALID_ARGUMENT,
                "stddev");
  check_failure(twistate_fill_normal_f64(rng.get(), &value, SIZE_MAX, 0, 1, 1),
                TWISTATE_ERROR_INVALID_ARGUMENT, "negative");
  CHECK(value == 5);
  CHECK(holds(rng, Engine(1)));

  std::string elsewhere = "unset";
  std::thread([&] { elsewhere = twistate_last_error(); }).join();
  CHECK(elsewhere.empty());

  CHECK(std::string(twistate_status_text(TWISTATE_ERROR_WOULD_LOSE_DATA)) == "would lose data");
  CHECK(std::string(twistate_status_text(-1)) == "unknown status");
  static_assert(TWISTATE_ERROR_LIMIT_EXCEEDED == static_cast<int>(ErrorCode::limit_exceeded));
  static_assert(TWISTATE_ERROR_WOULD_LOSE_DATA == static_cast<int>(ErrorCode::would_lose_data));
}

TEST_CASE("the version and the kernels") {
  CHECK(std::string(twistate_version()) == std::string(version()));
  const std::string last(kernels().back().name);
  const char* name = nullptr;
  OK(twistate_use_kernel(last.c_str()));
  OK(twistate_active_kernel(&name));
  CHECK(last == std::string(name));
  check_failure(twistate_use_kernel("abacus"), TWISTATE_ERROR_INVALID_ARGUMENT, "abacus");
}

}  // namespace
}  // namespace twistate::test
