"""Makes and reads traces for the tests."""

import os
import random
import runpy
from pathlib import Path

import numpy as np
import torch
import twistate


def seed_all(seed=1):
    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)


def calls(path):
    rows = [line.split("\t") for line in Path(path).read_text().splitlines()]
    return [row for row in rows if len(row) > 3]


def run(script, code, trace, **names):
    """Runs `code` as that script, under a trace. Returns its variables."""
    Path(script).parent.mkdir(exist_ok=True)
    Path(script).write_text(code)
    names |= {"random": random, "np": np, "torch": torch, "seed_all": seed_all}
    with twistate.trace(trace):
        return runpy.run_path(os.path.abspath(script), names)
