"""Rewrites tests/fixtures/cpp: what C++ programs write with `<<`, and the words that follow.

Needs Boost, g++ and, for libc++, the compiler named by --clang.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
FOLDER = HERE.parents[1] / "tests" / "fixtures" / "cpp"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang", default="clang++")
    builds = [
        (["g++"], {"libstdcxx": "std", "boost": "boost"}),
        ([parser.parse_args().clang, "-stdlib=libc++"], {"libcxx": "std"}),
    ]
    FOLDER.mkdir(exist_ok=True)
    lines = ["# For each engine in order: its file, its bits, and the words at offsets 0, 1, 999."]
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch) / "cpp_texts"
        for compiler, peers in builds:
            subprocess.run([*compiler, HERE / "cpp_texts.cc", "-o", program], check=True)
            for name, peer in peers.items():
                told = subprocess.check_output([program, peer, FOLDER / name], text=True)
                version, *rows = told.splitlines()
                lines += [f"# {version}", *(name + row for row in rows)]
    (FOLDER / "expected.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
