// Our dialects. peers.py times the real libraries under the same names.
#include "cases.h"
#include "twistate/twistate.h"

namespace twistate::bench {
namespace {

template <class T, class Generator, class Fill>
void add_call(const std::string& work, Fill fill) {
  add<T>(work + "/twistate", in_cache, Generator(1), fill);
}

}  // namespace

void add_dialect_cases() {
  using Torch = pytorch::Generator;
  add_call<float, Torch>("pytorch rand", [](auto& g, auto out) { g.rand(out); });
  add_call<std::int64_t, Torch>("pytorch randint", [](auto& g, auto out) { g.randint(out, 1000); });
  add_call<float, Torch>("pytorch randn float32", [](auto& g, auto out) { g.randn(out); });
  add_call<double, Torch>("pytorch randn float64", [](auto& g, auto out) { g.randn(out); });

  using Legacy = numpy::RandomState;
  add_call<double, Legacy>("numpy random", [](auto& g, auto out) { g.random(out); });
  add_call<std::int64_t, Legacy>("numpy randint", [](auto& g, auto out) { g.randint(out, 1000); });
  add_call<double, Legacy>("numpy normal", [](auto& g, auto out) { g.standard_normal(out); });

  using Modern = numpy::Generator;
  add_call<double, Modern>("numpy-generator random", [](auto& g, auto out) { g.random(out); });
  add_call<std::int64_t, Modern>("numpy-generator integers",
                                 [](auto& g, auto out) { g.integers(out, 1000); });
  add_call<double, Modern>("numpy-generator normal",
                           [](auto& g, auto out) { g.standard_normal(out); });

  using Python = cpython::Random;
  add_call<double, Python>("cpython random", [](auto& g, auto out) { g.random(out); });
  add_call<std::int64_t, Python>("cpython randrange",
                                 [](auto& g, auto out) { g.randrange(out, 1000); });
  add_call<double, Python>("cpython gauss", [](auto& g, auto out) { g.gauss(out); });

  add_call<double, r::Generator>("r runif", [](auto& g, auto out) { g.runif(out); });
  add_call<std::int64_t, r::Generator>("r sample",
                                       [](auto& g, auto out) { g.sample(out, 1000, true); });
  add_call<double, r::Generator>("r rnorm", [](auto& g, auto out) { g.rnorm(out); });
}

}  // namespace twistate::bench
