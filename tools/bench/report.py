"""Turns the best times into the tables and the chart of docs/performance.md."""

import importlib
import re
from pathlib import Path
from statistics import median
from typing import Any

import rows
from rows import Row, Times

CHARTED = re.compile(
    r"Langevin|Ising|Gillespie|Words|64-bit words|Jump near 10\^18|(uniform|normal) double|integers"
    r"|gamma 2.5|poisson 100|pytorch randn float32|numpy normal"
)
COMMON_CALLS = re.compile(r"\S+ (randn float32|normal|gauss|rnorm)")


def duration(ns: float) -> str:
    unit, size = ("ms", 1e6) if ns >= 999_500 else ("µs", 1e3) if ns >= 999.5 else ("ns", 1)
    return f"{ns / size:.3g} {unit}"


def table(header: list[str], lines: list[list[str]]) -> str:
    if not lines:
        return ""
    every_line = [header, ["---"] * len(header), *lines]
    return "".join(f"| {' | '.join(line).rstrip('| ')} |\n" for line in every_line)


def speed_up(row: Row, times: Times, named: bool = False) -> str:
    if not (result := row.measure(times)):
        return ""
    return f"{result.ratio:.3g}x" + (f" {result.who}" if named else "")


def comparison(row: Row, times: Times) -> list[str]:
    """Our time, the speed-up with the peer's name, and the speed-up on AVX2."""
    result = row.measure(times)
    ours = duration(result.ours) if result else ""
    return [ours, speed_up(row, times, named=True), speed_up(row.on_avx2(), times)]


def comparison_table(compared: list[Row], times: Times) -> str:
    lines = [[row.title, *comparison(row, times)] for row in compared if row.measure(times)]
    width = 4 if any(line[3] for line in lines) else 3
    return table(["Work", "Our time", "Speed-up", "AVX2"][:width], [line[:width] for line in lines])


def sampler_table(times: Times) -> str:
    def line(sampler: rows.Sampler) -> list[str]:
        fill_time, *fill_ratios = comparison(sampler.fill(), times)
        single_ratio = speed_up(sampler.single(), times)
        return [sampler.work, fill_time.removesuffix(" ns"), *fill_ratios, single_ratio]

    header = ["Sampler", "Fill, ns", "Speed-up", "AVX2", "Single draws"]
    return table(header, [cells for cells in map(line, rows.SAMPLERS) if any(cells[1:])])


def dialect_table(times: Times) -> str:
    """One line for a dialect. The list of goals has one for each call."""
    results: dict[str, list[tuple[float, str, Row]]] = {}
    for row in rows.DIALECT_ROWS:
        if result := row.measure(times):
            dialect, call = row.work.split(" ", 1)
            results.setdefault(dialect, []).append((result.ratio, call, row))
    lines = []
    for dialect, calls in results.items():
        ends = [f"{ratio:.3g}x {call}" for ratio, call, _ in (min(calls), max(calls))]
        on_avx2 = [result.ratio for *_, row in calls if (result := row.on_avx2().measure(times))]
        middles = [[ratio for ratio, *_ in calls], on_avx2]
        medians = [f"{median(ratios):.3g}x" if ratios else "" for ratios in middles]
        lines.append([dialect, str(len(calls)), *medians, *ends])
    summary = table(["Dialect", "Calls", "Median", "AVX2", "Lowest", "Highest"], lines)
    common = [row for row in rows.DIALECT_ROWS if COMMON_CALLS.fullmatch(row.work)]
    return "\n".join(filter(None, [summary, comparison_table(common, times)]))


def approximation_note(times: Times) -> str:
    few, many = (speed_up(row, times) for row in rows.APPROXIMATION_ROWS)
    if not (few and many):
        return ""
    return f"\nAgainst MKL's approximate Poisson, means of 4 and 100 fill at {few} and {many}.\n"


def state_note(times: Times) -> str:
    keys = [(work, "twistate", 1) for work in ("snapshot and restore", "json round trip")]
    if not all(key in times for key in keys):
        return ""
    restore, json = (duration(times[key]) for key in keys)
    return f"\nA snapshot and a restore take {restore} together, and a JSON round trip {json}.\n"


def standard_table(times: Times) -> str:
    standard = {(work, who): ns for (work, who, _), ns in times.items()}

    def ratio(work: str, who: str = "twistate") -> str:
        return (
            f"{standard[work, 'std'] / standard[work, who]:.2f}x" if (work, who) in standard else ""
        )

    lines = [
        [
            work.removeprefix("standard "),
            f"{ns:.3g}",
            ratio(work),
            ratio(f"{work} changing"),
            ratio(work, "fill"),
            ratio(f"{work} 64"),
        ]
        for (work, who), ns in sorted(standard.items())
        if who == "std" and re.fullmatch("standard .*(?<! 64)(?<! changing)", work)
    ]
    columns = ["Single draws", "Changing", "Fill", "64-bit"]
    return table(["Distribution", "std, ns", *columns], lines)


def size_table(times: Times) -> str:
    columns = ["twistate", "two threads", "single draws -O2", "std -O2", "Boost native", "memset"]
    counts = sorted({count for work, who, count in times if (work, who) == ("words", "memset")})
    lines = [[f"{n:,}", *(f"{times['words', who, n]:.2f}" for who in columns)] for n in counts]
    return table(["Words a call", *columns], lines)


def under_headings(sections: dict[str, str]) -> str:
    return "\n".join(f"### {title}\n\n{text}" for title, text in sections.items() if text)


def for_the_manual(times: Times, machine: str) -> str:
    sections = {
        "Whole programs": comparison_table(rows.SIMULATION_ROWS, times),
        "Standard distributions": standard_table(times),
        "Engine": comparison_table(rows.ENGINE_ROWS, times) + state_note(times),
        "Samplers": sampler_table(times) + approximation_note(times),
        "Dialects": dialect_table(times),
    }
    return f"{machine}\n\n{under_headings(sections)}"


def details(times: Times) -> str:
    sections = {
        "Fills from Engine64": comparison_table([s.wide_fill() for s in rows.SAMPLERS], times),
        "Single draws": comparison_table([s.single() for s in rows.SAMPLERS], times),
        "Words by size, in ns a word": size_table(times),
    }
    return under_headings(sections)


def draw_chart(times: Times, cpu: str, path: Path) -> None:
    matplotlib: Any = importlib.import_module("matplotlib")
    figure_module: Any = importlib.import_module("matplotlib.figure")
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "twistate"})
    fills = [sampler.fill() for sampler in rows.SAMPLERS]
    every_row = [*rows.SIMULATION_ROWS, *rows.ENGINE_ROWS, *fills, *rows.DIALECT_ROWS]
    bars = [
        (row.title, result.ratio, result.who)
        for row in reversed(every_row)
        if CHARTED.fullmatch(row.title) and (result := row.measure(times))
    ]
    figure = figure_module.Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    drawn = axes.barh([bar[0] for bar in bars], [bar[1] for bar in bars], color="#2a6f97")
    axes.bar_label(drawn, [f"{ratio:.1f}x {who}" for _, ratio, who in bars], padding=4)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(x=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel(f"Speed-up over the fastest peer (one core, {cpu})")
    figure.savefig(path, metadata={"Date": None, "Creator": None})
