"""The command's diff of two traces."""

import json
import random
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
import twistate
from torch.utils.checkpoint import checkpoint
from tracing import run, seed_all


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def diff(cli_path):
    def call(*arguments, status=1):
        result = subprocess.run([cli_path, "diff", *arguments], capture_output=True, text=True)
        assert result.returncode == status, result.stdout + result.stderr
        return json.loads(result.stdout) if "--json" in arguments else result.stdout + result.stderr

    return call


def test_a_killed_run_leaves_every_call(run_python, diff):
    script = """
import os, random, twistate
with twistate.trace("{}.trace"):
    random.seed(1)
    for step in range(9):
        random.random()
        if step == {}: os.kill(os.getpid(), 9)
"""
    run_python(script.format("whole", -1))
    with pytest.raises(subprocess.CalledProcessError) as killed:
        run_python(script.format("killed", 3))
    assert killed.value.returncode == -signal.SIGKILL
    with open("killed.trace", "a") as file:
        file.write("cpython\t2\t01")
    report = diff("whole.trace", "killed.trace", "--json")
    assert report["cut_short"] == ["B"]
    assert report["streams"]["cpython"]["cause"] == "cut_short"
    assert report["streams"]["cpython"]["calls_in_common"] == 5


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt, SystemExit])
def test_a_crash_cuts_a_trace_short_and_an_exit_does_not(error, diff):
    with pytest.raises(error), twistate.trace("a.trace"):
        random.random()
        raise error
    has_crashed = error is not SystemExit
    assert ("cut short" in diff("a.trace", "a.trace", status=has_crashed)) == has_crashed


LOOP = """\
seed_all()
weight = torch.randn(20, requires_grad=True)
if first: torch.rand(5), torch.set_rng_state(saved[first])
for step in range(first, 6):
    saved[step] = torch.get_rng_state()
    if step == extra: torch.rand(20)
    if step == harmless:
        with torch.random.fork_rng(): torch.rand(9)
    if step == reseed: torch.manual_seed(1)
    torch.rand(20)
    checkpoint(lambda x: x * torch.rand(20), weight, use_reentrant=False).sum().backward()
"""


def loop(trace, saved, script="loop.py", before="", **changes):
    names = {"first": 0, "extra": -1, "harmless": -1, "reseed": -1} | changes
    run(script, before + LOOP, trace, saved=saved, checkpoint=checkpoint, **names)


@pytest.mark.parametrize("first", [0, 2])
@pytest.mark.parametrize(("change", "line"), [("extra", 6), ("reseed", 9), ("harmless", None)])
def test_diff_names_the_line_in_a_rerun_or_a_resume(first, change, line, diff):
    saved = {}
    loop("a.trace", saved)
    loop("b.trace", saved, "moved/copy.py", "# edited\n", first=first, **{change: 3})
    for files, side in [(["a.trace", "b.trace"], "B"), (["b.trace", "a.trace"], "A")]:
        found = diff(*files, "--json", status=1 if line else 0)["streams"]["pytorch"]
        if line:
            assert (found["place"], found["side"]) == (f"moved/copy.py:{line + 1}", side)
            assert diff(*files).startswith(f"pytorch: the runs part at moved/copy.py:{line + 1},")
        assert bool(found["met_at"]) == bool(first or not line)


def test_a_trace_may_begin_at_the_resume(diff):
    code = "for step in steps:\n    saved[step] = random.getstate()\n    random.random()\n"
    saved = {}
    run("run.py", code, "a.trace", steps=range(6), saved=saved)
    random.setstate(saved[4])
    run("run.py", code, "b.trace", steps=range(4, 6), saved=saved)
    assert "2 calls in common since the runs met, at line 8" in diff("a.trace", "b.trace", status=0)
    run("run.py", code, "c.trace", steps=range(2), saved=saved)
    random.seed(8)
    run("run.py", code, "d.trace", steps=range(2), saved=saved)
    assert "run.py:3, having started from different states" in diff("c.trace", "d.trace")


