"""The calls that NumPy's RandomState and Generator share.

A sampler's first argument is its size. A negative size stands for that many calls with size=None.
The size of multinomial and dirichlet counts rows.
"""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from transcript import ArgumentMaker, PeerState, Refused, Transcript

DTYPES = ("bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
INF, NAN = math.inf, math.nan
ONES = 0xFFFFFFFF
HALF = (0x80000000, 0)  # the two words of the uniform 0.5
LARGEST_LAM = 2.0**63 - math.sqrt(2.0**63) * 10
LONG_RUN = 30_000  # enough values to reach the branches that one attempt in a thousand takes


class NumpyPeer:
    """Runs `name` as the method of that name here, or else as the sampler of `generator`."""

    version = f"NumPy {np.__version__}"
    generator: Any

    def call(self, name: str, *args: Any) -> Any:
        method, *dtype = name.split(".")
        try:
            with np.errstate(all="ignore"):
                if hasattr(self, method):
                    return getattr(self, method)(*args, *dtype)
                return self.sample(method, *args, **({"dtype": dtype[0]} if dtype else {}))
        except (ValueError, OverflowError) as error:
            raise Refused from error

    def sample(self, sampler: str, size: int, /, *args: Any, **options: Any) -> NDArray[Any]:
        draw = getattr(self.generator, sampler)
        if size < 0:
            values = np.array([draw(*args, **options) for _ in range(-size)], options.get("dtype"))
        else:
            values = draw(*args, size=size, **options)
        # The sign of a NaN depends on the CPU.
        return np.where(np.isnan(values), NAN, values) if values.dtype.kind == "f" else values

    def shuffle(self, size: int) -> list[int]:
        items = list(range(size))
        self.generator.shuffle(items)
        return items

    def permutation(self, size: int) -> Any:
        return self.generator.permutation(size)

    def choice(self, size: int, a: int, p: list[float] | None, replace: str) -> Any:
        return self.sample("choice", size, a, replace=replace == "replace", p=p)

    def weighted_choice(self, size: int, a: int, modulus: int, replace: str) -> Any:
        """Weights come from a formula, which keeps the transcript short."""
        weights = np.arange(1, a + 1) ** 2 % modulus
        return self.choice(size, a, list(weights / weights.sum()), replace)


def state_of(state: dict[str, Any]) -> PeerState:
    spare = state["gauss"] if state.get("has_gauss") else None
    return PeerState(state["state"]["key"], state["state"]["pos"], spare)


def numpy_state(key: list[int], position: int) -> Any:
    return {"bit_generator": "MT19937", "state": {"key": np.array(key, "u4"), "pos": position}}


def magnitude(rng: random.Random, low: float, high: float) -> float:
    """Between two powers of ten."""
    return math.pow(10, rng.uniform(low, high))


def sampler(parameters: Callable[[random.Random], Sequence[Any]] = lambda _: ()) -> ArgumentMaker:
    def arguments(rng: random.Random, size: int) -> Sequence[Any]:
        return (-size if size < 40 and rng.random() < 0.5 else size, *parameters(rng))

    return arguments


def limits(dtype: str) -> tuple[int, int]:
    return (0, 1) if dtype == "bool" else (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))


def bounds(rng: random.Random, dtype: str) -> tuple[int, int]:
    """A range of any bit length, often at or beside a power of two."""
    least, most = limits(dtype)
    bits = rng.randint(1, (most - least).bit_length())
    width = rng.choice((rng.randint(1, 2**bits), 2**bits, 2**bits - 1, 2 ** (bits - 1) + 1))
    low = rng.randint(least, most + 1 - width)
    return low, low + width


def gamma_shape(rng: random.Random) -> float:
    return rng.choice((rng.random(), 1 + rng.random(), magnitude(rng, -4, 6), 1.0))


def beta_shapes(rng: random.Random) -> tuple[float, float]:
    low, high = rng.choice(((-2, 0), (-4, -2), (-1, 1), (-3, 5), (-104, -102)))
    return magnitude(rng, low, high), magnitude(rng, low, high)


def poisson_mean(rng: random.Random) -> tuple[float]:
    return (magnitude(rng, *rng.choice(((-2, 1), (1, 2), (2, 18.9)))),)


def binomial_parameters(rng: random.Random) -> tuple[int, float]:
    n = int(magnitude(rng, *rng.choice(((0, 2), (2, 4), (4, 18.9)))))
    p = rng.choice((rng.random(), min(1, rng.uniform(0, 60) / n)))
    return n, rng.choice((p, 1 - p))


