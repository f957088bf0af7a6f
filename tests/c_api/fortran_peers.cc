// What fortran_test.f90 expects: words from the standard library, and samples from the C++ API.
#include <algorithm>
#include <cstdint>
#include <random>
#include <string_view>

#include "twistate/twistate.h"

namespace {

constexpr std::size_t length = 1000;

template <class Standard>
void words_of(Standard rng, std::uint64_t skipped, std::uint64_t* out) {
  rng.discard(skipped);
  std::generate_n(out, length, rng);
}

template <class Rng>
double sample(Rng& rng, std::string_view name) {
  using namespace twistate;
  if (name == "unit") return uniform(rng);
  if (name == "uniform") return uniform(rng, 0.5, 3.0);
  if (name == "log_uniform") return log_uniform(rng, 0.5, 3.0);
  if (name == "normal") return normal(rng, 0.5, 3.0);
  if (name == "exponential") return exponential(rng, 3.0);
  if (name == "unit32") return uniform<float>(rng);
  if (name == "uniform32") return uniform(rng, 0.5F, 3.0F);
  if (name == "log_uniform32") return log_uniform(rng, 0.5F, 3.0F);
  if (name == "normal32") return normal(rng, 0.5F, 3.0F);
  if (name == "exponential32") return exponential(rng, 3.0F);
  if (name == "gamma") return twistate::gamma(rng, 0.5, 3.0);
  if (name == "beta") return twistate::beta(rng, 0.5, 3.0);
  if (name == "lognormal") return lognormal(rng, 0.5, 3.0);
  if (name == "truncated_normal") return truncated_normal(rng, -1.0, 2.0, 0.5, 3.0);
  if (name == "weibull") return weibull(rng, 0.5, 3.0);
  if (name == "chi_squared") return chi_squared(rng, 3.0);
  if (name == "student_t") return student_t(rng, 3.0);
  if (name == "uniform_int") return integer_inclusive(rng, -2, 6);
  if (name == "poisson") return static_cast<double>(poisson(rng, 30.0));
  if (name == "binomial") return static_cast<double>(binomial(rng, 100, 0.25));
  if (name == "geometric") return static_cast<double>(geometric(rng, 0.25));
  if (name == "negative_binomial") return static_cast<double>(negative_binomial(rng, 3.5, 0.25));
  if (name == "keyed") return uniform(rng = Rng::keyed(7, {1, 1ULL << 40}));
  return uniform(rng = Rng(7).substream(3));
}

}  // namespace

extern "C" void standard_words(bool wide, std::uint64_t seed, std::uint64_t skipped,
                               std::uint64_t* out) {
  wide ? words_of(std::mt19937_64(seed), skipped, out) : words_of(std::mt19937(seed), skipped, out);
}

// From seed 7.
extern "C" void cxx_samples(bool wide, const char* name, double* out) {
  twistate::Engine rng(7);
  twistate::Engine64 rng64(7);
  std::generate_n(out, length, [&] { return wide ? sample(rng64, name) : sample(rng, name); });
}
