"""Records R: its refusals, branches and extreme words, and then random calls."""

import math
from collections.abc import Sequence
from typing import Any

from r_arguments import DRAWS, INT_MAX
from r_peer import R
from transcript import ArgumentMaker, Transcript

LAST_WORD = 2**32 - 1
INF = math.inf
NAN = math.nan


def make_peer() -> R:
    return R()


def record_domains(t: Transcript) -> None:
    """Refusals, and the parameters that give a constant."""
    for seed in (0, -1, INT_MAX, -INT_MAX, INT_MAX + 1, -INT_MAX - 1, 2**32 + 1):
        t.call("set_seed", seed)
    special = (-INF, -1.0, 0.0, 1.0, INF, NAN)
    for first in special:
        t.call("rexp", 2, first)
        t.call("rpois", 2, first)
        for second in special:
            for name in ("runif", "rnorm", "rgamma", "rgamma_scale"):
                t.call(name, 1, first, second)
            for name in ("rlnorm", "rweibull", "rbeta", "rchisq_ncp", "rt_ncp"):
                t.call(name, 2, first, second)
            t.call("rnbinom_mu_double", 2, first, second)
        for name in ("rchisq", "rt", "rgeom"):
            t.call(name, 2, first)
        t.call("rnbinom_double", 2, first, 0.5)
        t.call("rnbinom", 2, 3.0, first)
        for parameters in ((first, 1.0, 1.0), (1.0, first, 1.0), (0.0, 0.0, first)):
            t.call("rbeta_ncp", 2, *parameters)
        t.call("rmultinom", 2, first, [1, 2])
        t.call("rmultinom", 2, 5.0, [1.0, first, 1.0])
        t.call("rbinom", 2, first, 0.5)
        t.call("rbinom", 2, 7.0, first)
    t.call("runif", 2, -1e308, 1e308)
    t.call("rexp", 2, 5e-324)
    t.call("rbinom", 2, 2.5, 0.5)
    for name in ("rchisq", "rt", "rgeom_double"):
        t.call(name, 2, 5e-324)
    for name in ("rchisq_ncp", "rnbinom_double", "rnbinom_mu"):
        t.call(name, 2, 3.0, 5e-324)
    t.call("rnbinom_mu_double", 2, 5e-324, 3.0)
    t.call("rbeta_ncp", 2, 1.0, 1e308, 1.0)
    for trials in (-0.5, 2.7, INT_MAX + 0.5, INT_MAX + 1.0):
        t.call("rmultinom", 2, trials, [1, 2, 3])
    for shares in ([], [0, 0], [3], [0, 1, 0], [1e308, 1e308], [1.0, 1e-30, 1e-30], [5e-324] * 3):
        t.call("rmultinom", 2, 5.0, shares)
    for size, n in ((0, 0), (1, 0), (0, -1), (3, 2), (1, 45 * 10**14), (1, 45 * 10**14 + 1)):
        t.call("sample", size, n, 0, [])
        t.call("sample", size, n, 1, [])
    for prob in ([1, 2], [0, 0, 0], [0, 1, 0], [1, -1, 1], [1.0, NAN, 1.0], [1.0, INF, 1.0]):
        t.call("sample", 2, 3, 0, prob)
        t.call("sample", 2, 3, 1, prob)
    t.call("sample", 3, 3, 0, [1e308, 1e308, 1.0])


