"""The include graph follows the layer table in docs/architecture.md."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PUBLIC_HEADERS = {
    "base": "any_integer detail/lemire detail/overlap detail/rounded error export progress version",
    "mt": "snapshot state",
    "kernels": "kernels",
    "jump": "jump",
    "engine": "concepts detail/draw_bits detail/engine_access detail/stoppable engine",
    "variates": "",
    "sampling": "detail/partners detail/single_draws distributions shuffle threads",
    "augment": "batches crop json log_transform",
    "dialects": "cpython dialects numpy numpy_arguments pytorch pytorch_dtypes r seed_search",
    "formats": "arrays detail/bindings formats",
    "files": "binary_checkpoint checkpoint detail/elements files random repair series",
    "standard": "libcxx libstdcxx",
    "compare": "compare",
    "fronts": "c_api c_api64 c_checkpoint c_series detail/gsl_state gsl twistate",
}
LAYERS = [layer for layer in PUBLIC_HEADERS if layer != "fronts"]
LAYER_OF_HEADER = {
    f"twistate/{name}.h": layer for layer, names in PUBLIC_HEADERS.items() for name in names.split()
}
DIALECTS = {"cpython", "numpy", "pytorch", "r"}
CALL_TABLES = {"base/call_table.h", "sampling/calls.h"} | {
    f"dialects/{dialect}/calls.h" for dialect in DIALECTS
}


def sources(*folders):
    found = [p for f in folders for p in (ROOT / f).rglob("*") if p.suffix in (".h", ".cc", ".c")]
    assert found
    return found


def includes(path):
    return re.findall(r'^\s*#\s*include\s*["<]([^">]+)[">]', path.read_text(), re.MULTILINE)


def name_of(path):
    """The file as an #include would spell it."""
    return "/".join(path.relative_to(ROOT).parts[1:])


def rank_of(name):
    name = re.sub("^twistate/(?:detail/)?(sampling|standard)/", r"\1/", name)
    layer = LAYER_OF_HEADER[name] if name.startswith("twistate/") else name.split("/")[0]
    return LAYERS.index(layer) if layer in LAYERS else len(LAYERS)


def is_ours(name):
    return name.startswith("twistate/") or (ROOT / "src" / name).is_file()


def dialect_of(name):
    parts = re.split(r"[/._]", name)
    return parts[1] if parts[0] in ("dialects", "twistate") and parts[1] in DIALECTS else None


def test_each_layer_includes_only_those_before_it():
    for path in sources("src", "include"):
        for name in filter(is_ours, includes(path)):
            assert rank_of(name) <= rank_of(name_of(path)), f"{path} includes {name}"


def test_no_dialect_includes_another():
    for path in sources("src/dialects", "include"):
        if name_of(path) not in ("twistate/twistate.h", "dialects/table.cc"):
            for name in includes(path):
                assert dialect_of(name) in (None, dialect_of(name_of(path))), f"{path}: {name}"


def test_highway_stays_in_the_kernels():
    for path in sources("src", "include", "tools", "python", "docs"):
        if not name_of(path).startswith("kernels/"):
            assert not [n for n in includes(path) if n.startswith("hwy/") or "-inl.h" in n], path


def test_fronts_and_public_headers_see_no_internals():
    """The command and the Python binding may also read base and the tables of calls."""
    for path in sources("include", "src/c_api", "tools", "python", "docs"):
        is_program = path.relative_to(ROOT).parts[0] in ("tools", "python")
        for name in includes(path):
            allowed = is_program and (name in CALL_TABLES or name.startswith("base/"))
            assert name.split("/")[0] not in LAYERS or allowed, f"{path} includes {name}"


def test_the_tables_of_calls_see_no_internals():
    for table in CALL_TABLES:
        for name in filter(is_ours, includes(ROOT / "src" / table)):
            assert name.startswith("twistate/") or name == "base/call_table.h", f"{table}: {name}"


def test_formats_open_no_files():
    for path in sources("src/formats"):
        assert not {"fstream", "fcntl.h", "filesystem"} & set(includes(path)), path


def test_public_headers_are_light():
    heavy = {"twistate/json.h", "twistate/checkpoint.h"}
    for path in sources("include"):
        names = includes(path)
        assert "iostream" not in names, path
        if name_of(path) not in heavy:
            assert not [n for n in names if n.startswith("nlohmann/") or n in heavy], path


def test_the_umbrella_includes_every_light_header():
    reached, pending = set(), ["twistate/twistate.h"]
    while pending:
        reached.add(name := pending.pop())
        pending += [n for n in includes(ROOT / "include" / name) if is_ours(n) and n not in reached]
    left_out = {name_of(path) for path in sources("include")} - reached
    apart = "json checkpoint c_api c_api64 c_checkpoint c_series detail/gsl_state gsl"
    assert left_out == {f"twistate/{name}.h" for name in apart.split()}


def compile_alone(standard):
    """The compiler's result for each public header, by name."""
    compiler = os.environ.get("CXX", "c++").split()
    flags = [f"-std={standard}", "-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion"]

    def run(name):
        return subprocess.run(
            [*compiler, *flags, "-Werror", f"-I{ROOT / 'include'}", "-xc++", "-"],
            input=f"#include <{name}>",
            text=True,
            capture_output=True,
        )

    names = [name_of(path) for path in sources("include")]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(names, pool.map(run, names), strict=True))


def test_each_public_header_compiles_alone():
    for result in compile_alone("c++20").values():
        assert result.returncode == 0, result.stderr


def test_each_public_header_alone_is_cxx17_or_says_so_once():
    results = compile_alone("c++17")
    for name in (
        "random",
        "checkpoint",
        "binary_checkpoint",
        "series",
        "compare",
        "libstdcxx",
        "libcxx",
    ):
        assert results[f"twistate/{name}.h"].returncode == 0
    for name, result in results.items():
        errors = re.findall(r" error: (.*)", result.stderr)
        assert result.returncode == 0 or len(errors) == 1, result.stderr
        assert all(f"<{name}> needs C++20" in error for error in errors), result.stderr
