"""Times calls from Python against their peers', and prints a summary in Markdown.

A ratio is our CPU time over the peer's, each the best of rounds that take turns. Exits with 1 if a
row misses its limit. Needs twistate on PYTHONPATH; PyTorch and R are timed if they are installed.
"""

import argparse
import copy
import pickle
import random
import re
import shutil
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import dialect_peers
import numpy as np
import twistate

BULK = 100_000
SIZES = (None, 1, 10, 100, 1000, BULK)
PAR, SERVED, NEW_BULK, CAPTURE = 1.0, 1.1, 1 / 1.5, 2.0

# The arguments before `size`, for each branch of a sampler.
P = "[0.1, 0.2, 0.3, 0.4]"
PARAMETERS = {
    "beta": ["2.0, 3.0", "0.5, 0.5"],
    "binomial": ["10, 0.3", "1000, 0.6"],
    "chisquare": ["5.0", "1.0"],
    "choice": ["1000"],
    "dirichlet": ["[0.5, 2.0, 3.0]"],
    "exponential": ["2.0"],
    "f": ["5.0, 7.0"],
    "gamma": ["2.5, 2.0", "0.5, 2.0"],
    "geometric": ["0.5", "0.01"],
    "gumbel": ["1.0, 2.0"],
    "hypergeometric": ["30, 20, 15"],
    "integers": ["1, 1000"],
    "laplace": ["1.0, 2.0"],
    "logistic": ["1.0, 2.0"],
    "lognormal": ["1.0, 2.0"],
    "logseries": ["0.6"],
    "multinomial": [f"20, {P}"],
    "multivariate_hypergeometric": ["[5, 10, 15], 8"],
    "multivariate_normal": ["[0.0, 1.0], [[2.0, 1.0], [1.0, 2.0]]"],
    "negative_binomial": ["5.0, 0.4"],
    "noncentral_chisquare": ["3.0, 2.0"],
    "noncentral_f": ["5.0, 7.0, 2.0"],
    "normal": ["1.0, 2.0"],
    "pareto": ["3.0"],
    "poisson": ["3.0", "100.0"],
    "power": ["3.0"],
    "randint": ["1, 1000"],
    "random": [""],
    "random_sample": [""],
    "rayleigh": ["2.0"],
    "standard_cauchy": [""],
    "standard_exponential": [""],
    "standard_gamma": ["2.5"],
    "standard_normal": [""],
    "standard_t": ["5.0"],
    "tomaxint": [""],
    "triangular": ["0.0, 1.0, 3.0"],
    "uniform": ["1.0, 2.0"],
    "vonmises": ["0.0, 2.0"],
    "wald": ["1.0, 2.0"],
    "weibull": ["1.5"],
    "zipf": ["2.0"],
}
NEW = [
    "chisquare",
    "standard_t",
    "geometric",
    "negative_binomial",
    "multinomial",
    "dirichlet",
    "laplace",
    "weibull",
    "triangular",
]
OTHER_SIZED = [
    f"choice(4, n, p={P})",
    "choice(row, n)",
    "choice(2 * len(row), n, False)",
    "rand(n)",
    "randn(n)",
    "bytes(n)",
    "permutation(n)",
    "permutation(row)",
    "shuffle(row)",
    "shuffle(items)",
    "shuffle(table)",
]
SERVED_SIZED = ["normal(row)", "gamma(row, row)", "poisson(row)", "permuted(row)"]
UNSIZED = [
    "g.rand()",
    "g.randn()",
    "g.choice(items)",
    "g.seed(1)",
    "g.seed([1, 2])",
    "g.seed()",
    "g.get_state()",
    "g.set_state(state)",
    "g.bit_generator.state",
    "g.spawn(2)",
    "make(1)",
    "copy.deepcopy(g)",
    "pickle.loads(pickle.dumps(g))",
]
CLASSES: dict[str, tuple[Callable[[int], Any], Callable[[int], Any]]] = {
    "RandomState": (twistate.numpy.RandomState, np.random.RandomState),
    "Generator": (twistate.numpy.Generator, lambda s: np.random.Generator(np.random.MT19937(s))),
}

# The same text is a call in Python and in R.
R_CALLS = [
    "rbeta(n, 2, 3)",
    "rchisq(n, 5)",
    "rt(n, 5)",
    "rnbinom(n, 5, 0.4)",
    "rmultinom(n, 20, p)",
    "rlnorm(n, 1, 2)",
    "rweibull(n, 1.5)",
    "rgeom(n, 0.1)",
]
INITS = [
    "kaiming_uniform_",
    "kaiming_normal_",
    "xavier_uniform_",
    "xavier_normal_",
    "trunc_normal_",
]
PYTORCH_CALLS = {
    **{
        f"g.{name}(n, dtype=torch.{dtype})": f"torch.{name}(n, dtype=torch.{dtype})"
        for name in ("rand", "randn")
        for dtype in ("float16", "bfloat16")
    },
    **{
        f"g.{name}({tensor}, 1, 2)": f"{tensor}.{name}(1, 2)"
        for name in ("uniform_", "normal_")
        for tensor in ("half", "bfloat")
    },
    **{f"g.{name}(weights)": f"torch.nn.init.{name}(weights)" for name in INITS},
    "g.dropout_mask(weights, 0.1)": "weights.bernoulli_(0.9).div_(0.9)",
    "g.dataloader_order(n)": "list(torch.utils.data.RandomSampler(range(n)))",
}

Clock = Callable[[], float]  # the seconds that a call takes, in one round


@dataclass
class Row:
    group: str
    size: int | None
    call: str
    limit: float
    clocks: Callable[[], tuple[Clock, Clock]]
    ratio: float = 0

    def measure(self, rounds: int) -> None:
        ours, theirs = self.clocks()
        times = [(ours(), theirs()) for _ in range(rounds)]
        self.ratio = min(time for time, _ in times) / min(time for _, time in times)


