// Prints Boost's version, then for each "seed drawn skipped" on standard input the next three
// words.
#include <boost/random/mersenne_twister.hpp>
#include <boost/version.hpp>
#include <cstdint>
#include <iostream>

int main() {
  std::cout << BOOST_LIB_VERSION << '\n';
  for (std::uint64_t seed = 0, drawn = 0, skipped = 0; std::cin >> seed >> drawn >> skipped;) {
    boost::random::mt19937 rng(static_cast<std::uint32_t>(seed));
    for (; drawn > 0; --drawn) rng();
    rng.discard(skipped);
    for (int i = 0; i < 3; ++i) std::cout << rng() << (i < 2 ? ' ' : '\n');
  }
}
