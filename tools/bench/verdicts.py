"""The goals that a run met and missed, and the kernels that are slower than narrower ones."""

from itertools import combinations

import rows
from peers import Key
from report import duration, table
from rows import Row, Times

# The best times of the same code in two processes differ by less.
KERNEL_MARGIN = 1.1


def rows_with_goals(times: Times) -> list[Row]:
    found = [*rows.ENGINE_ROWS, *rows.GOALS_AGAINST_ONE_PEER, *rows.SIMULATION_ROWS]
    for sampler in rows.SAMPLERS:
        found += [sampler.fill(), sampler.single(), sampler.single(" 64")]
        found += sampler.short_fills(times)
    found += rows.standard_rows(times) + rows.DIALECT_ROWS
    return [row for row in found if row.goal]


def goals(times: Times) -> str:
    def against_goal(row: Row) -> list[str]:
        if not row.goal or not (result := row.measure(times)):
            return ["", ""]
        missed = " **missed**" if result.ratio < row.goal else ""
        return [f"{result.ratio:.3g}x", f"{row.goal:.3g}x{missed}"]

    lines = [
        [row.title, result.who, *against_goal(row), *against_goal(row.on_avx2())]
        for row in rows_with_goals(times)
        if (result := row.measure(times))
    ]
    missed = sum("missed" in "".join(line) for line in lines)
    header = ["Work", "Against", "Speed-up", "Goal", "AVX2", "Goal"]
    return f"### Goals\n\n{table(header, lines)}\n{missed} of {len(lines)} rows miss a goal.\n"


def timed_kernels(times: Times, kernels: list[str]) -> list[str]:
    """`kernels` has the widest first, which is the one that a plain name was timed on."""
    names = {who for _, who, _ in times}
    return kernels[:1] + [k for k in kernels[1:] if rows.on_kernel("twistate", k) in names]


def slower_when_wider(times: Times, kernels: list[str]) -> dict[Key, list[str]]:
    """For each such case, its worst pair of kernels."""
    found = {}
    for (work, who, count), widest in sorted(times.items()):
        timed = [(kernels[0], widest)] + [
            (kernel, times[key])
            for kernel in kernels[1:]
            if (key := (work, rows.on_kernel(who, kernel), count)) in times
        ]
        pairs = [(wide[1] / narrow[1], wide, narrow) for wide, narrow in combinations(timed, 2)]
        if pairs and (worst := max(pairs))[0] > KERNEL_MARGIN:
            found[work, who, count] = [f"{kernel} {duration(ns)}" for kernel, ns in worst[1:]]
    return found


def slow_kernels(times: Times, kernels: list[str]) -> str:
    found = slower_when_wider(times, kernels)
    lines = [[f"{work} ({who}, {count})", *pair] for (work, who, count), pair in found.items()]
    verdict = table(["Work", "Wider", "Narrower"], lines) or "None.\n"
    return f"### Wider kernels that are slower, of {', '.join(kernels)}\n\n{verdict}"
