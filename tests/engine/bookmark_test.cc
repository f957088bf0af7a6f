#include <random>
#include <sstream>
#include <vector>

#include "support/support.h"
#include "twistate/distributions.h"
#include "twistate/libstdcxx.h"
#include "twistate/progress.h"
#include "twistate/random.h"

namespace twistate::test {
namespace {

constexpr std::uint64_t seed = 0xfedcba9876543210;
constexpr std::uint64_t id = 0x123456789a;
constexpr std::uint64_t last_word = ~std::uint64_t{0};

static_assert(sizeof(Bookmark) == 24 && std::is_trivially_copyable_v<Bookmark>);
static_assert(std::is_constructible_v<mt19937, Bookmark> &&
              !std::is_convertible_v<Bookmark, Engine>);

// Counts words by a search from the stream's start, which knows nothing of the engine's tally.
template <class Rng>
void check_bookmark(const Rng& rng) {
  const auto words = distance_between(Rng::keyed(seed, {id}).snapshot(), rng.snapshot());
  REQUIRE(words.has_value());
  CHECK(rng.bookmark() == Bookmark{seed, id, static_cast<std::uint64_t>(words.value_or(0))});
}

template <class Rng>
void check_lost(Rng rng) {
  CHECK_FALSE(rng.has_bookmark());
  rng.discard(1000);
  rng.rewind(2000);
  rng();
  CHECK_THROWS_WITH_AS((void)rng.bookmark(), doctest::Contains("has no bookmark"), Error);
}

TEST_CASE_TEMPLATE("a bookmark is that many single draws on from the keyed stream", Rng, Engine,
                   Engine64, mt19937) {
  Rng drawn = Rng::keyed(seed, {id});
  for (std::uint64_t words = 0; words < 1900; ++words) {
    const Bookmark mark{.seed = seed, .id = id, .words = words};
    Rng rng(mark);
    REQUIRE(drawn.bookmark() == mark);
    REQUIRE(rng.bookmark() == mark);
    REQUIRE(rng.snapshot().state == drawn.snapshot().state);
    REQUIRE(rng() == drawn());
  }
}

TEST_CASE_TEMPLATE("a bookmark follows any mix of calls", Rng, Engine, Engine64) {
  std::mt19937 choices(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat
  Rng rng(Bookmark{seed, id, 0});
  libstdcxx::normal_distribution<double> normal;
  for (int round = 0; round < 600; ++round) {
    const std::size_t count = choices() % 4 * Rng::state_size + choices() % 2 * (choices() % 700);
    std::vector<typename Rng::result_type> words(count);
    std::vector<double> reals(count);
    const std::uint64_t back = std::min<std::uint64_t>(3 * count, rng.bookmark().words);
    switch (choices() % 9) {
      case 0:
        rng.fill(words.data(), count);
        break;
      case 1:
        rng.discard(count);
        break;
      case 2:
        rng.rewind(back);
        break;
      case 3:
        rng.advance(Jump(count));
        break;
      case 4:
        rng.advance(Jump(-Distance(back)));
        break;
      case 5:
        fill_gamma(rng, std::span(reals), 0.5);
        break;
      case 6:
        rng = rng.substream(0);
        break;
      case 7:
        rng = Rng(rng.bookmark());
        break;
      default:
        for (double& real : reals) real = normal(rng);
    }
    check_bookmark(rng);
  }
  rng.rewind(rng.bookmark().words);
  check_bookmark(rng);
}

TEST_CASE_TEMPLATE("a bookmark follows threaded and stopped fills", Rng, Engine, Engine64) {
  Rng rng(Bookmark{seed, id, 7});
  std::vector<typename Rng::result_type> words(3'000'001);
  fill_words(rng, words, Threads{2});
  CHECK(rng.bookmark().words == 3'000'008);
  check_bookmark(rng);

  const ProgressWatcher stop([](const ProgressReport&) { throw std::range_error("stop"); },
                             std::chrono::milliseconds(0));
  for (const unsigned threads : {1U, 2U}) {
    CHECK_THROWS_AS(fill_words(rng, words, Threads{threads}), std::range_error);
    CHECK(rng.bookmark().words == 3'000'008);
    CHECK(rng == Rng(rng.bookmark()));
  }
}

TEST_CASE_TEMPLATE("a bookmark reaches word 2^64 - 1 and never wraps", Rng, Engine, Engine64) {
  Rng rng(Bookmark{seed, id, last_word - 700});
  for (int i = 0; i < 700; ++i) rng();
  CHECK(rng.bookmark() == Bookmark{seed, id, last_word});
  Rng back = rng;
  back.rewind(last_word);
  check_bookmark(back);
  rng();
  check_lost(rng);
}

TEST_CASE_TEMPLATE("what loses the count loses the bookmark", Rng, Engine, Engine64) {
  const auto check_lost_by = [](const auto& change) {
    Rng rng(Bookmark{seed, id, 5});
    change(rng);
    check_lost(rng);
  };
  check_lost_by([](Rng& rng) { rng.seed(seed); });
  check_lost_by([](Rng& rng) { rng.restore(rng.snapshot()); });
  check_lost_by([](Rng& rng) { rng.rewind(6); });
  check_lost_by([](Rng& rng) { rng.discard(last_word); });
  check_lost_by([](Rng& rng) { rng.advance(Distance::power_of_two(64)); });
  check_lost_by([](Rng& rng) { rng = rng.substream(1); });
  check_lost_by([](Rng& rng) { rng = Rng::keyed(seed, {id, 0}); });
  check_lost_by([](Rng& rng) { rng = Rng::keyed(seed, {}); });
  check_lost_by([](Rng& rng) { rng = Rng({42}); });
  check_lost_by([](Rng& rng) {
    std::stringstream text;
    text << Rng();
    text >> rng;
  });

  Rng rng(Bookmark{seed, id, 5});
  CHECK_THROWS_AS(rng.restore({}), Error);
  check_bookmark(rng);
}

}  // namespace
}  // namespace twistate::test
