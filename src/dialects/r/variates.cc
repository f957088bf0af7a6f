#include "dialects/r/variates.h"

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "dialects/r/normal_sources.h"
#include "engine/words.h"
#include "variates/libm_batches.h"

namespace twistate::r {
namespace {

constexpr int coarse_normal_bits = 27;

// The rest of AS 241, for a depth above 5.
constexpr kernel::RationalFunction far_tail{
    {2.0103343992922881e-07, 2.7115555687434876e-05, 0.0012426609473880784, 0.026532189526576124,
     0.29656057182850487, 1.7848265399172913, 5.463784911164114, 6.657904643501103},
    {2.0442631033899397e-15, 1.421511758316446e-07, 1.8463183175100548e-05, 0.0007868691311456133,
     0.014875361290850615, 0.1369298809227358, 0.599832206555888, 1}};

double evaluate(const kernel::RationalFunction& function, double x, double factor = 1) {
  return factor * polynomial(function.numerator, x) / polynomial(function.denominator, x);
}

// The sums of log(2)^i / i! for i from 1 to 1, 2, 3..., as R has them.
constexpr std::array<double, 16> log_2_series{
    0.6931471805599453, 0.9333736875190459, 0.9888777961838675, 0.998495925291496,
    0.9998292811061389, 0.9999833164100727, 0.9999985691438767, 0.9999998906925558,
    0.9999999924734159, 0.9999999995283275, 0.9999999999728814, 0.9999999999985598,
    0.999999999999929,  0.9999999999999968, 0.9999999999999999, 1};

// By repeated addition, which rounds differently from multiplication.
constexpr auto log_2_multiples = [] {
  std::array<double, 33> multiples{};
  for (std::size_t i = 1; i < multiples.size(); ++i) {
    multiples[i] = multiples[i - 1] + std::numbers::ln2;
  }
  return multiples;
}();

// Ahrens and Dieter's algorithm SA (Communications of the ACM 15(10), 1972). A word's leading zeros
// give whole multiples of log 2, and its other bits the remainder.
template <class Words>
double exponential_from(Words& rng) {
  const std::uint32_t word = rng();
  const int zeros = std::countl_zero(std::max(word, 1U) - 1);
  const double whole = log_2_multiples[static_cast<std::size_t>(zeros)];
  const double rest = uniform_of(word) * static_cast<double>(std::int64_t{2} << zeros) - 1;
  if (rest <= log_2_series[0]) return whole + rest;

  std::uint32_t least = rng();
  for (std::size_t i = 0; rest > log_2_series[i]; ++i) least = std::min(least, rng());
  return whole + uniform_of(least) * std::numbers::ln2;
}

}  // namespace

double normal_quantile(double p) {
  const double q = p - 0.5;
  if (std::abs(q) <= kernel::as241_reach) {
    return evaluate(kernel::as241_middle, kernel::as241_reach_squared - q * q, q);
  }
  if (p == 1) return std::numeric_limits<double>::infinity();
  const double depth = std::sqrt(-std::log(std::min(p, 1 - p)));
  const double size =
      depth <= 5 ? evaluate(kernel::as241_near_tail, depth - 1.6) : evaluate(far_tail, depth - 5);
  return std::copysign(size, q);
}

double normal_of(std::uint32_t first, std::uint32_t second) {
  return normal_quantile(fine_uniform_of<coarse_normal_bits>(first, second));
}

double draw_normal(Engine& rng) {
  const std::uint32_t first = rng();
  return normal_of(first, rng());
}

// The middle 85% need no logarithm. The tails must use libm's, as R does.
void convert_normals(const kernel::RNormals& normals, double* out) {
  constexpr double within_near_tail = 6.6;  // a depth of 5 gives 6.66
  alignas(64) std::uint64_t places[chunk_words / 2];
  alignas(64) double sizes[chunk_words / 2];
  const std::size_t tails = kernel::r_middle_normals(normals, out, places, sizes);
  take_logs_amid_scalar_code(std::span(sizes, tails));
  kernel::r_near_tails(sizes, tails);
  for (std::size_t i = 0; i < tails; ++i) {
    const std::uint32_t* const words = normals.words + places[i] * normals.step;
    const double z = sizes[i] < within_near_tail ? std::copysign(sizes[i], words[0] - 0x1p31)
                                                 : normal_of(words[0], words[1]);
    out[places[i]] = normals.mean + normals.sd * z;
  }
}

void fill_normals(Engine& rng, std::span<double> out, double mean, double sd) {
  if (out.size() < 8) {
    for (double& value : out) value = mean + sd * draw_normal(rng);
    return;
  }
  draw_in_chunks<2>(rng, out.size(), [&](auto words, std::size_t first, std::size_t count) {
    convert_normals({words, 2, count, mean, sd}, &out[first]);
  });
}

double draw_exponential(Engine& rng) { return exponential_from(rng); }

// The same with no branch to mispredict, for the 99.8% that take at most five words.
double draw_exponential(NormalsAhead& rng) {
  const auto words = rng.coming();
  if (words.size() < 5) return exponential_from(rng);
  const int zeros = std::countl_zero(words[0] - 1);
  const std::uint64_t rest = (std::uint64_t{words[0]} << (zeros + 1)) - (std::uint64_t{1} << 32);
  const auto passes = [rest](std::size_t i) -> std::uint32_t {
    return rest > static_cast<std::uint64_t>(log_2_series[i] * 0x1p32);
  };
  if (passes(3) != 0) return exponential_from(rng);
  rng.skip(1 + 2 * passes(0) + passes(1) + passes(2));
  const std::uint32_t least =
      std::min(std::min(words[1], words[2]),
               std::min(words[3] | (passes(1) - 1), words[4] | (passes(2) - 1)));
  const double remainders[] = {static_cast<std::uint32_t>(rest) * 0x1p-32,
                               uniform_of(least) * std::numbers::ln2};
  return log_2_multiples[static_cast<std::size_t>(zeros)] + remainders[passes(0)];
}

}  // namespace twistate::r
