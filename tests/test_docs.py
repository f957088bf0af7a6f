"""Runs every fenced block of the README and the manual.

The blocks of one page run in order in one empty folder. A cpp block without a main function is
wrapped in one, and one that mentions C++17 is compiled as that. `text` blocks show output and are
not run. A block that follows the comment <!-- run by PATH --> needs more than a folder, so the
named file runs it instead.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r"^(?:<!-- run by (\S+) -->\n+)? *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL
)
STANDARD_HEADERS = "algorithm cassert cstdint fstream iostream random span sstream string vector"
PRELUDE = "".join(f"#include <{h}>\n" for h in ["twistate/twistate.h", *STANDARD_HEADERS.split()])
# The flags of a block that has this text in it.
NEEDS = {
    "#pragma omp": lambda: "-fopenmp",
    "<hdf5.h>": lambda: subprocess.getoutput("pkg-config --cflags --libs hdf5"),
    "<boost/archive/": lambda: "-lboost_serialization",
}


def as_program(code):
    if re.search(r"\bmain\(", code):
        return code
    lines = code.splitlines()
    includes = [line for line in lines if line.startswith("#include")]
    body = [line for line in lines if not line.startswith("#include")]
    return PRELUDE + "\n".join([*includes, "int main() {", *body, "}"])


class Page:
    def __init__(self, folder, build_dir, headers=ROOT / "include"):
        self.folder, self.headers = folder, headers
        self.library = build_dir / "src"
        path = [build_dir / "tools" / "cli", Path(sys.executable).parent, os.environ["PATH"]]
        self.environment = os.environ | {
            "PATH": os.pathsep.join(map(str, path)),
            "PYTHONPATH": str(build_dir / "python"),
            "LD_LIBRARY_PATH": str(self.library),
        }

    def call(self, *command):
        result = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, errors="replace"
        )
        assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-4000:]
        self.printed = result.stdout

    def write(self, name, code):
        (self.folder / name).write_text(code)
        return name

    def compile_and_run(self, compiler, standard, *sources):
        link = [f"-L{self.library}", "-ltwistate", "-lgsl", "-pthread"]
        code = (self.folder / sources[-1]).read_text()
        link += [flag for mark, flags in NEEDS.items() if mark in code for flag in flags().split()]
        self.call(compiler, standard, f"-I{self.headers}", *sources, *link, "-o", "snippet")
        self.call("./snippet")

    def run(self, language, code):
        match language:
            case "sh":
                self.call("bash", "-e", self.write("snippet.sh", code))
            case "python":
                self.call(sys.executable, self.write("snippet.py", code))
            case "r":
                self.call("Rscript", self.write("snippet.R", code))
            case "cpp":
                standard = "-std=c++17" if "C++17" in code else "-std=c++20"
                self.compile_and_run("c++", standard, self.write("snippet.cc", as_program(code)))
            case "c":
                self.compile_and_run("cc", "-std=c99", self.write("snippet.c", code))
            case "fortran":
                module = self.headers / "twistate" / "fortran" / "twistate.f90"
                self.compile_and_run("gfortran", "-std=f2008", module, self.write("s.f90", code))
            case "json":
                json.loads(code)
            case _:
                assert language == "text", f"no way to run a block of language '{language}'"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_block_runs(path, tmp_path, build_dir):
    page = Page(tmp_path, build_dir)
    text = path.read_text()
    blocks = BLOCK.findall(text)
    assert 2 * len(blocks) == len(re.findall(r"^ *```", text, re.MULTILINE))
    for runner, language, code in blocks:
        print(code)
        if runner:
            assert path.name in (ROOT / runner).read_text(), f"{runner} does not read this page"
        else:
            page.run(language, code)


def anchors(path):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", path.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", path.read_text()))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = path.parent / name if name else path
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_guides_and_reference_pages_apart():
    tables = PAGES[0].read_text().split("## Guides")[1].split("## Reference")
    guides, reference = (set(re.findall(r"([\w-]+\.md)\)", table)) for table in tables)
    names = {page.name for page in PAGES[1:]}
    assert guides == {name for name in names if name.startswith("guide-")}
    assert reference == names - guides


def test_the_manual_stays_short():
    assert sum(len(page.read_text().split()) for page in PAGES) < 25_000
