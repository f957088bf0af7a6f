"""Gets twistate by FetchContent from a git URL, into a parent with hostile settings.

Every test reconfigures one build folder with the same C++ flags, so the library is compiled once.
"""

import platform
import shutil
from pathlib import Path

import pytest
from projects import (
    EXAMPLES,
    ROOT,
    blocks_for,
    check_resume,
    commit,
    commit_working_tree,
    compile_commands,
    needed_libraries,
    shell,
    standard_of,
)

(PROJECT,) = blocks_for("install.md", __file__)
FETCH = PROJECT[PROJECT.index("include(FetchContent)") : PROJECT.index("add_executable")]
IS_X86 = platform.machine() == "x86_64"
HOSTILE = {
    "CMAKE_BUILD_TYPE": "Debug",
    "CMAKE_CXX_FLAGS": "-ffast-math -ffp-contract=fast -march=native -Werror -Wfloat-equal",
    "CMAKE_UNITY_BUILD": "ON",
    "CMAKE_INTERPROCEDURAL_OPTIMIZATION": "ON",
    "CMAKE_POSITION_INDEPENDENT_CODE": "OFF",
    "CMAKE_DISABLE_FIND_PACKAGE_nlohmann_json": "ON",
}
BITS = f"""
add_executable(exchange {ROOT}/tests/portability/exchange.cc)
file(GLOB pins {ROOT}/tests/sampling/pinned*_test.cc)
add_executable(pinned ${{pins}} {ROOT}/tests/support/support.cc {ROOT}/tests/support/main.cc)
target_include_directories(pinned PRIVATE {ROOT}/tests)
target_compile_definitions(pinned PRIVATE TWISTATE_FIXTURES="{ROOT}/tests/fixtures")
foreach(program exchange pinned)
  target_link_libraries(${{program}} PRIVATE twistate::twistate)
  target_compile_options(${{program}} PRIVATE -w)
  set_target_properties(${{program}} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF UNITY_BUILD OFF)
endforeach()
"""


def wrap_setting(name):
    lines = (ROOT / "subprojects" / "nlohmann_json.wrap").read_text().splitlines()
    return next(line.split(" = ")[1] for line in lines if line.startswith(name))


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """Builds a project, and gives the build folder."""
    folder = tmp_path_factory.mktemp("parent")
    commit_working_tree(upstream := tmp_path_factory.mktemp("upstream"))
    for name in ("restart.cc", "walk.c", "walk.f90"):
        shutil.copy(EXAMPLES / name, folder)

    # The system's nlohmann_json stands in for the repository that the wrap names.
    json = tmp_path_factory.mktemp("json")
    headers = shell("pkg-config --variable=includedir nlohmann_json", folder).strip()
    shutil.copytree(Path(headers or "/usr/include") / "nlohmann", json / "include" / "nlohmann")
    commit(json)
    shell(f"git tag {wrap_setting('revision')}", json)
    variables = {
        "url": upstream.as_uri(),
        "GIT_CONFIG_COUNT": 1,
        "GIT_CONFIG_KEY_0": f"url.{json.as_uri()}.insteadOf",
        "GIT_CONFIG_VALUE_0": wrap_setting("url"),
        "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
        "CMAKE_CXX_COMPILER_LAUNCHER": shutil.which("ccache") or "",
        "CCACHE_BASEDIR": folder,
    }

    def build(project, **options):
        (folder / "CMakeLists.txt").write_text(project)
        options = HOSTILE | {"BUILD_SHARED_LIBS": "OFF", "TWISTATE_INSTALL": "OFF"} | options
        flags = " ".join(f"'-D{name}={value}'" for name, value in options.items())
        shell(f"cmake -G Ninja -S . -B build {flags} && ninja -C build -j2", folder, **variables)
        return folder / "build"

    return build


def walk_project(language, source, target, get_twistate=FETCH):
    return f"""cmake_minimum_required(VERSION 3.18)
        project(walk {language})
        {get_twistate}
        add_executable(walk {source})
        target_link_libraries(walk PRIVATE twistate::{target})"""


