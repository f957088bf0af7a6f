"""Installs the Python package in new virtual environments, from a wheel and from a git URL."""

import json
import os
import re
import site
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from projects import HERE, ROOT, commit_working_tree

TRAIN = HERE / "train.py"


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def without(*names):
    return {name: value for name, value in os.environ.items() if name not in names}


@pytest.fixture
def repository(tmp_path):
    commit_working_tree(folder := tmp_path / "source")
    return folder


@pytest.fixture
def build(build_dir, tmp_path):
    """Runs a pip command with the main build's compiler and flags, so that ccache can answer."""
    commands = json.loads((build_dir / "compile_commands.json").read_text())
    compiler = next(c["command"] for c in commands if c["file"].endswith(".cc")).split(" -I")[0]
    environment = without("PYTHONPATH") | {
        "CXX": compiler,
        "CCACHE_BASEDIR": str(tmp_path),
        "TMPDIR": str(tmp_path),
        "PYTHON": sys.executable,
    }
    return lambda *command: run(*command, env=environment)


@pytest.fixture
def venv(tmp_path):
    """A new virtual environment that also sees this interpreter's pip, PyTorch and NumPy."""
    folder = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "peers.pth").write_text("\n".join(site.getsitepackages()))
    return folder


def assert_training_resumes(venv):
    def call(program, *arguments, folder="resumed"):
        (venv / folder).mkdir(exist_ok=True)
        environment = without("PYTHONPATH", "LD_LIBRARY_PATH")
        return run(venv / "bin" / program, *arguments, cwd=venv / folder, env=environment)

    assert str(venv) in call("python", "-c", "import twistate; print(twistate)")
    whole = call("python", TRAIN, "20", folder="whole").split()
    first, second = call("python", TRAIN, "7").split(), call("python", TRAIN, "20").split()
    assert (len(set(whole)), len(first)) == (20, 7)
    assert first + second == whole

    found = json.loads(call("twistate", "diff", "--json", "rng.json", "../whole/rng.json"))
    distances = {name: stream["distance"] for name, stream in found["streams"].items()}
    assert distances == dict.fromkeys(["batches", "cpython", "numpy", "pytorch"], "0")


def assert_only_the_toolchain_comes_from_the_system(binary, venv):
    listing = run("ldd", binary, env=without("LD_LIBRARY_PATH"))
    resolved = re.findall(r"(\S+) => (\S+)", listing)
    outside = [name for name, path in resolved if not Path(path).is_relative_to(venv)]
    toolchain = re.compile(r"lib(c|m|dl|rt|z|pthread|gcc_s|stdc\+\+)\.so|.*ld-linux")
    assert outside and all(toolchain.match(name) for name in outside), listing


def assert_only_the_package_and_the_command(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if not name.endswith("/")}
    allowed = re.compile(
        r"twistate/.*\.(pyi?|so|typed)|twistate\.libs/.*|twistate-.*\.dist-info/.*"
        r"|twistate(-.*\.data/|\.)scripts/twistate"
    )
    assert [name for name in names if not allowed.fullmatch(name)] == []
    sources = ROOT / "python"
    for pattern in ("*.py", "*.pyi", "*.in", "py.typed"):
        found = {str(path.relative_to(sources)) for path in sources.rglob(pattern)}
        assert {name.removesuffix(".in") for name in found} <= names


def assert_the_notices_cover_what_is_bundled(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        for file in ("LICENSE", "NOTICES"):
            (name,) = [name for name in names if name.endswith(f".dist-info/licenses/{file}")]
            assert archive.read(name) == (ROOT / file).read_bytes()
    bundled = set(re.findall(r"^twistate\.libs/(\w+)", "\n".join(names), re.MULTILINE))
    headings = re.findall(r"^(.+)\n-+$", (ROOT / "NOTICES").read_text("utf-8"), re.MULTILINE)
    assert "libzip" in bundled
    assert bundled <= set(re.findall(r"\w+", " ".join(headings)))


def test_the_package_that_meson_installs_finds_its_library(build_dir, tmp_path):
    run("meson", "install", "-C", build_dir, "--no-rebuild", "--destdir", tmp_path)
    (extension,) = tmp_path.rglob("twistate/_core.*.so")
    listing = run("ldd", extension, env=without("LD_LIBRARY_PATH"))
    assert Path(re.search(r"libtwistate\S+ => (\S+)", listing)[1]).is_relative_to(tmp_path)


# One test a build, since parallel workers would each repeat a shared fixture.
def test_the_wheel(repository, build, venv, tmp_path):
    build(repository / "tools" / "build_wheel", tmp_path / "dist")
    (wheel,) = (tmp_path / "dist").iterdir()
    assert_only_the_package_and_the_command(wheel)
    assert_the_notices_cover_what_is_bundled(wheel)

    run(venv / "bin" / "python", "-m", "pip", "install", wheel, env=without("PYTHONPATH"))
    (extension,) = venv.glob("lib/*/site-packages/twistate/_core.*.so")
    (command,) = venv.glob("lib/*/site-packages/twistate.scripts/twistate")
    for binary in (extension, command):
        assert_only_the_toolchain_comes_from_the_system(binary, venv)
    assert_training_resumes(venv)


def test_a_git_url(repository, build, venv):
    build(venv / "bin" / "python", "-m", "pip", "install", f"git+{repository.as_uri()}")
    assert_training_resumes(venv)
