// Every bulk call of every dialect, in each regime that has an algorithm of its own. A row is
//
//   ROW(generators, title, element type, values a call, our call, the peer's call)
//
// dialect_peers.py reads the rows from this file, and times the peers under the same names.
#include <array>
#include <map>
#include <numeric>

#include "cases.h"
#include "twistate/twistate.h"

namespace twistate::bench {
namespace {

// Uneven, and summing to 1. The same as in dialect_peers.py.
template <class Real = double>
std::span<const Real> weights(std::size_t count) {
  static std::map<std::size_t, std::vector<Real>> made;
  std::vector<Real>& shares = made[count];
  if (shares.empty()) {
    for (std::size_t i = 1; i <= count; ++i) shares.push_back(static_cast<Real>(i * i % 1009 + 1));
    const auto total = static_cast<Real>(std::accumulate(shares.begin(), shares.end(), 0.0));
    for (Real& share : shares) share /= total;
  }
  return shares;
}

// std::vector<bool>, which the buffer would be, holds no bools.
numpy::IntegerSpan as_bools(numpy::IntegerSpan bytes) {
  bytes.bits = 1;
  return bytes;
}

template <class Generator, auto... Options>
struct Dialect {
  template <class T, class Fill>
  void add_row(const std::string& title, std::size_t count, const Fill& fill) const {
    add<T>(name + (" " + title) + "/twistate", count, Generator(1, Options...), fill);
  }

