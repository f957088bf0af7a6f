// The calls of NumPy's two generators.
#pragma once

#include "base/call_table.h"
#include "twistate/numpy.h"

namespace twistate::calls {

inline constexpr auto numpy_integers =
    dtypes<std::int64_t, std::int32_t, std::int16_t, std::int8_t, std::uint64_t, std::uint32_t,
           std::uint16_t, std::uint8_t, bool>;

// What both spell alike. `standard` are the dtypes of the calls that neither shift nor scale. For
// a kind that has such a call too, the command itself chooses between the two.
void common_numpy_rows(const auto& row, auto standard) {
  row(size_last, TWISTATE_MEMBER(random), standard, {});
  row(size_last, TWISTATE_MEMBER(standard_normal), standard, {.libm = true});
  row(size_last, TWISTATE_MEMBER(standard_gamma), standard, {.libm = true}, real("shape"));
  row(size_last, TWISTATE_MEMBER(uniform), dtypes<double>, {}, real("low", 0), real("high", 1));
  row(size_last, TWISTATE_MEMBER(normal), dtypes<double>, {.libm = true}, real("loc", 0),
      real("scale", 1));
  row(size_last, TWISTATE_MEMBER(lognormal), dtypes<double>, {.kind = "lognormal", .libm = true},
      real("mean", 0), real("sigma", 1));
  row(size_last, TWISTATE_MEMBER(exponential), dtypes<double>, {.libm = true}, real("scale", 1));
  row(size_last, TWISTATE_MEMBER(gamma), dtypes<double>, {.libm = true}, real("shape"),
      real("scale", 1));
  row(size_last, TWISTATE_MEMBER(beta), dtypes<double>, {.kind = "beta", .libm = true}, real("a"),
      real("b"));
  row(size_last, TWISTATE_MEMBER(poisson), dtypes<std::int64_t>, {.kind = "poisson"},
      real("lam", 1));
  row(size_last, TWISTATE_MEMBER(binomial), dtypes<std::int64_t>, {.kind = "binomial"}, whole("n"),
      real("p"));
  row(size_last, TWISTATE_MEMBER(chisquare), dtypes<double>, {.kind = "chi-squared", .libm = true},
      real("df"));
  row(size_last, TWISTATE_MEMBER(standard_t), dtypes<double>, {.kind = "student-t", .libm = true},
      real("df"));
  row(size_last, TWISTATE_MEMBER(weibull), dtypes<double>, {.libm = true}, real("a"));
  row(size_last, TWISTATE_MEMBER(laplace), dtypes<double>, {.kind = "laplace", .libm = true},
      real("loc", 0), real("scale", 1));
  row(size_last, TWISTATE_MEMBER(triangular), dtypes<double>, {.kind = "triangular"}, real("left"),
      real("mode"), real("right"));
  row(size_last, TWISTATE_MEMBER(geometric), dtypes<std::int64_t>, {.kind = "geometric"},
      real("p"));
  row(size_last, TWISTATE_MEMBER(negative_binomial), dtypes<std::int64_t>,
      {.kind = "negative-binomial"}, real("n"), real("p"));
  row(by_hand, TWISTATE_MEMBER(multinomial), dtypes<std::int64_t>, {}, whole("n"), reals("pvals"));
  row(by_hand, TWISTATE_MEMBER(dirichlet), dtypes<double>, {.kind = "dirichlet", .libm = true},
      reals("alpha"));
  row(by_hand, TWISTATE_MEMBER(permutation), dtypes<std::int64_t>, {.kind = "permutation"});
}

template <>
struct Table<numpy::RandomState> {
  static void rows(const auto& row) {
    common_numpy_rows(row, dtypes<double>);
    row(size_last, TWISTATE_MEMBER(standard_exponential), dtypes<double>, {.libm = true});
    row(by_hand, TWISTATE_MEMBER(randint), numpy_integers, {.kind = "integers"}, whole("low"),
        whole("high"));
  }
};

template <>
struct Table<numpy::Generator> {
  static void rows(const auto& row) {
    common_numpy_rows(row, dtypes<double, float>);
    row(by_hand, TWISTATE_MEMBER(standard_exponential), dtypes<double, float>, {.libm = true});
    row(by_hand, TWISTATE_MEMBER(integers), numpy_integers, {.kind = "integers"}, whole("low"),
        whole("high"), flag("endpoint", false));
  }
};

}  // namespace twistate::calls
