"""Names for the types of arguments."""

import os
from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias, TypedDict

from twistate._core import Snapshot
from twistate._names import Dialect as Dialect
from twistate._names import Format as Format

SampleKind: TypeAlias = Literal["rejection", "rounding"]
Bytes: TypeAlias = bytes | bytearray | memoryview
Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Size: TypeAlias = SupportsIndex | Sequence[SupportsIndex]

# A Snapshot or a Snapshot64. Code that expects the first need not prove it.
AnySnapshot: TypeAlias = Snapshot | Any

# Whatever snapshot() takes. It includes PyTorch's types, and PyTorch is optional.
Source: TypeAlias = object


class BatchPosition(TypedDict):
    """Which batch comes next, and of what."""

    epoch: int
    batch: int
    samples: int
    data_digest: int
    options: dict[str, Any]
