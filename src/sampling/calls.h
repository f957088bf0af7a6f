// The calls of our own samplers. A fill of floats takes its parameters as floats. The rows that
// are by hand have a second fill, with a parameter for each element.
#pragma once

#include "base/call_table.h"
#include "twistate/distributions.h"

template <>
struct twistate::calls::Table<twistate::Engine> {
  static void rows(const auto& row) {
    row(functions, TWISTATE_FILL(uniform), dtypes<double, float>,
        {.kind = "uniform", .threaded = true, .doc = "Uniform on [low, high)."}, real("low", 0),
        real("high", 1));
    row(by_hand, TWISTATE_FILL(normal), dtypes<double, float>,
        {.kind = "normal", .threaded = true, .doc = "Normal, by the inverse CDF."}, real("mean", 0),
        real("stddev", 1));
    row(functions, TWISTATE_FILL(exponential), dtypes<double, float>,
        {.kind = "exponential", .threaded = true, .doc = "Exponential with mean 1 / rate."},
        real("rate", 1));
    row(functions, TWISTATE_FILL(log_uniform), dtypes<double, float>,
        {.kind = "log-uniform",
         .threaded = true,
         .doc = "On [low, high), with a uniform logarithm."},
        real("low"), real("high"));
    row(functions, TWISTATE_FILL(gamma), dtypes<double>,
        {.kind = "gamma", .doc = "Gamma with mean shape * scale."}, real("shape"),
        real("scale", 1));
    row(functions, TWISTATE_FILL(beta), dtypes<double>,
        {.kind = "beta", .doc = "Beta with mean a / (a + b)."}, real("a"), real("b"));
    row(by_hand, TWISTATE_FILL(poisson), dtypes<std::int64_t>,
        {.kind = "poisson", .doc = "Poisson, for a mean from 0 to 2**52."}, real("mean"));
    row(by_hand, TWISTATE_FILL(binomial), dtypes<std::int64_t>,
        {.kind = "binomial", .doc = "Successes in trials of probability p."},
        whole<std::int64_t>("trials"), real("p"));
    row(functions, TWISTATE_FILL(geometric), dtypes<std::int64_t>,
        {.kind = "geometric", .doc = "Failures before the first success."}, real("p"));
    row(functions, TWISTATE_FILL(negative_binomial), dtypes<std::int64_t>,
        {.kind = "negative-binomial", .doc = "Failures before that many successes."},
        real("successes"), real("p"));
    row(functions, TWISTATE_FILL(lognormal), dtypes<double>,
        {.kind = "lognormal", .threaded = true, .doc = "exp(normal(mean, stddev))."},
        real("mean", 0), real("stddev", 1));
    row(functions, TWISTATE_FILL(weibull), dtypes<double>,
        {.kind = "weibull", .threaded = true, .doc = "scale * exponential() ** (1 / shape)."},
        real("shape"), real("scale", 1));
    row(functions, TWISTATE_FILL(truncated_normal), dtypes<double>,
        {.kind = "truncated-normal", .doc = "Normal, given that it lies from low to high."},
        real("low"), real("high"), real("mean", 0), real("stddev", 1));
    row(functions, TWISTATE_FILL(chi_squared), dtypes<double>,
        {.kind = "chi-squared", .doc = "Chi-squared with that many degrees of freedom."},
        real("degrees"));
    row(functions, TWISTATE_FILL(student_t), dtypes<double>,
        {.kind = "student-t", .doc = "Student's t with that many degrees of freedom."},
        real("degrees"));
  }
};

template <>
struct twistate::calls::Table<twistate::Engine64> : Table<Engine> {};
