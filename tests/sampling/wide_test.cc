// Our samplers on MT19937-64, against their formulas on std's words and against MT19937's samplers
// on the same bits.
#include <algorithm>
#include <numeric>
#include <random>

#include "base/unsigned128.h"
#include "kernels/uniform.h"
#include "support/support.h"
#include "twistate/random.h"
#include "twistate/shuffle.h"

namespace twistate::test {
namespace {

// `model` gives each value from std's engine. Single draws, and fills in pieces, must agree with
// it.
template <class T>
void check_against(const auto& model, const auto& draw, const auto& fill,
                   std::size_t count = 3000) {
  std::mt19937_64 reference(11);
  std::vector<T> expected(count);
  for (T& value : expected) value = static_cast<T>(model(reference));
  const std::uint64_t next = reference();
  on_every_kernel([&] {
    mt19937_64 single(11), bulk(11);
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(draw(single));
    CHECK((values == expected && single() == next));
    values.assign(count, 0);
    fill(bulk, std::span(values).first(37));
    fill(bulk, std::span(values).subspan(37));
    CHECK((values == expected && bulk() == next));
  });
}

#define DRAW(name, ...) [&](auto& rng) { return name(rng, __VA_ARGS__); }
#define FILL(name, ...) [&](auto& rng, auto out) { name(rng, out, __VA_ARGS__); }

// What `draw` gives on an MT19937 whose words are the halves of those to come, the high one first.
template <class Draw>
auto on_halves(Draw draw) {
  return [draw](std::mt19937_64& reference) {
    std::vector<std::uint32_t> halves;
    for (std::mt19937_64 ahead = reference; halves.size() < 100;) {
      const std::uint64_t word = ahead();
      halves.insert(halves.end(),
                    {static_cast<std::uint32_t>(word >> 32), static_cast<std::uint32_t>(word)});
    }
    Engine narrow = scripted_engine(halves);
    const auto value = draw(narrow);
    reference.discard(narrow.snapshot().next / 2);  // it began at 1, and an odd count rounds up
    return value;
  };
}

std::uint64_t up_to(std::mt19937_64& reference, std::uint64_t largest) {
  const Unsigned128 range = Unsigned128{largest} + 1;
  while (largest != 0) {
    const Unsigned128 product = reference() * range;
    if (static_cast<std::uint64_t>(product) >= (Unsigned128{1} << 64) % range)
      return static_cast<std::uint64_t>(product >> 64);
  }
  return 0;
}

double unit(std::mt19937_64& reference) {
  return std::ldexp(static_cast<double>(reference() >> 11), -53);
}

TEST_CASE_TEMPLATE("samplers of fixed cost take a 64-bit word, or its high half", T, float,
                   double) {
  check_against<T>(on_halves(DRAW(normal<T>, 1, 3)), DRAW(normal<T>, 1, 3),
                   FILL(fill_normal, 1, 3));
  check_against<T>(on_halves(DRAW(exponential<T>, 3)), DRAW(exponential<T>, 3),
                   FILL(fill_exponential, 3));
  check_against<T>(on_halves(DRAW(log_uniform<T>, 1, 9)), DRAW(log_uniform<T>, 1, 9),
                   FILL(fill_log_uniform, 1, 9));
  check_against<std::uint8_t>(on_halves(DRAW(bernoulli, T(0.3))), DRAW(bernoulli, T(0.3)),
                              FILL(fill_bernoulli, T(0.3)));
}

TEST_CASE("uniforms take the top bits of a 64-bit word") {
  check_against<float>(on_halves(DRAW(uniform<float>, -1, 6)), DRAW(uniform<float>, -1, 6),
                       FILL(fill_uniform, -1, 6));
  check_against<double>(
      unit, [](auto& rng) { return uniform(rng); }, FILL(fill_uniform, 0, 1));
  check_against<double>([](auto& rng) { return -1 + 7 * unit(rng); }, DRAW(uniform<double>, -1, 6),
                        FILL(fill_uniform, -1, 6));
}

TEST_CASE("rejection samplers take a 64-bit word for each pair") {
  check_against<double>(on_halves(DRAW(gamma, 0.3, 2)), DRAW(gamma, 0.3, 2),
                        FILL(fill_gamma, 0.3, 2));
  check_against<double>(on_halves(DRAW(beta, 0.3, 2)), DRAW(beta, 0.3, 2), FILL(fill_beta, 0.3, 2));
  for (const double mean : {3.0, 30.0}) {
    check_against<std::int64_t>(on_halves(DRAW(poisson, mean)), DRAW(poisson, mean),
                                FILL(fill_poisson, mean));
    check_against<std::int64_t>(on_halves(DRAW(binomial, 100, mean / 100)),
                                DRAW(binomial, 100, mean / 100),
                                FILL(fill_binomial, 100, mean / 100));
  }
}

TEST_CASE_TEMPLATE("integers multiply a whole 64-bit word", T, std::uint32_t, std::uint64_t) {
  constexpr T top = ~T{0};
  for (const T largest : {T{0}, T{1}, T{999}, T{0xfffffffe}, T{0xffffffff}, T{top / 2 + 9}, top}) {
    const T low = std::min<T>(5, top - largest);
    check_against<T>([&](auto& rng) { return low + up_to(rng, largest); },
                     DRAW(integer_inclusive, low, T{low + largest}),
                     FILL(fill_integers_inclusive, low, low + largest));
  }
}

TEST_CASE("the kernel for small ranges rejects the few 64-bit words that it must") {
  // Times 3 these end in 0 and in 1, and only a product below 2^64 mod 3 = 1 is rejected.
  std::vector<std::uint64_t> words(70, 0xaaaaaaaaaaaaaaab);
  words[40] = 0;
  on_every_kernel([&] {
    std::vector<std::uint32_t> out(words.size());
    REQUIRE(kernel::scale_words(words.data(), out.data(), words.size(), 3, 10) == 69);
    CHECK(std::count(out.begin(), out.begin() + 69, 12) == 69);
  });
}

TEST_CASE("shuffles and choices on MT19937-64") {
  std::mt19937_64 reference(11);
  std::vector<std::uint64_t> expected(500), order(500), first(20);
  std::iota(expected.begin(), expected.end(), 0);
  std::vector<std::uint64_t> items = expected;
  for (std::size_t i = 0; i < 500; ++i)
    std::swap(expected[i], expected[i + up_to(reference, 499 - i)]);
  Engine64 a(11), b(11), c(11);
  shuffle(a, items);
  fill_permutation(b, order);
  fill_without_replacement(c, first, 500);
  CHECK((items == expected && order == expected && a == b && a() == reference()));
  CHECK(std::equal(first.begin(), first.end(), expected.begin()));

  // The first column is its own half of the time, and the second always.
  const WeightTable table(std::vector<double>{1, 3});
  const auto model = [](auto& rng) {
    const std::uint64_t column = up_to(rng, 1);
    return unit(rng) < 0.5 ? column : 1;
  };
  check_against<std::uint64_t>(model, DRAW(choice, table), FILL(fill_choice, table));
}

TEST_CASE("threads share a 64-bit fill") {
  std::vector<std::uint64_t> words(3'000'001), expected(words.size());
  std::generate(expected.begin(), expected.end(), std::mt19937_64(4));
  Engine64 rng(4);
  fill_words(rng, words, {2});
  CHECK(words == expected);
  Engine64 alone = rng;
  std::vector<float> shared(words.size()), single(words.size());
  fill_normal(rng, shared, 0, 1, {2});
  fill_normal(alone, single);
  CHECK((shared == single && same_fields(rng.snapshot(), alone.snapshot())));
}

}  // namespace
}  // namespace twistate::test

