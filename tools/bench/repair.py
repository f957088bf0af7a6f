"""Times `twistate advance --in-place` on a large torch.save file, beside copies of that file."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_checkpoint(path: Path, megabytes: int) -> None:
    import numpy as np
    import torch

    weights = {f"layer{i}": torch.full((500_000,), float(i)) for i in range(megabytes // 2)}
    rng = {
        "python": random.getstate(),
        "numpy": np.random.get_state(),
        "cpu": torch.get_rng_state(),
    }
    torch.save({"weights": weights, "rng": rng}, path)


def measure(*command: str | Path) -> tuple[float, float]:
    """Seconds, and megabytes of memory at the peak."""
    os.sync()
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--twistate", default="build/tools/cli/twistate")
    parser.add_argument("--folder", default=".", help="needs room for twice the file")
    parser.add_argument("--megabytes", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        return write_checkpoint(options.write, options.megabytes)

    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        file, copy = Path(folder, "run.pt"), Path(folder, "copy.pt")
        # In a process of its own, since a child's peak of memory starts at its parent's size.
        subprocess.run([sys.executable, *sys.argv, "--write", file], check=True)
        commands: dict[str, list[str | Path]] = {
            "cp": ["cp", "--reflink=never", file, copy],
            "cp, then sync": ["sh", "-c", 'cp --reflink=never "$0" "$1" && sync "$1"', file, copy],
        }
        for stream in ("rng/cpu", "rng/numpy"):
            arguments = ["--stream", stream, "--by", "1000", "--in-place"]
            commands[f"repair of {stream}"] = [options.twistate, "advance", file, *arguments]
        runs: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
        for _ in range(options.rounds):
            for name, command in commands.items():
                runs[name].append(measure(*command))
                copy.unlink(missing_ok=True)
    for name, results in runs.items():
        seconds, memory = zip(*results, strict=True)
        print(f"{name:20} {min(seconds):6.2f} s at best, at most {max(memory):.0f} MB")


if __name__ == "__main__":
    main()
