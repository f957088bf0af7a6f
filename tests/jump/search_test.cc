#include <algorithm>
#include <cstdlib>
#include <random>

#include "jump/support.h"
#include "mt/seeding.h"
#include "mt/window.h"
#include "twistate/compare.h"
#include "twistate/r.h"
#include "twistate/seed_search.h"

using namespace twistate;
using namespace twistate::test;

namespace {

constexpr std::int64_t two_to_40 = std::int64_t{1} << 40;

Snapshot at(std::uint64_t seed, const Distance& words, Dialect dialect = Dialect::native) {
  return {.state = advance(state_from_seed(seed), words), .dialect = dialect};
}

bool mentions(const StreamDiff& difference, std::string_view text) {
  return difference.hint.starts_with("guess: ") && difference.hint.find(text) != std::string::npos;
}

std::vector<std::string> overlaps_of(const Audit& found) {
  std::vector<std::string> lines;
  lines.reserve(found.overlaps.size());
  for (const Overlap& overlap : found.overlaps) {
    lines.push_back(overlap.behind + " " + overlap.ahead + " " + std::to_string(overlap.words));
  }
  return lines;
}

}  // namespace

TEST_CASE("distances are found up to the bound and no further, either way") {
  std::mt19937_64 random(1);
  for (int bits = 0; bits < 30; ++bits) {
    for (const std::int64_t sign : {1, -1}) {
      const std::uint64_t words = random() % (std::uint64_t{1} << bits) + 1;
      const std::int64_t distance = sign * static_cast<std::int64_t>(words);
      const State from = at(random(), random() % 2000).state;
      const State to = advance(from, distance);
      CHECK(distance_between(from, to, words) == distance);
      CHECK(distance_between(from, to, words - 1) == std::nullopt);
      CHECK(distance_between(from, to) == distance);
    }
  }
}

TEST_CASE("the default bound is reached") {
  const State from = state_after(1, 5);
  CHECK(distance_between(from, advance(from, -two_to_40)) == -two_to_40);
}

TEST_CASE("every kernel finds the same distance") {
  on_every_kernel(
      [] { CHECK(distance_between(at(2, 0).state, at(2, 30'000'001).state) == 30'000'001); });
}

