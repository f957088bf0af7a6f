"""Pickles and copies.

An object is pickled as `load(version, kind, *fields)`. The fields are plain Python values, with
states in the checksummed form of to_bytes(). Saved pickles name `load` and the keys of `_KINDS`, so
neither may ever be renamed, and each version that was ever written must stay readable.
"""

import copyreg
from collections.abc import Callable
from typing import Any, NamedTuple

from twistate import _core
from twistate._bit_generator import to_numpy_sequence
from twistate._core import from_bytes, to_bytes
from twistate._core import numpy as dialects
from twistate._core.cpython import Random
from twistate._core.numpy import SeedSequence
from twistate._core.pytorch import Generator as PytorchGenerator
from twistate._core.r import Generator as RGenerator
from twistate._core.samplers import MultivariateNormal, WeightTable
from twistate._records import Checkpoint, Error, ErrorCode
from twistate._stand_ins import Generator, RandomState

VERSION = 1


class _Kind(NamedTuple):
    type: type
    fields: Callable[[Any], tuple[object, ...]]
    build: Callable[..., object]


def _as_bytes(kind: type, build: Callable[[bytes], object]) -> _Kind:
    return _Kind(kind, lambda value: (to_bytes(value),), build)


def _by_state(kind: type) -> _Kind:
    return _as_bytes(kind, lambda data: kind(from_bytes(data)))


def _by_options(kind: type) -> _Kind:
    return _Kind(kind, lambda options: (options.to_json(),), lambda fields: kind(**fields))


def _generator_fields(generator: Generator) -> tuple[object, ...]:
    with generator._lock:
        fields = to_bytes(generator), generator._sequence()
    return (*fields, True) if generator._is_from_bits else fields


def _build_generator(data: bytes, ours: SeedSequence | None, from_bits: bool = False) -> Generator:
    sequence = to_numpy_sequence(ours)
    if ours is not None and (len(ours.entropy) == 1 or any(ours.entropy[-1:])):
        # NumPy shows a seed as one integer, which has the same digits unless the last is 0.
        entropy = sum(digit << 32 * place for place, digit in enumerate(ours.entropy))
        sequence = type(sequence)(**sequence.state | {"entropy": entropy})
    generator = Generator.__new__(Generator)
    generator._begin(dialects.Generator(from_bytes(data)), sequence, from_bits)
    return generator


def _place_of(batches: _core.BatchIndices | _core.Batches) -> tuple[object, ...]:
    with batches._lock:
        return to_bytes(batches.snapshot()), batches.position()


def _build_batches(data: bytes, position: Any, *arrays: Any) -> object:
    state = from_bytes(data)
    kind: Any = _core.Batches if arrays else _core.BatchIndices
    options = _core.BatchOptions(**position["options"])
    batches = kind(*(arrays or [position["samples"]]), options, state)
    batches.restore(state, position)
    return batches


_KINDS = {
    "State": _as_bytes(_core.State, lambda data: from_bytes(data).state),
    "State64": _as_bytes(_core.State64, lambda data: from_bytes(data).state),
    "Snapshot": _as_bytes(_core.Snapshot, from_bytes),
    "Snapshot64": _as_bytes(_core.Snapshot64, from_bytes),
    "Checkpoint": _Kind(Checkpoint, lambda c: (c.streams, c.user), Checkpoint),
    "Engine": _by_state(_core.Engine),
    "Engine64": _by_state(_core.Engine64),
    "Jump": _Kind(_core.Jump, lambda j: (hex(j.distance),), lambda h: _core.Jump(int(h, 16))),
    "WeightTable": _Kind(WeightTable, lambda table: (table.weights.tolist(),), WeightTable),
    "MultivariateNormal": _Kind(
        MultivariateNormal,
        lambda law: (law.mean.tolist(), law.covariance.tolist()),
        MultivariateNormal,
    ),
    "CropOptions": _by_options(_core.CropOptions),
    "BatchOptions": _by_options(_core.BatchOptions),
    "LogOptions": _by_options(_core.LogOptions),
    "CropSampler": _Kind(
        _core.CropSampler,
        lambda sampler: (to_bytes(sampler), sampler.options),
        lambda data, options: _core.CropSampler(options, from_bytes(data)),
    ),
    "BatchIndices": _Kind(_core.BatchIndices, _place_of, _build_batches),
    "Batches": _Kind(_core.Batches, lambda b: (*_place_of(b), b.data, b.labels), _build_batches),
    "pytorch.Generator": _Kind(
        PytorchGenerator,
        lambda generator: (to_bytes(generator), generator.capability),
        lambda data, capability: PytorchGenerator(from_bytes(data), capability),
    ),
    "numpy.RandomState": _by_state(RandomState),
    "numpy.Generator": _Kind(Generator, _generator_fields, _build_generator),
    "numpy.SeedSequence": _Kind(
        SeedSequence,
        lambda sequence: (sequence.entropy, sequence.spawn_key, sequence.n_children_spawned),
        lambda entropy, key, count: SeedSequence(entropy, spawn_key=key, n_children_spawned=count),
    ),
    "cpython.Random": _by_state(Random),
    "r.Generator": _by_state(RGenerator),
}
_NAMES = {kind.type: name for name, kind in _KINDS.items()}
# A kind of its own, so that a release without arrays refuses these, and still loads the others.
_KINDS["BinaryCheckpoint"] = _Kind(
    Checkpoint, lambda c: (c.streams, c.user, c.arrays, c.labels), Checkpoint
)


def load(version: int, kind: str, *fields: object) -> object:
    if version != VERSION or kind not in _KINDS:
        raise Error(
            ErrorCode.unsupported,
            f"this pickle ({kind}, version {version}) needs a later release of twistate",
        )
    return _KINDS[kind].build(*fields)


def _reduce(value: object) -> tuple[Callable[..., object], tuple[object, ...]]:
    is_binary = isinstance(value, Checkpoint) and (value.arrays or value.labels)
    name = "BinaryCheckpoint" if is_binary else _NAMES[type(value)]
    return load, (VERSION, name, *_KINDS[name].fields(value))


def register() -> None:
    for kind in _NAMES:
        copyreg.pickle(kind, _reduce)