def test_a_resume_may_seed_each_epoch_instead_of_restoring(diff):
    code = "for epoch in range(first, 4):\n    random.seed(epoch)\n    random.random()\n"
    run("run.py", code, "a.trace", first=0)
    run("run.py", code, "b.trace", first=2)
    assert "3 calls in common since the runs met" in diff("a.trace", "b.trace", status=0)


@pytest.mark.parametrize(
    ("a", "b", "cause", "place"),
    [
        ("np.random.rand(2)", "np.random.rand(3)", "other_call", "b.py:2"),
        ("x = np.random.rand()", "y = np.random.rand()", "other_line", "b.py:2"),
        ("np.random.rand()", "pass", "extra_call", "a.py:2"),
    ],
)
def test_a_later_seeding_hides_nothing(a, b, cause, place, diff):
    for name, line in ("a", a), ("b", b):
        random.seed(name)
        np.random.seed(ord(name))
        code = f"np.random.seed(1)\n{line}\nnp.random.seed(2)\nnp.random.rand()\n"
        run(f"{name}.py", code, f"{name}.trace")
    streams = diff("a.trace", "b.trace", "--json")["streams"]
    assert (streams["numpy"]["cause"], streams["numpy"]["place"]) == (cause, place)
    assert streams["cpython"]["cause"] is None  # unseeded, and unused


@pytest.mark.parametrize("line", ["y = np.random.rand(3)", "pass"])
def test_nor_does_a_seeding_whose_line_was_edited(line, diff):
    code = "np.random.seed(1)\n{}\nnp.random.seed({})\nnp.random.rand()\n"
    run("a.py", code.format("x = np.random.rand(2)", "2"), "a.trace")
    run("b.py", code.format(line, "1 + 1"), "b.trace")
    for files in ("a.trace", "b.trace"), ("b.trace", "a.trace"):
        assert "a.py:2 in <module>" in diff(*files)


RESUMABLE = """\
def forward(rows):
    return torch.nn.functional.dropout(torch.ones(rows)).tolist()
seed_all()
if state is not None: torch.set_rng_state(state)
before = torch.get_rng_state()
for _ in range(checks):
    if noise: torch.randn(40)
    forward(check_rows)
after = torch.get_rng_state()
saved, values = {}, []
for step in range(first, last):
    saved[step] = torch.get_rng_state()
    values.append(forward(16))
    values.append(torch.rand(3).tolist())
"""


def resumable(trace, **changes):
    names = {"state": None, "first": 0, "last": 6, "checks": 0, "noise": True, "check_rows": 5}
    return run("run.py", RESUMABLE, trace, **names | changes)


def cut_short(trace, records):
    lines = Path(trace).read_text().splitlines(keepends=True)
    Path(trace).write_text("".join(lines[: -1 - records]))


@pytest.mark.parametrize(
    ("extra", "count"),
    [
        ({"checks": 1}, 2),
        ({"checks": 1, "check_rows": 16}, 2),  # one of them is just like the loop's next
        ({"checks": 1, "noise": False}, 1),
        ({"checks": 300}, 600),
    ],
)
def test_the_extra_words_are_the_repair_and_diff_checks_it(extra, count, diff):
    whole = resumable("a.trace")
    resumed = resumable("b.trace", state=whole["saved"][2], first=2, **extra)
    words = twistate.diff(resumed["before"], resumed["after"]).distance
    for files, side in [(["a.trace", "b.trace"], "B"), (["b.trace", "a.trace"], "A")]:
        found = diff(*files, "--json")["streams"]["pytorch"]
        assert (found["cause"], found["side"], found["agree_again"]) == ("extra_call", side, None)
        assert found["extra"] == {"calls": count, "words": str(words), "calls_lined_up": 8}
        assert f", {words} words in all; then the runs line up for 8 calls" in diff(*files)

    one_step = twistate.diff(whole["saved"][0], whole["saved"][1]).distance
    for error in (1, -1, one_step, -one_step, 0):
        engine = twistate.Engine(twistate.snapshot(whole["saved"][2]).state)
        engine.advance(error - words)
        twistate.restore(torch, engine)
        moved = resumable("c.trace", state=torch.get_rng_state(), first=2, **extra)
        assert (moved["values"] == whole["values"][4:]) == (error == 0)
        assert ("but agree from run.py:2 to the end" in diff("a.trace", "c.trace")) == (error == 0)
    assert "Spare normals are not in a trace" in diff("a.trace", "c.trace")
    again = diff("a.trace", "c.trace", "--json")["streams"]["pytorch"]["agree_again"]
    assert (again["calls_in_common"], again["calls_between"]) == (8, [4, 1 + count])
    ends = [len(Path(name).read_text().splitlines()) for name in ("a.trace", "c.trace")]
    assert again["from"] == [end - 8 for end in ends]

    cut_short("c.trace", 0)
    assert "but agree" not in diff("a.trace", "c.trace")


