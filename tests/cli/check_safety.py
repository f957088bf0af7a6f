"""No command destroys a file, calls different files identical, or aborts."""

import itertools
import json
import os
import pickle
import random
import resource
import subprocess
import unittest
from pathlib import Path

from cli_case import WIDE, CliCase, command, reference, reference_words
from model64 import Model64, after

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
ENGINES = "", WIDE
HAVE_ZIP = os.environ["TWISTATE_HAVE_ZIP"] == "1"


def fixture(name):
    return (FIXTURES / name).read_bytes()


def precious_files():
    """Each holds something that no state file could bring back."""
    state = reference(1).getstate()
    words = " ".join(map(str, state[1]))
    wide = after(1, 624).text()
    return [
        json.dumps({"step": 1200, "rng": state}).encode(),
        json.dumps({"step": 1200, "rng": state}).encode("utf-16"),
        f"step 1: {state}\n".encode(),
        f"step 1200\nseed {words} 0.5\nenergy -0.25\n".encode(),
        f"step 1200\nseed 1 {wide} 312 0.5\nenergy -0.25\n".encode(),
        f"{wide} 312\n{wide} 312\n".encode(),
        f"{wide}\n{words}\n".encode(),
        "".join(f"{i},{word},run\n" for i, word in enumerate(state[1])).encode(),
        pickle.dumps({"weights": [0.5] * 9}),
        pickle.dumps({"step": 7, "rng": state}, 0),
        pickle.dumps(state) + pickle.dumps({"step": 7}),
        pickle.dumps({"step": 7, "rng": state})[:-20],
        b'\x30\0\0\0\0\0\0\0{"w":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}\7',
        b"\x89HDF\r\n\x1a\n" + bytes(100),
        fixture("format-v1/portable.bin") * 2,
        fixture("pickle/legacy.pt"),
        fixture("pickle/legacy.pt") * 2,
        fixture("pickle/checkpoint.pt"),
        fixture("pickle/rng_state.pth"),
        fixture("pickle/tensor.pt") + fixture("pickle/checkpoint.pt"),
        fixture("pickle/tensor.pt") + b"notes",
    ]


