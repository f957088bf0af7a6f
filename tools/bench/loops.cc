// One value a call, where the caller's compiler flags matter: std, Boost and our single words.
#include <boost/random.hpp>
#include <random>

#include "cases.h"
#include "twistate/random.h"

namespace twistate::bench {
namespace {

constexpr bool is_native = std::string_view(TWISTATE_BENCH_FLAGS) == "native";

// std::mt19937's sequence with 32-bit state words, which compilers vectorise better.
using NarrowStd =
    std::mersenne_twister_engine<std::uint32_t, 32, 624, 397, 31, 0x9908b0df, 11, 0xffffffff, 7,
                                 0x9d2c5680, 15, 0xefc60000, 18, 1812433253>;

template <class T, class Generator, class Draw>
void add_loop(const std::string& work_and_who, const Generator& generator, Draw draw,
              std::size_t count = in_cache) {
  add<T>(work_and_who + " " TWISTATE_BENCH_FLAGS, count, generator,
         [draw](Generator& rng, std::span<T> out) {
           Draw own = draw;
           T* __restrict values = out.data();
           for (std::size_t i = 0; i < out.size(); ++i) values[i] = static_cast<T>(own(rng));
         });
}

void add_words() {
  const auto word = [](auto& rng) { return rng(); };
  for (const std::size_t count : word_counts) {
    // The table of sizes shows each engine in one build.
    if (count == in_cache || !is_native) {
      add_loop<std::uint32_t>("words/single draws", Engine(), word, count);
      add_loop<std::uint32_t>("words/std", std::mt19937(), word, count);
    }
    if (count == in_cache || is_native) {
      add_loop<std::uint32_t>("words/Boost", boost::random::mt19937(), word, count);
    }
  }
  add_loop<std::uint32_t>("words/narrow std", NarrowStd(), word);
  add_loop<std::uint64_t>("64-bit words/single draws", mt19937_64(), word);
  add_loop<std::uint64_t>("64-bit words/std", std::mt19937_64(), word);
  add_loop<std::uint64_t>("64-bit words/Boost", boost::random::mt19937_64(), word);
}

// sampler_peers.cc has the rest, in the native build alone.
void add_distributions() {
  const boost::random::mt19937 boost_rng;
  add_loop<float>("normal float/Boost", boost_rng, boost::random::normal_distribution<float>());
  add_loop<double>("normal double/Boost", boost_rng, boost::random::normal_distribution<double>());
  add_loop<float>("uniform float/Boost", boost_rng, boost::random::uniform_01<float>());
  // Boost's usual call spends one word on a double; generate_canonical gives all 53 bits, as we do.
  add_loop<double>("uniform double/32-bit Boost", boost_rng, boost::random::uniform_01<double>());
  add_loop<double>("uniform double/Boost", boost_rng, [](boost::random::mt19937& rng) {
    return boost::random::generate_canonical<double, 53>(rng);
  });
}

// Every jump is by a new distance, so nothing can be cached.
template <class Generator>
void add_jump(const std::string& work_and_who) {
  add<std::uint64_t>(work_and_who, 1, Generator(),
                     [](Generator& rng, std::span<std::uint64_t> out) {
                       rng.discard(1'000'000'000'000'000'000 + static_cast<std::uint32_t>(rng()));
                       out[0] = rng();
                     });
}

}  // namespace

void add_cases() {
#ifdef TWISTATE_BENCH_ALL
  add_bulk_cases();
  add_dialect_cases();
  add_jump<Engine>("jump/twistate");
  add_jump<Engine64>("64-bit jump/twistate");
#else
  add_standard_cases();
#endif
  add_words();
  add_distributions();
  add_jump<boost::random::mt19937>("jump/Boost " TWISTATE_BENCH_FLAGS);
  add_jump<boost::random::mt19937_64>("64-bit jump/Boost " TWISTATE_BENCH_FLAGS);
}

}  // namespace twistate::bench