TEST_CASE("nearly empty states have distances too") {
  const State sparse = fresh_state({top_bit}, 0);
  for (const std::int64_t distance : {1, -1, 700, -50'000, 5'000'000}) {
    CHECK(distance_between(sparse, advance(sparse, distance)) == distance);
  }
}

TEST_CASE("a state that nothing precedes has distances only to later ones") {
  const State orphan = orphan_state();
  CHECK(distance_between(orphan, orphan) == 0);
  CHECK(distance_between(orphan, advance(orphan, 1)) == 1);
  CHECK(distance_between(advance(orphan, 1'000'000), orphan) == -1'000'000);
  // Seed 9 gives the same words but the first.
  CHECK(distance_between(state_after(9, 0), orphan, 1 << 20) == std::nullopt);
  CHECK(distance_between(at(9, -3).state, orphan, 1 << 20) == std::nullopt);
}

TEST_CASE("words since the seed follow each dialect's rule") {
  const std::uint32_t key[] = {5, 256};
  const std::map<Dialect, State> seeded = {
      {Dialect::numpy, state_from_seed(31)},
      {Dialect::numpy_generator, Engine::keyed(1ULL << 33, {}).snapshot()},
      {Dialect::cpython, state_from_key(key, (1ULL << 40) + 5)},
      {Dialect::r, r::Generator(-3).snapshot().state}};
  for (std::istringstream& row : recorded_rows("seeded.txt")) {
    std::string name, expected;
    std::uint64_t seed = 0, drawn = 0;
    row >> name >> seed >> drawn >> expected;
    const Dialect dialect = parse_dialect(name);
    const Snapshot snapshot{advance(seeded.at(dialect), drawn), dialect};
    CHECK(snapshot.state.seed == seed);
    CHECK(fingerprint(snapshot.state) == expected);
    CHECK(words_since_seed(snapshot) == drawn);
    CHECK(words_since_seed(snapshot, drawn - 1) == std::nullopt);
    CHECK(words_since_seed({seeded.at(dialect), dialect}, 0) == 0);
  }
}

TEST_CASE("words since the seed are reported only when proven") {
  CHECK(words_since_seed(at(0, 12)) == 12);
  CHECK(words_since_seed(at(1, -1), 1 << 20) == std::nullopt);
  Snapshot unrecorded = at(77, 12);
  unrecorded.state.seed = 0;
  CHECK(words_since_seed(unrecorded, quick_search_words) == std::nullopt);
}

TEST_CASE("a seed is recovered wherever the block boundaries lie, and only within the bound") {
  const auto check = [](const auto& seeded, std::string_view seed, std::string_view rule) {
    for (std::uint64_t drawn = 0; drawn < 1300; drawn += drawn < 3 ? 1 : 31) {
      CAPTURE(drawn);
      // As the standard's text has it.
      const auto state =
          state_at(preceding_words(advance(seeded, drawn)).value(), seeded.state.size());
      const RecoveredSeed found = recover_seed(state, drawn).value_or(RecoveredSeed{});
      CHECK((found.seed == seed && found.rule == rule && found.words == drawn));
      if (drawn > 0) CHECK(!recover_seed(state, drawn - 1));
    }
    CHECK(!recover_seed(advance(seeded, -1), 1 << 20));
  };
  check(state_from_seed(0xfffffffe), "4294967294", "init_genrand");
  check(state_from_seed<std::uint64_t>(~0ULL), "18446744073709551615", "init_genrand");
  check(Engine::keyed(1ULL << 33, {}).snapshot(), "8589934592", "SeedSequence");
  check(r::Generator(-3).snapshot().state, "-3", "set.seed");
}

TEST_CASE("a seed is recovered at the ends of the stretches that are searched") {
  for (const int blocks : {7, 8, 9, 135, 136, 137, 2183, 2184, 2185})
    CHECK(recover_seed(at(5, 624 * blocks).state).value_or(RecoveredSeed{}).words == 624 * blocks);
}

TEST_CASE("a seeded block with one wrong bit has no seed") {
  for (const std::size_t word : {0, 1, 200, 623}) {
    State state = state_from_seed(5);
    state.state[word] ^= top_bit;
    CHECK(!recover_seed(advance(state, 5000), 1 << 20));
  }
}

TEST_CASE("diff reports distances and extras, and marks its guesses") {
  const Snapshot a = at(0, 10, Dialect::pytorch);
  CHECK(diff(a, at(0, 10)).identical());
  CHECK(diff(a, a).hint.empty());

  const StreamDiff ahead = diff(a, at(0, 12, Dialect::pytorch));
  CHECK(ahead.distance == 2);
  CHECK(!ahead.identical());
  CHECK(mentions(ahead, "B made one more data-loader iterator"));
  CHECK(diff(at(0, 10), at(0, 12)).hint.empty());
  CHECK(mentions(diff(at(3, 5000), at(3, 0)), "B is freshly seeded"));
  CHECK(mentions(diff(at(3, 5), at(3, 624)), "B may have lost its position"));
  CHECK(mentions(diff(at(3, 0), at(4, 0), 1000), "different seeds, 3 and 4"));

  Snapshot spare = a;
  spare.spare_normal_float32 = 0.5F;
  const StreamDiff lost = diff(spare, a);
  CHECK((lost.distance == 0 && lost.spare_differs && !lost.identical()));
  CHECK(mentions(lost, "lost its spare"));

  Snapshot rounding = at(0, 10, Dialect::r);
  rounding.sample_kind = SampleKind::rounding;
  const StreamDiff kinds = diff(rounding, at(0, 10, Dialect::r));
  CHECK((kinds.sample_kind_differs && !kinds.spare_differs && !kinds.identical()));
}

TEST_CASE("diff pairs streams by name, and a one-sided stream is a difference") {
  const Streams a = {{"both", at(1, 5)}, {"left", at(2, 0)}};
  const Streams b = {{"both", at(1, 5)}, {"right", at(2, 0)}};
  CHECK(diff(a, a).identical());
  const Diff found = diff(a, b, 99);
  CHECK((!found.identical() && found.within == 99 && found.streams.size() == 3));
  CHECK(found.streams.at("both").identical());
  CHECK(found.streams.at("left").presence == Presence::only_in_a);
  CHECK(found.streams.at("right").presence == Presence::only_in_b);
}

TEST_CASE("a diff of many streams finds near, far, repeated and missing distances") {
  constexpr std::int64_t bound = std::int64_t{1} << 33;
  const std::int64_t distances[] = {0,     3,       -bound,    -bound,    bound, 7,           0,
                                    bound, 1 << 25, bound + 1, bound + 1, -9,    -777'777'777};
  Streams a, b;
  for (std::size_t i = 0; i < std::size(distances); ++i) {
    const std::string name(1, static_cast<char>('a' + i));
    a[name] = at(i, 100 * i);
    b[name] = at(i, Distance(100 * i) + distances[i]);
  }
  a["y"] = at(9, -777'777'777);
  b["y"] = {orphan_state()};
  a["z"] = {orphan_state()};
  b["z"] = at(9, 777'777'777);

  const Diff found = diff(a, b, bound);
  auto stream = found.streams.begin();
  for (const std::int64_t distance : distances) {
    const auto expected = std::abs(distance) <= bound ? std::optional(distance) : std::nullopt;
    CHECK((stream++)->second.distance == expected);
  }
  CHECK(found.streams.at("y").distance == std::nullopt);
  CHECK(found.streams.at("z").distance == 777'777'777);
}

TEST_CASE("audit names the copies") {
  const Streams workers = {{"0", at(1, 9)}, {"1", at(2, 9)}, {"2", at(3, 9)}, {"3", at(2, 9)}};
  const Audit found = audit(workers, 1 << 24);
  CHECK(found.duplicates == std::vector<std::vector<std::string>>{{"1", "3"}});
  CHECK((found.overlaps.empty() && !found.clean() && found.within == 1 << 24));
  CHECK(audit({}).clean());
  CHECK(audit({{"alone", at(1, 0)}}).within == two_to_40);
}

TEST_CASE("audit finds each stream's nearest neighbour, up to the bound") {
  for (const std::uint64_t bound : {1ULL, 1000ULL, 3'000'000ULL, 1ULL << 27}) {
    std::mt19937_64 random(bound);
    Streams streams;
    std::vector<std::string> expected;
    std::uint64_t position = 0;
    for (int i = 10; i < 50; ++i) {
      streams[std::to_string(i)] = at(5, position);
      const std::uint64_t gaps[] = {1, bound, bound + 1, 1 + random() % bound, 1 + random() % 9000};
      const std::uint64_t gap = gaps[random() % std::size(gaps)];
      if (gap <= bound && i < 49) {
        expected.push_back(std::to_string(i) + " " + std::to_string(i + 1) + " " +
                           std::to_string(gap));
      }
      position += gap;
    }
    CHECK(overlaps_of(audit(streams, bound)) == expected);
  }
}

TEST_CASE("audit finds one overlap among many substreams") {
  Streams streams;
  const Engine parent(6);
  for (std::uint64_t i = 0; i < 600; ++i) {
    streams[std::to_string(i)] = {parent.substream(i).snapshot()};
  }
  streams["late"] = {advance(streams.at("321").state, 999'999)};
  const Audit found = audit(streams, 1 << 20);
  CHECK(found.duplicates.empty());
  CHECK(overlaps_of(found) == std::vector<std::string>{"321 late 999999"});
}

TEST_CASE("the default audit bound falls as streams are added") {
  CHECK(default_audit_words(16) == two_to_40);
  CHECK(default_audit_words(17) == two_to_40 / 4);
  CHECK(default_audit_words(1000) == 1 << 28);
  CHECK(default_audit_words(10'000) == 1 << 20);
  CHECK(default_audit_words(~std::size_t{0}) == 1 << 20);
}

TEST_CASE("searches refuse bad streams and bounds") {
  const Streams good = {{"x", at(1, 0)}};
  const Streams bad = {{"x", Snapshot{}}};
  check_error(ErrorCode::invalid_state, "B, stream 'x'", [&] { (void)diff(good, bad); });
  check_error(ErrorCode::invalid_state, "stream 'x'", [&] { (void)audit(bad); });
  check_error(ErrorCode::invalid_argument, "2^62", [&] { (void)diff(good, good, ~0ULL); });
  check_error(ErrorCode::invalid_argument, "2^62", [&] { (void)audit(good, ~0ULL); });
}
