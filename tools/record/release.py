"""Records what a release promises, for tests/promises, in tests/fixtures/release-MAJOR.MINOR.

SOURCE is a copy of the release's commit, built in SOURCE/build with -Dpython=true. Needs GCC and
all that the release's tests/test_docs.py needs. Record a release once, and then leave it alone.
"""

import argparse
import importlib
import json
import pickle
import platform
import re
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import release_programs

TESTS = Path(__file__).resolve().parents[2] / "tests"
sys.path += [str(TESTS), str(TESTS / "promises")]
examples, interfaces, pickled = map(importlib.import_module, ["examples", "interfaces", "pickled"])
Blocks = list[tuple[str, str]]  # each one's language and code

# Programs and archives, whose bytes depend on a compiler or a library.
UNSTABLE_FILE = re.compile(r" (snippet.*|[^.]*|.*\.(cc?|f90|sh|mod|out|pth?))$")


def pages_of_manual(source: Path) -> dict[str, Blocks]:
    """The blocks that the release's own test ran, as it ran them."""
    runner = runpy.run_path(str(source / "tests" / "test_docs.py"))
    pages = {}
    for path in runner["PAGES"]:
        blocks = [
            (language, runner["as_program"](code).rstrip() + "\n" if language == "cpp" else code)
            for other_runner, language, code in runner["BLOCK"].findall(path.read_text())
            if not other_runner and language not in ("text", "json")
        ]
        # Python and R blocks that use only a peer matter only if they share files with the others.
        blocks = [
            (language, code)
            for language, code in blocks
            if language not in ("python", "r") or re.search(r"twistate|\"[\w-]+\.[a-z]+\"", code)
        ]
        if blocks:
            pages[path.stem] = blocks
    return pages


def record_page(source: Path, prelude: Path, blocks: Blocks) -> str:
    """Runs them twice, and keeps the results that are the same both times."""
    runs = []
    for _ in range(2):
        with tempfile.TemporaryDirectory() as folder:
            page = examples.WatchedPage(Path(folder), source / "build", source / "include", prelude)
            runs.append([page.watch(*block) for block in blocks])
    kept, was_killed = [], False
    for first, second in zip(*runs, strict=True):
        is_peer = first.language in ("python", "r") and "twistate" not in first.code
        was_killed = was_killed or "timeout -s KILL" in first.code  # so two runs agree only by luck
        varies = was_killed or "twistate kernels" in first.code
        printed = [line for line in first.printed if line in second.printed and not varies]
        written = [] if is_peer or varies else [x for x in first.written if x in second.written]
        written = [line for line in written if not UNSTABLE_FILE.search(line)]
        kept.append(first._replace(printed=printed, written=written))
    text: str = examples.page_text(kept)
    return text


def write_lines_of_json(path: Path, entries: dict[str, Any]) -> None:
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def first_line_of(*command: str) -> str:
    return subprocess.check_output(command, text=True).splitlines()[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", metavar="SOURCE", type=lambda text: Path(text).resolve())
    parser.add_argument("commit", metavar="COMMIT", help="its name, which is only recorded")
    arguments = parser.parse_args()
    source = arguments.source
    sys.path.insert(0, str(source / "build" / "python"))
    twistate = importlib.import_module("twistate")
    assert Path(str(twistate.__file__)).is_relative_to(source), "SOURCE/build has no Python package"

    folder = TESTS / "fixtures" / f"release-{twistate.version().rpartition('.')[0]}"
    folder.mkdir()
    versions = {
        "twistate": twistate.version(),
        "commit": arguments.commit,
        "machine": " ".join([platform.machine(), *platform.libc_ver()]),
        "compiler": first_line_of("c++", "--version"),
        "python": platform.python_version(),
        "numpy": importlib.import_module("numpy").__version__,
        "torch": importlib.import_module("torch").__version__,
        "r": first_line_of("R", "--version"),
    }
    write_lines_of_json(folder / "versions.json", versions)

    names = {
        name: interfaces.describe(twistate, name, not release_programs.CALLED.fullmatch(name))
        for name in interfaces.python_names(twistate)
    }
    write_lines_of_json(folder / "python.json", names)
    commands = interfaces.command_lines(source / "build" / "tools" / "cli" / "twistate")
    write_lines_of_json(folder / "command.json", commands)
    records = {n: pickled.sample(twistate, n) for n in pickled.SAMPLES if hasattr(twistate, n)}
    (folder / "records.pickle").write_bytes(pickle.dumps(records, 4))

    programs = release_programs.pages(source, twistate, names)
    prelude = examples.precompile_prelude(source / "build", source / "include")
    for kind, pages in ("programs", programs), ("manual", pages_of_manual(source)):
        (folder / kind).mkdir()
        for name, blocks in pages.items():
            print(f"running {kind}/{name}", flush=True)
            (folder / kind / f"{name}.txt").write_text(record_page(source, prelude, blocks))


if __name__ == "__main__":
    main()
