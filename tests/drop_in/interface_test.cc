// All that the standard says of its engines.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <cstdint>
#include <cstring>
#include <functional>
#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

#include "engines.h"

namespace {

#define SAME_CONSTANT(name) \
  static_assert(Rng::name == Std::name && std::is_same_v<decltype(Rng::name), decltype(Std::name)>)

TEST_CASE_TEMPLATE("types and constants", Rng, EVERY_ENGINE) {
  using Std = Standard<Rng>;
  using Result = typename Rng::result_type;
  static_assert(std::is_same_v<Result, typename Std::result_type>);
  static_assert(std::is_same_v<decltype(std::declval<Rng&>()()), Result>);
  SAME_CONSTANT(word_size);
  SAME_CONSTANT(state_size);
  SAME_CONSTANT(shift_size);
  SAME_CONSTANT(mask_bits);
  SAME_CONSTANT(xor_mask);
  SAME_CONSTANT(tempering_u);
  SAME_CONSTANT(tempering_d);
  SAME_CONSTANT(tempering_s);
  SAME_CONSTANT(tempering_b);
  SAME_CONSTANT(tempering_t);
  SAME_CONSTANT(tempering_c);
  SAME_CONSTANT(tempering_l);
  SAME_CONSTANT(initialization_multiplier);
  SAME_CONSTANT(default_seed);
  SAME_CONSTANT(min());
  SAME_CONSTANT(max());
  static_assert(std::is_trivially_copyable_v<Rng> && alignof(Rng) <= alignof(std::uint64_t));
  static_assert(std::is_nothrow_move_constructible_v<Rng> && std::is_swappable_v<Rng>);
  static_assert(!std::is_convertible_v<Result, Rng> && !std::is_convertible_v<std::seed_seq&, Rng>);
#if __cplusplus > 201703L
  static_assert(std::uniform_random_bit_generator<Rng> && std::regular<Rng>);
#endif
  const Result* const volatile address = &Rng::default_seed;
  CHECK(*address == 5489);
}

TEST_CASE_TEMPLATE("the 10000th output is the one in the standard", Rng, EVERY_ENGINE) {
  Rng rng;
  for (int i = 1; i < 10'000; ++i) rng();
  CHECK(rng() == (Rng::word_size == 32 ? 4123659995U : 9981545732273789042U));
}

TEST_CASE_TEMPLATE("arithmetic on outputs has the same width", Rng, EVERY_ENGINE) {
  Rng rng(1);
  Standard<Rng> standard(1);
  CHECK(give_the_same([&] { return rng() * 100 / 4294967296.0; },
                      [&] { return standard() * 100 / 4294967296.0; }));
  CHECK(give_the_same([&] { return rng() << 20; }, [&] { return standard() << 20; }));
  CHECK(rng.max() + 1 == standard.max() + 1);
}

template <class Rng, class Seed>
void check_seed(Seed seed) {
  CHECK(give_the_same(Rng(seed), Standard<Rng>(seed)));
  Rng rng(7);
  rng();
  rng.seed(seed);
  CHECK(give_the_same(rng, Standard<Rng>(seed)));
}

enum UnscopedSeed { unscoped_seed = 11 };

struct ConvertibleSeed {
  operator unsigned() const { return 12; }
};

TEST_CASE_TEMPLATE("every kind of number is a seed", Rng, EVERY_ENGINE) {
  check_seed<Rng>(0);
  check_seed<Rng>(-1);
  check_seed<Rng>(42U);
  check_seed<Rng>(-5L);
  check_seed<Rng>(0xfedcba9876543210ULL);
  check_seed<Rng>('x');
  check_seed<Rng>(true);
  check_seed<Rng>(3.0);
  check_seed<Rng>(unscoped_seed);
  check_seed<Rng>(ConvertibleSeed{});
  CHECK(give_the_same(Rng{42}, Standard<Rng>{42}));
  CHECK(give_the_same(Rng{0}, Standard<Rng>{0}));

  Rng rng = {};
  CHECK(give_the_same(rng, Standard<Rng>()));
  rng.seed();
  CHECK(give_the_same(rng, Standard<Rng>()));
}

// Notes how many numbers it is asked for.
struct ConstantSequence {
  using result_type = std::uint32_t;
  template <class Iterator>
  void generate(Iterator first, Iterator last) {
    for (; first != last; ++first, ++generated) *first = value;
  }
  result_type value;
  int generated = 0;
};

TEST_CASE_TEMPLATE("seed sequences", Rng, EVERY_ENGINE) {
  for (const auto& values : {std::vector<int>{}, {1, 2, 3}, std::vector<int>(1000, -1)}) {
    std::seed_seq sequence(values.begin(), values.end());
    CHECK(give_the_same(Rng(sequence), Standard<Rng>(sequence)));
    Rng rng;
    rng();
    rng.seed(sequence);
    CHECK(give_the_same(rng, Standard<Rng>(sequence)));
  }
  for (const std::uint32_t value : {0, 1}) {  // zeros need the standard's repair
    ConstantSequence ours{value};
    ConstantSequence theirs{value};
    CHECK(give_the_same(Rng(ours), Standard<Rng>(theirs)));
    CHECK(ours.generated == 624);
  }
}

TEST_CASE_TEMPLATE("discard", Rng, EVERY_ENGINE) {
  Rng rng(3);
  Standard<Rng> standard(3);
  for (const unsigned long long count : {0, 1, 311, 312, 313, 623, 624, 625, 3'000'001}) {
    rng.discard(count);
    standard.discard(count);
    CHECK(give_the_same(rng, standard));
  }
}

TEST_CASE_TEMPLATE("copies and comparisons", Rng, EVERY_ENGINE) {
  Rng rng(5);
  rng.discard(100);
  Rng copy(rng);  // not const, and yet no seed sequence
  CHECK((copy == rng && !(copy != rng)));
  copy();
  CHECK((copy != rng && !(copy == rng)));
  rng();
  CHECK((copy == rng));

  Rng other;
  std::swap(other, copy);
  CHECK((other == rng && copy == Rng()));
  copy = rng;
  CHECK(give_the_same(copy, other));

  // As MPI_Bcast or fwrite would move it, to any address that malloc might give.
  std::vector<std::uint64_t> memory(sizeof(Rng) / 8 + 8);
  for (std::size_t offset = 0; offset < 8; ++offset) {
    std::memcpy(&memory[offset], &rng, sizeof rng);
    CHECK(give_the_same(*reinterpret_cast<Rng*>(&memory[offset]), Rng(rng)));
  }
  CHECK(give_the_same(std::function<typename Rng::result_type()>(rng), std::ref(rng)));
}

template <class Char, class Rng>
std::basic_string<Char> text_of(const Rng& rng) {
  std::basic_ostringstream<Char> out;
  out << std::hex << std::setfill(Char('*')) << rng;
  CHECK(out.fill() == Char('*'));
  out << Char('\n') << 255;
  return out.str();
}

template <class Char, class Rng>
void check_text(const Rng& rng, Standard<Rng> standard) {
  CHECK((text_of<Char>(rng) == text_of<Char>(standard)));
  std::basic_istringstream<Char> in(text_of<Char>(standard));
  Rng read;
  int following = 0;
  CHECK(static_cast<bool>(in >> std::hex >> read >> following));
  CHECK(following == 255);
  CHECK((read == rng));
  CHECK(give_the_same(read, standard));
}

TEST_CASE_TEMPLATE("text", Rng, EVERY_ENGINE) {
  for (const int draws : {0, 1, 311, 312, 313, 623, 624, 625, 2000}) {
    Rng rng(9);
    Standard<Rng> standard(9);
    rng.discard(draws);
    standard.discard(draws);
    check_text<char>(rng, standard);
    check_text<wchar_t>(rng, standard);
  }
  for (const char* bad : {"", "1 2 3", "words"}) {
    Rng rng;
    std::istringstream in(bad);
    CHECK((in >> rng).fail());
  }
}

}  // namespace
