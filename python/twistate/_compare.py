"""Why do two runs differ, and do any streams of one run collide?"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias, overload

from twistate import _core
from twistate._checkpoints import encode
from twistate._records import Audit, Checkpoint, Contents, Diff, StreamDiff
from twistate._types import Source

Streams: TypeAlias = Checkpoint | Contents | Mapping[str, Source]


def _holding(streams: Mapping[str, Any]) -> Contents:
    return Contents(streams=dict(streams))


def _named(source: Source) -> Contents | None:
    if isinstance(source, Contents):
        return source
    if isinstance(source, Checkpoint) and source.arrays:
        stored = _core.decode(encode(Checkpoint(source.streams, arrays=source.arrays)))
        return replace(source._file, streams=stored.streams, arrays=stored.arrays)
    if isinstance(source, Checkpoint):
        return replace(source._file, streams=source.streams)
    # NumPy's states and twistate's are dictionaries too, but name their kind or hold a number.
    if isinstance(source, Mapping) and not any(isinstance(v, str | int) for v in source.values()):
        return _holding(source)
    return None


@overload
def diff(a: Streams, b: Streams, within: int = ...) -> Diff: ...  # type: ignore[overload-overlap]
@overload
def diff(a: Source, b: Source, within: int = ...) -> StreamDiff: ...
def diff(a: Source, b: Source, within: int = _core.default_search_words) -> Diff | StreamDiff:
    """Compares two states, or two sets of streams by name, searching up to `within` words.

    What load() gives is compared whole, with its other generators and unread parts.
    """
    first, second = _named(a), _named(b)
    name = _core.default_stream
    found = _core.diff(first or _holding({name: a}), second or _holding({name: b}), within)
    return found.streams[name] if first is None and second is None else found


def audit(streams: Streams, within: int | None = None) -> Audit:
    """Finds duplicates, and streams within `within` words of each other.

    The default bound shrinks as the streams grow in number.
    """
    named = _named(streams)
    if named is None:
        raise TypeError("streams must be a Checkpoint, Contents or a mapping of names to states")
    return _core.audit(named, within)
