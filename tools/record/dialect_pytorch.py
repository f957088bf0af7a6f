"""Records torch.Generator. ATEN_CPU_CAPABILITY chooses which of PyTorch's kernels answers."""

import math
import os
import random
import struct
import warnings
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader
from transcript import ArgumentMaker, PeerState, Refused, Transcript

DTYPES = {
    "f16": torch.float16,
    "b16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "i32": torch.int32,
    "i64": torch.int64,
    "u8": torch.uint8,
}
HALVES = {"f16": 11, "b16": 8}  # and the bits of their uniforms
REALS = ("f32", "f64", *HALVES)
NONLINEARITIES = (
    "linear",
    "sigmoid",
    "tanh",
    "relu",
    "leaky_relu",
    "selu",
    *(f"conv{kind}{n}d" for kind in ("", "_transpose") for n in (1, 2, 3)),
)
STATE = struct.Struct("<QiiQ624Q8xd8xi4xf?3x")
ALL_ONES = 2**32 - 1
AGREED_SEED = 1
# Words on which every build rounds erfinv the wrong way, twice, and then just the right way.
NEAR_TIES = {
    "f32": [9936000, 7232375, 3654890, 446943],
    "f64": [1637203, 4010326452, 528760, 176357862, 327487, 3992911057, 1482871, 307343197],
}
LARGE_PERMUTATION = 214_748_364  # the first size that takes the second algorithm


class Torch:
    """Calls are named METHOD.DTYPE, and their first argument is the size or the shape."""

    def __init__(self) -> None:
        torch.set_num_threads(1)
        warnings.simplefilter("ignore", UserWarning)  # nn.init warns of the edge cases
        capability = torch.backends.cpu.get_cpu_capability()
        if capability.lower() != os.environ["ATEN_CPU_CAPABILITY"]:
            raise RuntimeError(f"this PyTorch runs its {capability} kernels")
        self.version = f"PyTorch {torch.__version__}, {capability}"
        self.generator = torch.default_generator  # dropout can use no other

    def call(self, name: str, *args: Any) -> Any:
        before = self.generator.get_state()
        method, _, dtype = name.partition(".")
        try:
            if dtype in HALVES:
                values = self._sample(method, DTYPES[dtype], *args).float()
                return values.masked_fill(values.isnan(), math.nan).numpy()  # of one sign
            if dtype:
                return self._sample(method, DTYPES[dtype], *args).numpy()
            if method == "manual_seed":
                return [self.generator.manual_seed(*args).initial_seed()]
            self._change({628: args[0], 629: True, 630: args[1], 631: True})  # set_spares
            return None
        except (RuntimeError, ValueError, ArithmeticError) as error:
            self.generator.set_state(before)
            raise Refused from error

    def _sample(self, method: str, dtype: torch.dtype, size: Any, *args: Any) -> Any:
        generator = self.generator
        if method.startswith(("kaiming", "xavier", "trunc")):
            return getattr(torch.nn.init, method)(torch.empty(size, dtype=dtype), *args)
        if method == "dropout_mask":
            if dtype == torch.uint8:
                return torch.nn.functional.dropout(torch.ones(size), *args) != 0
            return torch.nn.functional.dropout(torch.ones(size, dtype=dtype), *args)
        if method.endswith("_order"):
            indices: Any = range(size)
            loader = DataLoader(indices, 100, True, generator=generator if args[0] else None)
            if method == "sampler_order":
                return torch.tensor(list(loader.sampler))
            return torch.cat(list(loader))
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


