// Three small simulations, built once on <random> and once on twistate. Both must print the same.
#include <cmath>
#include <cstdio>
#include <string_view>
#include <vector>

#ifdef ON_TWISTATE
#include <twistate/libstdcxx.h>
namespace engines = twistate;
namespace rnd = twistate::libstdcxx;
#else
#include <random>
namespace engines = std;
namespace rnd = std;
#endif

namespace {

// The mean square position of particles in a double well.
double langevin() {
  engines::mt19937 rng(1);
  rnd::normal_distribution<double> kick(0, 0.1);
  std::vector<double> positions(1000);
  double squares = 0;
  for (int step = 0; step < 5000; ++step) {
    for (double& x : positions) {
      x += 0.01 * (x - x * x * x) + kick(rng);
      squares += x * x;
    }
  }
  return squares / 5e6;
}

// The mean magnetisation of a 64 x 64 lattice, by Metropolis updates at random sites.
double ising() {
  constexpr int side = 64;
  engines::mt19937_64 rng(2);
  rnd::uniform_int_distribution<int> coordinate(0, side - 1);
  rnd::uniform_real_distribution<double> unit;
  const double acceptance[] = {1, std::exp(-4 / 2.2), std::exp(-8 / 2.2)};
  std::vector<int> spins(std::size_t{side} * side, 1);
  const auto spin = [&](int row, int column) -> int& {
    return spins[(row & (side - 1)) * side + (column & (side - 1))];
  };
  long magnetisation = long{side} * side;
  long total = 0;
  for (int update = 0; update < 5'000'000; ++update) {
    const int i = coordinate(rng);
    const int j = coordinate(rng);
    const int cost =
        spin(i, j) * (spin(i - 1, j) + spin(i + 1, j) + spin(i, j - 1) + spin(i, j + 1));
    if (cost <= 0 || unit(rng) < acceptance[cost / 2]) magnetisation += 2L * (spin(i, j) *= -1);
    total += magnetisation;
  }
  return static_cast<double>(total) / 5e6 / (side * side);
}

// The time that an epidemic with waning immunity takes for three million events.
double gillespie() {
  engines::mt19937 rng(3);
  rnd::uniform_real_distribution<double> unit;
  double susceptible = 90'000, infected = 10'000, recovered = 0, time = 0;
  for (int event = 0; event < 3'000'000; ++event) {
    const double infection = 3e-6 * susceptible * infected;
    const double recovery = 0.1 * infected;
    const double total = infection + recovery + 0.05 * recovered;
    time += rnd::exponential_distribution<double>(total)(rng);
    const double pick = total * unit(rng);
    if (pick < infection) {
      --susceptible, ++infected;
    } else if (pick < infection + recovery) {
      --infected, ++recovered;
    } else {
      --recovered, ++susceptible;
    }
  }
  return time;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view name = argc == 2 ? argv[1] : "";
  const auto simulation = name == "Langevin"    ? langevin
                          : name == "Ising"     ? ising
                          : name == "Gillespie" ? gillespie
                                                : nullptr;
  if (simulation == nullptr) return 2;
  std::printf("%.17g\n", simulation());
}
