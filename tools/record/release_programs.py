"""Programs for release.py that use what a release's manual does not show."""

import contextlib
import inspect
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

# How to build and run each program of docs/examples. The one for MPI is only built.
EXAMPLES = {
    "augmentation.cc": "c++ -std=c++20 augmentation.cc -ltwistate\n./a.out augmentation.json",
    "monte_carlo_mpi.cc": "mpicxx -std=c++20 -DOMPI_SKIP_MPICXX monte_carlo_mpi.cc -ltwistate",
    "restart.cc": "c++ -std=c++17 restart.cc -ltwistate\n./a.out restart.json",
    "resume.cc": "c++ -std=c++20 resume.cc -ltwistate -o resume",
    "resume.sh": 'bash resume.sh resume "$(command -v twistate)"',
    "walk.c": "cc -std=c99 walk.c -ltwistate\n./a.out walk_c.json",
    "walk.f90": (
        'gfortran -std=f2008 $(find "$CPATH" -name twistate.f90) walk.f90 -ltwistate\n'
        "./a.out walk_fortran.json"
    ),
}

# One line for each value of a report, so that a report may gain keys. Messages may change.
REPORTS = """\
report() {
  twistate "$@" --json > report || test $? = 1
  jq -cS . report | jq -c --stream 'select(length == 2 and .[0][-1] != "hint")'
}
twistate seed 1 --dialect numpy -o a.json
twistate draw normal -n 3 --state a.json --save b.json
twistate split a.json --count 2 -o c.json
cp a.json d.json
report diff a.json b.json
report diff a.json c.json
report inspect b.json
report inspect c.json
report audit a.json b.json d.json --within 2^20
report crop --height 480 --width 640 --box 0.1,0.2,0.7,0.9 -n 2 --seed 1
"""

# Names every member of the structs that are likely to grow. A later release must bind as many.
BINDINGS = """\
#include <twistate/checkpoint.h>
#include <twistate/compare.h>

#include <iostream>

int main() {
  twistate::Engine rng(1);
  twistate::Checkpoint checkpoint;
  auto& [streams, user] = checkpoint;
  streams["a"] = {rng.snapshot()};
  user = {{"step", 7}};
  twistate::save("a.json", checkpoint);

  auto [wanted] = twistate::LoadOptions{twistate::Format::json};
  auto [format, loaded, unsupported, warnings, lone, text] = twistate::load("a.json", {wanted});
  std::cout << to_string(format) << ' ' << loaded.size() << ' ' << unsupported.size() << ' '
            << warnings.size() << ' ' << lone << ' ' << text << '\\n';

  rng.discard(5);
  loaded["a"] = streams["b"] = {rng.snapshot()};
  const auto [searched, diffs] = twistate::diff(streams, loaded, 100);
  const auto& [presence, distance, spare_differs, kind_differs, hint] = diffs.at("a");
  std::cout << searched << ' ' << (presence == twistate::Presence::both) << ' ' << *distance << ' '
            << spare_differs << ' ' << kind_differs << '\\n';

  const auto [within, duplicates, overlaps] = twistate::audit(streams, 200);
  const auto [behind, ahead, words] = overlaps.at(0);
  std::cout << within << ' ' << duplicates.size() << ' ' << behind << ahead << words << '\\n';
}
"""

# These methods sort out their arguments themselves, and no signature says what they take. So they
# are called instead, with these arguments.
CALLED = re.compile(r"twistate\.(numpy\.(RandomState|Generator)\.\w+|pytorch\.Generator\.randn?)")
ARGUMENTS = {
    "a": "5",
    "alpha": "[0.5, 2]",
    "b": "2.5",
    "df": "3.5",
    "endpoint": "True",
    "high": "9",
    "jumps": "2",
    "key": "[1, 2]",
    "lam": "3.5",
    "left": "1",
    "loc": "1.5",
    "low": "2",
    "mean": "0.5",
    "method": "'inv'",
    "mode": "2",
    "n": "20",
    "n_children": "2",
    "p": "0.25",
    "pvals": "[0.25, 0.75]",
    "replace": "False",
    "right": "4",
    "scale": "2.5",
    "seed": "3",
    "shape": "1.5",
    "shuffle": "False",
    "sigma": "0.75",
    "size": "2",
    "source": "twistate.Engine(3)",
    "x": "[1, 2, 3, 4]",
}
CALLER = """\
import numpy as np
import twistate
from twistate import numpy, pytorch


def plain(value):
    if isinstance(value, np.ndarray):
        return value.dtype.name, value.tolist()
    if isinstance(value, list):
        return list(map(plain, value))
    return twistate.fingerprint(value) if hasattr(value, "engine") else value


def show(kind, call):
    g = kind(7)
    result = eval("g." + call)
    result = twistate.fingerprint(result) if call == "snapshot()" else plain(result)
    print(call, repr(result), twistate.fingerprint(g))


"""


def parameters_of(method: Any) -> list[str]:
    if not hasattr(method, "__nb_signature__"):
        return [
            name for name in inspect.signature(method).parameters if name not in ("self", "args")
        ]
    text = method.__nb_signature__[0][0]
    return [name for name in re.findall(r"[(,] ?(\w+|\*)(?=:|,)", text) if name != "self"]


