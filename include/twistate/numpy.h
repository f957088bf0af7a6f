// NumPy's RandomState, and its Generator over MT19937: the same values from the same words.
// default_rng() is PCG64, not MT19937, and has no counterpart here.
//
// A call that takes `out` is NumPy's call with size=out.size() and the dtype of its elements; the
// form without `out` is size=None. What NumPy refuses is an Error, thrown before a word is drawn.
// Samplers marked "libm" call the C library where NumPy does, so they match a NumPy that runs on
// the same C library. Use one generator per thread.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/numpy.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/numpy_arguments.h"
#include "twistate/snapshot.h"

namespace twistate::numpy {

namespace detail {
struct SpareAccess;
}  // namespace detail

// numpy.random.SeedSequence with the default pool size.
class TWISTATE_API SeedSequence {
 public:
  // `entropy` must not be negative.
  explicit SeedSequence(AnyInteger entropy);

  // Entropy of any size, as decimal digits or as hexadecimal ones after "0x".
  [[nodiscard]] static SeedSequence from_digits(std::string_view entropy);

  // SeedSequence([a, b, ...]). An integer of any size is the list of its 32-bit digits, lowest
  // first.
  [[nodiscard]] static SeedSequence from_list(std::span<const std::uint64_t> entropy);

  // SeedSequence(): 128 bits from the operating system. entropy() records them.
  [[nodiscard]] static SeedSequence from_os();

  // SeedSequence(entropy, spawn_key=..., n_children_spawned=...), with this one's entropy.
  [[nodiscard]] SeedSequence with_spawn_key(std::span<const std::uint64_t> spawn_key,
                                            std::uint32_t n_children_spawned = 0) const;

  // The next `n_children` children. Each call continues where the last one stopped.
  [[nodiscard]] std::vector<SeedSequence> spawn(AnyInteger n_children);

  void generate_state(std::span<std::uint32_t> out) const;
  void generate_state(std::span<std::uint64_t> out) const;

  // In 32-bit digits, lowest first.
  [[nodiscard]] std::span<const std::uint32_t> entropy() const noexcept { return entropy_; }
  [[nodiscard]] std::span<const std::uint64_t> spawn_key() const noexcept { return spawn_key_; }
  [[nodiscard]] std::uint32_t n_children_spawned() const noexcept { return n_children_spawned_; }

 private:
  SeedSequence() = default;

  std::vector<std::uint32_t> entropy_;
  std::vector<std::uint64_t> spawn_key_;
  std::uint32_t n_children_spawned_ = 0;
};

// MT19937.jumped(jumps).state; zero or fewer jumps change nothing. NumPy's jump leaves the
// sequence: the result is not jumps * 2^128 words ahead, as that of Engine::substream is.
[[nodiscard]] TWISTATE_API State jumped(const State& state, std::int64_t jumps = 1);

// numpy.random.RandomState, which is also behind numpy.random.seed(), rand() and their like.
class TWISTATE_API RandomState {
 public:
  // `seed` must be in 0..2^32 - 1.
  explicit RandomState(AnyInteger seed);
  explicit RandomState(const Snapshot& snapshot) { restore(snapshot); }

  // RandomState([a, b, ...]). The key must not be empty, and {7} is not the seed 7.
  [[nodiscard]] static RandomState from_key(std::span<const std::uint32_t> key);

  // Also forgets the spare normal.
  void seed(AnyInteger seed);

  // restore() takes a snapshot of any dialect, unless it has an extra other than a spare normal.
  [[nodiscard]] Snapshot snapshot() const;
  void restore(const Snapshot& snapshot);
  [[nodiscard]] Engine& engine() noexcept { return engine_; }

  // On [0, 1), two words each. NumPy also calls this random_sample and rand.
  void random(std::span<double> out);
  double random();
  void uniform(std::span<double> out, double low = 0, double high = 1);
  double uniform(double low = 0, double high = 1);

  // libm. Normals come in pairs, and the second waits in the snapshot for the next call that needs
  // one, gamma and beta included. NumPy also calls standard_normal randn.
  void standard_normal(std::span<double> out);
  double standard_normal();
  void normal(std::span<double> out, double loc = 0, double scale = 1);
  double normal(double loc = 0, double scale = 1);
  void lognormal(std::span<double> out, double mean = 0, double sigma = 1);
  double lognormal(double mean = 0, double sigma = 1);

