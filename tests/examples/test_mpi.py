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

# Preloaded, it keeps one shard from taking its name, so the kill finds that save half done.
HOLD_SHARD = r"""
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int renameat2(int, const char*, int, const char*, unsigned);

int renameat(int from_folder, const char* from, int to_folder, const char* to) {
  while (strcmp(to, getenv("HELD_SHARD")) == 0) pause();
  return renameat2(from_folder, from, to_folder, to, 0);
}
"""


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

    def start(ranks, folder, steps, **environment):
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
        environment |= {f"OMPI_MCA_{name}": value for name, value in settings.items()}
        command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
        process = subprocess.Popen(
            [*command, "-n", str(ranks), program, folder, str(steps)],
            env=os.environ | environment,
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
    return output, errors


def shard_name(step, shard, shards, attempt=1):
    return f"step-{step:010}.try-{attempt}.shard-{shard}-of-{shards}.safetensors"


def flip_last_bit(path):
    data = path.read_bytes()
    path.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))


def joined_arrays(folder, step):
    """The bytes of the walkers' arrays, read without twistate."""
    arrays = dict.fromkeys(["streams", "positions", "sums_of_squares"], b"")
    for path in sorted(folder.glob(f"step-{step:010}.*")):
        data = path.read_bytes()
        start = 8 + int.from_bytes(data[:8], "little")
        header = json.loads(data[8:start])
        for name in arrays:
            first, last = header[name]["data_offsets"]
            arrays[name] += data[start + first : start + last]
    assert len(arrays["positions"]) == 22 * 8
    return arrays


@pytest.fixture
def audit(cli_path):
    def run(folder, *options):
        command = [cli_path, "audit", folder, "--json", "--within", "2^24", *options]
        done = subprocess.run(command, capture_output=True, timeout=TIMEOUT_SECONDS)
        (series,) = json.loads(done.stdout)["series"]
        return done.returncode, series["step"], series["complete"], series["resumes_from"]

    return run


def test_killed_on_four_ranks_and_resumed_on_three_equals_one_unbroken(launch, audit, tmp_path):
    broken, unbroken, hold = tmp_path / "broken", tmp_path / "unbroken", tmp_path / "hold.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-", "-o", hold], input=HOLD_SHARD, text=True, check=True
    )

    held = shard_name(5, 2, 4)
    victim = launch(4, broken, 8, LD_PRELOAD=str(hold), HELD_SHARD=held)
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while len(list(broken.glob("step-*5.try-*"))) < 3 or not list(broken.glob(f".{held}.*")):
        assert victim.poll() is None, victim.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.01)
    kill_session(victim)
    assert victim.returncode == -signal.SIGKILL
    assert audit(broken) == (1, "5", False, "4")
    assert audit(broken, "--step", "4") == (0, "4", True, "4")

    flip_last_bit(broken / shard_name(4, 3, 4))
    assert audit(broken, "--step", "4") == (1, "4", False, "3")

    result, errors = result_of(launch(3, broken, 8))
    assert f"skipped step 5: {broken / held} is missing" in errors
    assert f"skipped step 4: {broken / shard_name(4, 3, 4)}: " in errors
    assert "starting from step 3" in errors
    assert result == result_of(launch(1, unbroken, 8))[0]
    assert joined_arrays(broken, 8) == joined_arrays(unbroken, 8)
    assert float(result) == pytest.approx(1, abs=0.01)
    assert audit(broken) == (0, "8", True, "8")
    kept = {shard_name(step, shard, 3) for step in (7, 8) for shard in range(3)}
    assert {path.name for path in broken.iterdir()} == kept


def test_without_a_whole_step_the_run_stops(launch, audit, tmp_path):
    result_of(launch(2, tmp_path, 1))
    flip_last_bit(tmp_path / shard_name(1, 1, 2))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert audit(tmp_path) == (1, "1", False, None)

    process = launch(2, tmp_path, 2)
    _, errors = process.communicate(timeout=TIMEOUT_SECONDS)
    assert process.returncode == 2
    assert "no step is whole" in errors
    assert shard_name(1, 1, 2) in errors
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
