"""Records numpy.random.Generator over MT19937, with SeedSequence and jumped()."""

import random
from functools import partial
from typing import Any

import numpy_calls
from numpy.random import MT19937, Generator, SeedSequence
from numpy_calls import HALF, LONG_RUN, ONES, NumpyPeer, sampler
from transcript import ArgumentMaker, PeerState, Transcript


class GeneratorPeer(NumpyPeer):
    def __init__(self) -> None:
        self.seed(0)

    def seed(self, seed: Any) -> None:
        self.generator = Generator(MT19937(seed))

    from_digits = from_list = seed

    def with_spawn_key(self, entropy: int, key: list[int], spawned: int) -> None:
        self.seed(SeedSequence(entropy, spawn_key=key, n_children_spawned=spawned))

    def spawn(self, count: int) -> list[int]:
        return [int(child.bit_generator.random_raw()) for child in self.generator.spawn(count)]

    def become_last_child(self, count: int) -> None:
        self.generator = self.generator.spawn(count)[-1]

    def generate_state(self, size: int, dtype: str) -> Any:
        return self.generator.bit_generator.seed_seq.generate_state(size, dtype)

    def jumped(self, jumps: int) -> None:
        self.generator.bit_generator.state = self.generator.bit_generator.jumped(jumps).state

    def integers(self, size: int, low: int, high: int, endpoint: int, dtype: str) -> Any:
        return self.sample("integers", size, low, high, endpoint=bool(endpoint), dtype=dtype)

    def inverse_exponential(self, size: int, dtype: str = "float64") -> Any:
        return self.sample("standard_exponential", size, method="inv", dtype=dtype)

    def sparse_choice(self, size: int, a: int, shuffle: int) -> Any:
        return self.sample("choice", size, a, replace=False, shuffle=bool(shuffle))

    def state(self) -> PeerState:
        return numpy_calls.state_of(self.generator.bit_generator.state)

    def load(self, key: list[int], position: int) -> None:
        self.generator.bit_generator.state = numpy_calls.numpy_state(key, position)


def make_peer() -> GeneratorPeer:
    return GeneratorPeer()


def integer_arguments(rng: random.Random, dtype: str) -> tuple[int, int, int]:
    low, high = numpy_calls.bounds(rng, dtype)
    endpoint = rng.randrange(2)
    return low, high - endpoint, endpoint


def sparse_choice_arguments(rng: random.Random, size: int) -> tuple[int, int, int]:
    a = size * rng.choice((2, 19, 20, 49, 50, 2**20, 2**40)) + rng.randrange(20)
    return size, a, rng.randrange(2)


def numbers(rng: random.Random) -> list[int]:
    return [rng.getrandbits(rng.choice((3, 32, 63))) for _ in range(rng.randrange(7))]


DRAWS: dict[str, ArgumentMaker] = {
    **numpy_calls.DRAWS,
    **{
        f"integers.{dtype}": sampler(partial(integer_arguments, dtype=dtype))
        for dtype in numpy_calls.DTYPES
    },
    "random.float32": sampler(),
    "standard_normal.float32": sampler(),
    "standard_exponential.float32": sampler(),
    "standard_gamma.float32": numpy_calls.DRAWS["standard_gamma"],
    "inverse_exponential": sampler(),
    "inverse_exponential.float32": sampler(),
    "sparse_choice": sparse_choice_arguments,
}

RESEEDS: dict[str, ArgumentMaker] = {
    "seed": lambda rng, _: (rng.getrandbits(rng.choice((32, 64, 126))),),
    "from_digits": lambda rng, _: (rng.getrandbits(rng.randrange(400)),),
    "from_list": lambda rng, _: (numbers(rng),),
    "with_spawn_key": lambda rng, _: (rng.getrandbits(40), numbers(rng), rng.randrange(99)),
    "become_last_child": lambda rng, _: (rng.randint(1, 5),),
    "jumped": lambda rng, _: (rng.randint(1, 4),),
}


def record_seeding(t: Transcript) -> None:
    for seed in (0, -1, 2**32, 2**64, 2**127 - 1):
        t.call("seed", seed)
    for seed in (0, -1, 10**8, 2**128, 3**200):
        t.call("from_digits", seed)
        t.call("spawn", 2)
    for entropy in ([], [0], [1, 2**40, 0, 3, 4]):
        t.call("from_list", entropy)
        t.call("become_last_child", 2)
    t.call("with_spawn_key", 5, [2**40, 0], 7)
    for count in (2, 0, -1, 3):
        t.call("spawn", count)
    t.call("generate_state.uint32", 9)
    t.call("generate_state.uint64", 9)


def record_jumps(t: Transcript) -> None:
    """A fresh generator is at position 623, and a jump from 35 lands on 0."""
    for words, jumps in ((0, 1), (1, 1), (1, 2), (2, 1), (36, 1), (1, 0), (9, -1), (300, 30)):
        t.call("seed", words)
        t.call("random.float32", words)
        t.call("jumped", jumps)
        t.call("jumped", 1)
        t.call("random", 700)


def record(t: Transcript) -> None:
    record_seeding(t)
    record_jumps(t)
    numpy_calls.record_shared(t)
    for endpoint in (0, 1):
        numpy_calls.record_integer_edges(t, "integers", endpoint)
    t.call("inverse_exponential", LONG_RUN)
    for name in ("standard_normal", "standard_exponential", "inverse_exponential"):
        t.call(f"{name}.float32", LONG_RUN)
    for shape in (0.0, -1e-60, 1e-60, 0.3, 1 + 1e-12, 1.01, 1e60):
        t.call("standard_gamma.float32", 3000, shape)
    for size, a in ((200, 10001), (201, 10001), (500, 10001), (501, 10001), (999, 10000)):
        t.call("sparse_choice", size, a, 0)
        t.call("sparse_choice", size, a, 1)
    for size, a in (
        (10001, 10001),
        (10001, 500_050),
        (LONG_RUN, 2**31),
        (9, 2**32 + 4),
        (9, 2**63 - 1),
        (9, 2**63),
    ):
        t.call("sparse_choice", size, a, 1)
    for sign in (0, 1 << 17):  # the normal's tail, with a first attempt that fails
        t.script(ONES, sign, ONES, 0, 0, 0, *HALF, *HALF)
        t.call("standard_normal", 2)
        t.script(0xFFF00000 | sign, ONES, 0, 1 << 31, 1 << 31)
        t.call("standard_normal.float32", 2)
    t.script(0, 0x100)
    t.call("standard_normal", 2)  # minus zero
    t.mix(DRAWS, RESEEDS)
    numpy_calls.record_branches(t)
