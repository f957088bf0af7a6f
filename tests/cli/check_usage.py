"""Help, usage errors, seeds, kernels, completion and the man page."""

import os
import random
import re
import shutil
import subprocess
import unittest

from cli_case import CLI, CliCase


class Usage(CliCase):
    def commands(self):
        listing = self.text("--help").split("Commands:\n")[1].split("\n\n")[0]
        return re.findall(r"^  (\w+)", listing, re.MULTILINE)

    def test_version(self):
        self.assertRegex(self.text("--version"), r"^twistate \d+\.\d+\.\d+\n$")

    def test_every_example_in_the_help_runs(self):
        self.call("seed 1 -o state.json")
        self.write_checkpoint("rng_state.pth", {"cpu": 1, "numpy": 2})
        for path in "unbroken/rng_state.pth", "resumed/rng_state.pth", "checkpoint/rng_state_0.pth":
            os.mkdir(os.path.dirname(path))
            shutil.copy("rng_state.pth", path)
        env = {**os.environ, "PATH": os.path.dirname(CLI) + os.pathsep + os.environ["PATH"]}
        self.assertGreaterEqual(len(self.commands()), 15)
        for name in self.commands():
            page = self.text(f"{name} --help")
            self.assertEqual(page, self.text(f"help {name}"))
            statuses = re.findall(r"^  (\d) ", page.split("Exit status:")[1], re.MULTILINE)
            self.assertEqual("".join(statuses), "012" if name in ("diff", "audit") else "02")
            examples = page.split("Examples:\n")[1].splitlines()
            self.assertIn(f"twistate {name}", examples[0])
            for example in examples:
                if os.environ["TWISTATE_HAVE_ZIP"] == "1" or not re.search(r"-o \S+\.pt", example):
                    subprocess.run(
                        ["bash", "-c", example], env=env, check=True, capture_output=True
                    )

    def test_bad_usage_exits_with_2(self):
        self.assertEqual(self.call("", 2), b"")
        self.assertIn("Usage:", self.said)
        self.refused("shake", "unknown command 'shake'", "inspect")
        self.refused("seed", "SEED")
        self.refused("seed 1 2", "2")
        self.refused("seed 1 --colour", "--colour")
        self.refused("seed 1 --dialect", "--dialect")
        self.refused("seed 1 --dialect ruby", "ruby", "numpy-generator")
        self.refused("seed 1 --dialect r --dialect numpy", "more than once")
        self.refused("seed 1 -o ''", "empty")
        self.refused("seed 1 --sample-kind rounding", "--dialect r")
        self.refused("advance x.json", "--by")
        self.refused("convert x.json --to pickle", "choose from")

    def test_kernels(self):
        kernels = self.document("kernels --json")
        self.assertEqual(sum(kernel["active"] for kernel in kernels), 1)
        self.assertEqual(len(self.text("kernels").splitlines()), len(kernels))
        for kernel in kernels:
            env = {**os.environ, "TWISTATE_KERNEL": kernel["name"]}
            if not kernel["supported"]:
                self.refused("kernels", kernel["name"], env=env)
                continue
            self.assertIn({**kernel, "active": True}, self.document("kernels --json", env=env))
            self.assertEqual(
                self.numbers("draw words -n 10000 --seed 5489", env=env)[-1], 4123659995
            )
        env = {**os.environ, "TWISTATE_KERNEL": "abacus"}
        for line in "kernels", "seed 1", "audit missing.json":
            self.refused(line, "abacus", kernels[-1]["name"], env=env)

    def test_man_page_and_completion_have_every_option(self):
        pages = [self.text(f"completion {shell}") for shell in ("bash", "zsh")]
        pages.append(self.text("completion fish").replace("-l ", "--"))
        pages.append(self.text("man").replace("\\-", "-"))
        for name in self.commands():
            for word in name, *re.findall(r"--[a-z][-\w]*", self.text(f"help {name}")):
                for page in pages:
                    self.assertIn(word, page)

    def test_bash_completes(self):
        self.call("completion bash -o script")
        for words, expected in {
            "dr": "draw",
            "draw norm": "normal",
            "draw normal --dia": "--dialect",
            "draw normal --dialect num": "numpy numpy-generator",
            "seed 1 --engine mt": "mt19937 mt19937_64",
            "dump scr": "script",
        }.items():
            script = f"source ./script; COMP_WORDS=(twistate {words}); "
            script += f'COMP_CWORD={len(words.split())}; _twistate; echo "${{COMPREPLY[*]}}"'
            offered = subprocess.check_output(["bash", "-c", script], text=True)
            self.assertEqual(offered.strip(), expected)


