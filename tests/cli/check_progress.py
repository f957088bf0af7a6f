"""Progress on a terminal, and values that reach a command as they were typed."""

import os
import select
import signal
import subprocess
import unittest

from cli_case import CliCase, command, terminal

WIPE = b"\r\x1b[K"


class LongWork(CliCase):
    def read_until(self, screen, wanted):
        shown = b""
        while wanted not in shown:
            self.assertTrue(select.select([screen], [], [], 60)[0], shown)
            shown += os.read(screen, 4096)
        return shown

    def test_a_search_shows_progress_and_obeys_ctrl_c(self):
        self.write_checkpoint("ab.json", {"a": 1, "b": 2})
        self.call("seed 1 -o a.json")
        self.call("seed 2 -o b.json")
        for line in ("diff a.json b.json", "audit ab.json", "audit ab.json -o report.txt"):
            with terminal() as (screen, end):
                with subprocess.Popen(command(line + " --within 2^62"), stderr=end) as child:
                    try:
                        self.assertRegex(self.read_until(screen, b"%"), rb"^\r\x1b\[K\w+: [\d.]+%")
                    finally:
                        child.send_signal(signal.SIGINT)
                self.assertEqual(child.returncode, -signal.SIGINT)
        self.assertEqual(sorted(os.listdir()), ["a.json", "ab.json", "b.json"])

    def test_the_line_is_wiped_before_the_result(self):
        self.call("seed 1 -o a.json")
        self.call("seed 2 -o b.json")
        for bits in range(38, 62, 2):
            line = f"diff a.json b.json --within 2^{bits}"
            with terminal() as (screen, end):
                subprocess.run(command(line), stdout=end, stderr=end)
                os.write(end, b"<end>")
                shown = self.read_until(screen, b"<end>")
            if WIPE in shown:
                break
        result = shown.rsplit(WIPE, 1)[1].replace(b"\r\n", b"\n")
        self.assertEqual(result, self.call(line, 1) + b"<end>")
        self.assertEqual(self.said, "")


class Values(CliCase):
    def test_names_are_taken_as_typed(self):
        for name in ("[x]", "[a,b]", "[]", "[[x]]", "++", "{}", "%%", '"q"', "x\x1f"):
            self.call(f"seed 1 -o '{name}'")
            self.assertEqual(os.listdir(), [name])
            self.call(f"audit '{name}'")
            self.call(f"draw words --state='{name}' -n 1")
            os.remove(name)
        self.refused("seed 1 '[y]'", "[y];")


if __name__ == "__main__":
    unittest.main()
