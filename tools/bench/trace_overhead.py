"""Prints what twistate.trace costs: the best of several rounds, in CPU time."""

import random
import tempfile
import time
from collections.abc import Callable
from contextlib import nullcontext

import torch
import twistate


def microseconds(work: Callable[[], object], count: int, path: str | None) -> float:
    with twistate.trace(path) if path else nullcontext():
        work()  # reads the source lines, once
        start = time.thread_time()
        for _ in range(count):
            work()
        return (time.thread_time() - start) / count * 1e6


def main() -> None:
    torch.set_num_threads(1)
    layer = torch.nn.TransformerEncoderLayer(64, 4, 256)
    optimizer = torch.optim.AdamW(layer.parameters())

    def step() -> None:
        layer(torch.randn(32, 8, 64)).square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()

    with tempfile.TemporaryDirectory() as folder:
        for name, work, count in [
            ("a call that draws nothing", lambda: None, 50_000),
            ("random.random()", random.random, 5000),
            ("a training step of one small transformer layer", step, 10),
        ]:
            rounds = [
                [microseconds(work, count, path) for path in (None, f"{folder}/a.trace")]
                for _ in range(10)
            ]
            plain, traced = map(min, zip(*rounds, strict=True))
            print(f"{name}: {plain:.2f} us, traced {traced:.2f} us")


if __name__ == "__main__":
    main()
