"""Records tests/fixtures/jump from Boost, NumPy, CPython and R. Needs c++ and Rscript on PATH."""

import platform
import random
import struct
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
FIXTURES = HERE.parent.parent / "tests" / "fixtures" / "jump"
BLOCK = 624


def output_of(command: list[str], text: str = "") -> list[str]:
    done = subprocess.run(command, input=text, text=True, capture_output=True, check=True)
    return done.stdout.splitlines()


def write(name: str, header: str, rows: Iterable[Iterable[object]]) -> None:
    lines = [f"# {header}", *(" ".join(map(str, row)) for row in rows)]
    (FIXTURES / name).write_text("\n".join(lines) + "\n")


def fingerprint(words: Iterable[int]) -> str:
    value = 0xCBF29CE484222325
    for byte in struct.pack(f"<{BLOCK}I", *words):
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"{value:016x}"


def record_discards(name: str, engine: str, block: int) -> None:
    distances = [10**7 + 1, 2**32, 10**18, 0x9E3779B97F4A7C15, 2**64 - 1]
    starts = (0, 1, 300, block - 1, block, block + 1)
    cases = [(7 + drawn, drawn, by) for drawn in starts for by in distances]
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/jumps_boost"
        output_of(["c++", "-O1", f"-DENGINE={engine}", str(HERE / "jumps_boost.cc"), "-o", program])
        version, *words = output_of([program], "".join(f"{s} {d} {b}\n" for s, d, b in cases))
    rows = [(*case, line) for case, line in zip(cases, words, strict=True)]
    write(name, f"Boost {version}: seed, words drawn, words skipped, next 3 words", rows)


def record_keyed() -> None:
    rows, wide_rows = [], []
    for seed in (0, 42, 2**32, 2**64 - 1):
        for ids in ((), (0,), (999_999,), (3, 0, 7), (2**32,), (2**64 - 1, 1, 2, 3, 4)):
            sequence = np.random.SeedSequence(seed, spawn_key=ids)
            rows.append((fingerprint(np.random.MT19937(sequence).random_raw(BLOCK)), seed, *ids))
            block = sequence.generate_state(BLOCK // 2, np.uint64).tolist()
            wide_rows.append((sum(i * word for i, word in enumerate(block, 1)) % 2**64, seed, *ids))
    write("keyed.txt", f"NumPy {np.__version__}: fingerprint, seed, spawn key", rows)
    heading = "sum((i + 1) * generate_state(312, uint64)[i]), seed, spawn key"
    write("keyed_64.txt", f"NumPy {np.__version__}: {heading}", wide_rows)


def record_seeded() -> None:
    drawn = 100_000
    count = drawn + BLOCK
    cpython = random.Random(2**40 + 5)
    r_version, *r_words = output_of(
        [
            "Rscript",
            "-e",
            "set.seed(-3); writeLines(c(format(getRversion()),"
            f"sprintf('%.0f', floor(runif({count}) * 2^32))))",
        ]
    )
    streams = [
        ("numpy", 31, np.random.RandomState(31).randint(2**32, size=count, dtype="u4").tolist()),
        ("numpy-generator", 2**33, np.random.MT19937(2**33).random_raw(count).tolist()),
        ("cpython", 2**40 + 5, [cpython.getrandbits(32) for _ in range(count)]),
        ("r", 2**32 - 3, [int(word) for word in r_words]),
    ]
    write(
        "seeded.txt",
        f"NumPy {np.__version__}, CPython {platform.python_version()}, R {r_version}: "
        "dialect, recorded seed, words drawn, fingerprint",
        [(dialect, seed, drawn, fingerprint(words[drawn:])) for dialect, seed, words in streams],
    )


if __name__ == "__main__":
    FIXTURES.mkdir(exist_ok=True)
    record_discards("discard.txt", "mt19937", BLOCK)
    record_discards("discard_64.txt", "mt19937_64", BLOCK // 2)
    record_keyed()
    record_seeded()