// Argument-dependent lookup finds our samplers beside a program's own functions.
namespace program {

struct Own {};
Own normal(auto& /*rng*/, float /*mean*/, float /*stddev*/) { return {}; }
Own uniform(auto& /*rng*/) { return {}; }

template <class Rng, class Real>
constexpr bool calls_ours = requires(Rng rng, Real real) {
  { normal(rng, real, real) } -> std::same_as<Real>;
};

TEST_CASE_TEMPLATE("a drop-in never moves a call from the program's sampler to ours", Rng,
                   twistate::mt19937, twistate::mt19937_64) {
  static_assert(!calls_ours<Rng, float> && !calls_ours<Rng, double>);
  Rng rng;
  uniform(rng);
  CHECK(rng == Rng());
}

TEST_CASE("an Engine goes to our sampler before the program's template") {
  static_assert(calls_ours<twistate::Engine, double>);
  twistate::Engine rng;
  CHECK(uniform(rng) == 0.8147236863931789);  // NumPy's RandomState(5489).random()
}

Own lognormal(auto& /*rng*/) { return {}; }
Own geometric(twistate::Engine& /*rng*/, double /*p*/) { return {}; }

TEST_CASE("a sampler that release 1.0 lacked leaves the program's calls alone") {
  twistate::Engine rng;
  static_assert(std::same_as<decltype(lognormal(rng)), Own>);
  static_assert(std::same_as<decltype(geometric(rng, 0.5)), Own>);
  CHECK(twistate::lognormal(rng) > 0);
}

}  // namespace program
