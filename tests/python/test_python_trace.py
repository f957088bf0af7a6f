"""What twistate.trace records."""

import fcntl
import os
import random
import runpy
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import torch
import twistate
from tracing import calls, run, seed_all


@pytest.fixture(params=["sys.monitoring", "sys.settrace"])
def hook(request, monkeypatch):
    if request.param == "sys.settrace":
        monkeypatch.delattr(sys, "monitoring", raising=False)
    elif not hasattr(sys, "monitoring"):
        pytest.skip("needs Python 3.12")
    return request.param


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


DRAWS = """\
a = bound_early()
b = random.sample(range(1000), 1)
c = np.random.rand(700).tolist()
d = torch.nn.Dropout()(torch.ones(50)).tolist()
e = torch.nn.init.uniform_(torch.empty(7)).tolist()
for f in torch.utils.data.DataLoader(range(4), batch_size=4):
    np.random.RandomState(1).rand(), torch.rand(1, generator=torch.Generator())
np.random.seed(3)
g = np_bound_early()
torch.manual_seed(4)
random.setstate(random.Random(5).getstate())
"""


def test_each_call_has_its_line_and_words_and_no_value_changes(hook):
    early = {"bound_early": random.random, "np_bound_early": np.random.rand}
    seed_all()
    traced = run("draws.py", DRAWS, "a.trace", **early)
    seed_all()
    plain = runpy.run_path("draws.py", early | {"random": random, "np": np, "torch": torch})
    assert [traced[name] for name in "abcdeg"] == [plain[name] for name in "abcdeg"]

    rows = calls("a.trace")
    assert [(row[0], row[1], row[4]) for row in rows] == [
        ("cpython", "2", "draws.py:1"),
        ("cpython", "1", "draws.py:2"),
        ("numpy", "1400", "draws.py:3"),
        ("pytorch", str(dropout_words(50)), "draws.py:4"),
        ("pytorch", "7", "draws.py:5"),
        ("pytorch", "2", "draws.py:6"),
        ("numpy", "set", "draws.py:8"),
        ("numpy", "2", "draws.py:9"),
        ("pytorch", "set", "draws.py:10"),
        ("cpython", "set", "draws.py:11"),
    ]
    assert rows[3][3] == "dropout" and rows[3][8].startswith("torch/nn/functional.py:")
    assert rows[-1][2] == twistate.fingerprint(random.Random(5))


def dropout_words(count):
    """It depends on PyTorch's build."""
    before = twistate.snapshot(torch)
    torch.nn.Dropout()(torch.ones(count))
    return twistate.diff(before, torch).distance


def test_a_new_bit_generator_is_followed_or_ends_the_trace(hook, refused):
    code = "np.random.set_bit_generator(np.random.{}(1))\nnp.random.rand()\n"
    run("mt.py", code.format("MT19937"), "a.trace")
    assert [(row[1], row[4]) for row in calls("a.trace")] == [("set", "mt.py:1"), ("2", "mt.py:2")]
    with pytest.warns(RuntimeWarning, match="b.trace: the trace is cut short.*PCG64"):
        run("pcg.py", code.format("PCG64"), "b.trace")
    assert not Path("b.trace").read_text().endswith("end\n")
    kept = Path("a.trace").read_bytes()
    with refused("unsupported", "stream 'numpy'.*PCG64"), twistate.trace("a.trace"):
        pass
    assert Path("a.trace").read_bytes() == kept


def test_threads_keep_their_own_lines(hook):
    code = """\
def idle():
    while not done.is_set(): done.wait(1e-5)
def draw():
    for _ in range(2000): random.random()
threads = [Thread(target=target) for target in (idle, draw, draw)]
for thread in threads: thread.start()
for _ in range(20): torch.rand(100_000)
done.set()
for thread in threads: thread.join()
"""
    run("threads.py", code, "a.trace", Thread=threading.Thread, done=threading.Event())
    rows = calls("a.trace")
    assert [row[1] for row in rows if row[4] == "threads.py:7"] == ["100000"] * 20
    assert sum(int(row[1]) for row in rows if row[4] == "threads.py:4") == 8000
    assert {row[4] for row in rows} == {"threads.py:4", "threads.py:7"}


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_writes_only_a_trace_of_its_own(hook):
    with twistate.trace("parent.trace"):
        if (child := os.fork()) == 0:
            try:
                np.random.rand()
                with twistate.trace("child.trace"):
                    np.random.rand(3)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        np.random.rand(5)
    assert [row[1] for row in calls("parent.trace")] == ["10"]
    assert [row[1] for row in calls("child.trace")] == ["6"]


def test_pytorch_may_come_late_and_a_full_disk_does_not_stop_the_run(run_python):
    printed = run_python("""
import numpy, random, resource, twistate, warnings
with twistate.trace("a.trace"):
    import torch
    torch.rand(3)
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
with warnings.catch_warnings(record=True, action="always") as heard, twistate.trace("b.trace"):
    print(len([random.random() for _ in range(100)]))
print(heard[0].message)
""")
    assert [row[:2] + row[4:5] for row in calls("a.trace")] == [["pytorch", "3", "<string>:5"]]
    assert printed == "100\nb.trace: the trace is cut short: File too large\n"


def test_only_an_idle_trace_is_replaced(refused):
    Path("notes.txt").write_text("mine")
    for path, code, cause in [
        ("notes.txt", "would_lose_data", "not a trace"),
        ("no/folder.trace", "io", "No such file"),
    ]:
        with refused(code, f"{path}: .*{cause}"), twistate.trace(path):
            pass
    assert Path("notes.txt").read_text() == "mine"

    for size in (1, 2):
        with pytest.raises(KeyError), twistate.trace("a.trace"):
            with refused("invalid_argument", "already"), twistate.trace("b.trace"):
                pass
            np.random.rand(size)
            raise KeyError
    with open("a.trace") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with refused("io", "each rank"), twistate.trace("a.trace"):
            pass
    assert [row[1] for row in calls("a.trace")] == ["4"]
