"""Turns the best times into the tables and the chart of docs/performance.md."""

import importlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from peers import IN_CACHE, Key

Times = dict[Key, float]  # nanoseconds a value
GIGABYTE = 1 << 28
ANY_PEER = "(narrow )?std .*|Boost .*|GSL|MKL|PyTorch|NumPy|CPython|R"
AT_O2 = "(std|Boost) -O2"


@dataclass(frozen=True)
class Row:
    """Our time against the fastest of the peers whose names match `peers`."""

    title: str
    work: str
    peers: str = ANY_PEER
    goal: float | None = None
    ours: str = "twistate"
    count: int = IN_CACHE
    charted: bool = False

    def measure(self, times: Times) -> tuple[float, str, float] | None:
        rivals = [
            (ns, who)
            for (work, who, count), ns in times.items()
            if (work, count) == (self.work, self.count) and re.fullmatch(self.peers, who)
        ]
        ours = times.get((self.work, self.ours, self.count))
        if ours is None or not rivals:
            return None
        ns, who = min(rivals)
        return ours, who, ns


OWN_ROWS = [
    Row("Words", "words", "std -O2", 10),
    Row("Words", "words", AT_O2, 7),
    Row("Words", "words", goal=6, charted=True),
    Row("Words", "words", "MKL"),
    Row("Words", "words", "GSL"),
    Row("Words through the GSL adapter", "words", "GSL", ours="adapter"),
    Row("Words, 1 GB", "words", "memset", 1 / 1.4, count=GIGABYTE),
    Row("Single draws, -O2", "words", AT_O2, 2, "single draws -O2"),
    Row("Single draws, native", "words", "(std|Boost) native", 1, "single draws native"),
    Row("Fill of 16 words", "words", "single draws -O2", 1, count=16),
    Row("Command line, raw words", "words", "twistate", 1 / 1.5, "command line"),
    Row("64-bit words", "64-bit words", goal=6, charted=True),
    Row("Single 64-bit draws", "64-bit words", goal=1.5, ours="single draws native"),
    Row("Uniform float", "uniform float", "PyTorch", 10),
    Row("Uniform float", "uniform float", charted=True),
    Row("Uniform double", "uniform double", "NumPy", 8),
    Row("Uniform double", "uniform double", "Boost -O2", 6),
    Row("Uniform double", "uniform double", "32-bit Boost -O2", 6),
    Row("Uniform double", "uniform double", "32-bit MKL"),
    Row("Uniform double", "uniform double", charted=True),
    Row("Normal float", "normal float", "Boost -O2", 6),
    Row("Normal float", "normal float", "MKL", 3),
    Row("Normal float", "normal float", charted=True),
    Row("Normal double", "normal double", "Boost -O2", 3),
    Row("Normal double", "normal double", "MKL", 1.5),
    Row("Normal double", "normal double", charted=True),
    Row("Single uniform doubles", "uniform double", AT_O2, ours="single draws -O2"),
    Row("Single normal doubles", "normal double", AT_O2, ours="single draws -O2"),
    Row("10^8 normals, two threads", "normal double", "twistate", 1.8, "two threads", 10**8),
    Row("Integers below 1000", "integers", goal=5, charted=True),
    Row("Jump near 10^18", "jump", "Boost .*", 18, count=1),
    Row("Jump near 10^18", "jump", "MKL", 5, count=1),
    Row("Jump near 10^18", "jump", count=1, charted=True),
    Row("64-bit jump near 10^18", "64-bit jump", goal=10, count=1),
    Row("Next substream", "substream", goal=10, count=1),
    Row("Keyed stream", "keyed", count=1),
]
DIALECT_GOALS = {
    "pytorch rand": 5,
    "pytorch randint": 5,
    "pytorch randn float32": 4,
    "pytorch randn float64": 2,
    "numpy random": 5,
    "numpy randint": 5,
    "numpy normal": 3,
    "numpy-generator random": 5,
    "numpy-generator integers": 5,
    "numpy-generator normal": 2,
    "cpython random": 5,
    "cpython randrange": 5,
    "cpython gauss": 2,
    "r runif": 5,
    "r sample": 5,
    "r rnorm": 2,
}
DIALECT_ROWS = [
    Row(work, work, goal=goal, charted=work in ("pytorch randn float32", "numpy normal"))
    for work, goal in DIALECT_GOALS.items()
]
SIMULATIONS = {"Langevin": 1.5, "Ising": None, "Gillespie": None}
SIMULATION_ROWS = [Row(name, name, "std", goal, count=1) for name, goal in SIMULATIONS.items()]