  // On [low, high), or [0, high). Types under 32 bits share words within one call, so for them
  // two calls differ from one call of twice the size.
  void randint(IntegerSpan out, AnyInteger low, AnyInteger high);
  void randint(IntegerSpan out, AnyInteger high) { randint(out, 0, high); }
  template <detail::IntegerDtype Dtype = std::int64_t>
  Dtype randint(AnyInteger low, AnyInteger high) {
    Dtype value{};
    randint(std::span(&value, 1), low, high);
    return value;
  }
  template <detail::IntegerDtype Dtype = std::int64_t>
  Dtype randint(AnyInteger high) {
    return randint<Dtype>(0, high);
  }

  // `items` is any random-access range.
  template <class Range>
  void shuffle(Range&& items) {
    detail::shuffle(engine_, items);
  }

  // permutation(out.size()).
  void permutation(std::span<std::int64_t> out);

  // Indices on [0, a). NumPy's choice from an array takes the elements at these indices.
  void choice(std::span<std::int64_t> out, AnyInteger a, bool replace = true, Probabilities p = {});
  std::int64_t choice(AnyInteger a, bool replace = true, Probabilities p = {});

  // libm, from here on.
  void standard_exponential(std::span<double> out);
  double standard_exponential();
  void exponential(std::span<double> out, double scale = 1);
  double exponential(double scale = 1);

  void standard_gamma(std::span<double> out, double shape);
  double standard_gamma(double shape);
  void gamma(std::span<double> out, double shape, double scale = 1);
  double gamma(double shape, double scale = 1);

  void beta(std::span<double> out, double a, double b);
  double beta(double a, double b);

  void poisson(std::span<std::int64_t> out, double lam = 1);
  std::int64_t poisson(double lam = 1);

  void binomial(std::span<std::int64_t> out, AnyInteger n, double p);
  std::int64_t binomial(AnyInteger n, double p);

  void chisquare(std::span<double> out, double df);
  double chisquare(double df);
  void standard_t(std::span<double> out, double df);
  double standard_t(double df);
  void weibull(std::span<double> out, double a);
  double weibull(double a);
  void laplace(std::span<double> out, double loc = 0, double scale = 1);
  double laplace(double loc = 0, double scale = 1);

  // Needs no libm.
  void triangular(std::span<double> out, double left, double mode, double right);
  double triangular(double left, double mode, double right);

  // The trials up to and including the first success, and the failures before the nth.
  void geometric(std::span<std::int64_t> out, double p);
  std::int64_t geometric(double p);
  void negative_binomial(std::span<std::int64_t> out, double n, double p);
  std::int64_t negative_binomial(double n, double p);

  // `out` takes whole rows, each as long as the list. One row is size=None.
  void multinomial(std::span<std::int64_t> out, AnyInteger n, std::span<const double> pvals);
  void dirichlet(std::span<double> out, std::span<const double> alpha);

 private:
  friend struct detail::SpareAccess;  // the Python binding shares the spare normal with NumPy

  Engine engine_;
  std::optional<double> spare_normal_;
};

// The `method` of Generator.standard_exponential.
enum class ExponentialMethod { zig, inv };

// numpy.random.Generator(numpy.random.MT19937(seed)). Like NumPy's, it has no reseeding call:
// assign a new one.
class TWISTATE_API Generator {
 public:
  // `seed` must not be negative. SeedSequence takes larger seeds, and lists.
  explicit Generator(AnyInteger seed) : Generator(SeedSequence(seed)) {}
  explicit Generator(SeedSequence seed_seq);
  explicit Generator(const Snapshot& snapshot) { restore(snapshot); }

  // Like bit_generator.state, a snapshot leaves out the seed sequence, and restore() leaves it
  // alone. restore() takes a snapshot of any dialect, unless it has an extra.
  [[nodiscard]] Snapshot snapshot() const;
  void restore(const Snapshot& snapshot);
  [[nodiscard]] Engine& engine() noexcept { return engine_; }

  // Empty in a generator that was made from a snapshot or by jumped().
  [[nodiscard]] const std::optional<SeedSequence>& seed_seq() const noexcept { return seed_seq_; }

  // Generators seeded by the seed sequence's next children. Throws if there is no seed sequence.
  [[nodiscard]] std::vector<Generator> spawn(AnyInteger n_children);

  // Generator(bit_generator.jumped(jumps)). See numpy::jumped.
  [[nodiscard]] Generator jumped(std::int64_t jumps = 1) const;

  // On [0, 1): two words for a double, one for a float.
  void random(std::span<double> out);
  void random(std::span<float> out);
  template <detail::FloatOrDouble Dtype = double>
  Dtype random() {
    Dtype value{};
    random(std::span(&value, 1));
    return value;
  }
  void uniform(std::span<double> out, double low = 0, double high = 1);
  double uniform(double low = 0, double high = 1);

