"""The peers that are timed from Python: PyTorch, NumPy, CPython, MKL and R, where installed."""

import ctypes
import ctypes.util
import importlib
import platform
import random
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import repeat, starmap
from pathlib import Path
from typing import Any

import numpy as np

IN_CACHE = 32768
Key = tuple[str, str, int]  # work, who, values a call


@dataclass
class Peers:
    calls: list[tuple[Key, Callable[[], object]]] = field(default_factory=list)
    versions: list[str] = field(default_factory=list)

    def add(self, who: str, works: str, call: Callable[[], object], count: int = IN_CACHE) -> None:
        """Times `call` for each of the comma-separated works. The best call of a work counts."""
        self.calls += [((work, who, count), call) for work in works.split(", ")]


def add_numpy(peers: Peers) -> None:
    peers.versions.append(f"NumPy {np.__version__}")
    n, doubles, floats = IN_CACHE, np.zeros(IN_CACHE), np.zeros(IN_CACHE, np.float32)
    bits = np.random.MT19937(1)
    legacy, modern = np.random.RandomState(1), np.random.Generator(bits)
    peers.add("NumPy", "words", lambda: bits.random_raw(n))
    peers.add("NumPy", "words", lambda: legacy.randint(0, 2**32, n, dtype=np.uint32))
    peers.add("NumPy", "uniform float", lambda: modern.random(dtype=np.float32, out=floats))
    peers.add("NumPy", "uniform double, numpy random", lambda: legacy.random_sample(n))
    peers.add("NumPy", "uniform double, numpy-generator random", lambda: modern.random(out=doubles))
    peers.add("NumPy", "normal float", lambda: modern.standard_normal(dtype=np.float32, out=floats))
    peers.add("NumPy", "numpy normal", lambda: legacy.standard_normal(n))
    peers.add(
        "NumPy",
        "normal double, numpy-generator normal",
        lambda: modern.standard_normal(out=doubles),
    )
    peers.add("NumPy", "integers, numpy randint", lambda: legacy.randint(0, 1000, n))
    peers.add("NumPy", "integers, numpy-generator integers", lambda: modern.integers(0, 1000, n))
    peers.add("NumPy", "integers", lambda: modern.integers(0, 1000, n, dtype=np.int32))
    peers.add("NumPy", "substream", bits.jumped, 1)
    peers.add(
        "NumPy", "keyed", lambda: np.random.MT19937(np.random.SeedSequence(42, spawn_key=[7])), 1
    )


def add_torch(peers: Peers) -> None:
    try:
        torch: Any = importlib.import_module("torch")
    except ImportError:
        return
    peers.versions.append(f"PyTorch {torch.__version__}")
    torch.set_num_threads(1)
    floats, doubles, longs = (
        torch.zeros(IN_CACHE, dtype=t) for t in (torch.float32, torch.float64, torch.int64)
    )
    peers.add("PyTorch", "uniform float, pytorch rand", floats.uniform_)
    peers.add("PyTorch", "uniform double", doubles.uniform_)
    peers.add("PyTorch", "normal float, pytorch randn float32", floats.normal_)
    peers.add("PyTorch", "normal double, pytorch randn float64", doubles.normal_)
    peers.add("PyTorch", "integers, pytorch randint", lambda: longs.random_(0, 1000))


def add_cpython(peers: Peers) -> None:
    peers.versions.append(f"CPython {platform.python_version()}")
    rng, n = random.Random(1), IN_CACHE
    peers.add("CPython", "words", lambda: rng.getrandbits(32 * n))
    peers.add("CPython", "cpython random", lambda: list(starmap(rng.random, repeat((), n))))
    peers.add("CPython", "cpython randrange", lambda: list(map(rng.randrange, repeat(1000, n))))
    peers.add("CPython", "cpython gauss", lambda: list(starmap(rng.gauss, repeat((0.0, 1.0), n))))


def add_mkl(peers: Peers) -> None:
    beside_python = sorted(Path(sys.prefix, "lib").glob("libmkl_rt.so*"))
    path = str(beside_python[0]) if beside_python else ctypes.util.find_library("mkl_rt")
    if path is None:
        return
    mkl = ctypes.CDLL(path)
    version = ctypes.create_string_buffer(256)
    mkl.MKL_Get_Version_String(version, len(version))
    peers.versions.append("MKL " + version.value.decode().split("Version ")[1].split("-")[0])
    mt19937, stream = 8 << 20, ctypes.c_void_p()
    memory = np.zeros(IN_CACHE)
    out = memory.ctypes.data_as(ctypes.c_void_p)

    def checked(function: str, *arguments: object) -> None:
        if (status := getattr(mkl, function)(*arguments)) != 0:
            raise RuntimeError(f"MKL's {function} failed with status {status}")

    def fill(work: str, function: str, method: int, *parameters: object, who: str = "MKL") -> None:
        peers.add(who, work, lambda: checked(function, method, stream, IN_CACHE, out, *parameters))

    checked("vslNewStream", ctypes.byref(stream), mt19937, 1)
    fill("words", "viRngUniformBits", 0)
    fill("words", "viRngUniformBits32", 0)
    fill("integers", "viRngUniform", 0, 0, 1000)
    fill("uniform float", "vsRngUniform", 0, ctypes.c_float(0), ctypes.c_float(1))
    fill(
        "uniform double",
        "vdRngUniform",
        0,
        ctypes.c_double(0),
        ctypes.c_double(1),
        who="32-bit MKL",
    )
    for method in range(3):  # both Box-Muller forms, and the inverse CDF
        fill("normal float", "vsRngGaussian", method, ctypes.c_float(0), ctypes.c_float(1))
        fill("normal double", "vdRngGaussian", method, ctypes.c_double(0), ctypes.c_double(1))

    def jump() -> None:
        checked("vslSkipAheadStream", stream, ctypes.c_longlong(10**18 + random.getrandbits(32)))

    peers.add("MKL", "jump", jump, 1)


def installed_peers() -> Peers:
    peers = Peers()
    for add in (add_torch, add_numpy, add_cpython, add_mkl):
        add(peers)
    if shutil.which("Rscript"):
        peers.versions.append(run_r('cat("R", format(getRversion()))'))
    return peers


def run_r(program: str) -> str:
    return subprocess.run(
        ["Rscript", "-e", program], check=True, capture_output=True, text=True
    ).stdout


def time_r() -> dict[Key, float]:
    """R times itself, since it runs in another process. Nanoseconds a value."""
    if not shutil.which("Rscript"):
        return {}
    calls = {"r runif": "runif(n)", "r sample": "sample.int(1000L, n, TRUE)", "r rnorm": "rnorm(n)"}
    program = f"n <- {IN_CACHE}L; now <- function() as.numeric(Sys.time())" + "".join(
        f"; cat(min(replicate(20, {{ start <- now(); {call}; now() - start }})) / n * 1e9, '')"
        for call in calls.values()
    )
    times = map(float, run_r(program).split())
    return {(work, "R", IN_CACHE): ns for work, ns in zip(calls, times, strict=True)}
