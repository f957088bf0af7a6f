"""Writes tests/fixtures/containers, the fuzzers' first inputs, with the real libraries."""

import json
import random
from pathlib import Path

import joblib
import numpy as np
import safetensors.numpy

FOLDER = Path(__file__).resolve().parents[2] / "tests" / "fixtures" / "containers"


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    state = np.random.RandomState(1).get_state()
    _, key, pos, has_gauss, gauss = state
    boxed = np.array(state, object)
    text = json.dumps(random.Random(2).getstate())
    record = [("key", ">u4", 624), ("pos", "i2"), ("has_gauss", "?"), ("gauss", "f8")]
    np.save(FOLDER / "object.npy", boxed)
    np.save(FOLDER / "records.npy", np.array([(key, pos, has_gauss, gauss)] * 2, record))
    np.save(FOLDER / "string.npy", np.array(text[:400]))
    np.savez_compressed(FOLDER / "tuple.npz", *state)
    joblib.dump({"rng": state, "boxed": boxed, "names": np.array(["a"])}, FOLDER / "plain.joblib")
    tensors = {"rng.key": np.array(key), "rng.pos": np.array(pos), "w": np.ones((2, 3), "f4")}
    safetensors.numpy.save_file(tensors, FOLDER / "model.safetensors", {"python": text})
    versions = {module.__name__: module.__version__ for module in (np, joblib, safetensors)}
    (FOLDER / "versions.json").write_text(json.dumps(versions) + "\n")


if __name__ == "__main__":
    main()
