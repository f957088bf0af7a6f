// Normal and Bernoulli fills with parameters for each element.
#include "sampling/elementwise.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "kernels/elementwise.h"
#include "kernels/normal.h"
#include "sampling/look_ahead.h"
#include "sampling/rows.h"
#include "twistate/distributions.h"

namespace twistate {
namespace {

// Below this length, single draws are quicker than the kernel.
constexpr std::size_t few_flags = 64;

template <class T>
void check_normal(std::span<const T> means, std::span<const T> stddevs) {
  constexpr T safe = std::numeric_limits<T>::max() / 16;
  if (kernel::all_within<T>(means.data(), means.size(), -safe, safe) &&
      kernel::all_within<T>(stddevs.data(), stddevs.size(), 0, safe)) {
    return;
  }
  for (std::size_t i = 0; i < means.size(); ++i) {
    require(std::isfinite(means[i]), "normal: 'means'[", i, "] is ", means[i],
            "; it must be finite");
    require(stddevs[i] >= 0, "normal: 'stddevs'[", i, "] is ", stddevs[i],
            "; it must be 0 or more");
    require(std::isfinite(std::abs(means[i]) + 9 * stddevs[i]), "normal: 'stddevs'[", i, "] is ",
            stddevs[i], ", so large that values could overflow");
  }
}

template <class T>
[[gnu::noinline]] void normals_in_lanes(auto& rng, std::span<T> out, std::span<const T> means,
                                        std::span<const T> stddevs, Threads threads) {
  require_one_each("normal", out, "means", means);
  require_one_each("normal", out, "stddevs", stddevs);
  with_subnormals([&] {
    check_normal(means, stddevs);
    const bool is_in_place = out.data() == means.data() || out.data() == stddevs.data();
    convert_rows<T, 1>(rng, out.size(), threads,
                       [&](auto words, std::size_t at, std::size_t count) {
                         alignas(64) T aside[chunk_words / words_for<T>];
                         kernel::normal_each(words, is_in_place ? aside : &out[at], count,
                                             &means[at], &stddevs[at]);
                         if (is_in_place) std::copy_n(aside, count, &out[at]);
                       });
  });
}

template <class T>
void fill_normals(auto& rng, std::span<T> out, std::span<const T> means, std::span<const T> stddevs,
                  Threads threads) {
  bool is_easy = out.size() < few_normals && are_matched(out, means) && are_matched(out, stddevs);
  for (std::size_t i = 0; is_easy && i < out.size(); ++i) {
    is_easy = is_ordinary_normal(means[i], stddevs[i]);
  }
  if (!is_easy) return normals_in_lanes(rng, out, means, stddevs, threads);
  for_standard_normals<T>(rng, out.size(),
                          [=](std::size_t i, T z) { out[i] = means[i] + stddevs[i] * z; });
}

template <class T>
[[gnu::noinline]] void flags_in_lanes(auto& rng, std::span<std::uint8_t> out, std::span<const T> p,
                                      Threads threads) {
  require_one_each("bernoulli", out, "p", p);
  with_subnormals([&] {
    if (!kernel::all_within<T>(p.data(), p.size(), 0, 1)) {
      for (std::size_t i = 0; i < p.size(); ++i) {
        require(p[i] >= 0 && p[i] <= 1, "bernoulli: 'p'[", i, "] is ", p[i],
                "; it must be from 0 to 1");
      }
    }
    convert_rows<T, 1>(rng, out.size(), threads,
                       [&](auto words, std::size_t at, std::size_t count) {
                         kernel::words_below_each(words, &p[at], &out[at], count);
                       });
  });
}

template <class Flag, class T>
void fill_flags(auto& rng, std::span<Flag> out, std::span<const T> p, Threads threads) {
  static_assert(sizeof(Flag) == 1);
  const auto is_chance = [](T x) {
    return std::bit_cast<BitsOf<T>>(x) <= std::bit_cast<BitsOf<T>>(T{1});
  };
  if (out.size() < few_flags && are_matched(out, p) && std::ranges::all_of(p, is_chance)) {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = detail::bernoulli(rng, p[i]);
  } else {
    flags_in_lanes(rng, std::span(reinterpret_cast<std::uint8_t*>(out.data()), out.size()), p,
                   threads);
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_ELEMENTWISE(Rng, T)                                                   \
  void fill_normal(Rng& rng, std::span<T> out, std::span<const T> means,                      \
                   std::span<const T> stddevs, Threads threads) {                             \
    fill_normals(rng, out, means, stddevs, threads);                                          \
  }                                                                                           \
  void fill_bernoulli(Rng& rng, std::span<std::uint8_t> out, std::span<const T> p,            \
                      Threads threads) {                                                      \
    fill_flags(rng, out, p, threads);                                                         \
  }                                                                                           \
  void fill_bernoulli(Rng& rng, std::span<bool> out, std::span<const T> p, Threads threads) { \
    fill_flags(rng, out, p, threads);                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_ELEMENTWISE(Engine, float)
TWISTATE_DEFINE_ELEMENTWISE(Engine, double)
TWISTATE_DEFINE_ELEMENTWISE(Engine64, float)
TWISTATE_DEFINE_ELEMENTWISE(Engine64, double)

}  // namespace twistate
