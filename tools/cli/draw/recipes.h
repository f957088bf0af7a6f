// How each dialect draws each KIND: by the row of its table of calls that names the KIND, or else
// by a recipe that is written by hand.
#pragma once

#include "draw/sampler.h"
#include "twistate/cpython.h"
#include "twistate/numpy.h"
#include "twistate/pytorch.h"
#include "twistate/r.h"
#include "twistate/shuffle.h"

namespace twistate::cli {

using AnyGenerator = std::variant<Engine, Engine64, pytorch::Generator, numpy::RandomState,
                                  numpy::Generator, cpython::Random, r::Generator>;

using Number = std::variant<double, WideInteger, std::vector<double>>;

struct Parameters {
  std::vector<Number> numbers;                // in the order of the KIND's options
  std::optional<WeightTable> weight_table{};  // for our own choice
  std::optional<MultivariateNormal> multivariate_normal{};
  bool float32 = false;
  Threads threads{};

  [[nodiscard]] WideInteger whole(std::size_t i) const {
    return std::get<WideInteger>(numbers.at(i));
  }
  [[nodiscard]] double real(std::size_t i) const {
    const double* real = std::get_if<double>(&numbers.at(i));
    return real != nullptr ? *real : static_cast<double>(whole(i));
  }
  [[nodiscard]] const std::vector<double>& list(std::size_t i) const {
    return std::get<std::vector<double>>(numbers.at(i));
  }
};

template <class Value>
using Draw = void (*)(AnyGenerator&, std::span<Value>, const Parameters&);

// What --dtype may be.
enum class Precision { none, float64, both };

struct Recipe {
  std::string_view kind;
  Precision precision;
  ForAnyValue<Draw> usual;
  ForAnyValue<Draw> other;  // for float32, or for integers beyond int64
  bool uses_threads = false;
  std::vector<Number> defaults{};  // of the call's parameters that follow the KIND's options
  Draw<pytorch::Half> float16 = nullptr;
  Draw<pytorch::BFloat16> bfloat16 = nullptr;
};

// `words` is among those of an engine.
std::vector<Recipe> recipes_for(const AnyGenerator& generator);

}  // namespace twistate::cli
