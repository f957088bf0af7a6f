"""Compares trunc_normal_ with several builds of PyTorch. Exits 1 if it differs where they agree.

Run it in a Python with twistate and a PyTorch with MKL, and name a Python whose PyTorch has none.
"""

import argparse
import math
import os
import subprocess
import sys
from typing import Any

import numpy as np

SEED = 1
CASES = [  # mean, std, a, b
    (0.0, 1.0, -2.0, 2.0),
    (0.0, 0.02, -2.0, 2.0),
    (0.0, 1 / math.sqrt(2), -math.inf, math.inf),  # erfinv alone
    (0.3, 1.7, 0.1, 0.6),
    (0.0, 1.0, 3.0, math.inf),
    (0.0, 1.0, -math.inf, -5.0),
    (0.0, 1.0, 7.0, 9.0),
]


def draw(generator: Any, fill: Any, outs: list[Any]) -> Any:
    for out, case in zip(outs, CASES, strict=True):
        fill(generator, out, *case)
    return np.concatenate([np.asarray(out) for out in outs])


def write_peer(dtype: str, values: int) -> None:
    import torch

    outs = [torch.empty(values, dtype=getattr(torch, dtype)) for _ in CASES]
    torch.manual_seed(SEED)
    drawn = draw(None, lambda _, *arguments: torch.nn.init.trunc_normal_(*arguments), outs)
    sys.stdout.buffer.write(drawn.tobytes())


def compare(
    builds: dict[str, tuple[str, dict[str, str]]], capability: str, dtype: str, values: int
) -> bool:
    from twistate.pytorch import Generator

    generator = Generator(SEED, "avx2" if capability == "avx2" else "default")
    ours = draw(generator, Generator.trunc_normal_, [np.empty(values, dtype) for _ in CASES])
    theirs = []
    for name, (python, environment) in builds.items():
        command = [python, "-Wignore", __file__, python, f"--values={values}", f"--write={dtype}"]
        environment = os.environ | environment | {"ATEN_CPU_CAPABILITY": capability}
        theirs.append(np.frombuffer(subprocess.check_output(command, env=environment), dtype))
        shares = (theirs[-1] != ours).reshape(len(CASES), -1).mean(axis=1)
        print(f"{dtype} {name:14} differs in", *(f"{share:7.3%}" for share in shares))
    agreed = np.equal(theirs, theirs[0]).all(axis=0)
    wrong = np.count_nonzero(agreed & (ours != theirs[0]))
    print(f"{dtype}, {capability}: all agree on {agreed.sum():,} values; we differ in {wrong}")
    return not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="has a PyTorch without MKL")
    parser.add_argument("--values", type=int, default=1_000_000, help="for each case")
    parser.add_argument("--write", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        write_peer(options.write, options.values)
        return 0
    builds = {
        "MKL, this CPU": (sys.executable, {}),
        "MKL, AVX2": (sys.executable, {"MKL_ENABLE_INSTRUCTIONS": "AVX2"}),
        "MKL, any CPU": (sys.executable, {"MKL_CBWR": "COMPATIBLE"}),
        "no MKL": (options.python, {}),
    }
    results = [
        compare(builds, capability, dtype, options.values)
        for capability in ("avx2", "default")
        for dtype in ("float32", "float64")
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