class Seeds(CliCase):
    def first_uniform(self, seed, dialect):
        return self.numbers(f"draw uniform -n 1 --seed {seed} --dialect {dialect}", float)[0]

    def test_one_seed_gives_each_dialect_its_own_sequence(self):
        self.assertAlmostEqual(self.first_uniform(1, "r"), 0.2655086631421, 13)
        self.assertEqual(self.first_uniform(1, "cpython"), 0.13436424411240122)
        self.assertEqual(self.first_uniform(1, "numpy"), 0.417022004702574)
        self.assertEqual(self.first_uniform(1234, "numpy-generator"), 0.12038356302504949)
        self.assertEqual(self.said, "")

    def test_a_64_bit_seed_is_recorded_as_text(self):
        self.assertEqual(self.document("seed 2^63+12345")["seed"], str(2**63 + 12345))
        self.assertEqual(self.document("seed 0xff")["seed"], "255")
        self.assertEqual(self.document("seed 010")["seed"], "10")

    def test_cpython_seeds(self):
        for text, seed in {
            str(7**200): 7**200,
            "-2^100": -(2**100),
            "0xFFe": 0xFFE,
            "'héllo wörld'": "héllo wörld",
            "2024-01-02": "2024-01-02",
            "str:42": "42",
            "str:": "",
            "1.5": 1.5,
            "-1e30": -1e30,
        }.items():
            self.assertEqual(
                self.first_uniform(text, "cpython"), random.Random(seed).random(), text
            )
        self.call("seed 4x2 --dialect cpython")
        self.assertIn("string '4x2'", self.said)

    def test_twin_seeds_are_noted(self):
        for dialect, seed, twin in (
            ("cpython", -3, 3),
            ("pytorch", 2**32 + 1, 1),
            ("native", -1, 2**32 - 1),
        ):
            state = self.document(f"seed {seed} --dialect {dialect}")["state"]
            self.assertIn(f"same stream as seed {twin}", self.said)
            self.assertEqual(state, self.document(f"seed {twin} --dialect {dialect}")["state"])
            self.assertEqual(self.said, "")

    def test_seeds_that_the_peer_refuses(self):
        for dialect, seeds in {
            "native": ["2^64", "1.5", "text"],
            "pytorch": ["2^64", "-2^63-1", "2^128+1"],
            "numpy": ["-1", "2^32"],
            "numpy-generator": ["-1"],
            "r": ["2^31", "-2^31"],
        }.items():
            for seed in seeds:
                self.refused(f"seed {seed} --dialect {dialect}", "seed")

    def test_a_random_seed_can_be_repeated(self):
        for dialect in "native", "pytorch", "numpy", "numpy-generator", "cpython", "r":
            state = self.document(f"seed random --dialect {dialect}")
            self.assertEqual(state, self.document(f"seed {state['seed']} --dialect {dialect}"))
        words = self.numbers("draw words -n 4 --seed random")
        self.assertEqual(words, self.numbers(f"draw words -n 4 --seed {self.said.split()[-1]}"))
        self.assertNotEqual(words, self.numbers("draw words -n 4 --seed random"))


if __name__ == "__main__":
    unittest.main()
