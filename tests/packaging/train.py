"""A small training run that draws from all three global generators, and prints its losses.

train.py STEPS runs up to that step and saves a checkpoint in the working folder. If it finds one
there, it resumes.
"""

import os
import random
import sys

import numpy as np
import torch
import twistate


def main(steps: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(1)
    np.random.seed(2)
    random.seed(3)
    inputs = torch.randn(50, 8)
    targets = inputs.sum(1, keepdim=True).sin()
    layers = [torch.nn.Linear(8, 32), torch.nn.ReLU(), torch.nn.Dropout(), torch.nn.Linear(32, 1)]
    model = torch.nn.Sequential(*layers)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    options = twistate.BatchOptions(batch_size=16, shuffle=True)
    batches = twistate.BatchIndices(len(inputs), options, twistate.Engine(4))

    start = 0
    if os.path.exists("rng.json"):
        weights = torch.load("weights.pt")
        model.load_state_dict(weights["model"])
        optimizer.load_state_dict(weights["optimizer"])
        checkpoint = twistate.load_checkpoint("rng.json")
        batches.restore(checkpoint.stream("batches"), checkpoint.user["batches"])
        twistate.restore_globals(checkpoint)
        start = checkpoint.user["step"]

    for _ in range(start, steps):
        rows = torch.from_numpy(batches.next())
        # One normal from each library, so that after an odd step each holds a spare.
        noise = 0.1 * (random.gauss(0, 1) + np.random.randn() + torch.randn(()))
        loss = torch.nn.functional.mse_loss(model(inputs[rows] + noise), targets[rows])
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        print(loss.item().hex())

    torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict()}, "weights.pt")
    checkpoint = twistate.capture_globals({"step": steps, "batches": batches.position()})
    checkpoint.streams["batches"] = twistate.snapshot(batches.snapshot())
    twistate.save("rng.json", checkpoint)


if __name__ == "__main__":
    main(int(sys.argv[1]))
