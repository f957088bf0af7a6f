#include "dialects/numpy/ziggurat.h"

#include <cmath>

#include "dialects/numpy/reals.h"

namespace twistate::numpy {
namespace {

template <class Real>
constexpr bool is_double = std::is_same_v<Real, double>;

template <class Real>
Real draw_by_inversion(Engine& rng) {
  return -std::log1p(-twistate::uniform<Real>(rng));
}

template <class RealType>
struct Normal : NormalLayers<RealType> {
  using Real = RealType;

  // NumPy takes this in double for float32 as well.
  static double density(double x) { return std::exp(-0.5 * x * x); }

  static Real draw_tail(Engine& rng, BitsOf<Real> steps) {
    constexpr auto edge = static_cast<Real>(3.6541528853610088);
    constexpr auto inverse_edge = static_cast<Real>(0.27366123732975827);
    for (;;) {
      const Real excess = inverse_edge * draw_by_inversion<Real>(rng);
      const Real level = draw_by_inversion<Real>(rng);
      // The tail takes its sign from the steps, not from the attempt's sign bit.
      if (2 * level > excess * excess) return (steps & 0x100) != 0 ? -edge - excess : edge + excess;
    }
  }
};

template <class RealType>
struct Exponential : ExponentialLayers<RealType> {
  using Real = RealType;

  static Real density(Real x) { return std::exp(-x); }

  static Real draw_tail(Engine& rng, BitsOf<Real>) {
    return static_cast<Real>(7.6971174701310497) + draw_by_inversion<Real>(rng);
  }
};

// The variate whose first attempt has these bits.
template <class Shape, class Real = typename Shape::Real>
Real draw_from(Engine& rng, BitsOf<Real> bits) {
  for (;; bits = draw_bits<Real>(rng)) {
    const auto attempt = Shape::decode(bits);
    if (attempt.in_core) return attempt.x;
    if (attempt.layer == 0) return Shape::draw_tail(rng, attempt.steps);
    const Real top = Shape::layers.heights[attempt.layer - 1];
    const Real bottom = Shape::layers.heights[attempt.layer];
    if ((top - bottom) * twistate::uniform<Real>(rng) + bottom < Shape::density(attempt.x)) {
      return attempt.x;
    }
  }
}

template <class Real>
BitsOf<Real> bits_at(const std::uint32_t* words) {
  return static_cast<BitsOf<Real>>(is_double<Real> ? pair_at(words, 0) : words[0]);
}

template <class Real>
Real uniform_at(const std::uint32_t* words) {
  if constexpr (is_double<Real>) {
    return real_of(std::uint64_t{words[1]} << 32 | words[0]);
  } else {
    return static_cast<float>(static_cast<std::int32_t>(words[0] >> 8)) * 0x1p-24F;
  }
}

// Offers `take(words, i)` the buffered words of up to `most` pairs of draws, and consumes them
// until it declines. Returns how many it took.
template <class Real, class Take>
std::size_t take_pairs(Engine& rng, std::size_t most, const Take& take) {
  constexpr std::size_t stride = 2 * words_for<Real>;
  const std::span<const std::uint32_t> words = peek_words(rng);
  const std::size_t limit = std::min(words.size() / stride, most);
  std::size_t done = 0;
  while (done < limit && take(&words[stride * done], done)) ++done;
  EngineAccess::consume(rng, stride * done);
  return done;
}

// Runs along the engine's block while attempts land in a core. The first that does not, or that
// straddles two blocks, is left to a single draw.
template <class Shape, class Real>
void fill(Engine& rng, std::span<Real> out) {
  constexpr std::size_t stride = words_for<Real>;
  if (out.size() == 1) {
    out[0] = draw_from<Shape>(rng, draw_bits<Real>(rng));
    return;
  }
  const std::size_t total = out.size();
  const Stoppable stoppable(rng, total);
  while (!out.empty()) {
    stoppable.reached(total - out.size());
    const std::span<const std::uint32_t> words = peek_words(rng);
    const std::size_t limit = std::min(words.size() / stride, out.size() - 1);
    std::size_t done = 0;
    for (; done < limit; ++done) {
      const auto attempt = Shape::decode(bits_at<Real>(&words[stride * done]));
      if (!attempt.in_core) break;
      out[done] = attempt.x;
    }
    EngineAccess::consume(rng, stride * done);
    out[done] = draw_from<Shape>(rng, draw_bits<Real>(rng));
    out = out.subspan(done + 1);
  }
}

}  // namespace

template <class Real>
Real Ziggurat<Real>::normal_from(Engine& rng, BitsOf<Real> bits) noexcept {
  return draw_from<Normal<Real>>(rng, bits);
}

template <class Real>
Real Ziggurat<Real>::exponential_from(Engine& rng, BitsOf<Real> bits) noexcept {
  return draw_from<Exponential<Real>>(rng, bits);
}

template <class Real>
void Ziggurat<Real>::fill_normals(Engine& rng, std::span<Real> out) {
  fill<Normal<Real>>(rng, out);
}

template <class Real>
void Ziggurat<Real>::fill_exponentials(Engine& rng, std::span<Real> out) {
  fill<Exponential<Real>>(rng, out);
}

template <class Real>
std::size_t Ziggurat<Real>::draw_normal_attempts(Engine& rng, Real lowest, std::span<Real> normals,
                                                 Real* uniforms) noexcept {
  return take_pairs<Real>(rng, normals.size(), [=](const std::uint32_t* words, std::size_t i) {
    const auto attempt = Normal<Real>::decode(bits_at<Real>(words));
    normals[i] = attempt.x;
    uniforms[i] = uniform_at<Real>(words + words_for<Real>);
    return attempt.in_core && attempt.x > lowest;
  });
}

template <class Real>
std::size_t Ziggurat<Real>::draw_exponential_attempts(Engine& rng, std::span<Real> uniforms,
                                                      Real* exponentials) noexcept {
  return take_pairs<Real>(rng, uniforms.size(), [=](const std::uint32_t* words, std::size_t i) {
    const auto attempt = Exponential<Real>::decode(bits_at<Real>(words + words_for<Real>));
    uniforms[i] = uniform_at<Real>(words);
    exponentials[i] = attempt.x;
    return attempt.in_core;
  });
}

template struct Ziggurat<double>;
template struct Ziggurat<float>;

}  // namespace twistate::numpy