  const char* name;
};

constexpr Dialect<pytorch::Generator> torch{"pytorch"};
constexpr Dialect<pytorch::Generator, pytorch::CpuCapability::default_> plain_torch{"pytorch"};
constexpr Dialect<numpy::RandomState> legacy{"numpy"};
constexpr Dialect<numpy::Generator> modern{"numpy-generator"};
constexpr Dialect<cpython::Random> python{"cpython"};
constexpr Dialect<r::Generator> gnu_r{"r"};
constexpr Dialect<r::Generator, SampleKind::rounding> old_r{"r"};

constexpr struct {
  template <class T, class Fill>
  void add_row(const std::string& title, std::size_t count, const Fill& fill) const {
    legacy.add_row<T>(title, count, fill);
    modern.add_row<T>(title, count, fill);
  }
} both;

using pytorch::Half, pytorch::BFloat16;
using std::int16_t, std::int32_t, std::int64_t, std::uint64_t, std::uint8_t;
constexpr std::size_t n = in_cache;
constexpr std::size_t tens = n / 10 * 10;
constexpr std::size_t few = 1024;
constexpr int64_t wide = 1'000'000'000'000;

// NOLINTNEXTLINE(bugprone-macro-parentheses): a type and a member's call
#define ROW(who, title, T, count, call, peer) \
  who.add_row<T>(title, count, [](auto& g, std::span<T> out) { g.call; })

void add_pytorch() {
  ROW(torch, "rand", float, n, rand(out), "out.uniform_()");
  ROW(torch, "rand float64", double, n, rand(out), "out.uniform_()");
  ROW(torch, "uniform_", float, n, uniform_(out, -1, 2), "out.uniform_(-1, 2)");
  ROW(torch, "randn float32", float, n, randn(out), "out.normal_()");
  ROW(torch, "randn float64", double, n, randn(out), "out.normal_()");
  ROW(torch, "normal_", float, n, normal_(out, 1, 2), "out.normal_(1, 2)");
  ROW(plain_torch, "randn float32 without AVX2", float, n, randn(out), "out.normal_()");
  ROW(torch, "randint", int64_t, n, randint(out, 1000), "out.random_(0, 1000)");
  ROW(torch, "randint int32", int32_t, n, randint(out, 1000), "out.random_(0, 1000)");
  ROW(torch, "randint wide", int64_t, n, randint(out, wide), "out.random_(0, wide)");
  ROW(torch, "random_", int64_t, n, random_(out), "out.random_()");
  ROW(torch, "random_ int32", int32_t, n, random_(out), "out.random_()");
  ROW(torch, "randperm", int64_t, n, randperm(out), "g.randperm(n, out=out)");
  ROW(torch, "randperm int32", int32_t, n, randperm(out), "g.randperm(n, out=out)");
  ROW(torch, "bernoulli", float, n, bernoulli(out, weights<float>(n)),
      "g.bernoulli(floats(n), out=out)");
  ROW(torch, "bernoulli float64", double, n, bernoulli(out, weights(n)),
      "g.bernoulli(doubles(n), out=out)");
  ROW(torch, "bernoulli_", float, n, bernoulli_(out, 0.3), "out.bernoulli_(0.3)");
  ROW(torch, "bernoulli_ uint8", uint8_t, n, bernoulli_(out, 0.3), "out.bernoulli_(0.3)");
  ROW(torch, "exponential_", float, n, exponential_(out), "out.exponential_()");
  ROW(torch, "exponential_ float64", double, n, exponential_(out), "out.exponential_()");
  ROW(torch, "multinomial of 10", int64_t, n, multinomial(out, weights<float>(10), n, true),
      "g.multinomial(floats(10), n, True, out=out)");
  ROW(torch, "multinomial of 1000", int64_t, n, multinomial(out, weights<float>(1000), n, true),
      "g.multinomial(floats(1000), n, True, out=out)");
  ROW(torch, "multinomial one a row", int64_t, few, multinomial(out, weights<float>(n), 1),
      "g.multinomial(floats(32 * n).view(n, 32), 1, out=out.view(n, 1))");
  ROW(torch, "multinomial few distinct", int64_t, few,
      multinomial(out, weights<float>(64 * few), few), "g.multinomial(floats(64 * n), n, out=out)");
  ROW(torch, "multinomial distinct", int64_t, few, multinomial(out, weights<float>(2 * few), few),
      "g.multinomial(floats(2 * n), n, out=out)");
  ROW(torch, "multinomial all", int64_t, n, multinomial(out, weights<float>(n), n),
      "g.multinomial(floats(n), n, out=out)");
  ROW(torch, "multinomial distinct float64", int64_t, few, multinomial(out, weights(2 * few), few),
      "g.multinomial(doubles(2 * n), n, out=out)");
  ROW(torch, "rand float16", Half, n, rand(out), "out.uniform_()");
  ROW(torch, "uniform_ bfloat16", BFloat16, n, uniform_(out, -1, 2), "out.uniform_(-1, 2)");
  ROW(torch, "randn float16", Half, n, randn(out), "out.normal_()");
  ROW(torch, "normal_ bfloat16", BFloat16, n, normal_(out, 1, 2), "out.normal_(1, 2)");
  ROW(torch, "bernoulli_ float16", Half, n, bernoulli_(out, 0.3), "out.bernoulli_(0.3)");
  ROW(torch, "exponential_ float16", Half, n, exponential_(out), "out.exponential_()");
  ROW(torch, "dropout_mask", float, n, dropout_mask(out, 0.1), "out.bernoulli_(0.9).div_(0.9)");
  ROW(torch, "kaiming_uniform_", float, n, kaiming_uniform_(out, {n / 64, 64}),
      "init.kaiming_uniform_(out.view(-1, 64))");
  ROW(torch, "kaiming_normal_", float, n, kaiming_normal_(out, {n / 64, 64}),
      "init.kaiming_normal_(out.view(-1, 64))");
  ROW(torch, "xavier_uniform_", float, n, xavier_uniform_(out, {n / 64, 64}),
      "init.xavier_uniform_(out.view(-1, 64))");
  ROW(torch, "xavier_normal_", float, n, xavier_normal_(out, {n / 64, 64}),
      "init.xavier_normal_(out.view(-1, 64))");
  ROW(torch, "trunc_normal_", float, n, trunc_normal_(out), "init.trunc_normal_(out)");
  ROW(torch, "trunc_normal_ float64", double, n, trunc_normal_(out), "init.trunc_normal_(out)");
  ROW(torch, "trunc_normal_ float16", Half, n, trunc_normal_(out), "init.trunc_normal_(out)");
  ROW(torch, "sampler_order", int64_t, n, sampler_order(out), "list(data.RandomSampler(range(n)))");
  ROW(torch, "dataloader_order", int64_t, n, dataloader_order(out, true),
      "list(data.RandomSampler(range(n), generator=g.default_generator))");
}

void add_numpy() {
  ROW(legacy, "random", double, n, random(out), "g.random_sample(n)");
  ROW(legacy, "randint", int64_t, n, randint(out, 1000), "g.randint(0, 1000, n)");
  ROW(legacy, "randint wide", int64_t, n, randint(out, wide), "g.randint(0, wide, n)");
  ROW(legacy, "randint int32", int32_t, n, randint(out, 1000), "g.randint(0, 1000, n, 'i4')");
  ROW(legacy, "randint int16", int16_t, n, randint(out, 1000), "g.randint(0, 1000, n, 'i2')");
  ROW(legacy, "randint uint8", uint8_t, n, randint(out, 100), "g.randint(0, 100, n, 'u1')");
  ROW(legacy, "randint bool", uint8_t, n, randint(as_bools(out), 2), "g.randint(0, 2, n, '?')");
  ROW(legacy, "normal", double, n, standard_normal(out), "g.standard_normal(n)");
  ROW(legacy, "standard_exponential", double, n, standard_exponential(out),
      "g.standard_exponential(n)");

  ROW(modern, "random", double, n, random(out), "g.random(out=out)");
  ROW(modern, "random float32", float, n, random(out), "g.random(dtype='f4', out=out)");
  ROW(modern, "integers", int64_t, n, integers(out, 1000), "g.integers(0, 1000, n)");
  ROW(modern, "integers wide", int64_t, n, integers(out, wide), "g.integers(0, wide, n)");
  ROW(modern, "integers int32", int32_t, n, integers(out, 1000), "g.integers(0, 1000, n, 'i4')");
  ROW(modern, "integers int16", int16_t, n, integers(out, 1000), "g.integers(0, 1000, n, 'i2')");
  ROW(modern, "integers uint8", uint8_t, n, integers(out, 100), "g.integers(0, 100, n, 'u1')");
  ROW(modern, "integers bool", uint8_t, n, integers(as_bools(out), 2), "g.integers(0, 2, n, '?')");
  ROW(modern, "normal", double, n, standard_normal(out), "g.standard_normal(out=out)");
  ROW(modern, "normal float32", float, n, standard_normal(out),
      "g.standard_normal(dtype='f4', out=out)");
  ROW(modern, "standard_exponential", double, n, standard_exponential(out),
      "g.standard_exponential(out=out)");
  ROW(modern, "standard_exponential float32", float, n, standard_exponential(out),
      "g.standard_exponential(dtype='f4', out=out)");
  ROW(modern, "standard_exponential inv", double, n,
      standard_exponential(out, numpy::ExponentialMethod::inv),
      "g.standard_exponential(method='inv', out=out)");
  ROW(modern, "standard_exponential inv float32", float, n,
      standard_exponential(out, numpy::ExponentialMethod::inv),
      "g.standard_exponential(dtype='f4', method='inv', out=out)");
  ROW(modern, "standard_gamma 0.5 float32", float, n, standard_gamma(out, 0.5),
      "g.standard_gamma(0.5, dtype='f4', out=out)");
  ROW(modern, "standard_gamma 2.5 float32", float, n, standard_gamma(out, 2.5),
      "g.standard_gamma(2.5, dtype='f4', out=out)");
  ROW(modern, "choice distinct sparse", int64_t, n, choice(out, 1'000'000'000, false),
      "g.choice(10**9, n, False)");

  ROW(both, "uniform", double, n, uniform(out, -1, 2), "g.uniform(-1, 2, n)");
  ROW(both, "normal scaled", double, n, normal(out, 1, 2), "g.normal(1, 2, n)");
  ROW(both, "lognormal", double, n, lognormal(out), "g.lognormal(size=n)");
  ROW(both, "exponential", double, n, exponential(out, 2), "g.exponential(2, n)");
  ROW(both, "standard_gamma 0.1", double, n, standard_gamma(out, 0.1), "g.standard_gamma(0.1, n)");
  ROW(both, "standard_gamma 0.5", double, n, standard_gamma(out, 0.5), "g.standard_gamma(0.5, n)");
  ROW(both, "standard_gamma 1", double, n, standard_gamma(out, 1), "g.standard_gamma(1, n)");
  ROW(both, "standard_gamma 2.5", double, n, standard_gamma(out, 2.5), "g.standard_gamma(2.5, n)");
  ROW(both, "gamma 100", double, n, gamma(out, 100, 2), "g.gamma(100, 2, n)");
  ROW(both, "beta 0.5 0.5", double, n, beta(out, 0.5, 0.5), "g.beta(0.5, 0.5, n)");
  ROW(both, "beta 0.5 3", double, n, beta(out, 0.5, 3), "g.beta(0.5, 3, n)");
  ROW(both, "beta 1 3", double, n, beta(out, 1, 3), "g.beta(1, 3, n)");
  ROW(both, "beta 2 5", double, n, beta(out, 2, 5), "g.beta(2, 5, n)");
  ROW(both, "poisson 0.5", int64_t, n, poisson(out, 0.5), "g.poisson(0.5, n)");
  ROW(both, "poisson 9", int64_t, n, poisson(out, 9), "g.poisson(9, n)");
  ROW(both, "poisson 100", int64_t, n, poisson(out, 100), "g.poisson(100, n)");
  ROW(both, "poisson 1e6", int64_t, n, poisson(out, 1e6), "g.poisson(1e6, n)");
  ROW(both, "binomial 1", int64_t, n, binomial(out, 1, 0.1), "g.binomial(1, 0.1, n)");
  ROW(both, "binomial 20", int64_t, n, binomial(out, 20, 0.3), "g.binomial(20, 0.3, n)");
  ROW(both, "binomial 1000", int64_t, n, binomial(out, 1000, 0.3), "g.binomial(1000, 0.3, n)");
  ROW(both, "binomial 1e8", int64_t, n, binomial(out, 100'000'000, 0.3),
      "g.binomial(10**8, 0.3, n)");
  ROW(both, "shuffle", int64_t, n, shuffle(out), "g.shuffle(out)");
  ROW(both, "permutation", int64_t, n, permutation(out), "g.permutation(n)");
  ROW(both, "choice", int64_t, n, choice(out, 1000), "g.choice(1000, n)");
  ROW(both, "choice distinct", int64_t, n, choice(out, 2 * n, false), "g.choice(2 * n, n, False)");
  ROW(both, "choice weighted of 10", int64_t, n, choice(out, 10, true, weights(10)),
      "g.choice(10, n, p=weights(10))");
  ROW(both, "choice weighted of 1000", int64_t, n, choice(out, 1000, true, weights(1000)),
      "g.choice(1000, n, p=weights(1000))");
  ROW(both, "choice weighted distinct", int64_t, few, choice(out, 2 * few, false, weights(2 * few)),
      "g.choice(2 * n, n, False, weights(2 * n))");
  ROW(both, "chisquare 1", double, n, chisquare(out, 1), "g.chisquare(1, n)");
  ROW(both, "chisquare 5", double, n, chisquare(out, 5), "g.chisquare(5, n)");
  ROW(both, "standard_t 1", double, n, standard_t(out, 1), "g.standard_t(1, n)");
  ROW(both, "standard_t 2", double, n, standard_t(out, 2), "g.standard_t(2, n)");
  ROW(both, "standard_t 5", double, n, standard_t(out, 5), "g.standard_t(5, n)");
  ROW(both, "weibull", double, n, weibull(out, 1.5), "g.weibull(1.5, n)");
  ROW(both, "laplace", double, n, laplace(out, 1, 2), "g.laplace(1, 2, n)");
  ROW(both, "triangular", double, n, triangular(out, 0, 1, 3), "g.triangular(0, 1, 3, n)");
  ROW(both, "geometric 0.5", int64_t, n, geometric(out, 0.5), "g.geometric(0.5, n)");
  ROW(both, "geometric 0.1", int64_t, n, geometric(out, 0.1), "g.geometric(0.1, n)");
  ROW(both, "negative_binomial 0.5 0.5", int64_t, n, negative_binomial(out, 0.5, 0.5),
      "g.negative_binomial(0.5, 0.5, n)");
  ROW(both, "negative_binomial 1 0.5", int64_t, n, negative_binomial(out, 1, 0.5),
      "g.negative_binomial(1, 0.5, n)");
  ROW(both, "negative_binomial 5 0.5", int64_t, n, negative_binomial(out, 5, 0.5),
      "g.negative_binomial(5, 0.5, n)");
  ROW(both, "negative_binomial 10 0.1", int64_t, n, negative_binomial(out, 10, 0.1),
      "g.negative_binomial(10, 0.1, n)");
  ROW(both, "multinomial 20", int64_t, n, multinomial(out, 20, weights(8)),
      "g.multinomial(20, weights(8), n // 8)");
  ROW(both, "multinomial 1000", int64_t, n, multinomial(out, 1000, weights(8)),
      "g.multinomial(1000, weights(8), n // 8)");
  ROW(both, "multinomial 1e6", int64_t, n, multinomial(out, 1'000'000, weights(8)),
      "g.multinomial(10**6, weights(8), n // 8)");
  ROW(both, "dirichlet even", double, n, dirichlet(out, std::array{0.5, 0.5, 0.5, 0.5}),
      "g.dirichlet([0.5, 0.5, 0.5, 0.5], n // 4)");
  ROW(both, "dirichlet above 1", double, n, dirichlet(out, std::array{2.0, 3.0, 4.0, 5.0}),
      "g.dirichlet([2.0, 3.0, 4.0, 5.0], n // 4)");
  ROW(both, "dirichlet mixed", double, n, dirichlet(out, std::array{0.3, 0.5, 1.0, 4.0}),
      "g.dirichlet([0.3, 0.5, 1.0, 4.0], n // 4)");
  ROW(modern, "dirichlet small", double, n, dirichlet(out, std::array{0.05, 0.05, 0.05, 0.05}),
      "g.dirichlet([0.05, 0.05, 0.05, 0.05], n // 4)");
}

void add_cpython() {
  ROW(python, "random", double, n, random(out), "list(starmap(g.random, repeat((), n)))");
  ROW(python, "uniform", double, n, uniform(out, -1, 2), "times(n, g.uniform, -1.0, 2.0)");
  ROW(python, "getrandbits", uint64_t, n, getrandbits(out, 20), "times(n, g.getrandbits, 20)");
  ROW(python, "getrandbits 64", uint64_t, n, getrandbits(out, 64), "times(n, g.getrandbits, 64)");
  ROW(python, "getrandbits_digits", uint8_t, n, getrandbits_digits(8 * out.size()),
      "g.getrandbits(8 * n)");
  ROW(python, "randbytes", uint8_t, n, randbytes(out), "g.randbytes(n)");
  ROW(python, "randrange", int64_t, n, randrange(out, 1000), "times(n, g.randrange, 1000)");
  ROW(python, "randint wide", int64_t, n, randint(out, 1, wide), "times(n, g.randint, 1, wide)");
  ROW(python, "gauss", double, n, gauss(out), "times(n, g.gauss, 0.0, 1.0)");
  ROW(python, "normalvariate", double, n, normalvariate(out),
      "times(n, g.normalvariate, 0.0, 1.0)");
  ROW(python, "expovariate", double, n, expovariate(out), "times(n, g.expovariate, 1.0)");
  ROW(python, "shuffle", int64_t, n, shuffle(out), "g.shuffle(out)");
  ROW(python, "sample", int64_t, n, sample(out, 2 * n), "g.sample(range(2 * n), n)");
  ROW(python, "sample sparse", int64_t, n, sample(out, wide), "g.sample(range(wide), n)");
  ROW(python, "choices", int64_t, n, choices(out, 1000), "g.choices(range(1000), k=n)");
  ROW(python, "choices weighted", int64_t, n, choices(out, 1000, weights(1000)),
      "g.choices(range(1000), weights(1000).tolist(), k=n)");
}

void add_r() {
  ROW(gnu_r, "runif", double, n, runif(out), "runif(n)");
  ROW(gnu_r, "rnorm", double, n, rnorm(out), "rnorm(n)");
  ROW(gnu_r, "rexp", double, n, rexp(out), "rexp(n)");
  ROW(gnu_r, "rgamma 0.5", double, n, rgamma(out, 0.5), "rgamma(n, 0.5)");
  ROW(gnu_r, "rgamma 2.5", double, n, rgamma(out, 2.5), "rgamma(n, 2.5)");
  ROW(gnu_r, "rgamma 100", double, n, rgamma(out, 100), "rgamma(n, 100)");
  ROW(gnu_r, "rpois 0.5", int64_t, n, rpois(out, 0.5), "rpois(n, 0.5)");
  ROW(gnu_r, "rpois 9", int64_t, n, rpois(out, 9), "rpois(n, 9)");
  ROW(gnu_r, "rpois 12", int64_t, n, rpois(out, 12), "rpois(n, 12)");
  ROW(gnu_r, "rpois 1000", int64_t, n, rpois(out, 1000), "rpois(n, 1000)");
  ROW(gnu_r, "rbinom 20", int64_t, n, rbinom(out, 20, 0.3), "rbinom(n, 20, 0.3)");
  ROW(gnu_r, "rbinom 1000", int64_t, n, rbinom(out, 1000, 0.3), "rbinom(n, 1000, 0.3)");
  ROW(gnu_r, "rbinom 1e8", int64_t, n, rbinom(out, 1e8, 0.3), "rbinom(n, 1e8, 0.3)");
  ROW(gnu_r, "rbinom 1e12", int64_t, few, rbinom(out, 1e12, 0.3), "rbinom(n, 1e12, 0.3)");
  ROW(gnu_r, "sample", int64_t, n, sample(out, 1000, true), "sample.int(1000L, n, TRUE)");
  ROW(gnu_r, "sample wide", int64_t, n, sample(out, wide, true), "sample.int(1e12, n, TRUE)");
  ROW(gnu_r, "sample all", int64_t, n, sample(out, n), "sample.int(n)");
  ROW(gnu_r, "sample few distinct", int64_t, few, sample(out, 200 * few), "sample.int(200 * n, n)");
  ROW(gnu_r, "sample sparse", int64_t, n, sample(out, 1'000'000'000), "sample.int(1e9, n)");
  ROW(old_r, "sample rounding", int64_t, n, sample(out, 1000, true), "sample.int(1000L, n, TRUE)");
  ROW(old_r, "sample all rounding", int64_t, n, sample(out, n), "sample.int(n)");
  ROW(gnu_r, "sample weighted of 10", int64_t, n, sample(out, 10, true, weights(10)),
      "sample.int(10L, n, TRUE, weights[[10]])");
  ROW(gnu_r, "sample weighted of 1000", int64_t, n, sample(out, 1000, true, weights(1000)),
      "sample.int(1000L, n, TRUE, weights[[1000]])");
  ROW(gnu_r, "sample weighted distinct", int64_t, few,
      sample(out, 2 * few, false, weights(2 * few)),
      "sample.int(2048L, n, FALSE, weights[[2048]])");
  ROW(gnu_r, "rlnorm", double, n, rlnorm(out), "rlnorm(n)");
  ROW(gnu_r, "rweibull", double, n, rweibull(out, 1.5), "rweibull(n, 1.5)");
  ROW(gnu_r, "rchisq", double, n, rchisq(out, 5), "rchisq(n, 5)");
  ROW(gnu_r, "rchisq ncp", double, n, rchisq(out, 5, 3), "rchisq(n, 5, 3)");
  ROW(gnu_r, "rt 1", double, n, rt(out, 1), "rt(n, 1)");
  ROW(gnu_r, "rt 5", double, n, rt(out, 5), "rt(n, 5)");
  ROW(gnu_r, "rbeta 2, 5", double, n, rbeta(out, 2, 5), "rbeta(n, 2, 5)");
  ROW(gnu_r, "rbeta 0.5, 0.5", double, n, rbeta(out, 0.5, 0.5), "rbeta(n, 0.5, 0.5)");
  ROW(gnu_r, "rgeom 0.3", int64_t, n, rgeom(out, 0.3), "rgeom(n, 0.3)");
  ROW(gnu_r, "rgeom 0.01", int64_t, n, rgeom(out, 0.01), "rgeom(n, 0.01)");
  ROW(gnu_r, "rnbinom 5", int64_t, n, rnbinom(out, 5, 0.5), "rnbinom(n, 5, 0.5)");
  ROW(gnu_r, "rnbinom 0.5, mu 100", int64_t, n, rnbinom(out, 0.5, r::Mu{100}),
      "rnbinom(n, 0.5, mu = 100)");
  ROW(gnu_r, "rmultinom 20", int64_t, tens, rmultinom(out, 20, weights(10)),
      "rmultinom(n / 10, 20, weights[[10]])");
  ROW(gnu_r, "rmultinom 1000", int64_t, tens, rmultinom(out, 1000, weights(10)),
      "rmultinom(n / 10, 1000, weights[[10]])");
}

}  // namespace

void add_dialect_cases() {
  add_pytorch();
  add_numpy();
  add_cpython();
  add_r();
}

}  // namespace twistate::bench