def location_and_scale(rng: random.Random) -> tuple[float, float]:
    return rng.uniform(-9, 9), magnitude(rng, -2, 1)


def population(rng: random.Random, size: int) -> int:
    return size + rng.choice((1, rng.randint(1, 3 * size + 1)))


def success_chance(rng: random.Random) -> float:
    return rng.choice((1 - rng.random(), magnitude(rng, -3, 0), magnitude(rng, -19, 0)))


def multinomial_arguments(rng: random.Random, size: int) -> tuple[int, int, list[float]]:
    weights = [rng.choice((0, 1, 9, 999)) * rng.random() for _ in range(rng.randint(1, 6))]
    total = sum(weights) * rng.choice((1, 1.25)) or 1
    return size, binomial_parameters(rng)[0], [weight / total for weight in weights]


def dirichlet_arguments(rng: random.Random, size: int) -> tuple[int, list[float]]:
    length = rng.randint(1, 6)
    mixed = [gamma_shape(rng) for _ in range(length)]
    small = [magnitude(rng, -4, -1) for _ in range(length)]
    return size, rng.choice((mixed, mixed[:1] * length, small))


DRAWS: dict[str, ArgumentMaker] = {
    "random": sampler(),
    "uniform": sampler(lambda rng: sorted(rng.uniform(-99, 99) for _ in range(2))),
    "standard_normal": sampler(),
    "normal": sampler(location_and_scale),
    "lognormal": sampler(location_and_scale),
    "shuffle": lambda _, size: (size,),
    "permutation": lambda _, size: (size,),
    "choice.replace": sampler(lambda rng: (rng.randint(1, 2 ** rng.randint(1, 63)), None)),
    "choice.distinct": lambda rng, size: (size, population(rng, size), None),
    "weighted_choice.replace": sampler(lambda rng: (rng.randint(1, 999), rng.randint(2, 99))),
    "weighted_choice.distinct": lambda rng, size: (
        size,
        2 * population(rng, size),
        rng.choice((2, 7, 1009)),
    ),
    "standard_exponential": sampler(),
    "exponential": sampler(lambda rng: (magnitude(rng, -3, 3),)),
    "standard_gamma": sampler(lambda rng: (gamma_shape(rng),)),
    "gamma": sampler(lambda rng: (gamma_shape(rng), magnitude(rng, -3, 3))),
    "beta": sampler(beta_shapes),
    "poisson": sampler(poisson_mean),
    "binomial": sampler(binomial_parameters),
    "chisquare": sampler(lambda rng: (2 * gamma_shape(rng),)),
    "standard_t": sampler(lambda rng: (2 * gamma_shape(rng),)),
    "weibull": sampler(lambda rng: (magnitude(rng, -3, 3),)),
    "laplace": sampler(location_and_scale),
    "triangular": sampler(lambda rng: sorted(rng.uniform(-99, 99) for _ in range(3))),
    "geometric": sampler(lambda rng: (success_chance(rng),)),
    "negative_binomial": sampler(lambda rng: (gamma_shape(rng), success_chance(rng))),
    "multinomial": multinomial_arguments,
    "dirichlet": dirichlet_arguments,
}

# Parameters for each branch of these samplers, ours and NumPy's. Each gets a long run of its own.
BRANCHES: dict[str, list[Sequence[Any]]] = {
    "chisquare": [(1.0,), (2.0,), (5.0,)],
    "standard_t": [(0.01,), (1.0,), (2.0,), (2.1,), (30.0,)],
    "weibull": [(0.0,), (0.004,), (0.5,), (1.0,), (1.5,), (1e9,)],
    "laplace": [(1.0, 3.0)],
    "triangular": [(-1.0, 0.5, 3.0), (1.0, 1.0, 2.0), (1.0, 2.0, 2.0)],
    "geometric": [(p,) for p in (1.0, 0.9, 1 / 3, math.nextafter(1 / 3, 0), 1e-4, 1e-13, 2e-19)],
    "negative_binomial": [
        *((n, p) for n in (0.002, 0.5, 1.0, 5.0) for p in (1.0, 0.5, 0.05)),
        (1e6, 0.001),
        (0.01, 2e-19),  # some means are beyond 2^63
    ],
    "multinomial": [
        *((n, [0.125, 0.0, 0.625, 0.25]) for n in (0, 1, 20, 200, 1000, 10**6, 2**63 - 1)),
        (90, [0.3, 0.7 + 5e-13, 0.0, 0.5]),  # the second share of the rest is above 1
        (10**17, [1e-16, 0.5, 0.5]),
        (300, [0.25, 0.75]),
    ],
    "dirichlet": [
        ([0.5] * 3,),
        ([1.0] * 3,),
        ([2.0, 3.0],),
        ([0.25, 1.0, 4.0],),
        ([0.0, 0.5],),
        ([0.1, 0.001],),
        # Generator breaks sticks for these: by Johnk's method, by gammas, and by coin flips.
        ([0.05, 0.03, 0.001],),
        ([0.001, 0.002],),
        ([0.0625] * 20,),
        ([0.0, 0.05, 0.02, 0.0, 0.0],),
        ([1e-110, 2e-110],),
    ],
}


