// Lognormal, Weibull and Student's t.
//
// Each is a class like those of fixed_cost.h. `draws` counts its 64-bit draws, and fills shorter
// than `few` are single draws. `draw` needs parameters that are ordinary: no value can underflow,
// and it makes no difference whether subnormal numbers are flushed.
#include "twistate/sampling/continuous.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fail.h"
#include "kernels/logarithm.h"
#include "kernels/normal.h"
#include "kernels/powers.h"
#include "sampling/look_ahead.h"
#include "sampling/rows.h"
#include "sampling/scalar_math.h"

namespace twistate {
namespace {

using kernel::Underflow;
using std::numbers::log2e;

class Lognormal {
 public:
  static constexpr std::size_t draws = 1, few = 40;
  static bool is_ordinary(double mean, double stddev) {
    return stddev > 0 && std::abs(mean) + 9 * stddev < 690;
  }

  [[gnu::always_inline]] Lognormal(double mean, double stddev)
      : mean_(mean * log2e), stddev_(stddev * log2e) {
    if (is_ordinary(mean, stddev)) return;
    underflow_ = Underflow::possible;
    require(std::isfinite(mean), "lognormal: 'mean' is ", mean, "; it must be finite");
    require(stddev >= 0, "lognormal: 'stddev' is ", stddev, "; it must be 0 or more");
    require(mean_ + 8.21 * stddev_ < 1024, "lognormal: 'mean' (", mean, ") and 'stddev' (", stddev,
            ") are so large that values could overflow; they are those of the logarithm");
  }

  void convert(const std::uint32_t* words, double* out, std::size_t count) const {
    kernel::normal(words, out, count, mean_, stddev_);
    kernel::scaled_exp2(out, count, 1, underflow_);
  }

  double draw(auto& rng) const { return scalar::exp2(mean_ + stddev_ * standard_normal(rng)); }

 private:
  double mean_, stddev_;  // of the logarithm to base 2
  Underflow underflow_ = Underflow::impossible;
};

class Weibull {
 public:
  static constexpr std::size_t draws = 1, few = 16;
  static bool is_ordinary(double shape, double scale) {
    return shape >= 0.125 && shape < 0x1p500 && scale > 0x1p-500 && scale < 0x1p500;
  }

  [[gnu::always_inline]] Weibull(double shape, double scale) : power_(1 / shape), scale_(scale) {
    if (is_ordinary(shape, scale)) return;
    require(shape > 0 && std::isfinite(shape), "weibull: 'shape' is ", shape,
            "; it must be positive and finite");
    require(scale > 0 && std::isfinite(scale), "weibull: 'scale' is ", scale,
            "; it must be positive and finite");
    double most = 36.74;  // above any exponential, and 2^5.1993
    raise(&most, 1);
    require(5.2 * power_ < 1024 && std::isfinite(most), "weibull: with a 'shape' of ", shape,
            " and a 'scale' of ", scale, ", values could overflow");
  }

  void convert(const std::uint32_t* words, double* out, std::size_t count) const {
    kernel::exponential(words, out, count, 1);
    raise(out, count);
  }

  double draw(auto& rng) const {
    return scalar::exp2(standard_log2_exponential(rng) * power_) * scale_;
  }

 private:
  void raise(double* values, std::size_t count) const {
    kernel::scaled_log2(values, count, power_);
    kernel::scaled_exp2(values, count, scale_,
                        power_ < 18 ? Underflow::impossible : Underflow::possible);
  }

  double power_, scale_;
};

class StudentT {
 public:
  static constexpr std::size_t draws = 2, few = 8;
  static bool is_ordinary(double) { return true; }

  // From 2^100 degrees on, the law is normal to the last bit.
  [[gnu::always_inline]] explicit StudentT(double degrees) : degrees_(std::min(degrees, 0x1p100)) {
    require(degrees > 0 && std::isfinite(degrees), "student_t: 'degrees' is ", degrees,
            "; it must be positive and finite");
    require(degrees >= 0.052, "student_t: 'degrees' is ", degrees,
            "; below 0.052, values could overflow");
  }

  void convert(const std::uint32_t* words, double* out, std::size_t count) const {
    kernel::student_t(words, out, count, degrees_);
  }

  double draw(auto& rng) const {
    const double exponential = standard_exponential(rng);
    return kernel::one_student_t(exponential, draw_64_bits(rng), degrees_);
  }

 private:
  double degrees_;
};

template <class Sampler>
[[gnu::noinline]] double draw_unusual(auto& rng, auto... parameters) {
  return with_subnormals([=, &rng] {
    const Sampler sampler(parameters...);
    std::uint32_t words[2 * Sampler::draws];
    draw_halves(rng, words, Sampler::draws);
    return one_value<double>([&](auto out) { sampler.convert(words, out.data(), 1); });
  });
}

template <class Sampler>
double draw_real(auto& rng, auto... parameters) {
  if (!Sampler::is_ordinary(parameters...)) return draw_unusual<Sampler>(rng, parameters...);
  return Sampler(parameters...).draw(rng);
}

template <class Sampler>
[[gnu::noinline]] void fill_in_lanes(auto& rng, std::span<double> out, Threads threads,
                                     auto... parameters) {
  with_subnormals([&] {
    const Sampler sampler(parameters...);
    convert_rows<double, Sampler::draws>(rng, out.size(), threads,
                                         [&](auto words, std::size_t first, std::size_t count) {
                                           sampler.convert(words, out.data() + first, count);
                                         });
  });
}

template <class Sampler>
void fill_reals(auto& rng, std::span<double> out, Threads threads, auto... parameters) {
  if (out.size() >= Sampler::few || !Sampler::is_ordinary(parameters...)) {
    fill_in_lanes<Sampler>(rng, out, threads, parameters...);
  } else {
    const Sampler sampler(parameters...);
    for (double& value : out) value = sampler.draw(rng);
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_CONTINUOUS(Rng)                                                            \
  double by_name::lognormal(Rng& rng, double mean, double stddev) {                                \
    return draw_real<Lognormal>(rng, mean, stddev);                                                \
  }                                                                                                \
  void by_name::fill_lognormal(Rng& rng, std::span<double> out, double mean, double stddev,        \
                               Threads threads) {                                                  \
    fill_reals<Lognormal>(rng, out, threads, mean, stddev);                                        \
  }                                                                                                \
  double by_name::weibull(Rng& rng, double shape, double scale) {                                  \
    return draw_real<Weibull>(rng, shape, scale);                                                  \
  }                                                                                                \
  void by_name::fill_weibull(Rng& rng, std::span<double> out, double shape, double scale,          \
                             Threads threads) {                                                    \
    fill_reals<Weibull>(rng, out, threads, shape, scale);                                          \
  }                                                                                                \
  double by_name::student_t(Rng& rng, double degrees) {                                            \
    return draw_real<StudentT>(rng, degrees);                                                      \
  }                                                                                                \
  void by_name::fill_student_t(Rng& rng, std::span<double> out, double degrees, Threads threads) { \
    fill_reals<StudentT>(rng, out, threads, degrees);                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_CONTINUOUS(Engine)
TWISTATE_DEFINE_CONTINUOUS(Engine64)

}  // namespace twistate