def record_branches(t: Transcript) -> None:
    """Both sides of each threshold, with enough values to reach the rare tests."""
    for shape in (1e-300, 0.5, 0.999, 1.0, 3.686, 3.687, 13.022, 13.023, 1e300):
        t.call("rgamma", 4000, shape, 3.0)
    for mean in (1e-300, 9.999, 10.0, 11.2, 40.0, 2.0**31, 2.0**62):
        t.call("rpois", 4000, mean)
    t.call("rpois_double", 100, 1e300)
    for trials, prob in ((59, 0.5), (60, 0.5), (61, 0.51), (200, 0.4), (1000, 0.7), (10**6, 3e-5)):
        t.call("rbinom", 4000, float(trials), prob)
    for size in (INT_MAX - 1.0, float(INT_MAX), 1e12, 2.0**53, 2.0**62):
        for prob in (1e-30, 2 / size, 99 / size, 5000 / size, 0.5, 0.995, 1 - 99 / size):
            t.call("rbinom", 100, size, prob)
    t.call("rbinom_double", 20, 1e300, 0.3)
    for prob in (8e-8, 1e-7, 0.3, 1 - 1e-7):  # around the width from which a guess is trusted
        t.call("rbinom", 3000, 1e12, prob)
    t.call("sample", 3000, 90, 1, [i * i % 7 for i in range(90)])
    t.call("sample", 300, 350, 0, [i * i % 11 for i in range(350)])
    t.call("sample", 90, 90, 0, [0.5**i for i in range(90)])  # shares below the sums' rounding


# Each branch of the calls that are built on other variates, and the parameters that overflow.
COMPOUND_BRANCHES: dict[str, list[Sequence[Any]]] = {
    "rlnorm": [(0.0, 1.0), (0.0, 400.0)],
    "rweibull": [(shape, 3.0) for shape in (5e-324, 2e-3, 0.5, 1.0, 2.0, 1e300)],
    "rchisq": [(1.0,), (2.0,), (10.0,), (30.0,)],
    "rchisq_ncp": [(0.0, 3.0), (1.0, 19.99), (5.0, 20.0), (5.0, 0.0), (1.0, 1e300)],
    "rt": [(0.01,), (1.0,), (2.0,), (10.0,), (30.0,), (INF,)],
    "rt_ncp": [(1.0, 0.0), (5.0, -2.0)],
    "rbeta": [
        *((2.0, 5.0), (5.0, 2.0), (1.001, 1.001), (1e200, 1e200), (1e308, 1e308), (2.0, 1e308)),
        *((1.0, 1.0), (0.5, 3.0), (3.0, 0.5), (1e-3, 2e-3), (5e-324, 1.0), (1e308, 0.5)),
        (0.0, 0.0),
    ],
    "rbeta_ncp": [(2.0, 5.0, 3.0), (1e-3, 1e-3, 0.0)],
    "rgeom": [(1.0,), (0.5,), (0.1,), (1e-3,), (1e-10,), (1e-17,)],
    "rgeom_quiet": [(1e-308,)],
    "rnbinom": [(1e-3, 0.5), (0.5, 0.05), (3.0, 0.5), (10.0, 0.5), (50.0, 0.01), (3.0, 1e-10)],
    "rnbinom_quiet": [(2.0, 1e-308)],
    "rnbinom_mu": [(0.5, 3.0), (5.0, 10.0), (1e12, 9.9999999), (INF, 4.0), (INF, 1e12)],
    "rmultinom": [
        (1.0, [1, 2, 3]),
        (20.0, [1, 0, 7, 2, 0]),
        (150.0, [1, 1, 1, 1]),
        (3000.0, [7, 2, 1]),
        (1e9, [0.3, 1e-9, 0.6, 0.1]),
        (float(INT_MAX), [1e-9, 1.0, 1.0]),
    ],
}


def record_compound_branches(t: Transcript) -> None:
    for name, branches in COMPOUND_BRANCHES.items():
        for parameters in branches:
            t.call(name, max(2000, t.values_per_call), *parameters)
    t.call("rt_ncp_each", 9, 3.0, 1.0)
    t.call("rbeta_ncp_each", 9, 2.0, 3.0, 1.0)
    t.script(2**31, 0)  # a normal of 0, over a chi-squared of 0
    t.call("rt_quiet", 2, 1e-300)
    t.script(LAST_WORD, LAST_WORD)  # an infinite normal
    t.call("rnbinom_quiet", 2, 3.0, 0.5)
    t.script(LAST_WORD, LAST_WORD)
    t.call("rchisq_ncp_quiet", 2, 3.0, 40.0)