def record_halves(t: Transcript, half: str) -> None:
    for size in (0, 1, 15, 16, 17, 255, 256, 2047, 2048, 2600):
        t.call(f"rand.{half}", size)
        t.call(f"randn.{half}", size)
    for size in (3, 40):
        for mean, std in ((0.1, 3.3), (-0.0, 0.0), (0.0, 1e-6), (6e4, 9e3), (0.0, math.inf)):
            t.call(f"normal_.{half}", size, mean, std)
        for mean, std in ((0.0, 1e-39), (3e38, 1e38), (1 + 2**-11 + 2**-30, 0.0), (0.0, -1.0)):
            t.call(f"normal_.{half}", size, mean, std)
    for size in (0, 21, 2100):
        for ends in ((-0.1, 0.7), (1.0, 1.01), (-1e-7, 1e-4), (0.0, 1e-38), (1.0, 0.0)):
            t.call(f"uniform_.{half}", size, *ends)
        # The last two differ by too much only once they are rounded.
        for ends in (
            (0.0, 65504.0),
            (0.0, 65505.0),
            (0.0, 3.39e38),
            (-16392.5, 49104.5),
            (-8.541e37, 2.5351e38),
        ):
            t.call(f"uniform_.{half}", size, *ends)
    for lambd in (0.3, 1e-5, 1e6, 0.0):
        t.call(f"exponential_.{half}", 9, lambd)
    # Every radius and angle, and the ends of erfinv.
    t.call(f"randn.{half}", 60_000)
    t.script(0, ALL_ONES)
    t.call(f"trunc_normal_.{half}", 2, 0.0, 1.0, -math.inf, math.inf)
    for bounds in ((-9.0, 9.0), (-0.001, 0.001), (0.0, 9.0), (2.5, 9.0)):
        t.call(f"trunc_normal_.{half}", 20_000, 0.0, 1.0, *bounds)


def record_trunc_normal(t: Transcript, real: str) -> None:
    """In floats and doubles, MKL gives some words other values on other CPUs, but not these."""

    def call(size: int, *parameters: float) -> None:
        t.script(*map(random.Random(AGREED_SEED).getrandbits, [32] * 2 * size))
        t.call(f"trunc_normal_.{real}", size, *parameters)

    call(11, 0.0, 1.0, -2.0, 2.0)
    call(3, 0.3, 0.02, -2.0, 2.0)
    call(1, 0.0, 1.0, 3.0, math.inf)
    call(1, 0.0, 1.0, -1e-3, 1e-3)
    for size in (0, 2):
        for std, *ab in (
            (0.0, -2.0, 2.0),
            (1.0, 2.0, -2.0),
            (-1.0, -2.0, 2.0),
            (1.0, math.nan, 2.0),
        ):
            t.call(f"trunc_normal_.{real}", size, 0.0, std, *ab)
    t.call(f"trunc_normal_.{real}", 2, 0.0, -1.0, 2.0, -2.0)
    for bounds in ((20.0, 10.0), (-9.0, -8.9), (-1e5, -9.0), (9.0, 1e39)):
        t.call(f"trunc_normal_.{real}", 2, 0.0, 1.0, *bounds)
    if words := NEAR_TIES.get(real):
        t.script(*words)
        size = len(words) // (2 if real == "f64" else 1)
        t.call(f"trunc_normal_.{real}", size, 0.0, 1 / math.sqrt(2), -math.inf, math.inf)


def record_layers(t: Transcript) -> None:
    for dtype in (*REALS, "u8"):
        for p in (0.0, 1.0, 1e-20, 0.99999, -0.1, 1.5, math.nan):
            t.call(f"dropout_mask.{dtype}", 9, p)
        t.script(*[0] * 18)  # keeps all, with a factor too large for float16
        t.call(f"dropout_mask.{dtype}", 9, 0.99999)
    for law in ("uniform_", "normal_"):
        for nonlinearity in (*NONLINEARITIES, "gelu"):
            t.call(f"kaiming_{law}.f64", [2, 3], 0.2, "fan_in", nonlinearity)
        for a in (-3.0, 1e200, math.inf, math.nan):
            t.call(f"kaiming_{law}.f64", [2, 3], a, "fan_in", "leaky_relu")
        for shape in ([], [4], [0], [0, 3], [0, 0], [3, 2, 0], [5, 4, 3, 2]):
            for mode in ("FAN_out", "fan_avg"):
                t.call(f"kaiming_{law}.f32", shape, 0.0, mode, "relu")
            t.call(f"xavier_{law}.f32", shape, 1.0)
        for gain in (0.0, -1.0, 1e6, math.nan):
            t.call(f"xavier_{law}.f16", [2, 3], gain)
    for call in ("dataloader_order", "sampler_order"):
        for size in (0, 1, 2, 2600):
            for own_generator in (False, True):
                t.call(f"{call}.i64", size, own_generator)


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


