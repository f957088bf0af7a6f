// The manual's table of generators that need no dialect, against values recorded from each.
#include <array>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "support/support.h"
#include "twistate/numpy.h"

namespace twistate::test {
namespace {

using numpy::RandomState;
using Values = std::vector<double>;
using Fill = std::function<void(std::uint32_t seed, Values& out)>;

Fill ruby_integers(std::int64_t limit) {
  return [limit](std::uint32_t seed, Values& out) {
    RandomState g(seed);
    for (double& value : out) value = static_cast<double>(g.randint(limit));
  };
}

TEST_CASE("Ruby, Octave, PHP and GSL give the numbers of the calls that the manual names") {
  const std::map<std::string, Fill> calls{
      {"ruby_rand", [](std::uint32_t seed, Values& out) { RandomState(seed).random(out); }},
      {"ruby_rand_100", ruby_integers(100)},
      {"ruby_rand_3e9", ruby_integers(3'000'000'000)},
      {"ruby_shuffle",
       [](std::uint32_t seed, Values& out) {
         std::iota(out.begin(), out.end(), 0);
         RandomState(seed).shuffle(out);
       }},
      {"octave_rand", [](std::uint32_t seed,
                         Values& out) { RandomState::from_key(std::array{seed}).random(out); }},
      {"php_mt_rand",
       [](std::uint32_t seed, Values& out) {
         Engine rng(seed);
         for (double& value : out) value = rng() >> 1;
       }},
      {"gsl_rng_get", [](std::uint32_t seed, Values& out) {
         Engine rng(seed == 0 ? 4357 : seed);
         for (double& value : out) value = rng();
       }}};

  std::istringstream fixture(read_fixture("other_generators.txt"));
  std::set<std::string> seen;
  for (std::string line; std::getline(fixture, line);) {
    if (line.starts_with('#')) continue;
    CAPTURE(line);
    std::string name;
    std::uint32_t seed = 0;
    Values expected(3);
    std::istringstream(line) >> name >> seed >> expected[0] >> expected[1] >> expected[2];
    Values ours(1000);
    calls.at(name)(seed, ours);
    CHECK(Values{ours[0], ours[1], ours.back()} == expected);
    seen.insert(name);
  }
  CHECK(seen.size() == calls.size());
}

}  // namespace
}  // namespace twistate::test
