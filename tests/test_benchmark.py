"""The command in docs/performance.md runs and reports every row. No time is asserted."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def titles(text):
    return set(re.findall(r"^\| ([A-Za-z][^|]*) \|", text, re.MULTILINE))


def test_the_benchmark_reports_the_rows_of_the_manual(build_dir):
    page = (ROOT / "docs" / "performance.md").read_text()
    (command,) = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    environment = os.environ | {"PYTHON": sys.executable, "TWISTATE_BUILD": str(build_dir)}
    output = subprocess.check_output(["bash", "-ec", command], cwd=ROOT, env=environment, text=True)
    assert "Words" in titles(output)
    assert titles(output) == titles(page)
    assert "<svg" in (build_dir / "performance.svg").read_text()
