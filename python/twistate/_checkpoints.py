"""Writing states and checkpoints, and reading checkpoints."""

import json
import math
import os
import warnings
from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from twistate import _core
from twistate._binary import holds_streams, whole_checkpoint, writer_of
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


def _user_json(checkpoint: Checkpoint) -> str:
    return "" if checkpoint.user is None else dump_json(checkpoint.user, "user")


def writer_for(checkpoint: Checkpoint) -> _core._Writer:
    return writer_of(checkpoint, _user_json(checkpoint))


def _contents(source: Source, format: Format, allow_loss: bool) -> Contents:
    if isinstance(source, Contents):
        return source
    if not isinstance(source, Checkpoint):
        return Contents(streams={_core.default_stream: source}, lone_state=True)
    streams = dict(source.streams)
    for name, array in source.arrays.items():
        if holds_streams(array):
            for row, stream in enumerate(array):
                if streams.setdefault(f"{name}/{row}", stream) is not stream:
                    raise Error(ErrorCode.invalid_argument, f"two streams are '{name}/{row}'")
        elif not allow_loss:
            message = f"format {format} cannot hold the array {name!r}; use safetensors"
            raise Error(ErrorCode.would_lose_data, message)
    return Contents(streams=streams, user_json=_user_json(source), labels=source.labels)


def _default_format(source: Source) -> Format:
    has_more = isinstance(source, Checkpoint | Contents) and (source.arrays or source.labels)
    return "safetensors" if has_more else "json"


def save(
    path: Path, source: Source, *, format: Format | None = None, allow_loss: bool = False
) -> None:
    """Replaces the file, whole or not at all, with a Checkpoint, Contents or any one state.

    Whatever the name, the default format is "safetensors" if there are arrays or labels, and
    otherwise "json". Without `allow_loss`, a file that holds more than states is not replaced.
    """
    format = _default_format(source) if format is None else format
    if format == "safetensors" and isinstance(source, Checkpoint):
        writer_for(source).save(path, allow_loss)
    else:
        _core.save(path, _contents(source, format, allow_loss), format, allow_loss)


def encode(source: Source, *, format: Format | None = None, allow_loss: bool = False) -> bytes:
    """The bytes that save() would write."""
    format = _default_format(source) if format is None else format
    if format == "safetensors" and isinstance(source, Checkpoint):
        return writer_for(source).encode()
    return _core.encode(_contents(source, format, allow_loss), format, allow_loss)


def _checkpoint(contents: Contents) -> Checkpoint:
    for warning in contents.warnings:
        warnings.warn(warning, RuntimeWarning, stacklevel=3)
    if contents.arrays or contents.labels:
        return whole_checkpoint(_core._Reader.decode(encode(contents)))
    checkpoint = Checkpoint(contents.streams, contents.user)
    checkpoint._file = Contents(others=contents.others, unread=contents.unread)
    return checkpoint


def load_checkpoint(path: Path, *, format: Format | None = None) -> Checkpoint:
    """Reads any known format. `user` is None unless the file is a checkpoint."""
    file = None
    if format in (None, "safetensors") and os.path.isfile(path):
        with suppress(Error):  # it is another format, or the error comes again below
            file = _core._Reader.open(path)
    if file is not None:
        return whole_checkpoint(file)
    return _checkpoint(_core._load_unheard(path, format=format))


def decode_checkpoint(data: Bytes, *, format: Format | None = None) -> Checkpoint:
    """load_checkpoint, from bytes."""
    return _checkpoint(_core._decode_unheard(data, format=format))
