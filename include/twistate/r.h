// R's random numbers: the values, and the `.Random.seed` afterwards, of R 4.2 with its default
// kinds, "Mersenne-Twister" and "Inversion".
//
// The output span comes first and stands for R's `n` (or `size`, in sample). A call of n values
// equals n calls of one, so a loop stands in for R's vectors of parameters. The exceptions are
// sampling without replacement, and rt and rbeta with an ncp. Parameters that R refuses, or always
// answers with NaN or NA and a warning, are an Error.
//
// runif, rexp and sample use no libm. The others follow the platform's, as R's own do.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/r.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "twistate/any_integer.h"
#include "twistate/detail/overlap.h"
#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/snapshot.h"

namespace twistate::r {

// Stands for R's named argument: rgamma(out, 2, Scale{3}) is rgamma(n, 2, scale = 3).
struct Scale {
  double value;
};

// Likewise, rnbinom(out, 2, Mu{3}) is rnbinom(n, 2, mu = 3).
struct Mu {
  double value;
};

// Holds all of its state, so generators on different threads never affect each other.
class TWISTATE_API Generator {
 public:
  explicit Generator(AnyInteger seed, SampleKind sample_kind = SampleKind::rejection) {
    set_seed(seed, sample_kind);
  }
  explicit Generator(const Snapshot& snapshot) { restore(snapshot); }

  // set.seed(seed, sample.kind =), for a seed from -2147483647 to 2147483647. As in R, the sample
  // kind stays as it was unless one is given.
  void set_seed(AnyInteger seed, std::optional<SampleKind> sample_kind = {});

  // RNGkind(sample.kind =). The stream stays where it is.
  void set_sample_kind(SampleKind sample_kind) noexcept { sample_kind_ = sample_kind; }
  [[nodiscard]] SampleKind sample_kind() const noexcept { return sample_kind_; }

  // restore() takes a snapshot of any dialect, but refuses one with a spare normal.
  [[nodiscard]] Snapshot snapshot() const;
  void restore(const Snapshot& snapshot);

  [[nodiscard]] Engine& engine() noexcept { return engine_; }

  // One word a value, and none if min equals max.
  void runif(std::span<double> out, double min = 0, double max = 1);
  double runif(double min = 0, double max = 1);

  // Two words a value, and none if sd is 0 or the mean is infinite.
  void rnorm(std::span<double> out, double mean = 0, double sd = 1);
  double rnorm(double mean = 0, double sd = 1);

  void rexp(std::span<double> out, double rate = 1);
  double rexp(double rate = 1);

  void rgamma(std::span<double> out, double shape, double rate = 1);
  void rgamma(std::span<double> out, double shape, Scale scale);
  double rgamma(double shape, double rate = 1);
  double rgamma(double shape, Scale scale);

  void rlnorm(std::span<double> out, double meanlog = 0, double sdlog = 1);
  double rlnorm(double meanlog = 0, double sdlog = 1);

  void rweibull(std::span<double> out, double shape, double scale = 1);
  double rweibull(double shape, double scale = 1);

  void rchisq(std::span<double> out, double df);
  void rchisq(std::span<double> out, double df, double ncp);
  double rchisq(double df);
  double rchisq(double df, double ncp);

  // With an ncp, even one of 0, these draw every numerator before the first denominator, as R does.
  void rt(std::span<double> out, double df);
  void rt(std::span<double> out, double df, double ncp);
  double rt(double df);
  double rt(double df, double ncp);

  void rbeta(std::span<double> out, double shape1, double shape2);
  void rbeta(std::span<double> out, double shape1, double shape2, double ncp);
  double rbeta(double shape1, double shape2);
  double rbeta(double shape1, double shape2, double ncp);

  // R gives doubles where counts outgrow its integers. The integer forms here refuse a lambda or a
  // size above 2^62; the double forms take any.
  void rpois(std::span<std::int64_t> out, double lambda);
  void rpois(std::span<double> out, double lambda);
  std::int64_t rpois(double lambda);

  // `size` must be a whole number.
  void rbinom(std::span<std::int64_t> out, double size, double prob);
  void rbinom(std::span<double> out, double size, double prob);
  std::int64_t rbinom(double size, double prob);

  // These are Poisson counts with a random mean. The integer forms refuse parameters with which
  // that could pass 2^62. The double forms give NaN for R's NA, where it overflows.
  void rgeom(std::span<std::int64_t> out, double prob);
  void rgeom(std::span<double> out, double prob);
  std::int64_t rgeom(double prob);

  void rnbinom(std::span<std::int64_t> out, double size, double prob);
  void rnbinom(std::span<std::int64_t> out, double size, Mu mu);
  void rnbinom(std::span<double> out, double size, double prob);
  void rnbinom(std::span<double> out, double size, Mu mu);
  std::int64_t rnbinom(double size, double prob);
  std::int64_t rnbinom(double size, Mu mu);

  // `out` holds R's matrix column by column: n runs of prob.size() counts. `size` is cut to a whole
  // number, at most 2^31 - 1, and `prob` need not sum to 1.
  void rmultinom(std::span<std::int64_t> out, double size, std::span<const double> prob);

  // sample.int(n, out.size(), replace, prob): numbers from 1 to n, where n is at most 4.5e15.
  // `prob` is empty, or holds n weights that need not sum to 1.
  void sample(std::span<std::int64_t> out, std::int64_t n, bool replace = false,
              std::span<const double> prob = {});
  std::int64_t sample(std::int64_t n, bool replace = false, std::span<const double> prob = {});

  // x[sample.int(length(x), length(out), replace, prob)], for spans, vectors and arrays that do not
  // overlap. Unlike in R, an `x` of one number stands for itself, not for 1:x.
  template <class Out, class Elements>
  requires requires(Out& out, const Elements& x) { out[std::size(out)] = x[std::size(x)]; }
  void sample(Out&& out, const Elements& x, bool replace = false,
              std::span<const double> prob = {}) {
    detail::require_apart("sample", out, "x", x);
    std::vector<std::int64_t> picks(std::size(out));
    sample(picks, static_cast<std::int64_t>(std::size(x)), replace, prob);
    for (std::size_t i = 0; i < picks.size(); ++i) {
      out[i] = x[static_cast<std::size_t>(picks[i] - 1)];
    }
  }

 private:
  Engine engine_;
  SampleKind sample_kind_ = SampleKind::rejection;
};

}  // namespace twistate::r

#endif