def record_branches(t: Transcript) -> None:
    for name, branches in BRANCHES.items():
        for parameters in branches:
            t.call(name, max(3001, t.values_per_call), *parameters)


def record_parameter_edges(t: Transcript) -> None:
    for value in (0.0, -0.0, -1.0, 5e-324, INF, NAN):
        for name in ("normal", "lognormal", "gamma", "beta", "uniform"):
            t.call(name, 9, 0.5, value)
        for name in ("gamma", "beta", "uniform"):
            t.call(name, -2, value, 0.0 if name == "uniform" else 2.0)
        for name in ("exponential", "standard_gamma", "poisson"):
            t.call(name, 9, value)
        t.call("binomial", 3, 5, value)
    for name in ("normal", "lognormal", "gamma", "beta"):
        t.call(name, 0, 1.0, -1.0)
        t.call(name, -1, 1.0, -1.0)
        t.call(name, -3, 1.5, 2.0)
    for name in ("exponential", "standard_gamma", "poisson"):
        t.call(name, -1, -1.0)
        t.call(name, -3, 2.5)
    t.call("binomial", -3, 20, 0.3)
    t.call("uniform", 9, -1e308, 1e308)
    t.call("uniform", 9, 0.0, -0.0)
    for shapes in ((1.0, 1.0), (1e-3, 2e-3), (1e-110, 2e-110), (1e-110, 0.5), (1.0, 1.5)):
        t.call("beta", 300, *shapes)
    for shapes in ((0.5, 0.7), (0.5, 3.0), (1.1, 0.9), (4.0, 1.0), (1.1, 5.0)):
        t.call("beta", 3001, *shapes)
    for shape in (1e-3, 0.5, 1.0, 1.01, 40.0):
        t.call("standard_gamma", 3000, shape)
    for lam in (9.999, 10.0, 1e3, LARGEST_LAM, math.nextafter(LARGEST_LAM, INF)):
        t.call("poisson", LONG_RUN, lam)
    for n in (0, -1, 1, 60, 61, 400, 10**6, 2**63 - 1, 2**63):
        t.call("binomial", LONG_RUN, n, 0.5)
    t.call("binomial", 10 * LONG_RUN, 300, 0.4)  # where the two APIs' corrections disagree
    for n, p in ((9, 1.0), (9, 1.5), (50, 0.9), (900, 0.9), (10**17, 1e-16), (2**63 - 1, 1e-17)):
        t.call("binomial", LONG_RUN, n, p)


def record_derived_edges(t: Transcript) -> None:
    for value in (0.0, -0.0, -1.0, 5e-324, INF, NAN):
        for name in ("chisquare", "standard_t", "weibull", "geometric"):
            t.call(name, 300, value)
        for name in ("laplace", "negative_binomial"):
            t.call(name, 300, 0.5, value)
            t.call(name, -2, value, 1.0)
        t.call("triangular", 9, 0.0, value, 1.0)
        t.call("triangular", -2, 0.0, 0.0, value)
        t.call("multinomial", 2, 5, [0.5, value])
        t.call("dirichlet", 300, [0.5, value])
        t.call("dirichlet", 2, [value, value])
    for name in ("chisquare", "standard_t", "weibull", "geometric"):
        t.call(name, 0, -1.0)
        t.call(name, -1, -1.0)
        t.call(name, -3, 0.25)
    t.call("geometric", -3, 0.5)
    t.call("geometric", 1, 1.5)
    for n, p in ((2.0, 1.5), (3.0, 0.0), (1.0, 1.2e-18), (1.0, 1.1e-18)):
        t.call("negative_binomial", 9, n, p)
    for n, pvals in ((5, []), (5, [0.25]), (-1, [1.0]), (2**63, [1.0]), (5, [0.5, 0.5, 1.0])):
        t.call("multinomial", 2, n, pvals)
    t.call("multinomial", 0, 5, [0.5, 0.5 + 2e-12, 0.0])
    for alpha in ([], [0.05], [0.05, NAN], [0.05, -0.0], [0.0] + [0.0625] * 17):
        t.call("dirichlet", 2, alpha)


