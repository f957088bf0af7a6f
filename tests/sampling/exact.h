// What the tests of continuous.h and vectors.h share.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <numbers>
#include <random>
#include <span>
#include <stdexcept>

#include "support/support.h"
#include "twistate/progress.h"
#include "twistate/threads.h"

namespace twistate::test {

using Exact = long double;

inline Exact next_p(Engine& rng) {
  const std::uint64_t high = rng();
  return (static_cast<Exact>((high << 32 | rng()) >> 12) + 0.5L) * 0x1p-52L;
}

// cos(2 pi p), as a sine whose argument is exact near each zero.
inline Exact cosine_of_turn(Exact p) {
  return std::sin(2 * std::numbers::pi_v<Exact> * (std::abs(p - std::floor(p) - 0.5L) - 0.25L));
}

inline double worse(double worst, Exact error) {
  return std::isfinite(error) ? std::max(worst, static_cast<double>(error)) : 1e9;
}

inline constexpr std::size_t probes_per_engine = 310;

// Engines whose next 64-bit draws are even ones, and ones at every distance from each eighth.
// TWISTATE_PROBES sets how many engines.
void for_probing_engines(const auto& body) {
  const char* const wanted = std::getenv("TWISTATE_PROBES");
  std::mt19937_64 source(1);
  for (int left = wanted != nullptr ? std::stoi(wanted) : 40; left > 0; --left) {
    std::vector<std::uint32_t> words = {0, 0, 0, 0, ~0U, ~0U, ~0U, ~0U};
    while (words.size() < 2 * probes_per_engine) {
      const std::uint64_t choice = source();
      const std::uint64_t near = source() >> choice % 64;
      const std::uint64_t bits = (choice & 64) != 0
                                     ? source()
                                     : (choice >> 61 << 61) + ((choice & 128) != 0 ? near : ~near);
      words.insert(words.end(),
                   {static_cast<std::uint32_t>(bits >> 32), static_cast<std::uint32_t>(bits)});
    }
    body(scripted_engine(words));
  }
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

template <class Rng, class T = double>
void check_threads(std::size_t size, const auto& fill) {
  Rng alone(7), shared(7);
  std::vector<T> expected(size), values(size);
  fill(alone, expected, Threads{1});
  fill(shared, values, Threads{3});
  CHECK(same_bits(values, expected));
  CHECK(same_fields(shared.snapshot(), alone.snapshot()));
}

void check_stoppable(const auto& fill) {
  Engine rng(8);
  std::vector<double> values(600'000);
  const ProgressWatcher watcher([](const ProgressReport&) { throw std::range_error("stop"); },
                                std::chrono::milliseconds(0));
  CHECK_THROWS_AS(fill(rng, values), std::range_error);
  CHECK(rng == Engine(8));
}

}  // namespace twistate::test
