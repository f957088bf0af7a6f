#include <algorithm>
#include <array>
#include <limits>
#include <thread>

#include "jump/polynomial.h"
#include "jump/substream.h"
#include "jump/support.h"
#include "mt/window.h"
#include "twistate/jump.h"

using namespace twistate;
using namespace twistate::test;

namespace {

constexpr std::size_t block_edges[] = {0, 1, 300, 623, 624, 625};

Distance parse(std::string_view text) { return Distance::parse(text); }

State after_drawing(const State& state, std::size_t words) {
  Engine rng(state);
  std::vector<std::uint32_t> drawn(words);
  rng.fill(drawn);
  return rng.snapshot();
}

}  // namespace

TEST_CASE("distances are read and combined exactly") {
  CHECK(to_string(parse("1e12")) == "1000000000000");
  CHECK(to_string(parse("-2.50E+3")) == "-2500");
  CHECK(to_string(parse("3*2^128")) == "1020847100762815390390123822295304634368");
  CHECK(to_string(parse("-0")) == "0");
  CHECK(parse("1020847100762815390390123822295304634368") == 3 * Distance::power_of_two(128));
  CHECK(parse(" 2^64 - 1 ") == std::numeric_limits<std::uint64_t>::max());
  CHECK(parse("-2^63") == std::numeric_limits<std::int64_t>::min());
  CHECK(parse("5-2*4+1") == std::int8_t{-2});
  CHECK(Distance(-3) * -4 == 12);
  CHECK(Distance(7) - 7 == Distance());
  CHECK(parse("2^64-1").to_uint64() == std::numeric_limits<std::uint64_t>::max());
  CHECK(!parse("2^64").to_uint64());
  CHECK(!parse("-1").to_uint64());
}

TEST_CASE("a bad distance is refused with its cause") {
  const std::pair<const char*, const char*> cases[] = {
      {"", "digit is missing"},    {"2^", "digit is missing"},
      {"--1", "digit is missing"}, {"1.5", "whole number"},
      {"1.25e1", "whole number"},  {"1e-3", "negative"},
      {"12 words", "'words'"},     {"0x10", "'x10'"},
      {"2^3^4", "'^4'"},           {"2^18446744073709551616", "64 bits"}};
  for (const auto& bad : cases) {
    check_error(ErrorCode::invalid_argument, bad.second, [&] { (void)parse(bad.first); });
  }
}

TEST_CASE("long skips give the known words on every kernel") {
  on_every_kernel([] {
    const std::pair<const char*, std::uint32_t> cases[] = {{"1e9", 1685067279},
                                                           {"1e12", 2948162034},
                                                           {"1e18", 2268990717},
                                                           {"2^64-1", 2381927529},
                                                           {"2^128", 1297186950}};
    for (const auto& [distance, word] : cases) {
      Engine rng(5489);
      rng.advance(parse(distance));
      CHECK(rng() == word);
    }
    Engine fresh(1);
    fresh.discard(1);
    CHECK(fresh() == 4282876139);
  });
}

TEST_CASE("discard equals Boost's, from fresh and mid-block states") {
  for (std::istringstream& row : recorded_rows("discard.txt")) {
    std::uint64_t seed = 0, drawn = 0, skipped = 0;
    std::vector<std::uint32_t> words(3);
    row >> seed >> drawn >> skipped >> words[0] >> words[1] >> words[2];
    Engine rng = engine_after(seed, drawn);
    rng.discard(skipped);
    CHECK(next_words(rng, 3) == words);
  }
}

TEST_CASE("going forward leaves every field as drawing would") {
  std::vector<State> starts{orphan_state(), Engine::keyed(1, {2}).snapshot()};
  for (const std::size_t drawn : block_edges) starts.push_back(state_after(3, drawn));
  for (const State& start : starts) {
    for (const std::size_t blocks : {0, 1, 40, 2000}) {
      for (const std::size_t rest : {0, 1, 324, 623}) {
        const std::size_t words = blocks * block_words + rest;
        const State expected = after_drawing(start, words);
        CHECK(same_fields(advance(start, words), expected));
        CHECK(same_fields(advance(start, Jump(words)), expected));
        Engine rng(start);
        rng.discard(words);
        CHECK(same_fields(rng.snapshot(), expected));
        CHECK(next_words(rng, 2) == next_words(Engine(expected), 2));
      }
    }
  }
}

TEST_CASE("jumps commute with drawing, and add up") {
  const Distance far = parse("1e30+17");
  const Jump jump(far);
  CHECK(jump.distance() == far);
  const State start = state_after(4, 0);
  for (const std::size_t drawn : block_edges) {
    const State drawn_first = advance(after_drawing(start, drawn), jump);
    CHECK(same_fields(drawn_first, after_drawing(advance(start, jump), drawn)));
    CHECK(same_fields(advance(drawn_first, parse("-3^50")),
                      advance(start, far + drawn - parse("3^50"))));
  }
}

TEST_CASE("going back undoes going forward, field by field") {
  for (const std::size_t drawn : {0, 625, 1000, 1248}) {
    const State start = state_after(5, drawn);
    for (const char* distance : {"1", "623", "624", "625", "20000", "1e6", "2^64+5", "2^300"}) {
      CHECK(same_fields(advance(advance(start, parse(distance)), -parse(distance)), start));
    }
  }
}

