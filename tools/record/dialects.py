"""Records the dialects' transcripts from the installed peers.

`fixtures` rewrites the small ones in tests/fixtures/dialects. `differential` records large ones
with a new seed and replays them against a build.
"""

import argparse
import importlib
import multiprocessing
import os
import secrets
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from transcript import Transcript

ROOT = Path(__file__).resolve().parents[2]
FIXTURE_SEED = 19937


@dataclass
class Recorder:
    module: str  # has make_peer() and record(transcript)
    program: str  # the doctest program that replays the transcript
    environment: dict[str, str] = field(default_factory=dict)
    cpu_flags: str = ""  # that the peer needs; a transcript that needs any has no fixture

    def can_run(self) -> bool:
        return all(flag in Path("/proc/cpuinfo").read_text() for flag in self.cpu_flags.split())


RECORDERS = {
    "pytorch": Recorder("dialect_pytorch", "pytorch_test", {"ATEN_CPU_CAPABILITY": "avx2"}),
    "pytorch-default": Recorder(
        "dialect_pytorch", "pytorch_test", {"ATEN_CPU_CAPABILITY": "default"}
    ),
    "pytorch-avx512": Recorder(
        "dialect_pytorch",
        "pytorch_test",
        {"ATEN_CPU_CAPABILITY": "avx512"},
        "avx512vl avx512bw avx512dq",
    ),
    "cpython": Recorder("dialect_cpython", "cpython_test"),
    "numpy": Recorder("dialect_numpy", "numpy_test"),
    "numpy-generator": Recorder("dialect_numpy_generator", "numpy_test"),
    "r": Recorder("dialect_r", "r_test"),
}


def record_here(name: str, folder: Path, seed: int, values: int) -> tuple[str, Counter[str]]:
    os.environ.update(RECORDERS[name].environment)
    module = importlib.import_module(RECORDERS[name].module)
    peer = module.make_peer()
    with (folder / f"{name}.txt").open("w", encoding="ascii", newline="\n") as out:
        transcript = Transcript(out, peer, seed, values)
        module.record(transcript)
    return peer.version, transcript.counts


def record(name: str, folder: Path, seed: int, values: int) -> Counter[str]:
    """Records in a new process, since peers read their environment only when imported."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        version, counts = pool.submit(record_here, name, folder, seed, values).result()
    print(f"{name}: {counts.total():,} values from {version}", flush=True)
    return counts


def replay(name: str, folder: Path, build: Path) -> bool:
    """Runs the test case "transcript NAME", which must exist."""
    result = subprocess.run(
        [build / "tests" / RECORDERS[name].program, f"--test-case=transcript {name}"],
        env={**os.environ, "TWISTATE_TRANSCRIPTS": str(folder)},
        capture_output=True,
        text=True,
    )
    report = " ".join(result.stdout.split())
    exact = result.returncode == 0 and "test cases: 1 |" in report and "tolerance" not in report
    print(f"{name}: equal on every kernel" if exact else result.stdout + result.stderr, flush=True)
    return exact


def differential(names: list[str], seed: int, values: int, build: Path) -> bool:
    print(f"seed {seed}")
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            if not RECORDERS[name].can_run():
                print(f"{name}: skipped, as it needs a CPU with {RECORDERS[name].cpu_flags}")
                continue
            for call, count in sorted((+record(name, Path(folder), seed, values)).items()):
                print(f"  {call:32}{count:14,}")
            results.append(replay(name, Path(folder), build))
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["fixtures", "differential"])
    parser.add_argument("names", nargs="*", help=f"default: {' '.join(RECORDERS)}")
    parser.add_argument("--values", type=int, default=1_000_000, help="at least, for each call")
    parser.add_argument("--seed", type=int, default=secrets.randbits(64), help="repeats a run")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="Meson's build folder")
    options = parser.parse_args()
    names = options.names or list(RECORDERS)
    if unknown := set(names) - set(RECORDERS):
        parser.error(f"unknown {', '.join(sorted(unknown))}; choose from {', '.join(RECORDERS)}")
    if options.action == "differential":
        return 0 if differential(names, options.seed, options.values, options.build) else 1
    for name in names:
        if not RECORDERS[name].cpu_flags:
            record(name, ROOT / "tests" / "fixtures" / "dialects", FIXTURE_SEED, 0)
    return 0


if __name__ == "__main__":
    sys.exit(main())
