"""draw, crop and batches: their values, their output and what they save."""

import array
import ast
import math
import os
import random
import resource
import select
import signal
import struct
import subprocess
import time
import unittest
from pathlib import Path

from cli_case import CliCase, command, reference, reference_words, terminal

ENDLESS = "draw words -n 1e18 --seed 1"


class Values(CliCase):
    def test_words_in_every_format(self):
        expected = reference_words(7, 70001)
        self.assertEqual(self.numbers("draw words -n 70001 --seed 7"), expected)
        raw = self.call("draw words -n 70001 --seed 7 --format raw")
        self.assertEqual(array.array("I", raw).tolist(), expected)
        npy = self.call("draw words -n 70001 --seed 7 --format npy")
        self.assertEqual((npy[:10], npy[128:]), (b"\x93NUMPY\x01\x00\x76\x00", raw))
        self.assertEqual(ast.literal_eval(npy[10:128].decode())["shape"], (70001,))
        self.assertEqual(self.call("draw words -n 0 --seed 7"), b"")

    def test_text_is_shortest_and_exact(self):
        rng = reference(3)
        expected = [repr(rng.random()) for _ in range(100)]
        self.assertEqual(self.text("draw uniform -n 1e2 --seed 3").split(), expected)
        line = "draw normal -n 1000 --seed 3 --dtype float32"
        self.assertEqual(
            array.array("f", self.numbers(line, float)).tobytes(), self.call(line + " --format raw")
        )

    def test_native_kinds_have_their_mean_and_range(self):
        for kind, mean, spread, low, high in [
            ("uniform --low -3 --high -1", -2, 0.6, -3, -1),
            ("normal --mean -5 --stddev 0.5", -5, 0.5, -9, -1),
            ("integers --low -4 --high 3", -1, 2, -4, 2),
            ("integers --high 2^64", 2**63, 2**63, 0, 2**64 - 1),
            ("exponential --rate 4", 0.25, 0.25, 0, 9),
            ("bernoulli --p 0.2", 0.2, 0.4, 0, 1),
            ("gamma --shape 2 --scale 3", 6, 4.3, 0, 99),
            ("poisson --mean 7", 7, 2.7, 0, 40),
            ("binomial --trials 10 --p 0.3", 3, 1.5, 0, 10),
            ("choice --weights 0,1,3", 1.75, 0.5, 1, 2),
            ("beta --a 1 --b 3", 0.25, 0.2, 0, 1),
            ("log-uniform --low 1 --high 100", 21.5, 25, 1, 100),
            ("lognormal --mean 1 --stddev 0.5", 3.08, 1.64, 0, 99),
            ("truncated-normal --low 1 --high inf --mean 1 --stddev 2", 2.596, 1.2, 1, 20),
            ("weibull --shape 2 --scale 3", 2.659, 1.4, 0, 20),
            ("chi-squared --degrees 3.5", 3.5, 2.7, 0, 99),
            ("student-t --degrees 10", 0, 1.12, -30, 30),
            ("geometric --p 0.2", 4, 4.5, 0, 99),
            ("negative-binomial --successes 2.5 --p 0.2", 10, 7.1, 0, 199),
            ("sample --population 1e6", 5e5, 3e5, 0, 1e6 - 1),
        ]:
            values = self.numbers(f"draw {kind} -n 10000 --seed 1", float)
            self.assertAlmostEqual(sum(values) / 10000, mean, msg=kind, delta=spread / 25)
            self.assertTrue(low <= min(values) and max(values) <= high, kind)

    def rows(self, line):
        return [[float(x) for x in row.split(" ")] for row in self.text(line).splitlines()]

    def test_rows_have_their_means_and_their_constraint(self):
        for kind, means, total, expected in [
            ("multinomial --trials 8 --weights 1,0,3", [2, 0, 6], sum, 8),
            ("dirichlet --concentrations 1,4", [0.2, 0.8], sum, 1),
            ("on-sphere --dimensions 3", [0, 0, 0], lambda row: math.hypot(*row), 1),
            ("multivariate-normal --mean -3,5 --covariance 1,-1,-1,1", [-3, 5], sum, 2),
        ]:
            rows = self.rows(f"draw {kind} -n 4000 --seed 1")
            self.assertEqual((len(rows), {len(row) for row in rows}), (4000, {len(means)}))
            self.assertLess(max(abs(total(row) - expected) for row in rows), 1e-12, kind)
            for i, mean in enumerate(means):
                self.assertAlmostEqual(sum(r[i] for r in rows) / 4000, mean, msg=kind, delta=0.08)

    def test_rows_are_whole_in_every_format_and_resume(self):
        # Short rows straddle the shares of threads, and long ones outgrow a chunk.
        for count, length in (23001, 3), (3, 40001):
            line = f"draw on-sphere --dimensions {length} --engine mt19937_64"
            rows = self.rows(f"{line} -n {count} --seed 1 --threads 2")
            self.assertEqual({len(row) for row in rows}, {length})
            npy = self.call(f"{line} -n {count} --seed 1 --format npy")
            self.assertEqual(ast.literal_eval(npy[10:128].decode())["shape"], (count, length))
            self.assertTrue(array.array("d", npy[128:]).tolist() == [x for r in rows for x in r])
            self.call(f"{line} -n {count - 1} --seed 1 --format raw --save s.json")
            self.assertTrue(self.rows(f"{line} -n 1 --state s.json") == rows[-1:])

    def test_permutations_count_from_0_in_every_dialect(self):
        for dialect in "native", "pytorch", "numpy", "numpy-generator", "cpython", "r":
            order = self.numbers(f"draw permutation -n 40000 --seed 1 --dialect {dialect}")
            self.assertNotEqual(order, sorted(order))
            self.assertEqual(sorted(order), list(range(40000)))

    def test_known_answers(self):
        line = "draw integers --high 1000 -n 5 --seed 1 --dialect numpy"
        self.assertEqual(self.numbers(line), [37, 235, 908, 72, 767])
        line = "draw sample --population 1000 -n 900 --seed 123 --dialect r"
        self.assertEqual(self.numbers(line)[:3], [414, 462, 178])
        self.assertEqual(self.numbers(line + " --sample-kind rounding")[:3], [287, 787, 408])
        for count, first in (8, 1.5410), (16, -1.1258):
            values = self.numbers(f"draw normal -n {count} --seed 0 --dialect pytorch", float)
            self.assertAlmostEqual(values[0], first, 4)

    def test_pytorchs_halves_and_truncated_normals(self):
        # As PyTorch 2.10 gives them.
        line = "draw normal -n 16 --seed 0 --dialect pytorch --dtype "
        self.assertEqual(self.numbers(line + "bfloat16", float)[0], 1.4609375)
        saved = self.call(line + "float16 --format npy")
        self.assertIn(b"f2'", saved[:128])
        self.assertEqual(struct.unpack("16e", saved[128:])[0], -0.9013671875)
        line = "draw truncated-normal --low -1 --high 4 --mean 2 --stddev 3 -n 2 --seed 0"
        line += " --dialect pytorch --format raw --dtype "
        self.assertEqual(
            struct.unpack("2f", self.call(line + "float32")),
            (1.6296626329421997, 2.8459696769714355),
        )
        self.assertEqual(
            struct.unpack("2e", self.call(line + "float16")), (0.8876953125, 0.5927734375)
        )

    def test_chunks_do_not_show_in_pytorchs_normals(self):
        # Text and raw are drawn in chunks of different sizes, and only text needs two here.
        for count in 32769, 32783, 32784, 32785:
            line = f"draw normal -n {count} --seed 0 --dialect pytorch"
            text = array.array("f", self.numbers(line + " --save a.json", float))
            self.assertEqual(text.tobytes(), self.call(line + " --format raw --save b.json"))
            self.call("diff a.json b.json")

    def test_threads_change_nothing(self):
        for line in "normal -n 1100000 --format raw", "uniform -n 100000":
            alone = self.call(f"draw {line} --seed 1 --save one.json")
            for threads in 0, 3:
                together = self.call(f"draw {line} --seed 1 --threads {threads} --save more.json")
                self.assertTrue(alone == together)
                self.assertEqual(Path("one.json").read_text(), Path("more.json").read_text())

    def test_bad_requests_write_nothing(self):
        for line, phrase in {
            "normal --low 1": "--mean and --stddev",
            "words --p 1": "no parameters",
            "words --dtype float32": "--dtype",
            "gamma": "--shape",
            "gamma --shape 1 --dtype float32": "float64 only",
            "gamma --shape 1 --dialect pytorch": "it has words, uniform",
            "normal --mean 1 --dtype float32 --dialect numpy-generator": "float32",
            "normal --dtype float16": "does not draw normal in float16",
            "normal --dtype bfloat16 --dialect pytorch": "no bfloat16",
            "normal --stddev -1": "stddev",
            "normal --mean nan": "mean",
            "normal --mean 1,5": "1,5",
            "normal --cpu-capability default": "pytorch",
            "exponential --rate 0 --dialect numpy": "--rate",
            "integers --low 3 --high 3": "--low",
            "integers --high 1.5": "whole number",
            "integers --low -1 --high 2^64": "int64",
            "choice --weights 1,,2": "--weights",
            "choice --weights 0,0": "weight",
            "sample --population 2": "2",
            "on-sphere --dimensions 2 --dialect numpy": "has no on-sphere",
            "laplace": "has no laplace",
            "triangular --low 0 --high 1 --dialect numpy": "needs --mode",
            "triangular --low 0 --mode 2 --high 1 --dialect numpy": "mode is 2",
            "weibull --shape 1 --scale -1 --dialect numpy": "--scale",
            "multinomial --trials 3 --weights 0,0 --dialect numpy": "--weights",
            "multinomial --trials 3 --weights 1e308,1e308 --dialect numpy": "--weights",
            "multinomial --trials 3 --weights 2,-1 --dialect numpy": "pvals[0]",
            "truncated-normal --low 2 --high 1": "low",
            "on-sphere --dimensions 0": "--dimensions",
            "on-sphere --dimensions 2^62": "memory",
            "dirichlet --concentrations 1,-1": "concentrations",
            "multivariate-normal --mean 0,0 --covariance 1,2,2,1": "covariance",
            "multivariate-normal --mean 0,0 --covariance 1": "covariance",
            "words --threads -1": "--threads",
            "words --state x.json": "--seed or --state",
            "words --stream x": "--state",
            "dice": "binomial",
        }.items():
            self.refused(f"draw {line} -n 3 --seed 1 --format npy --save s.json", phrase)
        self.refused("draw words -n 3", "--seed or --state")
        self.refused("draw words -n -1 --seed 1", "-1")
        self.refused("draw normal -n 0 --stddev -1 --seed 1 -o out", "stddev")
        self.refused("draw permutation -n 2^63 --seed 1", "memory")
        self.assertEqual(os.listdir(), [])