def calls_of(name: str, parameters: list[str]) -> Iterator[str]:
    """Ever more arguments by place, then by name, and with `out`. Some make no sense."""
    for dtype in "np.float64", "np.float32", "np.int64", "np.int32":
        values = ARGUMENTS | {"dtype": dtype, "out": f"np.zeros(2, {dtype})"}
        if name == "choice":
            values["p"] = "[0.5, 0.25, 0.125, 0.0625, 0.0625]"
        by_place = parameters[: parameters.index("*")] if "*" in parameters else parameters
        for count in range(len(by_place) + 1):
            yield f"{name}({', '.join(values[p] for p in by_place[:count])})"
        for left_out in ["out"], ["size", "dtype", "x"]:
            named = [f"{p}={values[p]}" for p in parameters if p not in ("*", *left_out)]
            yield f"{name}({', '.join(named)})"


def method_calls(twistate: Any, names: Iterable[str]) -> str:
    program = CALLER
    for full_name in filter(CALLED.fullmatch, names):
        _, module, kind, name = full_name.split(".")
        generator = getattr(getattr(twistate, module), kind)
        if not callable(method := getattr(generator, name)):
            continue
        # NumPy's stand-ins leave most signatures to the dialect behind them.
        method = getattr(type(getattr(generator(7), "_dialect", None)), name, method)
        for call in dict.fromkeys(calls_of(name, parameters_of(method))):
            with contextlib.suppress(TypeError, twistate.Error):
                eval("g." + call, {"g": generator(7), "np": np, "twistate": twistate})
                program += f'show({module}.{kind}, "{call}")\n'
        assert f'({module}.{kind}, "{name}(' in program, f"ARGUMENTS do not suit {full_name}"
    return program


def options(twistate: Any) -> str:
    """Their constructors take **kwargs, so no signature has the names or the defaults."""
    program = "import twistate\n\n"
    for name in (name for name in twistate.__all__ if name.endswith("Options")):
        defaults = getattr(twistate, name)().to_json()
        program += f"defaults = {defaults!r}\n"
        program += f"assert twistate.{name}().to_json().items() >= defaults.items()\n"
        program += f"assert twistate.{name}(**defaults) == twistate.{name}()\n"
    return program


def c_interface(source: Path) -> str:
    """Links each function through a pointer of its exact type, and prints constants and layouts."""
    headers = sorted((source / "include" / "twistate").glob("c_*.h"))
    includes = "".join(f"#include <twistate/{header.name}>\n" for header in headers)

    def compiler(*flags: str) -> str:
        command = ["gcc", f"-I{source / 'include'}", *flags, "-xc", "-"]
        return subprocess.check_output(command, input=includes, text=True)

    with tempfile.NamedTemporaryFile("r") as prototypes:
        compiler("-fsyntax-only", "-aux-info", prototypes.name)
        functions = re.findall(r"extern (.*?)\b(twistate_\w+) (\(.*\));", prototypes.read())
    lines = [f"{result}(*kept_{name}){taken} = {name};" for result, name, taken in functions]

    text = compiler("-E", "-P")
    # C99 has no way to compare two types, except through pointers to them.
    for meaning, name in re.findall(r"typedef ([\w ]+) (twistate_\w+);", text):
        lines.append(f"{meaning}* kept_{name} = ({name}*)0;")
    shown = re.findall(r"\bTWISTATE_\w+", " ".join(re.findall(r"enum[\w ]*{(.*?)}", text, re.S)))
    for body, name in re.findall(r"typedef struct twistate_\w+ {(.*?)} (\w+);", text, re.S):
        shown.append(f"sizeof({name})")
        lines.append(f"{name} a_{name};")
        for field in filter(None, map(str.strip, body.split(";"))):
            match = re.search(r"(?<=\(\*)\w+|\w+(?=\[|$)", field)
            assert match, field
            pointer = f"{field[: match.start()]}(*kept_{name}_{match[0]}){field[match.end() :]}"
            lines.append(f"{pointer} = &a_{name}.{match[0]};")
            shown.append(f"offsetof({name}, {match[0]})")
    return "\n".join(
        [
            '#pragma GCC diagnostic error "-Wincompatible-pointer-types"',
            '#pragma GCC diagnostic error "-Wpointer-sign"',
            f"#include <stdio.h>\n{includes}",
            *lines,
            '\n#define SHOW(value) printf("%s %ld\\n", #value, (long)(value))\n',
            "int main(void) {",
            *(f"  SHOW({value});" for value in dict.fromkeys(shown)),
            "  return 0;\n}\n",
        ]
    )


def pages(source: Path, twistate: Any, names: Iterable[str]) -> dict[str, list[tuple[str, str]]]:
    folder = source / "docs" / "examples"
    files = {path.name for path in folder.iterdir()} - {"meson.build"}
    assert files <= EXAMPLES.keys(), f"EXAMPLES lacks {files - EXAMPLES.keys()}"
    return {
        "bindings": [("cpp", BINDINGS)],
        "c": [("c", c_interface(source))],
        "examples": [
            ("sh", f"cat > {name} <<'END'\n{(folder / name).read_text()}END\n{commands}\n")
            for name, commands in EXAMPLES.items()
            if name in files
        ],
        "python": [("python", method_calls(twistate, names)), ("python", options(twistate))],
        "reports": [("sh", REPORTS)],
    }
