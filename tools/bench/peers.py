"""How peers are timed from Python, and those of the engine's rows, where installed."""

import ctypes
import ctypes.util
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import dialect_peers
import numpy as np
from numpy.typing import DTypeLike, NDArray

IN_CACHE = 32768
Key = tuple[str, str, int]  # work, who, values a call
Call = Callable[[], object]
MKL_ENGINES = {"MKL": 8 << 20, "MKL SFMT": 13 << 20}  # MT19937, and the fastest of the others


def buffer(dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """From the start of a cache line, as in cases.h."""
    memory = np.zeros(8 * IN_CACHE + 64, np.uint8)
    return np.frombuffer(memory.data, dtype, IN_CACHE, -memory.ctypes.data % 64)


class Mkl:
    """MKL on one thread."""

    def __init__(self, path: str, who: str) -> None:
        self.who = who
        self.library = ctypes.CDLL(path)
        self.library.MKL_Set_Num_Threads(1)
        self.out = buffer().ctypes.data_as(ctypes.c_void_p)
        self.stream = ctypes.c_void_p()
        self.call("vslNewStream", ctypes.byref(self.stream), MKL_ENGINES[who], 1)

    def version(self) -> str:
        text = ctypes.create_string_buffer(256)
        self.library.MKL_Get_Version_String(text, len(text))
        return text.value.decode().split("Version ")[1].split("-")[0]

    def call(self, function: str, *arguments: object) -> None:
        if (status := getattr(self.library, function)(*arguments)) != 0:
            raise RuntimeError(f"MKL's {function} failed with status {status}")

    def fill(self, function: str, method: int, count: int, *parameters: object) -> Call:
        def as_c(value: object) -> object:
            if isinstance(value, np.ndarray):
                return value.ctypes.data_as(ctypes.c_void_p)
            return ctypes.c_double(value) if isinstance(value, float) else value

        arguments = (method, self.stream, count, self.out, *map(as_c, parameters))
        return partial(self.call, function, *arguments)


@dataclass
class Peers:
    calls: list[tuple[Key, Call]] = field(default_factory=list)
    versions: list[str] = field(default_factory=dialect_peers.versions)
    mkl: list[Mkl] = field(default_factory=list)

    def add(self, who: str, work: str, call: Call, count: int = IN_CACHE) -> None:
        """Of several calls for one work, the best counts."""
        self.calls.append(((work, who, count), call))


def add_numpy(peers: Peers) -> None:
    bits, legacy = np.random.MT19937(1), np.random.RandomState(1)
    peers.add("NumPy", "words", lambda: bits.random_raw(IN_CACHE))
    peers.add("NumPy", "words", lambda: legacy.randint(0, 2**32, IN_CACHE, dtype=np.uint32))
    peers.add("NumPy", "substream", bits.jumped, 1)
    peers.add(
        "NumPy", "keyed", lambda: np.random.MT19937(np.random.SeedSequence(42, spawn_key=[7])), 1
    )


def add_torch(peers: Peers) -> None:
    if torch := dialect_peers.installed_torch():
        peers.add("PyTorch", "uniform float", torch.zeros(IN_CACHE).uniform_)
        peers.add("PyTorch", "normal float", torch.zeros(IN_CACHE).normal_)


def add_cpython(peers: Peers) -> None:
    peers.add("CPython", "words", partial(random.Random(1).getrandbits, 32 * IN_CACHE))


def add_mkl(peers: Peers) -> None:
    beside_python = sorted(Path(sys.prefix, "lib").glob("libmkl_rt.so*"))
    path = str(beside_python[0]) if beside_python else ctypes.util.find_library("mkl_rt")
    if path is None:
        return
    peers.mkl = [Mkl(path, who) for who in MKL_ENGINES]
    mkl = peers.mkl[0]
    peers.versions.append(f"MKL {mkl.version()}")
    peers.add("MKL", "words", mkl.fill("viRngUniformBits", 0, IN_CACHE))
    peers.add("MKL", "words", mkl.fill("viRngUniformBits32", 0, IN_CACHE))

    def jump() -> None:
        distance = ctypes.c_longlong(10**18 + random.getrandbits(32))
        mkl.call("vslSkipAheadStream", mkl.stream, distance)

    peers.add("MKL", "jump", jump, 1)


def installed_peers() -> Peers:
    peers = Peers()
    for add in (add_torch, add_numpy, add_cpython, add_mkl):
        add(peers)
    return peers
