"""Follows docs/install.md outside the checkout, from a git URL and from the `meson dist` archive.

The commands and the project files are read from the page.
"""

import itertools
import json
import re
import shlex
import shutil

import pytest
from projects import (
    EXAMPLES,
    HERE,
    ROOT,
    blocks_for,
    check_resume,
    commit_working_tree,
    compile_commands,
    needed_libraries,
    shell,
    standard_of,
)

# Unpacking fails if the page gains a block that nothing here runs.
(
    CLONE,
    UNPACK,
    INSTALL,
    CMAKE_PROJECT,
    CMAKE_BUILD,
    LINK_SHARED,
    LINK_STATIC,
    MESON_PROJECT,
    WRAP,
    UNPACK_SUBPROJECT,
    MESON_BUILD,
) = blocks_for("install.md", __file__)
FORTRAN_PKG_CONFIG, FORTRAN_CMAKE, FORTRAN_MESON = blocks_for("fortran.md", __file__)


def new_project(folder, files):
    shutil.copy(EXAMPLES / "resume.cc", folder)
    for name, text in files.items():
        (folder / name).write_text(text)


@pytest.fixture(scope="module")
def sources(tmp_path_factory, build_dir):
    """The variables that the page uses to reach a committed copy of the working tree."""
    folder = tmp_path_factory.mktemp("upstream")
    commit_working_tree(folder)
    shell(
        """meson setup build -Dtests=false -Dcli=false
        meson dist -C build --no-tests --formats gztar""",
        folder,
    )
    (archive,) = (folder / "build" / "meson-dist").glob("*.tar.gz")

    main_command = compile_commands(build_dir, "src/mt/state.cc")[0]
    compiler = itertools.takewhile(lambda word: not word.startswith("-"), main_command)
    return {
        "url": folder.as_uri(),
        "archive": archive,
        "CXX": shlex.join([str(HERE / "cached_compiler.sh"), *compiler]),
        # Only the examples may ask for these.
        "CC": "false",
        "FC": "false",
    }


def install(folder, fetch, variables):
    """Installs, then moves the tree and deletes the source and the build."""
    shell(fetch + INSTALL, folder, prefix=folder / "installed", **variables)
    shutil.rmtree(folder / "twistate-source")
    (folder / "elsewhere").mkdir()
    return (folder / "installed").rename(folder / "elsewhere" / "moved")


def check_cmake(folder, prefix):
    folder.mkdir()
    new_project(folder, {"CMakeLists.txt": CMAKE_PROJECT})
    shell(CMAKE_BUILD, folder, prefix=prefix)
    assert "libtwistate.so.2" in needed_libraries(folder / "build" / "resume")
    check_resume(folder / "build" / "resume")


def check_subproject(folder, fetch, variables):
    folder.mkdir()
    new_project(folder, {"meson.build": MESON_PROJECT})
    shell(fetch + MESON_BUILD, folder, **variables)
    build = folder / "build"
    check_resume(build / "resume")

    commands = compile_commands(build, "/twistate/")
    assert commands == compile_commands(build, "/twistate/src/"), "more than the library was built"
    assert commands
    for command in commands:
        assert {"-std=c++20", "-O2", "-ffp-contract=off", "-fno-fast-math"} <= set(command)
        assert "-O0" not in command


def check_pkg_config(folder, prefix):
    folder.mkdir()
    new_project(folder, {})
    shell(LINK_SHARED + LINK_STATIC, folder, prefix=prefix)
    assert "libtwistate.so.2" in needed_libraries(folder / "resume")
    assert "libtwistate.so.2" not in needed_libraries(folder / "resume-static")
    check_resume(folder / "resume")
    check_resume(folder / "resume-static")


def check_static_from_c(folder, prefix, target):
    folder.mkdir()
    shutil.copy(EXAMPLES / "walk.c", folder)
    project = CMAKE_PROJECT.replace("CXX", "C").replace("resume.cc", "walk.c")
    project = project.replace("::twistate", target)
    (folder / "CMakeLists.txt").write_text("set(twistate_USE_STATIC_LIBS ON)\n" + project)
    shell(CMAKE_BUILD + "build/resume walk.json", folder, prefix=prefix)
    assert "libtwistate.so.2" not in needed_libraries(folder / "build" / "resume")

    link = LINK_STATIC.replace("c++ resume.o", "cc walk.c $(pkg-config --cflags twistate)")
    shell(link + "./resume-static walk.json", folder, prefix=prefix)


