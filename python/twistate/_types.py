"""Names for the types of arguments."""

import os
from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias, TypedDict

Dialect: TypeAlias = Literal["native", "pytorch", "numpy", "numpy-generator", "cpython", "r"]
SampleKind: TypeAlias = Literal["rejection", "rounding"]
Format: TypeAlias = Literal[
    "json",
    "pytorch",
    "pt",
    "pickle",
    "numpy",
    "cpython",
    "r",
    "libstdc++",
    "std",
    "gsl",
    "portable",
    "octave",
]
Bytes: TypeAlias = bytes | bytearray | memoryview
Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Size: TypeAlias = SupportsIndex | Sequence[SupportsIndex]

# Whatever snapshot() takes. It includes PyTorch's types, and PyTorch is optional.
Source: TypeAlias = object


class BatchPosition(TypedDict):
    """Which batch comes next, and of what."""

    epoch: int
    batch: int
    samples: int
    data_digest: int
    options: dict[str, Any]
