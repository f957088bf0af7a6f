"""The command in docs/performance.md runs and reports every row. No time is asserted."""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def titles(text):
    return set(re.findall(r"^\| ([A-Za-z][^|]*) \|", text, re.MULTILINE))


def test_the_benchmark_reports_the_rows_of_the_manual(build_dir, verdicts):
    page = (ROOT / "docs" / "performance.md").read_text()
    (command,) = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    environment = os.environ | {"PYTHON": sys.executable, "TWISTATE_BUILD": str(build_dir)}
    output = subprocess.check_output(["bash", "-ec", command], cwd=ROOT, env=environment, text=True)
    figures, goals = output.split("### Goals")
    assert "Words" in titles(figures)
    assert titles(figures) == titles(page.split("<!-- end of measured -->")[0])
    # A row whose two sides are named differently would drop out unnoticed.
    every_row = [*verdicts.rows.DIALECT_ROWS, *(s.fill() for s in verdicts.rows.SAMPLERS)]
    assert {row.title for row in every_row if row.goal} <= titles(goals)
    assert {"gamma 2.5, single", "standard normal, fill"} <= titles(goals)
    assert "<svg" in (build_dir / "performance.svg").read_text()


def test_the_manual_is_not_rewritten_without_a_peer(build_dir):
    command = [sys.executable, ROOT / "tools/bench/compare.py", build_dir, "--update-manual"]
    no_r = os.environ | {"PATH": ""}
    result = subprocess.run([*command, "--rounds=0"], env=no_r, capture_output=True, text=True)
    assert (result.returncode, result.stderr.rpartition(": ")[2]) == (1, "R\n")


@pytest.fixture
def verdicts(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools" / "bench")
    return importlib.import_module("verdicts")


def test_a_goal_is_against_the_fastest_peer_and_lower_on_avx2(verdicts):
    times = {"twistate": 4, "twistate on avx2": 5, "NumPy": 20, "randompack": 7}
    text = verdicts.goals({("gamma 2.5", who, 100): ns for who, ns in times.items()})
    assert "| gamma 2.5 | randompack | 1.75x | 2x **missed** | 1.4x | 1.33x |" in text


def test_no_standard_distribution_may_be_slower(verdicts):
    times = {"std": 6, "twistate": 7, "fill": 3, "fill on avx2": 4}
    works = "standard normal", "standard cauchy"
    text = verdicts.goals({(work, who, 9): ns for work in works for who, ns in times.items()})
    assert "| standard cauchy | std | 0.857x | 1x **missed** |" in text
    assert "| standard normal, fill | std | 2x | 3x **missed** | 1.5x | 2x **missed** |" in text


def test_every_sampler_is_timed():
    headers = "".join(path.read_text() for path in (ROOT / "include/twistate").rglob("*.h"))
    samplers = set(re.findall(r"void fill_(\w+)\(\s*(?:Engine&|Rng&&)", headers))
    source = "".join((ROOT / "tools/bench" / n).read_text() for n in ("samplers.cc", "bulk.cc"))
    timed = re.findall(r'(?:fill_|ADD\("[^"]*", [\w:]+, )(\w+)', source)
    assert samplers - set(timed) == {"integers_inclusive"}  # the same code as integers


def test_a_slow_fill_of_one_does_not_hide_another_length(verdicts):
    times = {"single draws": 4, "fills of 1": 8, "fills of 8": 2, "fills of 48": 5}
    text = verdicts.goals({("poisson 4, short", who, 9): ns for who, ns in times.items()})
    assert titles(text) == {"Work", "poisson 4, fills of 1", "poisson 4, fills of 48"}


def test_a_wider_kernel_that_is_slower_is_flagged(verdicts):
    names = "twistate", "twistate on avx2", "twistate on sse4"
    works = {"fine": (1, 2, 3), "noise": (2.1, 2, 2), "top": (3, 2, 4), "middle": (1, 5, 4)}
    times = {(w, who, 1): ns for w in works for who, ns in zip(names, works[w], strict=True)}
    flagged = verdicts.slow_kernels(times, ["avx3", "avx2", "sse4"]).splitlines()[4:]
    assert flagged == [
        "| middle (twistate, 1) | avx2 5 ns | sse4 4 ns |",
        "| top (twistate, 1) | avx3 3 ns | avx2 2 ns |",
    ]