def check_cxx17(folder, prefix):
    folder.mkdir()
    shutil.copy(EXAMPLES / "restart.cc", folder)
    project = CMAKE_PROJECT.replace("resume.cc", "restart.cc").replace("::twistate", "::cxx17")
    settings = "set(CMAKE_CXX_STANDARD 14)\nset(CMAKE_CXX_EXTENSIONS OFF)\n"
    (folder / "CMakeLists.txt").write_text(settings + project)
    shell(CMAKE_BUILD, folder, prefix=prefix, CMAKE_EXPORT_COMPILE_COMMANDS="ON")
    assert standard_of(folder / "build", "restart.cc") == "-std=c++17"
    check_resume(folder / "build" / "resume")


def check_fortran(folder, prefix):
    folder.mkdir()
    shutil.copy(EXAMPLES / "walk.f90", folder)
    (folder / "CMakeLists.txt").write_text(FORTRAN_CMAKE)
    (folder / "meson.build").write_text(FORTRAN_MESON)
    variables = {"prefix": prefix, "PKG_CONFIG_PATH": prefix / "lib" / "pkgconfig"}
    for script in (
        CMAKE_BUILD,
        MESON_BUILD,
        "mkdir build\n" + FORTRAN_PKG_CONFIG + "mv walk build",
    ):
        shell(script + "\nbuild/walk walk.json\nrm -r build", folder, **variables)


def check_versions(folder, prefix):
    folder.mkdir()
    for wanted, found in {"1": 1, "1.999": 0, "2": 0, "0.9": 0, "0.9...<2": 1}.items():
        (folder / "CMakeLists.txt").write_text(
            f"""cmake_minimum_required(VERSION 3.19)
            project(versions NONE)
            find_package(twistate {wanted} QUIET)
            message(STATUS "found: ${{twistate_FOUND}}")"""
        )
        script = 'rm -rf build && cmake -S . -B build -DCMAKE_PREFIX_PATH="$prefix"'
        assert f"found: {found}" in shell(script, folder, prefix=prefix), wanted


def check_exports(prefix):
    """Every exported name is in a public header, and every function of the C API is exported."""
    headers = prefix / "include" / "twistate"
    declarations = " ".join(path.read_text() for path in headers.rglob("*.h"))
    public = set(re.findall(r"\w+", declarations))
    listing = shell("nm -D --defined-only --format=just-symbols lib/libtwistate.so", prefix)
    symbols = set(listing.split())
    c_api = set(re.findall(r"TWISTATE_API [\w *]*?\s(twistate_\w+)\(", declarations))
    assert {symbol for symbol in symbols if not symbol.startswith("_Z")} == c_api

    for symbol in symbols - c_api:
        start = re.match(r"_Z(T[ISV])?NK?(?=8twistate)", symbol)
        assert start, symbol
        # A qualified name is mangled as a series of identifiers, each after its length.
        rest = symbol[start.end() :]
        while length := re.match(r"\d+", rest):
            end = length.end() + int(length[0])
            assert rest[length.end() : end] in public, symbol
            rest = rest[end:]


# One test for each build of the library, so that parallel workers repeat none.
def test_installed_from_a_git_url(tmp_path, sources):
    prefix = install(tmp_path, CLONE, sources)
    check_cmake(tmp_path / "cmake", prefix)
    check_pkg_config(tmp_path / "pkg-config", prefix)
    check_cxx17(tmp_path / "cxx17", prefix)
    check_exports(prefix)
    for name in ("LICENSE", "NOTICES"):
        assert (prefix / "share/doc/twistate" / name).read_bytes() == (ROOT / name).read_bytes()


def test_installed_from_the_archive(tmp_path, sources):
    prefix = install(tmp_path, UNPACK, sources)
    check_cmake(tmp_path / "cmake", prefix)
    check_static_from_c(tmp_path / "c", prefix, "::twistate")
    check_static_from_c(tmp_path / "c-target", prefix, "::c")
    check_fortran(tmp_path / "fortran", prefix)
    check_versions(tmp_path / "versions", prefix)
    assert json.loads(shell("bin/twistate seed 42", prefix))["seed"] == "42"
    assert str(prefix) in shell("ldd bin/twistate | grep libtwistate", prefix)


def test_subproject_from_a_git_url(tmp_path, sources):
    check_subproject(tmp_path / "meson", WRAP, sources)


def test_subproject_from_the_archive(tmp_path, sources):
    folder = tmp_path / "meson"
    check_subproject(folder, UNPACK_SUBPROJECT, sources)

    shutil.copy(EXAMPLES / "walk.f90", folder)
    (folder / "meson.build").write_text(FORTRAN_MESON)
    script = "rm -r build\n" + MESON_BUILD + "build/walk walk.json"
    shell(script, folder, **sources | {"FC": "gfortran"})
