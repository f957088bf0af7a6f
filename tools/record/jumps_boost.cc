// Prints Boost's version, then for each "seed drawn skipped" on standard input the next three
// words of the class that ENGINE names.
#include <boost/random/mersenne_twister.hpp>
#include <boost/version.hpp>
#include <cstdint>
#include <iostream>

#ifndef ENGINE
#define ENGINE mt19937
#endif

int main() {
  std::cout << BOOST_LIB_VERSION << '\n';
  for (std::uint64_t seed = 0, drawn = 0, skipped = 0; std::cin >> seed >> drawn >> skipped;) {
    boost::random::ENGINE rng(seed);
    for (; drawn > 0; --drawn) rng();
    rng.discard(skipped);
    for (int i = 0; i < 3; ++i) std::cout << rng() << (i < 2 ? ' ' : '\n');
  }
}
