// The samplers that spend 32 bits on a float and 64 on a double.
#include "sampling/fixed_cost.h"

#include <bit>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "engine/words.h"
#include "kernels/logarithm.h"
#include "kernels/normal.h"
#include "kernels/uniform.h"
#include "sampling/look_ahead.h"
#include "sampling/scalar_math.h"
#include "twistate/distributions.h"

namespace twistate {
namespace {

template <class T>
T just_below(T value) {
  if (value == 0) return -std::numeric_limits<T>::denorm_min();
  const auto bits = std::bit_cast<BitsOf<T>>(value);
  return std::bit_cast<T>(value > 0 ? bits - 1 : bits + 1);
}

template <class T>
struct Uniform {
  Uniform(T low, T high) : low(low), high(high), width(high - low) {
    require(low < high, "uniform: 'low' (", low, ") must be below 'high' (", high, ")");
    require(std::isfinite(width), "uniform: 'high' - 'low' must be finite, but they are ", high,
            " and ", low);
  }

  void convert(const std::uint32_t* words, T* out, std::size_t count) const {
    if constexpr (sizeof(T) == 4) {
      kernel::uniform_24_bits(words, out, count, low, width, just_below(high));
    } else {
      kernel::uniform_53_bits(words, out, count, low, width, just_below(high));
    }
  }

  void convert(const std::uint64_t* words, double* out, std::size_t count) const {
    kernel::uniform_53_bits(words, out, count, low, width, just_below(high));
  }

  [[nodiscard]] T place(T u) const {
    const T value = low + width * u;
    return value < high ? value : just_below(high);
  }

  T draw(auto& rng) const { return place(uniform<T>(rng)); }

  T low, high, width;
};

template <class T>
struct Normal {
  Normal(T mean, T stddev) : mean(mean), stddev(stddev) {
    require(std::isfinite(mean), "normal: 'mean' is ", mean, "; it must be finite");
    require(stddev >= 0, "normal: 'stddev' is ", stddev, "; it must be 0 or more");
    require(std::isfinite(std::abs(mean) + 9 * stddev), "normal: 'stddev' is ", stddev,
            ", so large that values could overflow");
  }

  void convert(const std::uint32_t* words, T* out, std::size_t count) const {
    kernel::normal(words, out, count, mean, stddev);
  }

  T draw(auto& rng) const { return mean + stddev * scalar::normal(draw_bits<T>(rng)); }

  T mean, stddev;
};

template <class T>
struct Exponential {
  explicit Exponential(T rate) : scale(1 / rate) {
    require(rate > 0 && std::isfinite(rate), "exponential: 'rate' is ", rate,
            "; it must be positive and finite");
    require(std::isfinite(37 * scale), "exponential: 'rate' is ", rate,
            ", so small that values could overflow");
  }

  void convert(const std::uint32_t* words, T* out, std::size_t count) const {
    kernel::exponential(words, out, count, scale);
  }

  T draw(auto& rng) const { return scale * scalar::exponential(draw_bits<T>(rng)); }

  T scale;
};

template <class T>
struct LogUniform {
  LogUniform(T low, T high) {
    require(low > 0, "log_uniform: 'low' is ", low, "; it must be positive");
    require(low < high && std::isfinite(high), "log_uniform: 'high' (", high,
            ") must be finite and above 'low' (", low, ")");
    const double log_low = scalar::log(low);
    range = {log_low, scalar::log(high) - log_low, low, just_below(high)};
  }

  void convert(const std::uint32_t* words, T* out, std::size_t count) const {
    kernel::log_uniform(words, out, count, range);
  }

  kernel::LogRange range{};
};

// Its limits are refused, or so extreme that a subnormal number may count.
template <class T>
[[gnu::noinline]] T extreme_log_uniform(auto& rng, T low, T high) {
  return with_subnormals([=, &rng] {
    const LogUniform<T> sampler(low, high);
    const std::uint64_t bits = std::uint64_t{draw_bits<T>(rng)} << (64 - 8 * sizeof(T));
    const std::uint32_t words[] = {static_cast<std::uint32_t>(bits >> 32),
                                   static_cast<std::uint32_t>(bits)};
    return one_value<T>([&](auto out) { sampler.convert(words, out.data(), 1); });
  });
}

template <class T>
struct Bernoulli {
  explicit Bernoulli(T p) : certain(p == 1) {
    require(p >= 0 && p <= 1, "bernoulli: 'p' is ", p, "; it must be from 0 to 1");
    if (certain) return;
    // The ceiling of p * 2^bits.
    const T scaled = p * (sizeof(T) == 4 ? 0x1p32F : 0x1p64F);
    limit = static_cast<BitsOf<T>>(scaled);
    limit += static_cast<T>(limit) < scaled ? 1 : 0;
  }

  void convert(const std::uint32_t* words, std::uint8_t* out, std::size_t count) const {
    if (certain) {
      std::fill_n(out, count, 1);
    } else if constexpr (sizeof(T) == 4) {
      kernel::words_below(words, out, count, limit);
    } else {
      kernel::pairs_below(words, out, count, limit);
    }
  }

