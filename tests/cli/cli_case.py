"""Runs the twistate command in an empty folder, with only Python's standard library."""

import contextlib
import json
import os
import pty
import random
import shlex
import subprocess
import tempfile
import unittest

CLI = os.environ["TWISTATE_CLI"]
WIDE = "--engine mt19937_64"
FORMATS_OF_MT19937_64 = "json", "libstdc++", "std", "portable", "safetensors"


def reference(seed):
    """Python's own MT19937, seeded as std::mt19937(seed) is."""
    key = [seed & 0xFFFFFFFF]
    for i in range(1, 624):
        key.append((1812433253 * (key[-1] ^ key[-1] >> 30) + i) & 0xFFFFFFFF)
    rng = random.Random()
    rng.setstate((3, (*key, 624), None))
    return rng


def reference_words(seed, count):
    rng = reference(seed)
    return [rng.getrandbits(32) for _ in range(count)]


def command(line):
    return [CLI, *shlex.split(line)]


@contextlib.contextmanager
def terminal():
    """Gives the ends of a pseudo-terminal: one to read, and one for the command."""
    ends = pty.openpty()
    try:
        yield ends
    finally:
        for end in ends:
            os.close(end)


class CliCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def call(self, line, status=0, **options):
        """Checks the exit code, keeps standard error in `self.said` and returns the output."""
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(command(line), stderr=subprocess.PIPE, timeout=300, **options)
        self.said = done.stderr.decode()
        self.assertEqual(done.returncode, status, f"{line}: {self.said}")
        return done.stdout

    def text(self, line, status=0, **options):
        return self.call(line, status, **options).decode()

    def document(self, line, status=0, **options):
        return json.loads(self.call(line, status, **options))

    def numbers(self, line, kind=int, **options):
        return [kind(word) for word in self.call(line, **options).split()]

    def refused(self, line, *phrases, **options):
        self.assertFalse(self.call(line, 2, **options), line)
        for phrase in ("twistate: error: ", *phrases):
            self.assertIn(phrase, self.said, line)

    def formats(self, engine=""):
        """The formats that can be written, for the engine of that option."""
        self.refused("convert x --to none")
        names = self.said.strip().split("choose from ")[1].split(", ")
        self.assertIn("octave", names)
        if engine:
            names = [name for name in names if name in FORMATS_OF_MT19937_64]
        return [name for name in names if os.environ["TWISTATE_HAVE_ZIP"] == "1" or name != "pt"]

    def write_checkpoint(self, path, seeds, user=None):
        """Writes streams that start from `seeds`, as any language could: without checksums."""
        fields = {"engine", "seed", "left", "seeded", "next", "state"}
        states = {name: self.document(f"seed {seed}") for name, seed in seeds.items()}
        streams = {name: {k: s[k] for k in s if k in fields} for name, s in states.items()}
        version = max((state["version"] for state in states.values()), default=1)
        document = {"format": "twistate", "version": version, "streams": streams, "user": user}
        with open(path, "w") as file:
            json.dump(document, file)