@pytest.mark.builds_with_cmake
def test_a_cxx17_project_checkpoints_and_resumes(build):
    folder = build(PROJECT)
    check_resume(folder / "restart")
    assert standard_of(folder, "restart.dir") == "-std=gnu++17"

    commands = compile_commands(folder, "/twistate-src/")
    assert commands == compile_commands(folder, "/twistate-src/src/"), "more than the library"
    assert commands
    for command in commands:
        assert [word for word in command if word.startswith("-O")][-1] == "-O2"
        assert any("twistate_nlohmann_json-src" in word for word in command)
    shell("cmake --install . --prefix installed", folder)
    assert not (folder / "installed").exists()


@pytest.mark.builds_with_cmake
@pytest.mark.parametrize("shared", ["OFF", "ON"])
def test_the_bits_are_those_of_the_meson_build(build, shared, build_dir, tmp_path):
    folder = build(PROJECT + BITS, BUILD_SHARED_LIBS=shared)
    shell("./pinned", folder)
    script = """mkdir meson cmake
        "$meson" meson
        "$cmake" cmake meson
        diff -r meson cmake
        rm -r meson cmake"""
    programs = {"meson": build_dir / "tests/portability/exchange", "cmake": folder / "exchange"}
    # The parent's -march has not taken the older kernels away.
    for kernel in ["", "ssse3"] if IS_X86 else [""]:
        shell(script, tmp_path, TWISTATE_KERNEL=kernel, **programs)

    libraries = [name for name in needed_libraries(folder / "exchange") if "twistate" in name]
    assert len(libraries) == (shared == "ON")
    for name in libraries:
        assert (build_dir / "src" / name).exists()
        assert "set_fast_math" not in shell(f"nm _deps/twistate-build/{name}", folder)


@pytest.mark.builds_with_cmake
@pytest.mark.parametrize("walk", [("C", "walk.c", "c"), ("Fortran", "walk.f90", "fortran")])
def test_a_project_without_cxx(build, walk, tmp_path):
    folder = build(walk_project(*walk), TWISTATE_INSTALL="ON")
    shell("./walk walk.json", folder)

    shell('cmake --install . --prefix "$prefix"', folder, prefix=tmp_path / "installed")
    shutil.copy(EXAMPLES / walk[1], tmp_path)
    project = walk_project(*walk, "find_package(twistate 1.0 REQUIRED)")
    (tmp_path / "CMakeLists.txt").write_text(project)
    script = """mv installed moved
        cmake -S . -B build -DCMAKE_PREFIX_PATH="$PWD/moved"
        cmake --build build
        build/walk walk.json"""
    shell(script, tmp_path)


def test_the_parents_targets_are_reused(tmp_path):
    """Only configures. The two stand for libraries that the parent builds from source."""
    (tmp_path / "CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.18)
        project(parent CXX)
        set(hwy_VERSION 1.2.0)
        foreach(name hwy nlohmann_json)
          add_library(${{name}} INTERFACE)
          target_compile_definitions(${{name}} INTERFACE PARENTS_${{name}})
        endforeach()
        add_library(nlohmann_json::nlohmann_json ALIAS nlohmann_json)
        add_subdirectory({ROOT} twistate)"""
    )
    without = "-DTWISTATE_ZIP=OFF -DTWISTATE_COMPRESSION=OFF"
    shell(f"cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON {without}", tmp_path)
    (command,) = compile_commands(tmp_path / "build", "kernels/block.cc")
    assert "-DTWISTATE_WITHOUT_LZMA" in (tmp_path / "build/compile_commands.json").read_text()
    assert {"-DPARENTS_hwy", "-DPARENTS_nlohmann_json", "-DTWISTATE_HAVE_ZIP=0", "-O2"} <= set(
        command
    )
    (disabled,) = [word for word in command if "HWY_DISABLED_TARGETS" in word]
    assert "HWY_AVX3_ZEN4" in disabled and "HWY_AVX10_2" not in disabled