def duration(ns: float) -> str:
    unit, size = ("ms", 1e6) if ns >= 1e6 else ("µs", 1e3) if ns >= 1e3 else ("ns", 1)
    return f"{ns / size:.3g} {unit}"


def table(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def comparison_table(rows: list[Row], times: Times) -> str:
    lines: dict[tuple[str, str], list[str]] = {}
    for row in rows:
        if (measured := row.measure(times)) is None:
            continue
        ours, who, theirs = measured
        ratio = theirs / ours
        goal = "" if row.goal is None else f"{row.goal:.3g}x"
        if row.goal is not None and ratio < row.goal:
            goal += " **missed**"
        line = [row.title, duration(ours), who, duration(theirs), f"{ratio:.3g}x", goal]
        lines.setdefault((row.title, who), line)
    return table(["Work", "Our time", "Against", "Its time", "Speed-up", "Goal"], [*lines.values()])


def standard_table(times: Times) -> str:
    standard = {(work, who): ns for (work, who, _), ns in times.items()}

    def ratio(work: str, who: str = "twistate") -> str:
        return (
            f"{standard[work, 'std'] / standard[work, who]:.2f}x" if (work, who) in standard else ""
        )

    rows = [
        [
            work.removeprefix("standard "),
            duration(ns),
            ratio(work),
            ratio(f"{work} changing"),
            ratio(work, "fill"),
            ratio(f"{work} 64"),
            ratio(f"{work} 64 changing"),
        ]
        for (work, who), ns in sorted(standard.items())
        if who == "std" and re.fullmatch("standard .*(?<! 64)(?<! changing)", work)
    ]
    columns = ["Single draws", "Changing", "Fill", "64-bit", "64-bit, changing"]
    return table(["Distribution", "std's time", *columns], rows)


def size_table(times: Times) -> str:
    columns = ["twistate", "two threads", "single draws -O2", "std -O2", "Boost native", "memset"]
    counts = sorted({count for work, who, count in times if (work, who) == ("words", "memset")})
    rows = [[f"{n:,}", *(f"{times['words', who, n]:.2f}" for who in columns)] for n in counts]
    return table(["Words a call", *columns], rows)


def markdown(times: Times, machine: str) -> str:
    restore, json = (
        duration(times[work, "twistate", 1]) for work in ("snapshot and restore", "json round trip")
    )
    return (
        f"{machine}\n\n### Engine and samplers\n\n{comparison_table(OWN_ROWS, times)}\n"
        f"A snapshot and a restore take {restore} together, and a JSON round trip {json}.\n\n"
        f"### Whole programs\n\n{comparison_table(SIMULATION_ROWS, times)}\n"
        f"### Standard distributions\n\n{standard_table(times)}\n"
        f"### Dialects\n\n{comparison_table(DIALECT_ROWS, times)}\n"
        f"### Words by size, in ns a word\n\n{size_table(times)}"
    )


def draw_chart(times: Times, cpu: str, path: Path) -> None:
    matplotlib: Any = importlib.import_module("matplotlib")
    figure_module: Any = importlib.import_module("matplotlib.figure")
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "twistate"})
    bars = [
        (row.title, measured[2] / measured[0], measured[1])
        for row in reversed(OWN_ROWS + DIALECT_ROWS)
        if row.charted and (measured := row.measure(times))
    ]
    figure = figure_module.Figure(figsize=(8, 3.8), layout="constrained")
    axes = figure.subplots()
    drawn = axes.barh([bar[0] for bar in bars], [bar[1] for bar in bars], color="#2a6f97")
    axes.bar_label(drawn, [f"{ratio:.1f}x {who}" for _, ratio, who in bars], padding=4)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(x=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel(f"Speed-up over the fastest peer (one core, {cpu})")
    figure.savefig(path, metadata={"Date": None, "Creator": None})
