// The contents of twistate::libstdcxx and of twistate::libcxx. Each class has the interface of its
// namesake in std, and also `fill`, `to_json` and `from_json`: see distribution.h.

// Inherited constructors deduce nothing, hence the guides.
#define TWISTATE_CLASS(name, Law, Default, Deduced)                                                \
  template <class T = Default>                                                                     \
  class name : public detail::standard::Distribution<name<T>,                                      \
                                                     detail::standard::Law<TWISTATE_LIBRARY, T>> { \
   public:                                                                                         \
    using name::Distribution::Distribution;                                                        \
  };                                                                                               \
  template <class First, class... Rest>                                                            \
  name(First, Rest...)->name<typename detail::standard::ResultFor<First, Deduced>::type>

TWISTATE_CLASS(uniform_int_distribution, UniformInt, int, First);
TWISTATE_CLASS(binomial_distribution, Binomial, int, First);
TWISTATE_CLASS(negative_binomial_distribution, NegativeBinomial, int, First);
TWISTATE_CLASS(geometric_distribution, Geometric, int, int);
TWISTATE_CLASS(poisson_distribution, Poisson, int, int);
TWISTATE_CLASS(discrete_distribution, Discrete, int, int);
TWISTATE_CLASS(uniform_real_distribution, UniformReal, double, First);
TWISTATE_CLASS(exponential_distribution, Exponential, double, First);
TWISTATE_CLASS(gamma_distribution, Gamma, double, First);
TWISTATE_CLASS(weibull_distribution, Weibull, double, First);
TWISTATE_CLASS(extreme_value_distribution, ExtremeValue, double, First);
TWISTATE_CLASS(normal_distribution, Normal, double, First);
TWISTATE_CLASS(lognormal_distribution, Lognormal, double, First);
TWISTATE_CLASS(chi_squared_distribution, ChiSquared, double, First);
TWISTATE_CLASS(cauchy_distribution, Cauchy, double, First);
TWISTATE_CLASS(fisher_f_distribution, FisherF, double, First);
TWISTATE_CLASS(student_t_distribution, StudentT, double, First);
TWISTATE_CLASS(piecewise_constant_distribution, PiecewiseConstant, double, double);
TWISTATE_CLASS(piecewise_linear_distribution, PiecewiseLinear, double, double);
#undef TWISTATE_CLASS

discrete_distribution(std::initializer_list<double>)->discrete_distribution<>;
template <class T, class Weigh>
piecewise_constant_distribution(std::initializer_list<T>, Weigh)
    -> piecewise_constant_distribution<T>;
template <class Count, class T, class Weigh>
piecewise_constant_distribution(Count, T, T, Weigh) -> piecewise_constant_distribution<T>;
template <class T, class Weigh>
piecewise_linear_distribution(std::initializer_list<T>, Weigh) -> piecewise_linear_distribution<T>;
template <class Count, class T, class Weigh>
piecewise_linear_distribution(Count, T, T, Weigh) -> piecewise_linear_distribution<T>;

class bernoulli_distribution
    : public detail::standard::Distribution<bernoulli_distribution,
                                            detail::standard::Bernoulli<TWISTATE_LIBRARY>> {
 public:
  using Distribution::Distribution;
};

template <class Real, std::size_t Bits, class Generator>
Real generate_canonical(Generator& generator) {
  auto&& rng = detail::standard::adapt(generator);
  return detail::standard::generate_canonical<TWISTATE_LIBRARY, Real, Bits>(rng);
}

// `Generator&` is more special than std's `Generator&&`, so an unqualified call that also finds
// std's through its iterators chooses these.
template <class Iterator, class Generator>
void shuffle(Iterator first, Iterator last, Generator& generator) {
  auto&& rng = detail::standard::adapt(generator);
  detail::standard::shuffle<TWISTATE_LIBRARY>(first, last, rng);
}

// Throws Error if `count` is negative.
template <class Iterator, class Output, class Count, class Generator>
Output sample(Iterator first, Iterator last, Output out, Count count, Generator& generator) {
  auto&& rng = detail::standard::adapt(generator);
  return detail::standard::sample<TWISTATE_LIBRARY>(first, last, out, count, rng);
}

// For temporary generators. The parentheses keep out the caller's functions of the same name.
template <class Iterator, class Generator>
void shuffle(Iterator first, Iterator last, Generator&& generator) {
  (shuffle)(first, last, generator);
}

template <class Iterator, class Output, class Count, class Generator>
Output sample(Iterator first, Iterator last, Output out, Count count, Generator&& generator) {
  return (sample)(first, last, out, count, generator);
}