def record_choice_edges(t: Transcript) -> None:
    for name in ("choice.replace", "choice.distinct"):
        for size, a in ((0, 0), (0, -1), (0, 9), (1, 0), (-3, 1), (-3, 9), (9, 9), (10, 9)):
            t.call(name, size, a, None)
        for p in ([0.0, 1.0], [0.5, 0.5], [1.5, -0.5], [NAN, 1.0], [INF, 0.0], [1.0], []):
            t.call(name, 2, 2, p)
        t.call(name, 0, 0, [])
        t.call(name, -5, 3, [0.25, 0.0, 0.75])
        for excess in (2**-26, 2**-26 + 2**-52, -(2**-26), -(2**-26) - 2**-52):
            t.call(name, 2, 2, [0.5, 0.5 + excess])
    t.call("weighted_choice.replace", 3000, 500, 7)
    t.call("weighted_choice.distinct", 900, 2000, 1009)
    t.call("choice.replace", 9, 2**63, None)
    t.call("choice.replace", 9, 2**63 + 1, None)


def record_integer_edges(t: Transcript, name: str, *options: int) -> None:
    for dtype in DTYPES:
        least, most = limits(dtype)
        for low, high in ((least, most + 1), (least, most), (least - 1, 1), (1, most + 2)):
            t.call(f"{name}.{dtype}", 96, low, high, *options)
        t.call(f"{name}.{dtype}", -9, least, (least + most) // 2 + 2, *options)
        t.call(f"{name}.{dtype}", 999, least, (least + most) // 2 + 2, *options)
        t.call(f"{name}.{dtype}", 9, most, most + 1, *options)
    for size, low, high in ((9, 4, 4), (9, 5, 4), (0, 5, 4), (0, 0, 2**70)):
        t.call(f"{name}.int64", size, low, high, *options)
    for high in (2**32 - 1, 2**32, 2**32 + 1):
        t.call(f"{name}.int64", 99, 0, high, *options)
        t.call(f"{name}.int64", -3, 0, high, *options)


def record_rare_branches(t: Transcript) -> None:
    def after(words: Sequence[int], name: str, *args: Any) -> None:
        t.script(*words)
        t.call(name, *args)

    after((0, 0, 0, 0), "beta", 2, 0.5, 0.5)
    after((0, 0, *HALF), "beta", 2, 0.5, 0.5)
    after((0, 0), "standard_exponential", 9)
    after((0, 0, *HALF), "poisson", 2, 50.0)  # a candidate of minus infinity
    after((ONES, ONES, 0, 0), "poisson", 2, 50.0)
    after((ONES, ONES), "binomial", 2, 1000, 0.001)  # inversion starts again
    for u in (0xF8000000, 0xFC000000, ONES):  # both tails, at infinity and far out
        after((u, 0, 0, 0), "binomial", 2, 100, 0.4)
        after((u, 0, 0, 64), "binomial", 2, 100, 0.4)
    for size in (3, 300):
        after((0, 0, *HALF, ONES, ONES, 1 << 31, 64), "laplace", size, -0.0, 1.0)
        after((0, 0), "weibull", size, 3.0)
        after((0, 0), "weibull", size, 1 / 3)
        after((0, 0, *HALF, ONES, ONES), "geometric", size, 0.5)
        after((0, 0, 1 << 30, 0, 7 << 28, 0), "geometric", size, 0.25)  # on the steps
    after((ONES, ONES), "multinomial", 2, 1000, [0.001, 0.5, 0.499])
    after((*HALF, 1 << 30, 0), "multinomial", 2, 1, [0.5, 0.25, 0.25])
    after((0, 0, 0, 0, 0, 0, *HALF), "dirichlet", 300, [0.05, 0.03])
    after((0, 0, *HALF, ONES, ONES), "choice.replace", 3, 5, [0.0, 0.5, 0.0, 0.5, 0.0])


def record_shared(t: Transcript) -> None:
    record_parameter_edges(t)
    record_derived_edges(t)
    record_choice_edges(t)
    record_rare_branches(t)
    for name in ("standard_normal", "standard_exponential", "shuffle"):
        t.call(name, LONG_RUN)
    t.call("normal", LONG_RUN + 1, 1.0, 3.0)
