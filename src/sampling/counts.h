// What the samplers of counts share.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "base/fail.h"
#include "engine/words.h"
#include "sampling/count_laws.h"
#include "variates/subnormals.h"

namespace twistate::counts {

inline constexpr std::int64_t most_trials = std::int64_t{1} << 52;

// By its bits, since a processor that flushes subnormal numbers compares them as zero.
inline bool is_from_zero_to(double value, double high) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return bits <= std::bit_cast<std::uint64_t>(high) || bits == std::bit_cast<std::uint64_t>(-0.0);
}

// As `require` when it fails, but it prints a subnormal number even then.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(Parts... parts) {
  const FloatControl control;
  fail(ErrorCode::invalid_argument, parts...);
}

// Shorter fills would not repay the setting up.
inline constexpr std::size_t least_for_lanes = 8;
inline constexpr std::size_t least_for_batch = 16;

// The greater the mean, the longer the searches that a table saves.
bool repays_table(std::size_t size, const auto& law) {
  return size >= 12 && static_cast<double>(size) * (law.mean() + 1) >= 48;
}

// The count of the first attempt that gives one.
[[gnu::always_inline]] inline std::int64_t first_count(const auto& attempt) {
  for (;;) {
    const std::int64_t count = attempt();
    if (count != rejected) return count;
  }
}

// A Poisson or binomial count.
[[gnu::always_inline]] inline std::int64_t draw_count(auto& rng, const auto& law) {
  const auto uniform = [&] { return scalar::open_unit(draw_64_bits(rng)); };
  if (law.is_searched()) return first_count([&] { return search(law, uniform()); });
  const Hat hat = law.hat();
  return first_count([&] {
    const double u = uniform();
    return hat.attempt(law, u, uniform());
  });
}

// Fills by attempts of `Draws` draws each. `judge(words, tops, attempts)` writes the tops and calls
// a kernel, and `settle(words)` makes one that the kernel was unsure of.
template <std::size_t Draws, class Rng>
void fill_by_attempts(Rng& rng, std::span<std::int64_t> out, const auto& judge,
                      const auto& settle) {
  constexpr std::size_t stride = Draws * words_for<double, Rng>;
  static_assert(chunk_words / 2 / Draws <= kernel::Attempts::most);
  draw_until_full<
      stride>(rng, out.size(), [&](const auto* words, std::size_t count, std::size_t done) {
    std::int64_t* const counts = out.data() + done;
    if (count < 4) {
      for (std::size_t i = 0; i < count; ++i) counts[i] = settle(words + stride * i);
      return static_cast<std::size_t>(std::remove(counts, counts + count, rejected) - counts);
    }
    alignas(64) std::uint32_t tops[2 * kernel::Attempts::most + kernel::count_padding];
    std::uint16_t unsure[kernel::Attempts::most];
    const std::size_t listed = judge(words, tops, kernel::Attempts{count, tops, counts, unsure});
    for (const std::size_t i : std::span(unsure, listed)) counts[i] = settle(words + stride * i);
    return kernel::drop_rejected(counts, count);
  });
}

// fill_binomial with a parameter for each element, when they are known to be valid.
template <class Rng>
void fill_valid_binomials(Rng& rng, std::span<std::int64_t> out, const std::int64_t* trials,
                          const double* p);

}  // namespace twistate::counts
