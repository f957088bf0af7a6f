// Normals that were worked out ahead must never outlive the words that they came from. On std's
// engines nothing is worked out ahead, and replay_test.cc checks those against the real libraries.
#include <random>
#include <sstream>

#include "support/support.h"
#include "twistate/libcxx.h"
#include "twistate/libstdcxx.h"

namespace twistate::test {
namespace {

template <class Rng>
std::vector<double> wander() {
  std::minstd_rand choose(5);
  std::vector<double> values;
  Rng rng(1), copy(2);
  libstdcxx::normal_distribution<double> first;
  libstdcxx::normal_distribution<float> second;
  libcxx::normal_distribution<double> third;
  libcxx::normal_distribution<float> fourth;
  const auto run = [&](auto& normal) {
    for (auto n = choose() % (choose() % 4 == 0 ? 700 : 60); n > 0; --n)
      values.push_back(normal(rng));
  };
  std::stringstream text;
  text << rng;
  for (int step = 0; step < 4000; ++step) {
    if (choose() % 2 == 0) run(first);
    switch (choose() % 10) {
      case 0:
        run(second);
        break;
      case 1:
        run(third);
        break;
      case 2:
        run(fourth);
        break;
      case 3:
        rng.discard(choose() % 5);
        break;
      case 4:  // to the same position in another block
        for (std::size_t i = 0; i < Rng::state_size; ++i) rng();
        break;
      case 5:
        rng.discard(Rng::state_size);
        break;
      case 6:
        std::swap(rng, copy);
        break;
      case 7:
        (text >> rng).clear();
        text.seekg(0);
        break;
      case 8: {
        std::vector<double> filled(choose() % 500);
        first.fill(rng, filled.data(), filled.size());
        values.insert(values.end(), filled.begin(), filled.end());
        break;
      }
      default:
        values.push_back(libstdcxx::normal_distribution<double>()(rng));
    }
  }
  values.push_back(static_cast<double>(rng()));
  return values;
}

TEST_CASE("runs of normals give the same values whatever comes between them") {
  const std::vector<double> narrow = wander<std::mt19937>(), wide = wander<std::mt19937_64>();
  on_every_kernel([&] {
    CHECK((wander<mt19937>() == narrow));
    CHECK((wander<mt19937_64>() == wide));
  });
}

TEST_CASE("a run of normals leaves the state that its words would") {
  mt19937 rng(3);
  std::mt19937 reference(3);
  libstdcxx::normal_distribution<double> ours, theirs;
  for (int i = 0; i < 2000; ++i) {
    REQUIRE(ours(rng) == theirs(reference));
    std::stringstream a, b;
    a << rng;
    b << reference;
    REQUIRE(a.str() == b.str());
  }
}

}  // namespace
}  // namespace twistate::test
