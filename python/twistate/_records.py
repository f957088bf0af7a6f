"""The plain classes that results and errors come in. Saved pickles name this module."""

from __future__ import annotations

import enum
import functools
import json
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twistate import _core
from twistate._types import AnySnapshot, Format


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


@functools.cache
def _type_of_both(ours: Any, numpys: Any) -> Any:
    def reduce(error: Exception) -> Any:
        return error_of_both, (numpys, ours(*error.args))

    members = {"__module__": "twistate", "__reduce__": reduce, "__str__": ours.__str__}
    return type(numpys.__name__, (ours, numpys), members)


def error_of_both(numpys: type, ours: Exception) -> Exception:
    """`ours`, but also of the type that NumPy raises, so that either catches it."""
    kind: type = type(ours)
    both: Exception = _type_of_both(kind, numpys)(*ours.args)
    return both


class Kernel(NamedTuple):
    name: str
    supported: bool


class RecoveredSeed(NamedTuple):
    """A seed that gives the state, by that rule and after that many words."""

    seed: int
    rule: Literal["init_genrand", "init_by_array", "SeedSequence", "set.seed"]
    words: int


class UnsupportedEntry(NamedTuple):
    """A state that a file holds but twistate cannot continue, such as a GPU's."""

    name: str
    reason: str


class OtherState(NamedTuple):
    """What it takes to compare such a state."""

    generator: str  # "GPU", or the library's name for it
    fields: dict[str, str]  # the library's own, with numbers in decimal


class UnreadPart(NamedTuple):
    """A part of a file that may hold a state, but could not be read."""

    reason: str
    digest: str  # equal for parts with equal contents; empty if not even that is known


class Bookmark(NamedTuple):
    """The position `words` on from keyed(seed, [id]). Arrays of them have `bookmark_dtype`."""

    seed: int
    id: int
    words: int = 0


class ArrayInfo(NamedTuple):
    """What describes an array of a binary checkpoint."""

    type: str  # a NumPy dtype's name, "bookmark", "mt19937" or "mt19937_64"
    shape: tuple[int, ...]


class _Growing:
    """A pickle made before a class gained a dictionary loads with an empty one."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        names = getattr(self, "__dataclass_fields__")  # noqa: B009
        vars(self).update({name: {} for name in names if not hasattr(self, name)} | state)


@dataclass
class Contents(_Growing):
    """What a file holds."""

    format: Format = "json"
    streams: dict[str, AnySnapshot] = field(default_factory=dict)
    unsupported: list[UnsupportedEntry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    lone_state: bool = False
    user_json: str = ""
    others: dict[str, OtherState] = field(default_factory=dict)  # the unsupported entries
    unread: dict[str, UnreadPart] = field(default_factory=dict)
    holds_more: bool = False  # than the streams and the user data
    arrays: dict[str, _core.StoredArray] = field(default_factory=dict)  # may keep the file open
    labels: dict[str, str] = field(default_factory=dict)
    compression: str = ""  # of the file, such as "gzip"

    @property
    def user(self) -> Any:
        """A checkpoint's user data, or None."""
        return json.loads(self.user_json) if self.user_json else None


def _comparable(array: Any) -> object:
    if isinstance(array, list | tuple):
        return list(array)
    values = np.asarray(array)
    return values.dtype, values.shape, values.tobytes()


@dataclass(eq=False)
class Checkpoint(_Growing):
    """Named streams, your own JSON data and arrays, saved as one file."""

    streams: dict[str, AnySnapshot] = field(default_factory=dict)
    user: Any = None
    # NumPy arrays, and lists of streams of one engine. Only the binary format holds these two.
    arrays: dict[str, Any] = field(default_factory=dict, repr=False)
    labels: dict[str, str] = field(default_factory=dict, repr=False)

    # What it was loaded from, whose other generators diff() and audit() count too.
    _file = Contents()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Checkpoint):
            return NotImplemented
        return (
            (self.streams, self.user, self.labels) == (other.streams, other.user, other.labels)
            and self.arrays.keys() == other.arrays.keys()
            and all(_comparable(v) == _comparable(other.arrays[k]) for k, v in self.arrays.items())
        )

    def stream(self, name: str) -> AnySnapshot:
        """Raises Error (not_found), listing the streams, if there is none of that name."""
        if name in self.streams:
            return self.streams[name]
        array, _, row = str(name).rpartition("/")
        rows = self.arrays.get(array)
        is_number = row.isdecimal() and str(int(row)) == row
        if isinstance(rows, list | tuple) and is_number and int(row) < len(rows):
            return rows[int(row)]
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
    engine_differs: bool = False  # one side is MT19937 and the other MT19937-64


@dataclass(frozen=True)
class OtherDiff:
    """How another generator's state changes from A to B."""

    presence: Literal["both", "only_in_a", "only_in_b"]
    generator: str
    identical: bool
    distance: int | None  # steps that B is ahead of A, where that is known
    detail: str  # the fields that differ


@dataclass(frozen=True)
class ArrayDiff:
    """How an array of a binary checkpoint changes from A to B."""

    presence: Literal["both", "only_in_a", "only_in_b"]
    identical: bool
    detail: str  # where it differs


@dataclass(frozen=True)
class Diff(_Growing):
    within: int
    streams: dict[str, StreamDiff]
    identical: bool
    others: dict[str, OtherDiff] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)  # why each could not be compared
    arrays: dict[str, ArrayDiff] = field(default_factory=dict)


class Overlap(NamedTuple):
    """After `words` more words, `behind` repeats what `ahead` gives from now on."""

    behind: str
    ahead: str
    words: int


@dataclass(frozen=True)
class Audit(_Growing):
    within: int
    duplicates: list[list[str]]
    overlaps: list[Overlap]
    clean: bool
    damaged: dict[str, str] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)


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
