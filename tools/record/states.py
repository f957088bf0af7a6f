"""Rewrites tests/fixtures/states: state files saved by the real peers, and the words that follow.

Needs PyTorch, NumPy, R, Octave, Boost, GSL, g++ and, for libc++, the compiler named by --clang.
"""

import argparse
import copy
import json
import platform
import random
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

HERE = Path(__file__).resolve().parent
FOLDER = HERE.parents[1] / "tests" / "fixtures" / "states"
OFFSETS = (0, 1, 623, 624, 1999)
WORDS = 2000


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def row(
    name: str, kind: str, dialect: str, words: Sequence[int], spare: float | None = None
) -> str:
    picked = " ".join(str(words[offset]) for offset in OFFSETS)
    return f"{name} {kind} {dialect} {'none' if spare is None else repr(spare)} {picked}"


def record_pytorch() -> list[str]:
    rows = []
    for name, normals in (("pytorch_fresh.bin", 0), ("pytorch_spare.bin", 3)):
        generator = torch.Generator().manual_seed(2**63 + 12345)
        torch.randn(normals, dtype=torch.float64, generator=generator)
        (FOLDER / name).write_bytes(generator.get_state().numpy().tobytes())
        spare = torch.randn(1, dtype=torch.float64, generator=generator).item() if normals else None
        # Over the whole range of int64, a value is two words, the first one highest.
        pairs = torch.empty(WORDS // 2, dtype=torch.int64).random_(
            -(2**63), None, generator=generator
        )
        words = [half & 0xFFFFFFFF for pair in pairs.tolist() for half in (pair >> 32, pair)]
        rows.append(row(name, "pytorch", "pytorch", words, spare))
    return rows


def as_json(state: Any) -> str:
    return json.dumps(state, default=lambda array: array.tolist())


def record_numpy() -> list[str]:
    legacy = np.random.RandomState(31)
    legacy.standard_normal(3)
    texts = {
        "numpy_dict.json": as_json(legacy.get_state(legacy=False)),
        "numpy_tuple.json": as_json(legacy.get_state()),
        "numpy_dict.txt": f"{legacy.get_state(legacy=False)}\n",
        "numpy_tuple.txt": f"{legacy.get_state()}\n",
    }
    spare = float(legacy.standard_normal())
    words = legacy.randint(0, 2**32, WORDS, dtype=np.uint32).tolist()
    rows = [row(name, "numpy", "numpy", words, spare) for name in texts]
    jumped = np.random.MT19937(7)
    while jumped.state["state"]["pos"] != 0:
        jumped = jumped.jumped()
    for name, bits in (("numpy_generator.json", np.random.MT19937(7)), ("numpy_pos0.json", jumped)):
        texts[name] = as_json(bits.state)
        rows.append(row(name, "numpy", "numpy-generator", bits.random_raw(WORDS).tolist()))
    for name, text in texts.items():
        (FOLDER / name).write_text(text)
    return rows


def record_cpython() -> list[str]:
    generator = random.Random(1)
    generator.gauss(0, 1)
    (FOLDER / "cpython.json").write_text(as_json(generator.getstate()))
    (FOLDER / "cpython.txt").write_text(f"{generator.getstate()}\n")
    spare = generator.gauss(0, 1)
    words = [generator.getrandbits(32) for _ in range(WORDS)]
    return [
        row(name, "cpython", "cpython", words, spare) for name in ("cpython.json", "cpython.txt")
    ]


def record_r() -> list[str]:
    writers = {
        "r_write.txt": "write(.Random.seed, path)",
        "r_dput.txt": "dput(.Random.seed, path)",
        "r_print.txt": "capture.output(print(.Random.seed), file = path)",
        "r_table.csv": "write.csv(.Random.seed, path)",
        "r_rounding.txt": "suppressWarnings(RNGkind(sample.kind = 'Rounding'));"
        "dump('.Random.seed', path)",
    }
    rows = []
    for name, writer in writers.items():
        words = run(
            "Rscript",
            "-e",
            "path <- commandArgs(TRUE); set.seed(123); invisible(runif(700));"
            ".Random.seed[200] <- NA;"  # the word 0x80000000
            f"{writer}; cat(sprintf('%.0f', floor(runif({WORDS}) * 2^32)))",
            FOLDER / name,
        )
        rows.append(row(name, "r", "r", [int(word) for word in words.split()]))
    return rows


def record_cpp(clang: str) -> list[str]:
    builds = [
        (
            ["g++"],
            [
                ("libstdcxx.txt", "libstdc++", "std"),
                ("boost.txt", "std", "boost"),
                ("gsl.bin", "gsl", "gsl"),
            ],
        ),
        ([clang, "-stdlib=libc++"], [("libcxx.txt", "std", "std")]),
    ]
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch) / "cpp_peers"
        for compiler, files in builds:
            run(*compiler, HERE / "cpp_peers.cc", "-o", program, "-lgsl", "-lgslcblas")
            rows.append(f"# {run(program).strip()}")
            for name, kind, peer in files:
                words = run(program, "save", peer, FOLDER / name, "751").split()
                rows.append(row(name, kind, "native", [int(word) for word in words]))
        run(program, "save", "memory", FOLDER / "libcxx_memory.bin", "751")
        run(program, "save", "memory", FOLDER / "libcxx_memory_fresh.bin", "0")
    return rows


def record_octave() -> list[str]:
    def octave(script: str) -> str:
        return run("octave-cli", "--quiet", "--no-history", "--eval", f'cd("{FOLDER}"); {script}')

    seed = 'rand("twister", 42); '
    draw = seed + "rand(1, 375); "
    save = 'state = rand("twister"); '
    column = 'dlmwrite("{}", state, "precision", "%d"); '
    heading = 'save_header_format_string("# Created by Octave"); '
    octave(draw + save + column.format("octave_column.txt"))
    rows = [f"# Octave {octave('disp(version)').strip()}"]
    for name, script in (
        ("octave_fresh.txt", seed + save + column.format("octave_fresh.txt")),
        ("octave_save.txt", draw + save + heading + 'save("-text", "octave_save.txt", "state"); '),
    ):
        # Octave shows only the top 27 and 26 bits of two words, so NumPy gives the words, from the
        # position at which it gives Octave's values.
        values = [float(value) for value in octave(script + 'printf("%.17g ", rand(1, 9))').split()]
        key = (FOLDER / name).read_text().split()[-625:-1]
        for position in range(1, 625):
            rng = np.random.RandomState()
            rng.set_state(("MT19937", np.array(key, dtype=np.uint32), position, 0, 0.0))
            if copy.deepcopy(rng).random_sample(9).tolist() == values:
                words = rng.randint(0, 2**32, WORDS, dtype=np.uint32).tolist()
                rows.append(row(name, "octave", "native", words))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang", default="clang++")
    clang = parser.parse_args().clang
    FOLDER.mkdir(parents=True, exist_ok=True)
    r_version = run("Rscript", "-e", "cat(format(getRversion()))")
    lines = [
        f"# File, format, dialect, spare normal, and the words at offsets {OFFSETS}.",
        f"# PyTorch {torch.__version__}, NumPy {np.__version__}, "
        f"CPython {platform.python_version()}, R {r_version}",
        *record_pytorch(),
        *record_numpy(),
        *record_cpython(),
        *record_r(),
        *record_cpp(clang),
        *record_octave(),
    ]
    (FOLDER / "expected.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