TEST_CASE("rewinding passes the seed and comes back to the same words") {
  for (const Engine& seeded : {Engine(6), Engine::keyed(6, {1})}) {
    for (const std::size_t words : {1, 623, 624, 625, 100'000}) {
      Engine rng = seeded;
      rng.rewind(words);
      CHECK(after_drawing(rng.snapshot(), words) == seeded.snapshot());
    }
  }
}

TEST_CASE("a state at position 0 rewinds only if something precedes it") {
  Engine rng(orphan_state());
  for (const unsigned long long words : {1ULL, 1ULL << 50}) {
    check_error(ErrorCode::invalid_state, "no earlier state", [&] { rng.rewind(words); });
  }
  rng.rewind(0);
  CHECK(same_fields(rng.snapshot(), orphan_state()));
  CHECK(advance(state_at(state_after(9, 625).state, 0), -5) == state_after(9, 619));
}

TEST_CASE("distances wrap at the period") {
  const State start = state_after(7, 700);
  const Distance period = parse("2^19937-1");
  CHECK(advance(start, period) == start);
  CHECK(same_fields(advance(start, period * 624), start));
  CHECK(same_fields(advance(start, period * parse("624*7^9000") + 5), advance(start, 5)));
  CHECK(advance(start, period - 1000) == advance(start, -1000));
  // 2^19937 is 1 modulo the period, and 2^(12k + 4) is 16 modulo 624.
  CHECK(same_fields(advance(start, Distance::power_of_two(19937 * 12'000'000'000 + 4)),
                    advance(start, 16)));
  CHECK(advance(start, parse("1e18446744073709551615")) != start);
}

TEST_CASE("an invalid state is refused") {
  State state = state_after(1, 1);
  state.left = 3;
  check_error(ErrorCode::invalid_state, "'left'", [&] { (void)advance(state, 0); });
  check_error(ErrorCode::invalid_state, "'left'", [&] { (void)advance(state, Jump(1 << 30)); });
  check_error(ErrorCode::invalid_state, "'left'", [&] { (void)fingerprint(state); });
}

TEST_CASE("substreams are multiples of 2^128 ahead, in whatever order they are asked for") {
  const Engine parents[] = {engine_after(8, 0), engine_after(8, 1), engine_after(8, 2)};
  const std::uint64_t indices[] = {0, 1, 2, 3, 7, 7, 15, 6, 1023, 1025, ~0ULL - 1, ~0ULL};
  const auto check = [](const Engine& parent, std::uint64_t index) {
    CHECK(same_fields(parent.substream(index).snapshot(),
                      advance(parent.snapshot(), Distance::power_of_two(128) * index)));
  };
  for (const std::uint64_t index : indices) check(parents[0], index);
  for (const std::uint64_t index : indices) {
    for (const Engine& parent : parents) check(parent, index);
  }
  CHECK(Engine(5489).substream(1)() == 1297186950);
  CHECK(parents[0].substream(1) != parents[0]);
  CHECK(parents[0].substream(1) != parents[0].substream(2));
  CHECK(advance_window_by_substreams(upcoming_words(parents[1].snapshot()), 5) ==
        upcoming_words(parents[1].substream(5).snapshot()));
}

TEST_CASE("threads share a jump and a parent") {
  const Engine parent(10);
  const Jump jump(parse("1e18"));
  const auto work = [&](std::size_t i) { return advance(parent.substream(i).snapshot(), jump); };
  std::array<State, 4> results;
  std::vector<std::thread> threads(results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    threads[i] = std::thread([&, i] { results[i] = work(i); });
  }
  for (std::thread& thread : threads) thread.join();
  for (std::size_t i = 0; i < results.size(); ++i) CHECK(same_fields(results[i], work(i)));
}

TEST_CASE("keyed streams equal NumPy's") {
  for (std::istringstream& row : recorded_rows("keyed.txt")) {
    std::string expected;
    std::uint64_t seed = 0;
    row >> expected >> seed;
    std::vector<std::uint64_t> ids;
    for (std::uint64_t id = 0; row >> id;) ids.push_back(id);
    CHECK(fingerprint(Engine::keyed(seed, ids).snapshot()) == expected);
  }
}

TEST_CASE("no two of a million keyed streams start alike") {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> starts(1'000'000);
  for (std::uint64_t event = 0; event < starts.size(); ++event) {
    std::uint32_t words[4];
    Engine::keyed(2024, {event}).fill(words);
    starts[event] = {std::uint64_t{words[0]} << 32 | words[1],
                     std::uint64_t{words[2]} << 32 | words[3]};
  }
  std::sort(starts.begin(), starts.end());
  CHECK(std::adjacent_find(starts.begin(), starts.end()) == starts.end());
}

TEST_CASE("the fingerprint ignores the seed and block boundaries") {
  const State state = state_after(11, 1000);
  CHECK(fingerprint(state_at(upcoming_words(state), 0)) == fingerprint(state));
  CHECK(fingerprint(state_after(11, 1001)) != fingerprint(state));
}

TEST_CASE("polynomials number the windows, and have inverses") {
  const Block window = upcoming_words(state_after(12, 0));
  const Polynomial<std::uint32_t> one{{1}};
  const Block unit = apply_to_window(inverse(polynomial_of(window)), window);
  CHECK(polynomial_of(unit) == one);
  const auto power = power_of_t<std::uint32_t>(parse("1e15"));
  CHECK(polynomial_of(apply_to_window(power, unit)) == power);
  CHECK(inverse(power) == power_of_t<std::uint32_t>(parse("-1e15")));
  CHECK(inverse(one) == one);
}
