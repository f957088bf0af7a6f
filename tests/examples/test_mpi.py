"""The MPI example under Open MPI's mpirun, over shared memory and loopback only."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

TIMEOUT_SECONDS = 120


def kill_session(leader):
    """mpirun gives each rank a process group of its own, but all stay in the session it leads."""
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(int(entry.name)) == leader.pid:
                os.kill(int(entry.name), signal.SIGKILL)
    leader.communicate()


@pytest.fixture
def launch(build_dir):
    program = build_dir / "docs" / "examples" / "monte_carlo_mpi"
    if not program.exists() and "CI" not in os.environ:
        pytest.skip("the build found no MPI")
    started = []

    def start(ranks, checkpoint, rounds):
        settings = {
            "plm": "isolated",
            "pml": "ob1",
            "btl": "self,vader",
            "oob_tcp_if_include": "lo",
            "btl_vader_single_copy_mechanism": "none",
            "btl_vader_backing_directory": scratch,
            "orte_tmpdir_base": scratch,
            "mpi_yield_when_idle": "1",
        }
        command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
        process = subprocess.Popen(
            [*command, "-n", str(ranks), program, checkpoint, str(rounds)],
            env=os.environ | {f"OMPI_MCA_{name}": value for name, value in settings.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        started.append(process)
        return process

    # Holds what killed ranks leave behind. pytest's own folders make socket paths too long.
    with tempfile.TemporaryDirectory() as scratch:
        yield start
        for process in started:
            if process.poll() is None:
                kill_session(process)


def result_of(process):
    output, errors = process.communicate(timeout=TIMEOUT_SECONDS)
    assert process.returncode == 0, errors
    return output


def rounds_done(checkpoint):
    return json.loads(checkpoint.read_text())["user"]["rounds_done"] if checkpoint.exists() else 0


def test_killed_on_four_ranks_and_resumed_on_three_equals_one_unbroken(launch, tmp_path):
    broken, unbroken = tmp_path / "broken.json", tmp_path / "unbroken.json"

    # This run cannot finish, so the kill always comes in the middle of it.
    victim = launch(4, broken, 10**9)
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while rounds_done(broken) < 5:
        assert victim.poll() is None, victim.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.01)
    kill_session(victim)
    assert victim.returncode == -signal.SIGKILL

    rounds = rounds_done(broken) + 10
    resumed = result_of(launch(3, broken, rounds))
    assert resumed == result_of(launch(1, unbroken, rounds))
    assert broken.read_bytes() == unbroken.read_bytes()
    assert rounds_done(broken) == rounds
    assert float(resumed) == pytest.approx(1, abs=0.01)


def test_a_damaged_checkpoint_stops_the_run(launch, tmp_path):
    checkpoint = tmp_path / "run.json"
    result_of(launch(2, checkpoint, 1))
    half = checkpoint.read_bytes()[: checkpoint.stat().st_size // 2]
    checkpoint.write_bytes(half)

    process = launch(2, checkpoint, 2)
    _, errors = process.communicate(timeout=TIMEOUT_SECONDS)
    assert process.returncode == 2
    assert "run.json" in errors
    assert checkpoint.read_bytes() == half
