// The table of dialects, and pieces that all dialects share.
#include <random>

#include "base/names.h"
#include "support/support.h"
#include "twistate/twistate.h"
#include "variates/bounded.h"

namespace twistate::test {
namespace {

TEST_CASE("each row's seeds reach as far as its rule does, and are found again") {
  for (const Dialect dialect : all_dialects()) {
    const DialectInfo& info = dialect_info(dialect);
    INFO(info.name);
    CHECK(parse_dialect(info.name) == dialect);
    for (const auto& [end, outwards] : {std::pair(info.least_seed, -1), {info.greatest_seed, 1}}) {
      const AnyInteger::Value seed = end ? end->value : outwards * (AnyInteger::Value{1} << 100);
      Snapshot snapshot = info.from_seed(seed);
      CHECK(snapshot.dialect == dialect);
      if (!end) continue;
      CHECK_THROWS_AS(info.from_seed(seed + outwards), Error);
      snapshot.state = advance(snapshot.state, 1000);
      CHECK(words_since_seed(snapshot, 2000) == 1000);
    }
  }
  const auto beyond = static_cast<Dialect>(all_dialects().size());
  check_error(ErrorCode::invalid_argument, "out of range", [&] { (void)dialect_info(beyond); });
}

#ifdef __GLIBCXX__
TEST_CASE("Lemire's method over a 64-bit engine equals libstdc++'s") {
  std::mt19937_64 ours(1);
  std::mt19937_64 theirs(1);
  for (const std::uint64_t range : {7ULL, 1ULL << 40, 3ULL << 62}) {
    std::uniform_int_distribution<std::uint64_t> distribution(0, range - 1);
    for (int i = 0; i < 100; ++i) {
      CHECK(lemire_up_to(range - 1, ours) == distribution(theirs));
    }
  }
}
#endif

TEST_CASE("is_utf8 takes controls, and refuses what the standard calls ill-formed") {
  for (const char* text : {"", "a\n", "\xc2\x80", "\xe2\x80\xa8", "\xf4\x8f\xbf\xbf"}) {
    CHECK(is_utf8(text));
  }
  for (const char* text :
       {"\x80", "\xc1\xbf", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "a\xe2\x80"}) {
    CHECK(!is_utf8(text));
  }
}

}  // namespace
}  // namespace twistate::test