def record_extreme_words(t: Transcript) -> None:
    calls: list[tuple[Any, ...]] = [
        ("runif", 9, 0.0, 1.0),
        ("rnorm", 9, 0.0, 1.0),
        ("rnorm_each", 9, 0.0, 1.0),
        ("rexp", 9, 1.0),
        ("rgamma", 4, 1.0, 1.0),
        ("rpois", 9, 9.9),
        ("rpois_double", 4, 10.0),
        ("rbinom", 9, 2e9, 1.45e-8),
        ("rbinom", 4, 60.0, 0.5),
        ("rbinom", 9, 3e9, 1e-9),
        ("rbinom", 9, 3e9, 0.999),
        ("rbinom", 12, 3e9, 0.3),
        ("rbinom", 12, 1e12, 1e-7),
        ("rlnorm", 9, 0.0, 1.0),
        ("rweibull", 40, 2.0, 1.0),
        ("rt", 40, 3.0),
        ("rbeta", 40, 2.0, 5.0),
        ("rbeta", 40, 0.5, 0.01),
        ("rgeom", 40, 0.3),
        ("rmultinom", 4, 100.0, [1, 5, 4]),
    ]
    tail_edge = int(0.075 * 2**32)
    for words in (
        (0, 0, 1, 0, 2, 2**31, 2**31 + 1, 2**31 - 1, 2**30, 0, 0, LAST_WORD),
        (LAST_WORD, 0, LAST_WORD, LAST_WORD - 99, LAST_WORD, LAST_WORD),
        [
            w
            for step in (-32, 0, 32)
            for w in (tail_edge + step, 7, LAST_WORD - tail_edge + step, 7)
        ],
    ):
        for call in calls:
            t.script(*words)
            t.call(*call)
    for prob in (1e-8, 1.1e-8, 1.2e-8):  # masses whose rounded sum may fall short of the uniform
        t.script(LAST_WORD)
        t.call("rbinom", 2, 2e9, prob)
    t.script(2**31)  # the rounding of the masses decides between 6 and 7
    t.call("rpois", 1, 6.6696370745497715)
    t.script(4027286465)  # R's search runs up against the size, and stays there
    t.call("rbinom", 1, 3e9, 0.995)


def record_samples(t: Transcript) -> None:
    for bits in (0, 1, 15, 16, 31, 32, 47, 48):
        for n in (2**bits, 2**bits + 1):
            t.call("sample", 20, n, 1, [])
    for n in (INT_MAX, 2**49 + 1, 2**49 + 2, 2**50 + 2, 2**50 + 3, 2**51 + 5, 2**51 + 6):
        t.call("sample", 20, n, 1, [])
    for size, n in ((1, 1), (2, 2), (700, 700), (700, 90_000), (9000, 10**7), (9000, 10**7 + 1)):
        t.call("sample", size, n, 0, [])
    for count in (200, 201):
        t.call("sample", 300, count, 1, [1] * count)
    t.call("sample", 33, 33, 0, [1] * 33)
    t.call("sample", 1, 201, 0, [1] * 201)
    t.script(*[0] * 300)
    t.call("sample", 3, 2 * 10**7, 0, [])
    for size, n, prob in ((2, 2**40, []), (2, 7, []), (2, 4, [1, 0, 2, 0])):
        t.script(*[LAST_WORD] * 4)
        t.call("sample", size, n, 1, prob)


def record(t: Transcript) -> None:
    record_domains(t)
    record_branches(t)
    record_compound_branches(t)
    record_extreme_words(t)
    reseeds: dict[str, ArgumentMaker] = {
        "set_seed": lambda rng, _: [rng.randint(-INT_MAX, INT_MAX)]
    }
    samples = {name: maker for name, maker in DRAWS.items() if name.startswith("sample")}
    for rounding, draws in ((0, DRAWS), (1, samples)):
        t.call("set_rounding", rounding)
        record_samples(t)
        if t.values_per_call:
            t.call("sample", 5_000_001, 10**7 + 1, 0, [])  # over half of n, so pooled after all
        t.mix({f"rounding_{name}" if rounding else name: draws[name] for name in draws}, reseeds)
