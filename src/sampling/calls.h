// The calls of our own samplers. A fill of floats takes its parameters as floats.
#pragma once

#include "base/call_table.h"
#include "twistate/distributions.h"

template <>
struct twistate::calls::Table<twistate::Engine> {
  static void rows(const auto& row) {
    row(functions, TWISTATE_FILL(uniform), dtypes<double, float>,
        {.kind = "uniform", .threaded = true, .doc = "Uniform on [low, high)."}, real("low", 0),
        real("high", 1));
    row(functions, TWISTATE_FILL(normal), dtypes<double, float>,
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
    row(functions, TWISTATE_FILL(poisson), dtypes<std::int64_t>,
        {.kind = "poisson", .doc = "Poisson, for a mean from 0 to 2**52."}, real("mean"));
    row(functions, TWISTATE_FILL(binomial), dtypes<std::int64_t>,
        {.kind = "binomial", .doc = "Successes in trials of probability p."},
        whole<std::int64_t>("trials"), real("p"));
  }
};

template <>
struct twistate::calls::Table<twistate::Engine64> : Table<Engine> {};
