"""Records torch.Generator. ATEN_CPU_CAPABILITY chooses which of PyTorch's kernels answers."""

import math
import os
import random
import struct
from functools import partial
from typing import Any

import numpy as np
import torch
from transcript import ArgumentMaker, PeerState, Refused, Transcript

DTYPES = {
    "f32": torch.float32,
    "f64": torch.float64,
    "i32": torch.int32,
    "i64": torch.int64,
    "u8": torch.uint8,
}
STATE = struct.Struct("<QiiQ624Q8xd8xi4xf?3x")
ALL_ONES = 2**32 - 1
LARGE_PERMUTATION = 214_748_364  # the first size that takes the second algorithm


class Torch:
    """Calls are named METHOD.DTYPE, and their first argument is the size."""

    def __init__(self) -> None:
        torch.set_num_threads(1)
        capability = torch.backends.cpu.get_cpu_capability()
        if capability.lower() != os.environ["ATEN_CPU_CAPABILITY"]:
            raise RuntimeError(f"this PyTorch runs its {capability} kernels")
        self.version = f"PyTorch {torch.__version__}, {capability}"
        self.generator = torch.Generator()

    def call(self, name: str, *args: Any) -> Any:
        before = self.generator.get_state()
        method, _, dtype = name.partition(".")
        try:
            if dtype:
                return self._sample(method, DTYPES[dtype], *args).numpy()
            if method == "manual_seed":
                return [self.generator.manual_seed(*args).initial_seed()]
            self._change({628: args[0], 629: True, 630: args[1], 631: True})  # set_spares
            return None
        except (RuntimeError, ValueError) as error:
            self.generator.set_state(before)
            raise Refused from error

    def _sample(self, method: str, dtype: torch.dtype, size: int, *args: Any) -> Any:
        generator = self.generator
        if method.endswith("_"):
            return getattr(torch.empty(size, dtype=dtype), method)(*args, generator=generator)
        if method == "bernoulli":
            return torch.bernoulli(
                torch.from_numpy(np.resize(args[0], size)).to(dtype), generator=generator
            )
        if method == "multinomial":
            weights, categories, samples, replacement = args
            rows = torch.from_numpy(np.resize(weights, (size, categories))).to(dtype)
            return torch.multinomial(rows, samples, replacement, generator=generator)
        if method == "randperm":
            permutation = torch.randperm(size, dtype=dtype, generator=generator)
            return permutation[:: args[0]] if args else permutation
        if method.endswith("_scalar"):
            draw = getattr(torch, method.removesuffix("_scalar"))
            values = [draw(*args, (), dtype=dtype, generator=generator).item() for _ in range(size)]
            return torch.tensor(values, dtype=dtype)
        return getattr(torch, method)(*args, (size,), dtype=dtype, generator=generator)

    def _fields(self) -> list[Any]:
        return list(STATE.unpack(self.generator.get_state().numpy().tobytes()))

    def _change(self, changes: dict[int, Any]) -> None:
        fields = [changes.get(i, field) for i, field in enumerate(self._fields())]
        self.generator.set_state(torch.tensor(list(STATE.pack(*fields)), dtype=torch.uint8))

    def state(self) -> PeerState:
        _, left, _, _, *key, spare, has_spare, spare32, has_spare32 = self._fields()
        return PeerState(
            key, 625 - left, spare if has_spare else None, spare32 if has_spare32 else None
        )

    def load(self, key: list[int], position: int) -> None:
        cursor = {1: 625 - position, 3: position, 629: False, 631: False}
        self._change(cursor | dict(enumerate(key, 4)))


make_peer = Torch


def record_seeds(t: Transcript) -> None:
    for seed in (0, 1, 2**32 + 1, 2**64 - 1, 2**64, -1, -(2**63), -(2**63) - 1):
        t.call("manual_seed", seed)
    t.call("set_spares", 0.25, -1.5)
    t.call("randn.f32", 2)
    t.call("randn.f32", 16)
    t.call("manual_seed", 5)


