"""An engine's text among the other lines of a program's own checkpoint."""

import unittest
from pathlib import Path

from cli_case import CliCase
from model64 import after

RECORDED = Path(__file__).resolve().parent.parent / "fixtures" / "cpp"


class OwnCheckpoints(CliCase):
    def test_the_engines_of_real_programs_are_found(self):
        lines = [line.split() for line in (RECORDED / "expected.txt").read_text().splitlines()]
        for library, form in ("libstdcxx", "libstdc++"), ("libcxx", "std"), ("boost", "std"):
            path = RECORDED / f"{library}_run.txt"
            expected = [line[1:4] for line in lines if line[0] == path.name]
            streams = self.document(f"inspect {path} --json --within 0")["streams"]
            self.assertEqual(len(streams), 5)
            for (name, facts), (bits, *words) in zip(streams.items(), expected, strict=True):
                self.assertEqual(facts["engine"].endswith("_64"), bits == "64")
                line = f"draw words -n 2 --state {path} --stream {name}"
                self.assertEqual(self.text(f"{line} --from {form}").split(), words)
                if self.text(line).split() != words:
                    self.assertRegex(self.said, f"stream '{name}'.*two readings")

    def test_every_command_tells_its_reading_and_leaves_the_file(self):
        old = f"step 1200\nseed 7 {after(7, 624).text()} 312 0 1\nenergy -0.25\n"
        Path("run.txt").write_text(old)
        for line in (
            "inspect run.txt",
            "inspect run.txt --json",
            "dump run.txt",
            "convert run.txt --to std",
            "advance run.txt --by 1 -o later.json",
            "split run.txt --count 2",
            "draw words -n 1 --state run.txt",
            "diff run.txt run.txt",
            "audit run.txt",
        ):
            self.call(line)
            self.assertRegex(self.said, r"run.txt: line 2: .*MT19937-64.*libstdc\+\+.*position")
        self.assertEqual(self.numbers("draw words -n 1 --state later.json"), [after(7, 625)()])
        self.assertIn("1 word ahead", self.text("diff run.txt later.json", 1))
        for line in (
            "advance run.txt --by 1 -o run.txt",
            "draw words -n 1 --state run.txt --save run.txt",
            "draw words -n 1 --state later.json --save run.txt",
            "draw words -n 1 --seed 1 -o run.txt",
            "inspect later.json -o run.txt",
        ):
            self.refused(line, "run.txt")
            self.assertEqual(Path("run.txt").read_text(), old, line)

    def test_from_settles_a_number_with_two_readings(self):
        Path("run.txt").write_text(f"rng {after(7, 312).text()} 100 0.5\n")
        line = "draw words -n 1 --state run.txt"
        self.assertEqual(self.numbers(line), [after(7, 100)()])
        self.assertRegex(self.said, "two readings.*--from")
        for name, drawn in ("libstdc++", 100), ("std", 312):
            self.assertEqual(self.numbers(f"{line} --from {name}"), [after(7, drawn)()])
            self.assertNotIn("two readings", self.said)


if __name__ == "__main__":
    unittest.main()