def random_shape(rng: random.Random, size: int) -> list[int]:
    sides = [rng.randint(1, 5) for _ in range(rng.randint(1, 4))]
    sides.insert(rng.randrange(len(sides) + 1), size // math.prod(sides) + 1)
    return sides


def random_kaiming(rng: random.Random, size: int) -> tuple[Any, ...]:
    nonlinearity = rng.choice(["leaky_relu", rng.choice(NONLINEARITIES)])
    return random_shape(rng, size), rng.gauss(0, 1), rng.choice(["fan_in", "fan_out"]), nonlinearity


def random_truncation(rng: random.Random, size: int) -> tuple[Any, ...]:
    mean, std = rng.choice([0.0, rng.gauss(0, 1)]), rng.expovariate(1)
    return size, mean, std, *sorted(rng.gauss(mean, 3 * std) for _ in range(2))


def random_calls() -> dict[str, ArgumentMaker]:
    def size_only(rng: random.Random, size: int) -> tuple[int]:
        return (size,)

    calls: dict[str, ArgumentMaker] = {
        "bernoulli_.u8": lambda rng, n: (n, rng.random()),
        "randint_scalar.i64": partial(random_range, 64),
        "dropout_mask.u8": lambda rng, n: (n, rng.random()),
        "dataloader_order.i64": lambda rng, n: (n, rng.random() < 0.5),
        "sampler_order.i64": lambda rng, n: (n, rng.random() < 0.5),
    }
    for real in REALS:
        calls |= {
            f"rand.{real}": size_only,
            f"rand_scalar.{real}": size_only,
            f"randn.{real}": size_only,
            f"randn_scalar.{real}": size_only,
            f"uniform_.{real}": lambda rng, n: (n, *sorted(rng.gauss(0, 9) for _ in range(2))),
            f"normal_.{real}": lambda rng, n: (n, rng.gauss(0, 9), rng.expovariate(1)),
            f"bernoulli_.{real}": lambda rng, n: (n, rng.random()),
            f"exponential_.{real}": lambda rng, n: (n, rng.expovariate(1)),
            f"dropout_mask.{real}": lambda rng, n: (n, rng.random()),
        }
        for law in ("uniform_", "normal_"):
            calls[f"kaiming_{law}.{real}"] = random_kaiming
            calls[f"xavier_{law}.{real}"] = lambda rng, n: (
                random_shape(rng, n),
                rng.expovariate(1),
            )
    calls |= {f"trunc_normal_.{half}": random_truncation for half in HALVES}
    for bits in (32, 64):
        calls |= {
            f"bernoulli.f{bits}": lambda rng, n: (n, [rng.random() for _ in range(3)]),
            f"multinomial.f{bits}": random_multinomial,
            f"randint.i{bits}": partial(random_range, bits),
            f"random_.i{bits}": size_only,
            f"randperm.i{bits}": size_only,
        }
    return calls


def record(t: Transcript) -> None:
    record_seeds(t)
    for real in ("f32", "f64"):
        record_reals(t, real)
    for half in HALVES:
        record_halves(t, half)
    for real in REALS:
        record_trunc_normal(t, real)
    # The capabilities share the code for these.
    avx2 = os.environ["ATEN_CPU_CAPABILITY"] == "avx2"
    if os.environ["ATEN_CPU_CAPABILITY"] != "default":
        record_layers(t)
        for bits in (32, 64):
            record_integers(t, f"i{bits}")
            record_multinomial(t, f"f{bits}")
    t.mix(random_calls(), {"manual_seed": lambda rng, _: [rng.randrange(-(2**63), 2**64)]})
    if avx2 and t.values_per_call >= 1_000_000:
        for size in (LARGE_PERMUTATION - 1, LARGE_PERMUTATION):
            t.call("randperm.i32", size, 211)
