"""Records the real libstdc++ and libc++ running tests/standard/script.h.

`fixtures` rewrites the small transcripts in tests/fixtures/standard, or on an Intel CPU those in
`intel` there. `differential` records large ones with a new seed and replays them against a build.
Needs g++ 12, and clang++-19 with libc++ 19.
"""

import argparse
import os
import secrets
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMPILERS = {"libstdcxx": "g++", "libcxx": "clang++-19 -stdlib=libc++"}
FIXTURE_SEED = 19937
FIXTURE_VALUES = 4000


def record(compiler: str, transcript: Path, seed: int, values: int) -> None:
    optimisation = "-O1" if values > 20_000 else "-O0"  # whichever is done sooner
    flags = ["-std=c++17", optimisation, "-ffp-contract=off", "-DSCRIPT_ALL_TYPES"]
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/standard"
        source = str(Path(__file__).with_suffix(".cc"))
        # Two steps, so that a compiler cache can serve the first.
        for step in [*flags, "-c", source, "-o", f"{program}.o"], [f"{program}.o", "-o", program]:
            subprocess.run([*shlex.split(compiler), *step], check=True)
        transcript.write_bytes(subprocess.check_output([program, str(seed), str(values)]))
    print(transcript.read_text().split(";")[0], f"gave {values:,} values a line", flush=True)


def differential(library: str, arguments: argparse.Namespace) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        compiler = arguments.compiler or COMPILERS[library]
        record(compiler, Path(folder) / f"{library}.txt", arguments.seed, arguments.values)
        environment = os.environ | {"TWISTATE_TRANSCRIPTS": folder}
        tests = arguments.build / "tests" / "standard"
        programs = [tests / f"{library}_test", tests / f"{library}_fast_math_test"]
        equal = all(subprocess.run([path], env=environment).returncode == 0 for path in programs)
    print(f"{library}: {'equal' if equal else 'DIFFERS'}, seed {arguments.seed}")
    return equal


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["fixtures", "differential"])
    parser.add_argument("library", nargs="?", choices=COMPILERS, help="default: both")
    parser.add_argument("--values", type=int, default=350_000, help="for each type and generator")
    parser.add_argument("--seed", type=int, default=secrets.randbits(63))
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--compiler", help="with its flags, to try another version of the library")
    arguments = parser.parse_args()
    libraries = [arguments.library] if arguments.library else list(COMPILERS)
    if arguments.action == "differential":
        results = [differential(library, arguments) for library in libraries]
        return 0 if all(results) else 1
    is_intel = "GenuineIntel" in Path("/proc/cpuinfo").read_text()
    folder = ROOT / "tests" / "fixtures" / "standard" / ("intel" if is_intel else "")
    for library in libraries:
        record(COMPILERS[library], folder / f"{library}.txt", FIXTURE_SEED, FIXTURE_VALUES)
    return 0


if __name__ == "__main__":
    sys.exit(main())
