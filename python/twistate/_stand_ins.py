"""Subclasses of NumPy's RandomState and Generator, which draw from a dialect's engine.

A call goes to the first of three that takes it: a shortcut of binding/shortcuts.cc; NumPy's own
method; and the dialect's, which takes `out` and `dtype` everywhere.
"""

from __future__ import annotations

import copy
import operator
import re
import struct
from collections.abc import Callable, Iterable
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from twistate import _core
from twistate._bit_generator import MT19937, to_numpy_sequence
from twistate._core import Engine, Snapshot
from twistate._core import numpy as dialects
from twistate._core.numpy import SeedSequence
from twistate._peers import Own, is_key, snapshot
from twistate._records import Error, ErrorCode, error_of_both
from twistate._trace import memory_of
from twistate._types import Source

if TYPE_CHECKING:
    from twistate._core.numpy import _GeneratorCalls, _RandomStateCalls
else:
    _GeneratorCalls, _RandomStateCalls = np.random.Generator, np.random.RandomState


def _find_spare() -> int:
    """Where a RandomState of NumPy's keeps its spare normal, or -1."""
    probe = np.random.RandomState(0)
    probe.set_state(probe.get_state(legacy=False) | {"has_gauss": 1, "gauss": 0.1})
    return memory_of(probe).find(struct.pack("id", 1, 0.1))


_SPARE_AT = _find_spare()
_REFUSALS = TypeError, ValueError, IndexError, OverflowError, np.exceptions.AxisError


def _seeded(make: Callable[[Any], Any], seed: Any) -> Any:
    try:
        return make(seed)
    except Error as error:
        raise error_of_both(ValueError, error) from None


class _StandIn(Own):
    __slots__ = ()
    _dialect: Any

    @property
    def engine(self) -> Engine:
        """The engine that this generator draws from."""
        engine: Engine = self._dialect.engine
        return engine

    @property
    def _lock(self) -> Any:
        return self._dialect._lock

    def snapshot(self) -> Snapshot:
        taken: Snapshot = self._run(self._dialect.snapshot)
        return taken

    def restore(self, source: Source) -> None:
        """Continues from any state. A refused one changes nothing."""
        self._run(partial(self._dialect.restore, snapshot(source)))

    def _run(self, work: Callable[[], Any]) -> Any:
        """Makes a call of the dialect's."""
        return work()

    def _second_try(self, name: str, refusal: Exception | None) -> Callable[..., Any]:
        """The dialect's method, for a call that NumPy has refused or cannot be given."""
        if refusal and re.search("keyword argument '(out|dtype)'", str(refusal)):
            refusal = None if hasattr(self._dialect, name) else refusal

        # An exception of the program's own, from a signal handler or a sequence, is no refusal.
        if refusal and type(refusal) not in _REFUSALS:
            raise refusal

        def call(*args: Any, **kwargs: Any) -> Any:
            try:
                return self._run(partial(getattr(self._dialect, name), *args, **kwargs))
            except Exception as error:
                if refusal is None:
                    raise
                if type(error) is Error:
                    raise error_of_both(type(refusal), Error(error.code, str(refusal))) from None
                if type(error) is TypeError and type(refusal) is not TypeError:
                    raise error_of_both(type(refusal), TypeError(str(refusal))) from None
                raise refusal from None

        return call


class RandomState(_StandIn, _RandomStateCalls):
    """numpy.random.RandomState, from its seeds or from a copy of any generator's state.

    An array of one integer is a key here, as a list is. To NumPy and to seed() it is that integer.
    """

    __module__ = "twistate.numpy"
    __slots__ = ("_dialect",)

    def __init__(self, seed: Any = None) -> None:
        if _SPARE_AT < 0:
            message = f"the RandomState of NumPy {np.__version__} has an unknown layout"
            raise Error(ErrorCode.unsupported, message)
        is_numpys = seed is None or (isinstance(seed, np.ndarray) and seed.ndim == 0)
        dialect = _seeded(dialects.RandomState, 0 if is_numpys else seed)
        start = dialect.snapshot()
        np.random.RandomState.__init__(self, MT19937(dialect.engine))
        self._dialect = dialect
        if is_numpys:
            self.seed(seed)
        elif start.spare_normal is not None:
            self.restore(start)

    @staticmethod
    def from_key(key: Iterable[int]) -> RandomState:
        """numpy.random.RandomState([a, b, ...])."""
        return RandomState(dialects.RandomState.from_key(key))

    def _run(self, work: Callable[[], Any]) -> Any:
        return _core._call_with_spare(self, work)


class Generator(_StandIn, _GeneratorCalls):
    """numpy.random.Generator(MT19937(seed)), or one from a copy of any generator's state."""

    __module__ = "twistate.numpy"
    __slots__ = ("_dialect", "_is_from_bits")

    def __init__(self, seed: Any = None) -> None:
        source: Any = np.random.SeedSequence() if seed is None else seed
        dialect = _seeded(dialects.Generator, source)
        if isinstance(source, Integral):
            source = np.random.SeedSequence(operator.index(source))
        elif is_key(source):
            source = np.random.SeedSequence(copy.copy(source))
        elif isinstance(source, np.random.BitGenerator):
            source = source.seed_seq
        source = to_numpy_sequence(source)
        can_spawn = isinstance(source, np.random.SeedSequence) and source.pool_size == 4
        is_from_bits = can_spawn and isinstance(seed, np.random.BitGenerator)
        self._begin(dialect, copy.copy(source) if can_spawn else None, is_from_bits)

    def _begin(self, dialect: dialects.Generator, sequence: Any, is_from_bits: bool) -> None:
        bits = MT19937.__new__(MT19937)
        bits._share(dialect.engine, sequence)
        np.random.Generator.__init__(self, bits)
        self._dialect = dialect
        self._is_from_bits = is_from_bits

    def _sequence(self) -> SeedSequence | None:
        held: Any = self.bit_generator.seed_seq
        return held and SeedSequence(
            held.entropy, spawn_key=held.spawn_key, n_children_spawned=held.n_children_spawned
        )

    @property
    def seed_seq(self) -> SeedSequence | None:
        """A copy of the seed sequence. None if made from a state, a bit generator or jumped()."""
        return None if self._is_from_bits else self._sequence()

    def spawn(self, n_children: int) -> list[Generator]:
        """Generators seeded by the seed sequence's next children."""
        parent: Any = self.bit_generator.seed_seq
        n_children = operator.index(n_children)
        if not 0 <= n_children < 2**31:
            kind = ValueError if n_children < 0 else OverflowError
            message = f"n_children must be from 0 to 2**31 - 1, not {n_children}"
            raise error_of_both(kind, Error(ErrorCode.invalid_argument, message))
        if parent is None:
            message = (
                "cannot spawn: a generator made from a snapshot or by jumped() has no seed "
                "sequence; make it from its SeedSequence, then restore the snapshot"
            )
            raise error_of_both(TypeError, Error(ErrorCode.unsupported, message))
        try:
            with self._lock:
                return [type(self)(child) for child in parent.spawn(n_children)]
        except RuntimeError as error:  # CPython's word for a lock that finds no memory
            if error.args == ("can't allocate lock",):
                raise MemoryError from None
            raise

    def jumped(self, jumps: int = 1) -> Generator:
        """NumPy's jump, which is not 2**128 words ahead as Engine.substream is."""
        return type(self)(self._dialect.jumped(jumps))


_core._add_shortcuts(RandomState, Generator, max(_SPARE_AT, 0))