def record_reals(t: Transcript, real: str) -> None:
    for size in (0, 1, 15, 16, 17, 31, 32, 2, 2600):
        t.call(f"randn.{real}", size)
    for size in (3, 40):
        for mean, std in ((0.1, 3.3), (-0.0, 0.0), (1e39, 1.0), (0.0, math.inf)):
            t.call(f"normal_.{real}", size, mean, std)
    for std in (-1.0, math.nan):
        t.call(f"normal_.{real}", 0, 0.0, std)
    for ends in ((-0.1, 0.7), (2.0, 2.0), (0.0, 1e-40), (1.0, 0.0), (-3e38, 3e38), (0.0, 1e39)):
        t.call(f"uniform_.{real}", 21, *ends)
    for ends in ((-1e308, 1e308), (math.nan, 1.0), (0.0, math.inf)):
        t.call(f"uniform_.{real}", 1, *ends)
    t.call(f"uniform_.{real}", 21, 1.0, 1 + (2.0**-23 if real == "f32" else 2.0**-52))  # rounds up
    for lambd in (0.3, math.inf, 1e-40, 0.0, -1.0, math.nan):
        t.call(f"exponential_.{real}", 9, lambd)
    t.call(f"exponential_.{real}", 30_000, 0.7)
    for p in (0.0, 1.0, -0.1, 1.5, math.nan):
        t.call(f"bernoulli_.{real}", 9, p)
        t.call(f"bernoulli.{real}", 9, [0.5, p])
        t.call(f"bernoulli.{real}", 70, [0.5] * 40 + [p])

    # The smallest and the largest uniform, and angles at and beside every multiple of pi/4.
    for word in (0, ALL_ONES):
        t.script(*[word] * 80)
        t.call(f"rand.{real}", 2)
        t.call(f"randn.{real}", 16)
        t.call(f"randn.{real}", 2)
        t.call(f"exponential_.{real}", 1, 1.0)
        t.call(f"bernoulli_.{real}", 1, float(word != 0))
    bits = 24 if real == "f32" else 53
    for nudge in (-1, 0, 1):
        uniforms = [int(math.sqrt(0.5) * 2**bits) + i for i in range(-4, 4)]
        uniforms = [2**bits - u for u in uniforms]  # 1 - u is where the logarithm switches
        uniforms += [((octant << bits - 3) + nudge) % 2**bits for octant in range(8)]
        t.script(*(uniforms if bits == 24 else [w for u in uniforms for w in divmod(u, 2**32)]))
        t.call(f"randn.{real}", 16)


