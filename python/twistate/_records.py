"""The plain classes that results and errors come in. Saved pickles name this module."""

from __future__ import annotations

import enum
import json
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twistate import _core
from twistate._types import Format


class ErrorCode(enum.Enum):
    """What kind of failure an Error is."""

    invalid_argument = 1
    invalid_state = 2
    invalid_format = 3
    unsupported = 4
    not_found = 5
    io = 6
    limit_exceeded = 7
    would_lose_data = 8


class Error(RuntimeError):
    """The call was refused, and has changed nothing."""

    __module__ = "twistate"

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[1])


class Kernel(NamedTuple):
    name: str
    supported: bool


class UnsupportedEntry(NamedTuple):
    """A state that a file holds but twistate cannot continue, such as a GPU's."""

    name: str
    reason: str


@dataclass
class Contents:
    """What a file holds."""

    format: Format = "json"
    streams: dict[str, _core.Snapshot] = field(default_factory=dict)
    unsupported: list[UnsupportedEntry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    lone_state: bool = False
    user_json: str = ""

    @property
    def user(self) -> Any:
        """A checkpoint's user data, or None."""
        return json.loads(self.user_json) if self.user_json else None


@dataclass
class Checkpoint:
    """Named streams and your own JSON data, saved as one file."""

    streams: dict[str, _core.Snapshot] = field(default_factory=dict)
    user: Any = None

    def stream(self, name: str) -> _core.Snapshot:
        """Raises Error (not_found), listing the streams, if there is none of that name."""
        if name in self.streams:
            return self.streams[name]
        return _core.pick_stream(Contents(streams=self.streams), name)


@dataclass(frozen=True)
class StreamDiff:
    """How one stream changes from A to B."""

    presence: Literal["both", "only_in_a", "only_in_b"]
    distance: int | None  # words that B is ahead of A; None if not within the bound
    spare_differs: bool
    sample_kind_differs: bool
    hint: str  # a guess at the cause, or empty
    identical: bool


@dataclass(frozen=True)
class Diff:
    within: int
    streams: dict[str, StreamDiff]
    identical: bool


class Overlap(NamedTuple):
    """After `words` more words, `behind` repeats what `ahead` gives from now on."""

    behind: str
    ahead: str
    words: int


@dataclass(frozen=True)
class Audit:
    within: int
    duplicates: list[list[str]]
    overlaps: list[Overlap]
    clean: bool


class Box(NamedTuple):
    """A rectangle in fractions of the image's height and width."""

    y0: float
    x0: float
    y1: float
    x1: float


class Crop(NamedTuple):
    y: int
    x: int
    height: int
    width: int
    box: Box
    fell_back: bool  # every attempt failed, so this is the whole image


class Batch(NamedTuple):
    data: NDArray[Any]  # [sample][channel][row][column]
    labels: NDArray[Any]
    indices: NDArray[np.int64]
