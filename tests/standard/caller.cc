// Prints what the inline draws give for zero, subnormal, huge, infinite and NaN parameters: those
// of twistate::TWISTATE_NAMESPACE if that is defined, or else std's.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <random>
#include <sstream>

#include "dice.h"

#ifdef TWISTATE_NAMESPACE
#include <twistate/libcxx.h>
#include <twistate/libstdcxx.h>
namespace engines = twistate;
namespace rnd = twistate::TWISTATE_NAMESPACE;
#else
namespace engines = std;
namespace rnd = std;
#endif

namespace {

// 0, -0, -2.5, a subnormal, a small normal, 0.3, 1, a huge number, both infinities and NaN.
constexpr int kinds = 11;
const volatile std::uint32_t floats[kinds] = {0,          0x80000000, 0xc0200000, 5,
                                              0x00c00000, 0x3e99999a, 0x3f800000, 0x7f400000,
                                              0x7f800000, 0xff800000, 0x7fc00000};
const volatile std::uint64_t doubles[kinds] = {0,
                                               0x8000000000000000,
                                               0xc004000000000000,
                                               5,
                                               0x0018000000000000,
                                               0x3fd3333333333333,
                                               0x3ff0000000000000,
                                               0x7fe8000000000000,
                                               0x7ff0000000000000,
                                               0xfff0000000000000,
                                               0x7ff8000000000000};

template <class T>
T parameter(int kind) {
  const auto bits = static_cast<script::Bits<T>>(sizeof(T) == 4 ? floats[kind] : doubles[kind]);
  T value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class D, class T, class... Kind>
[[gnu::flatten]] void print(const char* name, Kind... kind) {
  D distribution(parameter<T>(kind)...);
  engines::mt19937 narrow(1);
  engines::mt19937_64 wide(2);
  script::Digest digest(name);
  for (int i = 0; i < 100; ++i) {
    digest.add(distribution(narrow));
    digest.add(distribution(wide));
  }
  digest.add(narrow() ^ wide());
  std::cout << name << ' ' << sizeof(T);
  ((std::cout << ' ' << kind), ...);
  std::cout << ": " << digest.value() << '\n';
}

template <class T>
void print_reals(int first) {
  print<rnd::exponential_distribution<T>, T>("exponential", first);
  for (int second = 0; second < kinds; ++second) {
    print<rnd::uniform_real_distribution<T>, T>("uniform_real", first, second);
    print<rnd::normal_distribution<T>, T>("normal", first, second);
    print<rnd::lognormal_distribution<T>, T>("lognormal", first, second);
    print<rnd::cauchy_distribution<T>, T>("cauchy", first, second);
    print<rnd::weibull_distribution<T>, T>("weibull", first, second);
    print<rnd::extreme_value_distribution<T>, T>("extreme_value", first, second);
  }
}

struct Zeros {
  using result_type = std::uint32_t;
  template <class Iterator>
  void generate(Iterator first, Iterator last) {
    std::fill(first, last, 0);
  }
};

// Only a word of 0 shows a subnormal lower limit, which the compiler can see here.
[[gnu::flatten]] void print_constant_subnormal() {
  Zeros zeros;
  engines::mt19937 engine(zeros);
  engine.discard(1);
  script::Digest digest("subnormal");
  digest.add(rnd::uniform_real_distribution<float>(0x1p-140F, 1)(engine));
  std::cout << "constant subnormal: " << digest.value() << '\n';
}

}  // namespace

int main() {
  for (int kind = 0; kind < kinds; ++kind) {
    print_reals<float>(kind);
    print_reals<double>(kind);
    print<rnd::bernoulli_distribution, double>("bernoulli", kind);
    if (kind <= 6) print<rnd::poisson_distribution<>, double>("poisson", kind);
    if (kind == 5 || kind == 6) print<rnd::geometric_distribution<>, double>("geometric", kind);
  }
  print<rnd::uniform_real_distribution<float>, float>("constant limits");
  print<rnd::uniform_real_distribution<double>, double>("constant limits");
  print_constant_subnormal();
  rnd::exponential_distribution<> read;
  for (const char* text : {"2", "x"}) std::cout << !(std::istringstream(text) >> read) << '\n';
  std::cout << (read.max() > 1) << '\n';
}