def test_extra_calls_are_not_guessed_from_a_short_match(diff):
    resumable("a.trace")
    resumable("b.trace", checks=1)
    cut_short("b.trace", 3)
    assert diff("a.trace", "b.trace", "--json")["streams"]["pytorch"]["extra"] is None


@pytest.mark.parametrize(
    ("steps", "killed", "lined_up"), [([2], 0, 4), ([2], 1, 3), ([2, 4], 0, 2)]
)
def test_extra_calls_line_up_though_later_ones_draw_other_words(steps, killed, lined_up, diff):
    code = """\
np.random.seed(1)
for step in range(6):
    if step in steps: np.random.rand(3)
    if step in steps: np.random.rand(4)
    np.random.randn(1000)
"""
    run("run.py", code, "a.trace", steps=[])
    run("run.py", code, "b.trace", steps=steps)
    if killed:
        cut_short("b.trace", killed)
    found = diff("a.trace", "b.trace", "--json")["streams"]["numpy"]
    assert found["extra"] == {"calls": 2, "words": "14", "calls_lined_up": lined_up}


def test_smaller_batches_are_not_extra_calls(diff):
    code = "np.random.seed(1)\nfor _ in range(12 // size): np.random.rand(size)\n"
    run("run.py", code, "a.trace", size=4)
    run("run.py", code, "b.trace", size=2)
    found = diff("a.trace", "b.trace", "--json")["streams"]["numpy"]
    assert (found["cause"], found["extra"], found["agree_again"]) == ("other_call", None, None)


def test_without_calls_the_starts_are_compared(diff):
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        seed_all()
        random.seed(seed)
        run("idle.py", "pass", name)
        run("busy.py", "np.random.rand()", name + "-busy")
    diff("a", "b", status=0)
    assert "cpython: no calls, and the runs start from different states" in diff("a", "c")
    found = diff("a", "c", "--json")["streams"]["cpython"]
    assert (found["cause"], found["place"]) == ("other_start", None)
    diff("a-busy", "c-busy", status=0)
    diff("a-busy", "c-busy", "--stream", "cpython")


def test_traces_of_version_1_keep_opening(fixtures_dir, diff):
    for name in ("unbroken.trace", "resumed.trace"):
        shutil.copy(fixtures_dir / "trace-v1" / name, name)
    found = diff("unbroken.trace", "resumed.trace", "--json")["streams"]["pytorch"]
    assert (found["side"], found["B"]["call"], found["B"]["words"]) == ("B", "randn", "116")

    text = Path("resumed.trace").read_text()
    Path("windows.trace").write_text(text, "utf-8-sig", newline="\r\n")
    assert "part" not in diff("resumed.trace", "windows.trace", status=0)
    for damaged, message in [
        (text.replace("trace 1", "trace 2"), "version 1, not '2'"),
        (text.replace("\t116\t", "\tmany\t"), "the words 'many'"),
        (text.replace("\tstart\t", "\tstart\tf"), "line 2: the fingerprint"),
        (text + text, "follows the end"),
        (text.replace("\n", "\r"), "CR alone"),
        ("{}", "not a trace"),
    ]:
        Path("bad.trace").write_text(damaged)
        printed = diff("unbroken.trace", "bad.trace", status=2)
        assert "bad.trace: " in printed and message in printed
