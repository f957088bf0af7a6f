// The calls of CPython's generator.
#pragma once

#include "base/call_table.h"
#include "twistate/cpython.h"

template <>
struct twistate::calls::Table<twistate::cpython::Random> {
  static void rows(const auto& row) {
    row(size_last, TWISTATE_MEMBER(random), dtypes<double>, {});
    row(size_last, TWISTATE_MEMBER(uniform), dtypes<double>, {.kind = "uniform"}, real("a"),
        real("b"));
    row(size_last, TWISTATE_MEMBER(gauss), dtypes<double>, {.kind = "normal", .libm = true},
        real("mu", 0), real("sigma", 1));
    row(size_last, TWISTATE_MEMBER(normalvariate), dtypes<double>, {}, real("mu", 0),
        real("sigma", 1));
    row(size_last, TWISTATE_MEMBER(expovariate), dtypes<double>,
        {.kind = "exponential", .libm = true}, real("lambd", 1));
    row(by_hand, TWISTATE_MEMBER(randrange), dtypes<std::int64_t, std::uint64_t>,
        {.kind = "integers"}, whole("start"), whole("stop"), whole("step", 1));
    row(by_hand, TWISTATE_MEMBER(randint), dtypes<std::int64_t, std::uint64_t>, {}, whole("a"),
        whole("b"));
    row(by_hand, TWISTATE_MEMBER(getrandbits), dtypes<std::uint64_t>, {}, whole("k"));
    row(by_hand, TWISTATE_MEMBER(randbytes), dtypes<std::uint8_t>, {});
    row(by_hand, TWISTATE_MEMBER(sample), dtypes<std::int64_t>, {.kind = "sample"},
        whole("population"));
  }
};
