"""Runs a release's examples, and tells what they gave. tools/record/release.py uses it too.

A kept page is a series of fenced blocks. After an example may come a `printed` block with its
standard output, and a `written` block with the SHA-256 of each file that it wrote.
"""

import hashlib
import re
import subprocess
from typing import NamedTuple

from test_docs import BLOCK, PRELUDE, Page

PROSE = re.compile(r"^(?![\[{]).*\b[A-Za-z]{2,}\b")
VALUE = re.compile(r"(?<![\w.])(?:[0-9a-f]{16}|-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)\b")


class Example(NamedTuple):
    language: str
    code: str
    printed: list
    written: list


def read_page(path):
    examples = []
    for _, language, text in BLOCK.findall(path.read_text()):
        if language in ("printed", "written"):
            getattr(examples[-1], language).extend(text.splitlines())
        else:
            examples.append(Example(language, text, [], []))
    return examples


def page_text(examples):
    blocks = []
    for language, code, printed, written in examples:
        blocks.append(f"```{language}\n{code}```\n")
        for name, lines in ("printed", printed), ("written", written):
            if lines:
                blocks.append("\n".join([f"```{name}", *lines, "```\n"]))
    return "\n".join(blocks)


def promised_in(language, lines):
    """The command may reword what it says to people, so of those lines only the values count."""
    if language != "sh":
        return lines
    return [
        item for line in lines for item in (VALUE.findall(line) if PROSE.match(line) else [line])
    ]


def precompile_prelude(folder, headers):
    """Most C++ examples begin with it, and take a fraction of the time once GCC has read it."""
    (path := folder / "prelude.h").write_text(PRELUDE)
    subprocess.run(["c++", "-std=c++20", "-pthread", f"-I{headers}", path], check=True)
    return path


class WatchedPage(Page):
    def __init__(self, folder, build_dir, headers, prelude):
        super().__init__(folder, build_dir, headers)
        self.prelude = prelude
        self.environment |= {"CPATH": str(headers), "LIBRARY_PATH": str(self.library)}

    def digests(self):
        return [
            f"{hashlib.sha256(path.read_bytes()).hexdigest()} {path.name}"
            for path in sorted(self.folder.iterdir())
            if path.is_file()
        ]

    def watch(self, language, code):
        before = self.digests()
        self.run(language, code.replace(PRELUDE, f'#include "{self.prelude}"\n'))
        written = [line for line in self.digests() if line not in before]
        return Example(language, code, self.printed.splitlines(), written)
