// Many uniforms, coin flips, normals or exponentials at once, on the block generator and the
// kernels.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "engine/words.h"
#include "kernels/canonical.h"
#include "kernels/sieve.h"
#include "kernels/unit_disc.h"
#include "standard/uniforms.h"
#include "twistate/detail/standard/bernoulli.h"
#include "twistate/detail/standard/exponential.h"
#include "twistate/detail/standard/uniform_int.h"
#include "twistate/detail/standard/uniform_real.h"
#include "variates/bounded.h"
#include "variates/subnormals.h"

namespace twistate::detail::standard {
namespace {

template <Library L, class T, class Word>
void canonicals(const Word* words, T* out, std::size_t count, T offset, T scale) {
  if constexpr (sizeof(T) == 4) {
    kernel::canonical_floats(words, out, count, {largest_canonical<L, T>, offset, scale});
  } else {
    kernel::canonical_doubles(words, out, count, {largest_canonical<L, T>, offset, scale});
  }
}

// Returns how many pairs it wrote. `attempt`, if given, gets the index of the attempt behind each.
template <Library L, std::size_t MostAttempts, class T, class Word>
std::size_t polar_pairs(const Word* words, std::size_t attempts, T* out, T mean, T stddev,
                        T* attempt = nullptr) {
  alignas(64) T scratch[2 * MostAttempts];
  alignas(64) T x[MostAttempts];
  alignas(64) T y[MostAttempts];
  alignas(64) T s[MostAttempts];
  kernel::DiscPoints<T> points{x, y, s, attempt};
  canonicals<L, T>(words, scratch, 2 * attempts, -1, 2);
  const std::size_t kept = kernel::keep_points_in_disc<T>(scratch, attempts, 1, points);
  for (std::size_t i = 0; i < kept; ++i) scratch[i] = std::log(s[i]);
  if (L == Library::libcxx) std::swap(points.x, points.y);
  kernel::polar_normals(points, scratch, kept, out, mean, stddev);
  return kept;
}

// Fills the engine's Ahead from that many of its buffered attempts. False if all were rejected.
template <Library L, class T, class Rng>
[[gnu::noinline]] bool work_ahead(Rng& rng, std::size_t attempts) {
  constexpr unsigned kind = pair_kind<L, T>;
  T attempt[Ahead::capacity];
  const std::size_t pairs = polar_pairs<L, Ahead::capacity, T>(
      EngineAccess::peek(rng), attempts, EngineAccess::values_ahead<T>(rng), -0.0, 1, attempt);
  Ahead& ahead = EngineAccess::ahead(rng);
  const std::uint16_t start = EngineAccess::start(rng, kind);
  ahead.next = 0;
  ahead.starts[0] = start;
  for (std::size_t i = 0; i < pairs; ++i) {
    ahead.starts[i + 1] = static_cast<std::uint16_t>(
        start + 2 * words_for<T, Rng> * (static_cast<int>(attempt[i]) + 1));
  }
  ahead.starts[pairs] += 1U << EngineAccess::position_bits;
  return pairs > 0;
}

}  // namespace

template <Library L, class T, class Rng>
NormalPair<T> draw_pair_in_run(Rng& rng) {
  // What is worked out in vain, when another kind of draw ends the run, must cost less than the run
  // has saved. So only long runs look ahead, and half as far as they have come.
  constexpr std::size_t least_run = 16;
  constexpr unsigned run_ends = pair_kind<L, T> + 1;
  Ahead& ahead = EngineAccess::ahead(rng);
  const std::size_t run = EngineAccess::has_ahead(rng, run_ends)
                              ? std::min<std::size_t>(ahead.run + ahead.next, 2 * Ahead::capacity)
                              : 0;
  if (run >= least_run) {
    EngineAccess::peek(rng);
    const std::size_t attempts =
        std::min(run / 16 * 8, EngineAccess::buffered_words(rng) / (2 * words_for<T, Rng>));
    ahead.run = static_cast<std::uint16_t>(run);
    if (work_ahead<L, T>(rng, attempts)) return take_pair<T>(rng);
  }
  const NormalPair<T> pair = polar_pair<L, T>(rng);
  ahead.run = static_cast<std::uint16_t>(run + 1);
  ahead.next = 0;
  ahead.starts[0] = EngineAccess::start(rng, run_ends);
  return pair;
}

template <Library L, class T, class Rng>
void fill_normal(Rng& rng, Spare<T>& spare, T* out, std::size_t count, T mean, T stddev) {
  constexpr std::size_t cost = 2 * words_for<T, Rng>;
  constexpr std::size_t most_attempts = chunk_words * sizeof(std::uint32_t) / sizeof(rng()) / cost;
  const std::size_t first = spare.held ? 1 : 0;
  with_subnormals([&] {
    draw_until_full<cost>(rng, (count - first) / 2,
                          [&](auto words, std::size_t attempts, std::size_t done) {
                            return polar_pairs<L, most_attempts>(
                                words, attempts, out + first + 2 * done, mean, stddev);
                          });
  });
  if (first == 1) out[0] = scale_normal(unscaled_normal<L>(rng, spare), mean, stddev);
  if ((count - first) % 2 == 1)
    out[count - 1] = scale_normal(unscaled_normal<L>(rng, spare), mean, stddev);
}

template <Library L, class T, class Rng>
void fill_uniform_real(Rng& rng, T* out, std::size_t count, T a, T b) {
  with_subnormals([&] {
    draw_in_chunks<words_for<T, Rng>>(rng, count,
                                      [&](auto words, std::size_t done, std::size_t size) {
                                        canonicals<L>(words, out + done, size, a, b - a);
                                      });
  });
}

template <Library L, class T, class Rng>
void fill_exponential(Rng& rng, T* out, std::size_t count, T lambda) {
  with_subnormals([&] {
    draw_in_chunks<words_for<T, Rng>>(rng, count,
                                      [&](auto words, std::size_t done, std::size_t size) {
                                        canonicals<L, T>(words, out + done, size, 1, -1);
                                        for (T& value : std::span(out + done, size))
                                          value = -std::log(value) / lambda;
                                      });
  });
}

template <Library L, class Rng>
void fill_bernoulli(Rng& rng, bool* out, std::size_t count, double p) {
  with_subnormals([&] {
    draw_in_chunks<words_for<double, Rng>>(
        rng, count, [&](auto words, std::size_t done, std::size_t size) {
          kernel::canonical_below(words, reinterpret_cast<std::uint8_t*>(out + done), size,
                                  largest_canonical<L, double>, p);
        });
  });
}

template <Library L, class Unsigned, class Rng>
void fill_up_to(Rng& rng, void* out, std::size_t count, Unsigned offset, Unsigned last) {
  const std::span values(static_cast<Unsigned*>(out), count);
  if constexpr (L == Library::libstdcxx) {
    twistate::fill_up_to(rng, values, offset, last);
  } else {
    const Unsigned mask = ~Unsigned{0} >> std::countl_zero(last);
    draw_until_full<1>(rng, count, [=](auto words, std::size_t attempts, std::size_t done) {
      if constexpr (sizeof(Unsigned) == 4 && Rng::word_size == 32) {
        return kernel::sift(
            words, attempts,
            {.factor = 1, .mask = mask, .lowest = 0, .highest = last, .shift = 0, .offset = offset},
            &values[done]);
      }
      std::size_t kept = 0;
      for (std::size_t i = 0; i < attempts; ++i) {
        const auto value = static_cast<Unsigned>(words[i] & mask);
        values[done + kept] = offset + value;
        kept += value <= last ? 1 : 0;
      }
      return kept;
    });
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_INSTANTIATE_REAL(L, Rng, T)                            \
  template NormalPair<T> draw_pair_in_run<L, T>(Rng&);                  \
  template void fill_normal<L>(Rng&, Spare<T>&, T*, std::size_t, T, T); \
  template void fill_uniform_real<L>(Rng&, T*, std::size_t, T, T);      \
  template void fill_exponential<L>(Rng&, T*, std::size_t, T)
#define TWISTATE_INSTANTIATE(L, Rng)                                                   \
  TWISTATE_INSTANTIATE_REAL(L, Rng, float);                                            \
  TWISTATE_INSTANTIATE_REAL(L, Rng, double);                                           \
  template void fill_bernoulli<L>(Rng&, bool*, std::size_t, double);                   \
  template void fill_up_to<L>(Rng&, void*, std::size_t, std::uint32_t, std::uint32_t); \
  template void fill_up_to<L>(Rng&, void*, std::size_t, std::uint64_t, std::uint64_t)
// NOLINTEND(bugprone-macro-parentheses)
TWISTATE_INSTANTIATE(Library::libstdcxx, Engine);
TWISTATE_INSTANTIATE(Library::libstdcxx, Engine64);
TWISTATE_INSTANTIATE(Library::libcxx, Engine);
TWISTATE_INSTANTIATE(Library::libcxx, Engine64);

}  // namespace twistate::detail::standard
