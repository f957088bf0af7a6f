// The calls of R's generator.
#pragma once

#include "base/call_table.h"
#include "twistate/r.h"

template <>
struct twistate::calls::Table<twistate::r::Generator> {
  static void rows(const auto& row) {
    row(size_first, TWISTATE_MEMBER(runif), dtypes<double>, {.kind = "uniform"}, real("min", 0),
        real("max", 1));
    row(size_first, TWISTATE_MEMBER(rnorm), dtypes<double>, {.kind = "normal", .libm = true},
        real("mean", 0), real("sd", 1));
    row(size_first, TWISTATE_MEMBER(rexp), dtypes<double>, {.kind = "exponential"},
        real("rate", 1));
    row(size_first, TWISTATE_MEMBER(rpois), dtypes<std::int64_t, double>, {.kind = "poisson"},
        real("lambda_"));
    row(size_first, TWISTATE_MEMBER(rbinom), dtypes<std::int64_t, double>, {.kind = "binomial"},
        real("size"), real("prob"));
    row(by_hand, TWISTATE_MEMBER(rgamma), dtypes<double>, {.libm = true}, real("shape"),
        real("rate", 1));
    row(size_first, TWISTATE_MEMBER(rlnorm), dtypes<double>, {.kind = "lognormal", .libm = true},
        real("meanlog", 0), real("sdlog", 1));
    row(size_first, TWISTATE_MEMBER(rweibull), dtypes<double>, {.kind = "weibull", .libm = true},
        real("shape"), real("scale", 1));
    row(size_first, TWISTATE_MEMBER(rgeom), dtypes<std::int64_t, double>, {.kind = "geometric"},
        real("prob"));
    row(by_hand, TWISTATE_MEMBER(rbeta), dtypes<double>, {.kind = "beta", .libm = true},
        real("shape1"), real("shape2"));
    row(by_hand, TWISTATE_MEMBER(rchisq), dtypes<double>, {.kind = "chi-squared", .libm = true},
        real("df"));
    row(by_hand, TWISTATE_MEMBER(rt), dtypes<double>, {.kind = "student-t", .libm = true},
        real("df"));
    row(by_hand, TWISTATE_MEMBER(rnbinom), dtypes<std::int64_t, double>,
        {.kind = "negative-binomial"}, real("size"), real("prob"));
    row(by_hand, TWISTATE_MEMBER(rmultinom), dtypes<std::int64_t>, {.kind = "multinomial"},
        real("size"), reals("prob"));
  }
};
