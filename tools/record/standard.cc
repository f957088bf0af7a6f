// Runs tests/standard/script.h on the standard library that this is compiled with.
// Usage: standard SEED VALUES
#include <cstdint>
#include <iostream>
#include <random>
#include <string>

namespace rnd = std;

struct Side {
  using mt19937 = std::mt19937;
  using mt19937_64 = std::mt19937_64;
#ifdef _LIBCPP_VERSION
  static constexpr bool libcxx = true;
  static constexpr int version = _LIBCPP_VERSION;
#else
  static constexpr bool libcxx = false;
  static constexpr int version = _GLIBCXX_RELEASE;
#endif

  template <class D, class Rng, class... Given>
  static void fill(D& d, Rng& rng, typename D::result_type* out, int count, const Given&... given) {
    for (int i = 0; i < count; ++i) out[i] = d(rng, given...);
  }

  template <class D>
  static void through_json(D&) {}
};

#include "../../tests/standard/script.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::uint64_t seed = std::stoull(argv[1]);
  const long values = std::stol(argv[2]);
  std::cout << "# " << (Side::libcxx ? "libc++ " : "libstdc++ ") << Side::version
            << ", compiler " __VERSION__ "; numbers are hexadecimal\n"
            << std::hex << "seed " << seed << "\nvalues " << values << "\nlibm "
            << script::digest_of_libm() << '\n';
  script::run(seed, values, [](const std::string& name, std::uint64_t digest) {
    std::cout << name << ' ' << digest << '\n';
  });
}
