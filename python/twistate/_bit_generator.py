"""The engines as NumPy bit generators."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.random.bit_generator import SeedlessSeedSequence

from twistate._core import Engine, Engine64, Snapshot, Snapshot64, State, State64, _key_and_pos
from twistate._core.numpy import Generator, SeedSequence
from twistate._peers import snapshot, to_numpy64
from twistate._records import Error, error_of_both

_AnyEngine = TypeVar("_AnyEngine", Engine, Engine64)


def to_numpy_sequence(seed: Any) -> Any:
    """NumPy's SeedSequence for one of ours, and any other seed as it is."""
    if not isinstance(seed, SeedSequence):
        return seed
    return np.random.SeedSequence(
        seed.entropy, spawn_key=seed.spawn_key, n_children_spawned=seed.n_children_spawned
    )


class _OverEngine(np.random.BitGenerator, Generic[_AnyEngine]):
    _engine: _AnyEngine
    _engine_type: type[_AnyEngine]

    def __init__(self, seed: Any = None) -> None:
        if hasattr(self, "_engine"):
            name = type(self).__name__
            raise TypeError(f"generators may be drawing from this {name}; make a new one")
        if isinstance(seed, State | Snapshot | Engine | State64 | Snapshot64 | Engine64):
            # An engine refuses a state of the other kind.
            self._share(seed if isinstance(seed, self._engine_type) else self._engine_type(seed))
        else:
            super().__init__(to_numpy_sequence(seed))
            self._engine = self._engine_type(self._seeded_state())
            self._engine._attach(self.capsule)

    def _share(self, engine: _AnyEngine, sequence: Any = None) -> None:
        """Stands for __init__, without the time that seeding takes."""
        seedless: Any = SeedlessSeedSequence()
        np.random.BitGenerator.__init__(self, sequence or seedless)
        self._engine = engine
        engine._attach(self.capsule)
        if sequence is None:
            with self.lock:  # Nothing else can set the seed sequence to None.
                np.random.BitGenerator.__setstate__(self, (engine.snapshot(), None))  # type: ignore[attr-defined]

    @abstractmethod
    def _seeded_state(self) -> object:
        """The state that the seed sequence gives."""

    @property
    def engine(self) -> _AnyEngine:
        return self._engine

    @property
    def lock(self) -> Any:  # type: ignore[override]
        return self._engine._lock

    def random_raw(self, size: Any = None, output: Any = True) -> Any:
        with self.lock:
            return super().random_raw(size, output)

    def __reduce__(self) -> Any:
        # The state is a State or a State64, and so has twistate's versioned form.
        seed: object = self.seed_seq
        return type(self), (self._engine_type() if seed is None else seed,), self._engine.snapshot()

    def __setstate__(self, state: Any) -> None:
        self._engine.restore(state)


class MT19937(_OverEngine[Engine], np.random.MT19937):
    """numpy.random.MT19937, with its words drawn from an Engine.

    `seed` is whatever NumPy's takes, a State or Snapshot, or an Engine. An Engine is shared: draws
    through NumPy and through twistate continue one stream.
    """

    # NumPy's RandomState reseeds and saves only a subclass of its own MT19937, and wants this name
    # in the state. That base class does the seeding; after that its words are never used.
    __module__ = "twistate.numpy"
    _engine_type = Engine

    def _seeded_state(self) -> object:
        return super().state

    @property
    def state(self) -> Any:
        return {"bit_generator": "MT19937", "state": _key_and_pos(self._engine.snapshot())}

    @state.setter
    def state(self, value: Any) -> None:
        # RandomState passes its spare normal along, and keeps it itself.
        try:
            self._engine.restore(snapshot(value).state)
        except Error as error:
            raise error_of_both(ValueError, error) from None

    def _legacy_seeding(self, seed: Any) -> None:
        with self.lock:
            super()._legacy_seeding(seed)
            self.state = super().state

    def jumped(self, jumps: int = 1) -> MT19937:
        return type(self)(Engine(Generator(self._engine).jumped(jumps)))


class MT19937_64(_OverEngine[Engine64]):
    """The same over an Engine64. A seed gives the stream of Engine64.keyed(seed, [])."""

    __module__ = "twistate.numpy"
    _engine_type = Engine64

    def _seeded_state(self) -> object:
        return State64(0, 1, True, 0, self.seed_seq.generate_state(312, np.uint64))

    @property
    def state(self) -> Any:
        return to_numpy64(self._engine)

    @state.setter
    def state(self, value: Any) -> None:
        # RandomState passes its spare normal along, and keeps it itself.
        self._engine.restore(value | {"has_gauss": 0} if isinstance(value, dict) else value)

    def jumped(self, jumps: int = 1) -> MT19937_64:
        """A new bit generator, exactly jumps * 2**128 words ahead."""
        return type(self)(self._engine.substream(jumps))
