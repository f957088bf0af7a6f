"""Ctrl-C, fork, memory, and arrays that others hold too."""

import os
import signal
import subprocess
import time

import numpy as np
import pytest
import torch
import twistate


@pytest.fixture
def interrupted():
    """Checks that a call ends with the exception of a Ctrl-C that comes after some time."""

    def check(call, after=0.05):
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        start = time.process_time()
        keyboard = subprocess.Popen(["sh", "-c", f"sleep {after}; kill -INT {os.getpid()}"])
        try:
            with pytest.raises(KeyboardInterrupt):
                call()
        finally:
            keyboard.kill()
            keyboard.wait()
            signal.signal(signal.SIGINT, previous)
        # A call that ignores Ctrl-C raises it too, on return, and a search leaves no work to count.
        assert time.process_time() - start < after + 1

    return check


def test_searches_can_be_interrupted(interrupted):
    a, b = twistate.Engine(1), twistate.Engine(2)
    interrupted(lambda: twistate.distance_between(a, b, 2**62))
    interrupted(lambda: twistate.diff(a, b, within=2**62))
    interrupted(lambda: twistate.audit({"a": a, "b": b}, within=2**62))


def test_an_interrupted_fill_leaves_the_generator_as_it_was(interrupted):
    rng = twistate.numpy.RandomState(1)
    rng.normal()
    before = rng.snapshot()
    interrupted(lambda: rng.beta(2, 3, size=10**8))
    interrupted(lambda: twistate.fill_gamma(rng.engine, np.empty(10**8), 0.5))
    assert rng.snapshot() == before


def test_a_large_load_can_be_interrupted(interrupted, tmp_path):
    (tmp_path / "large.json").write_text('{"user": [' + "0.25, " * 50_000_000 + "0]}")
    interrupted(lambda: twistate.load(tmp_path / "large.json"))


def test_a_programs_own_handler_sees_the_generator_after_the_call():
    rng = twistate.numpy.RandomState(1)
    seen = []
    previous = signal.signal(signal.SIGPROF, lambda *_: seen.append(rng.snapshot()))
    signal.setitimer(signal.ITIMER_PROF, 0.05)
    try:
        rng.beta(2, 3, size=10**7)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
    assert seen == [rng.snapshot()]


def test_making_many_objects_can_be_interrupted(interrupted):
    interrupted(lambda: twistate.cpython.Random(1).choices(range(2**40), k=3 * 10**7), after=0.4)
    interrupted(lambda: twistate.Engine.from_key(range(2**32)))
    interrupted(lambda: twistate.numpy.Generator(1).spawn(10**6))


def test_an_interrupted_shuffle_loses_nothing(interrupted):
    items = list(range(5_000_000))
    interrupted(lambda: twistate.shuffle(twistate.Engine(1), items), after=0.2)
    assert len(set(items)) == len(items)


def test_a_long_shuffle_of_rows_equals_numpys():
    ours, theirs = (np.arange(3_000_000).reshape(-1, 2) for _ in range(2))
    twistate.numpy.RandomState(1).shuffle(ours)
    assert (ours == theirs[np.random.RandomState(1).permutation(len(theirs))]).all()


def test_a_child_forked_during_a_fill_has_the_other_generators(run_python):
    script = """
import os, resource, signal, threading, warnings, numpy, twistate
warnings.simplefilter("ignore")
busy, idle, out = twistate.Engine(1), twistate.Engine(5489), numpy.zeros(10**7)
def fork():
    while out[0] == 0:
        pass
    if os.fork() == 0:
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            twistate.distance_between(idle, twistate.Engine(2), 2**62)
        except KeyboardInterrupt:
            print(idle(), flush=True)
        os._exit(0)
    os.wait()
thread = threading.Thread(target=fork)
thread.start()
twistate.fill_gamma(busy, out, 2)
thread.join()
"""
    assert run_python(script) == "3499211612\n"


def test_running_out_of_memory_is_a_memory_error(run_python):
    script = """
import resource, twistate
rng, items = twistate.cpython.Random(1), [0] * 10**7
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 10**8, resource.RLIM_INFINITY))
for call in (
    lambda: rng.randbytes(7 * 10**7),
    lambda: rng.getrandbits(3 * 10**8),
    lambda: rng.choices(range(2**40), k=5 * 10**6),
    lambda: rng.sample(range(2**40), 10**9),
    lambda: rng.shuffle(items),
    lambda: twistate.numpy.SeedSequence(1).spawn(10**6),
    lambda: twistate.numpy.Generator(1).spawn(12_000),
):
    try:
        call()
    except MemoryError:
        print("raised")
"""
    assert run_python(script).split() == ["raised"] * 7


@pytest.mark.parametrize("library", [np, torch])
def test_bernoulli_refuses_a_partial_overlap(library, refused):
    rng = twistate.pytorch.Generator(1)
    a = library.full((100,), 0.5, dtype=library.float32)
    with refused("invalid_argument", "overlap"):
        rng.bernoulli(a[:-1], out=a[1:])
    torch.manual_seed(1)
    assert rng.bernoulli(a, out=a).tolist() == torch.bernoulli(torch.full((100,), 0.5)).tolist()


@pytest.mark.parametrize(
    "fill",
    [
        lambda x: x.normal_(),
        lambda x: twistate.pytorch.Generator(1).normal_(x),
        lambda x: twistate.fill_uniform(twistate.Engine(1), x[2:]),
        lambda x: twistate.log_transform(x, out=x),
    ],
)
def test_a_fill_of_a_saved_tensor_makes_backward_raise(fill):
    weights, noise = torch.ones(4, requires_grad=True), torch.ones(4)
    loss = (weights * noise).sum()
    twistate.log_transform(noise)  # only reads
    loss.backward(retain_graph=True)
    fill(noise)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        fill(torch.ones(4))