def record_integers(t: Transcript, integer: str) -> None:
    for high in (1, 2, 1000, 2**28 - 1, 2**28, 2**31, 2**31 + 1, 2**32, 2**63 - 1, 2**63, 0):
        t.call(f"randint.{integer}", 37, 0, high)
    for ends in ((-5, 5), (-(2**31), 2**31), (-(2**31) - 1, 0), (-(2**63), 2**63 - 1), (3, 2)):
        t.call(f"randint.{integer}", 37, *ends)
    for high in (1, 3, 2**28 - 1, 2**31 - 1):
        t.script(*[ALL_ONES, 0, high, high - 1, 2**32 // high * high % 2**32] * 4)
        t.call(f"randint.{integer}", 20, 0, high)
    for size in (0, 1, 2, 2600):
        t.call(f"randperm.{integer}", size)


def record_multinomial(t: Transcript, real: str) -> None:
    def call(rows: int, weights: list[float], categories: int, samples: int, replace: bool) -> None:
        t.call(f"multinomial.{real}", rows, weights, categories, samples, replace)

    for replace in (False, True):
        for samples in (0, 1, 2, 5, 6):
            call(3, [0.0, 0.1, 2.0, 0.0, 0.7, 1.0], 5, samples, replace)
        for bad in (-1.0, math.nan, math.inf):
            call(2, [1.0, 1.0, 1.0, bad], 2, 2, replace)
            call(1, [1.0] * 35 + [bad], 70, 2, replace)
        call(2, [1.0, 1.0, 0.0, 0.0], 2, 2, replace)
        call(1, [3e38 if real == "f32" else 1e308], 4, 3, replace)  # the total overflows
        call(1, [3e38 if real == "f32" else 1e308], 100, 100, replace)
        call(2, [0.0, 0.1, 2.0, 1e-9, 0.7], 4000, 3000, replace)
        call(1, [1e-45 if real == "f32" else 5e-324], 40, 30, replace)
        # A uniform of 0 makes scores of NaN and infinity, or picks a first weight of 0.
        for samples in (1, 4):
            t.script(*[0] * 8)
            call(1, [0.0, 1.0, 0.0, 2.0, 3.0], 5, samples, replace)
    # Weights of 0 tie, and so show the order in which each path of topk leaves ties.
    for categories, samples in ((20, 20), (300, 200), (639, 10), (640, 10), (3000, 3000)):
        call(2, [1.0] + [0.0] * 210, categories, samples, False)
        call(1, [1.0, 0.0, 0.0], categories, samples, False)
    if t.values_per_call:
        call(1, [1.0], 2**24 + 1, 2, True)


def random_range(bits: int, rng: random.Random, size: int) -> tuple[int, int, int]:
    width = rng.randrange(1, 2 ** rng.randint(1, bits))
    low = rng.choice([0, -width // 2]) if width < 2 ** (bits - 1) else -(2 ** (bits - 1))
    return size, low, low + width


def random_multinomial(rng: random.Random, size: int) -> tuple[Any, ...]:
    zeros = rng.choice([0, 0.5, 0.9])
    weights = [1.0] + [rng.random() * (rng.random() >= zeros) for _ in range(rng.randrange(7))]
    categories = len(weights) + int(2 ** rng.uniform(0, 12))
    replace = rng.random() < 0.4
    samples = rng.choice([1, categories, rng.randint(1, categories), categories // 64 + 1])
    return size // categories + 1, weights, categories, samples, replace


def random_calls() -> dict[str, ArgumentMaker]:
    def size_only(rng: random.Random, size: int) -> tuple[int]:
        return (size,)

    calls: dict[str, ArgumentMaker] = {
        "bernoulli_.u8": lambda rng, n: (n, rng.random()),
        "randint_scalar.i64": partial(random_range, 64),
    }
    for real in ("f32", "f64"):
        calls |= {
            f"rand.{real}": size_only,
            f"rand_scalar.{real}": size_only,
            f"randn.{real}": size_only,
            f"randn_scalar.{real}": size_only,
            f"uniform_.{real}": lambda rng, n: (n, *sorted(rng.gauss(0, 9) for _ in range(2))),
            f"normal_.{real}": lambda rng, n: (n, rng.gauss(0, 9), rng.expovariate(1)),
            f"bernoulli.{real}": lambda rng, n: (n, [rng.random() for _ in range(3)]),
            f"bernoulli_.{real}": lambda rng, n: (n, rng.random()),
            f"exponential_.{real}": lambda rng, n: (n, rng.expovariate(1)),
            f"multinomial.{real}": random_multinomial,
        }
    for bits in (32, 64):
        calls |= {
            f"randint.i{bits}": partial(random_range, bits),
            f"random_.i{bits}": size_only,
            f"randperm.i{bits}": size_only,
        }
    return calls


def record(t: Transcript) -> None:
    record_seeds(t)
    for real in ("f32", "f64"):
        record_reals(t, real)
    # The two capabilities share everything that follows.
    avx2 = os.environ["ATEN_CPU_CAPABILITY"] == "avx2"
    if avx2:
        for bits in (32, 64):
            record_integers(t, f"i{bits}")
            record_multinomial(t, f"f{bits}")
    t.mix(random_calls(), {"manual_seed": lambda rng, _: [rng.randrange(-(2**63), 2**64)]})
    if avx2 and t.values_per_call >= 1_000_000:
        for size in (LARGE_PERMUTATION - 1, LARGE_PERMUTATION):
            t.call("randperm.i32", size, 211)
