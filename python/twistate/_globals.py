"""The global generators of `random`, `numpy.random` and `torch`, all at once."""

import importlib
import random
import sys
import warnings
from typing import Any

import numpy as np

from twistate._core import fingerprint
from twistate._peers import prepare_restore, snapshot
from twistate._records import Checkpoint, Error, ErrorCode


def _generators() -> dict[str, object]:
    generators: dict[str, object] = {"cpython": random, "numpy": np.random}
    if torch := sys.modules.get("torch"):
        generators["pytorch"] = torch
    return generators


def capture_globals(user: Any = None) -> Checkpoint:
    """The streams `cpython`, `numpy` and, if PyTorch has been imported, `pytorch` (its CPU's)."""
    return Checkpoint({name: snapshot(module) for name, module in _generators().items()}, user)


def restore_globals(checkpoint: Checkpoint) -> None:
    """Restores the streams of capture_globals(): all of them or, after an Error, none."""
    generators = _generators()
    if "pytorch" in checkpoint.streams:
        try:
            generators["pytorch"] = importlib.import_module("torch")
        except ImportError as error:
            message = f"stream 'pytorch' needs PyTorch: {error}"
            raise Error(ErrorCode.unsupported, message) from error
    elif generators.pop("pytorch", None):
        message = "the checkpoint has no stream 'pytorch', so PyTorch's generator is not restored"
        warnings.warn(message, RuntimeWarning, stacklevel=2)

    steps = []
    for name, module in generators.items():
        source = checkpoint.stream(name)
        try:
            steps.append(prepare_restore(module, source))
        except Error as error:
            raise Error(error.code, f"stream '{name}': {error}") from None
    for step in steps:
        step()


def fingerprint_globals() -> dict[str, str]:
    """The fingerprint of each stream of capture_globals(), for a training log."""
    return {name: fingerprint(module) for name, module in _generators().items()}
