// The table of KINDs that each dialect fills in, and the parameters as all dialects read them.
#pragma once

#include <utility>

#include "draw/sampler.h"
#include "twistate/cpython.h"
#include "twistate/numpy.h"
#include "twistate/pytorch.h"
#include "twistate/r.h"

namespace twistate::cli {

enum class Dtypes { none, float64, both };

// The KIND's parameters, with the defaults for those not given.
struct Parameters {
  double low = 0;
  double high = 1;
  double mean = 0;
  double stddev = 1;
  double rate = 1;
  double p = 0;
  double shape = 0;
  double scale = 1;
  double a = 0;
  double b = 0;
  std::int64_t trials = 0;
  std::int64_t population = 0;
  WideInteger least = 0;  // of integers
  WideInteger bound = 0;
  std::vector<double> weights{};
  bool float32 = false;
  Threads threads{};
};

template <class Generator>
struct Recipe {
  std::string_view kind;
  Dtypes dtypes;
  // The fill refers to both arguments.
  AnyFill (*make)(Generator& generator, const Parameters& parameters);
  bool uses_threads = false;
};

template <class Generator>
using Recipes = std::vector<Recipe<Generator>>;

// All but `words`, which every dialect has.
Recipes<Engine> native_recipes();
Recipes<pytorch::Generator> pytorch_recipes();
Recipes<numpy::RandomState> numpy_recipes();
Recipes<numpy::Generator> numpy_generator_recipes();
Recipes<cpython::Random> cpython_recipes();
Recipes<r::Generator> r_recipes();

}  // namespace twistate::cli