  [[nodiscard]] bool holds(BitsOf<T> bits) const { return bits < limit || certain; }

  bool draw(auto& rng) const { return holds(draw_bits<T>(rng)); }

  bool certain;
  BitsOf<T> limit = 0;
};

}  // namespace

void fill_words(Engine& rng, std::span<std::uint32_t> out, Threads threads) {
  fill_in_parallel(rng, out, 1, threads, draw_words<Engine>);
}

void fill_words(Engine64& rng, std::span<std::uint64_t> out, Threads threads) {
  fill_in_parallel(rng, out, 1, threads, draw_words<Engine64>);
}

namespace detail::compiled {

template <class T, class Rng>
T uniform(Rng& rng, T low, T high) {
  return draw_one<Uniform>(rng, low, high);
}

template <class T>
T place_in_range(T u, T low, T high) noexcept {
  return with_subnormals([&] { return Uniform<T>(low, high).place(u); });
}

template <class T, class Rng>
T normal(Rng& rng, T mean, T stddev) {
  return draw_one<Normal>(rng, mean, stddev);
}

template <class T, class Rng>
T exponential(Rng& rng, T rate) {
  return draw_one<Exponential>(rng, rate);
}

template <class T, class Rng>
[[gnu::flatten]] T log_uniform(Rng& rng, T low, T high) {
  using Limits = std::numeric_limits<T>;
  const bool is_usual = low > 4 * Limits::min() && low < high && high <= Limits::max();
  if (!is_usual) return extreme_log_uniform(rng, low, high);
  const double p = scalar::open_unit(draw_bits<T>(rng));
  const auto [log_low, log_high] = scalar::logs_of_normals(low, high);
  const T value = static_cast<T>(scalar::exp(log_low + (log_high - log_low) * p));
  if (value >= low && value < high) [[likely]] {
    return value;
  }
  return value < low ? low : just_below(high);
}

template <class T, class Rng>
bool bernoulli(Rng& rng, T p) {
  return draw_one<Bernoulli>(rng, p);
}

template <class T>
bool is_below(BitsOf<T> bits, T p) noexcept {
  return with_subnormals([&] { return Bernoulli<T>(p).holds(bits); });
}

template <class T, class Rng>
void fill_uniform(Rng& rng, std::span<T> out, T low, T high, Threads threads) {
  fill_with<Uniform>(rng, out, threads, low, high);
}

template <class T, class Rng>
void fill_normal(Rng& rng, std::span<T> out, T mean, T stddev, Threads threads) {
  if (out.size() >= few_normals || !is_ordinary_normal(mean, stddev))
    return fill_with<Normal>(rng, out, threads, mean, stddev);
  for_standard_normals<T>(rng, out.size(), [=](std::size_t i, T z) { out[i] = mean + stddev * z; });
}

template <class T, class Rng>
void fill_exponential(Rng& rng, std::span<T> out, T rate, Threads threads) {
  fill_with<Exponential>(rng, out, threads, rate);
}

template <class T, class Rng>
void fill_bernoulli(Rng& rng, std::span<std::uint8_t> out, T p, Threads threads) {
  fill_with<Bernoulli>(rng, out, threads, p);
}

template float place_in_range(float, float, float) noexcept;
template double place_in_range(double, double, double) noexcept;
template bool is_below(std::uint32_t, float) noexcept;
template bool is_below(std::uint64_t, double) noexcept;

}  // namespace detail::compiled

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_SAMPLERS(Rng, T)                                                     \
  template T detail::compiled::uniform(Rng&, T, T);                                          \
  template T detail::compiled::normal(Rng&, T, T);                                           \
  template T detail::compiled::exponential(Rng&, T);                                         \
  template T detail::compiled::log_uniform(Rng&, T, T);                                      \
  template bool detail::compiled::bernoulli(Rng&, T);                                        \
  template void detail::compiled::fill_uniform(Rng&, std::span<T>, T, T, Threads);           \
  template void detail::compiled::fill_normal(Rng&, std::span<T>, T, T, Threads);            \
  template void detail::compiled::fill_exponential(Rng&, std::span<T>, T, Threads);          \
  template void detail::compiled::fill_bernoulli(Rng&, std::span<std::uint8_t>, T, Threads); \
  void fill_log_uniform(Rng& rng, std::span<T> out, T low, T high, Threads threads) {        \
    if (out.size() - 1 >= 3) return fill_with<LogUniform>(rng, out, threads, low, high);     \
    for (T & value : out) value = detail::compiled::log_uniform(rng, low, high);             \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_SAMPLERS(Engine, float)
TWISTATE_DEFINE_SAMPLERS(Engine, double)
TWISTATE_DEFINE_SAMPLERS(Engine64, float)
TWISTATE_DEFINE_SAMPLERS(Engine64, double)

}  // namespace twistate
