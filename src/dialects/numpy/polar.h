// RandomState's normals: Marsaglia's polar method, four words an attempt.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "engine/words.h"

namespace twistate::numpy {

inline constexpr std::size_t words_per_attempt = 4;

// Passes over up to two attempts whose first words put them outside the disc, without the branch
// that one attempt in five would mispredict.
[[gnu::always_inline]] inline void skip_misses(Engine& rng) {
  if (EngineAccess::buffered_words(rng) <= 2 * words_per_attempt) return;
  const std::uint32_t* const words = EngineAccess::peek(rng);
  const auto misses = [](const std::uint32_t* attempt) -> std::size_t {
    const auto square = [](std::int64_t word) {
      return static_cast<std::uint64_t>((word - (1LL << 31)) * (word - (1LL << 31)));
    };
    return square(attempt[0]) + square(attempt[2]) > (1ULL << 62) + (1ULL << 42);
  };
  const std::size_t first = misses(words);
  EngineAccess::consume(rng,
                        words_per_attempt * (first + (first & misses(words + words_per_attempt))));
}

// Bounds on sqrt(-2 ln(s) / s), which turns a coordinate into a normal, by the leading bits of s.
class PolarFactors {
 public:
  struct Bounds {
    float least;
    float most;
  };

  static const PolarFactors& shared();

  // For s above 0 and below 1.
  [[nodiscard]] Bounds at(double s) const {
    const std::uint64_t bin = (bits_of_one - 1 - std::bit_cast<std::uint64_t>(s)) >> bin_bits;
    return bounds_[std::min<std::uint64_t>(bin, bounds_.size() - 1)];
  }

 private:
  static constexpr auto bits_of_one = std::bit_cast<std::uint64_t>(1.0);
  static constexpr int bin_bits = 45;  // 128 bins to an octave

  PolarFactors();

  std::array<Bounds, 1024> bounds_{};
};

// Both take `spare` first if it is set, and leave the second of a pair there.
double draw_polar_normal(Engine& rng, std::optional<double>& spare) noexcept;
void fill_polar_normals(Engine& rng, std::optional<double>& spare, std::span<double> out,
                        double loc = -0.0, double scale = 1);

// A Source's normal_attempts, in gamma.h, for when there is no spare. It leaves none.
std::size_t draw_polar_attempts(Engine& rng, double lowest, std::span<double> normals,
                                double* uniforms) noexcept;

}  // namespace twistate::numpy
