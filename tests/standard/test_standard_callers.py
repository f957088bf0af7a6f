"""Programs built with unkind flags, by either compiler, against the shared library."""

import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
REAL = {"libstdcxx": "g++", "libcxx": "clang++-19 -stdlib=libc++"}
FLUSH = "-fdenormal-fp-math=preserve-sign"


def output_of(program, command, *more):
    source = HERE / "caller.cc"
    subprocess.run([*command.split(), "-std=c++17", source, *more, "-o", program], check=True)
    return subprocess.check_output([program], text=True, timeout=60).splitlines()


@pytest.mark.parametrize(
    ("library", "caller"),
    [
        ("libstdcxx", f"clang++-19 -O3 -ffast-math {FLUSH} -march=native -fno-exceptions"),
        ("libcxx", "g++ -Ofast -march=native -flto -fno-exceptions"),
    ],
)
def test_flags_change_no_value_even_of_odd_parameters(library, caller, build_dir, tmp_path):
    folder = build_dir / "src"
    ours = output_of(
        tmp_path / "ours",
        f"{caller} -Wall -Wextra -Wshadow -Wpedantic -Werror -DTWISTATE_NAMESPACE={library}",
        f"-I{HERE.parents[1] / 'include'}",
        f"-L{folder}",
        f"-Wl,-rpath,{folder}",
        "-ltwistate",
    )
    assert ours == output_of(tmp_path / "real", f"{REAL[library]} -ffp-contract=off")
