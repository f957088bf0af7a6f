"""Records random.Random of the Python that runs this."""

import itertools
import math
import platform
import random
from functools import partial
from typing import Any

from transcript import ArgumentMaker, PeerState, Refused, Transcript

ALL_ONES = 2**32 - 1


class CPython:
    """A sampler's first argument is how often to call it, or its `k`. A suffix after a dot says
    which of our forms replays the call."""

    def __init__(self) -> None:
        self.version = f"{platform.python_implementation()} {platform.python_version()}"
        self.random = random.Random()

    def call(self, name: str, *args: Any) -> Any:
        before = self.random.getstate()
        try:
            return self._call(name.partition(".")[0], *args)
        except (ValueError, TypeError, IndexError, ZeroDivisionError) as error:
            self.random.setstate(before)
            raise Refused from error

    def _call(self, method: str, first: Any, *args: Any) -> Any:
        match method:
            case "seed" | "from_float":
                self.random.seed(first)
                return None
            case "from_digits":
                return self._call("seed", int(first, 0))
            case "from_string":
                return self._call("seed", first.decode() if args else first)
            case "getrandbits_digits":
                value = self.random.getrandbits(first)
                data = value.to_bytes((first + 31) // 32 * 4, "little")
                return list(memoryview(data).cast("I"))
            case "randbytes":
                return list(self.random.randbytes(first))
            case "shuffle":
                items = list(range(first))
                self.random.shuffle(items)
                return items
            case "sample":
                return self.random.sample(range(args[0]), first)
            case "choices":
                return self.random.choices(range(args[0]), args[1], cum_weights=args[2], k=first)
            case "choice":
                args = (range(args[0]),)
        draw = getattr(self.random, method)
        return [draw(*args) for _ in range(first)]

    def state(self) -> PeerState:
        _, words, spare = self.random.getstate()
        return PeerState(words[:-1], words[-1], spare)

    def load(self, key: list[int], position: int) -> None:
        self.random.setstate((3, (*key, position), None))


make_peer = CPython


def record_seeds(t: Transcript) -> None:
    for seed in (0, 3, -3, 2**32 - 1, 2**32, 2**64 - 1, 2**64, -(2**63), 2**127 - 1, -(2**127)):
        t.call("seed", seed)
    for digits in (
        "0",
        "-17",
        "+5",
        str(10**60),
        "-0xFFffFFff0",
        "0x00000000001",
        "1.5",
        "0x",
        "-",
    ):
        t.call("from_digits", digits)
    t.call("from_digits", hex(1 << 32 * 625))  # a key longer than the block
    for text in ("", "twistate", "\0\0\0\0\0lead", "π ≈ 3"):
        t.call("from_string", text.encode(), "str")
    for size in (1, 111, 112, 128):  # around the sizes at which SHA-512 takes another block
        t.call("from_string", t.rng.randbytes(size))
    for real in (
        0.0,
        -0.0,
        3.0,
        -1.0,
        -3.0,
        0.1,
        -2.5,
        2.0**61,
        1e308,
        5e-324,
        math.inf,
        -math.inf,
    ):
        t.call("from_float", real)
    t.call("gauss", 1, 0.0, 1.0)
    t.call("seed", 1)


def record_integers(t: Transcript) -> None:
    for k in (-1, 0, 1, 31, 32, 33, 63, 64):
        t.call("getrandbits", 5, k)
    for k in (-1, 0, 1, 32, 65, 96, 20001):
        t.call("getrandbits_digits", k)
    for size in (0, 1, 2, 3, 4, 5, 10001):
        t.call("randbytes", size)
    for stop in (-1, 0, 1, 2, 1000, 1024, 2**31, 2**32 - 1, 2**32, 2**32 + 1, 2**63):
        t.call("randrange", 9, 0, stop, 1)
    for step in (-11, -10, -3, -1, 0, 3, 10, 11):
        t.call("randrange", 9, -4, 6, step)
        t.call("randrange", 9, 6, -4, step)
    t.call("randrange", 9, -(2**63), 2**63, 2**64 - 1)
    for stop in (2**64 - 1, 2**64):
        t.call("randrange.u64", 9, 0, stop, 1)
    t.call("randint.u64", 9, 0, 2**64 - 1)
    for ends in ((5, 5), (5, 4), (-(2**63), 2**63 - 1)):
        t.call("randint", 9, *ends)


def record_sequences(t: Transcript) -> None:
    for size in (0, 1, 2, 257, 258):
        t.call("choice", 3, size)
        t.call("shuffle", size)
    # Each side of the sizes at which sample changes from a pool to a set.
    for k, n in ((5, 21), (6, 85), (21, 85), (22, 277), (85, 277), (86, 1045)):
        t.call("sample", k, n)
        t.call("sample", k, n + 1)
    for k, n in ((0, 0), (1, 0), (9, 9), (10, 9), (3, 2**63 - 1)):
        t.call("sample", k, n)
    for k, n in ((0, 0), (1, 0), (9, 1), (9, 2**63 - 1)):
        t.call("choices", k, n, None, None)
    for last in (1.0, 0.0, -1.0, -2.0, math.inf, math.nan):
        t.call("choices", 20, 4, [0.0, 3.0, -1.0, last], None)
        t.call("choices", 20, 4, None, [0.5, 0.25, 0.75, last])
    t.call("choices", 1, 3, [1.0, 2.0], None)
    t.call("choices", 1, 1, [1.0], [1.0])
    t.call("choices", 0, 0, [], None)
    t.script(0, 0, ALL_ONES, ALL_ONES, 2**31, 0)
    t.call("choices", 3, 5, [0.0, 1.0, 0.0, 1.0, 0.0], None)


def record_reals(t: Transcript) -> None:
    for size in (1, 0, 1, 3, 2, 4, 1030):
        t.call("gauss", size, 0.1, -3.3)
    for ends in ((2.5, -1.0), (1.0, 1.0), (0.0, math.inf), (-1e308, 1e308)):
        t.call("uniform", 9, *ends)
    for lambd in (-2.0, 0.0, math.inf):
        t.call("expovariate", 3, lambd)
        t.call("expovariate.scalar", 1, lambd)
    for word in (0, ALL_ONES):
        t.script(*[word] * 16)
        t.call("random", 2)
        t.call("gauss", 2, 0.0, 1.0)
        t.call("expovariate", 1, 1.0)
        t.call("normalvariate", 1, 0.0, 1.0)
    t.script(*[word for octant in range(8) for word in (octant << 29, 0, 2**31, 0)])
    t.call("gauss", 16, 0.0, 1.0)


def random_width(rng: random.Random) -> int:
    return rng.randint(1, 2 ** rng.randrange(63))


def random_range(rng: random.Random, size: int) -> tuple[int, ...]:
    start, width = rng.randint(-1000, 1000), random_width(rng)
    step = rng.choice([1, 1, -1, rng.randint(2, 99), -rng.randint(2, 99)])
    return size, start, start + (width if step > 0 else -width), step


def random_weights(cumulative: bool, rng: random.Random, size: int) -> tuple[Any, ...]:
    weights = [rng.choice([0.0, rng.random()]) for _ in range(rng.randrange(9))] + [0.5]
    if cumulative:
        return size, len(weights), None, list(itertools.accumulate(weights))
    return size, len(weights), weights, None


def random_calls() -> dict[str, ArgumentMaker]:
    calls: dict[str, ArgumentMaker] = {
        "random": lambda rng, n: (n,),
        "uniform": lambda rng, n: (n, rng.gauss(0, 9), rng.gauss(0, 9)),
        "getrandbits": lambda rng, n: (n, rng.randint(0, 64)),
        "randrange": random_range,
        "randint": lambda rng, n: (n, -random_width(rng), random_width(rng)),
        "gauss": lambda rng, n: (n, rng.choice([0.0, rng.gauss(0, 9)]), rng.expovariate(1)),
        "normalvariate": lambda rng, n: (n, rng.gauss(0, 9), rng.expovariate(1)),
        "expovariate": lambda rng, n: (n, rng.expovariate(1)),
    }
    calls |= {f"{name}.scalar": make for name, make in calls.items()}
    return calls | {
        "getrandbits_digits": lambda rng, n: (32 * n + rng.randrange(32),),
        "randbytes": lambda rng, n: (n,),
        "choice": lambda rng, n: (n, rng.randint(1, 5000)),
        "shuffle": lambda rng, n: (n,),
        "sample": lambda rng, n: (n, n + rng.choice([rng.randint(0, 20 * n), random_width(rng)])),
        "choices": lambda rng, n: (n, random_width(rng), None, None),
        "choices.weights": partial(random_weights, False),
        "choices.cum_weights": partial(random_weights, True),
    }


def record(t: Transcript) -> None:
    record_seeds(t)
    record_integers(t)
    record_sequences(t)
    record_reals(t)
    reseeds: dict[str, ArgumentMaker] = {
        "seed": lambda rng, _: [rng.choice([-1, 1]) * rng.getrandbits(rng.randrange(127))],
        "from_digits": lambda rng, _: [str(rng.getrandbits(rng.randrange(500)))],
        "from_string": lambda rng, _: [rng.randbytes(rng.randrange(300))],
        "from_float": lambda rng, _: [math.ldexp(rng.gauss(0, 1), rng.randint(-1070, 1000))],
    }
    t.mix(random_calls(), reseeds)
