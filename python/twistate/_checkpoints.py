"""Writing states and checkpoints, and reading checkpoints."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from twistate import _core
from twistate._records import Checkpoint, Contents, Error, ErrorCode
from twistate._types import Bytes, Format, Path, Source


def _plain(value: object, where: str) -> object:
    def refuse(cause: str) -> Error:
        return Error(ErrorCode.invalid_argument, f"{where} {cause}")

    if isinstance(value, np.bool_ | np.integer | np.float16 | np.float32):
        value = value.item()
    if isinstance(value, Mapping):
        for key in value:
            if not isinstance(key, str):
                raise refuse(f"has the key {key!r}; JSON's keys are strings")
        return {_plain(key, where): _plain(value[key], f"{where}[{key!r}]") for key in value}
    if isinstance(value, list | tuple):
        return [_plain(item, f"{where}[{i}]") for i, item in enumerate(value)]
    if not isinstance(value, str | int | float | None):
        raise refuse(f"is of type {type(value).__name__}, which JSON cannot hold")
    if isinstance(value, float) and not math.isfinite(value):
        raise refuse(f"is {value}, which JSON cannot hold")
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        raise refuse("has more than 64 bits, and would be rounded; store it as a string")
    if isinstance(value, str) and value.encode(errors="replace").decode() != value:
        raise refuse("has text that UTF-8 cannot hold")
    return value


def dump_json(value: object, name: str) -> str:
    """JSON text. Refuses, naming the place, what would not come back as it went in."""
    return json.dumps(_plain(value, name))


def _contents(source: Source) -> Contents:
    if isinstance(source, Contents):
        return source
    if isinstance(source, Checkpoint):
        user_json = "" if source.user is None else dump_json(source.user, "user")
        return Contents(streams=source.streams, user_json=user_json)
    streams: dict[str, Any] = {_core.default_stream: source}
    return Contents(streams=streams, lone_state=True)


def save(path: Path, source: Source, *, format: Format = "json", allow_loss: bool = False) -> None:
    """Replaces the file, whole or not at all, with a Checkpoint, Contents or any one state.

    Without `allow_loss`, a file that holds more than states is not replaced.
    """
    _core.save(path, _contents(source), format, allow_loss)


def encode(source: Source, *, format: Format = "json", allow_loss: bool = False) -> bytes:
    """The bytes that save() would write."""
    return _core.encode(_contents(source), format, allow_loss)


def _checkpoint(contents: Contents) -> Checkpoint:
    checkpoint = Checkpoint(contents.streams, contents.user)
    checkpoint._file = Contents(others=contents.others, unread=contents.unread)
    return checkpoint


def load_checkpoint(path: Path, *, format: Format | None = None) -> Checkpoint:
    """Reads any known format. `user` is None unless the file is a JSON checkpoint."""
    return _checkpoint(_core._load_unheard(path, format=format))


def decode_checkpoint(data: Bytes, *, format: Format | None = None) -> Checkpoint:
    """load_checkpoint, from bytes."""
    return _checkpoint(_core._decode_unheard(data, format=format))
