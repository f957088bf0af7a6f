// Seeding, snapshots, refusals and the choice of kernel.
#include <algorithm>
#include <random>
#include <sstream>

#include "support/support.h"
#include "twistate/kernels.h"
#include "twistate/snapshot.h"

namespace twistate::test {
namespace {

TEST_CASE("the fields equal PyTorch's, and keys seed as in NumPy") {
  std::istringstream fixture(read_fixture("engine.txt"));
  int records = 0;
  for (std::string kind; fixture >> kind;) {
    if (kind == "#") {
      std::getline(fixture, kind);
      continue;
    }
    ++records;
    if (kind == "key") {
      std::uint32_t length = 0, first = 0, last = 0;
      fixture >> length >> first >> last;
      std::vector<std::uint32_t> key(length);
      for (std::uint32_t i = 0; i < length; ++i) key[i] = i * 2654435761U + 7;
      const std::vector<std::uint32_t> words = next_words(Engine::from_key(key), 700);
      CHECK((words.front() == first && words.back() == last));
      continue;
    }
    std::uint64_t seed = 0, drawn = 0, weighted = 0;
    State expected{};
    fixture >> seed >> drawn >> expected.seed >> expected.left >> expected.seeded >>
        expected.next >> weighted;
    on_every_kernel([&] {
      Engine rng(seed);
      std::vector<std::uint32_t> words(drawn);
      rng.fill(words);
      const State state = rng.snapshot();
      expected.state = state.state;
      CHECK(same_fields(state, expected));
      std::uint64_t sum = 0;
      for (std::uint64_t i = 0; i < block_words; ++i) sum += (i + 1) * state.state[i];
      CHECK(sum == weighted);
    });
  }
  CHECK(records == 27);
}

struct ZeroSequence {
  using result_type = std::uint32_t;
  template <class Iterator>
  void generate(Iterator first, Iterator last) {
    std::fill(first, last, 0);
  }
};

TEST_CASE("seed sequences seed as the standard says") {
  const auto check = [](auto& sequence) {
    Engine rng(sequence);
    std::mt19937 reference(sequence);
    for (int i = 0; i < 1500; ++i) REQUIRE(rng() == reference());
  };
  std::seed_seq usual{1, 2, 3};
  ZeroSequence zeros;
  check(usual);
  check(zeros);
  check_error(ErrorCode::invalid_argument, "empty", [] { (void)Engine::from_key({}); });
}

TEST_CASE("a seed from the operating system is recorded") {
  const Engine rng = Engine::from_os();
  CHECK(same_fields(rng.snapshot(), Engine(rng.snapshot().seed).snapshot()));
  CHECK(rng.snapshot().seed != Engine::from_os().snapshot().seed);
}

TEST_CASE("a refused restore names the field and changes nothing") {
  Engine rng = engine_after(3, 10);
  const State before = rng.snapshot();
  const auto refuses = [&](std::string_view field, const std::function<void(State&)>& damage) {
    State state = engine_after(4, 1).snapshot();
    damage(state);
    check_error(ErrorCode::invalid_state, field, [&] { rng.restore(state); });
    CHECK(same_fields(rng.snapshot(), before));
    CHECK(next_words(rng, 700) == next_words(engine_after(3, 10), 700));
  };
  refuses("'seeded'", [](State& state) { state.seeded = false; });
  refuses("'left' is 0", [](State& state) { state.left = 0; });
  refuses("'left' is -1", [](State& state) { state.left = -1; });
  refuses("'left' is 626", [](State& state) { state.left = 626; });
  refuses("'next' is 625", [](State& state) { state.next = 625; });
  refuses("'left' is 2 and 'next' is 624", [](State& state) {
    state.left = 2;
    state.next = 624;
  });
  refuses("'left' is 100 and 'next' is 1", [](State& state) { state.left = 100; });
  refuses("'state' is all zeros", [](State& state) { state.state = {0x7fffffff}; });
}

TEST_CASE("every valid cursor survives a restore") {
  State state = engine_after(1, 624).snapshot();
  const std::vector<std::uint32_t> words = next_words(Engine(1), 625);
  for (std::uint32_t next = 0; next <= block_words; ++next) {
    state.next = next;
    state.left = 1;
    REQUIRE(same_fields(Engine(state).snapshot(), state));
    state.left = static_cast<std::int32_t>(625 - next);
    REQUIRE(same_fields(Engine(state).snapshot(), state));
    REQUIRE(Engine(state)() == words[next]);
  }
}

TEST_CASE("equality compares streams") {
  State at_zero = engine_after(1, 624).snapshot();
  at_zero.left = 625;
  at_zero.next = 0;
  CHECK(Engine(at_zero) == Engine(1));
  CHECK(Engine((std::uint64_t{1} << 32) + 1) == Engine(1));
  CHECK(engine_after(1, 1) != Engine(1));

  // The low bits of the first word count only while that word is still to be drawn.
  State fresh = Engine(1).snapshot();
  fresh.state[0] ^= 2;
  at_zero.state[0] ^= 2;
  CHECK(Engine(fresh) == Engine(1));
  CHECK(Engine(at_zero) != Engine(1));
}

TEST_CASE("a snapshot's extras must belong to its dialect") {
  Snapshot snapshot{.state = Engine(1).snapshot(), .spare_normal = 0.5};
  check_error(ErrorCode::invalid_state, "'spare_normal'", [&] { validate(snapshot); });
  snapshot.dialect = parse_dialect("numpy");
  CHECK_NOTHROW(validate(snapshot));
  CHECK(snapshot != Snapshot{snapshot.state});
  check_error(ErrorCode::invalid_argument, "numpy-generator", [] { parse_dialect("scipy"); });
}

TEST_CASE("kernels are listed best first and chosen by name") {
  REQUIRE(!kernels().empty());
  CHECK(kernels().back().supported);
  const Kernel before = active_kernel();
  for (const Kernel& kernel : kernels()) {
    if (kernel.supported) {
      use_kernel(kernel.name);
      CHECK(active_kernel().name == kernel.name);
    } else {
      check_error(ErrorCode::unsupported, kernels().back().name, [&] { use_kernel(kernel.name); });
    }
  }
  use_kernel(before.name);
  check_error(ErrorCode::invalid_argument, before.name, [] { use_kernel("avx9"); });
  CHECK(active_kernel().name == before.name);
}

TEST_CASE("names from files cannot steer a terminal") {
  CHECK(printable("rank \xc3\xa9\x1b[2J\xff\xc2\x9b\xe2\x80\xae") ==
        "rank \xc3\xa9\\x1b[2J\\xff\\xc2\\x9b\\xe2\\x80\\xae");
}

}  // namespace
}  // namespace twistate::test
