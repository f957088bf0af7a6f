"""The command in docs/standard.md, with a new seed and few values."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

RECORDER = Path(__file__).resolve().parents[2] / "tools" / "record" / "standard.py"


@pytest.mark.parametrize("library", ["libstdcxx", "libcxx"])
def test_distributions_equal_the_real_ones(library, build_dir):
    command = [sys.executable, RECORDER, "differential", library, "--values", "10000"]
    result = subprocess.run(
        [*command, "--build", build_dir], capture_output=True, text=True, timeout=900
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert f"{library}: equal" in result.stdout


def test_replay_notices_a_difference(build_dir, fixtures_dir, tmp_path):
    text = (fixtures_dir / "standard" / "libcxx.txt").read_text()
    name = "discrete<int>/mt19937"
    (tmp_path / "libcxx.txt").write_text(f"{text}{name} 0\n")
    result = subprocess.run(
        [build_dir / "tests" / "standard" / "libcxx_test"],
        env=os.environ | {"TWISTATE_TRANSCRIPTS": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode != 0
    assert f"differs: {name}" in result.stdout
