"""Times the real libraries on the rows of dialects.cc, which holds each peer's call beside ours."""

import importlib
import importlib.util
import os
import platform
import random
import re
import shutil
import subprocess
import sys
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import repeat, starmap
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

COUNTS = {"n": 32768, "tens": 32760, "few": 1024}
DTYPES = {"float": "float32", "double": "float64", "Half": "float16", "BFloat16": "bfloat16"}
DIALECTS = {
    "torch": ["pytorch"],
    "plain_torch": ["pytorch"],
    "legacy": ["numpy"],
    "modern": ["numpy-generator"],
    "both": ["numpy", "numpy-generator"],
    "python": ["cpython"],
    "gnu_r": ["r"],
    "old_r": ["r"],
}
PEERS = {
    "pytorch": "PyTorch",
    "numpy": "NumPy",
    "numpy-generator": "NumPy",
    "cpython": "CPython",
    "r": "R",
}
FIVEFOLD = ("rand", "random", "runif", "randint", "randrange", "integers")
HIGHER_GOALS = {"pytorch randn float32": 4, "numpy normal": 4, "r sample": 5}

# Prints the seconds that the best of a few runs takes.
R_PRELUDE = """
weights <- list()
for (count in c(10, 1000, 2048)) weights[[count]] <- prop.table((1:count)^2 %% 1009 + 1)
now <- function() as.numeric(Sys.time())
once <- function(call) { start <- now(); call(); now() - start }
best <- function(repeats, call) cat(min(replicate(repeats, once(call))), "")
"""


@dataclass(frozen=True)
class Row:
    generator: str
    dialect: str
    title: str
    dtype: str
    count: int
    our_call: str
    peer_call: str

    @property
    def work(self) -> str:
        return f"{self.dialect} {self.title}"

    @property
    def peer(self) -> str:
        return PEERS[self.dialect]

    @property
    def goal(self) -> float:
        return HIGHER_GOALS.get(self.work, 5 if self.title in FIVEFOLD else 2)


def read_rows() -> list[Row]:
    source = " ".join(Path(__file__).with_name("dialects.cc").read_text().split())
    found = re.findall(r'ROW\((\w+), "(.*?)", (\w+), (\w+), (.*?), "(.*?)"\);', source)
    rows = [
        Row(who, dialect, title, DTYPES.get(ctype, ctype.removesuffix("_t")), COUNTS[count], *calls)
        for who, title, ctype, count, *calls in found
        for dialect in DIALECTS[who]
    ]
    return sorted(rows, key=lambda row: list(PEERS).index(row.dialect))


ROWS = read_rows()


@cache
def weights(count: int) -> NDArray[np.float64]:
    shares = np.arange(1.0, count + 1) ** 2 % 1009 + 1
    return np.asarray(shares / shares.sum())


def times(count: int, draw: Callable[..., object], *arguments: object) -> list[object]:
    """CPython's quickest loop."""
    return list(starmap(draw, repeat(arguments, count)))


@cache
def installed_torch() -> Any:
    if importlib.util.find_spec("torch") is None:
        return None
    torch: Any = importlib.import_module("torch")
    torch.set_num_threads(1)
    return torch


def names_for(row: Row) -> dict[str, Any]:
    """What a peer's call may use. `g` is its generator, and `out` has the row's count and dtype."""
    names = {"n": row.count, "wide": 10**12, "weights": weights}
    if row.dialect == "pytorch":
        torch = installed_torch()
        return names | {
            "g": torch,
            "init": torch.nn.init,
            "data": torch.utils.data,
            "out": torch.zeros(row.count, dtype=getattr(torch, row.dtype)),
            "floats": cache(lambda count: torch.from_numpy(weights(count)).float()),
            "doubles": cache(lambda count: torch.from_numpy(weights(count))),
        }
    names["out"] = out = np.zeros(row.count, row.dtype)
    if row.dialect == "numpy":
        return names | {"g": np.random.RandomState(1)}
    if row.dialect == "numpy-generator":
        return names | {"g": np.random.Generator(np.random.MT19937(1))}
    loops = {"times": times, "starmap": starmap, "repeat": repeat}
    return names | loops | {"g": random.Random(1), "out": out.tolist()}


def run_r(program: str) -> str:
    return subprocess.check_output(["Rscript", "-"], input=program + "\n", text=True)


def time_here(row: Row, repeats: int) -> float:
    return min(timeit.repeat(row.peer_call, number=1, repeat=repeats, globals=names_for(row)))


def time_plain_torch(row: Row, repeats: int) -> float:
    """In a process of its own, since PyTorch chooses its kernels only once."""
    command = [sys.executable, __file__, row.work, str(repeats)]
    return float(
        subprocess.check_output(command, env=os.environ | {"ATEN_CPU_CAPABILITY": "default"})
    )


def r_program(row: Row, repeats: int) -> str:
    kind = "Rounding" if row.generator == "old_r" else "Rejection"
    return (
        f'suppressWarnings(RNGkind(sample.kind = "{kind}"))\n'
        f"n <- {row.count}L; best({repeats}, function() {row.peer_call})\n"
    )


def time_rows(rows: list[Row], repeats: int = 5) -> dict[tuple[str, str, int], float]:
    """Nanoseconds a value by (work, peer, count), for the rows whose peer is installed."""
    seconds = {
        row: (time_plain_torch if row.generator == "plain_torch" else time_here)(row, repeats)
        for row in rows
        if row.peer != "R" and (row.peer != "PyTorch" or installed_torch())
    }
    if (in_r := [row for row in rows if row.peer == "R"]) and shutil.which("Rscript"):
        printed = run_r(R_PRELUDE + "".join(r_program(row, repeats) for row in in_r))
        seconds |= zip(in_r, map(float, printed.split()), strict=True)
    return {(row.work, row.peer, row.count): 1e9 * s / row.count for row, s in seconds.items()}


def versions() -> list[str]:
    found = [f"PyTorch {torch.__version__}"] if (torch := installed_torch()) else []
    found += [f"NumPy {np.__version__}", f"CPython {platform.python_version()}"]
    if shutil.which("Rscript"):
        found.append(run_r('cat("R", format(getRversion()))'))
    return found


if __name__ == "__main__":
    print(time_here(next(row for row in ROWS if row.work == sys.argv[1]), int(sys.argv[2])))
