// A simulation that keeps its own checkpoint with `<<`, for recording fixtures.
//
//   cpp_texts std|boost PREFIX
//
// Writes PREFIX_64.txt, a lone 64-bit engine, and PREFIX_run.txt, a checkpoint. For each engine it
// prints the file's ending, the engine's bits, and its words at offsets 0, 1 and 999.
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <boost/version.hpp>
#include <fstream>
#include <iostream>
#include <random>
#include <string>

namespace {

template <class Engine>
Engine told(const char* ending, const Engine& engine) {
  Engine copy = engine;
  std::cout << ending << ' ' << Engine::word_size;
  for (int offset = 0; offset < 1000; ++offset) {
    const auto word = copy();
    if (offset < 2 || offset == 999) std::cout << ' ' << word;
  }
  std::cout << '\n';
  return engine;
}

template <class Narrow, class Wide, class Normal, class Integer>
bool record(const std::string& prefix) {
  Narrow rng(20261);
  Wide wide(2024);
  Normal noise;
  Integer die(1, 6);
  for (int step = 0; step < 349; ++step) {
    noise(rng);
    wide();
  }
  std::ofstream lone(prefix + "_64.txt");
  lone << told("_64.txt", wide);

  const char* const run = "_run.txt";
  Narrow young(3);
  young.discard(5);
  std::ofstream out(prefix + run);
  out << "step 1200\nseed 20261 " << told(run, rng) << ' ' << noise << '\n';
  out << "walker " << told(run, wide) << ' ' << die << '\n';
  // A fresh engine starts with its seed, which looks like the position of the one before.
  out << "pool=" << told(run, young) << ' ' << told(run, Narrow(42)) << ' ' << told(run, Wide(7));
  out << " 3\nspins 0 1 1 0\nenergy -0.25\n";
  return lone.flush() && out.flush();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  if (std::string(argv[1]) == "boost") {
    namespace peer = boost::random;
    std::cout << "Boost " << BOOST_LIB_VERSION << '\n';
    return !record<peer::mt19937, peer::mt19937_64, peer::normal_distribution<>,
                   peer::uniform_int_distribution<>>(argv[2]);
  }
#ifdef _LIBCPP_VERSION
  std::cout << "libc++ " << _LIBCPP_VERSION << '\n';
#else
  std::cout << "libstdc++ " << _GLIBCXX_RELEASE << '\n';
#endif
  return !record<std::mt19937, std::mt19937_64, std::normal_distribution<>,
                 std::uniform_int_distribution<>>(argv[2]);
}
