"""Builds and runs the generic test of the four engines, with each compiler and standard."""

import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
LAUNCHER = ["ccache"] if shutil.which("ccache") else []
# Only Boost.Serialization is worth the time that -O3 takes.
TESTS = {
    "interface_test.cc": ["-O0"],
    "clients_test.cc": ["-O0"],
    "serialization_test.cc": ["-O3", "-march=native"],
}
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
ENGINE_KERNELS = ("kernels/block", "kernels/dispatch", "kernels/polynomial")
ENGINE_LAYERS = ("base/", "mt/", *ENGINE_KERNELS, "jump/", "engine/")


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, (result.stdout + result.stderr)[-6000:]
    return result.stdout


def lines_of(name):
    lines = (ROOT / "src" / name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def compile_file(compiler, source, folder, *flags):
    output = folder / f"{source.parent.name}_{source.stem}.o"
    run(*LAUNCHER, *compiler, *flags, f"-I{ROOT / 'include'}", "-c", source, "-o", output)
    return output


@pytest.fixture(scope="module")
def gcc(build_dir):
    library = build_dir / "src"
    return ["g++"], [f"-L{library}", f"-Wl,-rpath,{library}", "-ltwistate", "-lboost_serialization"]


@pytest.fixture(scope="module")
def clang(tmp_path_factory):
    """Builds only the layers that an engine needs, with one kernel."""
    folder = tmp_path_factory.mktemp("clang")
    compiler = ["clang++-19", "-stdlib=libc++"]
    flags = ["-std=c++20", f"-I{ROOT / 'src'}", *lines_of("exact_flags.txt")]
    flags += ["-O1", "-DHWY_COMPILE_ONLY_STATIC", '-DTWISTATE_VERSION="0"']
    sources = [name for name in lines_of("sources.txt") if name.startswith(ENGINE_LAYERS)]
    objects = [compile_file(compiler, ROOT / "src" / name, folder, *flags) for name in sources]
    for library in (compiler, ["clang++-19", "-stdlib=libstdc++"]):
        place = tmp_path_factory.mktemp("boost")
        objects.append(compile_file(library, HERE / "boost_text_archives.cc", place, "-std=c++17"))
    libraries = ["-lhwy", "-l:libboost_serialization.a", "-lc++", "-l:libstdc++.so.6"]
    return compiler, objects + libraries


@pytest.mark.parametrize("standard", ["c++17", "c++20"])
@pytest.mark.parametrize("toolchain", ["gcc", "clang"])
def test_the_four_engines_are_alike(toolchain, standard, request, tmp_path):
    compiler, libraries = request.getfixturevalue(toolchain)
    objects = [
        compile_file(compiler, HERE / name, tmp_path, f"-std={standard}", *WARNINGS, *flags)
        for name, flags in TESTS.items()
    ]
    run(*compiler, *objects, *libraries, "-pthread", "-o", tmp_path / "drop_in")
    assert "Status: SUCCESS" in run(tmp_path / "drop_in")