class Safety(CliCase):
    def writing_lines(self, target, stream, to, engine=""):
        sources = [f"--seed 5 {engine}", "--state s.json", f"--state {target} {stream}"]
        lines = [f"seed 5 {engine} {to} -o {target}"]
        for source in "s.json", f"{target} {stream}":
            lines += [
                f"dump {source} -o {target}",
                f"convert {source} {to or '--to json'} -o {target}",
                f"advance {source} --by 3 {to} -o {target}",
                f"split {source} --count 2 -o {target}",
            ]
        for source in sources:
            lines.append(f"draw words -n 2 {source} {to} --save {target}")
            if not engine:
                lines += [
                    f"crop --height 9 --width 9 --box 0,0,1,1 {source} {to} --save {target}",
                    f"batches --samples 4 --batch-size 2 --shuffle {source} --save {target}",
                ]
        return lines

    def run_quietly(self, line):
        return subprocess.run(command(line), capture_output=True, timeout=300)

    def test_no_writing_command_loses_a_precious_file(self):
        choose = random.Random(12).choice
        formats = {e: [""] * 5 + [f"--to {name}" for name in self.formats(e)] for e in ENGINES}
        for old, engine in itertools.product(precious_files(), ENGINES):
            self.call(f"seed 1 {engine} -o s.json")
            target = Path(choose(["t.json", "t.pt", "t.ckpt", "t"]))
            target.write_bytes(old)
            report = self.run_quietly(f"inspect {target} --json --within 0").stdout
            stream = f"--stream {choose(list(json.loads(report)['streams']))}" if report else ""
            for line in self.writing_lines(target, stream, choose(formats[engine]), engine):
                self.refused(line, str(target))
                self.assertEqual(target.read_bytes(), old, line)
            self.call(f"seed 5 -o {target} --to json --allow-loss")
            self.assertEqual(self.text(f"dump {target}"), self.text("seed 5"))

    def test_a_state_of_either_engine_is_replaced(self):
        for held, engine in itertools.product(ENGINES, ENGINES):
            self.call(f"seed 1 {engine} -o s.json")
            for name in self.formats(held):
                old = self.call(f"seed 2 {held} --to {name}")
                for line in self.writing_lines("t", "", "", engine):
                    Path("t").write_bytes(old)
                    is_wide = held or name != "json"
                    if "--state t" not in line or line.startswith("draw") or not is_wide:
                        self.call(line)

    def test_a_checkpoint_loses_nothing_to_an_update(self):
        # User data alone would make a format that cannot hold it refuse.
        cases = [("", {"step": 9}), ("", None), ("--to std", None), ("--to pt", None)]
        for a, b, (to, user) in itertools.product(ENGINES, ENGINES, cases):
            self.call(f"seed 1 {a} -o s.json")
            self.write_checkpoint("t", {"a": f"1 {a}", "b": f"2 {b}"}, user)
            old, kept, updates = Path("t").read_bytes(), self.document(f"seed 2 {b}"), 0
            for line in self.writing_lines("t", "--stream a", to, a):
                Path("t").write_bytes(old)
                if self.run_quietly(line).returncode != 0:
                    self.assertEqual(Path("t").read_bytes(), old, line)
                elif "--save" in line or " t --stream" in line:
                    new = self.document("dump t")
                    self.assertEqual((new.get("user") or {}).get("step"), user and 9, line)
                    self.assertEqual(new["streams"]["b"]["state"], kept["state"], line)
                    updates += 1
            self.assertTrue(to or updates >= 2)

    def test_states_that_are_no_streams_are_compared(self):
        self.call("seed 1 -o s.json")
        streams = {"a": json.loads(Path("s.json").read_text())}
        words = [random.Random(seed).getstate()[1] for seed in (1, 2)]
        cpu = fixture("states/pytorch_spare.bin")

        def beside(rng):
            return json.dumps({"streams": streams, "user": {"rng": rng}}).encode()

        def gathered(gpu):
            return pickle.dumps({"py": (3, words[0], None), "all": (cpu + gpu * 16) * 2})

        r_words = [word >> 1 for word in words[0][:624]]
        for first, second in (
            (beside(words[0]), beside(words[1])),
            (beside([10403, 624, *r_words]), beside([403, 624, *r_words])),
            (gathered(b"\0"), gathered(b"\1")),
        ):
            Path("a").write_bytes(first)
            Path("b").write_bytes(second)
            for other, status in ("a", 0), ("b", 1):
                result = subprocess.run(
                    command(f"diff a {other}"), capture_output=True, check=False
                )
                self.assertEqual(result.returncode, status, result)

    def test_a_result_replaces_only_a_result(self):
        self.call("seed 1 -o s.json")
        for line in (
            "draw words -n 624 --seed 1",
            f"draw words -n 999 --seed 1 {WIDE}",
            "inspect s.json --json",
            "diff s.json s.json",
        ):
            for old in (
                precious_files()[0],
                *precious_files()[3:7],
                self.call("split - --count 2", input=self.call(f"seed 1 {WIDE}")),
                fixture("pickle/legacy.pt"),
                fixture("format-v1/checkpoint.json"),
                fixture("format-v1/checkpoint.json")[:-99],
                fixture("format-v1/checkpoint.json").replace(b'"version": 1', b'"version": 99'),
                fixture("format-v1/portable.bin") * 2 + b"cut",
                fixture("trace-v1/resumed.trace"),
                b"\x89HDF\r\n\x1a\n" + bytes(100),
                pickle.dumps({"w": [0.5], "py": (3, (*range(1, 625), 999), None)}),
            ):
                Path("t").write_bytes(old)
                self.refused(f"{line} -o t", "would take its place")
                self.assertEqual(Path("t").read_bytes(), old)
            for _ in range(2):
                self.call(f"{line} -o result")

    def test_a_file_that_is_reached_by_way_of_dev_is_guarded(self):
        # As those in /dev/shm are. The shell's own file is only appended to.
        Path("t").write_bytes(old := fixture("pickle/legacy.pt"))
        line = "draw words -n 1 --seed 5489 -o"
        self.refused(f"{line} /dev/..{os.getcwd()}/t", "would take its place")
        self.refused(f"{line} /dev/fd/../cwd/t", "would take its place")
        with open("t", "ab") as appended:
            for path in "/dev/stdout", "/dev/fd/1":
                self.call(f"{line} {path}", stdout=appended)
        self.assertEqual(Path("t").read_bytes(), old + b"3499211612\n" * 2)

    def test_a_changed_state_is_never_identical(self):
        choose = random.Random(14).choice
        for engine, name in [(e, name) for e in ENGINES for name in self.formats(e)]:
            for distance in 1, 312, 624, choose(range(10**6)) + 1:
                self.call(f"draw words -n 700 --seed 3 {engine} --save s.json")
                self.call(f"convert s.json --to {name} -o a")
                self.call(f"advance s.json --by {distance} --to {name} -o b")
                found = self.document("diff a b --json", 1)
                self.assertEqual(found["streams"]["default"]["distance"], str(distance))

    def test_a_changed_word_of_a_recorded_file_is_never_identical(self):
        choose = random.Random(15).choice
        changed = 0
        for path in [
            p for f in ("format-v1", "pickle", "states") for p in sorted(FIXTURES.glob(f"{f}/*"))
        ]:
            old = path.read_bytes()
            dumped = self.run_quietly(f"dump {path}").stdout
            document = json.loads(dumped or "{}")
            for state in document.get("streams", {"": document} if dumped else {}).values():
                word = choose([word for word in state["state"][1:] if 10**9 < word < 2**31 - 1])
                for spell in (lambda n: str(n).encode(), lambda n: n.to_bytes(4, "little")):
                    if spell(word) in old:
                        Path("new").write_bytes(old.replace(spell(word), spell(word + 1)))
                        done = self.run_quietly(f"diff {path} new --within 1000")
                        self.assertIn(done.returncode, (1, 2), path)
                        changed += 1
        self.assertGreater(changed, 50)

    def test_concurrent_updates_all_land(self):
        self.write_checkpoint("c.json", {str(k): f"{k} {ENGINES[k % 2]}" for k in range(200)})
        lines = [f"draw words -n 1 --state c.json --stream {k} --save c.json" for k in range(4)]
        lines += ["advance ./c.json --stream 0 --by 1 -o c.json"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        running = [subprocess.Popen(command(line), **quiet) for line in lines * 5]
        self.assertEqual({process.wait() for process in running}, {0})
        for k, drawn in enumerate([10, 5, 5, 5, 0]):
            word = self.numbers(f"draw words -n 1 --state c.json --stream {k}")
            words = Model64(k).words(drawn + 1) if k % 2 else reference_words(k, drawn + 1)
            self.assertEqual(word, words[-1:])

    def test_json_under_a_binary_name_brings_a_warning(self):
        Path("x.pkl").write_bytes(pickle.dumps(reference(1).getstate()))
        for name in "new.pkl", "new.ckpt", "new.bin", "new.safetensors":
            self.call(f"advance x.pkl --by 1 -o {name}")
            self.assertRegex(self.said, f"warning: {name}.*--to")
        self.call("dump x.pkl -o new.pt")
        self.assertRegex(self.said, "warning: new.pt gets JSON")
        for options in "-o new.json", "--to json -o new.pkl":
            self.call(f"advance x.pkl --by 1 {options}")
            self.assertEqual(self.said, "")

    def test_long_numbers_in_user_data_keep_their_digits(self):
        self.write_checkpoint("c.json", {"a": 1}, {"entropy": 2**127 + 1, "text": "42"})
        self.call("advance c.json --by 1 -o c.json")
        self.assertEqual(
            self.document("dump c.json")["user"], {"entropy": 2**127 + 1, "text": "42"}
        )
        self.refused("batches --samples 4 --batch-size 2 --state c.json --save c.json", "round")

    def test_a_checkpoint_with_a_misspelt_format_key_is_damaged(self):
        self.write_checkpoint("c.json", {"a": 1}, {"step": 1})
        Path("bad").write_text(self.text("dump c.json").replace('"format"', '"formbt"', 1))
        self.refused("inspect bad", "damaged", "'format'", "'formbt'")

    def test_a_trace_is_not_taken_for_a_state(self):
        self.refused(f"inspect {FIXTURES}/trace-v1/resumed.trace", "it is a trace", "diff")

    def test_an_unrecorded_seed_is_told_from_zero(self):
        for line, known in ("seed 0", True), ("seed 7 --to gsl", False):
            facts = self.document("inspect - --json", input=self.call(line))["streams"]["default"]
            self.assertEqual((facts["seed"], facts["seed_known"]), ("0", known))

    @unittest.skipIf(os.environ["TWISTATE_SANITIZED"] == "1", "sanitizers reserve much memory")
    def test_running_out_of_memory_is_an_error(self):
        def capped(line, kilobytes):
            def cap():
                resource.setrlimit(resource.RLIMIT_AS, (kilobytes << 10,) * 2)

            return subprocess.run(command(line), capture_output=True, preexec_fn=cap)

        self.write_checkpoint("user.json", {"a": 1}, [{"k": [i, "x"]} for i in range(40_000)])
        self.call("seed 1 -o s.json")
        self.call("split s.json --count 3000 -o many.json")
        Path("many.pkl").write_bytes(pickle.dumps([reference(k).getstate() for k in range(1000)]))
        Path("wide.txt").write_text(Path("user.json").read_text(), "utf-16")
        lines = ["inspect many.json", "dump many.pkl", "dump user.json", "dump wide.txt"]
        if HAVE_ZIP:
            self.call("convert many.json --to pt -o many.pt")
            lines += ["inspect many.pt", "convert many.json --to pt"]
        least = next(k for k in range(4000, 10**6, 500) if capped("dump s.json", k).returncode == 0)
        for line in lines:
            for failures, kilobytes in enumerate(range(least + 500, least + 200_000, 1100)):
                done = capped(line, kilobytes)
                if done.returncode == 0:
                    self.assertGreater(failures, 0, line)
                    break
                said = done.returncode, done.stderr
                self.assertEqual(said, (2, b"twistate: error: out of memory\n"), (line, kilobytes))
            else:
                self.fail(f"{line} never had enough")


if __name__ == "__main__":
    unittest.main()
