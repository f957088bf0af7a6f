"""Runs guide-diverged.md with the real Trainer, Accelerate and Lightning; see tools/check_training.

A Python block that begins with a file's name is saved under it. Each line of a text block must be
in what the block before it printed.
"""

import re

from test_docs import BLOCK, ROOT, Page


def test_the_guide(tmp_path, build_dir):
    page = Page(tmp_path, build_dir)
    page.environment |= {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    for _, language, code in BLOCK.findall((ROOT / "docs" / "guide-diverged.md").read_text()):
        print(code)
        if name := re.match(r"# (\w+\.py)\n", code):
            page.write(name[1], code)
        elif language == "text":
            printed = (tmp_path / "printed").read_text()
            assert [line for line in code.splitlines() if line not in printed] == [], printed
        else:
            page.run(language, f"exec >printed\n{code}" if language == "sh" else code)
