// The calls of PyTorch's generator.
#pragma once

#include "base/call_table.h"
#include "twistate/pytorch.h"

template <>
struct twistate::calls::Table<twistate::pytorch::Generator> {
  static void rows(const auto& row) {
    using pytorch::Half, pytorch::BFloat16;
    constexpr auto reals = dtypes<float, double, Half, BFloat16>;
    constexpr auto masks = dtypes<float, double, Half, BFloat16, std::uint8_t, bool>;
    constexpr auto integers = dtypes<std::int64_t, std::int32_t>;
    row(by_hand, TWISTATE_MEMBER(rand), reals, {});
    row(by_hand, TWISTATE_MEMBER(randn), reals, {.libm = true});
    row(in_place, TWISTATE_MEMBER(uniform_), reals, {.kind = "uniform"}, real("from_", 0),
        real("to", 1));
    row(in_place, TWISTATE_MEMBER(normal_), reals, {.kind = "normal", .libm = true},
        real("mean", 0), real("std", 1));
    row(in_place, TWISTATE_MEMBER(exponential_), reals, {.kind = "exponential", .libm = true},
        real("lambd", 1));
    row(in_place, TWISTATE_MEMBER(bernoulli_), masks, {.kind = "bernoulli"}, real("p", 0.5));
    row(in_place, TWISTATE_MEMBER(dropout_mask), masks, {}, real("p", 0.5));
    row(in_place, TWISTATE_MEMBER(trunc_normal_), reals, {.libm = true}, real("mean", 0),
        real("std", 1), real("a", -2), real("b", 2));
    row(in_place, TWISTATE_MEMBER(random_), integers, {});
    row(by_hand, TWISTATE_MEMBER(randint), integers, {.kind = "integers"}, whole("low"),
        whole("high"));
    row(by_hand, TWISTATE_MEMBER(randperm), integers, {.kind = "permutation"});
    row(by_hand, TWISTATE_MEMBER(dataloader_order), dtypes<std::int64_t>, {},
        flag("own_generator", false));
    row(by_hand, TWISTATE_MEMBER(sampler_order), dtypes<std::int64_t>, {},
        flag("own_generator", false));
  }
};
