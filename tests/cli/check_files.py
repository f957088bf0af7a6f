"""dump, inspect, convert, advance, split, diff and audit."""

import json
import os
import pickle
import random
import unittest
from pathlib import Path

from cli_case import CliCase, reference_words

FORMATS = ["json", "pytorch", "numpy", "cpython", "r", "libstdc++", "std", "gsl", "portable"]
HAVE_ZIP = os.environ["TWISTATE_HAVE_ZIP"] == "1"
USER = {"step": 2**63 + 1, "loss": 0.1, "notes": ["é", None]}


class Files(CliCase):
    def next_word(self, source):
        return self.numbers(f"draw words -n 1 --state {source}")[0]

    def test_every_format_continues(self):
        expected = reference_words(9, 1400)[700:]
        self.call("draw words -n 700 --seed 9 --save s.json")
        for name in FORMATS + ["pt"] * HAVE_ZIP:
            converted = self.call(f"convert s.json --to {name}")
            self.assertEqual(self.document("inspect - --json", input=converted)["format"], name)
            dumped = self.call(f"dump - --from {name}", input=converted)
            self.assertEqual(self.numbers("draw words -n 700 --state -", input=dumped), expected)

    def test_a_spare_normal_is_dropped_only_on_request(self):
        self.call("draw normal -n 1 --seed 1 --dialect numpy --save s.json")
        self.refused("convert s.json --to std -o out", "spare normal", "--allow-loss")
        self.assertFalse(os.path.exists("out"))
        self.call("convert s.json --to std -o out --allow-loss")
        self.assertIn("same position; the spare normal differs", self.text("diff s.json out", 1))

    def test_damaged_files(self):
        whole = self.text("seed 42")
        Path("half.json").write_text(whole[: len(whole) // 2])
        Path("digit.json").write_text(whole.replace("3107752595", "3107752596"))
        causes = set()
        for path in "missing.json", "half.json", "digit.json":
            for line in "dump", "inspect", "advance --by 1", "draw words -n 1 --state":
                self.refused(f"{line} {path}", path)
            causes.add(self.said.replace(path, ""))
        self.assertEqual(len(causes), 3)

    def test_advance(self):
        self.call("seed 5489 -o s.json")
        for distance, word in {
            "1e9": 1685067279,
            "2^64-1": 2381927529,
            "2^128": 1297186950,
        }.items():
            self.call(f"advance s.json --by {distance} -o t.json")
            self.assertEqual(self.next_word("t.json"), word)
        self.call("advance s.json --by 0x10 -o t.json")
        self.call("advance t.json --by -5 -o t.json")
        self.assertEqual(self.next_word("t.json"), reference_words(5489, 12)[11])
        self.refused("advance s.json --by 1.5", "1.5")

    def test_a_checkpoint_stays_whole(self):
        self.write_checkpoint("c.json", {"a": 1, "b": 2}, USER)
        self.call("dump c.json -o c.json")
        self.call("advance c.json --stream a --by 2 -o c.json")
        self.call("draw words -n 3 --state c.json --stream a --save c.json")
        self.assertEqual(self.next_word("c.json --stream a"), reference_words(1, 6)[5])
        self.assertEqual(self.next_word("c.json --stream b"), reference_words(2, 1)[0])
        self.assertEqual(self.document("dump c.json")["user"], USER)
        self.assertEqual(self.document("dump c.json --stream b"), self.document("seed 2"))
        self.refused("advance c.json --by 1", "'a', 'b'", "--stream")
        self.refused("convert c.json --to std", "'a', 'b'", "--stream")
        self.refused("dump c.json --stream z", "c.json", "'a', 'b'")

    def test_replacing_a_file_loses_nothing_unasked(self):
        self.write_checkpoint("c.json", {"a": 1, "b": 2}, USER)
        os.symlink("c.json", "link")
        before = Path("c.json").read_bytes()
        for line in [
            "dump c.json --stream a -o link",
            "split c.json --stream a --count 2 -o ./c.json",
            "advance c.json --stream a --by 1 --to gsl -o c.json",
            "draw words -n 1 --seed 1 --save c.json",
        ]:
            self.refused(line, "would lose", "--allow-loss")
        with open("c.json") as file:
            self.refused("dump - --stream a -o c.json", "would lose", stdin=file)
        self.refused("draw words -n 1 --state c.json --stream a -o link", "same file")
        self.refused("draw words -n 1 --seed 1 -o new --save ./new", "same file")
        self.refused("inspect c.json -o c.json", "same file")
        self.assertEqual(Path("c.json").read_bytes(), before)
        self.call("dump c.json --stream a -o c.json --allow-loss")
        self.assertEqual(self.document("dump c.json"), self.document("seed 1"))

    def test_a_file_replaced_in_place_keeps_its_format(self):
        for name in ["pytorch", "r"] + ["pt"] * HAVE_ZIP:
            self.call(f"seed 1 --to {name} -o {name}")
            self.call(f"draw words -n 2 --state {name} --save {name}")
            self.assertEqual(self.document(f"inspect {name} --json")["format"], name)
            self.assertEqual(self.next_word(name), reference_words(1, 3)[2])

    def test_a_pickle_with_more_than_states(self):
        rng = random.Random(4)
        other = {"bit_generator": "PCG64", "state": {"state": 1, "inc": 3}}
        saved = pickle.dumps({"red\x1b[31m": rng.getstate(), "other": other, "step": 1})
        Path("p.pt").write_bytes(saved)
        self.assertEqual(self.next_word("p.pt"), rng.getrandbits(32))
        self.assertRegex(self.said, "warning.*'other'.*PCG64")
        self.refused("draw words -n 1 --state p.pt --save p.pt", "would lose")
        self.refused("seed 1 -o p.pt", "would lose")
        self.assertEqual(Path("p.pt").read_bytes(), saved)
        self.call("dump p.pt -o copy.json")
        for line, status in ("inspect", 0), ("diff copy.json", 0), ("audit copy.json", 1):
            self.assertIn("red\\x1b[31m", self.text(f"{line} p.pt", status))
            self.assertNotIn("\x1b", self.text(f"{line} p.pt --json", status))

    def test_inspect(self):
        self.call("draw normal -n 1 --seed 3 --dialect cpython --save s.json")
        self.call("advance s.json --by 1e9 -o s.json")
        facts = self.document("inspect s.json --json")["streams"]["default"]
        self.assertEqual((facts["seed"], facts["words_since_seed"]), ("3", "1000000004"))
        rng = random.Random(3)
        rng.gauss(0, 1)
        self.assertAlmostEqual(facts["spare_normal"], rng.gauss(0, 1), 14)
        for phrase in "format json", "1000000004 words", facts["fingerprint"], "cpython":
            self.assertIn(phrase, self.text("inspect s.json"))
        self.assertIn("not within 1000 words", self.text("inspect s.json --within 1000"))

    def test_split(self):
        self.call("seed 5489 -o s.json")
        self.call("split s.json --count 12 -o c.json")
        self.assertEqual(set(self.document("dump c.json")["streams"]), set(map(str, range(12))))
        self.assertEqual(self.next_word("c.json --stream 0"), reference_words(5489, 1)[0])
        self.assertEqual(self.next_word("c.json --stream 1"), 1297186950)
        self.assertIn("12 streams in 1 file: 0 duplicate", self.text("audit c.json --within 1e6"))
        self.refused("split s.json --count 0", "--count")
        self.call("draw normal -n 1 --seed 1 --dialect numpy --save s.json")
        streams = self.document("split s.json --count 2")["streams"]
        self.assertEqual(["spare_normal" in streams[name] for name in "01"], [True, False])

    def test_diff(self):
        self.call("draw words -n 10 --seed 0 --save a")
        self.call("draw words -n 12 --seed 0 --dialect pytorch --save b")
        self.assertIn("b is 2 words ahead of a\n  guess: ", self.text("diff a b", 1))
        self.assertIn("a is 2 words behind b", self.text("diff b a", 1))
        self.assertEqual(
            self.document("diff b a --json", 1)["streams"]["default"]["distance"], "-2"
        )
        self.assertIn("not within 1 words", self.text("diff a b --within 1", 1))
        self.assertEqual(self.text("diff a a"), "default: identical\n")
        self.refused("diff a missing", "missing")
        self.refused("diff a b --within 2^63", "--within")

    def test_diff_pairs_streams(self):
        self.write_checkpoint("a", {"x": 1, "y": 2})
        self.write_checkpoint("b", {"x": 1, "z": 2})
        self.write_checkpoint("single", {"w": 2})
        self.call("seed 2 -o lone")
        self.assertEqual(self.text("diff a b", 1), "x: identical\ny: only in a\nz: only in b\n")
        stream = self.document("diff a b --json", 1)["streams"]["z"]
        self.assertEqual((stream["distance"], stream["only_in"]), (None, "B"))
        for line in (
            "a b --stream x",
            "a b --stream y --stream z",
            "a lone --stream y",
            "lone single",
        ):
            self.assertRegex(self.text(f"diff {line}"), r"^\w+: identical\n$")

    def test_audit(self):
        for name, seed in enumerate([1, 2, 1, 3]):
            self.call(f"seed {seed} -o rank{name}")
        self.call("advance rank1 --by 1000 -o later")
        Path("cut").write_text(json.dumps(self.document("seed 4"))[:999])
        line = "audit cut rank0 rank1 rank2 rank3 later gone --within 1e6"
        found = self.document(line + " --json", 1)
        self.assertEqual(found["duplicates"], [["rank0", "rank2"]])
        self.assertEqual(
            found["overlaps"], [{"behind": "rank1", "ahead": "later", "words": "1000"}]
        )
        self.assertEqual(list(found["damaged"]), ["cut", "gone"])
        for phrase in "rank0, rank2", "after 1000 words, rank1 repeats later", "damaged: cut":
            self.assertIn(phrase, self.text(line, 1))
        self.call("audit rank0 rank1 rank1 --within 1e6")
        self.call("audit cut", 1)
        self.refused("audit gone", "gone")


if __name__ == "__main__":
    unittest.main()
