#include "twistate/engine.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "support/support.h"
#include "twistate/random.h"

namespace twistate::test {
namespace {

static_assert(std::uniform_random_bit_generator<Engine> &&
              std::uniform_random_bit_generator<Engine64>);
static_assert(std::is_trivially_copyable_v<Engine> && std::is_trivially_copyable_v<Engine64>);
static_assert(alignof(Engine) <= 8 && alignof(Engine64) <= 8);

template <class Rng>
using StdEngine = std::conditional_t<Rng::word_size == 32, std::mt19937, std::mt19937_64>;

// PyTorch's cursor after `drawn` words.
void check_cursor(const auto& state, std::uint64_t drawn) {
  const auto length = static_cast<int>(state.state.size());
  const auto next = static_cast<int>(drawn == 0 ? 0 : (drawn - 1) % length + 1);
  CHECK(state.next == next);
  CHECK(state.left == (drawn == 0 ? 1 : length + 1 - next));
}

TEST_CASE("fills of 1, 623, 625 and the rest reach the standard's 10,000th word") {
  on_every_kernel([] {
    Engine rng;
    std::vector<std::uint32_t> words(10000);
    std::span<std::uint32_t> rest(words);
    for (const std::size_t length : {1, 623, 625, 8751}) {
      rng.fill(rest.first(length));
      rest = rest.subspan(length);
    }
    CHECK(words.back() == 4123659995U);
    CHECK(same_fields(rng.snapshot(), engine_after(5489, 10000).snapshot()));
  });
}

TEST_CASE_TEMPLATE("any mix of draws, fills, discards and restores equals std's", Rng, Engine,
                   Engine64) {
  on_every_kernel([] {
    std::minstd_rand choose(2024);
    const std::size_t edges[] = {0,   1,   15,  16,  17,  226,  227,  228, 311,
                                 312, 313, 623, 624, 625, 1247, 1248, 1249};
    for (std::uint32_t seed = 0; seed < 20; ++seed) {
      Rng rng(seed);
      StdEngine<Rng> reference(seed);
      std::uint64_t drawn = 0;
      for (int step = 0; step < 100; ++step) {
        const std::size_t length =
            choose() % 2 == 0 ? edges[choose() % std::size(edges)] : choose() % 3000;
        const std::size_t offset = 1 + choose() % 16;
        std::vector<typename Rng::result_type> words(offset + length + 1, 7);
        std::vector<typename Rng::result_type> expected = words;
        std::generate_n(&expected[offset], length, std::ref(reference));
        switch (choose() % 5) {
          case 0:
            std::generate_n(&words[offset], length, std::ref(rng));
            break;
          case 1:
            rng.discard(length);
            words = expected;
            break;
          case 2: {
            const auto saved = rng.snapshot();
            rng.discard(choose() % 2000);
            rng.restore(saved);
            [[fallthrough]];
          }
          default:
            rng.fill({&words[offset], length});
        }
        REQUIRE(words == expected);
        drawn += length;
        check_cursor(rng.snapshot(), drawn);
      }
    }
  });
}

TEST_CASE("fills too large for the cache equal std::mt19937 at any alignment") {
  std::vector<std::uint32_t> expected(9'000'000);
  std::generate(expected.begin(), expected.end(), std::mt19937(8));
  std::vector<std::uint32_t> words(expected.size() + 16);
  on_every_kernel([&] {
    for (const std::size_t offset : {0, 4, 7, 12}) {
      std::fill(words.begin(), words.end(), 0);
      Engine rng(8);
      rng.fill({&words[offset], expected.size() - 1});
      CHECK(words[offset + expected.size() - 1] == 0);
      words[offset + expected.size() - 1] = rng();
      CHECK(std::equal(expected.begin(), expected.end(), &words[offset]));
    }
  });
}

template <class Distribution>
void check_same_values(Distribution ours) {
  Distribution theirs = ours;
  Engine rng(7);
  std::mt19937 reference(7);
  for (int i = 0; i < 2000; ++i) REQUIRE(ours(rng) == theirs(reference));
  CHECK(rng() == reference());
}

TEST_CASE("the standard's distributions and algorithms see std::mt19937") {
  check_same_values(std::uniform_int_distribution<int>(-5, 1000));
  check_same_values(std::uniform_int_distribution<std::uint32_t>());
  check_same_values(std::uniform_int_distribution<std::int64_t>(0, 1'000'000'000'000));
  check_same_values(std::uniform_real_distribution<double>());
  check_same_values(std::uniform_real_distribution<float>());
  check_same_values(std::normal_distribution<double>());
  check_same_values(std::gamma_distribution<double>(0.5));
  check_same_values(std::poisson_distribution<int>(40));

  for (const std::size_t size : {100, 70001}) {
    std::vector<int> ours(size);
    std::iota(ours.begin(), ours.end(), 0);
    std::vector<int> theirs = ours;
    std::shuffle(ours.begin(), ours.end(), Engine(3));
    std::shuffle(theirs.begin(), theirs.end(), std::mt19937(3));
    CHECK(ours == theirs);
  }
}

TEST_CASE("a 64-bit key gives the reference's published words") {
  const std::uint64_t key[] = {0x12345, 0x23456, 0x34567, 0x45678};
  Engine64 rng = Engine64::from_key(key);
  CHECK(rng() == 7266447313870364031U);
  CHECK(rng() == 4946485549665804864U);
}

TEST_CASE("an invalid 64-bit state is refused, and changes nothing") {
  Engine64 rng(1);
  State64 state = rng.snapshot();
  state.next = 313;
  check_error(ErrorCode::invalid_state, "'next' is 313; it must be from 0 to 312",
              [&] { rng.restore(state); });
  state.next = 5;
  state.left = 620;
  check_error(ErrorCode::invalid_state, "'left' is 620", [&] { rng.restore(state); });
  state.left = 300;
  check_error(ErrorCode::invalid_state, "add up to 313", [&] { rng.restore(state); });
  CHECK(rng == Engine64(1));
}

TEST_CASE_TEMPLATE("a drop-in keeps its type, and fills its result type", Rng, mt19937,
                   mt19937_64) {
  static_assert(std::is_same_v<decltype(Rng::keyed(1, {2}).substream(3)), Rng>);
  static_assert(std::is_same_v<decltype(Rng::from_os()), Rng>);
  Rng rng(9);
  std::vector<typename Rng::result_type> words(1000), expected(1000);
  rng.fill(words.data(), words.size());
  std::generate(expected.begin(), expected.end(), StdEngine<Rng>(9));
  CHECK(words == expected);
}

TEST_CASE("a fresh engine skips exactly") {
  Engine rng(1);
  rng.discard(1);
  CHECK(rng() == 4282876139U);
}

}  // namespace
}  // namespace twistate::test
