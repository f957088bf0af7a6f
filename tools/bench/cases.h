// Registers benchmarks under the names that compare.py reads: "work/who/values".
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace twistate::bench {

inline constexpr std::size_t in_cache = 32768;
inline constexpr std::size_t one_gigabyte = std::size_t{1} << 28;  // in words
inline constexpr std::size_t word_counts[] = {16,      256,     4096,        in_cache,
                                              1 << 20, 1 << 24, one_gigabyte};

// Every case writes to the same memory, whose pages already exist, from the start of a cache line.
template <class T>
std::span<T> buffer(std::size_t count) {
  static std::vector<T> storage;
  if (storage.size() < count + 64) storage.resize(count + 64);
  void* start = storage.data();
  std::size_t room = storage.size() * sizeof(T);
  return {static_cast<T*>(std::align(64, count * sizeof(T), start, room)), count};
}

// Times `fill(generator, span of count Ts)`. Each repetition goes on from the last, so none
// can be answered from a cache.
template <class T, class Generator, class Fill>
void add(const std::string& work_and_who, std::size_t count, const Generator& generator,
         const Fill& fill) {
  const auto latest = std::make_shared<Generator>(generator);
  const auto run = [=](benchmark::State& state) {
    Generator own = std::move(*latest);
    const std::span<T> out = buffer<T>(count);
    for (auto _ : state) {
      fill(own, out);
      benchmark::DoNotOptimize(out.data());
      benchmark::ClobberMemory();
    }
    *latest = std::move(own);
  };
  const std::string name = work_and_who + "/" + std::to_string(count);
  benchmark::RegisterBenchmark(name.c_str(), run)->UseRealTime()->MinTime(0.001);
}

// Each program has its own, which main() calls.
void add_cases();

// Only in the program that is built at -O2.
void add_bulk_cases();
void add_dialect_cases();

// Only in the native one.
void add_standard_cases();

// Only in that of the samplers.
void add_sampler_peers();

}  // namespace twistate::bench