  // libm, for the one value in seventy that falls on the ziggurat's edge, and for lognormal.
  void standard_normal(std::span<double> out);
  void standard_normal(std::span<float> out);
  template <detail::FloatOrDouble Dtype = double>
  Dtype standard_normal() {
    Dtype value{};
    standard_normal(std::span(&value, 1));
    return value;
  }
  void normal(std::span<double> out, double loc = 0, double scale = 1);
  double normal(double loc = 0, double scale = 1);
  void lognormal(std::span<double> out, double mean = 0, double sigma = 1);
  double lognormal(double mean = 0, double sigma = 1);

  // On [low, high), or [0, high); with `endpoint`, high is included. Types under 32 bits share
  // words within one call, so for them two calls differ from one call of twice the size.
  void integers(IntegerSpan out, AnyInteger low, AnyInteger high, bool endpoint = false);
  void integers(IntegerSpan out, AnyInteger high) { integers(out, 0, high); }
  template <detail::IntegerDtype Dtype = std::int64_t>
  Dtype integers(AnyInteger low, AnyInteger high, bool endpoint = false) {
    Dtype value{};
    integers(std::span(&value, 1), low, high, endpoint);
    return value;
  }
  template <detail::IntegerDtype Dtype = std::int64_t>
  Dtype integers(AnyInteger high) {
    return integers<Dtype>(0, high);
  }

  // `items` is any random-access range.
  template <class Range>
  void shuffle(Range&& items) {
    detail::shuffle(engine_, items);
  }

  // permutation(out.size()).
  void permutation(std::span<std::int64_t> out);

  // Indices on [0, a). NumPy's choice from an array takes the elements at these indices.
  // `shuffle` matters only without replacement and without p.
  void choice(std::span<std::int64_t> out, AnyInteger a, bool replace = true, Probabilities p = {},
              bool shuffle = true);
  std::int64_t choice(AnyInteger a, bool replace = true, Probabilities p = {});

  // libm, from here on.
  void standard_exponential(std::span<double> out,
                            ExponentialMethod method = ExponentialMethod::zig);
  void standard_exponential(std::span<float> out,
                            ExponentialMethod method = ExponentialMethod::zig);
  template <detail::FloatOrDouble Dtype = double>
  Dtype standard_exponential(ExponentialMethod method = ExponentialMethod::zig) {
    Dtype value{};
    standard_exponential(std::span(&value, 1), method);
    return value;
  }
  void exponential(std::span<double> out, double scale = 1);
  double exponential(double scale = 1);

  void standard_gamma(std::span<double> out, double shape);
  void standard_gamma(std::span<float> out, double shape);
  template <detail::FloatOrDouble Dtype = double>
  Dtype standard_gamma(double shape) {
    Dtype value{};
    standard_gamma(std::span(&value, 1), shape);
    return value;
  }
  void gamma(std::span<double> out, double shape, double scale = 1);
  double gamma(double shape, double scale = 1);

  void beta(std::span<double> out, double a, double b);
  double beta(double a, double b);

  void poisson(std::span<std::int64_t> out, double lam = 1);
  std::int64_t poisson(double lam = 1);

  void binomial(std::span<std::int64_t> out, AnyInteger n, double p);
  std::int64_t binomial(AnyInteger n, double p);

  void chisquare(std::span<double> out, double df);
  double chisquare(double df);
  void standard_t(std::span<double> out, double df);
  double standard_t(double df);
  void weibull(std::span<double> out, double a);
  double weibull(double a);
  void laplace(std::span<double> out, double loc = 0, double scale = 1);
  double laplace(double loc = 0, double scale = 1);

  // Needs no libm.
  void triangular(std::span<double> out, double left, double mode, double right);
  double triangular(double left, double mode, double right);

  // The trials up to and including the first success, and the failures before the nth.
  void geometric(std::span<std::int64_t> out, double p);
  std::int64_t geometric(double p);
  void negative_binomial(std::span<std::int64_t> out, double n, double p);
  std::int64_t negative_binomial(double n, double p);

  // `out` takes whole rows, each as long as the list. One row is size=None.
  void multinomial(std::span<std::int64_t> out, AnyInteger n, std::span<const double> pvals);
  void dirichlet(std::span<double> out, std::span<const double> alpha);

 private:
  Engine engine_;
  std::optional<SeedSequence> seed_seq_;
};

}  // namespace twistate::numpy

#endif
