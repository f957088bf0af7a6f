// twistate's own samplers. They give the same bits on every CPU, kernel, compiler and thread count,
// in every release, and the engine is their whole state: a fill equals any split into shorter fills
// and single draws. docs/sampling.md has the formulas.
//
// A bad parameter (NaN, infinite, out of range, or so large that a value could overflow) throws
// Error before any word is drawn.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/distributions.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <concepts>
#include <cstdint>
#include <span>

#include "twistate/any_integer.h"
#include "twistate/concepts.h"
#include "twistate/detail/single_draws.h"
#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/sampling/continuous.h"
#include "twistate/sampling/counts.h"
#include "twistate/sampling/gamma.h"
#include "twistate/sampling/vectors.h"
#include "twistate/threads.h"

namespace twistate {

// No sampler deduces its engine's type. For a twistate::mt19937 it would be as good a match as a
// program's own function of that name, and could take its calls unnoticed.

// Engine::fill, on several threads.
TWISTATE_API void fill_words(Engine& rng, std::span<std::uint32_t> out, Threads threads = {});
TWISTATE_API void fill_words(Engine64& rng, std::span<std::uint64_t> out, Threads threads = {});

// Samplers of fixed cost: one word for a float and two for a double, or one word of Engine64.

// Uniform on [0, 1).
template <detail::FloatOrDouble T = double>
T uniform(Engine& rng) noexcept {
  return detail::unit<T>(rng);
}
template <detail::FloatOrDouble T = double>
T uniform(Engine64& rng) noexcept {
  return detail::unit<T>(rng);
}

// Uniform on [low, high).
template <detail::FloatOrDouble T>
T uniform(Engine& rng, T low, T high) {
  return detail::uniform(rng, low, high);
}
template <detail::FloatOrDouble T>
T uniform(Engine64& rng, T low, T high) {
  return detail::uniform(rng, low, high);
}
inline void fill_uniform(Engine& rng, std::span<float> out, float low = 0, float high = 1,
                         Threads threads = {}) {
  detail::fill_uniform(rng, out, low, high, threads);
}
inline void fill_uniform(Engine64& rng, std::span<float> out, float low = 0, float high = 1,
                         Threads threads = {}) {
  detail::fill_uniform(rng, out, low, high, threads);
}
inline void fill_uniform(Engine& rng, std::span<double> out, double low = 0, double high = 1,
                         Threads threads = {}) {
  detail::fill_uniform(rng, out, low, high, threads);
}
inline void fill_uniform(Engine64& rng, std::span<double> out, double low = 0, double high = 1,
                         Threads threads = {}) {
  detail::fill_uniform(rng, out, low, high, threads);
}

// Normal, by the inverse CDF. Reaches 6.3 (float) or 8.2 (double) deviations from the mean.
template <detail::FloatOrDouble T = double>
T normal(Engine& rng, T mean = 0, T stddev = 1) {
  return detail::normal(rng, mean, stddev);
}
template <detail::FloatOrDouble T = double>
T normal(Engine64& rng, T mean = 0, T stddev = 1) {
  return detail::normal(rng, mean, stddev);
}
inline void fill_normal(Engine& rng, std::span<float> out, float mean = 0, float stddev = 1,
                        Threads threads = {}) {
  detail::fill_normal(rng, out, mean, stddev, threads);
}
inline void fill_normal(Engine64& rng, std::span<float> out, float mean = 0, float stddev = 1,
                        Threads threads = {}) {
  detail::fill_normal(rng, out, mean, stddev, threads);
}
inline void fill_normal(Engine& rng, std::span<double> out, double mean = 0, double stddev = 1,
                        Threads threads = {}) {
  detail::fill_normal(rng, out, mean, stddev, threads);
}
inline void fill_normal(Engine64& rng, std::span<double> out, double mean = 0, double stddev = 1,
                        Threads threads = {}) {
  detail::fill_normal(rng, out, mean, stddev, threads);
}

// Exponential with mean 1 / rate.
template <detail::FloatOrDouble T = double>
T exponential(Engine& rng, T rate = 1) {
  return detail::exponential(rng, rate);
}
template <detail::FloatOrDouble T = double>
T exponential(Engine64& rng, T rate = 1) {
  return detail::exponential(rng, rate);
}
inline void fill_exponential(Engine& rng, std::span<float> out, float rate = 1,
                             Threads threads = {}) {
  detail::fill_exponential(rng, out, rate, threads);
}
inline void fill_exponential(Engine64& rng, std::span<float> out, float rate = 1,
                             Threads threads = {}) {
  detail::fill_exponential(rng, out, rate, threads);
}
inline void fill_exponential(Engine& rng, std::span<double> out, double rate = 1,
                             Threads threads = {}) {
  detail::fill_exponential(rng, out, rate, threads);
}
inline void fill_exponential(Engine64& rng, std::span<double> out, double rate = 1,
                             Threads threads = {}) {
  detail::fill_exponential(rng, out, rate, threads);
}

// On [low, high), with a uniform logarithm. `low` must be positive.
template <detail::FloatOrDouble T>
T log_uniform(Engine& rng, T low, T high) {
  return detail::compiled::log_uniform(rng, low, high);
}
template <detail::FloatOrDouble T>
T log_uniform(Engine64& rng, T low, T high) {
  return detail::compiled::log_uniform(rng, low, high);
}
TWISTATE_API void fill_log_uniform(Engine& rng, std::span<float> out, float low, float high,
                                   Threads threads = {});
TWISTATE_API void fill_log_uniform(Engine64& rng, std::span<float> out, float low, float high,
                                   Threads threads = {});
TWISTATE_API void fill_log_uniform(Engine& rng, std::span<double> out, double low, double high,
                                   Threads threads = {});
TWISTATE_API void fill_log_uniform(Engine64& rng, std::span<double> out, double low, double high,
                                   Threads threads = {});

// True, or 1, with probability p. The type of p sets the cost and the resolution: 2^-32 for a
// float, 2^-64 for a double.
template <detail::FloatOrDouble T>
bool bernoulli(Engine& rng, T p) {
  return detail::bernoulli(rng, p);
}
template <detail::FloatOrDouble T>
bool bernoulli(Engine64& rng, T p) {
  return detail::bernoulli(rng, p);
}
template <detail::FloatOrDouble T>
void fill_bernoulli(Engine& rng, std::span<std::uint8_t> out, T p, Threads threads = {}) {
  detail::fill_bernoulli(rng, out, p, threads);
}
template <detail::FloatOrDouble T>
void fill_bernoulli(Engine64& rng, std::span<std::uint8_t> out, T p, Threads threads = {}) {
  detail::fill_bernoulli(rng, out, p, threads);
}
template <detail::FloatOrDouble T>
void fill_bernoulli(Engine& rng, std::span<bool> out, T p, Threads threads = {}) {
  detail::fill_bernoulli(rng, out, p, threads);
}
template <detail::FloatOrDouble T>
void fill_bernoulli(Engine64& rng, std::span<bool> out, T p, Threads threads = {}) {
  detail::fill_bernoulli(rng, out, p, threads);
}

// Samplers whose cost varies. They accept a thread count and run on one thread.

// Uniform on low..high-1, without bias. The values depend on the range, not on the type. That is
// the type of `high`, and `low` must fit in it.
template <detail::WideInteger T>
T integer(Engine& rng, AnyInteger low, T high) {
  return detail::integer<detail::High::excluded>(rng, detail::low_as<T>(low), high);
}
template <detail::WideInteger T>
T integer(Engine64& rng, AnyInteger low, T high) {
  return detail::integer<detail::High::excluded>(rng, detail::low_as<T>(low), high);
}
inline void fill_integers(Engine& rng, std::span<std::int32_t> out, std::int32_t low,
                          std::int32_t high, Threads = {}) {
  detail::fill_integers<detail::High::excluded>(rng, out, low, high);
}
inline void fill_integers(Engine64& rng, std::span<std::int32_t> out, std::int32_t low,
                          std::int32_t high, Threads = {}) {
  detail::fill_integers<detail::High::excluded>(rng, out, low, high);
}
inline void fill_integers(Engine& rng, std::span<std::uint32_t> out, std::uint32_t low,
                          std::uint32_t high, Threads = {}) {
  detail::fill_integers<detail::High::excluded>(rng, out, low, high);
}
inline void fill_integers(Engine64& rng, std::span<std::uint32_t> out, std::uint32_t low,
                          std::uint32_t high, Threads = {}) {
  detail::fill_integers<detail::High::excluded>(rng, out, low, high);
}
inline void fill_integers(Engine& rng, std::span<std::int64_t> out, std::int64_t low,
                          std::int64_t high, Threads = {}) {
  detail::fill_integers<detail::High::excluded>(rng, out, low, high);
}
inline void fill_integers(Engine64& rng, std::span<std::int64_t> out, std::int64_t low,
                          std::int64_t high, Threads = {}) {
  detail::fill_integers<detail::High::excluded>(rng, out, low, high);
}
inline void fill_integers(Engine& rng, std::span<std::uint64_t> out, std::uint64_t low,
                          std::uint64_t high, Threads = {}) {
  detail::fill_integers<detail::High::excluded>(rng, out, low, high);
}
inline void fill_integers(Engine64& rng, std::span<std::uint64_t> out, std::uint64_t low,
                          std::uint64_t high, Threads = {}) {
  detail::fill_integers<detail::High::excluded>(rng, out, low, high);
}

// The same on low..high, which can be the whole range of the type.
template <detail::WideInteger T>
T integer_inclusive(Engine& rng, AnyInteger low, T high) {
  return detail::integer<detail::High::included>(rng, detail::low_as<T>(low), high);
}
template <detail::WideInteger T>
T integer_inclusive(Engine64& rng, AnyInteger low, T high) {
  return detail::integer<detail::High::included>(rng, detail::low_as<T>(low), high);
}
inline void fill_integers_inclusive(Engine& rng, std::span<std::int32_t> out, std::int32_t low,
                                    std::int32_t high, Threads = {}) {
  detail::fill_integers<detail::High::included>(rng, out, low, high);
}
inline void fill_integers_inclusive(Engine64& rng, std::span<std::int32_t> out, std::int32_t low,
                                    std::int32_t high, Threads = {}) {
  detail::fill_integers<detail::High::included>(rng, out, low, high);
}
inline void fill_integers_inclusive(Engine& rng, std::span<std::uint32_t> out, std::uint32_t low,
                                    std::uint32_t high, Threads = {}) {
  detail::fill_integers<detail::High::included>(rng, out, low, high);
}
inline void fill_integers_inclusive(Engine64& rng, std::span<std::uint32_t> out, std::uint32_t low,
                                    std::uint32_t high, Threads = {}) {
  detail::fill_integers<detail::High::included>(rng, out, low, high);
}
inline void fill_integers_inclusive(Engine& rng, std::span<std::int64_t> out, std::int64_t low,
                                    std::int64_t high, Threads = {}) {
  detail::fill_integers<detail::High::included>(rng, out, low, high);
}
inline void fill_integers_inclusive(Engine64& rng, std::span<std::int64_t> out, std::int64_t low,
                                    std::int64_t high, Threads = {}) {
  detail::fill_integers<detail::High::included>(rng, out, low, high);
}
inline void fill_integers_inclusive(Engine& rng, std::span<std::uint64_t> out, std::uint64_t low,
                                    std::uint64_t high, Threads = {}) {
  detail::fill_integers<detail::High::included>(rng, out, low, high);
}
inline void fill_integers_inclusive(Engine64& rng, std::span<std::uint64_t> out, std::uint64_t low,
                                    std::uint64_t high, Threads = {}) {
  detail::fill_integers<detail::High::included>(rng, out, low, high);
}

}  // namespace twistate

#endif