def clock(statement: str, names: dict[str, Any]) -> Clock:
    timer = timeit.Timer(statement, timer=time.thread_time, globals=names)
    once = min(timer.repeat(2, 1))
    count = max(1, int(5e-4 / once))
    # Some CPUs run slower for 2 ms after AVX-512, so a round outlasts what the other side left.
    return lambda: min(timer.repeat(max(1, min(6, int(4e-3 / once))), count)) / count


def numpy_row(kind: str, size: int | None, call: str, limit: float) -> Row:
    def clock_of(make: Callable[[int], Any]) -> Clock:
        n, g = size or 10, make(1)
        names = {"g": g, "n": size, "make": make, "copy": copy, "pickle": pickle}
        data = {"row": np.linspace(1, 9, n), "items": list(range(n)), "table": np.ones((n, 5))}
        return clock(call, names | data | {"state": np.random.get_state()})

    ours, theirs = CLASSES[kind]
    return Row(kind, size, call, limit, lambda: (clock_of(ours), clock_of(theirs)))


def numpy_rows(kind: str) -> Iterator[Row]:
    ours = getattr(twistate.numpy, kind)
    for size in SIZES:
        for name, branches in PARAMETERS.items():
            limit = PAR if name in vars(ours) else SERVED
            for arguments in branches:
                call = f"g.{name}({', '.join(filter(None, [arguments, size and 'n']))})"  # type: ignore[list-item]
                yield numpy_row(
                    kind, size, call, NEW_BULK if name in NEW and size == BULK else limit
                )
        if size is None:
            yield from (numpy_row(kind, size, call, PAR) for call in UNSIZED)
        else:
            yield from (numpy_row(kind, size, "g." + call, PAR) for call in OTHER_SIZED)
            yield from (numpy_row(kind, size, "g." + call, SERVED) for call in SERVED_SIZED)


def exists(row: Row) -> bool:
    name = re.match(r"g\.(\w+)", row.call)
    return not name or hasattr(getattr(np.random, row.group), name[1])


def pair(group: str, size: int | None, ours: str, theirs: str, limit: float, **names: Any) -> Row:
    return Row(group, size, ours, limit, lambda: (clock(ours, names), clock(theirs, names)))


def pytorch_rows(torch: Any) -> Iterator[Row]:
    names = {"g": twistate.pytorch.Generator(1), "torch": torch, "n": BULK}
    names["half"], names["bfloat"] = torch.empty(BULK).half(), torch.empty(BULK).bfloat16()
    names["weights"] = torch.empty(BULK // 100, 100)
    for ours, theirs in PYTORCH_CALLS.items():
        yield pair("PyTorch", BULK, ours, theirs, NEW_BULK, **names)


def r_row(call: str) -> Row:
    def clocks() -> tuple[Clock, Clock]:
        # R takes too long to start for rounds that take turns.
        program = f"n <- {BULK}L; p <- c({P[1:-1]}); best(15, function() {call})"
        seconds = float(dialect_peers.run_r(dialect_peers.R_PRELUDE + program))
        names = {"g": twistate.r.Generator(1), "n": BULK, "p": [0.1, 0.2, 0.3, 0.4]}
        return clock("g." + call, names), lambda: seconds

    return Row("R", BULK, "g." + call, NEW_BULK, clocks)


def all_rows() -> Iterator[Row]:
    for kind in CLASSES:
        yield from filter(exists, numpy_rows(kind))
    if torch := dialect_peers.installed_torch():
        yield from pytorch_rows(torch)
    if shutil.which("Rscript"):
        yield from map(r_row, R_CALLS)
    own = "random.getstate(), np.random.get_state(), torch and torch.get_rng_state()"
    names = {"twistate": twistate, "random": random, "np": np, "torch": torch}
    yield pair("Globals", None, "twistate.capture_globals()", own, CAPTURE, **names)


def summarise(rows: list[Row]) -> None:
    print("Our time over the peer's:", ", ".join(dialect_peers.versions()))
    print("\n| Class | Size | Rows | Median | Worst of ours | Worst that NumPy serves |")
    print("|---|---|---|---|---|---|")
    for (group, size), members in groupby(rows, lambda row: (row.group, row.size)):
        ranked = sorted(members, key=lambda row: -row.ratio)
        worst = [
            next((f"{r.ratio:.2f} `{r.call}`" for r in ranked if (r.limit == SERVED) == served), "")
            for served in (False, True)
        ]
        cells = (
            group,
            size or "scalar",
            len(ranked),
            f"{ranked[len(ranked) // 2].ratio:.2f}",
            *worst,
        )
        print("|", " | ".join(map(str, cells)), "|")
    missed = [row for row in rows if row.ratio > row.limit]
    print(f"\n{len(missed)} of {len(rows)} rows miss their limit.\n")
    for row in missed:
        print(f"- {describe(row)}")


def describe(row: Row) -> str:
    size = row.size or "scalar"
    return f"{row.group}, {size}, `{row.call}`: {row.ratio:.2f}, limit {row.limit:.2f}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for 'CLASS SIZE CALL'")
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--all", action="store_true", help="print every row too")
    options = parser.parse_args()
    rows = [r for r in all_rows() if re.search(options.only, f"{r.group} {r.size} {r.call}")]
    for row in rows:
        row.measure(options.rounds)
    for row in rows:
        if row.ratio > row.limit:  # a longer look, whose figure stands either way
            row.measure(5 * options.rounds)
        if options.all:
            print(describe(row))
    summarise(rows)
    return int(any(row.ratio > row.limit for row in rows))


if __name__ == "__main__":
    sys.exit(main())
