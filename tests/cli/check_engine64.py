"""Every command on MT19937-64, and on files that hold both engines."""

import array
import ast
import json
import os
import unittest
from pathlib import Path

from cli_case import WIDE, CliCase
from model64 import Model64, after

CROP = "crop --height 9 --width 9 --box 0,0,1,1"
BATCHES = "batches --samples 4 --batch-size 2"
KINDS = [
    "words",
    "uniform",
    "uniform --dtype float32",
    "normal",
    "normal --dtype float32",
    "integers --low -4 --high 3",
    "integers --high 2^64",
    "exponential",
    "bernoulli --p 0.2",
    "gamma --shape 0.5",
    "poisson --mean 70",
    "binomial --trials 10 --p 0.3",
    "choice --weights 0,1,3",
    "beta --a 1 --b 3",
    "log-uniform --low 1 --high 100",
]


class Engine64(CliCase):
    def next_word(self, source):
        return self.numbers(f"draw words -n 1 --state {source}")[0]

    def test_words_in_every_format(self):
        line = f"draw words -n 70001 --seed 42 {WIDE}"
        expected = Model64(42).words(70001)
        self.assertEqual(expected[5], 1735254072534978428)  # from libstdc++ 12
        self.assertEqual(self.numbers(line), expected)
        raw = self.call(f"{line} --format raw --threads 2")
        self.assertEqual(array.array("Q", raw).tolist(), expected)
        npy = self.call(f"{line} --format npy")
        self.assertEqual(ast.literal_eval(npy[10:128].decode())["descr"][1:], "u8")
        self.assertEqual(npy[128:], raw)

    def test_a_real_takes_the_top_of_one_word(self):
        words = Model64(3).words(500)
        line = f"draw uniform -n 500 --seed 3 {WIDE} --format raw"
        self.assertEqual(
            list(array.array("d", self.call(line))), [(w >> 11) / 2**53 for w in words]
        )
        floats = array.array("f", self.call(f"{line} --dtype float32"))
        self.assertEqual(list(floats), [(w >> 40) / 2**24 for w in words])

    def test_all_64_bits_of_a_seed_count(self):
        for seed in 0, 2**32 + 1, 2**64 - 1, -2:
            self.assertEqual(
                self.numbers(f"draw words -n 1 --seed {seed} {WIDE}"), [Model64(seed)()]
            )
            self.assertEqual(f"same stream as seed {2**64 - 2}" in self.said, seed < 0)
        self.refused(f"seed 2^64 {WIDE}", "2^64-1")
        words = self.numbers(f"draw words -n 2 --seed random {WIDE}")
        self.assertEqual(words, Model64(int(self.said.split()[-1])).words(2))
        self.assertEqual(self.text("seed 1 --engine mt19937"), self.text("seed 1"))
        self.refused("seed 1 --engine pcg64", "mt19937, mt19937_64")

    def test_every_kind_resumes(self):
        for kind in KINDS:
            whole = self.call(f"draw {kind} -n 700 --seed 1 {WIDE}")
            first = self.call(f"draw {kind} -n 333 --seed 1 {WIDE} --save s.json")
            self.assertEqual(first + self.call(f"draw {kind} -n 367 --state s.json"), whole, kind)
        order = self.numbers(f"draw permutation -n 999 --seed 1 {WIDE}")
        self.assertEqual(sorted(order), list(range(999)))
        sample = self.numbers(f"draw sample --population 999 -n 9 --seed 1 {WIDE}")
        self.assertEqual(sample, order[:9])

    def test_formats_hold_it_or_say_that_they_cannot(self):
        self.call(f"draw words -n 400 --seed 7 {WIDE} --save s.json")
        self.assertEqual(self.text("convert s.json --to std").split(), after(7, 400).text().split())
        for name in self.formats():
            if name in self.formats(WIDE):
                self.call(f"convert s.json --to {name} -o t")
                self.call("advance t --by -390 -o t")
                self.assertEqual(self.document("inspect t --json")["format"], name)
                self.assertEqual(self.next_word("t"), after(7, 10)())
            else:
                self.refused(f"convert s.json --to {name} --allow-loss -o u", name, "64")
                self.refused(f"draw words -n 1 --state s.json --to {name} --save u", name, "64")
                self.assertFalse(os.path.exists("u"))

    def test_split(self):
        self.call(f"seed 7 {WIDE} -o s.json")
        self.call("split s.json --count 3 -o parts.json")
        self.assertEqual(self.next_word("parts.json --stream 0"), Model64(7)())
        self.call("advance parts.json --stream 2 --by -2^129+5 -o parts.json")
        self.assertEqual(self.next_word("parts.json --stream 2"), after(7, 5)())

    def test_the_file_says_which_engine(self):
        self.write_checkpoint("c.json", {"a": 1, "b": f"2 {WIDE}"})
        self.assertEqual(self.next_word(f"c.json --stream b {WIDE}"), Model64(2)())
        line = "draw words -n 1 --state c.json"
        self.refused(f"{line} --stream a {WIDE}", "c.json", "'a' is mt19937,")
        self.refused(f"{line} --stream b --engine mt19937", "c.json", "'b' is mt19937_64,")
        for unnamed in f"{line} {WIDE}", "advance c.json --by 1", "convert c.json --to std":
            self.refused(unnamed, "'a'", "'b'", "--stream")
        self.refused("dump c.json --stream c", "'a'", "'b'")

    def test_dialects_crops_and_batches_say_no(self):
        self.call(f"seed 1 {WIDE} -o s.json")
        self.call("draw normal -n 1 --state s.json --dialect native")
        lines = [
            f"seed 1 {WIDE} --dialect r",
            f"{CROP} --seed 1 --seed2 2 {WIDE}",
            f"{BATCHES} {WIDE}",
        ]
        for source in f"--seed 1 {WIDE}", "--state s.json":
            for line in "draw words -n 1 --dialect numpy", CROP, f"{BATCHES} --shuffle":
                lines.append(f"{line} {source}")
            self.refused(f"draw words -n 1 {source} --sample-kind rounding", "--dialect r")
        for line in lines:
            self.refused(line, "for mt19937 only")

    def test_inspect(self):
        self.write_checkpoint("c.json", {"a": f"2 {WIDE}", "b": 1, "c": f"3 {WIDE}"})
        self.call("advance c.json --stream c --by 1000 -o c.json")
        streams = self.document("inspect c.json --json")["streams"]
        engines = [(name, facts["engine"]) for name, facts in streams.items()]
        self.assertEqual(engines, [("a", "mt19937_64"), ("b", "mt19937"), ("c", "mt19937_64")])
        self.assertEqual(streams["c"].keys(), streams["b"].keys())
        self.assertEqual((streams["c"]["seed"], streams["c"]["words_since_seed"]), ("3", "1000"))
        text = self.text("inspect c.json --stream c")
        self.assertRegex(text, r"(?s)1 stream\n.*engine +mt19937_64.*position +64 of 312")

    def test_diff(self):
        self.write_checkpoint("c.json", {"a": 1, "b": f"1 {WIDE}"})
        self.call("advance c.json --stream b --by 1e9 -o d.json")
        streams = self.document("diff c.json d.json --json", 1)["streams"]
        found = [(facts["engine"], facts["distance"]) for facts in streams.values()]
        self.assertEqual(found, [("mt19937", "0"), ("mt19937_64", "1000000000")])
        self.assertIn(
            "b (mt19937_64): d.json is 1000000000 words", self.text("diff c.json d.json", 1)
        )
        self.call("dump d.json --stream b -o lone")
        self.call("diff lone d.json --stream b")
        self.write_checkpoint("one.json", {"x": f"1 {WIDE}"})
        self.assertIn("1000000000 words behind", self.text("diff lone one.json", 1))

    def test_the_two_engines_are_never_identical(self):
        self.write_checkpoint("c.json", {"a": 1, "b": f"1 {WIDE}"})
        self.write_checkpoint("d.json", {"a": f"1 {WIDE}", "b": f"1 {WIDE}"})
        self.call("seed 1 -o narrow")
        self.call(f"seed 1 {WIDE} -o wide")
        for files in "narrow wide", "c.json d.json", "c.json c.json --stream a --stream b":
            self.assertRegex(self.text(f"diff {files}", 1), "is mt19937, and .* is mt19937_64")
            facts = next(iter(self.document(f"diff {files} --json", 1)["streams"].values()))
            self.assertEqual((facts["engine_differs"], facts["distance"]), (True, None))
        streams = self.document("diff c.json narrow --json", 1)["streams"]
        self.assertEqual((streams["b"]["only_in"], streams["b"]["engine"]), ("A", "mt19937_64"))

    def test_audit(self):
        self.write_checkpoint("c", {"a": 1, "b": f"1 {WIDE}"})
        self.assertIn("2 streams (1 of mt19937_64)", self.text("audit c --within 1e6"))
        self.call(f"seed 1 {WIDE} -o twin")
        self.call("advance twin --by 5000 -o c:a")
        found = self.document("audit c twin c:a --within 1e6 --json", 1)
        self.assertEqual(found["engines"], {"mt19937": 1, "mt19937_64": 3})
        self.assertEqual(found["duplicates"], [["c:b", "twin"]])
        self.assertEqual(found["overlaps"], [{"behind": "c:b", "ahead": "c:a'", "words": "5000"}])

    def test_batches_keep_their_place_beside_a_64_bit_stream(self):
        self.write_checkpoint("c.json", {"a": 1, "b": f"1 {WIDE}"})
        self.call(f"{BATCHES} --shuffle -n 1 --state c.json --stream a --save c.json")
        self.assertEqual(list(json.loads(Path("c.json").read_text())["user"]), ["batches/a"])


if __name__ == "__main__":
    unittest.main()
