// The C++ libraries' own MT19937, for recording fixtures and for checking what twistate exports.
//
//   cpp_peers save|load std|boost|gsl|memory FILE [WORDS]
//
// `save` seeds with 2024, draws WORDS and writes FILE; `load` reads it. Both then print the next
// 2000 words. `std` is whichever standard library this was built with, and `memory` the bytes of
// its engine, which are only saved.
#include <gsl/gsl_rng.h>
#include <gsl/gsl_version.h>

#include <boost/random/mersenne_twister.hpp>
#include <boost/version.hpp>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <random>
#include <string>

namespace {

constexpr unsigned seed = 2024;
constexpr int printed_words = 2000;

template <class Generator>
bool run_engine(bool saves, const char* path, unsigned long words) {
  Generator generator(seed);
  if (saves) {
    generator.discard(words);
    if (!(std::ofstream(path) << generator)) return false;
  } else if (!(std::ifstream(path) >> generator)) {
    return false;
  }
  for (int i = 0; i < printed_words; ++i) std::cout << generator() << '\n';
  return true;
}

bool save_memory(const char* path, unsigned long words) {
  std::mt19937 generator(seed);
  generator.discard(words);
  return std::ofstream(path)
      .write(reinterpret_cast<const char*>(&generator), sizeof generator)
      .good();
}

bool run_gsl(bool saves, const char* path, unsigned long words) {
  std::FILE* file = std::fopen(path, saves ? "wb" : "rb");
  if (file == nullptr) return false;
  gsl_rng* generator = gsl_rng_alloc(gsl_rng_mt19937);
  gsl_rng_set(generator, seed);
  for (; words > 0; --words) gsl_rng_get(generator);
  const int status = saves ? gsl_rng_fwrite(file, generator) : gsl_rng_fread(file, generator);
  for (int i = 0; i < printed_words; ++i) std::cout << gsl_rng_get(generator) << '\n';
  gsl_rng_free(generator);
  return std::fclose(file) == 0 && status == 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) {
#ifdef _LIBCPP_VERSION
    std::cout << "libc++ " << _LIBCPP_VERSION;
#else
    std::cout << "libstdc++ " << _GLIBCXX_RELEASE;
#endif
    std::cout << ", Boost " << BOOST_LIB_VERSION << ", GSL " << GSL_VERSION << '\n';
    return 0;
  }
  const bool saves = std::string(argv[1]) == "save";
  const std::string peer = argv[2];
  const unsigned long words = argc > 4 ? std::strtoul(argv[4], nullptr, 10) : 0;
  if (peer == "memory") return save_memory(argv[3], words) ? 0 : 1;
  if (peer == "gsl") return run_gsl(saves, argv[3], words) ? 0 : 1;
  if (peer == "boost") return run_engine<boost::mt19937>(saves, argv[3], words) ? 0 : 1;
  return run_engine<std::mt19937>(saves, argv[3], words) ? 0 : 1;
}
