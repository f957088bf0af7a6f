"""The global generators of `random`, `numpy.random` and `torch`, all at once."""

import importlib
import random
import sys
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from twistate._core import fingerprint
from twistate._peers import prepare_restore, snapshot
from twistate._records import Checkpoint, Contents, Error, ErrorCode

# The three streams' names: ours, Hugging Face's Trainer's, Accelerate's, and the libraries' own.
_SPELLINGS = (
    ("cpython", "numpy", "pytorch"),
    ("python", "numpy", "cpu"),
    ("random_state", "numpy_random_seed", "torch_manual_seed"),
    ("python", "numpy", "torch"),
)


def _generators() -> dict[str, object]:
    generators: dict[str, object] = {"cpython": random, "numpy": np.random}
    if torch := sys.modules.get("torch"):
        generators["pytorch"] = torch
    return generators


def capture_globals(user: Any = None) -> Checkpoint:
    """The streams `cpython`, `numpy` and, if PyTorch has been imported, `pytorch` (its CPU's)."""
    return Checkpoint({name: snapshot(module) for name, module in _generators().items()}, user)


def restore_globals(checkpoint: Checkpoint | Contents | Mapping[str, Any]) -> None:
    """Restores the global generators: all of them or, after an Error, none.

    Takes the streams of capture_globals(), those that Trainer or Accelerate saves, or `python`,
    `numpy` and `torch`, as loaded by twistate or by torch.load. A GPU's generator is not restored.
    """
    if isinstance(checkpoint, Mapping):
        streams, others = dict(checkpoint), list(checkpoint)
    elif isinstance(checkpoint, Checkpoint | Contents):
        file = checkpoint if isinstance(checkpoint, Contents) else checkpoint._file
        streams, others = checkpoint.streams, list(file.others)
    else:
        kind = type(checkpoint).__name__
        raise TypeError(f"expected a Checkpoint or a dictionary of states, not {kind}")
    likeliest = max(_SPELLINGS, key=lambda names: len(streams.keys() & names))
    spelling = _SPELLINGS[0] if "cpython" in streams else likeliest  # the rest are the user's own
    names = dict(zip(_SPELLINGS[0], spelling, strict=True))

    generators = _generators()
    lacks_pytorch = names["pytorch"] not in streams and generators.pop("pytorch", None)
    if names["pytorch"] in streams:
        try:
            generators["pytorch"] = importlib.import_module("torch")
        except ImportError as error:
            message = f"stream '{names['pytorch']}' needs PyTorch: {error}"
            raise Error(ErrorCode.unsupported, message) from error

    steps = []
    for name, module in generators.items():
        if names[name] not in streams:
            held = ", ".join(map(str, streams)) or "none"
            raise Error(ErrorCode.not_found, f"no stream '{names[name]}'; there are: {held}")
        try:
            steps.append(prepare_restore(module, streams[names[name]]))
        except Error as error:
            raise Error(error.code, f"stream '{names[name]}': {error}") from None
    if lacks_pytorch:
        message = f"the checkpoint has no stream '{names['pytorch']}', so PyTorch's is not restored"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    if spelling != _SPELLINGS[0] and (left := [n for n in others if n not in (*spelling, "step")]):
        message = f"only the CPU's generators are restored, not {', '.join(map(str, left))}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    for step in steps:
        step()


def fingerprint_globals() -> dict[str, str]:
    """The fingerprint of each stream of capture_globals(), for a training log."""
    return {name: fingerprint(module) for name, module in _generators().items()}
