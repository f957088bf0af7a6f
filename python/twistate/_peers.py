"""The generators and state objects of PyTorch, NumPy and `random`, to and from snapshots.

The library's own codecs do the reading and writing, so the checks are those made on files.
"""

from __future__ import annotations

import json
import random
import sys
from collections.abc import Callable
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from twistate import _core
from twistate._checkpoints import encode
from twistate._core import Snapshot, State
from twistate._core.cpython import Random
from twistate._core.numpy import Generator, RandomState
from twistate._core.pytorch import Generator as PytorchGenerator
from twistate._core.r import Generator as RGenerator
from twistate._records import Error, ErrorCode
from twistate._types import Format, Source

if TYPE_CHECKING:
    import torch

_OWN = (
    _core.Engine,
    _core.CropSampler,
    PytorchGenerator,
    RandomState,
    Generator,
    Random,
    RGenerator,
)


def _is_torch(value: object, name: str) -> bool:
    # Nothing can be PyTorch's unless PyTorch has been imported.
    return isinstance(value, getattr(sys.modules.get("torch"), name, ()))


def is_tensor(value: object) -> bool:
    return _is_torch(value, "Tensor")


def mark_written(tensor: torch.Tensor) -> None:
    """Tells autograd, which cannot see a write through NumPy, that a saved value is stale."""
    if not tensor.is_inference():
        sys.modules["torch"].autograd.graph.increment_version(tensor)


def take_rows(array: Any, rows: Any) -> Any:
    """array[rows], in steps between which Ctrl-C is heard."""
    step = 1 << 20
    if len(rows) <= step:
        return array[rows]
    taken = np.empty_like(array)
    for first in range(0, len(rows), step):
        taken[first : first + step] = array[rows[first : first + step]]
    return taken


def is_key(value: object) -> bool:
    """True for a list of integers, as NumPy seeds from. An array of bytes is PyTorch's state."""
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "iu" and value.dtype != np.uint8
    return isinstance(value, list | tuple | range) and all(isinstance(v, Integral) for v in value)


def to_pytorch(source: Source, *, allow_loss: bool = False) -> torch.Tensor:
    """The tensor for torch.set_rng_state(). Imports PyTorch."""
    data = encode(snapshot(source), format="pytorch", allow_loss=allow_loss)
    import torch

    return torch.frombuffer(bytearray(data), dtype=torch.uint8).clone()


def to_numpy(source: Source, *, allow_loss: bool = False) -> Any:
    """The dictionary for numpy.random.set_state() and MT19937.state."""
    state = json.loads(encode(snapshot(source), format="numpy", allow_loss=allow_loss))
    state["state"]["key"] = np.array(state["state"]["key"], np.uint32)
    return state


def to_cpython(
    source: Source, *, allow_loss: bool = False
) -> tuple[int, tuple[int, ...], float | None]:
    """The tuple for random.setstate()."""
    text = encode(snapshot(source), format="cpython", allow_loss=allow_loss)
    version, words, spare = json.loads(text)
    return version, tuple(words), None if spare is None else float(spare)


class _Access(NamedTuple):
    """How to read and write one generator, and how to convert a state for it."""

    get: Callable[[], object]
    set: Callable[[Any], object]
    convert: Callable[[Source], object]


def _access(target: Any) -> _Access | None:
    if isinstance(target, _OWN):
        return _Access(target.snapshot, target.restore, snapshot)
    if isinstance(target, np.random.Generator):
        return _access(target.bit_generator)
    if isinstance(target, np.random.BitGenerator):
        if isinstance(engine := getattr(target, "engine", None), _core.Engine):
            return _Access(lambda: Generator(engine).snapshot(), engine.restore, snapshot)
        # A bit generator has no spare normal, and like it our Generator refuses one.
        return _Access(
            lambda: target.state,
            lambda state: setattr(target, "state", state),
            lambda source: to_numpy(Generator(snapshot(source))),
        )
    if isinstance(target, np.random.RandomState) or target is np.random:
        return _Access(lambda: target.get_state(legacy=False), target.set_state, to_numpy)
    if isinstance(target, random.Random) or target is random:
        return _Access(target.getstate, target.setstate, to_cpython)
    if _is_torch(target, "Generator"):
        return _Access(target.get_state, target.set_state, to_pytorch)
    if target is sys.modules.get("torch") and target is not None:
        return _access(target.default_generator)
    return None


def _as_list(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic) or is_tensor(value):
        return value.tolist()
    raise TypeError(f"expected one state, not a collection that holds {type(value).__name__}")


def _decode(data: bytes, format: Format | None = None) -> Snapshot:
    contents = _core.decode(data, format=format)
    if contents.streams and not contents.lone_state:
        # Taking the state out would quietly drop whatever is beside it.
        raise TypeError("expected one state, not a collection of them; use a Checkpoint for that")
    return _core.pick_stream(contents)


def snapshot(source: Source) -> Snapshot:
    """The state of any MT19937, which is left as it is.

    `source` is a generator of twistate, PyTorch, NumPy or `random`; one of the modules `torch`,
    `numpy.random` and `random`, for its global generator; or a state object from any of them.
    """
    if isinstance(source, Snapshot):
        return source
    if isinstance(source, State):
        return Snapshot(source)
    if access := _access(source):
        return snapshot(access.get())
    if is_key(source):
        raise TypeError("expected a generator or its state, not a plain list of integers")
    if isinstance(source, tuple | list | dict):
        return _decode(json.dumps(source, default=_as_list).encode())
    if is_tensor(source):
        tensor: Any = source
        source = tensor.numpy(force=True)
    if isinstance(source, np.ndarray):
        if source.dtype != np.uint8:
            raise Error(ErrorCode.invalid_state, f"PyTorch's state is uint8, not {source.dtype}")
        return _decode(source.tobytes(), "pytorch")
    raise TypeError(f"expected a generator or its state, not {type(source).__name__}")


def prepare_restore(target: object, source: Source) -> Callable[[], object]:
    """Checks a restore into another library's generator, and returns the step that makes it."""
    access = _access(target)
    if access is None:
        raise TypeError(f"expected a generator to restore, not {type(target).__name__}")
    snapshot(target)  # refuses PCG64, a GPU's generator and their like
    state = access.convert(source)
    return lambda: access.set(state)


def restore(target: object, source: Source) -> None:
    """Makes `target`, any generator that snapshot() takes, continue from `source`.

    A state that the target cannot hold whole is an Error, and changes nothing.
    """
    prepare_restore(target, source)()
