"""A folder of checkpoints by step, which one process or many ranks save and resume from."""

import operator
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from twistate import _core
from twistate._binary import CheckpointReader, prepare_read
from twistate._checkpoints import writer_for
from twistate._records import ArrayInfo, Checkpoint, Error, ErrorCode
from twistate._types import Path


def _warn(step: int, reason: str) -> None:
    warnings.warn(f"skipped step {step}: {reason}", RuntimeWarning, stacklevel=3)


class SavedStep:
    """A whole step. Its arrays are those of its shards, joined in the order of the ranks.

    Each call opens the files that it needs, so read before you save.
    """

    __module__ = "twistate"

    def __init__(self, found: _core._Step) -> None:
        self._found = found
        self.step = found.step()
        self.shards = found.shards()

    def __repr__(self) -> str:
        return f"<twistate.SavedStep step={self.step} shards={self.shards}>"

    def path(self, shard: int = 0) -> str:
        """That of one rank's file."""
        return self._found.path(shard)

    def shard(self, shard: int = 0) -> CheckpointReader:
        """One rank's file, for its named streams and user data."""
        return CheckpointReader(self.path(shard))

    def array(self, name: str) -> ArrayInfo:
        """Its type, and its shape with the rows of all shards."""
        return self._found.array(name)

    def read(self, name: str, rows: range | None = None, *, out: Any = None) -> Any:
        """As CheckpointReader.read, across the shards."""
        info = self.array(name)
        rows, out = prepare_read(f"step {self.step}: array {name!r}", info, rows, out)
        has_streams = info.type.startswith("mt19937")
        streams: list[Any] = []
        done = 0
        for index, first, count in self._found.pieces(name, rows.start, len(rows)):
            shard, run = self.shard(index), range(first, first + count)
            if has_streams:
                part = None if out is None else [out[i] for i in range(done, done + count)]
                streams += shard.read(name, run, out=part)
            else:
                view = np.atleast_1d(out)[done : done + count]
                shard.read(name, run, out=view if shard.array(name).shape else view.reshape(()))
            done += count
        return streams if out is None else out


class Series:
    """Keeps the last `keep` steps in a folder. A kill at any moment leaves the last whole one.

    Several ranks each save a shard, and must make the same calls. `all_gather` takes this rank's
    bytes and gives every rank's in order, as mpi4py's `comm.allgather` does.
    """

    __module__ = "twistate"

    def __init__(
        self,
        folder: Path,
        *,
        keep: int = 2,
        rank: int = 0,
        ranks: int = 1,
        all_gather: Callable[[bytes], Sequence[bytes]] | None = None,
    ) -> None:
        def gather(mine: bytes) -> bytes:
            return mine if all_gather is None else b"".join(all_gather(mine))

        self._gather = gather
        self._series = _core._Series(folder, keep, rank, ranks, gather if all_gather else None)
        self._rank, self._ranks = operator.index(rank), operator.index(ranks)
        self._lock = threading.RLock()

    def share(self, rows: int) -> range:
        """This rank's rows, if that many are dealt out evenly and in order."""
        rows = operator.index(rows)  # NumPy's integers would overflow
        if rows < 0:
            raise Error(ErrorCode.invalid_argument, f"rows must not be negative, and is {rows}")
        return range(rows * self._rank // self._ranks, rows * (self._rank + 1) // self._ranks)

    def save(self, step: int, checkpoint: Checkpoint) -> None:
        """Older steps go only once every shard is on the disk. A later whole step is an Error."""
        with self._lock:
            self._series.save(step, self._writer_for(checkpoint))

    def _writer_for(self, checkpoint: Checkpoint) -> _core._Writer:
        """If one rank's checkpoint is refused, the others must not wait for it."""
        refused = b"\1"
        try:
            if not isinstance(checkpoint, Checkpoint):
                raise TypeError(f"checkpoint must be a Checkpoint, not {type(checkpoint).__name__}")
            writer = writer_for(checkpoint)
        except Exception:
            self._gather(refused)
            raise
        if (rank := self._gather(b"\0").find(refused)) >= 0:
            raise Error(ErrorCode.invalid_argument, f"rank {rank}: its checkpoint was refused")
        return writer

    def resume(
        self, on_skip: Callable[[int, str], object] = _warn, *, latest: int | None = None
    ) -> SavedStep | None:
        """The newest whole step up to `latest`, or None if no save to the folder ever finished.

        `on_skip(step, reason)` hears of each newer one, and by default warns. If there are steps
        and none will do, or a file that may be sound cannot be read, raises Error.
        """
        with self._lock:
            found = self._series.resume(on_skip, latest)
        return None if found is None else SavedStep(found)
