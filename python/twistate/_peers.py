"""The generators and state objects of PyTorch, NumPy and `random`, to and from snapshots.

The library's own codecs do the reading and writing, so the checks are those made on files.
"""

from __future__ import annotations

import json
import os
import random
import sys
from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from twistate import _core
from twistate._checkpoints import encode
from twistate._core import Engine64, Snapshot, Snapshot64, State, State64
from twistate._core.cpython import Random
from twistate._core.numpy import Generator, RandomState
from twistate._core.pytorch import Generator as PytorchGenerator
from twistate._core.r import Generator as RGenerator
from twistate._records import Error, ErrorCode
from twistate._types import AnySnapshot, Format, Source

if TYPE_CHECKING:
    import torch


class Own:
    """The base of our generators that are written in Python."""

    __slots__ = ()


_OWN: tuple[Any, ...] = (
    Own,
    _core.Engine,
    Engine64,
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


def empty_tensor(size: Any, dtype: str) -> torch.Tensor:
    import torch

    return torch.empty(size, dtype=getattr(torch, dtype), device="cpu")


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


def to_numpy64(source: Source) -> dict[str, object]:
    """The state of twistate.numpy.MT19937_64."""
    return {"bit_generator": "MT19937_64", "state": Engine64(source).snapshot()}


class _Access(NamedTuple):
    """How to read and write one generator, and how to convert a state for it."""

    get: Callable[[], object]
    set: Callable[[Any], object]
    convert: Callable[[Source], object]


def _is_numpy64(state: object) -> bool:
    return isinstance(state, dict) and state.get("bit_generator") == "MT19937_64"


def _from_numpy64(state: Any) -> Snapshot64:
    if state.get("has_gauss"):
        raise Error(
            ErrorCode.would_lose_data,
            "the RandomState has a spare normal, which a Snapshot64 cannot hold; pickle it, "
            "or pass its bit generator to take the words alone",
        )
    return Snapshot64(state["state"])


def _access(target: Any) -> _Access | None:
    if isinstance(target, _OWN):
        return _Access(target.snapshot, target.restore, snapshot)
    if isinstance(target, np.random.Generator):
        return _access(target.bit_generator)
    if isinstance(target, np.random.BitGenerator):
        if isinstance(engine := getattr(target, "engine", None), _core.Engine):
            return _Access(lambda: Generator(engine).snapshot(), engine.restore, snapshot)
        if isinstance(engine, Engine64):
            return _access(engine)
        # A bit generator has no spare normal, and like it our Generator refuses one.
        return _Access(
            lambda: target.state,
            lambda state: setattr(target, "state", state),
            lambda source: to_numpy(Generator(snapshot(source))),
        )
    if isinstance(target, np.random.RandomState) or target is np.random:
        get = partial(target.get_state, legacy=False)
        return _Access(
            get, target.set_state, lambda s: to_numpy64(s) if _is_numpy64(get()) else to_numpy(s)
        )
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


def _decode(data: bytes, format: Format | None = None) -> AnySnapshot:
    contents = _core.decode(data, format=format)
    if contents.streams and not contents.lone_state:
        # Taking the state out would quietly drop whatever is beside it.
        raise TypeError("expected one state, not a collection of them; use a Checkpoint for that")
    return _core.pick_stream(contents)


@overload
def snapshot(source: Engine64 | State64 | Snapshot64) -> Snapshot64: ...
@overload
def snapshot(source: Source) -> AnySnapshot: ...
def snapshot(source: Source) -> Snapshot | Snapshot64:
    """The state of any MT19937 or MT19937-64, which is left as it is.

    `source` is a generator of twistate, PyTorch, NumPy or `random`; one of the modules `torch`,
    `numpy.random` and `random`, for its global generator; or a state object from any of them.
    """
    if isinstance(source, Snapshot | Snapshot64):
        return source
    if plain := _core._plain_snapshot(source):
        return plain
    if isinstance(source, State):
        return Snapshot(source)
    if isinstance(source, State64):
        return Snapshot64(source)
    if _is_numpy64(source):
        return _from_numpy64(source)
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
        return _core._plain_snapshot(source) or _decode(source.tobytes(), "pytorch")
    advice = "; load() reads a file" if isinstance(source, str | os.PathLike) else ""
    raise TypeError(f"expected a generator or its state, not {type(source).__name__}{advice}")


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