class Delivery(CliCase):
    def start(self, line, **options):
        process = subprocess.Popen(command(line), **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def close_early(self, line):
        process = self.start(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        process.stdout.read(100)
        process.stdout.close()
        return process.wait(60), process.stderr.read().decode()

    def test_saving_resumes_with_the_spare_normal(self):
        rng = random.Random(31)
        values = self.numbers("draw normal -n 3 --seed 31 --dialect cpython --save s.json", float)
        self.refused("draw words -n 1 --state s.json --dialect r --save t.json", "spare normal")
        values += self.numbers("draw normal -n 2 --state s.json --save s.json", float)
        self.assertEqual(self.numbers("draw words -n 1 --state s.json --save s.json")[1:], [])
        values += self.numbers("draw normal -n 1 --state s.json", float)
        for value in values:
            self.assertAlmostEqual(value, rng.gauss(0, 1), 14)

    def test_a_closed_pipe_ends_quietly(self):
        for output in "", " -o /dev/stdout":
            self.assertEqual(self.close_early(ENDLESS + output), (0, ""))

    def test_nothing_is_saved_unless_every_value_arrived(self):
        status, said = self.close_early(ENDLESS + " --save s.json")
        self.assertEqual(status, 2)
        self.assertIn("not saved", said)
        if os.path.exists("/dev/full"):
            with open("/dev/full", "wb") as full:
                self.refused("draw words -n 1 --seed 1 --save s.json", "space", stdout=full)
        self.refused("draw words -n 1 --seed 1 --save missing/s.json", "missing/s.json")
        self.refused("draw normal -n 1 --seed 1 --dialect numpy -o v --save s --to std", "spare")
        self.assertEqual(os.listdir(), [])

    def test_a_failed_write_leaves_the_old_file(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000))

        Path("out").write_text("old")
        self.refused(ENDLESS + " -o out --save s.json", "out", preexec_fn=limit_file_size)
        self.assertEqual((os.listdir(), Path("out").read_text()), (["out"], "old"))

    def test_an_interrupt_leaves_no_file(self):
        process = self.start(ENDLESS + " -o /dev/null --save s.json")
        deadline = time.monotonic() + 10
        while not os.listdir() and time.monotonic() < deadline:
            time.sleep(0.01)
        process.terminate()
        self.assertEqual((process.wait(60), os.listdir()), (-signal.SIGTERM, []))

    def test_a_terminal_gets_progress_but_no_binary(self):
        with terminal() as (screen, device):
            self.refused("draw words -n 1 --seed 1 --format raw", "terminal", stdout=device)
            self.refused("seed 1 --to gsl -o /dev/stdout", "terminal", stdout=device)
            self.start(ENDLESS + " --format raw -o /dev/null", stderr=device)
            self.assertTrue(select.select([screen], [], [], 60)[0])
            self.assertIn(b"% of", os.read(screen, 1000))


class CropsAndBatches(CliCase):
    def test_crops_obey_their_options_and_resume(self):
        line = "crop --height 480 --width 640 --box 0,0,1,1 --area-range 0.2,0.3 "
        line += "--aspect-ratio-range 1,1 "
        crops = self.document(line + "-n 20 --seed 0 --json")
        for crop in crops:
            self.assertEqual(crop["height"], crop["width"])
            self.assertTrue(0.2 <= crop["height"] ** 2 / (480 * 640) <= 0.3)
        resumed = self.numbers(line + "-n 7 --seed 0 --save s.json")
        resumed += self.numbers(line + "-n 13 --state s.json")
        self.assertEqual(resumed, [c[key] for c in crops for key in ("y", "x", "height", "width")])

    def test_crop_seeds_fallbacks_and_errors(self):
        line = "crop --height 100 --width 100 --use-image-if-no-bounding-boxes -n 5 "
        crops = self.call(line + "--seed 0 --seed2 0")
        self.assertEqual(crops, self.call(line + f"--seed {self.said.split()[-1]} --seed2 0"))
        impossible = line + "--seed 1 --min-object-covered 1 --area-range 0.1,0.2 --max-attempts 3"
        self.assertEqual(self.numbers(impossible), [0, 0, 100, 100] * 5)
        self.assertIn("5 of 5 crops fell back", self.said)
        self.refused("crop --height 9 --width 9 --seed 1", "--box")
        self.refused("crop --height 9 --width 9 --seed 1 --box 0,0,1", "4 numbers")
        self.refused("crop --height 0 --width 9 --seed 1 --box 0,0,1,1 --json", "height")

    def test_batches_in_order(self):
        line = "batches --samples 5 --batch-size 2"
        self.assertEqual(self.text(line), "0 1\n2 3\n4\n")
        self.assertEqual(self.text(line + " --last-batch drop --epochs 2"), "0 1\n2 3\n" * 2)
        self.assertEqual(self.text(line + " --last-batch wrap"), "0 1\n2 3\n4 0\n")
        self.assertEqual(self.text(line + " --rank 1 --world-size 2 -n 1"), "2 3\n")
        self.refused(line + " --shuffle", "--seed")
        self.refused(line + " -n 1 --epochs 1", "either")
        self.refused("batches --samples 5 --batch-size 0", "batch_size")
        self.refused("batches --samples 0 --batch-size 1", "sample")

    def test_batches_resume_mid_epoch(self):
        line = "batches --samples 10 --batch-size 3 --shuffle "
        unbroken = self.text(line + "--seed 5 --epochs 3")
        resumed = self.text(line + "--seed 5 -n 5 --save s.json")
        self.refused("batches --state s.json --batch-size 4", "s.json", "batch_size")
        resumed += self.text("batches --state s.json --save s.json")
        self.assertEqual(resumed + self.text(line + "--state s.json"), unbroken)

    def test_each_stream_of_a_checkpoint_has_its_own_batches(self):
        self.write_checkpoint("c.json", {"a": 1, "b": 2}, {"step": 7})
        line = "batches --samples 9 --batch-size 3 --shuffle "
        state = "--state c.json --save c.json -n 1 --stream "
        order = [self.text(line + state + name) for name in "abab"]
        self.assertEqual(order[0] + order[2], self.text(line + "--seed 1 -n 2"))
        self.assertEqual(order[1] + order[3], self.text(line + "--seed 2 -n 2"))
        self.assertEqual(self.document("dump c.json")["user"]["step"], 7)


if __name__ == "__main__":
    unittest.main()
