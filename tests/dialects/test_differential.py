"""The differential test against the installed peers, with a new seed and few values."""

import subprocess
import sys
from pathlib import Path

import pytest

RECORDER = Path(__file__).resolve().parents[2] / "tools" / "record" / "dialects.py"
TRANSCRIPTS = [
    "pytorch",
    "pytorch-default",
    "pytorch-avx512",
    "cpython",
    "numpy",
    "numpy-generator",
    "r",
]


def differential(name, build_dir):
    command = [sys.executable, RECORDER, "differential", name, "--values", "5000"]
    return subprocess.run([*command, "--build", build_dir], capture_output=True, text=True)


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_dialect_equals_its_peer(name, build_dir):
    result = differential(name, build_dir)
    assert result.returncode == 0, result.stdout + result.stderr
    if f"{name}: skipped" in result.stdout:
        pytest.skip(result.stdout)
    assert f"{name}: equal on every kernel" in result.stdout


def flip_last_digit(tokens, index):
    token = tokens[index]
    return [*tokens[:index], token[:-1] + ("1" if token[-1] == "0" else "0"), *tokens[index + 1 :]]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda tokens: flip_last_digit(tokens, tokens.index("=>") + 2), "a later value differs"),
        (lambda tokens: flip_last_digit(tokens, tokens.index("=>") + 3), "our value 0"),
        (lambda tokens: flip_last_digit(tokens, tokens.index("|") + 1), "the state differs"),
        (lambda tokens: [*tokens, "0x1p+0"], "the spare normal differs"),
        (lambda tokens: [*tokens[: tokens.index("=>") + 1], "refused"], "we did not refuse"),
    ],
)
def test_replay_notices_a_difference(damage, message, build_dir, fixtures_dir, tmp_path):
    lines = (fixtures_dir / "dialects" / "cpython.txt").read_text().splitlines()
    at = next(i for i, line in enumerate(lines) if line.startswith("getrandbits 5 64 "))
    lines[at] = " ".join(damage(lines[at].split()))
    (tmp_path / "cpython.txt").write_text("\n".join(lines))
    result = subprocess.run(
        [build_dir / "tests" / "cpython_test", "--test-case=transcript cpython"],
        env={"TWISTATE_TRANSCRIPTS": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode != 0
    assert message in result.stdout
