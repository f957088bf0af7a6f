"""Binary checkpoints, whose arrays are NumPy's."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twistate import _core
from twistate._records import ArrayInfo, Bookmark, Checkpoint, Contents, Error, ErrorCode
from twistate._types import AnySnapshot, Path

bookmark_dtype = np.dtype([("seed", "<u8"), ("id", "<u8"), ("words", "<u8")])

_STREAMS_AT_ONCE = 1000


def _bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)


def holds_streams(array: object) -> bool:
    return isinstance(array, list | tuple) and not (array and isinstance(array[0], Bookmark))


class _Snapshots:
    """A list's streams, each taken when the writer asks for it."""

    def __init__(self, name: str, sources: Sequence[Any]) -> None:
        from twistate._peers import snapshot  # which imports this module

        self._name, self._sources, self._snapshot = name, sources, snapshot
        self._kind: type | None = None

    def __len__(self) -> int:
        return len(self._sources)

    def __getitem__(self, row: int) -> AnySnapshot:
        try:
            stream: AnySnapshot = self._snapshot(self._sources[row])
            self._kind = self._kind or type(stream)
            if type(stream) is not self._kind:
                raise Error(ErrorCode.invalid_argument, "it is not of the same engine as the first")
        except (Error, TypeError) as error:
            text = f"array {self._name!r}, item {row}: {error}"
            raise Error(error.code, text) if isinstance(error, Error) else TypeError(text) from None
        return stream


def _add_array(writer: _core._Writer, name: str, values: Any) -> None:
    if holds_streams(values):
        if values and isinstance(values[0], int | float | complex | np.number):
            raise TypeError(f"array {name!r} is a list of numbers; make it a NumPy array")
        return writer.add_streams(name, _Snapshots(name, values))
    if isinstance(values, np.ma.MaskedArray):
        raise TypeError(f"array {name!r} has a mask; save its data and its mask as two arrays")
    if isinstance(values, list | tuple):
        if not all(isinstance(value, Bookmark) for value in values):
            raise TypeError(f"array {name!r} has both bookmarks and other items")
        values = np.array(list(values), bookmark_dtype)
    array = np.asarray(values)
    array = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
    kind = "bookmark" if array.dtype == bookmark_dtype else array.dtype.name
    if kind != "bookmark" and (array.dtype.kind not in "biufc" or array.dtype.char in "gG"):
        raise TypeError(f"array {name!r} has dtype {array.dtype}, which a checkpoint cannot hold")
    return writer.add_array(name, kind, array.shape, _bytes_of(array))


def writer_of(checkpoint: Checkpoint, user_json: str) -> _core._Writer:
    """It reads the arrays where they are, unless they are not contiguous."""
    writer = _core._Writer()
    for name, source in checkpoint.streams.items():
        writer.add_stream(name, source)
    for name, values in checkpoint.arrays.items():
        _add_array(writer, name, values)
    for key, value in checkpoint.labels.items():
        writer.set_label(key, value)
    writer.set_user_json(user_json)
    return writer


def prepare_read(subject: str, info: ArrayInfo, rows: range | None, out: Any) -> tuple[range, Any]:
    """Checks the arguments of a read(). For None it gives all rows, and a new array of numbers."""

    def refuse(cause: str) -> Error:
        return Error(ErrorCode.invalid_argument, subject + cause)

    kind, shape = info
    length = shape[0] if shape else 1
    rows = range(length) if rows is None else rows
    if not isinstance(rows, range):
        raise TypeError(f"rows must be a range, not {type(rows).__name__}")
    if rows.step != 1 or not 0 <= rows.start <= rows.stop <= length:
        raise refuse(f" has {length} rows, and {rows} is no run of them")
    if kind.startswith("mt19937"):
        if out is not None and len(out) != len(rows):
            raise refuse(f": out has {len(out)} items for {len(rows)} streams")
        return rows, out
    dtype = bookmark_dtype if kind == "bookmark" else np.dtype(kind)
    shape = (len(rows), *shape[1:]) if shape or not rows else ()
    if out is None:
        return rows, np.empty(shape, dtype)
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    if (out.dtype, out.shape) != (dtype, shape) or not out.flags.c_contiguous:
        raise refuse(f": out must be contiguous, with dtype {dtype} and shape {shape}")
    return rows, out


class CheckpointReader:
    """Reads parts of a binary checkpoint, and checks those alone.

    The file stays open until close() or the end of a `with` block, so a later save does not change
    what is read.
    """

    __module__ = "twistate"

    def __init__(self, path: Path) -> None:
        self._opened: _core._Reader | None = _core._Reader.open(path)
        self._prefix = f"{os.fsdecode(path)}: "

    def close(self) -> None:
        self._opened = None

    def __enter__(self) -> CheckpointReader:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _error(self, message: str, code: ErrorCode = ErrorCode.invalid_argument) -> Error:
        return Error(code, self._prefix + message)

    @property
    def _file(self) -> _core._Reader:
        if self._opened is None:
            raise self._error("the reader is closed")
        return self._opened

    @property
    def user(self) -> Any:
        """The user data, or None."""
        return json.loads(self._file.user_json() or "null")

    @property
    def labels(self) -> dict[str, str]:
        return self._file.labels()

    @property
    def arrays(self) -> dict[str, ArrayInfo]:
        return self._file.arrays()

    @property
    def stream_names(self) -> list[str]:
        """In order, without the streams of arrays."""
        return self._file.stream_names()

    def verify(self) -> None:
        """Reads all of the file, and raises Error if any of it is damaged."""
        self._file.verify()

    def array(self, name: str) -> ArrayInfo:
        """Raises Error (not_found), listing the arrays, if there is none of that name."""
        return self._file.array(name)

    def stream(self, name: str) -> AnySnapshot:
        """A named stream, or one of an array, such as "agents/17"."""
        return self._file.stream(name)

    def read(self, name: str, rows: range | None = None, *, out: Any = None) -> Any:
        """An array, or a range of its first dimension. Streams come as a list of snapshots.

        `out` is an array of that dtype and shape to fill, or a list of generators to restore.
        Damage may be found when it is partly overwritten.
        """
        info = self.array(name)
        rows, out = prepare_read(f"{self._prefix}array {name!r}", info, rows, out)
        if info.type.startswith("mt19937"):
            return self._read_streams(name, rows, out)
        self._file.read(name, rows.start, len(rows), _bytes_of(np.asarray(out)))
        return out

    def _read_streams(self, name: str, rows: range, out: Sequence[object] | None) -> Any:
        from twistate._peers import restore  # which imports this module

        snapshots: list[AnySnapshot] = []
        for done in range(0, len(rows), _STREAMS_AT_ONCE):
            count = min(_STREAMS_AT_ONCE, len(rows) - done)
            batch = self._file.read_streams(name, rows.start + done, count)
            if out is None:
                snapshots += batch
                continue
            for index, snapshot in enumerate(batch, done):
                try:
                    restore(out[index], snapshot)
                except Error as error:
                    where = f"{name}/{rows[index]}"
                    raise self._error(f"stream {where!r}: {error}", error.code) from None
        return snapshots if out is None else out


def whole_checkpoint(file: _core._Reader) -> Checkpoint:
    reader = CheckpointReader.__new__(CheckpointReader)
    reader._opened, reader._prefix = file, ""
    arrays = {name: reader.read(name) for name in reader.arrays}
    checkpoint = Checkpoint(file.streams(), reader.user, arrays, reader.labels)
    user_alone = _core.encode(Contents(user_json=file.user_json()), "safetensors", False)
    checkpoint._file = Contents(others=_core.decode(user_alone).others)
    return checkpoint
