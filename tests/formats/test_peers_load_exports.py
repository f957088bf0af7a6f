"""Each real peer loads what twistate exports, and continues with the right words."""

import json
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch

ROOT = Path(__file__).resolve().parents[2]
STATES = ROOT / "tests" / "fixtures" / "states"
OFFSETS = (0, 1, 623, 624, 1999)
WORDS = 2000
ROWS = [
    line.split() for line in (STATES / "expected.txt").read_text().splitlines() if line[0] != "#"
]
SPARES = {row[0]: None if row[3] == "none" else float(row[3]) for row in ROWS}
EXPECTED = {row[0]: [int(word) for word in row[4:]] for row in ROWS}
ORIGINS = [
    "pytorch_fresh.bin",
    "pytorch_spare.bin",
    "numpy_dict.json",
    "numpy_generator.json",
    "cpython.json",
    "r_write.txt",
    "libcxx.txt",
    "gsl.bin",
]


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(params=ORIGINS)
def origin(request):
    return request.param


@pytest.fixture
def export(cli_path, tmp_path, origin):
    def to(kind, *flags):
        run(cli_path, "convert", STATES / origin, "--to", kind, "-o", tmp_path / kind, *flags)
        return tmp_path / kind

    return to


def check(origin, words, normal=None):
    if normal is not None and SPARES[origin] is not None:
        assert normal() == SPARES[origin]
    drawn = words()
    assert [int(drawn[offset]) for offset in OFFSETS] == EXPECTED[origin]


def test_pytorch(origin, export):
    generator = torch.Generator()
    generator.set_state(
        torch.frombuffer(bytearray(export("pytorch").read_bytes()), dtype=torch.uint8)
    )

    def words():
        pairs = torch.empty(WORDS // 2, dtype=torch.int64).random_(
            -(2**63), None, generator=generator
        )
        return [half & 0xFFFFFFFF for pair in pairs.tolist() for half in (pair >> 32, pair)]

    check(origin, words, lambda: torch.randn(1, dtype=torch.float64, generator=generator).item())


def test_numpy(origin, export):
    state = json.loads(export("numpy").read_text())
    legacy = np.random.RandomState()
    legacy.set_state(state)
    check(origin, lambda: legacy.randint(0, 2**32, WORDS, dtype=np.uint32), legacy.standard_normal)
    bits = np.random.MT19937()
    bits.state = state
    check(origin, lambda: bits.random_raw(WORDS))


def test_cpython(origin, export):
    version, words, spare = json.loads(export("cpython").read_text())
    generator = random.Random()
    generator.setstate((version, tuple(words), spare))
    check(
        origin,
        lambda: [generator.getrandbits(32) for _ in range(WORDS)],
        lambda: generator.gauss(0, 1),
    )


def test_r(origin, export):
    script = (
        ".Random.seed <- scan(commandArgs(TRUE), integer(), quiet = TRUE);"
        f"cat(sprintf('%.0f', floor(runif({WORDS}) * 2^32)))"
    )
    check(origin, run("Rscript", "-e", script, export("r", "--allow-loss")).split)


@pytest.fixture(scope="module")
def cpp_peers(tmp_path_factory):
    program = tmp_path_factory.mktemp("peers") / "cpp_peers"
    run("g++", ROOT / "tools" / "record" / "cpp_peers.cc", "-o", program, "-lgsl", "-lgslcblas")
    return program


@pytest.mark.parametrize(("peer", "kind"), [("std", "libstdc++"), ("boost", "std"), ("gsl", "gsl")])
def test_cpp(origin, export, cpp_peers, peer, kind):
    check(origin, run(cpp_peers, "load", peer, export(kind, "--allow-loss")).split)
