"""Rewrites every fixture from the installed peers, or only those of the recorders named.

Each recorder says what it needs. One that fails does not stop the others.
"""

import argparse
import subprocess
import sys
from pathlib import Path

RECORDERS = {
    "containers": [],
    "cpp_texts": [],
    "crops": [],
    "dialects": ["fixtures"],
    "engine": [],
    "jumps": [],
    "other_generators": [],
    "pickles": [],
    "r_files": [],
    "standard": ["fixtures"],
    "states": [],
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: {' '.join(RECORDERS)}")
    names = parser.parse_args().names or list(RECORDERS)
    if unknown := set(names) - set(RECORDERS):
        parser.error(f"unknown {', '.join(sorted(unknown))}; choose from {', '.join(RECORDERS)}")
    failed = []
    for name in names:
        script = Path(__file__).with_name(f"{name}.py")
        print(f"running {script.name}", flush=True)
        if subprocess.run([sys.executable, script, *RECORDERS[name]]).returncode != 0:
            failed.append(name)
    if failed:
        print(f"not recorded: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
