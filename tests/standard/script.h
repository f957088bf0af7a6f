// One script of random calls, which tools/record/standard.cc runs on a real standard library and
// replay_test.cc on twistate. It gives a line for each distribution, type and generator, with a
// digest of every value and text and of the generator's words in between. Equal texts, each read
// back by its own side, show that either side reads the other's.
//
// The includer first declares `namespace rnd`, and `struct Side` with the two engines, `libcxx`,
// `fill` and `through_json`.
#pragma once

#include <algorithm>
#include <forward_list>
#include <iterator>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "parameters.h"
#include "rare_words.h"

namespace script {

// Words from Least to Least + Span.
template <class Word, Word Least, Word Span>
struct OddGenerator {
  using result_type = Word;
  static constexpr Word min() { return Least; }
  static constexpr Word max() { return Least + Span; }
  Word operator()() {
    if constexpr (Span == UINT64_MAX) {
      return dice.bits();
    } else {
      return static_cast<Word>(Least + dice.bits() % (std::uint64_t{Span} + 1));
    }
  }

  Dice dice;
};

struct Generators {
  static constexpr const char* names[] = {"mt19937", "mt19937_64", "minstd_rand"};

  Generators(int choice, Dice& dice)
      : which(choice), narrow(dice.bits() >> 32), wide(dice.bits()), other(dice.bits() >> 34) {}

  template <class Use>
  auto with(const Use& use) {
    return which == 0 ? use(narrow) : which == 1 ? use(wide) : use(other);
  }

  // Sometimes the words change behind the distribution's back.
  void disturb(Choices& c, Generators& earlier) {
    if (c.dice.one_in(2)) c.digest.add(with([](auto& rng) -> std::uint64_t { return rng(); }));
    if (c.dice.one_in(50)) std::swap(*this, earlier);
    if (which != 2 && c.dice.one_in(16)) {
      RareWords<std::mt19937> narrow_words{&c.dice};
      RareWords<std::mt19937_64> wide_words{&c.dice};
      which == 0 ? narrow.seed(narrow_words) : wide.seed(wide_words);
    }
  }

