// One value a call, where the caller's compiler flags matter: std, Boost and our single draws.
#include <boost/random.hpp>
#include <random>

#include "cases.h"
#include "twistate/twistate.h"

namespace twistate::bench {
namespace {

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
    add_loop<std::uint32_t>("words/single draws", Engine(), word, count);
    add_loop<std::uint32_t>("words/std", std::mt19937(), word, count);
    add_loop<std::uint32_t>("words/Boost", boost::random::mt19937(), word, count);
  }
  add_loop<std::uint32_t>("words/narrow std", NarrowStd(), word);
  add_loop<std::uint64_t>("64-bit words/single draws", mt19937_64(), word);
  add_loop<std::uint64_t>("64-bit words/std", std::mt19937_64(), word);
  add_loop<std::uint64_t>("64-bit words/Boost", boost::random::mt19937_64(), word);
}

template <class T>
void add_reals(const std::string& type) {
  const boost::random::mt19937 boost_rng;
  add_loop<T>("uniform " + type + "/std", std::mt19937(), std::uniform_real_distribution<T>());
  add_loop<T>("uniform " + type + "/single draws", Engine(),
              [](Engine& rng) { return uniform<T>(rng); });
  add_loop<T>("normal " + type + "/std", std::mt19937(), std::normal_distribution<T>());
  add_loop<T>("normal " + type + "/Boost", boost_rng, boost::random::normal_distribution<T>());
  add_loop<T>("normal " + type + "/single draws", Engine(),
              [](Engine& rng) { return normal<T>(rng); });
}

void add_distributions() {
  const boost::random::mt19937 boost_rng;
  add_reals<float>("float");
  add_reals<double>("double");
  add_loop<float>("uniform float/Boost", boost_rng, boost::random::uniform_01<float>());
  // Boost's usual call spends one word on a double; generate_canonical gives all 53 bits, as we do.
  add_loop<double>("uniform double/32-bit Boost", boost_rng, boost::random::uniform_01<double>());
  add_loop<double>("uniform double/Boost", boost_rng, [](boost::random::mt19937& rng) {
    return boost::random::generate_canonical<double, 53>(rng);
  });
  add_loop<std::int32_t>("integers/std", std::mt19937(),
                         std::uniform_int_distribution<std::int32_t>(0, 999));
  add_loop<std::int32_t>("integers/Boost", boost_rng,
                         boost::random::uniform_int_distribution<std::int32_t>(0, 999));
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
}  // namespace twistate::bench

int main(int argc, char** argv) {
#ifdef TWISTATE_BENCH_ALL
  twistate::bench::add_bulk_cases();
  twistate::bench::add_dialect_cases();
#else
  twistate::bench::add_standard_cases();
#endif
  twistate::bench::add_words();
  twistate::bench::add_distributions();
  twistate::bench::add_jump<boost::random::mt19937>("jump/Boost " TWISTATE_BENCH_FLAGS);
  twistate::bench::add_jump<boost::random::mt19937_64>("64-bit jump/Boost " TWISTATE_BENCH_FLAGS);
  twistate::bench::add_jump<twistate::Engine>("jump/twistate");
  twistate::bench::add_jump<twistate::Engine64>("64-bit jump/twistate");
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("kernel", std::string(twistate::active_kernel().name));
  benchmark::AddCustomContext("compiler", __VERSION__);
  benchmark::AddCustomContext("boost", BOOST_LIB_VERSION);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
