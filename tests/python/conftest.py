"""Puts the package of the Meson build tree (-Dpython=true) on the path."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PACKAGE_PATH = (ROOT / os.environ.get("TWISTATE_BUILD", "build") / "python").resolve()
sys.path.insert(0, str(PACKAGE_PATH))
sys.path.append(str(ROOT / "tests" / "cli"))  # for model64
sys.path.append(str(ROOT / "tools" / "bench"))  # for python_calls, with every sampler's arguments


@pytest.fixture
def run_python(tmp_path):
    """Runs a script in a new process, and returns what it prints."""

    def run(script):
        environment = {**os.environ, "PYTHONPATH": str(PACKAGE_PATH)}
        command = [sys.executable, "-W", "error", "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    return run


@pytest.fixture
def command(cli_path, tmp_path, monkeypatch):
    """Runs `twistate` in a new folder, and returns its report in JSON, or all that it prints."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0, **options):
        done = subprocess.run([cli_path, *line.split()], capture_output=True, **options)
        said = (done.stdout + done.stderr).decode()
        assert done.returncode == status, said
        return json.loads(done.stdout) if "--json" in line else said

    return run


@pytest.fixture
def refused():
    """`with refused("io", "text"):` expects an Error of that code that contains the text."""
    import twistate

    def expect(code, text=None):
        wanted = twistate.ErrorCode[code]
        return pytest.raises(twistate.Error, match=text, check=lambda error: error.code is wanted)

    return expect


@pytest.fixture(autouse=True)
def keep_global_generators():
    saved = random.getstate(), np.random.get_bit_generator()
    yield
    random.setstate(saved[0])
    np.random.set_bit_generator(saved[1])
