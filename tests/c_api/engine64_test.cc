// The calls for MT19937-64. They share their code with MT19937's, whose tests cover the refusals.
#include <cstring>
#include <fstream>

#include "c_api/handles.h"
#include "twistate/twistate.h"

namespace twistate::test {
namespace {

void check_words(twistate_engine64* rng, std::mt19937_64 expected) {
  std::vector<std::uint64_t> words(1000);
  OK(twistate_word64(rng, words.data()));
  OK(twistate_fill_words64(rng, words.data() + 1, words.size() - 1, 1));
  CHECK(std::ranges::all_of(words, [&](std::uint64_t word) { return word == expected(); }));
}

std::mt19937_64 standard_after(std::uint64_t seed, std::uint64_t words) {
  std::mt19937_64 rng(seed);
  rng.discard(words);
  return rng;
}

TEST_CASE("MT19937-64: every seeding") {
  check_words(seeded64(0xfedcba9876543210).get(), std::mt19937_64(0xfedcba9876543210));
  const std::vector<std::uint32_t> values = {1, 2, 3};
  std::seed_seq sequence(values.begin(), values.end());
  check_words(make(twistate_engine64_from_seed_seq, values.data(), values.size()).get(),
              std::mt19937_64(sequence));
  const std::vector<std::uint64_t> key = {3, 1ULL << 50};
  CHECK(holds(make(twistate_engine64_from_key, key.data(), key.size()), Engine64::from_key(key)));
  CHECK(holds(make(twistate_engine64_keyed, 9, key.data(), key.size()), Engine64::keyed(9, key)));

  const Handle64 rng = make(twistate_engine64_from_os);
  check_words(rng.get(), std::mt19937_64(state_of(rng).seed));
  OK(twistate_seed64(rng.get(), 5));
  check_words(rng.get(), std::mt19937_64(5));
}

TEST_CASE("MT19937-64: snapshots, jumps and distances") {
  const Handle64 rng = seeded64(3);
  const twistate_state64 start = state_of(rng);
  twistate_jump* jump = nullptr;
  OK(twistate_jump_create(&jump, "2^128+5000"));
  OK(twistate_apply_jump64(rng.get(), jump));
  twistate_jump_destroy(jump);
  OK(twistate_rewind64(rng.get(), 5000));
  const twistate_state64 far = state_of(rng);
  const twistate_state64 child = state_of(make(twistate_engine64_substream, seeded64(3).get(), 1));
  int yes = -1;
  OK(twistate_equal64(&far, &child, &yes));
  CHECK(yes == 1);

  OK(twistate_advance64(rng.get(), "1000-2^128"));
  OK(twistate_discard64(rng.get(), 234));
  twistate_state64 near = state_of(rng);
  check_words(rng.get(), standard_after(3, 1234));
  check_words(make(twistate_engine64_from_state, &near).get(), standard_after(3, 1234));
  std::int64_t words = 1;
  OK(twistate_distance_between64(&near, &start, 10'000, &words, &yes));
  CHECK((yes == 1 && words == -1234));
  char text[TWISTATE_FINGERPRINT_SIZE];
  OK(twistate_fingerprint64(&start, text));
  CHECK(std::string(text) == fingerprint(Engine64(3).snapshot()));

  OK(twistate_validate64(&near));
  OK(twistate_restore64(rng.get(), &near));
  near.left = 400;  // valid only for MT19937
  near.next = 225;
  check_failure(twistate_restore64(rng.get(), &near), TWISTATE_ERROR_INVALID_STATE, "left");
  check_words(rng.get(), standard_after(3, 1234));
}

TEST_CASE("a copy of an engine's bytes is an engine") {
  std::vector<std::uint64_t> memory(twistate_engine64_size() / 8 + 1);
  std::memcpy(&memory[1], seeded64(3).get(), twistate_engine64_size());
  check_words(reinterpret_cast<twistate_engine64*>(&memory[1]), std::mt19937_64(3));
}

TEST_CASE("files and bytes say which engine they hold") {
  const ScratchFile file;
  const char* path = file.path.c_str();
  const twistate_state narrow = state_of(seeded(1));
  const twistate_state64 wide = state_of(seeded64(2));
  twistate_state read = narrow;
  twistate_state64 read64{};

  std::ofstream(file.path) << standard_after(8, 500);
  OK(twistate_load64(path, &read64, nullptr));
  check_words(make(twistate_engine64_from_state, &read64).get(), standard_after(8, 500));
  OK(twistate_save64(path, &wide, nullptr));
  check_failure(twistate_save64(path, &wide, "pytorch"), TWISTATE_ERROR_UNSUPPORTED, "pytorch");
  OK(twistate_load64(path, &read64, nullptr));
  CHECK(holds(read64, Engine64(2)));
  check_failure(twistate_load(path, &read, nullptr), TWISTATE_ERROR_UNSUPPORTED, path);
  OK(twistate_save(path, &narrow, nullptr));
  check_failure(twistate_load64(path, &read64, nullptr), TWISTATE_ERROR_UNSUPPORTED, path);

  unsigned char bytes[TWISTATE_PORTABLE_SIZE];
  OK(twistate_to_bytes64(&wide, bytes));
  read64 = {};
  OK(twistate_from_bytes64(bytes, sizeof bytes, &read64));
  check_failure(twistate_from_bytes(bytes, sizeof bytes, &read), TWISTATE_ERROR_UNSUPPORTED, "64");
  OK(twistate_to_bytes(&narrow, bytes));
  check_failure(twistate_from_bytes64(bytes, sizeof bytes, &read64), TWISTATE_ERROR_UNSUPPORTED,
                "64");
  CHECK(holds(read, Engine(1)));
  CHECK(holds(read64, Engine64(2)));
}

TEST_CASE("a checkpoint is not loaded from a text with two readings") {
  twistate_checkpoint* checkpoint = nullptr;
  check_failure(twistate_checkpoint_load(&checkpoint, fixture_path("cpp/libcxx_run.txt").c_str()),
                TWISTATE_ERROR_INVALID_FORMAT, "two readings");
}

TEST_CASE("a checkpoint holds both engines") {
  const ScratchFile file;
  const char* path = file.path.c_str();
  twistate_state narrow = state_of(seeded(1));
  twistate_state64 wide = state_of(seeded64(2));
  twistate_checkpoint* checkpoint = nullptr;
  OK(twistate_checkpoint_create(&checkpoint));
  OK(twistate_checkpoint_set_stream(checkpoint, "b", &narrow));
  OK(twistate_checkpoint_set_stream64(checkpoint, "a", &wide));
  check_failure(twistate_checkpoint_set_stream(checkpoint, "a", &narrow),
                TWISTATE_ERROR_INVALID_ARGUMENT, "other engine");
  check_failure(twistate_checkpoint_set_stream64(checkpoint, "b", &wide),
                TWISTATE_ERROR_INVALID_ARGUMENT, "other engine");
  OK(twistate_checkpoint_save(checkpoint, path));
  twistate_checkpoint_destroy(checkpoint);

  OK(twistate_checkpoint_load(&checkpoint, path));
  std::size_t count = 0;
  const char* name = nullptr;
  OK(twistate_checkpoint_stream_count(checkpoint, &count));
  OK(twistate_checkpoint_stream_name(checkpoint, 0, &name));
  CHECK((count == 2 && std::string(name) == "a"));
  check_failure(twistate_checkpoint_stream(checkpoint, "a", &narrow), TWISTATE_ERROR_UNSUPPORTED,
                "64");
  wide = {};
  OK(twistate_checkpoint_stream64(checkpoint, "a", &wide));
  CHECK(holds(wide, Engine64(2)));
  OK(twistate_checkpoint_save(checkpoint, path));
  twistate_checkpoint_destroy(checkpoint);

  narrow = {};
  wide = {};
  OK(twistate_load(path, &narrow, "b"));
  OK(twistate_load64(path, &wide, "a"));
  CHECK((holds(narrow, Engine(1)) && holds(wide, Engine64(2))));
}

}  // namespace
}  // namespace twistate::test
