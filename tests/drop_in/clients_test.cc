// What takes an engine: distributions, algorithms and adaptors, of the standard library and Boost.
#include <algorithm>
#include <boost/random.hpp>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <sstream>
#include <vector>

#include "engines.h"

namespace {

// `use` has the same results, and leaves the same state, as with the standard's engine.
template <class Rng, class Use>
void check_use(Use use) {
  Rng rng(2);
  Standard<Rng> standard(2);
  Use copy = use;  // a distribution may hold a spare value
  CHECK(give_the_same([&] { return use(rng); }, [&] { return copy(standard); }));
  CHECK(rng() == standard());
}

template <class Rng, class... Distributions>
void check_uses(const Distributions&... distributions) {
  (check_use<Rng>(distributions), ...);
}

TEST_CASE_TEMPLATE("the standard's distributions", Rng, EVERY_ENGINE) {
  using namespace std;
  check_uses<Rng>(uniform_int_distribution<int>(1, 6), uniform_int_distribution<uint64_t>(),
                  uniform_int_distribution<int64_t>(-5, 1LL << 40),
                  uniform_int_distribution<uint32_t>(), uniform_real_distribution<float>(),
                  uniform_real_distribution<double>(-1, 2), bernoulli_distribution(0.3),
                  binomial_distribution<int>(100, 0.3), geometric_distribution<int>(0.1),
                  poisson_distribution<int>(40), exponential_distribution<double>(2),
                  gamma_distribution<double>(0.5), normal_distribution<double>(5, 2),
                  student_t_distribution<double>(3), discrete_distribution<int>({1, 0, 2.5}));
  check_use<Rng>([](auto& rng) { return generate_canonical<double, 53>(rng); });
}

TEST_CASE_TEMPLATE("Boost's distributions", Rng, EVERY_ENGINE) {
  using namespace boost::random;
  check_uses<Rng>(uniform_int_distribution<int>(1, 6),
                  uniform_int_distribution<std::int64_t>(0, 1LL << 40), uniform_smallint<int>(0, 9),
                  uniform_01<double>(), uniform_real_distribution<float>(),
                  bernoulli_distribution<double>(0.3), poisson_distribution<int>(40),
                  normal_distribution<double>(5, 2), exponential_distribution<double>(2),
                  discrete_distribution<int>({1, 0, 2.5}));
  check_use<Rng>([](auto& rng) {
    return variate_generator<decltype(rng), normal_distribution<double>>(
        rng, normal_distribution<double>())();
  });
}

TEST_CASE_TEMPLATE("shuffle, sample and generate", Rng, EVERY_ENGINE) {
  check_use<Rng>([](auto& rng) {
    std::vector<int> items(21);
    std::iota(items.begin(), items.end(), 0);
    std::shuffle(items.begin(), items.end(), rng);
    shuffle(items.begin(), items.end(), rng);  // found through its arguments, among ours
#if __cplusplus > 201703L
    std::ranges::shuffle(items, rng);
#endif
    std::vector<std::uint64_t> chosen(3);
    std::generate(chosen.begin(), chosen.end(), std::ref(rng));
    std::sample(items.begin(), items.end(), std::back_inserter(chosen), 5, rng);
    return chosen;
  });
}

template <class Rng>
using Luxury = std::discard_block_engine<Rng, 23, 7>;
template <class Rng>
using Bits = std::independent_bits_engine<Rng, 41, std::uint64_t>;
template <class Rng>
using Shuffled = std::shuffle_order_engine<Rng, 16>;

template <template <class> class Adaptor, class Rng>
void check_adaptor() {
  using Expected = Adaptor<Standard<Rng>>;
  std::seed_seq sequence{1, 2};
  CHECK(give_the_same(Adaptor<Rng>(), Expected()));
  CHECK(give_the_same(Adaptor<Rng>(sequence), Expected(sequence)));
  CHECK(give_the_same(Adaptor<Rng>(Rng(4)), Expected(4)));

  Adaptor<Rng> rng(8);
  Expected expected(8);
  rng.discard(1000);
  expected.discard(1000);
  std::stringstream text;
  std::stringstream expected_text;
  text << rng;
  expected_text << expected;
  CHECK((text.str() == expected_text.str()));
  Adaptor<Rng> read;
  CHECK(static_cast<bool>(text >> read));
  CHECK((read == rng && read.base() == rng.base()));
  CHECK(give_the_same(read, expected));
}

TEST_CASE_TEMPLATE("engine adaptors", Rng, EVERY_ENGINE) {
  check_adaptor<Luxury, Rng>();
  check_adaptor<Bits, Rng>();
  check_adaptor<Shuffled, Rng>();
}

}  // namespace