  int which;
  Side::mt19937 narrow;
  Side::mt19937_64 wide;
  std::minstd_rand other;
};

template <class D>
auto add_table(Digest& digest, const D& d, int) -> decltype(digest.add(d.probabilities())) {
  digest.add(d.probabilities());
}

template <class D>
auto add_table(Digest& digest, const D& d, int) -> decltype(digest.add(d.densities())) {
  digest.add(d.intervals());
  digest.add(d.densities());
}

template <class D>
void add_table(Digest&, const D&, long) {}

template <class D>
void save_and_load(Choices& c, D& d) {
  std::stringstream text;
  text << d;
  c.digest.add(text.str());
  c.digest.add(d.min());
  c.digest.add(d.max());
  add_table(c.digest, d, 0);
  if (c.wild) return;
  D loaded;
  if (c.dice.one_in(2)) loaded = d;
  c.digest.add(static_cast<bool>(text >> loaded));
  c.digest.add(loaded == d);
  c.digest.add(loaded.param() != d.param());
  d = loaded;
}

template <class D, typename D::param_type (*Choose)(Choices&)>
void exercise(Choices& c, Generators& rngs, long values) {
  Generators earlier = rngs;
  D d;
  D twin;
  typename D::result_type out[1500];
  for (int count = 0; values > 0; values -= count) {
    // Only long runs reach the bulk kernels, and the normals that are worked out ahead.
    const int longest = values > 5000 ? 1500 : 200;
    count = c.dice.between(0, c.dice.one_in(values > 5000 ? 100 : 20) ? longest : 12);
    const int step = c.dice.between(0, 11);
    if (step < 4) {
      c.wild = c.dice.one_in(4);
      d = twin = D(Choose(c));
    }
    if (step == 4) d.param(Choose(c));
    if (step == 5) d.reset();
    if (step == 6) twin = d;
    if (step == 7) Side::through_json(d);
    if (step >= 9) save_and_load(c, d);

    const int form = c.dice.between(0, 6);
    typename D::param_type given = Choose(c);
    if (form < 2) {
      rngs.with([&](auto& rng) {
        form == 0 ? Side::fill(d, rng, out, count) : Side::fill(d, rng, out, count, given);
      });
    }
    for (int i = 0; i < count; ++i) {
      if (form == 2) given = Choose(c);
      if (form == 2 || form == 3) out[i] = rngs.with([&](auto& rng) { return d(rng, given); });
      D& drawing = form == 4 && c.dice.one_in(3) ? twin : d;
      if (form >= 4) out[i] = rngs.with([&](auto& rng) { return drawing(rng); });
      c.digest.add(out[i]);
    }
    if (!c.wild) c.digest.add(d == twin);
    rngs.disturb(c, earlier);
  }
}

template <class Rng>
void use_algorithms(Choices& c, Rng& rng) {
  c.digest.add(rnd::generate_canonical<float, 24>(rng));
  c.digest.add(rnd::generate_canonical<float, 0>(rng));
  c.digest.add(rnd::generate_canonical<double, 10>(rng));
  c.digest.add(rnd::generate_canonical<double, 33>(rng));
  c.digest.add(rnd::generate_canonical<double, 1000>(rng));
  using Wide = rnd::uniform_int_distribution<unsigned long long>;
  c.digest.add(Wide(uniform_int<Wide::param_type, unsigned long long>(c))(rng));

  // Around 65536 libstdc++ stops drawing two indices from one 32-bit word.
  const int size = c.dice.one_in(10000) ? c.dice.between(65534, 65537) : c.dice.between(0, 12);
  std::vector<int> items(size);
  std::iota(items.begin(), items.end(), 0);
  rnd::shuffle(items.begin(), items.end(), rng);
  c.digest.add(items);

  const int wanted = c.dice.between(0, size + 2);
  std::vector<int> chosen;
  const std::forward_list<int> list(items.begin(), items.end());
  rnd::sample(list.begin(), list.end(), std::back_inserter(chosen), wanted, rng);
  c.digest.add(chosen);

  std::istringstream stream(std::string(size % 7, 'a') + std::to_string(c.dice.natural(64)));
  std::string letters(wanted, '-');
  const std::istreambuf_iterator<char> first(stream), last;
  c.digest.add(rnd::sample(first, last, letters.begin(), letters.size(), rng) - letters.begin());
  c.digest.add(letters);
}

inline void exercise_algorithms(Choices& c, Generators& rngs, long values) {
  Generators earlier = rngs;
  for (; values > 0; values -= 5) {
    rngs.with([&](auto& rng) { use_algorithms(c, rng); });
    rngs.disturb(c, earlier);
  }
  std::vector<int> items(65534 + c.dice.between(0, 1));
  for (int round = 0; round < 2; ++round, items.resize(items.size() + 2)) {
    std::iota(items.begin(), items.end(), 0);
    rngs.with([&](auto& rng) { rnd::shuffle(items.begin(), items.end(), rng); });
    c.digest.add(items);
  }
}

template <class Word, Word Least, Word Span>
void exercise_odd_generator(Choices& c, Generators&, long values) {
  OddGenerator<Word, Least, Span> rng{Dice(c.dice.bits())};
  for (; values > 0; values -= 20) use_algorithms(c, rng);
}

struct Subject {
  std::string name;
  void (*run)(Choices&, Generators&, long);
  int generators = 3;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name templates
#define SCRIPT_SUBJECT(name, choose)                        \
  subjects.push_back({#name "<" + type + ">",               \
                      exercise<rnd::name##_distribution<T>, \
                               choose<typename rnd::name##_distribution<T>::param_type, T>>})
// NOLINTEND(bugprone-macro-parentheses)

template <class T>
void add_reals(std::vector<Subject>& subjects, const std::string& type) {
  SCRIPT_SUBJECT(uniform_real, place_and_scale);
  SCRIPT_SUBJECT(exponential, one_scale);
  SCRIPT_SUBJECT(gamma, shape_and_scale);
  SCRIPT_SUBJECT(weibull, two_scales);
  SCRIPT_SUBJECT(extreme_value, place_and_scale);
  SCRIPT_SUBJECT(normal, place_and_scale);
  SCRIPT_SUBJECT(lognormal, place_and_scale);
  SCRIPT_SUBJECT(chi_squared, one_shape);
  SCRIPT_SUBJECT(cauchy, place_and_scale);
  SCRIPT_SUBJECT(fisher_f, two_shapes);
  SCRIPT_SUBJECT(student_t, one_shape);
  SCRIPT_SUBJECT(piecewise_constant, piecewise);
  SCRIPT_SUBJECT(piecewise_linear, piecewise);
}

template <class T>
void add_integers(std::vector<Subject>& subjects, const std::string& type) {
  SCRIPT_SUBJECT(uniform_int, uniform_int);
  SCRIPT_SUBJECT(binomial, binomial);
  SCRIPT_SUBJECT(negative_binomial, negative_binomial);
  SCRIPT_SUBJECT(geometric, geometric);
  SCRIPT_SUBJECT(poisson, poisson);
  SCRIPT_SUBJECT(discrete, discrete);
}

// The rarer types double the time to compile, so they are left out unless SCRIPT_ALL_TYPES is set.
inline std::vector<Subject> all_subjects() {
  using Bernoulli = rnd::bernoulli_distribution;
  std::vector<Subject> subjects = {
      {"bernoulli", exercise<Bernoulli, bernoulli<Bernoulli::param_type, bool>>},
      {"algorithms", exercise_algorithms},
      {"algorithms_on_a_die", exercise_odd_generator<unsigned, 1, 5>, 1},
      {"algorithms_on_14_bits", exercise_odd_generator<unsigned short, 0, 0x3fff>, 1},
      {"algorithms_on_32_bits", exercise_odd_generator<unsigned, 0, 0xffffffff>, 1},
      {"algorithms_on_48_bits", exercise_odd_generator<std::uint64_t, 0, 0xffffffffffff>, 1},
      {"algorithms_on_64_bits", exercise_odd_generator<std::uint64_t, 0, UINT64_MAX>, 1},
      {"algorithms_on_a_prime", exercise_odd_generator<std::uint64_t, 9, 0x1ffffffffffffffe>, 1},
  };
  add_reals<float>(subjects, "float");
  add_reals<double>(subjects, "double");
  add_integers<int>(subjects, "int");
  add_integers<unsigned long long>(subjects, "uint64");
#ifdef SCRIPT_ALL_TYPES
  if (std::numeric_limits<long double>::digits == 64) add_reals<long double>(subjects, "float80");
  add_integers<signed char>(subjects, "int8");
  add_integers<unsigned char>(subjects, "uint8");
  add_integers<short>(subjects, "int16");
  add_integers<unsigned short>(subjects, "uint16");
  add_integers<unsigned>(subjects, "uint32");
  add_integers<long>(subjects, "int64");
#endif
  return subjects;
}

// Tells whether two machines' maths libraries agree.
inline std::uint64_t digest_of_libm() {
  Dice dice(1);
  Digest digest("libm");
  const auto probe = [&](auto zero) {
    using T = decltype(zero);
    for (T (*const function)(T) :
         {+[](T x) { return std::log(x); }, +[](T x) { return std::exp(x); },
          +[](T x) { return std::tan(x); }, +[](T x) { return std::pow(x, x); },
          +[](T x) { return std::lgamma(x); }}) {
      T (*volatile const opaque)(T) = function;
      for (int i = 0; i < 4000; ++i) digest.add(opaque(dice.positive<T>(-4, 4)));
    }
  };
  probe(0.0F);
  probe(0.0);
  return digest.value();
}

// Calls `line(name, digest)` for each subject and generator.
template <class Line>
void run(std::uint64_t seed, long values, const Line& line) {
  for (const Subject& subject : all_subjects()) {
    for (int which = 0; which < subject.generators; ++which) {
      std::string name = subject.name;
      if (subject.generators > 1) name.append("/").append(Generators::names[which]);
      Digest start("");
      start.add(name);
      Choices c{Dice(seed ^ start.value()), Digest(name), Side::libcxx};
      Generators rngs(which, c.dice);
      subject.run(c, rngs, values);
      c.digest.add(rngs.with([](auto& rng) -> std::uint64_t { return rng(); }));
      line(name, mix(c.digest.value()));
    }
  }
}

}  // namespace script
