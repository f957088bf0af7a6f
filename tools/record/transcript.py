"""Writes down what a real peer does, for tests/dialects/transcript.cc to replay.

A transcript is text, one line a call. `#` starts a comment.

    libm HASH                   first: a fingerprint of the C maths library
    NAME ARG... => COUNT HASH FIRST... | STATE [SPARE]
    NAME ARG... => refused      the peer refuses; we must too, and draw nothing
    script [WORD,...]           loads a state with these untempered words next, and no spare

An ARG is a decimal integer, a hexadecimal float, a [list,of,those], `none`, a bare word, or `x`
and bytes in hexadecimal. Results are 64-bit patterns: reals as doubles, integers modulo 2^64.
COUNT, HASH and FIRST are their number, their hash and the first few. STATE hashes the block,
the position, the sample kind and the float32 spare afterwards; SPARE is the spare normal.
"""

import ctypes
import ctypes.util
import math
import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol, TextIO

import numpy as np
from numpy.typing import NDArray

BLOCK_WORDS = 624
EDGE_SIZES = (0, 1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 311, 312, 313, 623, 624, 625, 2497)
FIXTURE_ROUNDS = 3
SHOWN_VALUES = 2


@dataclass
class PeerState:
    key: Sequence[int] | NDArray[Any]
    position: int  # 0 to 624, as NumPy's `pos`
    spare_normal: float | None = None
    spare_normal_float32: float | None = None
    rounding: bool = False


class Refused(Exception):
    """Raised by a peer that refuses a call, with its state as it was before the call."""


class Peer(Protocol):
    version: str

    def call(self, name: str, *args: Any) -> Any:
        """Returns None, or the results as an array or as a list of ints or of floats."""

    def state(self) -> PeerState: ...

    def load(self, key: list[int], position: int) -> None:
        """Takes this block and position, drops any spare, and keeps the sample kind."""


# Makes the arguments of a random call that gives about `size` values.
ArgumentMaker = Callable[[random.Random, int], Sequence[Any]]


def to_bits(values: Any) -> NDArray[np.uint64]:
    if values is None:
        values = []
    if isinstance(values, list) and all(isinstance(value, int) for value in values):
        return np.array([value % 2**64 for value in values], dtype=np.uint64)
    array = np.asarray(values).ravel()
    if array.dtype.kind == "f":
        return array.astype(np.float64).view(np.uint64)
    return array.astype(np.uint64)


def hash_of(bits: NDArray[np.uint64]) -> str:
    """The sum of SplitMix64's mix of each value and its index, which NumPy can do in bulk."""
    mixed = bits + np.arange(1, len(bits) + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return f"{int((mixed ^ mixed >> np.uint64(31)).sum(dtype=np.uint64)):x}"


@cache
def hash_of_libm() -> str:
    libm = ctypes.CDLL(ctypes.util.find_library("m"))
    singles = [libm.logf, libm.sinf, libm.cosf]
    for function in singles:
        function.argtypes, function.restype = [ctypes.c_float], ctypes.c_float
    results = []
    for i in range(1, 20001):
        x = i / 20001
        results += [math.log(x), math.log1p(-x), math.exp(-9 * x), math.expm1(x)]
        results += [math.sin(6 * x), math.cos(6 * x), math.pow(x, 1 + x)]
        results += [function(x) for function in singles]
    return hash_of(to_bits(results))


def untemper(word: int) -> int:
    for shift, mask in ((-18, 0xFFFFFFFF), (15, 0xEFC60000), (7, 0x9D2C5680), (-11, 0xFFFFFFFF)):
        tempered = word
        for _ in range(32 // abs(shift)):
            word = tempered ^ (word << shift if shift > 0 else word >> -shift) & mask
    return word


def format_argument(argument: Any) -> str:
    if argument is None:
        return "none"
    if isinstance(argument, str):
        return argument
    if isinstance(argument, bytes):
        return "x" + argument.hex()
    if isinstance(argument, float | np.floating):
        mantissa, p, exponent = float(argument).hex().partition("p")
        return mantissa.rstrip("0").rstrip(".") + p + exponent
    if isinstance(argument, int | np.integer):
        return str(int(argument))
    return "[" + ",".join(map(format_argument, argument)) + "]"


def format_state(state: PeerState) -> str:
    fields = [to_bits(np.asarray(state.key)), to_bits([state.position, state.rounding])]
    if state.spare_normal_float32 is not None:
        fields.append(to_bits([state.spare_normal_float32]))
    spare = "" if state.spare_normal is None else " " + format_argument(state.spare_normal)
    return hash_of(np.concatenate(fields)) + spare


class Transcript:
    """Makes calls on a peer and writes them down. `values_per_call` is 0 for a fixture."""

    def __init__(self, out: TextIO, peer: Peer, seed: int, values_per_call: int) -> None:
        self.rng = random.Random(seed)
        self.values_per_call = values_per_call
        self.counts: Counter[str] = Counter()
        self._out = out
        self._peer = peer
        self._write("# Recorded by tools/record/dialects.py from", peer.version)
        self._write("libm", hash_of_libm())

    def call(self, name: str, *args: Any) -> None:
        head = [name, *map(format_argument, args), "=>"]
        try:
            bits = to_bits(self._peer.call(name, *args))
        except Refused:
            self._write(*head, "refused")
            return
        self.counts[name] += len(bits)
        first = [f"{int(value):x}" for value in bits[:SHOWN_VALUES]]
        state = format_state(self._peer.state())
        self._write(*head, str(len(bits)), hash_of(bits), *first, "|", state)

    def script(self, *words: int) -> None:
        """Makes `words` (at most 623) the peer's next outputs, to reach a rare branch."""
        untempered = [untemper(word) for word in words]
        key = [(i + 1) * 0x9E3779B9 % 2**32 for i in range(BLOCK_WORDS)]
        key[1 : 1 + len(words)] = untempered
        self._peer.load(key, 1)
        self._write("script", format_argument(untempered))

    def mix(self, draws: Mapping[str, ArgumentMaker], reseeds: Mapping[str, ArgumentMaker]) -> None:
        """Random calls in random order, until each of `draws` has given enough values."""
        rounds = 0
        while due := [
            name
            for name in draws
            if rounds < FIXTURE_ROUNDS or self.counts[name] < self.values_per_call
        ]:
            rounds += 1
            if rounds > 10_000:
                raise RuntimeError(f"these calls give too few values: {due}")
            reseed = self.rng.choice(list(reseeds))
            self.call(reseed, *reseeds[reseed](self.rng, 0))
            self.rng.shuffle(due)
            for name in due:
                self.call(name, *draws[name](self.rng, self._random_size()))

    def _random_size(self) -> int:
        kind = self.rng.randrange(3)
        if kind == 0:
            return self.rng.choice(EDGE_SIZES)
        return self.rng.randint(1, 40 if kind == 1 else max(1500, self.values_per_call // 20))

    def _write(self, *tokens: str) -> None:
        print(*tokens, file=self._out)
